"""One arbiter for the events of all tasks, offline and live."""

from __future__ import annotations

import math
from collections import Counter, deque
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from depth_recognition.gestures.catalogue import check_labels
from depth_recognition.gestures.gesture import ACTION, MOTION, POSE, Gesture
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
class _HandEvent:
    gesture: Gesture
    since: float
    until: float = math.inf


class Arbiter:
    """Lets through the wanted labels, drops actions that a hand contradicts, and adds names.

    `owners` has the task of each label. Only earlier frames count for names and contradictions,
    so the result does not depend on which node is faster.
    """

    def __init__(self, owners: Mapping[str, str], wanted: Collection[str] = ()) -> None:
        self.owners, self._stamp = owners, -math.inf
        self._held: Counter[tuple[str, str, int]] = Counter()
        self._hand_events: deque[_HandEvent] = deque(maxlen=_REMEMBERED)
        self._names: deque[tuple[float, dict[int, dict[str, Any]]]] = deque(maxlen=_REMEMBERED)
        self.want(wanted)

    def want(self, labels: Collection[str]) -> None:
        check_labels(labels, self.owners)
        self._wanted = labels

    def settle(self, stamp: float, events: Iterable[Gesture], doubt: bool = False) -> list[Gesture]:
        """The events to report. With a `doubt` about the input, only what stops a robot."""
        if stamp < self._stamp:
            self.forget_hands()
        self._stamp = stamp
        events = [one for one in events if self._passes(one, doubt) and not self._is_vetoed(one)]
        self.hear_hands(stamp, [one for one in events if one.task != ACTION])
        earlier = (names for at, names in reversed(self._names) if 0 < stamp - at <= STALL)
        names: dict[int, dict[str, Any]] = next(earlier, {}) if events else {}
        return [replace(one, **names.get(one.track_id, {})) for one in events]

    def hear_people(self, stamp: float, people: Iterable[Any]) -> None:
        """`people` is that frame's: each a Presence, or its message."""
        names = {
            one.track_id: {"person": one.person, "person_confidence": one.confidence}
            for one in people
            if one.person
        }
        self._names.append((stamp, names))

    def hear_hands(self, stamp: float, gestures: Iterable[Gesture]) -> None:
        """Poses and motions that were reported, here or by another node."""
        for gesture in gestures:
            if gesture.released:
                for heard in self._hand_events:
                    if _key(heard.gesture) == _key(gesture):
                        heard.until = min(heard.until, stamp)
            else:
                self._hand_events.append(_HandEvent(gesture, stamp))

    def forget_hands(self) -> None:
        self._hand_events.clear()

    def reset(self) -> None:
        self.forget_hands()
        self._names.clear()

    def _passes(self, event: Gesture, doubt: bool) -> bool:
        """A pose that was reported is released, even if the labels have changed since."""
        if event.released:
            passes = _key(event) in self._held
            self._held -= Counter([_key(event)])
            return passes
        passes = (
            self.owners.get(event.label) == event.task
            and event.label in (self._wanted or self.owners)
            and (not doubt or event.label in _ALWAYS_HEARD)
        )
        if passes and event.task == POSE:
            self._held[_key(event)] += 1
        return passes

    def _is_vetoed(self, event: Gesture) -> bool:
        """A hand's own event overrules an action, since the hand was seen more closely."""
        return event.task == ACTION and any(
            one.since < self._stamp <= one.until and _contradicts(one.gesture, event)
            for one in self._hand_events
        )


def _key(gesture: Gesture) -> tuple[str, str, int]:
    return gesture.label, gesture.side, gesture.track_id


def _contradicts(gesture: Gesture, action: Gesture) -> bool:
    if gesture.task == MOTION:
        return action.label != STOP and gesture.overlaps(action) and gesture.shares_an_arm(action)
    same_hand = (gesture.track_id, gesture.side) == (action.track_id, action.side)
    return action.label == STOP and same_hand and gesture.label in _NOT_A_PALM
