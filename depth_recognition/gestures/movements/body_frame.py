"""Joints in the person's own frame of reference, so that the camera's movement does not show."""

import math

import numpy as np
from numba import njit

from depth_recognition.gestures.movements.pacing import STEP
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
_USUAL_SIZE = 1.2  # metres from pelvis to head, and on along one arm
_UP_SECONDS, _TURN_SECONDS, _SIZE_SECONDS = 4.0, 1.0, 3.0
# A row: the points, how sure each is, the turn from the camera (cos, sin), the speed of rising.
PLACES, TRUST, TURN, RISE = slice(0, 42), slice(42, 56), slice(56, 58), 58
COLUMNS = 59


class BodyFrame:
    """Points are x to the person's left, y up and z forward, from between the shoulders.

    They are scaled to a usual size. Up, forward and size follow the body slowly.
    """

    def __init__(self) -> None:
        self._state = np.full(9, np.nan)

    def rows(self, joints: np.ndarray) -> np.ndarray:
        """The next (T, 20, 4) joints and confidences, at the steady rate, as (T, COLUMNS)."""
        chosen = np.ascontiguousarray(joints[:, _JOINTS], float)
        return _rows(chosen, self._state, STEP)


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


@njit(cache=True)
def _length(v: np.ndarray) -> float:
    return math.sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]) + 1e-9


@njit(cache=True)
def _follow(state: np.ndarray, at: int, value: float, share: float) -> None:
    if value == value:
        state[at] = value if state[at] != state[at] else state[at] + share * (value - state[at])


@njit(cache=True)
def _rows(joints: np.ndarray, state: np.ndarray, step: float) -> np.ndarray:
    """`state` is up (3), the turn (2), the size, and the last origin (3)."""
    rows = np.zeros((len(joints), COLUMNS), np.float32)
    for t in range(len(joints)):
        at, row = joints[t, :, :3], rows[t]
        origin = (at[2] + at[8]) / 2
        trunk = origin - at[1] if at[1, 2] == at[1, 2] else np.array([0.0, -1.0, 0.0])
        for axis in range(3):
            _follow(state, axis, trunk[axis] / _length(trunk), step / _UP_SECONDS)
        up = state[:3] / _length(state[:3])
        left = np.cross(origin, up)  # of someone who faces the camera
        left /= _length(left)
        toward, shoulders = np.cross(left, up), at[2] - at[8]
        _follow(state, 3, (shoulders * left).sum(), step / _TURN_SECONDS)
        _follow(state, 4, (shoulders * toward).sum(), step / _TURN_SECONDS)
        cos, sin = state[3:5] / (math.hypot(state[3], state[4]) + 1e-9)
        left, toward = cos * left + sin * toward, cos * toward - sin * left
        arms = sum([_length(at[s] - at[s + 1]) + _length(at[s + 1] - at[s + 3]) for s in (2, 8)])
        _follow(state, 5, _length(at[0] - at[1]) + arms / 2, step / _SIZE_SECONDS)
        scale = _USUAL_SIZE / min(max(state[5], 0.6), 1.7) if state[5] == state[5] else 1.0
        for i in range(len(at)):
            offset = (at[i] - origin) * scale
            for axis, direction in enumerate((left, up, toward)):
                if offset[2] == offset[2]:
                    row[3 * i + axis] = min(max((offset * direction).sum(), -2), 2)
                else:
                    parent = row[3 * _PARENTS[i] + axis] if _PARENTS[i] >= 0 else 0
                    row[3 * i + axis] = parent + _REST[i, axis]
            row[42 + i] = joints[t, i, 3] if offset[2] == offset[2] else 0
        row[56], row[57] = cos, sin
        if state[8] == state[8]:
            row[RISE] = min(max(((origin - state[6:]) * up).sum() * scale / step, -2), 2)
        state[6:] = origin
    return rows
