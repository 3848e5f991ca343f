"""Putting an estimated hand on the surface that the camera sees there.

A hand is a few pixels to the joints network, which tends to leave it short of its true reach.
"""

import math

import numpy as np

from depth_recognition.kernels import kernel
from depth_recognition.sensing.frames import MILLIMETRE, DepthFrame
from depth_recognition.sensing.skeleton import JOINT, SIDES

_ARMS = [[JOINT[f"{side}_{joint}"] for joint in ("elbow", "wrist", "hand")] for side in SIDES]
_RADIUS, _IN_FRONT, _BEHIND = 0.07, 0.25, 0.08
_THICKNESS, _UNDER_THE_SKIN = 0.05, 0.03
_WRIST_FOLLOWS = 0.7
_PROBABLY_HIDDEN = 0.15  # with less confidence than this, the surface is not the hand's
_STRIDE, _STRIDES, _AHEAD = 0.04, 6, 0.075  # metres, how many, and metres around each that are seen
_LONGEST_FOREARM = 0.65  # to the palm, as a share of neck to pelvis
_PALM = 0.5  # of the way from the network's hand to the arm's end


def snap_hands(coarse: DepthFrame, joints: np.ndarray, confidence: np.ndarray) -> np.ndarray:
    camera, joints = coarse.intrinsics, joints.copy()
    lens = camera.fx, camera.fy, camera.cx, camera.cy
    longest = _LONGEST_FOREARM * math.dist(joints[JOINT["neck"]], joints[JOINT["pelvis"]])
    for elbow, wrist, hand in _ARMS:
        if confidence[hand] > _PROBABLY_HIDDEN:
            shift = _to_surface(coarse.depth, joints[hand], *lens)
            joints[hand] += shift
            joints[wrist] += _WRIST_FOLLOWS * shift
            end = _end_of_arm(coarse.depth, joints[elbow], joints[hand], longest, *lens)
            joints[hand] += _PALM * (end - joints[hand])
    return joints


@kernel()
def _to_surface(
    depth: np.ndarray, point: np.ndarray, fx: float, fy: float, cx: float, cy: float
) -> np.ndarray:
    """The shift to the middle of the nearest surface around a point; zero if there is none."""
    x, y, z = point
    u, v, radius = cx + fx * x / z, cy + fy * y / z, _RADIUS * fx / max(z, 0.3)
    around, count = np.empty((int(2 * radius + 3) ** 2, 3)), 0
    for row in range(max(int(v - radius), 0), min(int(v + radius) + 1, depth.shape[0])):
        for column in range(max(int(u - radius), 0), min(int(u + radius) + 1, depth.shape[1])):
            seen = depth[row, column] * MILLIMETRE
            if (column - u) ** 2 + (row - v) ** 2 < radius**2 and max(
                z - _IN_FRONT, 0
            ) < seen < z + _BEHIND:
                around[count] = (float(column), float(row), seen)
                count += 1
    if count < 3:
        return np.zeros(3)
    front = np.sort(around[:count, 2])[count * 3 // 10]
    near = around[:count][around[:count, 2] < front + _THICKNESS]
    z = front + _UNDER_THE_SKIN
    return (
        np.array([(near[:, 0].mean() - cx) * z / fx, (near[:, 1].mean() - cy) * z / fy, z]) - point
    )


@kernel()
def _end_of_arm(
    depth: np.ndarray,
    elbow: np.ndarray,
    start: np.ndarray,
    longest: float,
    fx: float,
    fy: float,
    cx: float,
    cy: float,
) -> np.ndarray:
    """Walk over the surface, away from the elbow, until it ends or the forearm is `longest`."""
    here = start.copy()
    for _ in range(_STRIDES):
        x, y, z = here + (here - elbow) * (_STRIDE / (np.sqrt(((here - elbow) ** 2).sum()) + 1e-9))
        if z < 0.3:
            break
        u, v, radius = cx + fx * x / z, cy + fy * y / z, _AHEAD * fx / z
        total, count = np.zeros(3), 0
        for row in range(max(int(v - radius), 0), min(int(v + radius) + 2, depth.shape[0])):
            for column in range(max(int(u - radius), 0), min(int(u + radius) + 2, depth.shape[1])):
                c = depth[row, column] * MILLIMETRE + _UNDER_THE_SKIN
                a, b = (column - cx) * c / fx, (row - cy) * c / fy
                if (a - x) ** 2 + (b - y) ** 2 + (c - z) ** 2 < _AHEAD**2:
                    total[0] += a
                    total[1] += b
                    total[2] += c
                    count += 1
        if count < 3 or ((total / count - elbow) ** 2).sum() > longest**2:
            break
        here = total / count
    return here
