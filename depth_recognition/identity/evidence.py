"""What has been seen of a person, and how it builds up over a visit.

Evidence maps each cue to an array that can be added to another of that cue. All but `JOINTS`
are Gaussian: two rows, the precision of each trait and the precision times its value, where a
crowd's traits have mean 0 and variance 1.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from depth_recognition.identity.face.alignment import Face
from depth_recognition.sensing.skeleton import Skeleton

Evidence = dict[str, np.ndarray]
FACE, SHAPE, BONES, JOINTS = "face", "shape", "bones", "joints"
PAPER = "paper"  # begins the keys of that method's samples, which are compared, never added
_RING, _SECTOR = 0.5, math.radians(20)
# The correlation between the errors of two observations from one viewpoint.
_LIKENESS = {FACE: 0.25, SHAPE: 0.35, BONES: 0.25, JOINTS: 0.0}
_FACE_LIKENESS = 0.12  # and of two faces from any viewpoints in one visit


def from_source(kind: str, source: str) -> str:
    """Skeleton cues carry their source, so that two trackers' measures never meet."""
    return f"{kind}:{source}"


def kind_of(cue: str) -> str:
    return cue.partition(":")[0]


def is_paper(visits: Iterable[Evidence]) -> bool:
    return any(key.startswith(PAPER) for visit in visits for key in visit)


def without_paper(visit: Evidence) -> Evidence:
    return {key: values for key, values in visit.items() if not key.startswith(PAPER)}


def combined(parts: Iterable[Evidence]) -> Evidence:
    total: Evidence = {}
    for part in parts:
        for cue, values in part.items():
            total[cue] = total[cue] + values if cue in total else values
    return total


def gaussian(mean: np.ndarray, precision: np.ndarray) -> np.ndarray:
    return np.stack([precision, precision * mean], axis=-2).astype(np.float32)


class Viewpoint(NamedTuple):
    """Metres from the camera, and radians: off its axis, turned to one's own left, and raised."""

    distance: float
    azimuth: float
    yaw: float
    pitch: float = 0.0

    @classmethod
    def of_face(cls, face: Face) -> Viewpoint:
        x, _, z = face.transform.position.tolist()
        return cls(math.hypot(x, z), math.atan2(x, z), *face.gaze)

    @classmethod
    def of_body(cls, skeleton: Skeleton) -> Viewpoint:
        x, _, z = skeleton.trunk.tolist()
        across, _, back = np.nan_to_num(skeleton["left_shoulder"] - skeleton["right_shoulder"])
        azimuth = math.atan2(x, z)
        yaw = math.remainder(math.atan2(back, across) + azimuth, math.tau)
        return cls(math.hypot(x, z), azimuth, yaw)

    @property
    def cell(self) -> tuple[int, ...]:
        """Bondi et al. 2016, Eq. 1, with pitch as well."""
        return round(min(self.distance, 6) / _RING), *(round(a / _SECTOR) for a in self[1:])


class Observation(NamedTuple):
    """One cue from one viewpoint."""

    cue: str
    viewpoint: Viewpoint
    values: np.ndarray


@dataclass
class Observations:
    """One visit, kept by viewpoint. Better views outweigh worse, and a new view adds more than a
    repeated one. `wander` is how far each kind of cue strays between visits, as a variance.
    """

    wander: Mapping[str, np.ndarray]
    _cells: dict[tuple, tuple[int, np.ndarray]] = field(default_factory=dict)

    def add(self, observations: Iterable[Observation]) -> None:
        for cue, viewpoint, values in observations:
            key = cue, () if kind_of(cue) == JOINTS else viewpoint.cell
            count, total = self._cells.get(key, (0, 0.0))
            self._cells[key] = count + 1, total + values.astype(float)

    def evidence(self) -> Evidence:
        seen = combined(
            {cue: total / (1 + _LIKENESS[kind_of(cue)] * (count - 1))}
            for (cue, _), (count, total) in self._cells.items()
        )
        for cue, values in seen.items():
            if cue == FACE:
                cells = (cell for key, cell in self._cells.items() if key[0] == FACE)
                views = values[0].sum() / max(
                    total[0].sum() / count + 1e-9 for count, total in cells
                )
                values = values / (1 + _FACE_LIKENESS * (views - 1))
            if kind_of(cue) != JOINTS:
                values = values / (1 + values[0] * self.wander[kind_of(cue)])
            seen[cue] = values.astype(np.float32)
        return seen
