"""Rigid transforms between frames of reference."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np


def xyz(point: Any) -> np.ndarray:
    """A ROS Point or Vector3 as an array."""
    return np.array([point.x, point.y, point.z])


@dataclass(frozen=True, eq=False)
class RigidTransform:
    """The columns of `rotation` are the inner frame's axes in the outer one."""

    rotation: np.ndarray
    position: np.ndarray

    def apply(self, points: np.ndarray) -> np.ndarray:
        return points @ self.rotation.T + self.position

    def apply_inverse(self, points: np.ndarray) -> np.ndarray:
        return (points - self.position) @ self.rotation

    @classmethod
    def facing(cls, position: np.ndarray, forward: np.ndarray, up: np.ndarray) -> "RigidTransform":
        """A body frame with z along `up`, and x as near to `forward` as that allows."""
        up = up / np.linalg.norm(up)
        left = np.cross(up, forward)
        left /= np.linalg.norm(left)
        return cls(np.column_stack([np.cross(left, up), left, up]), position)

    @property
    def quaternion(self) -> np.ndarray:
        """x, y, z, w."""
        from scipy.spatial.transform import Rotation

        return Rotation.from_matrix(self.rotation).as_quat()

    @property
    def down(self) -> np.ndarray:
        """Gravity in the inner frame, if the outer one has z up."""
        return -self.rotation[2]


# A level optical frame (x right, y down, z forward) in a body frame (x forward, y left, z up).
UPRIGHT = RigidTransform(np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]]), np.zeros(3))


@lru_cache(maxsize=4)
def rolled(roll: float) -> RigidTransform:
    """`UPRIGHT` for a camera in whose image the world is turned clockwise by `roll`."""
    cos, sin = math.cos(roll), math.sin(roll)
    return RigidTransform(
        np.array([[0.0, 0, 1], [-cos, -sin, 0], [sin, -cos, 0]]), UPRIGHT.position
    )


def roll_of(down: np.ndarray) -> float:
    """How far the world is turned clockwise in the image; 0 if the camera looks straight down."""
    return math.atan2(-down[0], down[1]) if math.hypot(down[0], down[1]) > 0.3 else 0.0
