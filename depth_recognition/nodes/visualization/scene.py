"""The other stages' last few results, for the visualizer's outputs."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.qos import QoSProfile
from tf2_msgs.msg import TFMessage

import depth_recognition.msg as msg
from depth_recognition.nodes.base.stage import EVENTS_KEPT, StageNode
from depth_recognition.sensing.stamps import header_seconds

_FRAMES = {"skeletons": msg.Skeletons, "poses": msg.HandPoses, "people": msg.People}
_KEPT, _STALE, _SHOWN = 16, 0.5, 2.0  # messages; seconds for a frame, and for an event


class Scene:
    """It subscribes only while told to `listen`, and never to what was sent before."""

    def __init__(self, node: StageNode) -> None:
        self._node = node
        self._subscriptions: list[Any] = []
        self._frames: dict[str, deque] = {topic: deque(maxlen=_KEPT) for topic in _FRAMES}
        self._events: deque[msg.Gesture] = deque(maxlen=_KEPT)
        self.listeners: dict[str, list[Callable[[Any], None]]] = {topic: [] for topic in _FRAMES}
        self._tf = node.create_publisher(TFMessage, "/tf", EVENTS_KEPT)
        node.inputs.append(
            lambda: node.resolve_topic_name("skeletons") if self._subscriptions else ""
        )

    def listen(self, wanted: bool) -> None:
        node = self._node
        if wanted and not self._subscriptions:
            self._subscriptions = [
                node.create_subscription(
                    kind, topic, node.guarded(partial(self._on_frame, topic)), QoSProfile(depth=2)
                )
                for topic, kind in _FRAMES.items()
            ] + [
                node.create_subscription(msg.Gesture, topic, self._on_event, EVENTS_KEPT)
                for topic in ("gestures", "actions")
            ]
        while self._subscriptions and not wanted:
            node.destroy_subscription(self._subscriptions.pop())

    def at(self, topic: str, header: Any) -> Any:
        """That frame's message, or the last before it, or an empty one."""
        stamp = header_seconds(header)
        recent = (
            one
            for one in reversed(self._frames[topic])
            if 0 <= stamp - header_seconds(one.header) < _STALE
        )
        return next(recent, None) or _FRAMES[topic]()

    def events(self, header: Any) -> list[msg.Gesture]:
        """Those still worth showing, the oldest first."""
        stamp = header_seconds(header)
        return [
            one
            for one in self._events
            if not one.released and 0 <= stamp - header_seconds(one.header) < _SHOWN
        ]

    def frame_name(self, name: str) -> str:
        """TF is shared by all cameras, so a frame carries the namespace."""
        return f"{self._node.get_namespace()}/{name}".strip("/")

    def broadcast(self, transforms: list[Any]) -> None:
        self._tf.publish(TFMessage(transforms=transforms))

    def _on_event(self, event: msg.Gesture) -> None:
        self._events.append(event)

    def _on_frame(self, topic: str, message: Any) -> None:
        if topic == "skeletons":
            self._node.count_frame(header_seconds(message.header))
        self._frames[topic].append(message)
        for listener in self.listeners[topic]:
            listener(message)
