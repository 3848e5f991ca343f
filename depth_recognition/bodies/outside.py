"""Other trackers' skeletons, in our joint names. Messages are read by their fields alone."""

import re
from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np

from depth_recognition.errors import InputError
from depth_recognition.sensing.frames import MILLIMETRE, DepthFrame
from depth_recognition.sensing.skeleton import JOINT, MIRRORED_JOINTS, SIDES, Skeleton
from depth_recognition.sensing.stamps import header_seconds
from depth_recognition.sensing.transforms import xyz


def _order(trunk: dict[str, int], **limbs: tuple[int, int]) -> dict[str, int]:
    """Each limb joint is given as its (left, right) indices."""
    return trunk | {
        f"{side}_{joint}": index
        for joint, indices in limbs.items()
        for side, index in zip(SIDES, indices, strict=True)
    }


_AZURE_32 = _order(
    {"pelvis": 0, "spine": 1, "neck": 3, "head": 26},
    shoulder=(5, 12), elbow=(6, 13), wrist=(7, 14), hand=(8, 15),
    hip=(18, 22), knee=(19, 23), ankle=(20, 24), foot=(21, 25),
)  # fmt: skip
_AZURE_26 = _order(
    {"pelvis": 0, "spine": 1, "neck": 3, "head": 20},
    shoulder=(5, 9), elbow=(6, 10), wrist=(7, 11),
    hip=(12, 16), knee=(13, 17), ankle=(14, 18), foot=(15, 19),
)  # fmt: skip
_ZED_18 = _order(
    {"head": 0, "neck": 1},
    shoulder=(5, 2), elbow=(6, 3), wrist=(7, 4),
    hip=(11, 8), knee=(12, 9), ankle=(13, 10),
)  # fmt: skip
_ZED_38 = _order(
    {"pelvis": 0, "spine": 2, "neck": 4, "head": 5},
    shoulder=(12, 13), elbow=(14, 15), wrist=(16, 17), hand=(32, 33),
    hip=(18, 19), knee=(20, 21), ankle=(22, 23), foot=(24, 25),
)  # fmt: skip
_AZURE_ORDERS, _ZED_ORDERS = {32: _AZURE_32, 26: _AZURE_26}, {0: _ZED_18, 1: _AZURE_32, 2: _ZED_38}
_ZED_HIDDEN_OR_GONE = (2, 3)
_TF_JOINT = re.compile(
    r"/?(head|neck|torso|(?:left|right)_(?:shoulder|elbow|hand|hip|knee|foot))_(\d+)"
)
_TF_JOINT_COUNT, _TF_FRESH = 15, 0.2
# What a joint is worth when the depth image shows it, hides it, or sees through it.
_SEEN, _HIDDEN, _CONTRADICTED = 0.9, 0.4, 0.1
_INSIDE_BODY, _BEFORE_BODY = 0.2, 0.1

Joints = dict[str, np.ndarray]
People = dict[int, Joints]


def azure_people(marker_array: Any) -> People:
    markers: dict[int, dict[int, np.ndarray]] = defaultdict(dict)
    for marker in marker_array.markers:
        markers[marker.id // 100][marker.id % 100] = xyz(marker.pose.position)
    people = {}
    for body, points in markers.items():
        if len(points) not in _AZURE_ORDERS or max(points) >= len(points):
            raise InputError(
                f"a body has {len(points)} markers where Azure Kinect's have 32 or 26; "
                "give its /body_tracking_data as skeletons:="
            )
        people[body] = {name: points[index] for name, index in _AZURE_ORDERS[len(points)].items()}
    return people


def zed_people(objects_stamped: Any) -> People:
    people: People = {}
    for body in objects_stamped.objects:
        if not body.skeleton_available or body.tracking_state in _ZED_HIDDEN_OR_GONE:
            continue
        if body.body_format not in _ZED_ORDERS:
            raise InputError(
                f"ZED body format {body.body_format} is unknown; set 18, 34 or 38 joints"
            )
        points = body.skeleton_3d.keypoints
        # With the ZED's own tracking off, every body has the id -1.
        key = body.label_id if body.label_id >= 0 else len(people)
        people[key] = {
            name: np.array(points[i].kp, float) for name, i in _ZED_ORDERS[body.body_format].items()
        }
    return people


class TfPeople:
    """Gathers the `head_1`, `left_hand_1`, ... frames that OpenNI trackers send one at a time."""

    def __init__(self) -> None:
        self._partial: People = defaultdict(dict)
        self._whole: dict[int, tuple[float, Joints]] = {}

    def add(self, transform: Any) -> People | None:
        """Everyone in view, if this transform completes someone."""
        if not (match := _TF_JOINT.fullmatch(transform.child_frame_id)):
            return None
        name, user = match[1].replace("torso", "spine"), int(match[2])
        joints, point = self._partial.pop(user, {}), xyz(transform.transform.translation)
        if name in joints:  # the next round has begun, so this tracker sends fewer joints
            self._partial[user] = {name: point}
        elif len(joints := joints | {name: point}) < _TF_JOINT_COUNT:
            self._partial[user] = joints
            return None
        stamp = header_seconds(transform.header)
        self._whole[user] = stamp, joints
        self._whole = {
            key: seen for key, seen in self._whole.items() if abs(stamp - seen[0]) < _TF_FRESH
        }
        return {key: joints for key, (_, joints) in self._whole.items()}


def as_skeleton(body_id: int, joints: Joints, faces_camera: bool = False) -> Skeleton:
    """From optical-frame joints. Trackers that only follow people from the front disagree on
    which side is left, so with `faces_camera` the shoulders decide."""
    skeleton = Skeleton.from_named(body_id + 1, list(joints), np.array(list(joints.values())))
    if np.isnan(skeleton["pelvis"]).any():
        skeleton.joints[JOINT["pelvis"]] = (skeleton["left_hip"] + skeleton["right_hip"]) / 2
    if faces_camera and skeleton["left_shoulder"][0] < skeleton["right_shoulder"][0]:
        return replace(skeleton, joints=skeleton.joints[MIRRORED_JOINTS])
    return skeleton


def checked_against(frame: DepthFrame, skeleton: Skeleton) -> Skeleton:
    """These trackers send no confidence, so each joint's is graded by the depth around it."""
    confidence = np.zeros(len(skeleton.joints))
    for index in np.flatnonzero(skeleton.joints[:, 2] > 0.1):
        joint = skeleton.joints[index]
        pixel, reach = frame.intrinsics.project(joint), 0.04 * frame.intrinsics.fx / joint[2] + 1
        left, top, right, bottom = np.clip([*(pixel - reach), *(pixel + reach)], 0, 1e5).astype(int)
        around = frame.depth[top:bottom, left:right]
        behind = joint[2] - around[around > 0] * MILLIMETRE
        if ((behind > -_BEFORE_BODY) & (behind < _INSIDE_BODY)).any():
            confidence[index] = _SEEN
        else:
            confidence[index] = _CONTRADICTED if len(behind) and behind.max() < 0 else _HIDDEN
    return replace(skeleton, confidence=confidence)
