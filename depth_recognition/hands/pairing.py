"""Which hand of this frame is which hand of earlier ones."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from depth_recognition.hands.hand import Hand
from depth_recognition.sensing.skeleton import NO_TRACK
from depth_recognition.sensing.stamps import LONGEST_GAP

_SAME_HAND, _HAND_SPEED = 0.15, 2.0  # metres, and metres a second


class HandIds:
    """Each hand takes the id of the nearest earlier one that could have moved there."""

    def __init__(self) -> None:
        self._ids = count(1)
        self._known: dict[int, tuple[float, Hand]] = {}

    def given_to(self, stamp: float, hands: Sequence[Hand]) -> list[Hand]:
        self._known = {
            i: one for i, one in self._known.items() if 0 <= stamp - one[0] <= LONGEST_GAP
        }
        pairs = []
        for index, hand in enumerate(hands):
            for seen, last in self._known.values():
                distance = math.dist(hand.position, last.position)
                owners = {hand.track_id, last.track_id} - {NO_TRACK}
                if distance <= _SAME_HAND + _HAND_SPEED * (stamp - seen) * (len(owners) < 2):
                    pairs.append((distance, index, last.id))
        ids: dict[int, int] = {}
        for _, index, known in sorted(pairs):
            if index not in ids and known not in ids.values():
                ids[index] = known
        hands = [replace(one, id=ids.get(i) or next(self._ids)) for i, one in enumerate(hands)]
        self._known |= {hand.id: (stamp, hand) for hand in hands}
        return hands
