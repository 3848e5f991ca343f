"""One track as a ROS4HRI body."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from rclpy.node import Node
from sensor_msgs.msg import Image
from std_msgs.msg import Header

import depth_recognition.msg as msg
from depth_recognition.nodes.messages.basics import transform_message
from depth_recognition.nodes.messages.skeletons import read_skeleton
from depth_recognition.sensing.optics import Lens
from depth_recognition.sensing.skeleton import JOINT, SIDES, Skeleton
from depth_recognition.sensing.stamps import header_seconds
from depth_recognition.sensing.transforms import RigidTransform

_LIMB = ("shoulder", "elbow", "wrist", "hip", "knee", "ankle")
# Skeleton2D's order. The head stands in for the nose; eyes and ears are left empty.
_POINTS = [JOINT["head"], JOINT["neck"]] + [
    JOINT[f"{side}_{joint}"]
    for limb in (_LIMB[:3], _LIMB[3:])
    for side in SIDES[::-1]
    for joint in limb
]
_EMPTY_POINTS = 4
_FRAMES = {"head": "head", "torso": "neck", "waist": "pelvis"}
_FRAMES |= {f"{side[0]}_{joint}": f"{side}_{joint}" for side in SIDES for joint in _LIMB}
_POSTURES = {
    "standing": "STANDING",
    "sitting": "SITTING",
    "crouching": "CROUCHING",
    "lying": "LAYING",
}
_GESTURES = {
    "wave": "WAVING",
    "arms_crossed": "ARMS_CROSSED",
    "hands_up": "BOTH_HANDS_RAISED",
    "raise_hand": "{side}_HAND_RAISED",
    "fist": "CLOSED_FIST",
    "open_palm": "OPEN_PALM",
    "thumb_up": "THUMB_UP",
    "thumb_down": "THUMB_DOWN",
    "victory": "VICTORY",
}
_POINTING_UP = -0.7  # the direction's y
_FLESH = 0.12  # metres around the joints


class ImagePlane(NamedTuple):
    """The driver's own image."""

    lens: Lens
    size: tuple[int, int]
    mirrored: bool

    def shares(self, points: np.ndarray) -> np.ndarray:
        """From 0 to 1, from the top left."""
        seen = points * (-1.0 if self.mirrored else 1.0, 1, 1)
        return (self.lens.project(seen) / self.size).clip(0, 1)


class HriBody:
    def __init__(self, node: Node, hri: Any, root: str, body_id: str) -> None:
        self._node, self._hri, self.id, self.stamp = node, hri, body_id, 0.0
        kinds = {
            "roi": hri.NormalizedRegionOfInterest2D,
            "cropped": Image,
            "skeleton2d": hri.Skeleton2D,
        }
        kinds |= {"posture": hri.BodyPosture, "gesture": hri.Gesture}
        self._topics = {
            name: node.create_publisher(
                kind, f"{root}/bodies/{body_id}/{name}", 10 if name == "gesture" else 1
            )
            for name, kind in kinds.items()
        }

    def publish(self, frame: msg.Bodies, body: msg.Body, plane: ImagePlane | None) -> list[Any]:
        """Returns the body's transforms."""
        header, skeleton, hri = frame.header, read_skeleton(body.skeleton), self._hri
        self.stamp = header_seconds(header)
        posture = getattr(hri.BodyPosture, _POSTURES.get(skeleton.posture, "OTHER"))
        self._topics["posture"].publish(hri.BodyPosture(header=header, posture=posture))
        if body.depth.data and self._topics["cropped"].get_subscription_count():
            self._topics["cropped"].publish(body.depth)
        if plane and (skeleton.joints[:, 2] > 0).any():
            self._publish_outline(header, skeleton, plane)
        root = Header(stamp=header.stamp, frame_id=f"body_{self.id}")
        return [
            transform_message(header if name == "body" else root, f"{name}_{self.id}", at)
            for name, at in _frames(skeleton).items()
        ]

    def announce(self, event: msg.Gesture) -> None:
        """Constants are looked up by name, since Humble's message has fewer, and no handedness."""
        kind, side = self._hri.Gesture, event.side.upper()
        name = "POINTING_UP" if event.direction.y < _POINTING_UP else _GESTURES.get(event.label, "")
        gesture = kind(
            header=event.header, gesture=getattr(kind, name.format(side=side), kind.OTHER)
        )
        if hasattr(gesture, "handedness"):
            gesture.handedness = getattr(kind, side, kind.INDEPENDENT)
        self._topics["gesture"].publish(gesture)

    def close(self) -> None:
        for publisher in self._topics.values():
            self._node.destroy_publisher(publisher)

    def _publish_outline(self, header: Any, skeleton: Skeleton, plane: ImagePlane) -> None:
        hri, known = self._hri, skeleton.joints[:, 2] > 0
        joints, flesh = np.where(known[:, None], skeleton.joints, 1), np.array([_FLESH, _FLESH, 0])
        outline = plane.shares(np.vstack([joints[known] - flesh, joints[known] + flesh]))
        (left, top), (right, bottom) = outline.min(axis=0).tolist(), outline.max(axis=0).tolist()
        box = {"xmin": left, "ymin": top, "xmax": right, "ymax": bottom}
        trust = float(skeleton.confidence.max())
        self._topics["roi"].publish(hri.NormalizedRegionOfInterest2D(header=header, c=trust, **box))
        rows = (np.column_stack([plane.shares(joints), skeleton.confidence]) * known[:, None])[
            _POINTS
        ]
        points = [
            hri.NormalizedPointOfInterest2D(x=x, y=y, c=c)
            for x, y, c in rows.tolist() + [[0.0] * 3] * _EMPTY_POINTS
        ]
        self._topics["skeleton2d"].publish(hri.Skeleton2D(header=header, skeleton=points))


def _frames(skeleton: Skeleton) -> dict[str, RigidTransform]:
    """The body in the camera's frame, with x forward and z towards the head; its parts in it."""
    hips = (skeleton["left_hip"] + skeleton["right_hip"]) / 2
    up = skeleton.chest - hips
    forward = np.cross(skeleton["left_shoulder"] - skeleton["right_shoulder"], up)
    if not np.linalg.norm(forward) > 1e-4:
        return {}
    body = RigidTransform.facing(hips, forward, up)
    return {"body": body} | {
        name: RigidTransform(np.eye(3), body.apply_inverse(skeleton[joint]))
        for name, joint in _FRAMES.items()
        if skeleton[joint][2] > 0
    }
