"""Who is in view, each change in that, and when a track may have passed to someone else."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from depth_recognition.sensing.stamps import STALL

APPEARED = "appeared"
VERIFYING = "verifying"
RECOGNISED = "recognised"
UNKNOWN = "unknown"
CORRECTED = "corrected"
LEFT = "left"
NO_STRANGER = 0
_TOUCHING, _OVERLAPPING, _CLOSE_BEHIND, _PARTED = 0.45, 0.35, 1.2, 0.1  # metres
_HIDDEN = 0.25  # seconds
_JUMP, _FASTEST = 0.4, 2.5  # metres, and metres a second


@dataclass(frozen=True, eq=False)
class Presence:
    """Someone in view. `person` is empty unless `state` is recognised."""

    track_id: int
    position: np.ndarray
    state: str = VERIFYING
    person: str = ""
    confidence: float = 0.0
    stranger_id: int = NO_STRANGER

    def as_event(self, event: str, previous: str = "") -> IdentityEvent:
        who = self.person, self.confidence, self.stranger_id
        return IdentityEvent(event, self.track_id, self.position, *who, previous)


@dataclass(frozen=True, eq=False)
class IdentityEvent:
    """`previous` is the name that a correction takes back."""

    event: str
    track_id: int
    position: np.ndarray
    person: str = ""
    confidence: float = 0.0
    stranger_id: int = NO_STRANGER
    previous: str = ""

    def __str__(self) -> str:
        who = self.person or (f"stranger {self.stranger_id}" if self.stranger_id else "")
        was = f", not {self.previous}" if self.previous else ""
        return f"track {self.track_id} {self.event}{': ' if who else ''}{who}{was}"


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
