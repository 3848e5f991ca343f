"""Motions: each raised hand is followed, and its taught movements are reported."""

from __future__ import annotations

import math
from collections.abc import Sequence

from depth_recognition.gestures.gesture import MOTION, Gesture
from depth_recognition.gestures.movements.following import HandFollower
from depth_recognition.gestures.movements.model import TaughtMovements
from depth_recognition.gestures.movements.spotting import TaughtSpotter
from depth_recognition.gestures.movements.vocabulary import Sighting
from depth_recognition.h3df.regions import Described
from depth_recognition.hands.hand import Hand
from depth_recognition.sensing.stamps import LONGEST_GAP, Continuity

_GONE_AFTER = 0.3  # seconds without the hand that end its movement
_BOTH_HANDS = 0.9  # metres between two hands that may be making one sign


class _Watch:
    """One hand, followed for each layer."""

    def __init__(self, stamp: float, hand: Hand) -> None:
        self.stamp, self.hand, self.open = stamp, hand, True
        self.layers: dict[TaughtMovements, tuple[HandFollower, TaughtSpotter]] = {}

    def events(self, sightings: list[Sighting]) -> list[Gesture]:
        hand = self.hand
        return [
            Gesture(*one[:4], hand.position, hand.side, hand.track_id, MOTION) for one in sightings
        ]

    def close(self) -> list[Gesture]:
        layers, self.open = self.layers.values() if self.open else (), False
        return self.events([one for _, spotter in layers for one in spotter.finish()])


class MotionSpotter:
    """`layers` may be changed between frames."""

    def __init__(self, layers: list[TaughtMovements], least: float) -> None:
        self.layers, self.least, self._time = layers, least, Continuity()
        self._watches: dict[int, _Watch] = {}
        self._recent: list[Gesture] = []

    def update(self, stamp: float, hands: Sequence[Hand], described: Described) -> list[Gesture]:
        closed, events = self.finish() if self._time.breaks_at(stamp) else [], []
        for index, hand in enumerate(hands):
            if self.layers and hand.patch is not None:
                watch = self._watches.setdefault(hand.id, _Watch(stamp, hand))
                watch.stamp, watch.hand, watch.open = stamp, hand, True
                events += self._follow(watch, index, described)
        for hand_id, watch in list(self._watches.items()):
            if stamp - watch.stamp > _GONE_AFTER:
                events += watch.close()
            if stamp - watch.stamp > LONGEST_GAP:
                del self._watches[hand_id]
        return closed + self._once(events)

    def _follow(self, watch: _Watch, index: int, described: Described) -> list[Gesture]:
        watch.layers = {
            layer: watch.layers.get(layer) or (HandFollower(), TaughtSpotter(layer, self.least))
            for layer in self.layers
            if (index, layer.region) in described
        }
        sightings = []
        for layer, (follower, spotter) in watch.layers.items():
            shape = layer.features.shape(described[index, layer.region], watch.hand.patch)
            rows = follower.add(watch.stamp, watch.hand, shape)
            sightings += spotter.add(follower.pacer.latest, rows)
        return watch.events(sightings)

    def finish(self) -> list[Gesture]:
        events = self._once([event for watch in self._watches.values() for event in watch.close()])
        self._watches, self._recent = {}, []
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
