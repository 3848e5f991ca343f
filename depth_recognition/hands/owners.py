"""Whose hand it is, and whether they are holding it up."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from depth_recognition.sensing.skeleton import JOINT, SIDES, Skeleton

_LOWEST_SHOWN = 0.5  # of the way from pelvis to neck: above where things are carried
_FOREARM_REACH, _HEIGHT_PER_STRETCH = 0.45, 0.6
_AT_THE_FACE, _FINGERS_PER_FOREARM = 0.22, 0.35
_SURE_MISS, _UNSURE_MISS = 0.25, 0.55  # metres that a skeleton's hand may be off by
_LONGEST_ARM = 0.9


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
