"""skeletons or body_descriptors, gestures -> actions, actions_checked."""

import math
from collections.abc import Collection
from typing import Any

from std_msgs.msg import Header

import depth_recognition.msg as msg
from depth_recognition.bodies.crops import Body
from depth_recognition.events import awaiting_motions
from depth_recognition.gestures.catalogue import UserModels
from depth_recognition.gestures.gesture import ACTION
from depth_recognition.gestures.movements.actions import ActionRecognizer, ActionSettings
from depth_recognition.gestures.movements.model import MovementModel
from depth_recognition.h3df.regions import Described
from depth_recognition.nodes.base.classifier import ClassifierNode
from depth_recognition.nodes.base.running import run_node
from depth_recognition.nodes.base.stage import EVENTS_KEPT, LATEST
from depth_recognition.nodes.messages.events import read_gesture
from depth_recognition.nodes.messages.skeletons import read_skeleton
from depth_recognition.sensing.stamps import LONGEST_GAP, header_seconds

_HANDS = "gesture_classifier"


class ActionClassifierNode(ClassifierNode):
    def __init__(self) -> None:
        super().__init__("action_classifier", "actions")
        model = MovementModel.load(ACTION, self.models.action_model)
        self._recognizer = ActionRecognizer(model, self.read_settings(ActionSettings, self._tune))
        self._checked = self.create_publisher(Header, "actions_checked", LATEST)
        self.create_subscription(msg.Gesture, "gestures", self._on_gesture, EVENTS_KEPT)
        self.peers.follow([_HANDS])
        self.on_tick(self._expire_poses)
        self._described: Any = None
        self._joints_up_to = -math.inf
        self.start("end_of_actions", self._recognizer.finish, self._learn)
        # Joints are enough until a taught model needs the depth.
        self._joints = (
            None if self._described else self.take(msg.Skeletons, "skeletons", self._on_joints)
        )

    def _tune(self, settings: ActionSettings) -> None:
        self._recognizer.tune(settings)

    def _learn(self, tasks: Collection[str]) -> None:
        user = UserModels.load({ACTION} & set(tasks))
        self._recognizer.add(user.action, awaiting_motions(self.arbiter.owners))
        if self._recognizer.regions and not self._described:
            self._described = self.take(msg.BodyDescriptors, "body_descriptors", self._on_described)

    def _expire_poses(self) -> None:
        """A node that has died releases nothing, and its poses would veto `stop` for good."""
        if not self.peers.is_alive(_HANDS, self.watchdog.camera_timeout):
            self.arbiter.forget_hands()

    def _on_gesture(self, message: msg.Gesture) -> None:
        self.arbiter.hear_hands(header_seconds(message.header), [read_gesture(message)])

    def _on_joints(self, message: msg.Skeletons) -> None:
        if self._joints:
            self._joints_up_to = header_seconds(message.header)
            self._classify(message, {})

    def _on_described(self, message: msg.BodyDescriptors) -> None:
        if self._joints:
            self.destroy_subscription(self._joints)
            self._joints = None
        if 0 <= self._joints_up_to - header_seconds(message.header) < LONGEST_GAP:
            return  # this frame has come as joints
        self._joints_up_to, recognizer = -math.inf, self._recognizer
        everyone = range(len(message.skeletons))
        self._classify(
            message,
            self.read_descriptors(
                message.descriptors, everyone, recognizer.regions, recognizer.needed
            ),
        )

    def _classify(self, message: Any, described: Described) -> None:
        bodies = [Body(read_skeleton(skeleton)) for skeleton in message.skeletons]
        stamp = self.take_frame(message.header)
        self.announce(self._recognizer.update(stamp, bodies, described))
        self._checked.publish(message.header)


def main() -> int:
    return run_node(ActionClassifierNode)
