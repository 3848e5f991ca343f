"""Motions: each raised hand is followed, and its taught movements are reported."""

from __future__ import annotations

import math
from collections.abc import Sequence

from depth_recognition.gestures.gesture import MOTION, Gesture
from depth_recognition.gestures.movements.following import HandFollower
from depth_recognition.gestures.movements.model import TaughtMovements
from depth_recognition.gestures.movements.spotting import TaughtSpotter
from depth_recognition.gestures.movements.vocabulary import Detection
from depth_recognition.h3df.regions import Described
from depth_recognition.hands.hand import Hand
from depth_recognition.sensing.stamps import LONGEST_GAP, Continuity

_GONE_AFTER = 0.3  # seconds without the hand that end its movement
_BOTH_HANDS = 0.9  # metres between two hands that may be making one sign


class _HandState:
    """One hand, followed for each layer."""

    def __init__(self, stamp: float, hand: Hand) -> None:
        self.stamp, self.hand, self.open = stamp, hand, True
        self.layers: dict[TaughtMovements, tuple[HandFollower, TaughtSpotter]] = {}

    def events(self, detections: list[Detection]) -> list[Gesture]:
        hand = self.hand
        return [
            Gesture(*one[:4], hand.position, hand.side, hand.track_id, MOTION) for one in detections
        ]

    def close(self) -> list[Gesture]:
        layers, self.open = self.layers.values() if self.open else (), False
        return self.events([one for _, spotter in layers for one in spotter.finish()])


class MotionSpotter:
    """`layers` may be changed between frames."""

    def __init__(self, layers: list[TaughtMovements], threshold: float) -> None:
        self.layers, self.threshold, self._time = layers, threshold, Continuity()
        self._states: dict[int, _HandState] = {}
        self._recent: list[Gesture] = []

    def update(self, stamp: float, hands: Sequence[Hand], described: Described) -> list[Gesture]:
        closed, events = self.finish() if self._time.breaks_at(stamp) else [], []
        for index, hand in enumerate(hands):
            if self.layers and hand.patch is not None:
                state = self._states.setdefault(hand.id, _HandState(stamp, hand))
                state.stamp, state.hand, state.open = stamp, hand, True
                events += self._follow(state, index, described)
        for hand_id, state in list(self._states.items()):
            if stamp - state.stamp > _GONE_AFTER:
                events += state.close()
            if stamp - state.stamp > LONGEST_GAP:
                del self._states[hand_id]
        return closed + self._once(events)

    def _follow(self, state: _HandState, index: int, described: Described) -> list[Gesture]:
        state.layers = {
            layer: state.layers.get(layer) or (HandFollower(), TaughtSpotter(layer, self.threshold))
            for layer in self.layers
            if (index, layer.region) in described
        }
        detections = []
        for layer, (follower, spotter) in state.layers.items():
            shape = layer.features.shape(described[index, layer.region], state.hand.patch)
            rows = follower.add(state.stamp, state.hand, shape)
            detections += spotter.add(follower.resampler.latest, rows)
        return state.events(detections)

    def finish(self) -> list[Gesture]:
        events = self._once([event for state in self._states.values() for event in state.close()])
        self._states, self._recent = {}, []
        return events

    def _once(self, events: list[Gesture]) -> list[Gesture]:
        """A sign made with both hands is one performance."""
        self._recent, kept = self._recent[-8:], []
        for event in sorted(events, key=lambda one: -one.confidence):
            if not any(
                (one.label == event.label or one.shares_an_arm(event))
                and one.overlaps(event)
                and math.dist(one.position, event.position) < _BOTH_HANDS
                for one in self._recent
            ):
                kept.append(event)
                self._recent.append(event)
        return kept
