"""Skeletons, names, hands, events and pointing rays, for RViz."""

from __future__ import annotations

from typing import Any

import numpy as np
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Vector3
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

import depth_recognition.msg as msg
from depth_recognition.drawing import ACCEPTED_COLOUR, UNKNOWN_COLOUR, track_colour, track_title
from depth_recognition.nodes.base.stage import StageNode
from depth_recognition.nodes.messages.basics import point_message, transform_message
from depth_recognition.nodes.messages.events import read_names
from depth_recognition.nodes.messages.skeletons import read_skeleton
from depth_recognition.nodes.visualization.scene import Scene
from depth_recognition.sensing.skeleton import BONES
from depth_recognition.sensing.transforms import RigidTransform, rolled, xyz

_RAY = 2.0  # metres
_LIFETIME = Duration(sec=1)


class Markers:
    def __init__(self, node: StageNode, scene: Scene) -> None:
        self._scene, self._publisher = scene, node.create_publisher(MarkerArray, "markers", 1)
        scene.listeners["skeletons"].append(self._on_skeletons)

    def wanted(self) -> bool:
        return self._publisher.get_subscription_count() > 0

    def _on_skeletons(self, message: msg.Skeletons) -> None:
        if not self.wanted():
            return
        scene, header, camera = self._scene, message.header, rolled(message.roll)
        markers = [Marker(header=header, action=Marker.DELETEALL)]

        def add(
            group: str, kind: int, size: float, colour: tuple[int, ...], **fields: Any
        ) -> Marker:
            blue, green, red = (part / 255 for part in colour)
            marker = Marker(
                header=header, ns=group, id=len(markers), type=kind, lifetime=_LIFETIME, **fields
            )
            marker.scale = Vector3(x=size, y=size, z=size)
            marker.color = ColorRGBA(r=red, g=green, b=blue, a=1.0)
            markers.append(marker)
            return marker

        def write(
            group: str, text: str, colour: tuple[int, ...], below: np.ndarray, lift: float
        ) -> None:
            place = point_message(below - lift * camera.down)
            add(group, Marker.TEXT_VIEW_FACING, 0.1, colour, text=text).pose.position = place

        names = read_names(scene.at("people", header))
        for skeleton in map(read_skeleton, message.skeletons):
            ends, colour = skeleton.joints[np.array(BONES)], track_colour(skeleton.track_id)
            if len(ends := ends[np.isfinite(ends).all(axis=(1, 2))].reshape(-1, 3)):
                add(
                    "skeletons",
                    Marker.LINE_LIST,
                    0.02,
                    colour,
                    points=list(map(point_message, ends)),
                )
                write(
                    "names",
                    track_title(skeleton.track_id, names),
                    colour,
                    ends[0],
                    0.25,
                )
        for pose in scene.at("poses", header).poses:
            colour = ACCEPTED_COLOUR if pose.accepted else UNKNOWN_COLOUR
            add("hands", Marker.SPHERE, 0.08, colour).pose.position = pose.position
        for event in scene.events(header):
            write("events", event.label, ACCEPTED_COLOUR, xyz(event.position), 0.15)
            if (direction := xyz(event.direction)).any():
                ray = [event.position, point_message(xyz(event.position) + _RAY * direction)]
                add("rays", Marker.ARROW, 0.03, ACCEPTED_COLOUR, points=ray).scale.x = 0.01
        # A frame with z up, under one name for every camera, for the saved view.
        level = RigidTransform(camera.rotation.T, camera.position)
        scene.broadcast([transform_message(header, scene.frame_name("view"), level)])
        self._publisher.publish(MarkerArray(markers=markers))
