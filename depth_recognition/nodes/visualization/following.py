"""A pose and TF frames for one chosen person, as a robot that follows them needs."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from geometry_msgs.msg import PoseStamped
from std_msgs.msg import Bool

import depth_recognition.msg as msg
from depth_recognition.errors import InputError
from depth_recognition.nodes.base.stage import LATEST, StageNode
from depth_recognition.nodes.messages.basics import pose_at, transform_message
from depth_recognition.nodes.messages.skeletons import read_skeleton
from depth_recognition.nodes.visualization.scene import Scene
from depth_recognition.sensing.stamps import Continuity, header_seconds
from depth_recognition.sensing.transforms import RigidTransform, rolled, xyz
from depth_recognition.settings import Settings, setting
from depth_recognition.storage import checked_name

_PARTS = ("head", "left_hand", "right_hand")
_QUIET_TICKS = 2


@dataclass(frozen=True)
class FollowSettings(Settings):
    follow: str = setting("", "The name of an enrolled person to follow.")
    follow_track: int = setting(
        0, "Or a track id, until it is first lost or in doubt.", (0, 2**32 - 1)
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.follow and self.follow_track:
            raise InputError("both follow and follow_track are set; clear one first")


class Following:
    """Nothing is published for a frame in which that person is not seen, or not surely them."""

    def __init__(self, node: StageNode, scene: Scene) -> None:
        self._scene, self._time, self._quiet = scene, Continuity(), 0
        self._pose = node.create_publisher(PoseStamped, "followed_pose", 1)
        self._state = node.create_publisher(Bool, "following", LATEST)
        self._state.publish(Bool(data=False))
        self._following = False
        self._choose(node.read_settings(FollowSettings, self._choose))
        scene.listeners["people"].append(self._on_people)
        node.on_tick(self._watch)

    def wanted(self) -> bool:
        return bool(self._name or self._track)

    def _choose(self, settings: FollowSettings) -> None:
        name = checked_name(settings.follow) if settings.follow else ""
        self._stop()
        self._name, self._track = name, settings.follow_track

    def _watch(self) -> None:
        self._quiet += 1
        if self._quiet > _QUIET_TICKS:
            self._stop()

    def _stop(self) -> None:
        if self._following:
            # Whoever has that track id afterwards may be someone else.
            self._following, self._track = False, 0
            self._state.publish(Bool(data=False))

    def _is_chosen(self, person: msg.Person) -> bool:
        if self._name:
            return person.state == msg.Person.RECOGNISED and person.person == self._name
        return person.state != msg.Person.VERIFYING and person.track_id == self._track

    def _on_people(self, message: msg.People) -> None:
        scene, header, self._quiet = self._scene, message.header, 0
        if self._time.breaks_at(header_seconds(header)):
            self._stop()
        if not (person := next(filter(self._is_chosen, message.people), None)):
            self._stop()
            return
        if not self._following:
            self._following = True
            self._state.publish(Bool(data=True))
        seen, position = scene.at("skeletons", header), xyz(person.position)
        trunk = RigidTransform.facing(position, position, -rolled(seen.roll).down)
        self._pose.publish(PoseStamped(header=header, pose=pose_at(trunk)))
        places = {"followed": trunk}
        for skeleton in (
            read_skeleton(one) for one in seen.skeletons if one.track_id == person.track_id
        ):
            for part in (part for part in _PARTS if np.isfinite(skeleton[part]).all()):
                places[f"followed_{part}"] = RigidTransform(trunk.rotation, skeleton[part])
        scene.broadcast(
            [transform_message(header, scene.frame_name(name), at) for name, at in places.items()]
        )
