"""Depth frames from any driver, and the check of them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from builtin_interfaces.msg import Time
from sensor_msgs.msg import Image
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from depth_recognition.checking.judge import InputJudge
from depth_recognition.errors import InputError
from depth_recognition.nodes.base.stage import LATEST, StageNode
from depth_recognition.nodes.inputs.discovery import DECODED_TOPIC, DepthFinder, expected_type
from depth_recognition.nodes.inputs.lens import LensInput
from depth_recognition.nodes.inputs.subscription import MatchedSubscription, Stamped
from depth_recognition.nodes.messages.basics import transform_message
from depth_recognition.nodes.messages.images import image_message
from depth_recognition.recordings.message_types import (
    COMPRESSED_TYPE,
    DEPTH_TYPES,
    IMAGE_TYPE,
    message_types,
)
from depth_recognition.sensing.cameras import CameraSettings
from depth_recognition.sensing.clouds import view_of_cloud
from depth_recognition.sensing.encodings import (
    decode_depth,
    is_cloud,
    to_millimetres,
    warm_up_decoders,
)
from depth_recognition.sensing.optics import as_mounted
from depth_recognition.sensing.skeleton import Skeleton
from depth_recognition.sensing.stamps import Continuity, header_seconds
from depth_recognition.sensing.transforms import UPRIGHT
from depth_recognition.settings import setting

if TYPE_CHECKING:
    from depth_recognition.checking.people import Rereader


@dataclass(frozen=True)
class InputSettings(CameraSettings):
    find_depth: bool = setting(True, "Look for the camera's topic unless `depth` is remapped.")
    best_effort: bool = setting(False, "Take depth best effort, even if it is offered reliably.")


class DepthInput:
    """Calls back with a `Stamped` `DepthFrame` for each usable image, while it is `wanted`.

    The header is the image's own, and the frame's stamp is free of jitter.
    Decoding costs more than tracking, so one node `shares` what it decodes with the others.
    """

    def __init__(
        self,
        node: StageNode,
        callback: Callable[[Stamped], None],
        wanted: bool = True,
        shares: bool = False,
    ) -> None:
        self.settings = settings = node.read_settings(InputSettings)
        self._node, self._callback, self._shares = node, callback, shares
        self._finder, self.wanted, self.received = DepthFinder(node, settings), wanted, 0
        self._lenses = LensInput(node, settings, self._deliver)
        self._camera: MatchedSubscription | None = None
        self._shared = self._subscription(DECODED_TOPIC)
        self._decoded: Any = None
        self._time, self._cloud_frame = Continuity(), ""
        self._waiting: tuple[Header, np.ndarray] | None = None
        if node.remapped("depth") or not settings.find_depth:
            self._use(node.resolve_topic_name("depth"))
        elif settings.preset:
            self._lenses.listen_beside(settings.preset.depth)
        if wanted:
            message_types()  # slow to load
        node.on_tick(self._match_images)
        node.on_tick(self._match_info)
        node.inputs.append(self._awaited)

    def _subscription(self, topic: str, unit: float = 0.0, **terms: Any) -> MatchedSubscription:
        def on_image(data: bytes) -> None:
            self._on_image(message_types().deserialize_cdr(data, images.type), unit)

        # Raw, so that the pixels are a view of the received bytes and never copied.
        images = MatchedSubscription(self._node, topic, DEPTH_TYPES, on_image, True, **terms)
        return images

    def _use(self, topic: str) -> None:
        settings = self.settings
        # In a replay, a subscription tells the player that this node is ready.
        is_outside = settings.find_depth or self._node.remapped("depth")
        self._camera = self._subscription(
            topic,
            settings.depth_unit,
            best_effort=settings.best_effort,
            expected=expected_type(topic) if is_outside else "",
        )
        self._lenses.listen_beside(topic)

    def _match_images(self) -> None:
        if self.wanted and not self._camera and (topic := self._finder.look()):
            self._use(topic)
        if not (camera := self._camera):
            return
        source = self._source(camera)
        for images in (camera, self._shared):
            images.match() if self.wanted and images is source else images.close()
        if camera.type == COMPRESSED_TYPE and self.wanted and self._source(camera) is camera:
            warm_up_decoders()
        if self._shares and _is_costly(camera) and not self._decoded:
            self._decoded = self._node.create_publisher(Image, DECODED_TOPIC, 1)

    def _source(self, camera: MatchedSubscription) -> MatchedSubscription:
        may_borrow = _is_costly(camera) and not self._shares
        is_shared = may_borrow and self._node.count_publishers(self._shared.topic)
        return self._shared if is_shared else camera

    def _match_info(self) -> None:
        if not (infos := self._lenses.infos):
            return
        if not self.wanted:
            infos.close()
            return
        infos.match()
        if self._waiting and self._node.is_silent_for(self._node.patience):
            raise InputError(
                f"no intrinsics: depth arrives but nothing on {infos.topic}; "
                "give camera_info:=TOPIC or intrinsics:=fx,fy,cx,cy"
            )

    def _awaited(self) -> str:
        if not self.wanted:
            return ""
        if not (camera := self._camera):
            return self._finder.awaited()
        if self._source(camera) is not camera:
            return f"depth on {camera.topic}, decoded by body_tracker"
        if not camera.published:
            return f"depth on {camera.topic} (no publisher; {self._finder.seen()})"
        return f"depth on {camera.topic} (published; {self.received} images have come)"

    def _on_image(self, image: Any, unit: float) -> None:
        self.received += 1
        stamp = Time(sec=image.header.stamp.sec, nanosec=image.header.stamp.nanosec)
        header = Header(stamp=stamp, frame_id=image.header.frame_id)
        depth = (
            self._read_cloud(image, header, unit) if is_cloud(image) else decode_depth(image, unit)
        )
        self._waiting = header, depth
        if self._decoded and self._decoded.get_subscription_count():
            self._decoded.publish(image_message(*self._waiting))
        self._deliver()

    def _read_cloud(self, cloud: Any, header: Header, unit: float) -> np.ndarray:
        """It also gives the header a frame with optical axes, and TF if that frame is new."""
        view, own = view_of_cloud(cloud), header.frame_id
        if view.intrinsics and view.frame_id(own) != self._cloud_frame:
            self._cloud_frame = view.frame_id(own)
            if not view.is_optical:
                link = transform_message(header, self._cloud_frame, UPRIGHT)
                static = self._node.create_publisher(TFMessage, "/tf_static", LATEST)
                static.publish(TFMessage(transforms=[link]))
        header.frame_id = self._cloud_frame or own
        if not self._lenses.is_known:
            self._lenses.assume(header, view)
        return to_millimetres(view.depth, unit)

    def _deliver(self) -> None:
        if self._waiting and self._lenses.is_known:
            (header, depth), self._waiting = self._waiting, None
            stamp = self._time.steady(header_seconds(header))
            frame = self._lenses.lens_for(header, depth.shape).frame(depth, stamp)
            self._callback(Stamped(header, as_mounted(frame, self.settings)))


def _is_costly(images: MatchedSubscription) -> bool:
    return images.type not in ("", IMAGE_TYPE)


class InputCheck:
    def __init__(self, node: StageNode, rereader: Rereader | None = None) -> None:
        self._node, self._judge = node, InputJudge(rereader)
        self._wanted = node.read_settings(CameraSettings).check_input

    def see(self, depth: Stamped, skeletons: Sequence[Skeleton]) -> None:
        """Call before the frame's results are published, so that no event overtakes a doubt."""
        if self._wanted:
            stamp = header_seconds(depth.header)
            self._node.set_doubt(self._judge.check(stamp, depth.content, skeletons))
