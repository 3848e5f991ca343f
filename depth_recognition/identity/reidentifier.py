"""The stage that puts names to one camera's tracks."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from depth_recognition.bodies.crops import Body
from depth_recognition.errors import InputError
from depth_recognition.identity.enrolment import Enrolment
from depth_recognition.identity.evidence import Evidence, Observation, Observations
from depth_recognition.identity.gallery.registry import GallerySettings, Registry
from depth_recognition.identity.matching import NAMING_CONFIDENCE, probabilities
from depth_recognition.identity.model import RECORDED
from depth_recognition.identity.presence import (
    APPEARED,
    CORRECTED,
    LEFT,
    NO_STRANGER,
    RECOGNISED,
    UNKNOWN,
    VERIFYING,
    IdentityEvent,
    Presence,
    entangled,
    was_lost,
)
from depth_recognition.sensing.skeleton import NO_TRACK, Skeleton
from depth_recognition.settings import Settings, setting

_STILL_ABOUT = 1.0  # seconds for which someone out of sight may still be met
_SETTLED_REST = 5  # periods between observations of someone whose identity is settled
_LEAST_OBSERVATIONS, _RECENT_OBSERVATIONS = 2, 3
_KEEPS_A_NAME = 0.9
_CONTRADICTION, _CLEAR_LEAD = -6.0, math.log(100)  # log odds
_LONGEST_RUN = 60


@dataclass(frozen=True)
class IdentitySettings(Settings):
    min_confidence: float = setting(NAMING_CONFIDENCE, "How sure a name must be.", (0.5, 1.0))
    look_period: float = setting(0.125, "Seconds between looks, at one person each.", (0.0, 10.0))
    unknown_after: float = setting(2.0, "Seconds before someone unnamed is unknown.", (0.0, 600.0))
    left_after: float = setting(2.0, "Seconds out of view before someone has left.", (0.0, 600.0))
    skeleton_source: str = setting(
        RECORDED, "Names an outside tracker; its joints are compared only with its own."
    )


@dataclass(eq=False)
class _Tracklet:
    """A part of a track over which it is surely one person."""

    start: float
    seen: Observations
    observations: int = 0
    met: deque[int] = field(default_factory=lambda: deque(maxlen=32))  # strangers seen meanwhile
    recent: list[list[Observation]] = field(default_factory=list)
    run: list[Skeleton] = field(default_factory=list)
    evidence: Evidence = field(default_factory=dict)
    odds: dict[str, float] = field(default_factory=dict)  # of the likeliest name
    probability: float = 0.0
    enrolled_probability: float = 0.0


@dataclass(eq=False)
class _Track:
    now: Presence
    told: Presence  # what subscribers last heard
    stamp: float
    tracklet: _Tracklet
    looked: float = -math.inf
    crowded: bool = False

    def start_afresh(self, stamp: float, nothing_seen: Observations) -> None:
        self.tracklet = _Tracklet(stamp, nothing_seen)
        self.now = Presence(self.now.track_id, self.now.position)


class Reidentifier:
    """By default it knows the user's gallery, read-only."""

    def __init__(
        self, registry: Registry | None = None, settings: IdentitySettings | None = None
    ) -> None:
        self.registry = registry or Registry(GallerySettings(read_only=True))
        self.settings = settings or IdentitySettings()
        self.enrolment: Enrolment | None = None
        self.problem = ""  # a failure to store a learned visit, which must not stop the frames
        self._tracks: dict[int, _Track] = {}
        self._stamp = self._looked = -math.inf
        self._model, self._matcher = self.registry.model, self.registry.enrolled

    def enrol(self, name: str, track_id: int = NO_TRACK, seconds: float = 0.0) -> Enrolment:
        """Start to enrol that track, or the only person in view. `update` carries it on."""
        if self._enrolling:
            raise InputError(f"{self._enrolling.name!r} is being enrolled; wait for that to end")
        self.enrolment = Enrolment(self.registry, name, track_id, seconds)
        return self.enrolment

    def update(
        self, stamp: float, bodies: Sequence[Body]
    ) -> tuple[list[IdentityEvent], list[Presence]]:
        """The next frame. Returns its events, and everyone in view."""
        events = self.finish() if stamp < self._stamp else []
        located = {body.skeleton.track_id: body for body in bodies if body.skeleton.trunk[2] > 0}
        self._follow_registry()
        for track_id, track in list(self._tracks.items()):
            if track_id not in located and stamp - track.stamp > self.settings.left_after:
                events.append(self._leave(track_id))
        events += self._follow(stamp, located)
        self._stamp, tracks = stamp, [self._tracks[track_id] for track_id in located]
        for track in tracks:
            self._mind_neighbours(track)
        if chosen := self._next_to_observe(tracks):
            self._observe(chosen, located[chosen.now.track_id].upright())
        if self._enrolling:
            self._enrolling.advance(stamp, list(located))
            self._follow_registry()
        for track in tracks:
            events += self._decide(track, tracks)
        return events, [track.now for track in tracks]

    def finish(self) -> list[IdentityEvent]:
        """The stream has ended, so everyone has left."""
        events = [self._leave(track_id) for track_id in list(self._tracks)]
        if self._enrolling:
            self._enrolling.fail("no frames are arriving; check the camera")
        self._stamp = self._looked = -math.inf
        return events

    @property
    def _enrolling(self) -> Enrolment | None:
        return self.enrolment if self.enrolment and not self.enrolment.done else None

    def _enrolment_of(self, track: _Track) -> Enrolment | None:
        enrolment = self._enrolling
        return enrolment if enrolment and enrolment.track_id == track.now.track_id else None

    def _follow_registry(self) -> None:
        if self._model is not self.registry.model:
            self._model = self.registry.model
            if self._enrolling and self._enrolling.model is not self._model:
                self._enrolling.fail("the gallery was replaced meanwhile; try again")
            for track in self._tracks.values():
                track.start_afresh(track.stamp, self._model.no_observations())
        if self._matcher is not self.registry.enrolled:
            self._matcher = self.registry.enrolled
            for track in self._tracks.values():
                self._score(track.tracklet)

    def _follow(self, stamp: float, bodies: dict[int, Body]) -> list[IdentityEvent]:
        events = []
        for track_id, body in bodies.items():
            position = body.skeleton.trunk
            if track := self._tracks.get(track_id):
                unseen, moved = stamp - track.stamp, math.dist(position, track.now.position)
                if was_lost(unseen, moved, missed_frames=track.stamp < self._stamp):
                    self._doubt(track, stamp, "the person was lost for a moment")
                track.now, track.stamp = replace(track.now, position=position), stamp
            else:
                now = Presence(track_id, position)
                tracklet = _Tracklet(stamp, self._model.no_observations())
                track = self._tracks[track_id] = _Track(now, now, stamp, tracklet)
                events.append(now.as_event(APPEARED))
            track.tracklet.run = [*track.tracklet.run[-_LONGEST_RUN:], body.skeleton]
        return events

    def _mind_neighbours(self, track: _Track) -> None:
        """Tracks can swap as people meet and as they part, so both moments need a new proof."""
        crowded = any(
            entangled(track.now.position, other.now.position, already=track.crowded)
            for other in self._tracks.values()
            if other is not track and self._stamp - other.stamp < _STILL_ABOUT
        )
        if crowded != track.crowded:
            track.crowded = crowded
            self._doubt(track, self._stamp, "someone else came too close")

    def _doubt(self, track: _Track, stamp: float, reason: str) -> None:
        self._keep_stranger(track)
        if enrolment := self._enrolment_of(track):
            enrolment.interrupt(reason)
        track.start_afresh(stamp, self._model.no_observations())

    def _next_to_observe(self, tracks: list[_Track]) -> _Track | None:
        period = self.settings.look_period - 1e-3

        def due(track: _Track) -> float:
            if self._enrolment_of(track):
                return track.looked
            hopeless = self._stamp - track.tracklet.start > 10 or not self._matcher.keys
            settled = track.now.state == RECOGNISED or (track.now.state == UNKNOWN and hopeless)
            return track.looked + period * (_SETTLED_REST if settled else 1)

        track = min(tracks, key=due, default=None)
        ready = track and max(due(track), self._looked + period) <= self._stamp
        return track if ready else None

    def _observe(self, track: _Track, body: Body) -> None:
        model, tracklet = self._model, track.tracklet
        self._looked = track.looked = self._stamp
        observations = [model.observe_face(face)] if (face := model.face_of(body)) else []
        if not track.crowded:  # or the crop holds parts of two people
            observations += model.observe_shape(body) + model.observe_joints(
                tracklet.run, self.settings.skeleton_source
            )
        tracklet.run = []
        if not observations:
            return
        tracklet.recent = [*tracklet.recent[1 - _RECENT_OBSERVATIONS :], observations]
        if self._is_contradicted(track):
            self._doubt(track, self._stamp, "the track has moved to someone else")
            return
        tracklet.seen.add(observations)
        tracklet.observations, tracklet.evidence = (
            tracklet.observations + 1,
            tracklet.seen.evidence(),
        )
        self._score(tracklet)
        if (enrolment := self._enrolment_of(track)) and not track.crowded:
            enrolment.add(observations)

    def _is_contradicted(self, track: _Track) -> bool:
        """Long evidence for a name must not hide that the last observations show someone else."""
        if track.now.person not in self._matcher.keys:
            return False
        lately = self._model.no_observations()
        lately.add(
            observation for observations in track.tracklet.recent for observation in observations
        )
        odds = self._matcher.log_odds(lately.evidence())
        return bool(odds[self._matcher.keys.index(track.now.person)] < _CONTRADICTION)

    def _score(self, tracklet: _Tracklet) -> None:
        odds = self._matcher.log_odds(tracklet.evidence)
        likely = probabilities(odds)
        tracklet.odds = {self._matcher.keys[odds.argmax()]: odds.max()} if len(odds) else {}
        tracklet.probability, tracklet.enrolled_probability = (
            float(likely.max(initial=0)),
            likely.sum(),
        )

    def _name(self, track: _Track, tracks: list[_Track]) -> str:
        """Of two tracks that look like one person, only one far ahead may have the name."""
        tracklet, least = track.tracklet, self.settings.min_confidence
        for name, odds in tracklet.odds.items():
            needed = min(least, _KEEPS_A_NAME) if name == track.now.person else least
            rivals = [t.tracklet.odds.get(name, -math.inf) for t in tracks if t is not track]
            leads = odds - max(rivals, default=-math.inf) >= _CLEAR_LEAD
            if (
                leads
                and tracklet.probability >= needed
                and tracklet.observations >= _LEAST_OBSERVATIONS
            ):
                return name
        return ""

    def _decide(self, track: _Track, tracks: list[_Track]) -> list[IdentityEvent]:
        tracklet, told = track.tracklet, track.told
        now = Presence(told.track_id, track.now.position)
        tracklet.met.extend(
            {t.now.stranger_id for t in tracks if t is not track} - set(tracklet.met)
        )
        removed = bool(told.person) and told.person not in self._matcher.keys
        if name := self._name(track, tracks):
            now = replace(now, state=RECOGNISED, person=name, confidence=tracklet.probability)
        elif removed or (
            self._stamp - tracklet.start >= self.settings.unknown_after
            and not (told.person and tracklet.enrolled_probability > 0.1)
        ):
            now = replace(now, state=UNKNOWN, stranger_id=self._stranger_id(track, tracks))
        track.now = now
        if now.state == VERIFYING:
            return []
        track.told = now
        if (now.person, now.stranger_id) == (told.person, told.stranger_id):
            return []
        corrects = told.person or (told.stranger_id and now.stranger_id)
        return [now.as_event(CORRECTED if corrects else now.state, told.person)]

    def _stranger_id(self, track: _Track, tracks: list[_Track]) -> int:
        """A new id gives way once the evidence shows that this stranger has been here before."""
        held = track.now.stranger_id
        if held and track.looked != self._stamp:
            return held
        present = {other.now.stranger_id for other in tracks if other is not track}
        known = self.registry.strangers.returning(
            track.tracklet.evidence, {*present, *track.tracklet.met}
        )
        earlier = track.told.stranger_id if track.told.stranger_id not in present else NO_STRANGER
        return known or held or earlier or self.registry.strangers.new_id()

    def _keep_stranger(self, track: _Track) -> None:
        tracklet = track.tracklet
        if track.now.stranger_id and tracklet.evidence and tracklet.enrolled_probability < 0.9:
            self.registry.strangers.remember(track.now.stranger_id, tracklet.evidence)

    def _leave(self, track_id: int) -> IdentityEvent:
        track = self._tracks.pop(track_id)
        self._keep_stranger(track)
        if enrolment := self._enrolment_of(track):
            enrolment.message = "the person left"
            enrolment.conclude()
        elif track.now.person and not track.crowded:
            try:
                self.registry.learn(track.now.person, track.tracklet.evidence)
            except InputError as error:
                self.problem = str(error)
        # A name that was withheld and never verified again is not given now either.
        return track.now.as_event(LEFT)
