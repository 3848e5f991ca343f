"""One hand's or one person's movement at a steady rate, and what all its descriptions share."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

RATE = 15.0
STEP = 1 / RATE
_ROUNDING = 1e-3
Span = tuple[int, int]  # rows from the first up to, not including, the second
_BIN_WIDTH = 0.6


class Resampler:
    """Interpolates between frames, so dropped frames and uneven stamps change little."""

    def __init__(self) -> None:
        self.first = self.stamp = math.nan
        self._count, self._last = 0, np.empty(0)

    @property
    def latest(self) -> float:
        """The time of the last row given out."""
        return self.first + (self._count - 1) * STEP

    def rows(self, stamp: float, values: np.ndarray) -> np.ndarray:
        """The rows that are due up to this frame; there may be none."""
        if not self._count:
            self.first, self.stamp, self._last = stamp, stamp - STEP, values
        count = int((stamp - self.first + _ROUNDING) * RATE) + 1
        rows = np.empty((max(count - self._count, 0), *values.shape), np.float32)
        for index, row in enumerate(rows, self._count):
            share = (self.first + index * STEP - self.stamp) / (stamp - self.stamp)
            row[...] = values if share > 0.98 else self._last + share * (values - self._last)
        self.stamp, self._last, self._count = stamp, values, max(count, self._count)
        return rows


def rows_at(rows: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Rows interpolated at fractional indices."""
    places = np.clip(places, 0, len(rows) - 1)
    before = places.astype(int)
    after = np.minimum(before + 1, len(rows) - 1)
    share = (places - before).astype(np.float32).reshape(-1, *[1] * (rows.ndim - 1))
    return rows[before] + share * (rows[after] - rows[before])


@dataclass(frozen=True, eq=False)
class Trajectory:
    """Rows at the steady rate: where things are, and what the depth looks like there."""

    geometry: np.ndarray
    shape: np.ndarray

    def __len__(self) -> int:
        return len(self.geometry)

    def __getitem__(self, rows: slice | np.ndarray) -> Trajectory:
        return Trajectory(self.geometry[rows], self.shape[rows])

    @classmethod
    def joined(cls, parts: Sequence[Trajectory]) -> Trajectory:
        return cls(*(np.concatenate([vars(one)[name] for one in parts]) for name in vars(parts[0])))


class MovementFeatures(ABC):
    """Fitted state is plain arrays, named with a final underscore."""

    def shape(self, descriptor: np.ndarray, patch: np.ndarray | None) -> np.ndarray:
        """One frame's row of `Trace.shape`."""
        return descriptor.ravel()

    def fit(self, trajectories: Iterable[Trajectory]) -> MovementFeatures:
        return self

    @abstractmethod
    def effort(self, trajectory: Trajectory) -> np.ndarray:
        """How much is going on in each row, in metres a second or their like."""

    @abstractmethod
    def vectors(self, trajectory: Trajectory, spans: Sequence[Span]) -> np.ndarray:
        """A row of features for each span."""

    def side(self, trajectory: Trajectory) -> str:
        """Which side moved, if the trajectory can tell."""
        return ""

    def varied(self, trajectory: Trajectory, rng: np.random.Generator) -> Trajectory:
        """As someone else might have moved."""
        return trajectory

    def counter_examples(
        self, taught: Sequence[Trajectory], rng: np.random.Generator
    ) -> Iterator[Trajectory]:
        """Movements that probably mean nothing."""
        return iter(())


def smoothed(rows: np.ndarray, sigma: float) -> np.ndarray:
    flat = np.ascontiguousarray(rows.reshape(len(rows), -1), np.float32)
    size = (1, 2 * round(2.5 * sigma) + 1)
    blurred = cv2.GaussianBlur(flat, size, 0, sigmaY=sigma, borderType=cv2.BORDER_REPLICATE)
    return blurred.reshape(rows.shape)


def change(rows: np.ndarray) -> np.ndarray:
    """From one row to the next, centred."""
    return np.gradient(rows, axis=0) if len(rows) > 1 else np.zeros_like(rows)


def lengths(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("...i,...i->...", vectors, vectors))


def progress(effort: np.ndarray) -> np.ndarray:
    """The share of all the effort that has been spent by each row."""
    return (np.cumsum(effort) - effort / 2) / (effort.sum() + 1e-9)


def stages(effort: np.ndarray, count: int) -> np.ndarray:
    """(count, T) weights that average over overlapping stages of a movement.

    Stages are equal in effort, not in time, so neither speed nor pauses move them.
    """
    offsets = progress(effort) * count - 0.5 - np.arange(count)[:, None]
    weights = np.exp(-0.5 * (offsets / _BIN_WIDTH) ** 2) * effort
    return (weights / (weights.sum(axis=1, keepdims=True) + 1e-9)).astype(np.float32)


def busy_span(effort: np.ndarray) -> Span:
    """Without the idle rows at either end."""
    done = progress(np.maximum(effort - 0.2 * np.percentile(effort, 90), 1e-9))
    first, last = np.searchsorted(done, (0.01, 0.99))
    return max(int(first) - 1, 0), min(int(last) + 1, len(effort))


def waves(points: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
    """Random Fourier features: their dot products fall off with the distance between points."""
    phases = points @ frequencies
    return np.concatenate([np.cos(phases), np.sin(phases)], axis=-1)


def blocks(*weighted: tuple[float, np.ndarray]) -> np.ndarray:
    """One vector, in which each block has the given share of the squared length."""
    return np.concatenate(
        [
            block.ravel() * np.float32((share / (np.vdot(block, block) + 1e-10)) ** 0.5)
            for share, block in weighted
        ]
    )


def wobble(count: int, rng: np.random.Generator, spread: float) -> np.ndarray:
    """Fractional rows that pass through a trajectory at another, uneven speed."""
    steps = max(round(count * np.exp(rng.normal(0, spread))), 3)
    speeds = np.exp(np.interp(np.linspace(0, 3, steps), range(4), rng.normal(0, 2 * spread, 4)))
    return np.interp(np.cumsum(speeds), (speeds[0], speeds.sum()), (0, count - 1))
