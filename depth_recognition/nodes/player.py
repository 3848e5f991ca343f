"""A recording -> depth, camera_info and, if it has joints, skeletons and bodies."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import rclpy
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header
from std_srvs.srv import Trigger

import depth_recognition.msg as msg
from depth_recognition.bodies.crops import bodies_in
from depth_recognition.bodies.tracks import Velocities
from depth_recognition.errors import InputError
from depth_recognition.nodes.base.configured import ConfiguredNode
from depth_recognition.nodes.base.running import is_stopping, run_node
from depth_recognition.nodes.base.stage import LATEST
from depth_recognition.nodes.launching.executables import chosen_nodes
from depth_recognition.nodes.messages.basics import time_message
from depth_recognition.nodes.messages.images import bodies_message, image_message, info_message
from depth_recognition.nodes.messages.skeletons import skeletons_message
from depth_recognition.recordings.opening import open_recording
from depth_recognition.recordings.recording import Moment, ReadSettings
from depth_recognition.settings import Settings, setting

_START_TIMEOUT, _FRAME_TIMEOUT, _DRAIN_TIMEOUT = 300.0, 60.0, 2.0
_VISUALIZER_TIMEOUT = 15.0  # a replay goes on without it
_SETTLE = 0.5
# A new Fast DDS process can miss a subscriber's greeting, and the next comes 3 s later.
_DISCOVERY = 3.2
_LOOP_GAP = 0.1
_INPUTS = {
    "body_tracker": ("depth", "camera_info"),
    "hand_segmentation": ("depth", "camera_info"),
    "h3df": ("hands",),
    "reidentification": ("bodies",),
}
_RECEIPTS = {  # each comes once a frame
    "body_tracker": ("skeletons", msg.Skeletons),
    "hand_segmentation": ("hands", msg.Hands),
    "gesture_classifier": ("poses", msg.HandPoses),
    "action_classifier": ("actions_checked", Header),
    "reidentification": ("people", msg.People),
}
_OF_DEPTH = {"hands", "poses"}
_END_SERVICES = {
    "action_classifier": "end_of_actions",
    "gesture_classifier": "end_of_stream",
    "reidentification": "end_of_people",
}


@dataclass(frozen=True)
class PlayerSettings(Settings):
    recording: str = setting("", "A ROS bag, a clip or a folder of 16-bit pictures.")
    rate: float = setting(1.0, "Times the recorded speed.", (0.01, 1000.0))
    loop: bool = setting(False, "Start again at the end; stamps keep rising.")
    lockstep: bool = setting(False, "Send a frame only when the last has been classified.")
    stages: tuple[str, ...] = setting((), "The nodes to wait for; empty for the usual ones.")


class _StoppedError(Exception):
    """By a signal."""


class PlayerNode(ConfiguredNode):
    def __init__(self) -> None:
        super().__init__("player")
        self._settings = self.read_settings(PlayerSettings)
        self._recording = open_recording(self._settings.recording, self.read_settings(ReadSettings))
        for damage in self._recording.damage:
            self.get_logger().warning(damage)
        self._depth = self.create_publisher(Image, "depth", LATEST)
        self._info = self.create_publisher(CameraInfo, "camera_info", LATEST)
        if self._recording.has_joints:
            self._skeletons = self.create_publisher(msg.Skeletons, "skeletons", LATEST)
            self._bodies = self.create_publisher(msg.Bodies, "bodies", LATEST)
        self._velocities = Velocities()
        stages = set(chosen_nodes(self._settings.stages))
        self._stages = stages - ({"body_tracker"} if self._recording.has_joints else set())
        self._ends = [
            self.create_client(Trigger, name)
            for stage, name in _END_SERVICES.items()
            if stage in stages
        ]
        self._receipts = dict(
            receipt for stage, receipt in _RECEIPTS.items() if stage in self._stages
        )
        self._sent, self._frame_id = Header(), self._recording.frame_id
        self._awaited: set[str] = set()
        for topic, kind in self._receipts.items():
            self.create_subscription(kind, topic, partial(self._on_receipt, topic), LATEST)

    def play(self) -> None:
        with suppress(_StoppedError):
            self._play()

    def _play(self) -> None:
        self._await_start(lambda: self._stages - {"visualizer"} <= self._neighbours())
        self._wait(lambda: self._stages <= self._neighbours(), _VISUALIZER_TIMEOUT)
        discovered = time.monotonic() + _DISCOVERY
        self._await_start(self._graph_is_up)
        self._pause_until(max(discovered, time.monotonic() + _SETTLE))
        offset = self._play_once(0.0)
        while self._settings.loop:
            offset = self._play_once(offset)
        self._pause_until(time.monotonic() + _SETTLE)  # for the last events to be delivered

    def _play_once(self, offset: float) -> float:
        """Returns the offset at which the stamps of another pass follow on."""
        settings, due = self._settings, time.monotonic()
        first = last = math.nan
        try:
            for moment in self._recording:
                if math.isnan(first):
                    first = last = moment.stamp
                due = max(due + max(moment.stamp - last, 0) / settings.rate, time.monotonic() - 0.1)
                last = moment.stamp
                self._pause_until(due)
                self._send(moment, offset)
                if settings.lockstep and not self._wait(self._finished, _FRAME_TIMEOUT):
                    raise InputError(
                        f"the frame at {moment.stamp} s was not classified; see the messages above"
                    )
        finally:
            if not is_stopping():
                self._wait(self._finished, _DRAIN_TIMEOUT)
                for end in self._ends:
                    self._wait(end.call_async(Trigger.Request()).done, _DRAIN_TIMEOUT)
        self._pause_until(due + _LOOP_GAP / settings.rate)
        return offset + max(last - first, 0) + _LOOP_GAP

    def _send(self, moment: Moment, offset: float) -> None:
        header = self._sent = Header(
            stamp=time_message(moment.stamp + offset), frame_id=self._frame_id
        )
        self._awaited = set(self._receipts) - (set() if moment.frame else _OF_DEPTH)
        if moment.skeletons is not None:
            roll = moment.frame.roll if moment.frame else 0.0
            moving = self._velocities.added_to(moment.skeletons, moment.stamp)
            self._skeletons.publish(skeletons := skeletons_message(header, moving, roll))
            self._bodies.publish(
                bodies_message(skeletons, bodies_in(moment.frame, moment.skeletons))
            )
        if moment.frame:
            self._info.publish(info_message(header, moment.frame))
            self._depth.publish(image_message(header, moment.frame.depth))

    def _on_receipt(self, topic: str, message: Any) -> None:
        if getattr(message, "header", message).stamp == self._sent.stamp:
            self._awaited.discard(topic)

    def _finished(self) -> bool:
        return not self._awaited

    def _await_start(self, started: Callable[[], bool]) -> None:
        if not self._wait(started, _START_TIMEOUT):
            raise InputError("the other nodes did not start; see their messages above")

    def _neighbours(self) -> set[str]:
        nodes = self.get_node_names_and_namespaces()
        return {name for name, namespace in nodes if namespace == self.get_namespace()}

    def _graph_is_up(self) -> bool:
        def listeners(topic: str) -> set[str]:
            return {
                one.node_name
                for one in self.get_subscriptions_info_by_topic(self.resolve_topic_name(topic))
            }

        return all(end.service_is_ready() for end in self._ends) and all(
            stage in listeners(topic) for stage in self._stages for topic in _INPUTS.get(stage, ())
        )

    def _wait(self, done: Callable[[], bool], timeout: float) -> bool:
        deadline = time.monotonic() + timeout
        while not done():
            if is_stopping():
                raise _StoppedError
            if (left := deadline - time.monotonic()) <= 0:
                return False
            rclpy.spin_once(self, timeout_sec=min(left, 0.1))
        return True

    def _pause_until(self, instant: float) -> None:
        self._wait(lambda: False, instant - time.monotonic())


def main() -> int:
    return run_node(PlayerNode, PlayerNode.play)
