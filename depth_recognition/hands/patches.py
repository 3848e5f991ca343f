"""Cutting a hand out of a frame at a fixed metric size, and which way its finger points."""

import numpy as np

from depth_recognition.h3df.orientation import warped
from depth_recognition.h3df.regions import HAND_PATCH
from depth_recognition.kernels import kernel
from depth_recognition.sensing.frames import DepthFrame
from depth_recognition.sensing.sampling import (
    Window,
    from_window,
    plain_surface_channels,
    surface_channels,
)

PATCH = HAND_PATCH
LOCATOR_WINDOW = Window(width=0.44, size=32)
WRIST_MARGIN = 0.02
_BALL_RADIUS = 0.15
_RIM = 0.012
_JUMP = 0.02
_PACKED_UNIT, _ABSENT = 1e-4, np.iinfo(np.int16).max
_TIP, _FINGER = 0.025, 0.05  # metres from the end of the finger
_DEPTH_TRUST = 0.5  # stray pixels lie along the line of sight


def packed(patches: np.ndarray) -> np.ndarray:
    """For storage: int16 tenths of a millimetre."""
    return (
        np.nan_to_num(np.clip(patches, -3, 3) / _PACKED_UNIT, nan=_ABSENT).round().astype(np.int16)
    )


def unpacked(patches: np.ndarray) -> np.ndarray:
    return np.where(patches == _ABSENT, np.float32("nan"), patches * np.float32(_PACKED_UNIT))


def locator_input(windows: np.ndarray) -> np.ndarray:
    return surface_channels(windows, 0.25, 0.04)


def shape_input(patches: np.ndarray) -> np.ndarray:
    return plain_surface_channels(patches, _BALL_RADIUS, 0.008)


def cut_hand(frame: DepthFrame, palm: np.ndarray, wrist: np.ndarray, arm: np.ndarray) -> np.ndarray:
    """The hand alone as a `PATCH`: float32 metres behind `palm`, NaN elsewhere.

    `wrist` is in the patch's window coordinates; `arm` points from it into the forearm.
    """
    patch = PATCH.sample(frame, palm, frame.roll)
    normal = arm / max(float(np.linalg.norm(arm)), 1e-6)
    _keep_hand(patch, PATCH.pixel, normal, float(normal @ wrist) + WRIST_MARGIN)
    return patch


def moved(patch: np.ndarray, roll: float, scale: float, shift: np.ndarray) -> np.ndarray:
    """The patch of the same hand turned clockwise, scaled, then shifted by a 3D offset."""
    pixels = (shift[0] / PATCH.pixel, shift[1] / PATCH.pixel)
    return warped(patch, PATCH.size, roll, scale, pixels) * np.float32(scale) + np.float32(shift[2])


@kernel()
def _keep_hand(patch: np.ndarray, pixel: float, normal: np.ndarray, cut: float) -> None:
    """Blank the forearm, flying pixels, and surfaces that enter a hand-sized ball."""
    size = len(patch)
    middle, stride = (size - 1) / 2, size + 2
    z, radius = np.full(stride * stride, np.nan, np.float32), np.empty(stride * stride, np.float32)
    for row in range(size):
        for column in range(size):
            x, y, depth = (column - middle) * pixel, (row - middle) * pixel, patch[row, column]
            squared = x * x + y * y + depth * depth
            if (
                squared < _BALL_RADIUS**2
                and x * normal[0] + y * normal[1] + depth * normal[2] < cut
            ):
                at = (row + 1) * stride + column + 1
                z[at], radius[at] = depth, squared
    patch[:] = np.nan
    queue, depths = np.empty(size * size, np.int32), np.empty(size * size, np.float32)
    for seed in range(len(z)):
        if np.isnan(z[seed]):
            continue
        queue[0], depths[0], z[seed] = seed, z[seed], np.nan
        done, count, nearest, farthest = 0, 1, np.inf, 0.0
        while done < count:
            at, depth = queue[done], depths[done]
            done += 1
            nearest, farthest = min(nearest, radius[at]), max(farthest, radius[at])
            for neighbour in (at - 1, at + 1, at - stride, at + stride):
                if abs(z[neighbour] - depth) < _JUMP:
                    queue[count], depths[count], z[neighbour] = neighbour, z[neighbour], np.nan
                    count += 1
        holds_palm, enclosed = nearest < 0.05**2, farthest < (_BALL_RADIUS - _RIM) ** 2
        if count >= 20 and (holds_palm or (enclosed and nearest < 0.1**2)):
            for i in range(count):
                patch[queue[i] // stride - 1, queue[i] % stride - 1] = depths[i]


def finger_direction(
    patch: np.ndarray, palm: np.ndarray, wrist: np.ndarray, roll: float
) -> np.ndarray:
    """A unit vector in the optical frame, along whatever reaches farthest from the wrist."""
    along = from_window(0.01 * _along_finger(patch, PATCH.pixel, wrist), palm, roll) - palm
    return along / (np.sqrt(along @ along) + 1e-9)


@kernel()
def _along_finger(patch: np.ndarray, pixel: float, wrist: np.ndarray) -> np.ndarray:
    """The finger's own line is noisy and the line from the palm is biased, so it is both."""
    points, count, end, farthest = np.empty((patch.size, 3)), 0, 0, -1.0
    middle = (len(patch) - 1) / 2
    for row in range(len(patch)):
        for column in range(len(patch)):
            z = patch[row, column]
            if not np.isnan(z):
                points[count] = (column - middle) * pixel, (row - middle) * pixel, np.float64(z)
                reach = _apart(points[count], wrist)
                if reach > farthest:
                    end, farthest = count, reach
                count += 1
    sums, counts = np.zeros((2, 3)), np.full(2, 1e-9)
    for index in range(count):
        distance = _apart(points[index], points[end])
        for part in range(2):
            if distance < (_FINGER if part else _TIP):
                counts[part] += 1
                for axis in range(3):
                    sums[part, axis] += points[index, axis]
    tip = sums[0] / counts[0]
    finger = tip - sums[1] / counts[1]
    return tip / np.sqrt((tip**2).sum() + 1e-12) + finger / np.sqrt((finger**2).sum() + 1e-12)


@kernel(forceinline=True)
def _apart(a: np.ndarray, b: np.ndarray) -> float:
    return np.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 + (_DEPTH_TRUST * (a[2] - b[2])) ** 2)
