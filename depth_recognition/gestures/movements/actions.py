"""The action stage: people in, events out."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from depth_recognition.bodies.crops import Body
from depth_recognition.gestures.gesture import ACTION, Gesture
from depth_recognition.gestures.movements.body_descriptors import describe_bodies
from depth_recognition.gestures.movements.body_frame import usable
from depth_recognition.gestures.movements.following import BodyFollower
from depth_recognition.gestures.movements.model import MovementModel, TaughtMovements
from depth_recognition.gestures.movements.spotting import TaughtSpotter
from depth_recognition.gestures.movements.trajectories import STEP
from depth_recognition.gestures.movements.vocabulary import (
    STOP,
    Detection,
    Vocabulary,
    VocabularySpotter,
)
from depth_recognition.h3df.regions import Described
from depth_recognition.sensing.skeleton import SIDES, Skeleton
from depth_recognition.sensing.stamps import Continuity
from depth_recognition.settings import Settings, setting

_GONE_AFTER = 1.0
_PATIENCE = 1.2  # seconds after its end by which a taught movement would have been reported
_SKELETONS_KEPT = 120


@dataclass(frozen=True)
class ActionSettings(Settings):
    min_confidence: float = setting(0.6, "Below this, a movement is unknown.", (0.05, 1.0))


class _PersonState:
    """One person, followed for the shipped vocabulary and for each taught layer."""

    def __init__(
        self, stamp: float, vocabulary: Vocabulary | None, threshold: float, patient: set[str]
    ) -> None:
        self.stamp, self._first, self._threshold, self._patient = stamp, stamp, threshold, patient
        self._follower = BodyFollower()
        self._shipped = vocabulary and VocabularySpotter(vocabulary, threshold, patient)
        self._layers: dict[TaughtMovements, tuple[BodyFollower, TaughtSpotter]] = {}
        self._past: deque[tuple[float, Skeleton]] = deque(maxlen=_SKELETONS_KEPT)
        self._waiting: list[Gesture] = []
        self._last: dict[TaughtMovements | None, Gesture] = {}  # None is the vocabulary

    def see(
        self, stamp: float, skeleton: Skeleton, descriptors: Mapping[TaughtMovements, np.ndarray]
    ) -> list[Gesture]:
        self.stamp, shipped, taught = stamp, [], {}
        self._past.append((stamp, skeleton))
        if self._shipped:
            rows, latest = self._follower.add(stamp, skeleton), self._follower.resampler.latest
            for back, row in enumerate(rows.geometry, 1 - len(rows)):
                shipped += self._shipped.step(latest + back * STEP, row)
        self._layers = {
            layer: self._layers.get(layer)
            or (BodyFollower(), TaughtSpotter(layer, self._threshold))
            for layer in descriptors
        }
        for layer, (follower, spotter) in self._layers.items():
            rows = follower.add(stamp, skeleton, layer.features.shape(descriptors[layer], None))
            taught[layer] = spotter.add(follower.resampler.latest, rows)
        return self._settle(stamp, shipped, taught)

    def finish(self) -> list[Gesture]:
        taught = {layer: spotter.finish() for layer, (_, spotter) in self._layers.items()}
        return self._settle(math.inf, self._shipped.finish() if self._shipped else [], taught)

    def _settle(
        self,
        stamp: float,
        shipped: list[Detection],
        taught: Mapping[TaughtMovements, list[Detection]],
    ) -> list[Gesture]:
        """Where several layers claim one movement, the first to be due has it."""
        self._waiting += map(self._event, shipped)
        due = [
            e for e in self._waiting if e.label not in self._patient or stamp > e.end + _PATIENCE
        ]
        self._waiting, events = [one for one in self._waiting if one not in due], []
        claims = [(layer, self._event(one)) for layer, found in taught.items() for one in found]
        for source, event in [*claims, *((None, one) for one in due)]:
            if not any(
                other is not source
                and rival.overlaps(event)
                and not event.label == STOP != rival.label
                for other, rival in self._last.items()
            ):
                self._last[source] = event
                events.append(event)
        return events

    def _event(self, detection: Detection) -> Gesture:
        _, skeleton = min(self._past, key=lambda seen: abs(seen[0] - detection.end))
        position = skeleton.chest
        if (
            detection.side in SIDES
            and np.isfinite(hand := skeleton[f"{detection.side}_hand"]).all()
        ):
            position = hand
        start = max(detection.start, self._first)
        times = round(start, 3), round(max(detection.end, start), 3)
        return Gesture(*detection[:2], *times, position, detection.side, skeleton.track_id, ACTION)


class ActionRecognizer:
    """`needed` is the main model's region; `regions` adds that of what was taught live."""

    def __init__(self, model: MovementModel, settings: ActionSettings | None = None) -> None:
        self.model, self.settings, self._time = model, settings or ActionSettings(), Continuity()
        self.needed = [model.taught.region] if model.taught else []
        self._states: dict[int, _PersonState] = {}
        self._patient: set[str] = set()
        self.add(None)

    def add(self, user: MovementModel | None, patient: Collection[str] = ()) -> None:
        """This in place of any that was added before. The stream goes on.

        Shipped labels in `patient` wait until they are over, in case they were something taught.
        """
        models = [user, self.model] if user else [self.model]
        self._layers = [model.taught for model in models if model.taught]
        self.regions = [layer.region for layer in self._layers]
        self._patient.clear()  # in place, since the states share it
        self._patient |= {*patient, *(one for model in models for one in model.mistaken)} - {STOP}

    def tune(self, settings: ActionSettings) -> None:
        """Movements under way are dropped."""
        self.settings, self._states = settings, {}

    def update(
        self, stamp: float, bodies: Sequence[Body], described: Described | None = None
    ) -> list[Gesture]:
        """Descriptors are computed here unless another stage has done so."""
        events = self.finish() if self._time.breaks_at(stamp) else []
        for track_id, state in list(self._states.items()):
            if stamp - state.stamp > _GONE_AFTER:
                events += self._states.pop(track_id).finish()
        skeletons = [body.skeleton for body in bodies]
        if described is None:
            skeletons, described = describe_bodies(bodies, self.regions)
        for index, skeleton in enumerate(skeletons):
            if usable(skeleton.joints):
                descriptors = {
                    layer: described[index, layer.region]
                    for layer in self._layers
                    if (index, layer.region) in described
                }
                events += self._state(stamp, skeleton.track_id).see(stamp, skeleton, descriptors)
        return events

    def finish(self) -> list[Gesture]:
        """Close every movement, because the frames have stopped."""
        states, self._states = self._states, {}
        return [event for state in states.values() for event in state.finish()]

    def _state(self, stamp: float, track_id: int) -> _PersonState:
        if track_id not in self._states:
            threshold = self.settings.min_confidence
            self._states[track_id] = _PersonState(
                stamp, self.model.vocabulary, threshold, self._patient
            )
        return self._states[track_id]
