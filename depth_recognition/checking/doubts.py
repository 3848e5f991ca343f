"""What can be wrong with the input, and what one frame's depths and intrinsics show of that."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from depth_recognition.sensing.frames import FARTHEST, MILLIMETRE, NO_RETURN, DepthFrame

BLIND, DEPTH_UNIT, INTRINSICS, ROLL, STAMPS = CAUSES = (
    "blind",
    "depth_unit",
    "intrinsics",
    "roll",
    "stamps",
)
GIVE_UNIT = "give the depth unit in metres, as --depth-unit or depth_unit:="
_SAMPLES = 3000
_LEAST_SHARE, _LEAST_SMOOTH = 0.002, 0.25  # of all pixels; of valid neighbours
_NEAREST, _OUT_OF_REACH = 0.1, 8.0  # metres
_SHAPES = (4 / 3, 16 / 9, 16 / 10, 512 / 424, 640 / 576, 1.0)  # of cameras' images
_OFF_CENTRE = 0.15  # of a side
_NARROWEST_CAMERA = math.radians(40)


class Doubt(NamedTuple):
    """`cause` is one of `CAUSES`, and `message` names the remedy."""

    cause: str
    message: str


def judge_depths(frame: DepthFrame) -> tuple[Doubt | None, float]:
    """From a sample of the pixels: what is wrong with them, and their median in metres."""
    stride = max(round(math.sqrt(frame.depth.size / _SAMPLES)), 1)
    here, beside = (frame.depth[::stride, start::stride] for start in (0, 1))
    valid = (here > 0) & (here < NO_RETURN)
    depths = np.sort(here[valid])
    if len(depths) <= _LEAST_SHARE * here.size:
        return _blind("almost no pixel has depth; check its lens, its cable and the driver"), 0.0
    near, median, far = (float(depths[int(len(depths) * at)]) for at in (0.01, 0.5, 0.99))
    doubt = None
    if far * MILLIMETRE < _NEAREST:
        doubt = _blind(f"all that it sees is within {_NEAREST} m; uncover it, or {GIVE_UNIT}")
    elif near == FARTHEST:
        doubt = _out_of_reach("65", "0.001 if floats hold millimetres")
    elif near * MILLIMETRE > _OUT_OF_REACH:
        doubt = _out_of_reach(f"{near * MILLIMETRE:.0f}", "0.00025 for steps of 0.25 mm")
    elif _is_noise(here[:, : beside.shape[1]], beside):
        doubt = _blind("its depth is noise; check the image's encoding and byte order")
    return doubt, median * MILLIMETRE


def judge_intrinsics(frame: DepthFrame) -> Doubt | None:
    """A crop may have its principal point anywhere, but a whole image has it near the middle."""
    camera, (height, width) = frame.intrinsics, frame.depth.shape
    columns, rows = 2 * camera.cx + 1, 2 * camera.cy + 1
    shifts = abs(columns / width - 1) / 2, abs(rows / height - 1) / 2
    if not (
        max(shifts) > _OFF_CENTRE
        and min(shifts) > _OFF_CENTRE / 3
        and _is_whole(width, height, 0.01)
        and _is_whole(columns, rows, 0.06)
    ):
        return None
    return Doubt(
        INTRINSICS,
        f"the intrinsics are for an image of about {columns:.0f}x{rows:.0f}, but the depth is"
        f" {width}x{height}, so positions are wrong; correct the CameraInfo, or give --intrinsics"
        " or intrinsics:=",
    )


def is_crop(frame: DepthFrame) -> bool:
    camera, (height, width) = frame.intrinsics, frame.depth.shape
    return 2 * math.atan(max(width / camera.fx, height / camera.fy) / 2) < _NARROWEST_CAMERA


def _is_whole(width: float, height: float, tolerance: float) -> bool:
    short, long = sorted((width, height))
    return short >= 100 and any(abs(long / short / shape - 1) < tolerance for shape in _SHAPES)


def _is_noise(here: np.ndarray, beside: np.ndarray) -> bool:
    lower, higher = np.minimum(here, beside), np.maximum(here, beside)
    both = (lower > 0) & (higher < NO_RETURN)
    smooth = np.count_nonzero(both & (higher - lower <= lower >> 3))
    return bool(smooth < _LEAST_SMOOTH * np.count_nonzero(both) - 10)


def _blind(reason: str) -> Doubt:
    return Doubt(BLIND, f"the camera is blind: {reason}")


def _out_of_reach(metres: str, example: str) -> Doubt:
    return Doubt(
        DEPTH_UNIT,
        f"the camera is blind, or its unit is wrong: nothing is nearer than {metres} m;"
        f" {GIVE_UNIT}, such as {example}",
    )
