"""Telling people apart by one tracker's joints, as learned from a background of other people.

A tracker's errors depend on the pose, so each kind of pose has a discriminant of its own, beside
one for all poses. What drifts slowly within a person's recordings is discounted.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, fields

import numpy as np

from depth_recognition.sensing.skeleton import BONES, JOINT_NAMES

NEIGHBOURS = 10
POSES, EMBEDDING_SIZE = 10, 100
LENGTHS = np.array([1, 6, 30, 120, 600])  # frames of the probes that scores are calibrated on
_FEW_FRAMES = 2.0  # a pose that was seen for no longer counts for less
_MINOR = [any(JOINT_NAMES[end].endswith(p) for p in ("hand", "foot")) for _, end in BONES]


def _unit(rows: np.ndarray, slack: float = 1e-9) -> np.ndarray:
    return rows / (np.linalg.norm(rows, axis=-1, keepdims=True) + slack)


def _blocks(evidence: np.ndarray) -> np.ndarray:
    return evidence[:, :-1].reshape(len(evidence), POSES + 1, EMBEDDING_SIZE)


def measures_of(joints: np.ndarray, used: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each frame's measures, and its pose. Where someone stands in the image is not among them."""
    whole = used[np.array(BONES)].all(axis=1)
    starts, ends = np.array(BONES)[whole].T
    joints = joints.astype(np.float32)
    bones, points = joints[:, ends] - joints[:, starts], joints[:, used]
    first, second = np.triu_indices(used.sum(), 1)
    lengths, centre = np.linalg.norm(bones, axis=2) + 1e-3, points.mean(axis=1)
    directions = bones / lengths[..., None]
    spans = np.sqrt(sum((points[:, first, i] - points[:, second, i]) ** 2 for i in range(3)))
    parts = spans, points - centre[:, None], 0.1 * directions, 0.1 * np.log(lengths)
    pose = directions * np.where(_MINOR, 0.3, 1.1)[whole, None].astype(np.float32)
    rows = [part.reshape(len(joints), -1) for part in (*parts, pose)]
    return np.hstack([*rows[:-1], 0.1 * centre[:, 2:]]), np.hstack([rows[-1], centre[:, 2:]])


@dataclass(frozen=True, eq=False)
class JointMetric:
    used: np.ndarray  # the joints that this tracker gives
    limits: np.ndarray
    middle: np.ndarray
    whitening: np.ndarray
    ridges: np.ndarray
    poses: np.ndarray
    pose_centres: np.ndarray
    pose_axes: np.ndarray
    centre: np.ndarray
    axes: np.ndarray
    cohort: np.ndarray  # templates of background people, with no names
    crowd: np.ndarray  # how many people the background had
    calibration: np.ndarray  # the slope and offset of the log odds, for each of LENGTHS
    evening: np.ndarray | float = 0.0  # 0 to 1: how far a probe's rare poses count like common ones

    def arrays(self) -> dict[str, np.ndarray]:
        return {field.name: np.asarray(getattr(self, field.name)) for field in fields(self)}

    def embed(self, joints: np.ndarray) -> np.ndarray:
        """A row for each whole frame, to be summed into evidence. The last column counts them."""
        joints = joints[np.isfinite(joints[:, self.used]).all(axis=(1, 2))]
        if not len(joints):
            return np.zeros((0, (POSES + 1) * EMBEDDING_SIZE + 1), np.float32)
        measures, pose = measures_of(joints, self.used)
        z = self.whitened(measures)
        gaps = ((pose[:, None] - self.poses) ** 2).sum(axis=2)
        shares = np.exp((gaps.min(axis=1, keepdims=True) - gaps) / 0.7)
        shares /= shares.sum(axis=1, keepdims=True)
        by_pose = _unit((z - self.pose_centres[:, None]) @ self.pose_axes) * shares.T[..., None]
        overall = _unit((self.bent(z) - self.centre) @ self.axes)
        return np.hstack([*by_pose, overall, np.ones((len(z), 1))]).astype(np.float32)

    @staticmethod
    def templates(evidence: np.ndarray) -> np.ndarray:
        """(people, width) evidence as what probes are multiplied with."""
        return _unit(_blocks(evidence), _FEW_FRAMES).reshape(len(evidence), -1).astype(np.float32)

    def log_odds(self, probe: np.ndarray, templates: np.ndarray) -> np.ndarray:
        """That the probe is each template's person rather than a stranger."""
        at = math.log(probe[-1])
        slope, offset = (np.interp(at, np.log(LENGTHS), row) for row in self.calibration)
        return slope * self.margins(probe[None], templates)[0] + offset

    def holds_for(self, enrolled: int) -> bool:
        """The calibration fails once many who were in the background have been forgotten."""
        return bool(len(self.cohort) + enrolled >= 0.75 * self.crowd)

    def margins(self, probes: np.ndarray, templates: np.ndarray) -> np.ndarray:
        """Similarity, less most of the next few people's: an average body resembles many."""
        blocks = _blocks(probes)
        sizes = np.linalg.norm(blocks, axis=2, keepdims=True) + _FEW_FRAMES
        mean = _unit((blocks / sizes ** float(self.evening)).reshape(len(probes), -1))
        scores = mean @ templates.T
        ranked = -np.sort(-np.hstack([scores, mean @ self.cohort.T]), axis=1)
        usual = ranked[:, 1 : NEIGHBOURS + 1].sum(axis=1, keepdims=True)
        return scores - 0.7 * usual / max(min(ranked.shape[1] - 1, NEIGHBOURS), 1)

    def whitened(self, measures: np.ndarray) -> np.ndarray:
        return ((measures.clip(*self.limits) - self.middle) @ self.whitening).clip(-4, 4)

    def bent(self, z: np.ndarray) -> np.ndarray:
        return np.hstack([z, np.abs(z @ self.ridges)])
