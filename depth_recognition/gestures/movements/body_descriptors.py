"""What a taught action model needs to know of one person in one frame."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, cached_property

import numpy as np

from depth_recognition.bodies.crops import Body
from depth_recognition.bodies.estimation import BodyEstimator
from depth_recognition.h3df.regions import BODY, Described, Region
from depth_recognition.sensing.skeleton import Skeleton


class BodyDescriber:
    """For the whole-body region, another tracker's joints are read again from the depth.

    Such trackers lose arms that come near the body, and a model taught with one skeleton source
    then serves with any other.
    """

    def __init__(self, region: Region) -> None:
        self.region = region

    @cached_property
    def _estimator(self) -> BodyEstimator:
        return BodyEstimator()

    def look(self, body: Body) -> tuple[Skeleton, np.ndarray]:
        """The joints to go by, and the region's patches."""
        skeleton = body.skeleton
        crop = body.crop if self.region.name == BODY and skeleton.is_foreign else None
        if crop and (found := self._estimator.reread(crop.coarse, skeleton)):
            skeleton = replace(skeleton, joints=found.joints, confidence=found.confidence)
        return skeleton, self.region.patches(body.crop, skeleton)

    def describe(self, body: Body) -> tuple[Skeleton, np.ndarray]:
        skeleton, patches = self.look(body)
        return skeleton, self.region.describe(patches)


describer_of = cache(BodyDescriber)


def describe_bodies(
    bodies: Sequence[Body], regions: Iterable[Region]
) -> tuple[list[Skeleton], Described]:
    """The joints to go by, and each distinct region of each body, by the body's index."""
    skeletons, described = [body.skeleton for body in bodies], {}
    for region in dict.fromkeys(regions):
        for index, body in enumerate(bodies):
            skeleton, described[index, region] = describer_of(region).describe(body)
            if skeleton is not body.skeleton:
                skeletons[index] = skeleton
    return skeletons, described
