"""Motions: each raised hand is followed, and its taught movements are reported."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from depth_recognition.gestures.gesture import MOTION, Gesture
from depth_recognition.gestures.movements.following import HandFollower
from depth_recognition.gestures.movements.model import TaughtMovements
from depth_recognition.gestures.movements.spotting import TaughtSpotter
from depth_recognition.gestures.movements.vocabulary import Sighting
from depth_recognition.hands.hand import Hand
from depth_recognition.hands.pairing import pair_hands
from depth_recognition.sensing.stamps import LONGEST_GAP

_GONE_AFTER = 0.3  # seconds without the hand that end its movement
_BOTH_HANDS = 0.9  # metres between two hands that may be making one sign


class _Watch:
    def __init__(self, taught: TaughtMovements, least: float, hand: Hand) -> None:
        self.follower, self.spotter = HandFollower(), TaughtSpotter(taught, least)
        self.hand, self.open = hand, True

    def events(self, sightings: list[Sighting]) -> list[Gesture]:
        hand = self.hand
        return [
            Gesture(*one[:4], hand.position, hand.side, hand.track_id, MOTION) for one in sightings
        ]

    def close(self) -> list[Gesture]:
        was_open, self.open = self.open, False
        return self.events(self.spotter.finish()) if was_open else []


class MotionSpotter:
    def __init__(self, taught: TaughtMovements, least: float) -> None:
        self._taught, self._least, self._stamp = taught, least, -math.inf
        self._watches: list[_Watch] = []
        self._recent: list[Gesture] = []

    def update(
        self, stamp: float, hands: Sequence[Hand], descriptors: Sequence[np.ndarray]
    ) -> list[Gesture]:
        """One frame's raised hands, with a descriptor for each."""
        closed = [] if 0 <= stamp - self._stamp <= LONGEST_GAP else self.finish()
        self._stamp, events = stamp, []
        known = [(one.hand, stamp - one.follower.pacer.stamp) for one in self._watches]
        paired = pair_hands(hands, known)
        for index, (hand, descriptor) in enumerate(zip(hands, descriptors, strict=True)):
            if index not in paired:
                self._watches.append(_Watch(self._taught, self._least, hand))
            watch = self._watches[paired.get(index, -1)]
            watch.hand, watch.open = hand, True
            rows = watch.follower.add(
                stamp, hand, self._taught.features.shape(descriptor, hand.patch)
            )
            events += watch.events(watch.spotter.add(watch.follower.pacer.latest, rows))
        for watch in self._watches:
            if stamp - watch.follower.pacer.stamp > _GONE_AFTER:
                events += watch.close()
        self._watches = [w for w in self._watches if stamp - w.follower.pacer.stamp <= LONGEST_GAP]
        return closed + self._once(events)

    def finish(self) -> list[Gesture]:
        events = self._once([event for watch in self._watches for event in watch.close()])
        self._watches, self._recent = [], []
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
