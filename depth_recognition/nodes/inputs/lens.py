"""The camera's lens, from its CameraInfo."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from sensor_msgs.msg import CameraInfo
from std_msgs.msg import Header

from depth_recognition.nodes.base.stage import LATEST, StageNode
from depth_recognition.nodes.inputs.subscription import MatchedSubscription
from depth_recognition.nodes.messages.images import lens_message
from depth_recognition.recordings.message_types import INFO_TYPE, message_types
from depth_recognition.sensing.cameras import CameraSettings, info_beside
from depth_recognition.sensing.clouds import OPTICAL_ENDING, CloudView
from depth_recognition.sensing.frames import Intrinsics
from depth_recognition.sensing.optics import Lens

LENS_TOPIC = "last_camera_info"
_AFTER_STAMP = 12  # bytes of a serialised message


class LensInput:
    """Calls back when a new CameraInfo has come."""

    def __init__(
        self, node: StageNode, settings: CameraSettings, changed: Callable[[], None]
    ) -> None:
        self._node, self._settings, self._changed = node, settings, changed
        self._given = Lens(Intrinsics.parse(settings.intrinsics)) if settings.intrinsics else None
        self.infos: MatchedSubscription | None = None
        self._info: Any = None
        self._info_bytes, self._depth_topic = b"", ""
        self._last: tuple[Any, tuple[int, ...], Lens] | None = None
        # The driver may send its CameraInfo only once, so the nodes keep it for one another.
        self._kept = node.create_publisher(CameraInfo, LENS_TOPIC, LATEST)
        node.create_subscription(CameraInfo, LENS_TOPIC, node.guarded(self._on_peer_info), LATEST)

    @property
    def is_known(self) -> bool:
        return bool(self._given or self._info)

    def listen_beside(self, depth_topic: str) -> None:
        node, self._depth_topic = self._node, depth_topic
        topic = node.remapped("camera_info") or info_beside(depth_topic)
        if self.infos and self.infos.topic != topic:
            self.infos.close()
            self.infos = None
        self.infos = self.infos or MatchedSubscription(
            node, topic, (INFO_TYPE,), self._on_info, raw=True
        )

    def assume(self, header: Header, view: CloudView) -> None:
        """A cloud's own geometry stands in until a CameraInfo comes."""
        if view.intrinsics:
            self._info = lens_message(header, Lens(view.intrinsics), view.depth.shape)

    def lens_for(self, header: Header, shape: tuple[int, ...]) -> Lens:
        info, last = self._info, self._last
        if last and last[0] is info and last[1] == shape:
            return last[2]
        distorted = self._settings.corrects(self._depth_topic)
        lens = self._given or Lens.of(info, shape[1], shape[0], distorted)
        frames = ("", header.frame_id, header.frame_id.removesuffix(OPTICAL_ENDING))
        if not self._given and info.header.frame_id not in frames:
            self._node.warn(
                "frame",
                f"the depth is in {header.frame_id} but its CameraInfo in {info.header.frame_id};"
                " check camera_info:=",
            )
        if not last or last[1:] != (shape, lens):
            self._kept.publish(lens_message(header, lens, shape))
        self._last = info, shape, lens
        return lens

    def _on_info(self, data: bytes) -> None:
        if data[_AFTER_STAMP:] != self._info_bytes:
            self._info_bytes = data[_AFTER_STAMP:]
            self._info = message_types().deserialize_cdr(data, INFO_TYPE)
            self._changed()

    def _on_peer_info(self, info: CameraInfo) -> None:
        if not self._info_bytes:
            self._info = info
            self._changed()
