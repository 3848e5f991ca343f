"""The gesture stage: described hands in, predictions and events out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from depth_recognition.gestures.catalogue import UserModels
from depth_recognition.gestures.gesture import Gesture
from depth_recognition.gestures.movements.model import MovementModel
from depth_recognition.gestures.movements.motions import MotionSpotter
from depth_recognition.gestures.poses.model import PoseModel, preferred
from depth_recognition.gestures.poses.spotting import PoseSpotter, SpottingSettings
from depth_recognition.h3df.regions import HAND, Described, Region, describe_hands
from depth_recognition.hands.hand import Hand, HandIds
from depth_recognition.models.classifiers import NOTHING, Prediction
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
    """`needed` are the main models' regions; `regions` adds those of what was taught live."""

    def __init__(
        self,
        model: PoseModel,
        settings: GestureSettings | None = None,
        motion_model: MovementModel | None = None,
    ) -> None:
        self.model, self.settings = model, settings or GestureSettings()
        self._spotter, self._region = PoseSpotter(self.settings), Region(HAND, model.descriptor)
        self._own_motions = [motion_model.taught] if motion_model and motion_model.taught else []
        self._motions = MotionSpotter([], self.settings.min_confidence)
        self.needed = [self._region, *(one.region for one in self._own_motions)]
        self._ids = HandIds()
        self.add(UserModels())

    def add(self, user: UserModels) -> None:
        """These in place of any that were added before. The stream goes on."""
        self._user_poses = [(user.pose, Region(HAND, user.pose.descriptor))] if user.pose else []
        motions = [user.motion.taught] if user.motion and user.motion.taught else []
        self._motions.layers = motions + self._own_motions
        self.regions = (
            self.needed + [one[1] for one in self._user_poses] + [one.region for one in motions]
        )

    def tune(self, settings: GestureSettings) -> None:
        self.settings, self._motions.threshold = settings, settings.min_confidence
        self._spotter.tune(settings)

    def judge(self, hand: Hand | None) -> Prediction:
        """One hand on its own."""
        return self._judge(hand, 0, describe_hands([hand.patch], self.regions)) if hand else NOTHING

    def update(
        self, stamp: float, hands: Sequence[Hand], described: Described | None = None
    ) -> tuple[list[Prediction], list[Gesture]]:
        """Ids and descriptors are made here unless another stage has made them."""
        if not all(hand.id for hand in hands):
            hands = self._ids.given_to(stamp, hands)
        if described is None:
            described = describe_hands([hand.patch for hand in hands], self.regions)
        predictions = [self._judge(hand, index, described) for index, hand in enumerate(hands)]
        events = self._spotter.update(stamp, hands, predictions)
        return predictions, events + self._motions.update(stamp, hands, described)

    def finish(self) -> list[Gesture]:
        return self._spotter.finish() + self._motions.finish()

    def _judge(self, hand: Hand, index: int, described: Described) -> Prediction:
        if hand.patch is None:
            return NOTHING
        answer = self.model.classify(hand.patch, described[index, self._region])
        for model, region in self._user_poses:
            if (index, region) in described:
                answer = preferred(model.classify(hand.patch, described[index, region]), answer)
        label, confidence = answer
        accepted = self.settings.resolves(hand) and confidence >= self.settings.min_confidence
        return Prediction(label, confidence, accepted)
