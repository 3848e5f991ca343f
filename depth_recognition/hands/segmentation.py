"""Hands from a depth frame: propose places, let a network confirm and centre them, cut them out."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from depth_recognition.hands.hand import Arm, Hand, HandIds, arms_of, match_arms
from depth_recognition.hands.patches import (
    LOCATOR_WINDOW,
    cut_hand,
    finger_direction,
    locator_input,
)
from depth_recognition.hands.proposals import propose_hands, stands_clear
from depth_recognition.models.files import shipped_network
from depth_recognition.models.network import Network, sigmoid
from depth_recognition.sensing.frames import BLANK, DepthFrame
from depth_recognition.sensing.sampling import from_window
from depth_recognition.sensing.skeleton import UNKNOWN, Skeleton
from depth_recognition.sensing.stamps import SearchSchedule
from depth_recognition.settings import Settings, setting

_WORTH_A_SECOND_LOOK = 0.1
_SAME_HAND = 0.1
_SURE_OF_SIDE = 0.85
_BENEFIT_OF_DOUBT = 0.65
_CROP_WIDTH = 0.4
_CENTRED = 0.02  # metres from a window's middle within which a second look adds nothing


@dataclass(frozen=True)
class HandSettings(Settings):
    max_range: float = setting(2.5, "Hands are cut out up to this many metres away.", (0.3, 5.0))
    min_confidence: float = setting(0.9, "How sure a hand with no body must be.", (0.0, 1.0))
    proposals: int = setting(4, "Places examined a frame, besides skeletons' hands.", (1, 32))


class _Candidate(NamedTuple):
    confidence: float
    right: float
    palm: np.ndarray
    wrist: np.ndarray
    arm: np.ndarray
    offset: float = 0.0


class HandSegmenter:
    def __init__(self, settings: HandSettings | None = None) -> None:
        self.settings = settings or HandSettings()
        self._locator = Network(shipped_network("hand_locator"))
        self.reset()

    def warm_up(self) -> None:
        """Load the compiled kernels now, so that the first frame does not wait for them."""
        place = np.ones(3)
        self.segment(BLANK)
        self._locate(BLANK, [place])
        self._hand(BLANK, _Candidate(1.0, 1.0, place, place, place), None)

    def reset(self) -> None:
        self._schedule, self._ids = SearchSchedule(), HandIds()
        self._palms: list[np.ndarray] = []

    def segment(self, frame: DepthFrame, skeletons: Sequence[Skeleton] = ()) -> list[Hand]:
        """The hands in a frame on its own, nearest first."""
        arms = arms_of(skeletons)
        return self._hands(frame, arms, self._search(frame, arms))

    def follow(self, frame: DepthFrame, skeletons: Sequence[Skeleton]) -> list[Hand]:
        """As `segment`, with ids. Between searches it looks only where hands just were."""
        empty = not (self._palms or skeletons)
        if self._schedule.is_due(frame.stamp, empty):
            hands = self.segment(frame, skeletons)
        elif not empty:
            candidates = _distinct(self._locate(frame, self._palms))
            if len(candidates) < len(self._palms):
                hands = self.segment(frame, skeletons)
            else:
                if any(one.offset > _CENTRED for one in candidates):
                    candidates = self._centred(frame, candidates)
                hands = self._hands(frame, arms_of(skeletons), candidates)
        else:
            hands = []
        self._palms = [
            hand.position for hand in hands if hand.patch is not None or not hand.skeleton
        ]
        return self._ids.given_to(frame.stamp, hands)

    def _search(self, frame: DepthFrame, arms: list[Arm]) -> list[_Candidate]:
        settings = self.settings
        places = list(propose_hands(frame.coarse, settings.max_range, settings.proposals))
        places += [
            arm.hand for arm in arms if arm.holds_up(arm.hand) and arm.hand[2] < settings.max_range
        ]
        return self._centred(frame, _distinct(self._locate(frame, places)))

    def _centred(self, frame: DepthFrame, rough: list[_Candidate]) -> list[_Candidate]:
        return _distinct(self._locate(frame, [one.palm for one in rough]))

    def _hands(
        self, frame: DepthFrame, arms: list[Arm], candidates: list[_Candidate]
    ) -> list[Hand]:
        hands, unseen = [], set(arms)
        owners = match_arms([one.palm for one in candidates], arms)
        for candidate, owner in zip(candidates, owners, strict=True):
            # Less is asked of a hand where a skeleton, or a crop, says that there is one.
            is_crop = candidate is candidates[0] and _is_crop(frame, candidate.palm[2])
            expected = 1.0 if is_crop else owner.confidence if owner else 0.0
            if candidate.confidence >= self.settings.min_confidence - _BENEFIT_OF_DOUBT * expected:
                hands.append(self._hand(frame, candidate, owner))
                unseen -= {owner}
        for arm in arms:
            if arm in unseen and arm.confidence >= 0.5:
                resolution = arm.hand[2] / frame.intrinsics.fx
                hands.append(Hand(arm.hand, arm.confidence, resolution, arm.side, arm.skeleton))
        return sorted(hands, key=lambda hand: hand.position[2])

    def _locate(self, frame: DepthFrame, places: list[np.ndarray]) -> list[_Candidate]:
        if not places:
            return []
        windows = np.array([LOCATOR_WINDOW.sample(frame, place, frame.roll) for place in places])
        hand, right, palm, wrist, arm = (
            output.astype(float) for output in self._locator(locator_input(windows))
        )
        confidences, rights = sigmoid(hand).tolist(), sigmoid(right).tolist()
        return [
            _Candidate(
                confidences[i],
                rights[i],
                from_window(palm[i], place, frame.roll),
                wrist[i] - palm[i],
                arm[i],
                math.hypot(*palm[i]),
            )
            for i, place in enumerate(places)
            if confidences[i] >= _WORTH_A_SECOND_LOOK
        ]

    def _hand(self, frame: DepthFrame, candidate: _Candidate, arm: Arm | None) -> Hand:
        confidence, right, palm, wrist, forearm, _ = candidate
        side = (
            "right" if right > _SURE_OF_SIDE else "left" if right < 1 - _SURE_OF_SIDE else UNKNOWN
        )
        side, owner = (arm.side, arm.skeleton) if arm else (side, None)
        found = palm, confidence, palm[2] / frame.intrinsics.fx, side, owner
        if not ((arm is None or arm.holds_up(palm)) and stands_clear(frame.coarse, palm)):
            return Hand(*found)
        patch = cut_hand(frame, palm, wrist, forearm)
        return Hand(*found, patch, finger_direction(patch, palm, wrist, frame.roll))


def _distinct(candidates: list[_Candidate]) -> list[_Candidate]:
    kept: list[_Candidate] = []
    for candidate in sorted(candidates, key=lambda one: -one.confidence):
        if all(math.dist(candidate.palm, other.palm) > _SAME_HAND for other in kept):
            kept.append(candidate)
    return kept


def _is_crop(frame: DepthFrame, depth: float) -> bool:
    return max(frame.depth.shape) * depth / frame.intrinsics.fx < _CROP_WIDTH
