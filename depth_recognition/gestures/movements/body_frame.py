"""Joints in the person's own frame of reference, so that the camera's movement does not show."""

import math

import numpy as np

from depth_recognition.gestures.movements.trajectories import STEP
from depth_recognition.sensing.skeleton import JOINT, SIDES

# The joints that all trackers place alike, each with its parent and its offset at rest.
_LIMB = {
    "shoulder": (0, (0.18, -0.2, 0)),
    "elbow": (-1, (0.04, -0.28, 0)),
    "wrist": (-1, (0, -0.24, 0)),
    "hand": (-1, (0, -0.08, 0)),
    "knee": (1, (0.1, -0.45, 0)),
    "ankle": (-1, (0, -0.4, 0)),
}
POINTS = ("head", "pelvis", *(f"{side}_{joint}" for side in SIDES for joint in _LIMB))
MIRRORED_POINTS = np.r_[0:2, 8:14, 2:8]
_JOINTS = np.array([JOINT[name] for name in POINTS])
_PARENTS = np.array(
    [-1, -1, *(p if p >= 0 else i - 1 for i, (p, _) in enumerate([*_LIMB.values()] * 2, 2))]
)
_REST = np.array(
    [(0, 0.2, 0), (0, -0.45, 0)]
    + [(x * way, y, z) for way in (1, -1) for _, (x, y, z) in _LIMB.values()]
)
_LEVEL_UP = np.array([0.0, -1.0, 0.0])
# Pelvis to head, and the mean of the arms: the ends of each span, and its share.
_SPANS, _SPAN_SHARES = (
    np.array([(0, 2, 3, 8, 9), (1, 3, 5, 9, 11)]),
    np.array([[1, 0.5, 0.5, 0.5, 0.5]]),
)
_USUAL_SIZE = 1.2  # metres from pelvis to head, and on along one arm
_UP_SECONDS, _TURN_SECONDS, _SIZE_SECONDS = 4.0, 1.0, 3.0
# A row: the points, how sure each is, the turn from the camera (cos, sin), the speed of rising.
PLACES, TRUST, TURN, RISE = slice(0, 42), slice(42, 56), slice(56, 58), 58
COLUMNS = 59


class _Slow:
    """A vector that follows what it is told with a lag, and passes over what is unknown."""

    def __init__(self, seconds: float) -> None:
        self._share, self._value = STEP / seconds, np.full(1, np.nan)

    def follow(self, value: np.ndarray) -> np.ndarray:
        if math.isnan(self._value[0]):
            self._value = value
        elif not math.isnan(value[0]):
            self._value = self._value + self._share * (value - self._value)
        return self._value


class BodyFrame:
    """Points are x to the person's left, y up and z forward, from between the shoulders.

    They are scaled to a usual size. Up, forward and size follow the body slowly.
    """

    def __init__(self) -> None:
        self._up, self._turn, self._size = (
            _Slow(_UP_SECONDS),
            _Slow(_TURN_SECONDS),
            _Slow(_SIZE_SECONDS),
        )
        self._origin: np.ndarray | None = None

    def rows(self, joints: np.ndarray) -> np.ndarray:
        """The next (T, 20, 4) joints and confidences, at the steady rate, as (T, COLUMNS)."""
        rows = np.zeros((len(joints), COLUMNS), np.float32)
        for row, one in zip(rows, joints[:, _JOINTS].astype(float), strict=True):
            self._fill(row, one[:, :3], one[:, 3])
        return rows

    def _fill(self, row: np.ndarray, at: np.ndarray, trust: np.ndarray) -> None:
        origin, known = (at[2] + at[8]) / 2, at[:, 2] == at[:, 2]
        up = _unit(self._up.follow(_unit(origin - at[1]) if known[1] else _LEVEL_UP))
        left = _unit(_cross(origin, up))  # of someone who faces the camera
        level = np.array([left, _cross(left, up)])
        row[TURN] = cos, sin = _unit(self._turn.follow(level @ (at[2] - at[8])))
        left, toward = np.array([[cos, sin], [-sin, cos]]) @ level
        spans = at[_SPANS[0]] - at[_SPANS[1]]
        (size,) = self._size.follow(_SPAN_SHARES @ np.sqrt((spans * spans).sum(axis=1)))
        scale = _USUAL_SIZE / min(max(size, 0.6), 1.7) if size == size else 1.0
        points = np.minimum(
            np.maximum((at - origin) @ np.array([left, up, toward]).T * scale, -2), 2
        )
        for index in np.flatnonzero(~known):
            points[index] = _REST[index] + (points[_PARENTS[index]] if _PARENTS[index] >= 0 else 0)
        row[PLACES], row[TRUST] = points.ravel(), np.where(known, trust, 0)
        if self._origin is not None:
            row[RISE] = min(max((origin - self._origin) @ up * scale / STEP, -2), 2)
        self._origin = origin


def usable(joints: np.ndarray) -> bool:
    """Both shoulders fix the frame; any other joint may be missing."""
    return math.dist(joints[_JOINTS[2], :3], joints[_JOINTS[8], :3]) > 0.01


def places_in(rows: np.ndarray) -> np.ndarray:
    """(..., COLUMNS) rows' points, as (..., points, 3)."""
    return rows[..., PLACES].reshape(*rows.shape[:-1], len(POINTS), 3)


def mirrored(rows: np.ndarray) -> np.ndarray:
    out = rows.copy()
    points = places_in(rows)[:, MIRRORED_POINTS] * (-1, 1, 1)
    out[:, PLACES] = points.reshape(len(rows), -1)
    out[:, TRUST], out[:, TURN] = rows[:, TRUST][:, MIRRORED_POINTS], rows[:, TURN] * (1, -1)
    return out


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / (math.hypot(*vector.tolist()) + 1e-9)


def _cross(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """np.cross takes ten times as long on two vectors."""
    (a, b, c), (x, y, z) = first.tolist(), second.tolist()
    return np.array([b * z - c * y, c * x - a * z, a * y - b * x])
