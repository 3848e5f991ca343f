"""descriptors -> gestures, poses."""

import depth_recognition.msg as msg
from depth_recognition.gestures.gesture import MOTION
from depth_recognition.gestures.movements.model import MovementModel
from depth_recognition.gestures.pose_model import PoseModel
from depth_recognition.gestures.recognizer import GestureRecognizer, GestureSettings
from depth_recognition.nodes.classifier import ClassifierNode, read_descriptors
from depth_recognition.nodes.conversions import pose_message, read_hand
from depth_recognition.nodes.stage import LATEST, run_node


class GestureClassifierNode(ClassifierNode):
    def __init__(self) -> None:
        super().__init__("gesture_classifier", "gestures")
        self._recognizer = GestureRecognizer(
            PoseModel.load(self.models.pose_model),
            self.read_settings(GestureSettings),
            MovementModel.load(MOTION, self.models.motion_model),
        )
        self._poses = self.create_publisher(msg.HandPoses, "poses", LATEST)
        self.create_subscription(
            msg.Descriptors, "descriptors", self.guarded(self._on_descriptors), LATEST
        )
        self.finish_on("end_of_stream", self._recognizer.finish)

    def _on_descriptors(self, message: msg.Descriptors) -> None:
        hands = [read_hand(hand) for hand in message.hands]
        raised = [index for index, hand in enumerate(hands) if hand.patch is not None]
        described = read_descriptors(message.descriptors, raised, self._recognizer.regions)
        stamp = self.take_frame(message.header)
        verdicts, gestures = self._recognizer.update(stamp, hands, described)
        self.announce(gestures)
        poses = [pose_message(hand, verdict) for hand, verdict in zip(hands, verdicts, strict=True)]
        self._poses.publish(msg.HandPoses(header=message.header, poses=poses))


def main() -> int:
    return run_node(GestureClassifierNode)
