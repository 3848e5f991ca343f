"""Whether a frame shows a person only once it is turned, or read in another unit."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from depth_recognition.bodies.tracker import BodyTracker, TrackerSettings
from depth_recognition.checking.doubts import DEPTH_UNIT, GIVE_UNIT, ROLL, Doubt
from depth_recognition.sensing.encodings import to_millimetres
from depth_recognition.sensing.floor import Floor
from depth_recognition.sensing.frames import MILLIMETRE, NO_RETURN, DepthFrame
from depth_recognition.sensing.skeleton import JOINT, SIDES, Skeleton

_BUST = [JOINT[name] for name in ("head", "neck", "spine", "left_shoulder", "right_shoulder")]
_UPPER_BODY = _BUST + [JOINT[f"{side}_{joint}"] for side in SIDES for joint in ("elbow", "wrist")]
_BEYOND_DOUBT, _CLEAR, _LEAD = 0.95, (0.8, 0.7), 0.12  # in a `clarity`
_SCALES = (0.1, 0.2, 0.25, 0.5, 10.0)  # the units that drivers have, in millimetres
_ROOM = (0.7, 6.5)  # metres between which the median depth of a view of people lies
_TRUNK, _SHORTEST_TRUNK = 0.5, 0.38  # metres from an adult's neck to their pelvis
_LYING = 0.5  # metres above the floor
_BESIDE, _CLEARANCE = {"head": 0.3, "spine": 0.5}, 0.35  # metres


class Reading(NamedTuple):
    """How clearly one way of reading a frame shows a person. Without a `doubt`, it is as given."""

    clarity: np.ndarray
    doubt: Doubt | None = None


def clarity(skeletons: Iterable[Skeleton]) -> np.ndarray:
    """The best mean confidence of anyone upright: without their arms, and with them.

    Arms may be out of view. But they may be all that tells a trunk from itself upside down.
    """
    upright = [one.confidence for one in skeletons if one.posture != "lying"]
    means = [(one[_BUST].mean(), one[_UPPER_BODY].mean()) for one in upright]
    return np.max([(0.0, 0.0), *means], axis=0)


class Rereader:
    """It has a tracker of its own, which remembers nothing."""

    @cached_property
    def _tracker(self) -> BodyTracker:
        return BodyTracker(TrackerSettings(max_people=2))

    def is_plain(self, skeletons: Iterable[Skeleton]) -> bool:
        """Whether these are so clear that no other reading need be tried."""
        return bool(clarity(skeletons)[0] >= _BEYOND_DOUBT)

    def best(self, frame: DepthFrame, median: float) -> Reading | None:
        """None unless one reading is clear, and well ahead."""
        coarse = frame.coarse
        given = Reading(clarity(self._people(coarse)))
        floor = self._tracker.floor
        others = [self._turned(coarse, turns, floor) for turns in (1, 2, 3)]
        scales = [scale for scale in _SCALES if _ROOM[0] < median * scale < _ROOM[1]]
        other = max([*others, self._scaled(coarse, scales)], key=lambda one: one.clarity.sum())
        second, first = sorted((other, given), key=lambda one: one.clarity.sum())
        return (
            first if (first.clarity >= np.maximum(_CLEAR, second.clarity + _LEAD)).any() else None
        )

    def _people(self, frame: DepthFrame) -> list[Skeleton]:
        self._tracker.reset()
        return self._tracker.track(frame)

    def _turned(self, frame: DepthFrame, turns: int, floor: Floor | None) -> Reading:
        quarters = (round(-frame.roll / (math.pi / 2)) + turns) % 4
        turned = replace(frame, roll=-quarters * math.pi / 2)
        people = [one for one in self._people(turned) if _stands_free(turned, one, floor)]
        how = "upside down" if turns == 2 else "on their side"
        message = (
            f"people are seen {how}, so the camera is rolled; give --roll {90 * quarters} or"
            f" roll:={90 * quarters}, or a fixed_frame:="
        )
        return Reading(clarity(people), Doubt(ROLL, message))

    def _scaled(self, frame: DepthFrame, scales: list[float]) -> Reading:
        """Only adults count, or someone beyond the tracker's reach would pass for a near child."""
        found = []
        for scale in scales:
            scaled = replace(frame, depth=to_millimetres(frame.depth, scale * MILLIMETRE))
            for one in self._people(scaled):
                if (trunk := math.dist(one["neck"], one["pelvis"])) >= _SHORTEST_TRUNK:
                    found.append((clarity([one]), abs(trunk - _TRUNK), scale))
        if not found:
            return Reading(clarity([]))
        best, _, scale = max(found, key=lambda one: one[0].mean() - one[1])
        size = f"{1 / scale:g} times too large" if scale < 1 else f"{scale:g} times too small"
        message = (
            f"people are about {size}, so the unit is wrong; {GIVE_UNIT}, such as"
            f" {scale * MILLIMETRE:g} for steps of {scale:g} mm"
        )
        return Reading(best, Doubt(DEPTH_UNIT, message))


def _stands_free(frame: DepthFrame, person: Skeleton, floor: Floor | None) -> bool:
    """Someone lying down looks rolled too, but has a floor or a bed at one side or at both."""
    if floor and floor.heights(person.joints[_BUST]).max() < _LYING:
        return False
    sideways = np.array([math.cos(frame.roll), math.sin(frame.roll), 0.0])
    return all(
        any(
            _is_empty(frame, person[joint] + side * reach * sideways)
            for joint, reach in _BESIDE.items()
        )
        for side in (-1, 1)
    )


def _is_empty(frame: DepthFrame, point: np.ndarray) -> bool:
    """Whether the camera sees well past the point."""
    column, row = frame.intrinsics.project(point).round().astype(int).tolist()
    if not (0 < row < frame.depth.shape[0] and 0 < column < frame.depth.shape[1]):
        return False
    depths = frame.depth[row - 1 : row + 2, column - 1 : column + 2]
    nearest = depths.min(where=depths > 0, initial=NO_RETURN)
    return bool(nearest * MILLIMETRE > point[2] + _CLEARANCE)
