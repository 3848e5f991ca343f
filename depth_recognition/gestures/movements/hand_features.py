"""The default description of a motion: the hand's shape, its path, and how they change together."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from depth_recognition.gestures.gesture import POSE
from depth_recognition.gestures.movements.trajectories import (
    RATE,
    MovementFeatures,
    Span,
    Trajectory,
    blocks,
    change,
    lengths,
    rows_at,
    smoothed,
    stages,
    waves,
    wobble,
)
from depth_recognition.gestures.poses.features import PoseNetwork, pose_network
from depth_recognition.gestures.poses.model import METHODS, base_sample
from depth_recognition.h3df.descriptor import H3DF
from depth_recognition.hands.patches import PATCH
from depth_recognition.models.classifiers import unit_rows
from depth_recognition.models.files import shipped_network

HAND_H3DF = METHODS["default"].descriptor  # the poses', so that one descriptor serves both
_SMOOTHING = 1.5
_LEARNED = 192  # the pose network's features come first in a row, then H3DF
_METRES_A_SHAPE = 0.1  # changing to a wholly different shape is as much effort as moving this far
_WAVES, _COUNTER_EXAMPLES = 32, 500


def _velocities(trajectory: Trajectory) -> np.ndarray:
    return change(smoothed(trajectory.geometry, _SMOOTHING)) * np.float32(RATE)


class HandEffort(MovementFeatures):
    def effort(self, trajectory: Trajectory) -> np.ndarray:
        reshaping = lengths(change(smoothed(unit_rows(self._outline(trajectory)), _SMOOTHING)))
        return lengths(_velocities(trajectory)) + _METRES_A_SHAPE * RATE * reshaping + 0.005

    def _outline(self, trajectory: Trajectory) -> np.ndarray:
        return trajectory.shape


class HandFeatures(HandEffort):
    """Holds its own copy of the pose network, so a model outlives changes to the shipped one."""

    def __init__(self) -> None:
        self.frequencies_ = np.random.default_rng(0).normal(0, 5, (3, _WAVES)).astype(np.float32)
        self.network_ = shipped_network(POSE)

    @cached_property
    def _network(self) -> PoseNetwork:
        return pose_network(self.network_)

    def _outline(self, trajectory: Trajectory) -> np.ndarray:
        return trajectory.shape[:, :_LEARNED]

    def shape(self, descriptor: np.ndarray, patch: np.ndarray | None) -> np.ndarray:
        learned = self._network.read(np.asarray(patch))[0]
        return np.concatenate([unit_rows(learned), unit_rows(np.sqrt(np.abs(descriptor.ravel())))])

    def vectors(self, trajectory: Trajectory, spans: Sequence[Span]) -> np.ndarray:
        shapes, velocities = smoothed(trajectory.shape, _SMOOTHING), _velocities(trajectory)
        headings = velocities / np.sqrt(lengths(velocities) + 0.02)[:, None]
        courses, changes = waves(headings, self.frequencies_), change(shapes)
        efforts, rows = self.effort(trajectory), []
        for span in (slice(*span) for span in spans):
            effort, together = efforts[span], headings[span].T @ changes[span]
            vector = blocks(
                (0.27, stages(effort, 3) @ shapes[span, :_LEARNED]),
                (0.2, np.abs(changes[span, :_LEARNED]).sum(axis=0)),
                (0.25, effort @ shapes[span, _LEARNED:]),
                (0.18, stages(effort, 4) @ courses[span]),
                (0.06, together[:, :_LEARNED]),
                (0.04, together[:, _LEARNED:]),
            )
            size = np.log(
                [np.ptp(trajectory.geometry[span], axis=0).max() + 0.03, effort.sum() / RATE]
            )
            rows.append(np.concatenate([vector, 0.15 * size], dtype=np.float32))
        return np.array(rows)

    def varied(self, trajectory: Trajectory, rng: np.random.Generator) -> Trajectory:
        from scipy.spatial.transform import Rotation

        at, turn = wobble(len(trajectory), rng, 0.25), Rotation.from_rotvec(rng.normal(0, 0.2, 3))
        path = rows_at(trajectory.geometry, at) @ turn.as_matrix() * np.exp(rng.normal(0, 0.25))
        return Trajectory(path, rows_at(trajectory.shape, at))

    def counter_examples(
        self, taught: Sequence[Trajectory], rng: np.random.Generator
    ) -> Iterator[Trajectory]:
        """The examples' hand shapes and simulated ones, held or changed while the hand drifts."""
        h3df, sample = H3DF(HAND_H3DF, PATCH.width), rng.permutation(base_sample()[0])
        simulated = [self.shape(h3df.describe(one), one) for one in sample[:_COUNTER_EXAMPLES]]
        for _ in range(_COUNTER_EXAMPLES):
            count = rng.integers(10, 50)
            lenders = [taught[i] for i in rng.integers(len(taught), size=2)]
            first, last = (one.shape[rng.integers(len(one))] for one in lenders)
            if rng.random() < 0.5:
                first, last = rng.choice(simulated, 2)
            morph = np.clip(np.linspace(-1, 2, count), 0, 1)[:, None] * (rng.random() < 0.6)
            stops = rng.normal(0, max(rng.uniform(-0.03, 0.13), 0.005), (rng.integers(2, 5), 3))
            path = smoothed(rows_at(stops, np.linspace(0, len(stops) - 1, count)), 3)
            flicker = change(rng.permutation(change(lenders[0].shape)))
            shapes = first + morph * (last - first) + np.resize(flicker, (count, len(first)))
            yield Trajectory(path, shapes.astype(np.float32))
