"""Named 3D joints of one person."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

SIDES = ("left", "right")
_LIMB_JOINTS = ("shoulder", "elbow", "wrist", "hand", "hip", "knee", "ankle", "foot")
JOINT_NAMES = (
    "head",
    "neck",
    "spine",
    "pelvis",
    *(f"{side}_{joint}" for side in SIDES for joint in _LIMB_JOINTS),
)
JOINT = {name: index for index, name in enumerate(JOINT_NAMES)}
MIRRORED_JOINTS = np.r_[0:4, 12:20, 4:12]
BONES = tuple(
    (JOINT[chain[link]], JOINT[chain[link + 1]])
    for chain in (
        JOINT_NAMES[:4],
        *(("neck", *(f"{side}_{joint}" for joint in _LIMB_JOINTS[:4])) for side in SIDES),
        *(("pelvis", *(f"{side}_{joint}" for joint in _LIMB_JOINTS[4:])) for side in SIDES),
    )
    for link in range(len(chain) - 1)
)
POSTURES = ("standing", "sitting", "crouching", "lying")
LYING = POSTURES.index("lying")
UNKNOWN = "unknown"
NO_TRACK = 0
_TRUNK = [JOINT[name] for name in ("left_shoulder", "right_shoulder", "pelvis")]


class Silhouette(NamedTuple):
    """For each pixel of a window at `centre`, the log odds that what is there is one person."""

    logits: np.ndarray
    centre: np.ndarray
    roll: float


@dataclass(frozen=True, eq=False)
class Skeleton:
    """`joints` is (20, 3) metres in the optical frame, in `JOINT_NAMES` order, NaN if missing.

    `confidence` is (20,): the chance that each joint is within 10 cm of the truth. `velocity` is
    the trunk's, in metres a second. Only those straight from our tracker have a `silhouette`.
    """

    track_id: int
    joints: np.ndarray
    confidence: np.ndarray
    posture: str = UNKNOWN
    velocity: np.ndarray = field(default_factory=lambda: np.zeros(3))
    silhouette: Silhouette | None = field(default=None, repr=False)

    @classmethod
    def from_named(cls, track_id: int, names: Sequence[str], points: np.ndarray) -> Skeleton:
        """Take joints in any order; names that are not ours are left out."""
        joints = np.full((len(JOINT_NAMES), 3), np.nan)
        for name, point in zip(names, points, strict=True):
            if name in JOINT and np.isfinite(point).all() and point[2] > 0:
                joints[JOINT[name]] = point
        return cls(track_id, joints, np.isfinite(joints[:, 2]).astype(float))

    @property
    def is_foreign(self) -> bool:
        """From another tracker, or a recording: only ours tells the posture."""
        return self.posture not in POSTURES

    @property
    def trunk(self) -> np.ndarray:
        """The middle of the shoulders and pelvis, or of those that are known; zero if none is."""
        known = self.joints[_TRUNK][self.joints[_TRUNK, 2] > 0]
        return known.sum(axis=0) / max(len(known), 1)

    @property
    def chest(self) -> np.ndarray:
        return (self["left_shoulder"] + self["right_shoulder"]) / 2

    @property
    def facing(self) -> np.ndarray:
        """The unit vector out of the chest; zero if the shoulders or all the hips are missing."""
        hips = (
            self["pelvis"] if self["pelvis"][2] > 0 else (self["left_hip"] + self["right_hip"]) / 2
        )
        a, b, c = (self["left_shoulder"] - self["right_shoulder"]).tolist()
        x, y, z = (self.chest - hips).tolist()
        normal = b * z - c * y, c * x - a * z, a * y - b * x  # np.cross takes 20 times as long
        length = math.hypot(*normal)
        return np.array(normal) / length if length > 0 else np.zeros(3)

    def __getitem__(self, name: str) -> np.ndarray:
        try:
            return self.joints[JOINT[name]]
        except KeyError:
            raise KeyError(f"there is no joint {name!r}; choose among {', '.join(JOINT)}") from None


EXAMPLE = Skeleton(1, np.ones((len(JOINT), 3)), np.ones(len(JOINT)))
