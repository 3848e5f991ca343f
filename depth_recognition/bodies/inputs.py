"""What the two body networks are shown and where they look, in training and in use."""

import math
from typing import NamedTuple

import numpy as np

from depth_recognition.kernels import kernel
from depth_recognition.models.network import Network, sigmoid
from depth_recognition.sensing.frames import MILLIMETRE, DepthFrame
from depth_recognition.sensing.sampling import CHANNELS, Window, surface_channels
from depth_recognition.sensing.skeleton import JOINT
from depth_recognition.sensing.transforms import roll_of

BODY_WINDOW = Window(width=2.4, size=96)
BODY_REACH = 1.0  # metres before and behind the window's centre
MASK_SIZE = BODY_WINDOW.size // 2
DETECTOR_STRIDE = 8
_PADDED_TO = 16
_SAME_TRUNK = 0.27
_UPPER = [JOINT[name] for name in ("head", "neck")]
_LOWER = [JOINT[name] for name in ("pelvis", "left_knee", "right_knee")]


class Trunk(NamedTuple):
    centre: np.ndarray
    confidence: float
    roll: float | None = None  # of a window that suits someone who is lying


def body_input(windows: np.ndarray) -> np.ndarray:
    return surface_channels(windows, BODY_REACH, 0.08)


def body_roll(joints: np.ndarray) -> float:
    """The roll of the window in which this person's head is at the top."""
    rays = joints[:, :2] / np.maximum(joints[:, 2:], 0.3)
    across, down = rays[_LOWER].mean(axis=0) - rays[_UPPER].mean(axis=0)
    return math.atan2(-across, down)


@kernel()
def detector_input(depth: np.ndarray) -> np.ndarray:
    """A coarse view as (4, H, W), padded: validity, nearness, and relative gradients."""
    height, width = depth.shape
    rows, columns = -(-height // _PADDED_TO) * _PADDED_TO, -(-width // _PADDED_TO) * _PADDED_TO
    out = np.zeros((CHANNELS, rows, columns), np.float32)
    one, far, gain = np.float32(1), np.float32(7000), np.float32(1 / 120)
    z = np.empty((height, width), np.float32)
    for row in range(height):
        for column in range(width):
            seen = 0 < depth[row, column] < far
            z[row, column] = here = np.float32(depth[row, column]) if seen else far
            out[0, row, column] = seen
            out[1, row, column] = np.float32(8000) / (here + np.float32(1000)) - one
    for row in range(height - 1):
        for column in range(width - 1):
            across, down = z[row, column + 1] - z[row, column], z[row + 1, column] - z[row, column]
            out[2, row, column] = across * gain / (one + abs(across * gain))
            out[3, row, column] = down * gain / (one + abs(down * gain))
    return out


def trunks_in(
    coarse: DepthFrame, down: np.ndarray, detector: Network, least_logit: float
) -> list[Trunk]:
    """The detector's votes, gathered; the surest first."""
    turns = round(roll_of(down) / (math.pi / 2)) % 4
    upright = np.ascontiguousarray(np.rot90(coarse.depth, turns))
    ((cells,),) = detector(detector_input(DepthFrame(upright, coarse.intrinsics).depth)[None])
    rows, columns = np.nonzero(cells[0] > least_logit)
    logits, across, below, log_depth = cells[:, rows, columns].astype(float)
    u, v = (DETECTOR_STRIDE * (cell + 0.5) - 0.5 for cell in (columns + across, rows + below))
    height, width = upright.shape
    for _ in range(turns):
        u, v, height, width = height - 1 - v, u, width, height
    pixels = np.column_stack([u, v])
    votes, weights = coarse.intrinsics.unproject(pixels, np.exp(log_depth)), sigmoid(logits)
    trunks = []
    while weights.any():
        best = weights.argmax()
        # Votes agree on direction far better than on depth.
        sideways = np.hypot(*(pixels - pixels[best]).T) * votes[best, 2] / coarse.intrinsics.fx
        agreeing = weights * (
            np.hypot(sideways, 0.4 * (votes[:, 2] - votes[best, 2])) < _SAME_TRUNK
        )
        trunks.append(
            Trunk(onto_surface(coarse, agreeing @ votes / agreeing.sum()), float(weights[best]))
        )
        weights = weights - agreeing
    return trunks


def onto_surface(coarse: DepthFrame, point: np.ndarray) -> np.ndarray:
    """Slide a point of roughly known depth along its ray to the surface that is there."""
    camera, (x, y, z) = coarse.intrinsics, point.tolist()
    u, v = camera.cx + camera.fx * x / z, camera.cy + camera.fy * y / z
    return point * (_surface_depth(coarse.depth, u, v, z, 0.15 * camera.fx / z) / z)


@kernel()
def _surface_depth(depth: np.ndarray, u: float, v: float, z: float, radius: float) -> float:
    near, count = np.empty(49), 0
    for down in range(-3, 4):
        for across in range(-3, 4):
            x, y = int(u + 0.5 + across * radius / 3), int(v + 0.5 + down * radius / 3)
            if 0 <= x < depth.shape[1] and 0 <= y < depth.shape[0] and depth[y, x]:
                near[count] = depth[y, x] * MILLIMETRE
                count += abs(near[count] - z) < 0.22 + 0.08 * z
    return np.median(near[:count]) if count > 3 else z
