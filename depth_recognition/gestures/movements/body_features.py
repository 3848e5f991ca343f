"""The default description of an action: where each limb goes which way, stage by stage."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from depth_recognition.gestures.gesture import ACTION, BOTH
from depth_recognition.gestures.movements.body_frame import PLACES, POINTS, RISE, places_in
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
from depth_recognition.models.files import ModelFile

_TELLING = [i for i, name in enumerate(POINTS) if name.endswith(("head", "elbow", "hand", "ankle"))]
_HANDS = [_TELLING.index(POINTS.index(name)) for name in ("left_hand", "right_hand")]
_PLACE_SCALE, _VELOCITY_SCALE = 0.45, 0.8
_AWAY_FROM_REST = 0.5  # metres; movement nearer than this to the first pose counts for less
_STAGES, _SHAPE_STAGES, _WAVES = 4, 2, 32
_SHAPE_SHARE, _BEND_SHARE, _REACH_WEIGHT = 0.12, 0.2, 0.22
_BEND_WAVES, _BEND_ROWS = 48, 2


def _moving_points(trajectory: Trajectory) -> tuple[np.ndarray, np.ndarray]:
    """(T, points, 3) places, rid of one-row jumps, and velocities."""
    places = places_in(trajectory.geometry)[:, _TELLING]
    padded = np.concatenate([places[:1], places, places[-1:]])
    low, high = np.minimum(padded[:-2], padded[2:]), np.maximum(padded[:-2], padded[2:])
    places = smoothed(places.clip(low, high), 0.6)
    velocities = change(places) * np.float32(RATE)
    velocities[..., 1] += smoothed(trajectory.geometry[:, RISE], 1.0)[:, None]
    return places, velocities


class BodyEffort(MovementFeatures):
    def effort(self, trajectory: Trajectory) -> np.ndarray:
        return lengths(_moving_points(trajectory)[1]).max(axis=1)

    def side(self, trajectory: Trajectory) -> str:
        reach = lengths(np.ptp(smoothed(places_in(trajectory.geometry), 1.0), axis=0))
        left, right = reach[2:].reshape(2, -1).max(axis=1)
        return "left" if left > 2 * right else "right" if right > 2 * left else BOTH


class BodyFeatures(BodyEffort):
    bend_frequencies_: np.ndarray | None = None  # older models have neither bends nor reach

    def __init__(self) -> None:
        self.frequencies_ = np.random.default_rng(0).normal(size=(6, _WAVES)).astype(np.float32)

    def fit(self, trajectories: Iterable[Trajectory]) -> BodyFeatures:
        frequencies = np.random.default_rng(1).normal(0, 1.3, (6, _BEND_WAVES))
        self.bend_frequencies_ = frequencies.astype(np.float32)
        return self

    def shape(self, descriptor: np.ndarray, patch: np.ndarray | None) -> np.ndarray:
        return np.sqrt(np.abs(descriptor.ravel()))

    def vectors(self, trajectory: Trajectory, spans: Sequence[Span]) -> np.ndarray:
        places, velocities = _moving_points(trajectory)
        speeds = lengths(velocities)
        moving = np.concatenate(
            [
                places / _PLACE_SCALE,
                velocities / (_VELOCITY_SCALE * np.sqrt(speeds + 0.2))[..., None],
            ],
            axis=2,
        )
        # Less the same points at rest, so that only movement counts.
        flows = waves(moving, self.frequencies_) - waves(moving[..., :3], self.frequencies_[:3])
        shares = speeds**0.7 + 1e-4
        activity = shares.sum(axis=1)
        flows = (flows * (shares / activity[:, None])[..., None]).reshape(len(trajectory), -1)
        relief, bends, rows = np.abs(change(trajectory.shape)), self._bends(velocities, shares), []
        for first, last in spans:
            away = lengths(moved := places[first:last] - places[first])
            effort = activity[first:last] * (0.1 + np.tanh(away.max(axis=1) / _AWAY_FROM_REST) ** 2)
            vector = blocks(
                (1 - _SHAPE_SHARE, stages(effort, _STAGES) @ flows[first:last]),
                (_SHAPE_SHARE, stages(effort, _SHAPE_STAGES) @ relief[first:last]),
            )
            size = np.log([away.max() + 0.03, effort.sum() / RATE + 0.1])
            unreturned = np.tanh(2 * away[-1])  # tells a finished movement from half of one
            parts = [vector, 0.2 * unreturned, 0.1 * size]
            if bends is not None:
                raised = 0.02 + np.tanh(away[:, _HANDS] / _AWAY_FROM_REST) ** 4
                parts = [
                    math.sqrt(1 - _BEND_SHARE) * np.concatenate(parts),
                    blocks((_BEND_SHARE, np.einsum("th,thw->hw", raised, bends[first:last]))),
                    _REACH_WEIGHT * np.ravel([moved.min(axis=0), moved.max(axis=0)]),
                ]
            rows.append(np.concatenate(parts, dtype=np.float32))
        return np.array(rows)

    def _bends(self, velocities: np.ndarray, shares: np.ndarray) -> np.ndarray | None:
        """Each hand's heading with that a moment later, which tells a corner from a curve."""
        if self.bend_frequencies_ is None:
            return None
        headings = velocities[:, _HANDS] / (lengths(velocities[:, _HANDS])[..., None] + 0.1)
        later = headings.take(np.arange(len(headings)) + _BEND_ROWS, axis=0, mode="clip")
        pairs = np.concatenate([headings, later], axis=2)
        return waves(pairs, self.bend_frequencies_) * shares[:, _HANDS, None]

    def varied(self, trajectory: Trajectory, rng: np.random.Generator) -> Trajectory:
        from scipy.spatial.transform import Rotation

        at = wobble(len(trajectory), rng, 0.1)
        geometry = rows_at(trajectory.geometry, at)
        points = places_in(geometry)
        turn = Rotation.from_rotvec(rng.normal(0, 0.05, 3)).as_matrix()
        points = points[0] + (points - points[0]) @ (turn * np.exp(rng.normal(0, 0.06, 3)))
        geometry[:, PLACES] = points.reshape(len(at), -1)
        geometry[:, RISE] *= len(trajectory) / len(at)
        # Some copies have no depth, so that the model also serves where there are only joints.
        return Trajectory(geometry, rows_at(trajectory.shape, at) * (rng.random() < 0.75))

    def counter_examples(
        self, taught: Sequence[Trajectory], rng: np.random.Generator
    ) -> Iterator[Trajectory]:
        """The shipped model's simulated sample. It has no depth, so it borrows the examples'."""
        sample = ModelFile.shipped(ACTION).arrays
        for rows in np.split(sample["sample_rows"].astype(np.float32), sample["sample_ends"][:-1]):
            lender = taught[rng.integers(len(taught))]
            at = np.linspace(0, len(lender) - 1, len(rows))
            yield Trajectory(rows, rows_at(lender.shape, at) * (rng.random() < 0.75))
