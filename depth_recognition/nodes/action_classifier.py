"""body_descriptors, gestures -> actions, actions_checked."""

from collections.abc import Collection

from std_msgs.msg import Header

import depth_recognition.msg as msg
from depth_recognition.bodies.crops import Body
from depth_recognition.events import Referee, awaiting_motions
from depth_recognition.gestures.gesture import ACTION, Gesture
from depth_recognition.gestures.models import UserModels
from depth_recognition.gestures.movements.actions import ActionRecognizer, ActionSettings
from depth_recognition.gestures.movements.model import MovementModel
from depth_recognition.nodes.classifier import ClassifierNode
from depth_recognition.nodes.messages.events import read_gesture
from depth_recognition.nodes.messages.skeletons import read_skeleton
from depth_recognition.nodes.running import run_node
from depth_recognition.nodes.stage import EVENTS_KEPT, LATEST
from depth_recognition.sensing.stamps import header_seconds


class ActionClassifierNode(ClassifierNode):
    def __init__(self) -> None:
        super().__init__("action_classifier", "actions")
        model, self._referee = MovementModel.load(ACTION, self.models.action_model), Referee()
        self._recognizer = ActionRecognizer(model, self.read_settings(ActionSettings, self._tune))
        self._checked = self.create_publisher(Header, "actions_checked", LATEST)
        self.create_subscription(msg.Gesture, "gestures", self._on_gesture, EVENTS_KEPT)
        self.take(msg.BodyDescriptors, "body_descriptors", self._on_bodies)
        self.start("end_of_actions", lambda: self._allowed(self._recognizer.finish()), self._learn)

    def _tune(self, settings: ActionSettings) -> None:
        self._recognizer.tune(settings)

    def _learn(self, tasks: Collection[str]) -> None:
        user = UserModels.load({ACTION} & set(tasks))
        self._recognizer.add(user.action, awaiting_motions(self.reporter.owners))

    def _on_gesture(self, message: msg.Gesture) -> None:
        self._referee.hear(header_seconds(message.header), [read_gesture(message)])

    def _on_bodies(self, message: msg.BodyDescriptors) -> None:
        bodies = [Body(read_skeleton(skeleton)) for skeleton in message.skeletons]
        described = self.read_descriptors(
            message.descriptors,
            range(len(bodies)),
            self._recognizer.regions,
            self._recognizer.needed,
        )
        stamp = self.take_frame(message.header)
        self.announce(self._allowed(self._recognizer.update(stamp, bodies, described)))
        self._checked.publish(message.header)

    def _allowed(self, actions: list[Gesture]) -> list[Gesture]:
        return [one for one in actions if self._referee.allows(header_seconds(self.header), one)]


def main() -> int:
    return run_node(ActionClassifierNode)
