"""Times, points and arrays."""

from array import array

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Pose, Quaternion, TransformStamped, Vector3
from std_msgs.msg import Header

from depth_recognition.sensing.stamps import split_stamp
from depth_recognition.sensing.transforms import RigidTransform


def time_message(seconds: float) -> Time:
    sec, nanosec = split_stamp(seconds)
    return Time(sec=sec, nanosec=nanosec)


def floats(values: np.ndarray) -> array:
    """A typed array, which a message takes without checking each element."""
    return array("f", values.astype(np.float32, copy=False).tobytes())


def point_message(point: np.ndarray) -> Point:
    x, y, z = point.tolist()
    return Point(x=x, y=y, z=z)


def vector_message(vector: np.ndarray) -> Vector3:
    x, y, z = vector.tolist()
    return Vector3(x=x, y=y, z=z)


def pose_at(transform: RigidTransform) -> Pose:
    x, y, z, w = transform.quaternion.tolist()
    return Pose(
        position=point_message(transform.position), orientation=Quaternion(x=x, y=y, z=z, w=w)
    )


def transform_message(header: Header, child: str, transform: RigidTransform) -> TransformStamped:
    message = TransformStamped(header=header, child_frame_id=child)
    message.transform.translation = vector_message(transform.position)
    message.transform.rotation = pose_at(transform).orientation
    return message
