"""People followed over time: their smoothed joints, and their velocity."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from depth_recognition.bodies.estimation import Estimate
from depth_recognition.kernels import kernel
from depth_recognition.sensing.skeleton import LYING, NO_TRACK, POSTURES, Skeleton
from depth_recognition.sensing.transforms import UPRIGHT, RigidTransform

_TRUNK_JOINTS = 4  # head, neck, spine and pelvis
TRUNK = slice(0, _TRUNK_JOINTS)
_ALONG_TRUNK = np.vstack([np.eye(4), [0, 0.5, 0.5, 0]])  # those joints, and the chest
_RESTING_CUTOFF, _CUTOFF_PER_SPEED, _SPEED_CUTOFF = 1.5, 8.0, 3.0  # Hz, Hz per m/s, Hz
_WALK_CUTOFF, _POSTURE_CUTOFF = 0.9, 1.0
_FASTEST_WALK = 2.0
_WINDOW, _SHORTEST = 0.3, 0.09  # seconds of a path that give its slope


class Track:
    """Joints are smoothed less the faster they move (the 1-euro filter), so they do not lag."""

    def __init__(self, estimate: Estimate, centre: np.ndarray, stamp: float) -> None:
        self.id = NO_TRACK
        self.joints, self.confidence, _, self.postures, self._silhouette = estimate
        self.centre, self.stamp = centre, stamp
        self.visible = True
        self.last_credible = -math.inf
        self.velocity = np.zeros(3)
        self._joint_velocities = np.zeros_like(self.joints)

    @property
    def roll(self) -> float | None:
        """Of the window that they were last seen in, if they are lying."""
        lying = self._silhouette and self.postures.argmax() == LYING
        return self._silhouette.roll if self._silhouette and lying else None

    def drift(self, stamp: float) -> np.ndarray:
        """How far the person has probably moved since they were last measured."""
        return self.velocity * (stamp - self.stamp)

    def skeleton(self, stamp: float, camera: RigidTransform) -> Skeleton:
        drift, posture = self.drift(stamp), POSTURES[self.postures.argmax()]
        joints, centre = (
            camera.apply_inverse(self.joints + drift),
            camera.apply_inverse(self.centre + drift),
        )
        silhouette = self._silhouette and self._silhouette._replace(centre=centre)
        return Skeleton(self.id, joints, self.confidence, posture, silhouette=silhouette)

    def distances(self, points: np.ndarray, stamp: float) -> np.ndarray:
        """Of (N, 3) points from the trunk's line, since another part may show in each frame."""
        offsets = (_ALONG_TRUNK @ self.joints[TRUNK] + self.drift(stamp))[:, None] - points
        return np.sqrt((offsets * offsets).sum(axis=2).min(axis=0))

    def distance(self, estimate: Estimate, stamp: float) -> float:
        """Between their trunks, by the joints that both are surest of."""
        offsets = self.joints[TRUNK] + self.drift(stamp) - estimate.joints[TRUNK]
        weights = self.confidence[TRUNK] * estimate.confidence[TRUNK] + 0.01
        return float(np.sqrt((offsets * offsets).sum(axis=1)) @ weights / weights.sum())

    def update(self, estimate: Estimate, centre: np.ndarray, stamp: float) -> None:
        elapsed = max(stamp - self.stamp, 1e-3)
        self.joints = _smooth(
            self.joints,
            estimate.joints,
            estimate.confidence,
            self._joint_velocities,
            self.velocity,
            elapsed,
        )
        share = _share(_POSTURE_CUTOFF, elapsed)
        self.postures = self.postures + share * (estimate.postures - self.postures)
        self.confidence, self.centre, self.stamp = estimate.confidence, centre, stamp
        self._silhouette = estimate.silhouette


@kernel()
def _share(cutoff: float, elapsed: float) -> float:
    """How much of a new sample a low-pass filter takes."""
    return 1 - math.exp(-2 * math.pi * elapsed * cutoff)


@kernel()
def _smooth(
    joints: np.ndarray,
    seen: np.ndarray,
    confidence: np.ndarray,
    velocities: np.ndarray,
    walk: np.ndarray,
    elapsed: float,
) -> np.ndarray:
    """The new joints. Their `velocities`, and the trunk's `walk`, are changed in place."""
    moved, trunk_step, trust = joints.copy(), np.zeros(3), 0.0
    for joint in range(len(joints)):
        speed = 0.0
        for axis in range(3):
            rate = (seen[joint, axis] - joints[joint, axis]) / elapsed
            velocities[joint, axis] += _share(_SPEED_CUTOFF, elapsed) * (
                rate - velocities[joint, axis]
            )
            speed += velocities[joint, axis] ** 2
        share = _share(_RESTING_CUTOFF + _CUTOFF_PER_SPEED * math.sqrt(speed), elapsed)
        weight = (joint < _TRUNK_JOINTS) / _TRUNK_JOINTS
        trust += weight * confidence[joint]
        for axis in range(3):
            step = share * (seen[joint, axis] - joints[joint, axis])
            moved[joint, axis] += step
            trunk_step[axis] += weight * step
    # A half-hidden person's joints wander; that must not bend the course they reappear on.
    for axis in range(3):
        pace = min(max(trunk_step[axis] / elapsed, -_FASTEST_WALK), _FASTEST_WALK)
        walk[axis] += trust**2 * _share(_WALK_CUTOFF, elapsed) * (pace - walk[axis])
    return moved


class Velocities:
    """The slope of each trunk's recent path. It is zero until there is a path."""

    def __init__(self) -> None:
        self._paths: dict[int, deque[tuple[float, ...]]] = {}

    def added_to(
        self, skeletons: Sequence[Skeleton], stamp: float, camera: RigidTransform = UPRIGHT
    ) -> list[Skeleton]:
        """`camera` places the optical frame in the one that the velocities are relative to."""
        self._paths = {one.track_id: self._paths.get(one.track_id, deque()) for one in skeletons}
        return [replace(one, velocity=self._velocity(one, stamp, camera)) for one in skeletons]

    def _velocity(self, skeleton: Skeleton, stamp: float, camera: RigidTransform) -> np.ndarray:
        path, trunk = self._paths[skeleton.track_id], skeleton.trunk
        if not trunk[2] or (path and stamp < path[-1][0]):
            path.clear()
        if trunk[2]:
            path.append((stamp, *camera.apply(trunk).tolist()))
        # A slow camera keeps two frames, however far apart they are.
        while len(path) > 2 and stamp - path[0][0] > _WINDOW:
            path.popleft()
        if not path or stamp - path[0][0] < _SHORTEST:
            return np.zeros(3)
        rows = np.array(path)
        rows -= rows.sum(axis=0) / len(rows)
        moments = rows[:, 0] @ rows
        return moments[1:] / moments[0] @ camera.rotation
