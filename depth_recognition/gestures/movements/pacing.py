"""Frames at any rate, turned into rows at one steady rate."""

import math

import numpy as np

RATE = 15.0
STEP = 1 / RATE
_ROUNDING = 1e-3


class Pacer:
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
