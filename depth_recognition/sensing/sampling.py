"""Resampling depth, so that later stages see the same thing from every camera and distance."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from depth_recognition.kernels import kernel
from depth_recognition.sensing.frames import MILLIMETRE, NO_RETURN, DepthFrame, Intrinsics

_SAME_SURFACE_MM = 30
CHANNELS = 4


@dataclass(frozen=True)
class Window:
    """A square `width` metres wide and `size` pixels wide, placed at a 3D point.

    Window coordinates are metres from that point: across and down the window as seen at the
    point's depth, and along the optical axis. `roll` turns the window clockwise in the image.
    """

    width: float
    size: int

    @property
    def pixel(self) -> float:
        return self.width / self.size

    def sample(self, frame: DepthFrame, centre: np.ndarray, roll: float = 0.0) -> np.ndarray:
        """(size, size) float32 depth relative to `centre`, NaN where there is none."""
        camera, (x, y, z) = frame.intrinsics, centre.tolist()
        return _sample(
            frame.depth,
            camera.cx + camera.fx * x / z,
            camera.cy + camera.fy * y / z,
            z,
            camera.fx * self.pixel / z,
            camera.fy * self.pixel / z,
            float(roll),
            self.size,
        )

    def to_image(self, camera: Intrinsics, centre: np.ndarray, roll: float) -> np.ndarray:
        """The (2, 3) affine map from this window's pixels to the camera's."""
        linear = _turn(roll) * [[camera.fx], [camera.fy]] * (self.pixel / centre[2])
        origin = camera.project(centre) - linear.sum(axis=1) * (self.size - 1) / 2
        return np.column_stack([linear, origin])


def to_window(points: np.ndarray, centre: np.ndarray, roll: float = 0.0) -> np.ndarray:
    """(..., 3) camera points to the coordinates of a window at `centre`."""
    lateral = points[..., :2] * (centre[2] / np.maximum(points[..., 2:], 0.05)) - centre[:2]
    return np.concatenate([lateral @ _turn(roll), points[..., 2:] - centre[2]], axis=-1)


def from_window(offsets: np.ndarray, centre: np.ndarray, roll: float = 0.0) -> np.ndarray:
    """The inverse of `to_window`."""
    z = np.maximum(offsets[..., 2:] + centre[2], 0.05)
    lateral = offsets[..., :2] @ _turn(roll).T + centre[:2]
    return np.concatenate([lateral * (z / centre[2]), z], axis=-1)


def _turn(roll: float) -> np.ndarray:
    cos, sin = math.cos(roll), math.sin(roll)
    return np.array([[cos, -sin], [sin, cos]])


@kernel(error_model="numpy")
def _sample(
    depth: np.ndarray,
    u: float,
    v: float,
    z: float,
    step_u: float,
    step_v: float,
    roll: float,
    size: int,
) -> np.ndarray:
    """Bilinear inside a surface and nearest at its edges, so no depth is invented between two."""
    height, width = depth.shape
    pixels, out = depth.reshape(-1), np.full((size, size), np.nan, np.float32)
    cos, sin, middle = math.cos(roll), math.sin(roll), (size - 1) / 2
    # Positions are in 1/65536 pixels, and indices unsigned: both keep the loop short.
    one, next_column, next_row = 1 << 16, np.uint64(1), np.uint64(width)
    dx, dy = int(cos * step_u * one), int(sin * step_v * one)
    for row in range(size):
        x = int((u - (cos * middle + sin * (row - middle)) * step_u) * one) - dx
        y = int((v - (sin * middle - cos * (row - middle)) * step_v) * one) - dy
        for column in range(size):
            x, y = x + dx, y + dy
            if not (0 <= x < (width - 1) * one and 0 <= y < (height - 1) * one):
                continue
            at = np.uint64((y >> 16) * width + (x >> 16))
            a, b = np.int64(pixels[at]), np.int64(pixels[at + next_column])
            c, d = np.int64(pixels[at + next_row]), np.int64(pixels[at + next_row + next_column])
            s, t = x & (one - 1), y & (one - 1)
            if max(max(a, b), max(c, d)) - min(min(a, b), min(c, d)) >= _SAME_SURFACE_MM:
                s, t = s >> 15 << 16, t >> 15 << 16
            upper, lower = a * one + (b - a) * s, c * one + (d - c) * s
            value = (upper * one + (lower - upper) * t) * 2.0**-32
            if _SAME_SURFACE_MM < value < NO_RETURN - _SAME_SURFACE_MM:
                out[row, column] = value * MILLIMETRE - z
    return out


def plain_surface_channels(patches: np.ndarray, reach: float, step: float) -> np.ndarray:
    """What the networks see: (N, H, W) relative depths to (N, 4, H, W).

    The channels are presence (1 within `reach` of zero, -1 in front, 0 behind or missing), depth,
    and its two gradients, which saturate at `step`. Treating a hole as background makes a
    sensor's shadows, a removed background and a far wall look alike.
    """
    count, height, width = patches.shape
    out = np.zeros((count, CHANNELS, height * width), np.float32)
    far, gain, one = np.float32(reach), np.float32(1 / step), np.float32(1)
    for n in range(count):
        solid = np.maximum(np.fmin(patches[n].ravel(), far), -far)
        out[n, 0] = (solid < far) * one - (solid == -far) * (one + one)
        out[n, 1] = (solid < far) * solid * np.float32(2 / reach)
        out[n, 2, :-1] = np.minimum(np.maximum((solid[1:] - solid[:-1]) * gain, -one), one)
        out[n, 3, :-width] = np.minimum(
            np.maximum((solid[width:] - solid[:-width]) * gain, -one), one
        )
    channels = out.reshape(count, CHANNELS, height, width)
    channels[:, 2:, -1] = channels[:, 2:, :, -1] = 0
    return channels


# The gesture classifier runs it uncompiled, and so needs no numba.
surface_channels = kernel()(plain_surface_channels)
