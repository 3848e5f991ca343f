"""The gesture stage: described hands in, verdicts and events out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from depth_recognition.gestures.gesture import Gesture
from depth_recognition.gestures.movements.model import MovementModel
from depth_recognition.gestures.movements.motions import MotionSpotter
from depth_recognition.gestures.pose_model import PoseModel
from depth_recognition.gestures.spotting import PoseSpotter, SpottingSettings
from depth_recognition.gestures.verdict import NOTHING, Verdict
from depth_recognition.h3df.regions import HAND, Described, Region, describe_hands
from depth_recognition.hands.hand import Hand
from depth_recognition.settings import setting


@dataclass(frozen=True)
class GestureSettings(SpottingSettings):
    min_confidence: float = setting(
        0.6, "Below this, a hand shape or motion is unknown.", (0.0, 1.0)
    )
    max_distance: float = setting(1.5, "Metres beyond which no pose is accepted.", (0.3, 5.0))
    max_pixel: float = setting(
        0.005, "Nor is one where a camera pixel covers more metres than this.", (0.001, 0.05)
    )

    def resolves(self, hand: Hand) -> bool:
        return bool(hand.position[2] <= self.max_distance and hand.resolution <= self.max_pixel)


class GestureRecognizer:
    def __init__(
        self,
        model: PoseModel,
        settings: GestureSettings | None = None,
        motion_model: MovementModel | None = None,
    ) -> None:
        self.model, self.settings = model, settings or GestureSettings()
        self._spotter, self._region = PoseSpotter(self.settings), Region(HAND, model.descriptor)
        self.regions, self._motions = [self._region], None
        if taught := motion_model and motion_model.taught:
            self.regions.append(taught.region)
            self._motions = MotionSpotter(taught, self.settings.min_confidence)

    def judge(self, hand: Hand | None, descriptor: np.ndarray | None = None) -> Verdict:
        """One hand on its own. Its descriptor is computed here unless another stage has done so."""
        if hand is None or hand.patch is None:
            return NOTHING
        if descriptor is None:
            descriptor = self._region.h3df.describe(hand.patch)
        label, confidence = self.model.classify(hand.patch, descriptor)
        accepted = self.settings.resolves(hand) and confidence >= self.settings.min_confidence
        return Verdict(label, confidence, accepted)

    def update(
        self, stamp: float, hands: Sequence[Hand], described: Described | None = None
    ) -> tuple[list[Verdict], list[Gesture]]:
        if described is None:
            described = describe_hands([hand.patch for hand in hands], self.regions)
        verdicts = [
            self.judge(hand, described.get((index, self._region)))
            for index, hand in enumerate(hands)
        ]
        events = self._spotter.update(stamp, hands, verdicts)
        if self._motions:
            raised = [index for index, hand in enumerate(hands) if hand.patch is not None]
            descriptors = [described[index, self.regions[-1]] for index in raised]
            events += self._motions.update(stamp, [hands[index] for index in raised], descriptors)
        return verdicts, events

    def finish(self) -> list[Gesture]:
        return self._spotter.finish() + (self._motions.finish() if self._motions else [])
