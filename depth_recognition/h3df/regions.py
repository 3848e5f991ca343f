"""The parts of a person that H3DF can describe."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from depth_recognition.errors import InputError
from depth_recognition.h3df.descriptor import H3DF, H3DFSettings
from depth_recognition.h3df.facets import CODE_LENGTH
from depth_recognition.sensing.frames import BLANK, DepthFrame
from depth_recognition.sensing.sampling import Window
from depth_recognition.sensing.skeleton import EXAMPLE, JOINT, Skeleton

HAND, BODY, JOINTS = "hand", "body", "joints"
HAND_PATCH = Window(width=0.256, size=96)
WIDTHS = {HAND: HAND_PATCH.width, BODY: 2.2, JOINTS: 0.6}


@dataclass(frozen=True)
class Region:
    """What a model needs from the H3DF stage."""

    name: str
    settings: H3DFSettings

    @cached_property
    def h3df(self) -> H3DF:
        return H3DF(self.settings, WIDTHS[self.name])

    def patches(self, crop: DepthFrame | None, skeleton: Skeleton) -> np.ndarray:
        """Of the whole body, or around every joint. What cannot be seen is blank."""
        window = Window(WIDTHS[self.name], self.settings.size)
        centres = skeleton.joints if self.name == JOINTS else [skeleton.trunk]
        patches = np.full((len(centres), window.size, window.size), np.nan, np.float32)
        for patch, centre in zip(patches, centres, strict=True):
            if crop and centre[2] > 0.1:
                patch[:] = window.sample(crop, centre, crop.roll)
        return patches

    def blank(self) -> tuple[np.ndarray, np.ndarray]:
        """A flat hand, and zeros in the shape of a descriptor, to try a model on."""
        settings = self.settings
        length = settings.rings * settings.sectors * CODE_LENGTH + 2 * settings.dense
        rows = {HAND: (1,) * settings.dense, BODY: (1,), JOINTS: (len(JOINT),)}[self.name]
        return np.zeros((HAND_PATCH.size,) * 2, np.float32), np.zeros((*rows, length), np.float32)

    def warm_up(self) -> None:
        """Load the compiled kernels now, so that the first frame does not wait for them."""
        if self.name == HAND:
            self.h3df.describe(self.blank()[0])
        else:
            self.describe(self.patches(BLANK, EXAMPLE))

    def describe(self, patches: np.ndarray) -> np.ndarray:
        """A row for each of `patches`, pooled about its middle."""
        return np.array([self.h3df.describe_view(patch, centred=True) for patch in patches])


def region_of(header: Mapping[str, Any]) -> Region | None:
    """What the model with this header needs."""
    if "descriptor" not in header:
        return None
    try:
        region = Region(header.get("region", HAND), H3DFSettings(**header["descriptor"]))
        _ = region.h3df
    except (KeyError, TypeError):
        raise InputError("a model's H3DF settings are damaged; train it again") from None
    return region


Described = dict[tuple[int, Region], np.ndarray]


def describe_hands(patches: Sequence[np.ndarray | None], regions: Iterable[Region]) -> Described:
    """Each distinct region of each hand that has a patch, by the hand's index."""
    return {
        (index, region): region.h3df.describe(patch)
        for region in dict.fromkeys(regions)
        for index, patch in enumerate(patches)
        if patch is not None
    }
