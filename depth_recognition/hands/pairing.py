"""Which hand of this frame is which hand of earlier ones."""

import math
from collections.abc import Sequence

from depth_recognition.hands.hand import Hand
from depth_recognition.sensing.skeleton import NO_TRACK

_SAME_HAND, _HAND_SPEED = 0.15, 2.0  # metres, and metres a second


def pair_hands(hands: Sequence[Hand], known: Sequence[tuple[Hand, float]]) -> dict[int, int]:
    """For each hand that continues one, its index in `known`: (hand, seconds since it was seen)."""
    pairs = []
    for new, hand in enumerate(hands):
        for old, (last, unseen) in enumerate(known):
            distance = math.dist(hand.position, last.position)
            owners = {hand.track_id, last.track_id} - {NO_TRACK}
            if distance <= _SAME_HAND + (_HAND_SPEED * unseen if len(owners) < 2 else 0):
                pairs.append((distance, new, old))
    paired: dict[int, int] = {}
    for _, new, old in sorted(pairs):
        if new not in paired and old not in paired.values():
            paired[new] = old
    return paired
