"""The action stage: people in, events out."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from depth_recognition.bodies.crops import Body
from depth_recognition.gestures.gesture import ACTION, Gesture
from depth_recognition.gestures.movements.body_frame import usable
from depth_recognition.gestures.movements.describing import BodyDescriber
from depth_recognition.gestures.movements.following import BodyFollower
from depth_recognition.gestures.movements.model import MovementModel
from depth_recognition.gestures.movements.pacing import STEP
from depth_recognition.gestures.movements.spotting import TaughtSpotter
from depth_recognition.gestures.movements.vocabulary import STOP, Sighting, VocabularySpotter
from depth_recognition.sensing.skeleton import SIDES, Skeleton
from depth_recognition.sensing.stamps import LONGEST_GAP
from depth_recognition.settings import Settings, setting

_GONE_AFTER = 1.0
_PATIENCE = 1.2  # seconds after its end by which a taught movement would have been reported
_SKELETONS_KEPT = 120


@dataclass(frozen=True)
class ActionSettings(Settings):
    min_confidence: float = setting(0.6, "Below this, a movement is unknown.", (0.05, 1.0))


class _Watch:
    """One person."""

    def __init__(self, model: MovementModel, least: float, patient: set[str]) -> None:
        self.follower, self._model, self._patient = BodyFollower(), model, patient
        self._shipped = model.vocabulary and VocabularySpotter(model.vocabulary, least, patient)
        self._taught = model.taught and TaughtSpotter(model.taught, least)
        self._past: deque[tuple[float, Skeleton]] = deque(maxlen=_SKELETONS_KEPT)
        self._waiting: list[Gesture] = []
        self._last: dict[bool, Gesture] = {}  # by whether it was taught

    def see(self, stamp: float, skeleton: Skeleton, descriptor: np.ndarray | None) -> list[Gesture]:
        self._past.append((stamp, skeleton))
        taught, shipped = self._model.taught, []
        shape = (
            []
            if taught is None or descriptor is None
            else [taught.features.shape(descriptor, None)]
        )
        rows, latest = self.follower.add(stamp, skeleton, *shape), self.follower.pacer.latest
        if self._shipped:
            for back, row in enumerate(rows.geometry, 1 - len(rows)):
                shipped += self._shipped.step(latest + back * STEP, row)
        return self._settle(stamp, shipped, self._taught.add(latest, rows) if self._taught else [])

    def finish(self) -> list[Gesture]:
        shipped, taught = (one.finish() if one else [] for one in (self._shipped, self._taught))
        return self._settle(math.inf, shipped, taught)

    def _settle(
        self, stamp: float, shipped: list[Sighting], taught: list[Sighting]
    ) -> list[Gesture]:
        """Where both layers claim one movement, the first to be due has it."""
        self._waiting += map(self._event, shipped)
        due = [
            e for e in self._waiting if e.label not in self._patient or stamp > e.end + _PATIENCE
        ]
        self._waiting, events = [one for one in self._waiting if one not in due], []
        for is_taught, found in ((True, map(self._event, taught)), (False, iter(due))):
            for event in found:
                rival = self._last.get(not is_taught)
                if not (rival and rival.overlaps(event)) or event.label == STOP != rival.label:
                    self._last[is_taught] = event
                    events.append(event)
        return events

    def _event(self, sighting: Sighting) -> Gesture:
        _, skeleton = min(self._past, key=lambda seen: abs(seen[0] - sighting.end))
        position = (skeleton["left_shoulder"] + skeleton["right_shoulder"]) / 2
        if sighting.side in SIDES and np.isfinite(hand := skeleton[f"{sighting.side}_hand"]).all():
            position = hand
        start = max(sighting.start, self.follower.pacer.first)
        times = round(start, 3), round(max(sighting.end, start), 3)
        return Gesture(*sighting[:2], *times, position, sighting.side, skeleton.track_id, ACTION)


class ActionRecognizer:
    """Shipped labels in `patient` wait until they are over, in case they were something taught."""

    def __init__(
        self,
        model: MovementModel,
        settings: ActionSettings | None = None,
        patient: Collection[str] = (),
    ) -> None:
        self.model, self.settings = model, settings or ActionSettings()
        self._patient, self._stamp = {*patient, *model.mistaken} - {STOP}, -math.inf
        self._watches: dict[int, _Watch] = {}

    @cached_property
    def _describer(self) -> BodyDescriber | None:
        return BodyDescriber(self.model.taught.region) if self.model.taught else None

    def update(
        self, stamp: float, bodies: Sequence[Body], descriptors: Sequence[np.ndarray] = ()
    ) -> list[Gesture]:
        """Descriptors are computed here unless another stage has done so."""
        events = [] if 0 <= stamp - self._stamp <= LONGEST_GAP else self.finish()
        self._stamp = stamp
        for track_id, watch in list(self._watches.items()):
            if stamp - watch.follower.pacer.stamp > _GONE_AFTER:
                events += self._watches.pop(track_id).finish()
        for index, body in enumerate(bodies):
            skeleton, descriptor = body.skeleton, descriptors[index] if descriptors else None
            if descriptor is None and self._describer:
                skeleton, descriptor = self._describer.describe(body)
            if usable(skeleton.joints):
                if skeleton.track_id not in self._watches:
                    least = self.settings.min_confidence
                    self._watches[skeleton.track_id] = _Watch(self.model, least, self._patient)
                events += self._watches[skeleton.track_id].see(stamp, skeleton, descriptor)
        return events

    def finish(self) -> list[Gesture]:
        """Close every movement, because the frames have stopped."""
        watches, self._watches = self._watches, {}
        return [event for watch in watches.values() for event in watch.finish()]
