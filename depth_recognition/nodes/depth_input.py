"""Depth frames from any driver."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from builtin_interfaces.msg import Time
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rosidl_runtime_py.utilities import get_message
from std_msgs.msg import Header

from depth_recognition.errors import InputError
from depth_recognition.nodes.stage import WATCHDOG_PERIOD, StageNode
from depth_recognition.recordings.bags import IMAGE_TYPES, INFO_TYPE, message_types
from depth_recognition.sensing.encodings import camera_intrinsics, decode_depth
from depth_recognition.sensing.frames import DepthFrame, Intrinsics
from depth_recognition.sensing.stamps import header_seconds
from depth_recognition.settings import Settings, setting

_PATIENCE = 3.0
TF_TYPE, _TF_QUEUE = "tf2_msgs/msg/TFMessage", 100  # on /tf, each joint is a message


@dataclass(frozen=True)
class CameraSettings(Settings):
    intrinsics: str = setting("", "fx,fy,cx,cy in pixels, for a camera with no CameraInfo.")


@dataclass(frozen=True, eq=False)
class Stamped:
    """Anything with a header, so that `message_filters` can pair it."""

    header: Header
    content: Any


class MatchedSubscription:
    """Subscribes once a publisher shows its type and QoS, and again if they change.

    Large images get lost with best effort, so it is used only when a publisher offers no more.
    """

    def __init__(
        self,
        node: StageNode,
        topic: str,
        types: tuple[str, ...],
        callback: Callable[[Any], None],
        raw: bool = False,
    ) -> None:
        self.topic, self.type = node.resolve_topic_name(topic), ""
        self._node, self._types, self._raw = node, types, raw
        self._callback, self._terms = node.guarded(callback), ("", False, False)
        self._subscription: Any = None
        node.on_tick(self._match)

    def _match(self) -> None:
        node = self._node
        if not (publishers := node.get_publishers_info_by_topic(self.topic)):
            return
        kind, offers = publishers[0].topic_type, [publisher.qos_profile for publisher in publishers]
        if kind not in self._types:
            raise InputError(
                f"{self.topic} carries {kind}; give a topic of {' or '.join(self._types)}"
            )
        reliable = all(offer.reliability == ReliabilityPolicy.RELIABLE for offer in offers)
        latched = all(offer.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers)
        if (kind, reliable, latched) == self._terms:
            return
        try:
            message_type = get_message(kind)
        except ImportError:
            raise InputError(
                f"{self.topic} carries {kind}; source the workspace that has it"
            ) from None
        if self._subscription:
            node.destroy_subscription(self._subscription)
        qos = QoSProfile(
            depth=_TF_QUEUE if kind == TF_TYPE else 1,
            reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
            durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
        )
        self.type, self._terms = kind, (kind, reliable, latched)
        self._subscription = node.create_subscription(
            message_type, self.topic, self._callback, qos, raw=self._raw
        )


class DepthInput:
    """Calls back with a `Stamped` `DepthFrame` for each usable image on `depth`."""

    def __init__(self, node: StageNode, callback: Callable[[Stamped], None]) -> None:
        given = node.read_settings(CameraSettings).intrinsics
        self._intrinsics = Intrinsics.parse(given) if given else None
        self._node, self._callback, self._types = node, callback, message_types()
        self._info: Any = None
        self._waiting: bytes | None = None
        # Raw, so that the pixels are a view of the received bytes and never copied.
        self._images = MatchedSubscription(node, "depth", IMAGE_TYPES, self._on_image, raw=True)
        self._infos = MatchedSubscription(
            node, "camera_info", (INFO_TYPE,), self._on_info, raw=True
        )
        self._quiet = 0.0
        node.on_tick(self._explain_silence)

    def _on_info(self, data: bytes) -> None:
        self._info = self._types.deserialize_cdr(data, INFO_TYPE)
        if waiting := self._waiting:
            self._waiting = None
            self._on_image(waiting)

    def _on_image(self, data: bytes) -> None:
        image = self._types.deserialize_cdr(data, self._images.type)
        if self._intrinsics or self._info:
            self._quiet = 0.0
        depth = decode_depth(image)
        if not (self._intrinsics or self._info):
            self._waiting = data
            return
        intrinsics = self._intrinsics or camera_intrinsics(self._info, *depth.shape[::-1])
        stamp = Time(sec=image.header.stamp.sec, nanosec=image.header.stamp.nanosec)
        header = Header(stamp=stamp, frame_id=image.header.frame_id)
        self._callback(Stamped(header, DepthFrame(depth, intrinsics, header_seconds(header))))

    def _explain_silence(self) -> None:
        self._quiet += WATCHDOG_PERIOD
        if self._quiet < _PATIENCE:
            return
        if self._waiting:
            raise InputError(
                f"no intrinsics: depth arrives but nothing on {self._infos.topic}; "
                "give camera_info:=TOPIC or intrinsics:=fx,fy,cx,cy"
            )
        topics = self._node.get_topic_names_and_types()
        images = [
            name for name, kinds in topics if kinds[0] in IMAGE_TYPES and name != self._images.topic
        ]
        self._node.get_logger().warning(
            f"waiting for depth on {self._images.topic}; other image topics:"
            f" {', '.join(images) or 'none'}",
            throttle_duration_sec=10.0,
        )
