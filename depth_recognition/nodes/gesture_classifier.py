"""descriptors -> gestures, poses."""

from collections.abc import Collection

import depth_recognition.msg as msg
from depth_recognition.gestures.catalogue import UserModels
from depth_recognition.gestures.gesture import MOTION, POSE
from depth_recognition.gestures.movements.model import MovementModel
from depth_recognition.gestures.poses.model import PoseModel
from depth_recognition.gestures.recognizer import GestureRecognizer, GestureSettings
from depth_recognition.nodes.base.classifier import ClassifierNode
from depth_recognition.nodes.base.running import run_node
from depth_recognition.nodes.base.stage import LATEST
from depth_recognition.nodes.messages.hands import pose_message, read_hand


class GestureClassifierNode(ClassifierNode):
    def __init__(self) -> None:
        super().__init__("gesture_classifier", "gestures")
        self._recognizer = GestureRecognizer(
            PoseModel.load(self.models.pose_model),
            self.read_settings(GestureSettings, self._tune),
            MovementModel.load(MOTION, self.models.motion_model),
        )
        self._poses = self.create_publisher(msg.HandPoses, "poses", LATEST)
        self.take(msg.Descriptors, "descriptors", self._on_descriptors)
        self.start("end_of_stream", self._recognizer.finish, self._learn)

    def _tune(self, settings: GestureSettings) -> None:
        self._recognizer.tune(settings)

    def _learn(self, tasks: Collection[str]) -> None:
        self._recognizer.add(UserModels.load({POSE, MOTION} & set(tasks)))

    def _on_descriptors(self, message: msg.Descriptors) -> None:
        hands = [read_hand(hand) for hand in message.hands]
        raised = [index for index, hand in enumerate(hands) if hand.patch is not None]
        described = self.read_descriptors(
            message.descriptors, raised, self._recognizer.regions, self._recognizer.needed
        )
        stamp = self.take_frame(message.header)
        predictions, gestures = self._recognizer.update(stamp, hands, described)
        self.announce(gestures)
        poses = [
            pose_message(hand, prediction)
            for hand, prediction in zip(hands, predictions, strict=True)
        ]
        self._poses.publish(msg.HandPoses(header=message.header, poses=poses))


def main() -> int:
    return run_node(GestureClassifierNode)
