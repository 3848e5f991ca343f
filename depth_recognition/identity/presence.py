"""What subscribers are told: who is in view, and each change in that."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

APPEARED = "appeared"
VERIFYING = "verifying"
RECOGNISED = "recognised"
UNKNOWN = "unknown"
CORRECTED = "corrected"
LEFT = "left"
NO_STRANGER = 0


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
