"""descriptors -> gestures, poses."""

from dataclasses import dataclass

import numpy as np
from std_msgs.msg import Header
from std_srvs.srv import Trigger

import depth_recognition.msg as msg
from depth_recognition.errors import InputError
from depth_recognition.gestures.pose_model import ModelSettings, PoseModel
from depth_recognition.gestures.recognizer import GestureRecognizer, GestureSettings
from depth_recognition.gestures.spotting import Gesture
from depth_recognition.nodes.conversions import gesture_message, pose_message, read_hand
from depth_recognition.nodes.stage import LATEST, WATCHDOG_PERIOD, StageNode, run_node
from depth_recognition.sensing.stamps import header_seconds
from depth_recognition.settings import Settings, setting

_EVENTS_KEPT = 100


@dataclass(frozen=True)
class WatchdogSettings(Settings):
    camera_timeout: float = setting(
        1.0, "Wall-clock seconds without frames that release all poses.", (0.25, 1e9)
    )


class GestureClassifierNode(StageNode):
    def __init__(self) -> None:
        super().__init__("gesture_classifier")
        model = PoseModel.load(self.read_settings(ModelSettings).pose_model)
        self._recognizer = GestureRecognizer(model, self.read_settings(GestureSettings))
        self._timeout, self._header = self.read_settings(WatchdogSettings).camera_timeout, Header()
        self._gestures = self.create_publisher(msg.Gesture, "gestures", _EVENTS_KEPT)
        self._poses = self.create_publisher(msg.HandPoses, "poses", LATEST)
        self.create_subscription(
            msg.Descriptors, "descriptors", self.guarded(self._on_descriptors), LATEST
        )
        self.create_service(Trigger, "end_of_stream", self._on_end)
        self.on_tick(self._watch_camera)

    def _on_descriptors(self, message: msg.Descriptors) -> None:
        if message.settings != (needed := self._recognizer.model.descriptor.tag):
            raise InputError(
                f"h3df sends {message.settings} but the pose model needs {needed}; "
                "give both nodes the same pose_model"
            )
        self._header, stamp = message.header, header_seconds(message.header)
        self.count_frame(stamp)
        hands = [read_hand(hand) for hand in message.hands]
        described = {
            one.index: np.frombuffer(one.values, np.float32).reshape(-1, one.columns)
            for one in message.descriptors
        }
        verdicts, gestures = self._recognizer.update(stamp, hands, described)
        self._announce(gestures)
        poses = [pose_message(hand, verdict) for hand, verdict in zip(hands, verdicts, strict=True)]
        self._poses.publish(msg.HandPoses(header=message.header, poses=poses))

    def _watch_camera(self) -> None:
        if self.silent_ticks * WATCHDOG_PERIOD > self._timeout:
            self._announce(self._recognizer.finish())

    def _on_end(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self._announce(self._recognizer.finish())
        response.success = True
        return response

    def _announce(self, gestures: list[Gesture]) -> None:
        for gesture in gestures:
            self._gestures.publish(gesture_message(self._header, gesture))
            self.get_logger().info(str(gesture))


def main() -> int:
    return run_node(GestureClassifierNode)
