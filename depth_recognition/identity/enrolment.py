"""Enrolling the person in view: which views are still missing, and when there is enough."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence

from depth_recognition.errors import InputError
from depth_recognition.identity.evidence import FACE, SHAPE, Evidence, Observation
from depth_recognition.identity.gallery.contents import WEAK
from depth_recognition.identity.gallery.registry import Registry
from depth_recognition.identity.matching import NAMING_CONFIDENCE, Matcher
from depth_recognition.sensing.skeleton import NO_TRACK
from depth_recognition.storage import checked_name

HINTS = {
    "face_front": "look at the camera from about a metre away",
    "face_left": "turn your head a little to your left",
    "face_right": "turn your head a little to your right",
    "body_front": "step back until most of you is in view, and face the camera",
    "body_side": "turn sideways, with most of you in view",
}
DEFAULT_SECONDS, LONGEST_SECONDS = 30.0, 600.0
_OBSERVATIONS_A_VIEW = 4
_TURNED, _SIDEWAYS = math.radians(15), math.radians(45)
_NEAR_FACE, _WHOLE_BODY = 1.6, 1.6  # metres: at most, and at least


def _view(observation: Observation) -> str:
    distance, _, yaw, _ = observation.viewpoint
    if observation.cue == FACE:
        side = "front" if abs(yaw) < _TURNED else "left" if yaw > 0 else "right"
        return f"face_{side}" if distance <= _NEAR_FACE else ""
    if observation.cue == SHAPE and distance < _WHOLE_BODY:
        return ""
    return "body_front" if abs(yaw) < _SIDEWAYS else "body_side"


class Enrolment:
    """It ends with every view, or after `seconds` if what it has is enough to know someone by."""

    def __init__(
        self, registry: Registry, name: str, track_id: int = NO_TRACK, seconds: float = 0.0
    ) -> None:
        registry.check_enrolment(name)
        if not 0 <= seconds <= LONGEST_SECONDS:
            raise InputError(f"the time is {seconds} s; give at most {LONGEST_SECONDS:.0f}")
        self.name, self.track_id = checked_name(name), track_id
        self.done = self.success = False
        self.message = "step into view"
        self.model, self._registry = registry.model, registry
        self._seconds, self._start = seconds or DEFAULT_SECONDS, math.nan
        self._seen = registry.model.no_observations()
        self._views: Counter[str] = Counter()

    @property
    def missing(self) -> list[str]:
        return [view for view in HINTS if self._views[view] < _OBSERVATIONS_A_VIEW]

    @property
    def progress(self) -> float:
        taken = sum(min(self._views[view], _OBSERVATIONS_A_VIEW) for view in HINTS)
        return taken / (_OBSERVATIONS_A_VIEW * len(HINTS))

    def add(self, observations: Sequence[Observation]) -> None:
        self._seen.add(observations)
        self._views.update({_view(observation) for observation in observations})

    def advance(self, stamp: float, in_view: Sequence[int]) -> None:
        self._start = stamp if math.isnan(self._start) else self._start
        if self.track_id == NO_TRACK and len(in_view) == 1:
            self.track_id = in_view[0]
        tracks = ", ".join(map(str, sorted(in_view))) or "none"
        if self.track_id in in_view and self.missing:
            self.message = HINTS[self.missing[0]]
        elif self.track_id != NO_TRACK:
            self.message = f"track {self.track_id} is not in view (tracks in view: {tracks})"
        elif in_view:
            self.message = f"several people are in view; leave one, or give a track id: {tracks}"
        if not self.missing or stamp - self._start >= self._seconds:
            self.conclude()

    def interrupt(self, reason: str) -> None:
        """The track may be someone else from here on, so what there is must do."""
        if self._views:
            self.message = reason
            self.conclude()

    def conclude(self) -> None:
        evidence = self._seen.evidence()
        if not self._views:
            self.fail(f"nobody could be measured: {self.message}")
        elif not self._is_enough(evidence):
            self.fail(f"too little was seen: {self.message}")
        else:
            weak = "face_front" in self.missing
            try:
                self._registry.enrol(self.name, evidence, weak)
            except InputError as error:
                self.fail(str(error))
                return
            lacking = f", without {', '.join(self.missing)}" if self.missing else ""
            self.done = self.success = True
            self.message = f"enrolled {self.name}{lacking}" + (f"; {WEAK}" if weak else "")

    def fail(self, reason: str) -> None:
        self.done, self.message = True, f"{self.name} was not enrolled; {reason}"

    def _is_enough(self, evidence: Evidence) -> bool:
        """Even a second visit just like this one must be able to earn the name."""
        _, confidence = Matcher(self.model, {self.name: evidence}).best(evidence)
        return confidence >= NAMING_CONFIDENCE and len(self.missing) < len(HINTS)
