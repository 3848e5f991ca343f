"""How fast people move, from the skeletons of any tracker."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from depth_recognition.sensing.placement import UPRIGHT, Placement
from depth_recognition.sensing.skeleton import Skeleton

_WINDOW, _SHORTEST = 0.45, 0.09  # seconds of a path that give its slope


class Velocities:
    """The slope of each trunk's recent path. It is zero until there is a path."""

    def __init__(self) -> None:
        self._paths: dict[int, deque[tuple[float, ...]]] = {}

    def added_to(
        self, skeletons: Sequence[Skeleton], stamp: float, camera: Placement = UPRIGHT
    ) -> list[Skeleton]:
        """`camera` places the optical frame in the one that the velocities are relative to."""
        self._paths = {one.track_id: self._paths.get(one.track_id, deque()) for one in skeletons}
        return [replace(one, velocity=self._velocity(one, stamp, camera)) for one in skeletons]

    def _velocity(self, skeleton: Skeleton, stamp: float, camera: Placement) -> np.ndarray:
        path, trunk = self._paths[skeleton.track_id], skeleton.trunk
        if not trunk[2] or (path and stamp < path[-1][0]):
            path.clear()
        if trunk[2]:
            path.append((stamp, *camera.outward(trunk).tolist()))
        # A slow camera keeps two frames, however far apart they are.
        while len(path) > 2 and stamp - path[0][0] > _WINDOW:
            path.popleft()
        if not path or stamp - path[0][0] < _SHORTEST:
            return np.zeros(3)
        rows = np.array(path)
        rows -= rows.sum(axis=0) / len(rows)
        moments = rows[:, 0] @ rows
        return moments[1:] / moments[0] @ camera.rotation
