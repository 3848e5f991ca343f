"""Depth frames from any driver."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from builtin_interfaces.msg import Time
from sensor_msgs.msg import CameraInfo
from std_msgs.msg import Header

from depth_recognition.errors import InputError
from depth_recognition.nodes.discovery import DepthFinder
from depth_recognition.nodes.matched import MatchedSubscription, Stamped
from depth_recognition.nodes.messages.images import lens_message
from depth_recognition.nodes.stage import LATEST, StageNode
from depth_recognition.recordings.message_types import IMAGE_TYPES, INFO_TYPE, message_types
from depth_recognition.sensing.cameras import CameraSettings, info_beside
from depth_recognition.sensing.encodings import decode_depth, warm_up_decoders
from depth_recognition.sensing.frames import Intrinsics
from depth_recognition.sensing.optics import Lens, as_mounted
from depth_recognition.sensing.stamps import header_seconds
from depth_recognition.settings import setting

LENS_TOPIC = "last_camera_info"
_AFTER_STAMP = 12  # bytes of a serialised message
_PATIENCE = 3.0


@dataclass(frozen=True)
class InputSettings(CameraSettings):
    find_depth: bool = setting(True, "Look for the camera's topic unless `depth` is remapped.")
    best_effort: bool = setting(False, "Take depth best effort, even if it is offered reliably.")


class DepthInput:
    """Calls back with a `Stamped` `DepthFrame` for each usable image, while it is `wanted`."""

    def __init__(
        self, node: StageNode, callback: Callable[[Stamped], None], wanted: bool = True
    ) -> None:
        self.settings = settings = node.read_settings(InputSettings)
        self._given = Lens(Intrinsics.parse(settings.intrinsics)) if settings.intrinsics else None
        self._node, self._callback = node, callback
        self._finder, self.wanted, self.received = DepthFinder(node, settings), wanted, 0
        self._images: MatchedSubscription | None = None
        self._infos: MatchedSubscription | None = None
        self._info: Any = None
        self._info_bytes, self._waiting = b"", b""
        self._lens: tuple[Any, tuple[int, ...], Lens] | None = None
        # The driver may send its CameraInfo only once, so the nodes keep it for one another.
        self._lenses = node.create_publisher(CameraInfo, LENS_TOPIC, LATEST)
        node.create_subscription(CameraInfo, LENS_TOPIC, node.guarded(self._on_peer_info), LATEST)
        if _is_remapped(node, "depth") or not settings.find_depth:
            self._use(node.resolve_topic_name("depth"))
        elif settings.preset:
            self._listen_for_info(settings.preset.depth)
        if wanted:
            message_types()  # slow to load
        node.on_tick(self._match_images)
        node.on_tick(self._match_info)
        node.inputs.append(self._awaited)

    def _use(self, topic: str) -> None:
        # Raw, so that the pixels are a view of the received bytes and never copied.
        self._images = MatchedSubscription(
            self._node, topic, IMAGE_TYPES, self._on_image, True, self.settings.best_effort
        )
        self._listen_for_info(topic)

    def _listen_for_info(self, depth: str) -> None:
        node = self._node
        topic = (
            node.resolve_topic_name("camera_info")
            if _is_remapped(node, "camera_info")
            else info_beside(depth)
        )
        if self._infos and self._infos.topic != topic:
            self._infos.close()
            self._infos = None
        self._infos = self._infos or MatchedSubscription(
            node, topic, (INFO_TYPE,), self._on_info, True
        )

    def _match_images(self) -> None:
        if self.wanted and not self._images and (topic := self._finder.look()):
            self._use(topic)
        if images := self._images:
            was = images.type
            images.match() if self.wanted else images.close()
            if images.type != was and images.type.endswith("CompressedImage"):
                warm_up_decoders()

    def _match_info(self) -> None:
        if not self._infos:
            return
        if not self.wanted:
            self._infos.close()
            return
        self._infos.match()
        if self._waiting and self._node.is_silent_for(_PATIENCE):
            raise InputError(
                f"no intrinsics: depth arrives but nothing on {self._infos.topic}; "
                "give camera_info:=TOPIC or intrinsics:=fx,fy,cx,cy"
            )

    def _awaited(self) -> str:
        if not self.wanted:
            return ""
        if not (images := self._images):
            return self._finder.awaited()
        if not images.published:
            return f"depth on {images.topic} (no publisher; {self._finder.seen()})"
        return f"depth on {images.topic} (published; {self.received} images have come)"

    def _on_info(self, data: bytes) -> None:
        if data[_AFTER_STAMP:] != self._info_bytes:
            self._info_bytes = data[_AFTER_STAMP:]
            self._take_info(message_types().deserialize_cdr(data, INFO_TYPE))

    def _on_peer_info(self, info: CameraInfo) -> None:
        if not self._info_bytes:
            self._take_info(info)

    def _take_info(self, info: Any) -> None:
        self._info, waiting, self._waiting = info, self._waiting, b""
        if waiting:
            self._on_image(waiting)

    def _on_image(self, data: bytes) -> None:
        assert self._images
        self.received += 1
        image = message_types().deserialize_cdr(data, self._images.type)
        depth = decode_depth(image)
        if not (self._given or self._info):
            self._waiting = data
            return
        stamp = Time(sec=image.header.stamp.sec, nanosec=image.header.stamp.nanosec)
        header = Header(stamp=stamp, frame_id=image.header.frame_id)
        frame = self._lens_for(header, depth.shape, self._images.topic).frame(
            depth, header_seconds(header)
        )
        self._callback(Stamped(header, as_mounted(frame, self.settings)))

    def _lens_for(self, header: Header, shape: tuple[int, ...], topic: str) -> Lens:
        info, known = self._info, self._lens
        if known and known[0] is info and known[1] == shape:
            return known[2]
        lens = self._given or Lens.of(info, shape[1], shape[0], self.settings.corrects(topic))
        if not self._given and info.header.frame_id not in ("", header.frame_id):
            self._node.warn(
                "frame",
                f"the depth is in {header.frame_id} but its CameraInfo in {info.header.frame_id};"
                " check camera_info:=",
            )
        if not known or known[1:] != (shape, lens):
            self._lenses.publish(lens_message(header, lens, shape))
        self._lens = info, shape, lens
        return lens


def _is_remapped(node: StageNode, topic: str) -> bool:
    return node.resolve_topic_name(topic) != node.resolve_topic_name(topic, only_expand=True)
