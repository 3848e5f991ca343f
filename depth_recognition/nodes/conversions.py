"""The core's types to and from messages."""

from array import array
from dataclasses import astuple, fields

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

import depth_recognition.msg as msg
from depth_recognition.bodies.crops import Body
from depth_recognition.errors import InputError
from depth_recognition.gestures.gesture import Gesture
from depth_recognition.gestures.verdict import Verdict
from depth_recognition.hands.hand import Hand
from depth_recognition.hands.patches import PATCH
from depth_recognition.sensing.encodings import decode_depth
from depth_recognition.sensing.frames import DepthFrame, Intrinsics
from depth_recognition.sensing.placement import xyz
from depth_recognition.sensing.skeleton import JOINT, JOINT_NAMES, NO_TRACK, Skeleton
from depth_recognition.sensing.stamps import header_seconds, join_stamp, split_stamp


def time_message(seconds: float) -> Time:
    sec, nanosec = split_stamp(seconds)
    return Time(sec=sec, nanosec=nanosec)


def floats(values: np.ndarray) -> array:
    """A typed array, which a message takes without checking each element."""
    return array("f", values.astype(np.float32, copy=False).tobytes())


def point_message(point: np.ndarray) -> Point:
    x, y, z = point.tolist()
    return Point(x=x, y=y, z=z)


def image_message(header: Header, frame: DepthFrame) -> Image:
    height, width = frame.depth.shape
    pixels = array("B", frame.depth.tobytes())
    return Image(
        header=header, height=height, width=width, encoding="16UC1", step=2 * width, data=pixels
    )


def info_message(header: Header, frame: DepthFrame) -> CameraInfo:
    (height, width), k = frame.depth.shape, frame.intrinsics.matrix
    projection = np.column_stack([k, np.zeros(3)])
    return CameraInfo(
        header=header,
        height=height,
        width=width,
        k=k.ravel(),
        r=np.eye(3).ravel(),
        p=projection.ravel(),
    )


def skeleton_message(skeleton: Skeleton) -> msg.Skeleton:
    known = np.flatnonzero(np.isfinite(skeleton.joints[:, 2]))
    return msg.Skeleton(
        track_id=skeleton.track_id,
        posture=skeleton.posture,
        names=[JOINT_NAMES[index] for index in known],
        positions=[point_message(joint) for joint in skeleton.joints[known]],
        confidences=array("d", skeleton.confidence[known].tolist()),
    )


def skeletons_message(header: Header, skeletons: list[Skeleton]) -> msg.Skeletons:
    return msg.Skeletons(header=header, skeletons=[skeleton_message(one) for one in skeletons])


def read_skeleton(message: msg.Skeleton) -> Skeleton:
    if not len(message.names) == len(message.positions) == len(message.confidences):
        raise InputError(
            "a skeleton's names, positions and confidences differ in number; check its publisher"
        )
    joints, confidence = np.full((len(JOINT), 3), np.nan), np.zeros(len(JOINT))
    for name, point, trust in zip(
        message.names, message.positions, message.confidences, strict=True
    ):
        if name in JOINT:
            joints[JOINT[name]], confidence[JOINT[name]] = (point.x, point.y, point.z), trust
    return Skeleton(message.track_id, joints, confidence, message.posture)


def bodies_message(skeletons: msg.Skeletons, bodies: list[Body]) -> msg.Bodies:
    """`skeletons` holds the same people, already converted."""
    message = msg.Bodies(header=skeletons.header)
    for skeleton, body in zip(skeletons.skeletons, bodies, strict=True):
        message.bodies.append(one := msg.Body(skeleton=skeleton))
        if body.crop:
            one.depth = image_message(skeletons.header, body.crop)
            one.intrinsics = np.array(astuple(body.crop.intrinsics), float)
    return message


def read_body(message: msg.Body) -> Body:
    skeleton, image = read_skeleton(message.skeleton), message.depth
    if not image.data:
        return Body(skeleton)
    camera, stamp = Intrinsics(*message.intrinsics), header_seconds(image.header)
    return Body(skeleton, DepthFrame(decode_depth(image), camera, stamp))


def hand_message(hand: Hand) -> msg.Hand:
    message = msg.Hand(
        position=point_message(hand.position),
        confidence=float(hand.confidence),
        resolution=float(hand.resolution),
        side=hand.side,
    )
    if hand.skeleton:
        message.skeleton = skeleton_message(hand.skeleton)
    if hand.patch is not None:
        message.patch = floats(hand.patch)
    return message


def read_patch(message: msg.Hand) -> np.ndarray | None:
    if len(message.patch) not in (0, PATCH.size**2):
        raise InputError(
            f"a hand's patch has {len(message.patch)} values; give {PATCH.size}x{PATCH.size} or"
            " none"
        )
    return (
        np.frombuffer(message.patch, np.float32).reshape(PATCH.size, -1) if message.patch else None
    )


def read_hand(message: msg.Hand) -> Hand:
    position = xyz(message.position)
    owner = None if message.skeleton.track_id == NO_TRACK else read_skeleton(message.skeleton)
    return Hand(
        position, message.confidence, message.resolution, message.side, owner, read_patch(message)
    )


def pose_message(hand: Hand, verdict: Verdict) -> msg.HandPose:
    return msg.HandPose(
        label=verdict.label or "",
        confidence=verdict.confidence,
        accepted=verdict.accepted,
        position=point_message(hand.position),
        side=hand.side,
        track_id=hand.track_id,
    )


def gesture_message(header: Header, gesture: Gesture) -> msg.Gesture:
    return msg.Gesture(
        header=header,
        task=gesture.task,
        label=gesture.label,
        confidence=gesture.confidence,
        start=time_message(gesture.start),
        end=time_message(gesture.end),
        position=point_message(gesture.position),
        side=gesture.side,
        track_id=gesture.track_id,
        released=gesture.released,
        release_reason=gesture.release_reason,
        person=gesture.person,
        person_confidence=gesture.person_confidence,
    )


def read_gesture(message: msg.Gesture) -> Gesture:
    values = {field.name: getattr(message, field.name) for field in fields(Gesture)}
    values |= {key: join_stamp(values[key].sec, values[key].nanosec) for key in ("start", "end")}
    values["position"] = xyz(message.position)
    return Gesture(**values)
