"""Skeletons, and the floor and masks that come with them."""

from array import array

import numpy as np
from geometry_msgs.msg import Point
from sensor_msgs.msg import Image
from std_msgs.msg import Header

import depth_recognition.msg as msg
from depth_recognition.errors import InputError
from depth_recognition.nodes.messages.basics import vector_message
from depth_recognition.sensing.floor import Floor
from depth_recognition.sensing.skeleton import JOINT, JOINT_NAMES, Skeleton
from depth_recognition.sensing.transforms import xyz

_MISSING = (np.nan, np.nan, np.nan, 0.0)


def skeleton_message(skeleton: Skeleton) -> msg.Skeleton:
    known = np.flatnonzero(np.isfinite(skeleton.joints[:, 2])).tolist()
    return msg.Skeleton(
        track_id=skeleton.track_id,
        posture=skeleton.posture,
        names=[JOINT_NAMES[index] for index in known],
        positions=[Point(x=x, y=y, z=z) for x, y, z in skeleton.joints[known].tolist()],
        confidences=array("d", skeleton.confidence[known].tolist()),
        velocity=vector_message(skeleton.velocity),
        facing=vector_message(skeleton.facing),
    )


def skeletons_message(
    header: Header, skeletons: list[Skeleton], roll: float = 0.0
) -> msg.Skeletons:
    return msg.Skeletons(
        header=header, roll=roll, skeletons=[skeleton_message(one) for one in skeletons]
    )


def read_skeleton(message: msg.Skeleton) -> Skeleton:
    if not len(message.names) == len(message.positions) == len(message.confidences):
        raise InputError(
            "a skeleton's names, positions and confidences differ in number; check its publisher"
        )
    rows = [_MISSING] * len(JOINT)
    for name, point, trust in zip(
        message.names, message.positions, message.confidences, strict=True
    ):
        if name in JOINT:
            rows[JOINT[name]] = point.x, point.y, point.z, trust
    table = np.array(rows)
    joints, confidence = table[:, :3].copy(), table[:, 3].copy()
    return Skeleton(message.track_id, joints, confidence, message.posture, xyz(message.velocity))


def floor_message(header: Header, floor: Floor | None) -> msg.Floor:
    found = floor or Floor(np.full(3, np.nan), np.nan)
    pitch, roll = (floor.pitch, floor.roll) if floor else (np.nan, np.nan)
    up = vector_message(found.up)
    return msg.Floor(
        header=header, known=bool(floor), height=found.height, pitch=pitch, roll=roll, up=up
    )


def masks_message(header: Header, masks: np.ndarray) -> Image:
    (height, width), pixels = masks.shape, array("B", masks.tobytes())
    return Image(
        header=header, height=height, width=width, encoding="mono8", step=width, data=pixels
    )
