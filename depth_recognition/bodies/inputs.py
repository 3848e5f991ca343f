"""What the two body networks are shown, in training and in use."""

import numpy as np

from depth_recognition.kernels import kernel
from depth_recognition.sensing.frames import MILLIMETRE, DepthFrame
from depth_recognition.sensing.sampling import CHANNELS, Window, surface_channels

BODY_WINDOW = Window(width=2.4, size=96)
DETECTOR_STRIDE = 8
_PADDED_TO = 16


def body_input(windows: np.ndarray) -> np.ndarray:
    return surface_channels(windows, 1.0, 0.08)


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
