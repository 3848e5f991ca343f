"""One hand in one frame, with its id and its owner."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import count

import numpy as np

from depth_recognition.sensing.skeleton import JOINT, NO_TRACK, SIDES, UNKNOWN, Skeleton
from depth_recognition.sensing.stamps import LONGEST_GAP

_SAME_HAND, _HAND_SPEED = 0.15, 2.0  # metres, and metres a second
_LOWEST_SHOWN = 0.5  # of the way from pelvis to neck: above where things are carried
_FOREARM_REACH, _HEIGHT_PER_STRETCH = 0.45, 0.6
_AT_THE_FACE, _FINGERS_PER_FOREARM = 0.22, 0.35
_SURE_MISS, _UNSURE_MISS = 0.25, 0.55  # metres that a skeleton's hand may be off by
_LONGEST_ARM = 0.9


@dataclass(frozen=True, eq=False)
class Hand:
    """`position` is the palm in the optical frame; `confidence` is that this is a hand.

    Only a hand that is held up, clear of other things and within range has a `patch`.
    `resolution` is the width of one camera pixel at the hand, in metres. A hand with a patch
    has the `direction` in which a finger would point. In a stream, a hand keeps its `id`.
    """

    position: np.ndarray
    confidence: float
    resolution: float
    side: str = UNKNOWN
    skeleton: Skeleton | None = None
    patch: np.ndarray | None = None
    direction: np.ndarray = field(default_factory=lambda: np.zeros(3))
    id: int = 0

    @property
    def track_id(self) -> int:
        return self.skeleton.track_id if self.skeleton else NO_TRACK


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


@dataclass(frozen=True, eq=False)
class Arm:
    skeleton: Skeleton
    side: str
    hand: np.ndarray
    confidence: float

    def holds_up(self, palm: np.ndarray) -> bool:
        """Measured along the trunk, which needs no gravity. Missing joints rule nothing out."""
        pelvis = self.skeleton["pelvis"]
        trunk = self.skeleton["neck"] - pelvis
        height = (palm - pelvis) @ trunk / (trunk @ trunk + 1e-9)
        # Beyond a forearm's length nothing is carried, and a slight lean changes the height a lot.
        stretch = max(math.dist(palm, pelvis + height * trunk) - _FOREARM_REACH, 0)
        low = height + _HEIGHT_PER_STRETCH * stretch < _LOWEST_SHOWN
        fingertips = palm + _FINGERS_PER_FOREARM * (palm - self.skeleton[f"{self.side}_elbow"])
        head_seen = self.skeleton.confidence[JOINT["head"]] > 0.8
        return not (
            low or (head_seen and math.dist(fingertips, self.skeleton["head"]) < _AT_THE_FACE)
        )

    def miss(self, palm: np.ndarray) -> float:
        """How far a palm is from this arm's hand; infinite if it cannot be that hand."""
        miss, allowed = (
            math.dist(palm, self.hand),
            _UNSURE_MISS + (_SURE_MISS - _UNSURE_MISS) * self.confidence,
        )
        too_long = math.dist(palm, self.skeleton[f"{self.side}_shoulder"]) > _LONGEST_ARM
        return math.inf if miss > allowed or too_long else miss


def arms_of(skeletons: Sequence[Skeleton]) -> list[Arm]:
    """The arms that have a hand joint or, failing that, a wrist."""
    arms = []
    for skeleton in skeletons:
        for side in SIDES:
            for joint in (JOINT[f"{side}_hand"], JOINT[f"{side}_wrist"]):
                if skeleton.joints[joint, 2] > 0.1:
                    arms.append(
                        Arm(
                            skeleton,
                            side,
                            skeleton.joints[joint],
                            float(skeleton.confidence[joint]),
                        )
                    )
                    break
    return arms


def match_arms(palms: Sequence[np.ndarray], arms: Sequence[Arm]) -> list[Arm | None]:
    """Each palm's arm: the closest pairs first, and no arm twice."""
    owners: list[Arm | None] = [None] * len(palms)
    pairs = sorted(
        (arm.miss(palm), p, a) for p, palm in enumerate(palms) for a, arm in enumerate(arms)
    )
    for miss, p, a in pairs:
        if miss < math.inf and owners[p] is None and arms[a] not in owners:
            owners[p] = arms[a]
    return owners
