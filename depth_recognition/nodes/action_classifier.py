"""body_descriptors, gestures -> actions, actions_checked."""

from std_msgs.msg import Header

import depth_recognition.msg as msg
from depth_recognition.bodies.crops import Body
from depth_recognition.events import ONE_ARMED, Referee
from depth_recognition.gestures.gesture import ACTION, Gesture
from depth_recognition.gestures.movements.actions import ActionRecognizer, ActionSettings
from depth_recognition.gestures.movements.model import MovementModel
from depth_recognition.nodes.classifier import EVENTS_KEPT, ClassifierNode, read_descriptors
from depth_recognition.nodes.conversions import read_gesture, read_skeleton
from depth_recognition.nodes.stage import LATEST, run_node
from depth_recognition.sensing.stamps import header_seconds


class ActionClassifierNode(ClassifierNode):
    def __init__(self) -> None:
        super().__init__("action_classifier", "actions")
        model, self._referee = MovementModel.load(ACTION, self.models.action_model), Referee()
        self._regions = [model.taught.region] if model.taught else []
        self._recognizer = ActionRecognizer(
            model, self.read_settings(ActionSettings), ONE_ARMED if self.models.motion_model else ()
        )
        self._checked = self.create_publisher(Header, "actions_checked", LATEST)
        self.create_subscription(msg.Gesture, "gestures", self._on_gesture, EVENTS_KEPT)
        self.create_subscription(
            msg.BodyDescriptors, "body_descriptors", self.guarded(self._on_bodies), LATEST
        )
        self.finish_on("end_of_actions", lambda: self._allowed(self._recognizer.finish()))

    def _on_gesture(self, message: msg.Gesture) -> None:
        self._referee.hear(header_seconds(message.header), [read_gesture(message)])

    def _on_bodies(self, message: msg.BodyDescriptors) -> None:
        bodies = [Body(read_skeleton(skeleton)) for skeleton in message.skeletons]
        described = read_descriptors(message.descriptors, range(len(bodies)), self._regions)
        stamp = self.take_frame(message.header)
        self.announce(self._allowed(self._recognizer.update(stamp, bodies, [*described.values()])))
        self._checked.publish(message.header)

    def _allowed(self, actions: list[Gesture]) -> list[Gesture]:
        return [one for one in actions if self._referee.allows(header_seconds(self.header), one)]


def main() -> int:
    return run_node(ActionClassifierNode)
