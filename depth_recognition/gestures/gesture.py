"""The event that every gesture task reports."""

from dataclasses import dataclass, field

import numpy as np

from depth_recognition.sensing.skeleton import NO_TRACK, SIDES

POSE, MOTION, ACTION = TASKS = ("pose", "motion", "action")
BOTH, POINT = "both", "point"


@dataclass(frozen=True, eq=False)
class Gesture:
    """A movement gives one event. A pose gives another, with a `release_reason`, when it ends."""

    label: str
    confidence: float
    start: float
    end: float
    position: np.ndarray
    side: str
    track_id: int
    task: str = POSE
    release_reason: str = ""
    person: str = ""
    person_confidence: float = 0.0
    direction: np.ndarray = field(default_factory=lambda: np.zeros(3))  # of a `point`

    @property
    def released(self) -> bool:
        return bool(self.release_reason)

    def overlaps(self, other: "Gesture") -> bool:
        """By the same person, for most of the shorter one's time."""
        shared = min(self.end, other.end) - max(self.start, other.start)
        shorter = min(self.end - self.start, other.end - other.start)
        return self.track_id == other.track_id and shared > 0.4 * shorter

    def shares_an_arm(self, other: "Gesture") -> bool:
        return {self.side, other.side} != set(SIDES)

    def __str__(self) -> str:
        what = f"released ({self.release_reason})" if self.released else f"({self.confidence:.2f})"
        owner = f"track {self.track_id}" if self.track_id != NO_TRACK else "no body"
        owner = f"{self.person} ({owner})" if self.person else owner
        hands = "both sides" if self.side == BOTH else f"{self.side} hand"
        return f"{self.label} {what}: {hands}, {owner}, {self.position[2]:.2f} m away"
