"""Events of different tasks made to agree, and joined to names."""

from __future__ import annotations

import math
from collections import Counter, deque
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from depth_recognition.gestures.gesture import MOTION, POSE, Gesture
from depth_recognition.gestures.model_set import check_labels
from depth_recognition.gestures.movements.vocabulary import STOP
from depth_recognition.sensing.stamps import STALL

# An arm held out to show one of these is not asking anyone to stop.
_NOT_A_PALM = ("fist", "point", "victory", "thumb_up", "thumb_down", "ok", "call_me")
# What a taught motion may look like from afar.
_ONE_ARMED = ("wave", "come_here", "swipe_left", "swipe_right")
_ALWAYS_HEARD = (STOP, "open_palm")  # a robot must always be able to be stopped
_REMEMBERED = 32


def awaiting_motions(owners: Mapping[str, str]) -> Collection[str]:
    """The shipped actions that wait to see whether a motion is reported."""
    return _ONE_ARMED if MOTION in owners.values() else ()


@dataclass
class _Heard:
    gesture: Gesture
    since: float
    until: float = math.inf


class Referee:
    """Drops an action that a hand's own event contradicts: the hand was seen more closely."""

    def __init__(self) -> None:
        self._heard: deque[_Heard] = deque(maxlen=_REMEMBERED)

    def hear(self, stamp: float, gestures: Iterable[Gesture]) -> None:
        for gesture in gestures:
            if gesture.released:
                for heard in self._heard:
                    if _identity(heard.gesture) == _identity(gesture):
                        heard.until = min(heard.until, stamp)
            else:
                self._heard.append(_Heard(gesture, stamp))

    def allows(self, stamp: float, action: Gesture) -> bool:
        """Only earlier frames count, so the answer does not depend on which node is faster."""
        return not any(
            one.since < stamp <= one.until and _contradicts(one.gesture, action)
            for one in self._heard
        )


def _identity(gesture: Gesture) -> tuple[str, str, int]:
    return gesture.label, gesture.side, gesture.track_id


def _contradicts(gesture: Gesture, action: Gesture) -> bool:
    if gesture.task == MOTION:
        return action.label != STOP and gesture.overlaps(action) and gesture.shares_an_arm(action)
    same_hand = (gesture.track_id, gesture.side) == (action.track_id, action.side)
    return action.label == STOP and same_hand and gesture.label in _NOT_A_PALM


class Names:
    """The names on tracks just before a frame: that frame's own may not have arrived yet."""

    def __init__(self) -> None:
        self._heard: deque[tuple[float, Mapping[int, tuple[str, float]]]] = deque(
            maxlen=_REMEMBERED
        )

    def hear(self, stamp: float, people: Iterable[Any]) -> None:
        """`people` is that frame's: each a Presence, or its message."""
        names = {one.track_id: (one.person, one.confidence) for one in people if one.person}
        self._heard.append((stamp, names))

    def put_on(self, stamp: float, events: Iterable[Gesture]) -> list[Gesture]:
        earlier = (names for at, names in reversed(self._heard) if 0 < stamp - at <= STALL)
        return named(events, next(earlier, {}))


class Reporter:
    """Lets through the wanted labels, each from the task that owns it, and names who made them.

    While it is `cautious`, because the input is plainly wrong, it passes only what stops a robot.
    """

    def __init__(self, owners: Mapping[str, str], wanted: Collection[str] = ()) -> None:
        self.owners, self.names = owners, Names()
        self.cautious = False
        self._held: Counter[tuple[str, str, int]] = Counter()
        self.want(wanted)

    def want(self, labels: Collection[str]) -> None:
        check_labels(labels, self.owners)
        self._wanted = labels

    def report(self, stamp: float, events: Iterable[Gesture]) -> list[Gesture]:
        return self.names.put_on(stamp, filter(self._passes, events))

    def _passes(self, event: Gesture) -> bool:
        """A pose that was reported is released, even if the labels have changed since."""
        if event.released:
            passes = _identity(event) in self._held
            self._held -= Counter([_identity(event)])
            return passes
        if self.cautious and event.label not in _ALWAYS_HEARD:
            return False
        passes = self.owners.get(event.label) == event.task and event.label in (
            self._wanted or self.owners
        )
        if passes and event.task == POSE:
            self._held[_identity(event)] += 1
        return passes


def named(events: Iterable[Gesture], people: Mapping[int, tuple[str, float]]) -> list[Gesture]:
    """`people` has the name, and its confidence, of each track that is recognised."""
    return [
        replace(
            event, person=people[event.track_id][0], person_confidence=people[event.track_id][1]
        )
        if event.track_id in people
        else event
        for event in events
    ]
