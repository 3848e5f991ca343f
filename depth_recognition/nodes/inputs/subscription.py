"""Subscribing to a topic of someone else's."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rosidl_runtime_py.utilities import get_message
from std_msgs.msg import Header

from depth_recognition.errors import InputError
from depth_recognition.nodes.base.stage import StageNode

TF_TYPE, _TF_QUEUE = "tf2_msgs/msg/TFMessage", 100  # on /tf, each joint is a message


@dataclass(frozen=True, eq=False)
class Stamped:
    """Anything with a header, so that `message_filters` can pair it."""

    header: Header
    content: Any


class MatchedSubscription:
    """Subscribes once a publisher shows its type and QoS, and again if they change.

    Large images get lost with best effort, so it is used only when a publisher offers no more.
    Call `match` now and then. Until it finds a publisher it subscribes as the `expected` type, if
    there is one: a discovery server tells its clients only of the topics that they use.
    """

    def __init__(
        self,
        node: StageNode,
        topic: str,
        types: tuple[str, ...],
        callback: Callable[[Any], None],
        raw: bool = False,
        best_effort: bool = False,
        expected: str = "",
        quiet: bool = False,
    ) -> None:
        self._expected, self._quiet = expected or (types[0] if len(types) == 1 else ""), quiet
        self.topic, self.type, self.published = node.resolve_topic_name(topic), "", False
        self._node, self._types, self._raw, self._best_effort = node, types, raw, best_effort
        self._callback, self._terms, self._heard = node.guarded(callback), ("", False, False), False
        self._subscription: Any = None
        self._told = self._terms
        if len(types) == 1:  # at once, or a message that is sent only once might be missed
            self._subscribe(types[0], False, False)

    def match(self) -> None:
        flowing, self._heard = self._heard and self.published, False
        if flowing:  # asking the graph is not free
            return
        publishers = self._node.get_publishers_info_by_topic(self.topic)
        self.published = bool(publishers)
        if not publishers:
            if self._expected and not self._subscription:
                self._subscribe(self.type or self._expected, False, False)
            return
        kind, offers = publishers[0].topic_type, [publisher.qos_profile for publisher in publishers]
        if kind not in self._types:
            raise InputError(
                f"{self.topic} carries {kind}; give a topic of {' or '.join(self._types)}"
            )
        reliable = all(offer.reliability == ReliabilityPolicy.RELIABLE for offer in offers)
        latched = all(offer.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers)
        terms = kind, reliable and not self._best_effort, latched
        if terms != self._terms:
            self._subscribe(*terms)
        if self._subscription and self._told != terms and not self._quiet:
            self._told = terms
            self._node.get_logger().info(
                f"taking {self.topic}, {'reliably' if terms[1] else 'best effort'}"
            )

    def close(self) -> None:
        self._heard = False
        if self._subscription:
            self._node.destroy_subscription(self._subscription)
        self._subscription, self._terms = None, ("", False, False)

    def _on_message(self, message: Any) -> None:
        self._heard = True
        self._callback(message)

    def _subscribe(self, kind: str, reliable: bool, latched: bool) -> None:
        try:
            message_type = get_message(kind)
        except ImportError:
            raise InputError(
                f"{self.topic} carries {kind}; source the workspace that has it"
            ) from None
        qos = QoSProfile(
            depth=_TF_QUEUE if kind == TF_TYPE else 1,
            reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
            durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
        )
        if kind != self.type:  # a topic has one type in a process
            self.close()
        try:
            new = self._node.create_subscription(
                message_type, self.topic, self._on_message, qos, raw=self._raw
            )
        except RuntimeError:  # another node here still has it as the type that was expected
            return
        self.close()
        self.type, self._terms, self._subscription = kind, (kind, reliable, latched), new
