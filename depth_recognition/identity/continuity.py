"""When a track may have passed from one person to another."""

import math

import numpy as np

from depth_recognition.sensing.stamps import STALL

_TOUCHING, _OVERLAPPING, _CLOSE_BEHIND, _PARTED = 0.45, 0.35, 1.2, 0.1  # metres
_HIDDEN = 0.25  # seconds
_JUMP, _FASTEST = 0.4, 2.5  # metres, and metres a second


def was_lost(unseen: float, moved: float, missed_frames: bool) -> bool:
    """After `unseen` seconds. A pause in the whole stream may last longer than an occlusion."""
    return unseen > (_HIDDEN if missed_frames else STALL) or moved > _JUMP + _FASTEST * unseen


def entangled(own: np.ndarray, other: np.ndarray, already: bool) -> bool:
    """Touching, hidden behind the other, or passing close in front of them."""
    slack = _PARTED if already else 0.0
    (x, y, z), (other_x, other_y, other_z) = own.tolist(), other.tolist()
    if math.dist((x, y, z), (other_x, other_y, other_z)) < _TOUCHING + slack:
        return True
    if min(z, other_z) <= 0 or other_z - z > _CLOSE_BEHIND + slack:
        return False
    apart = math.hypot(x / z - other_x / other_z, 0.3 * (y / z - other_y / other_z))
    return apart * min(z, other_z) < _OVERLAPPING + slack
