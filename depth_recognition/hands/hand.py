"""One hand in one frame."""

from dataclasses import dataclass, field

import numpy as np

from depth_recognition.sensing.skeleton import NO_TRACK, UNKNOWN, Skeleton


@dataclass(frozen=True, eq=False)
class Hand:
    """`position` is the palm in the optical frame; `confidence` is that this is a hand.

    Only a hand that is held up, clear of other things and within range has a `patch`.
    `resolution` is the width of one camera pixel at the hand, in metres. A hand with a patch
    has the `direction` in which a finger would point. In a stream, a hand keeps its `id`.
    """

    position: np.ndarray
    confidence: float
    resolution: float
    side: str = UNKNOWN
    skeleton: Skeleton | None = None
    patch: np.ndarray | None = None
    direction: np.ndarray = field(default_factory=lambda: np.zeros(3))
    id: int = 0

    @property
    def track_id(self) -> int:
        return self.skeleton.track_id if self.skeleton else NO_TRACK
