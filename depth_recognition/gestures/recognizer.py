"""The gesture stage: described hands in, verdicts and events out."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from depth_recognition.gestures.pose_model import PoseModel
from depth_recognition.gestures.spotting import Gesture, PoseSpotter, SpottingSettings
from depth_recognition.gestures.verdict import NOTHING, Verdict
from depth_recognition.h3df.descriptor import H3DF
from depth_recognition.hands.hand import Hand
from depth_recognition.hands.patches import PATCH
from depth_recognition.settings import setting


@dataclass(frozen=True)
class GestureSettings(SpottingSettings):
    min_confidence: float = setting(0.6, "Below this, a hand shape is unknown.", (0.0, 1.0))
    max_distance: float = setting(1.5, "Metres beyond which no pose is accepted.", (0.3, 5.0))
    max_pixel: float = setting(
        0.005, "Nor is one where a camera pixel covers more metres than this.", (0.001, 0.05)
    )

    def resolves(self, hand: Hand) -> bool:
        return bool(hand.position[2] <= self.max_distance and hand.resolution <= self.max_pixel)


class GestureRecognizer:
    def __init__(self, model: PoseModel, settings: GestureSettings | None = None) -> None:
        self.model, self.settings = model, settings or GestureSettings()
        self._spotter, self._h3df = PoseSpotter(self.settings), H3DF(model.descriptor, PATCH.width)

    def judge(self, hand: Hand | None, descriptor: np.ndarray | None = None) -> Verdict:
        """One hand on its own. Its descriptor is computed here unless another stage has done so."""
        if hand is None or hand.patch is None:
            return NOTHING
        if descriptor is None:
            descriptor = self._h3df.describe(hand.patch)
        label, confidence = self.model.classify(hand.patch, descriptor)
        accepted = self.settings.resolves(hand) and confidence >= self.settings.min_confidence
        return Verdict(label, confidence, accepted)

    def update(
        self,
        stamp: float,
        hands: Sequence[Hand],
        descriptors: Mapping[int, np.ndarray] | None = None,
    ) -> tuple[list[Verdict], list[Gesture]]:
        verdicts = [
            self.judge(hand, (descriptors or {}).get(index)) for index, hand in enumerate(hands)
        ]
        return verdicts, self._spotter.update(stamp, hands, verdicts)

    def finish(self) -> list[Gesture]:
        return self._spotter.finish()
