"""The one judge of the input, which `inspect`, `run` and the nodes share."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from depth_recognition.checking.doubts import STAMPS, Doubt, is_crop, judge_depths, judge_intrinsics
from depth_recognition.sensing.frames import DepthFrame
from depth_recognition.sensing.skeleton import Skeleton
from depth_recognition.sensing.stamps import Continuity

if TYPE_CHECKING:
    from depth_recognition.checking.people import Rereader

_FROZEN = Doubt(
    STAMPS, "stamps do not advance, so no gesture can be timed; check the driver and its clock"
)
_MOST_REPEATS, _VOTES = 4, 3  # frames
_SAMPLE_PERIOD = 0.09  # seconds, like all below
_PATIENCE, _CROP_PATIENCE = 0.25, 5.0  # a crop is empty whenever its hand is away
_SOONEST, _UNDECIDED, _DECIDED = 0.25, 1.5, 5.0  # between rereadings


class InputJudge:
    """`doubt` says what is plainly wrong with the stream now, if anything is.

    With a `rereader` it also tells a wrong roll or unit from the people in view. That costs a few
    passes of the tracker, and is done only now and then, while nobody is seen clearly.
    """

    def __init__(self, rereader: Rereader | None = None) -> None:
        self.doubt: Doubt | None = None
        self._rereader, self._time = rereader, Continuity()
        self._stamp, self._repeats, self._ever_sound = math.nan, 0, False
        self._of_pixels: Doubt | None = None
        self._of_people: Doubt | None = None
        self._median = 0.0
        self._restart()

    def _restart(self) -> None:
        self._sampled = self._reread_at = -math.inf
        self._suspect: Doubt | None = None
        self._suspect_since = math.inf
        self._votes: list[str] = []
        self._view: tuple[object, float] = None, 0.0
        self._period = 0.0

    def check(
        self, stamp: float, frame: DepthFrame | None, skeletons: Sequence[Skeleton] = ()
    ) -> Doubt | None:
        """`stamp` is as the camera gave it, and `skeletons` are whoever was found in the frame."""
        self._repeats, self._stamp = (self._repeats + 1) * (stamp == self._stamp), stamp
        if self._time.breaks_at(stamp):
            self._restart()
        if frame:
            self._sample(frame, skeletons)
            self._reread(frame, skeletons)
        frozen = _FROZEN if self._repeats >= _MOST_REPEATS else None
        self.doubt = frozen or self._of_pixels or self._of_people
        if self._of_people and self.doubt and self.doubt.cause == self._of_people.cause:
            self.doubt = self._of_people  # it knows which unit
        return self.doubt

    def finish(self) -> Doubt | None:
        """At the end of a recording, which may have been too short to outlast any patience."""
        return self.doubt or (self._suspect if self.was_never_sound else None)

    @property
    def was_never_sound(self) -> bool:
        return bool(self._suspect) and not self._ever_sound

    def _sample(self, frame: DepthFrame, skeletons: Sequence[Skeleton]) -> None:
        now = self._time.latest
        if now - self._sampled < _SAMPLE_PERIOD and not self._suspect:
            return
        self._sampled, (suspect, self._median) = now, judge_depths(frame)
        self._suspect = None if skeletons else suspect
        self._ever_sound |= not self._suspect
        self._suspect_since = min(self._suspect_since, now) if self._suspect else math.inf
        lasted = now - self._suspect_since >= (_CROP_PATIENCE if is_crop(frame) else _PATIENCE)
        known = self._suspect if lasted or self._of_pixels else None
        self._of_pixels = known or judge_intrinsics(frame)

    def _reread(self, frame: DepthFrame, skeletons: Sequence[Skeleton]) -> None:
        if not self._rereader or is_crop(frame):
            return
        view = [one.track_id for one in skeletons], frame.depth.shape, round(frame.roll)
        if self._rereader.is_plain(skeletons):
            self._of_people, self._votes, self._period = None, [], _UNDECIDED
            self._reread_at, self._view = self._time.latest, (view, self._median)
            return
        same = view == self._view[0] and math.isclose(self._median, self._view[1], rel_tol=0.3)
        waited = self._time.latest - self._reread_at
        if not self._votes and waited < max(self._period * same, _SOONEST):
            return
        self._reread_at, self._view = self._time.latest, (view, self._median)
        reading = self._rereader.best(frame, self._median)
        self._period = _DECIDED if reading else _UNDECIDED
        if not (reading and reading.doubt):
            self._of_people, self._votes = None if reading else self._of_people, []
            return
        self._votes.append(reading.doubt.cause)
        if self._of_people and self._of_people.cause == reading.doubt.cause:
            self._votes = []
        elif len(self._votes) == _VOTES:
            self._of_people = reading.doubt if len(set(self._votes)) == 1 else self._of_people
            self._votes = []
