"""Where one frame of reference stands in another."""

from dataclasses import dataclass
from typing import Any

import numpy as np


def xyz(point: Any) -> np.ndarray:
    """A ROS Point or Vector3 as an array."""
    return np.array([point.x, point.y, point.z])


@dataclass(frozen=True, eq=False)
class Placement:
    """The columns of `rotation` are the inner frame's axes in the outer one."""

    rotation: np.ndarray
    position: np.ndarray

    def outward(self, points: np.ndarray) -> np.ndarray:
        return points @ self.rotation.T + self.position

    def inward(self, points: np.ndarray) -> np.ndarray:
        return (points - self.position) @ self.rotation

    @property
    def down(self) -> np.ndarray:
        """Gravity in the inner frame, if the outer one has z up."""
        return -self.rotation[2]


# A level optical frame (x right, y down, z forward) in a body frame (x forward, y left, z up).
UPRIGHT = Placement(np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]]), np.zeros(3))
