"""bodies, people, gestures, actions -> the topics and TF frames of ROS4HRI (REP 155)."""

from __future__ import annotations

import re
import uuid
import zlib
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from sensor_msgs.msg import CameraInfo
from tf2_msgs.msg import TFMessage

import depth_recognition.msg as msg
from depth_recognition.errors import InputError
from depth_recognition.nodes.base.running import run_node
from depth_recognition.nodes.base.stage import EVENTS_KEPT, LATEST, StageNode, WatchdogSettings
from depth_recognition.nodes.hri.body import HriBody, ImagePlane
from depth_recognition.nodes.inputs.lens import LENS_TOPIC
from depth_recognition.sensing.cameras import CameraSettings
from depth_recognition.sensing.optics import Lens
from depth_recognition.sensing.stamps import Continuity, header_seconds
from depth_recognition.settings import Settings, setting

_KEPT_HIDDEN, _REPEAT = 2.5, 1.0  # seconds


@dataclass(frozen=True)
class BridgeSettings(Settings):
    humans: str = setting("/humans", "The root of the ROS4HRI topics.")


def person_id(name: str) -> str:
    """Ids become topic and frame names, so any other name is spelled plainly, with a checksum."""
    if re.fullmatch(r"[A-Za-z](_?[A-Za-z0-9])*", name):
        return name
    return f"p{re.sub('[^A-Za-z0-9]', '', name)[:32]}_{zlib.crc32(name.encode()):08x}"


class HriBridgeNode(StageNode):
    def __init__(self) -> None:
        super().__init__("hri_bridge")
        try:
            self._hri: Any = import_module("hri_msgs.msg")
        except ImportError:
            raise InputError(
                "hri_bridge needs hri_msgs; install that package, or leave out hri:=true"
            ) from None
        self._root = self.read_settings(BridgeSettings).humans.rstrip("/")
        self._mirrored = self.read_settings(CameraSettings).is_mirrored
        self._timeout = self.read_settings(WatchdogSettings).camera_timeout
        self._tracked = self.create_publisher(self._hri.IdsList, f"{self._root}/bodies/tracked", 1)
        self._matches = self.create_publisher(
            self._hri.IdsMatch, f"{self._root}/candidate_matches", 10
        )
        self._tf = self.create_publisher(TFMessage, "/tf", EVENTS_KEPT)
        self._bodies: dict[int, HriBody] = {}
        self._matched: dict[int, tuple[str, float]] = {}  # the name, and when it was sent
        self._plane: ImagePlane | None = None
        self._time = Continuity()
        self.create_subscription(CameraInfo, LENS_TOPIC, self.guarded(self._on_lens), LATEST)
        self.take(msg.Bodies, "bodies", self._on_bodies)
        self.create_subscription(msg.People, "people", self._on_people, LATEST)
        for topic in ("gestures", "actions"):
            self.create_subscription(msg.Gesture, topic, self._on_event, EVENTS_KEPT)
        self.on_tick(self._watch)

    def _on_lens(self, info: CameraInfo) -> None:
        lens = Lens.of(info, info.width, info.height)
        self._plane = ImagePlane(lens, (info.width, info.height), self._mirrored)

    def _on_bodies(self, message: msg.Bodies) -> None:
        self.count_frame(stamp := header_seconds(message.header))
        jumped = self._time.breaks_at(stamp)
        self._forget(
            [key for key, one in self._bodies.items() if jumped or stamp - one.stamp > _KEPT_HIDDEN]
        )
        ids, transforms = [], []
        for one in message.bodies:
            if (track := one.skeleton.track_id) not in self._bodies:
                self._bodies[track] = HriBody(
                    self, self._hri, self._root, f"b{uuid.uuid4().hex[:7]}"
                )
            ids.append(self._bodies[track].id)
            transforms += self._bodies[track].publish(message, one, self._plane)
        self._tracked.publish(self._hri.IdsList(header=message.header, ids=ids))
        if transforms:
            self._tf.publish(TFMessage(transforms=transforms))

    def _on_people(self, message: msg.People) -> None:
        stamp = header_seconds(message.header)
        named = {
            one.track_id: one
            for one in message.people
            if one.person and one.track_id in self._bodies
        }
        for track, (name, _) in list(self._matched.items()):
            if track not in named or named[track].person != name:
                self._withdraw(track)
        for track, one in named.items():
            if track not in self._matched or stamp - self._matched[track][1] >= _REPEAT:
                self._matched[track] = one.person, stamp
                self._match(track, one.person, one.confidence)

    def _on_event(self, event: msg.Gesture) -> None:
        if not event.released and event.track_id in self._bodies:
            self._bodies[event.track_id].announce(event)

    def _watch(self) -> None:
        if self._bodies and self.is_silent_for(self._timeout):
            self._forget(list(self._bodies))
            self._tracked.publish(self._hri.IdsList())

    def _forget(self, tracks: list[int]) -> None:
        for track in tracks:
            self._withdraw(track)
            self._bodies.pop(track).close()

    def _withdraw(self, track: int) -> None:
        if matched := self._matched.pop(track, None):
            self._match(track, matched[0], 0.0)

    def _match(self, track: int, name: str, confidence: float) -> None:
        kind = self._hri.IdsMatch
        body = {"id1": self._bodies[track].id, "id1_type": kind.BODY}
        self._matches.publish(
            kind(**body, id2=person_id(name), id2_type=kind.PERSON, confidence=confidence)
        )


def main() -> int:
    return run_node(HriBridgeNode)
