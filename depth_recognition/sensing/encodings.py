"""Depth and intrinsics from ROS messages. Any object with the message's fields will do."""

import math
import struct
from typing import Any

import cv2
import numpy as np
from numba import njit

from depth_recognition.errors import InputError
from depth_recognition.sensing.frames import MILLIMETRE, NO_RETURN, Intrinsics, check_image_size

_PIXEL_TYPES = {"16UC1": "u2", "mono16": "u2", "32FC1": "f4"}
_PNG = b"\x89PNG\r\n\x1a\n"
_DEPTH_HEADER = struct.Struct("<iff")


def decode_depth(message: Any) -> np.ndarray:
    """An Image or CompressedImage as (H, W) uint16 millimetres."""
    return _decode_raw(message) if hasattr(message, "encoding") else _decode_compressed(message)


def metres_to_millimetres(metres: np.ndarray) -> np.ndarray:
    in_range = (metres > 0) & (metres < (NO_RETURN - 1) * MILLIMETRE)
    return (np.where(in_range, metres, 0) * 1000 + 0.5).astype(np.uint16)


def decode_png(data: bytes, name: str = "the image") -> np.ndarray:
    if len(data) < 24 or not data.startswith(_PNG):
        raise InputError(f"{name} is not a PNG; use raw depth, compressedDepth or 16-bit PNGs")
    check_image_size(*struct.unpack_from(">II", data, 16))
    image = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    if image is None:
        raise InputError(f"{name} is a damaged PNG; record or copy it again")
    if image.ndim != 2 or image.dtype != np.uint16:
        raise InputError(f"{name} is a colour or 8-bit picture, not depth; give 16-bit millimetres")
    return image


def camera_intrinsics(info: Any, width: int, height: int) -> Intrinsics:
    """A CameraInfo's intrinsics for an image of this size, which may have been decimated."""
    k = info.k if hasattr(info, "k") else info.K
    intrinsics = Intrinsics(float(k[0]), float(k[4]), float(k[2]), float(k[5]))
    if (info.width, info.height) == (width, height) or not info.width * info.height:
        return intrinsics
    if not math.isclose(width / info.width, height / info.height, rel_tol=0.03):
        raise InputError(
            f"the CameraInfo is for {info.width}x{info.height} but the depth is {width}x{height}; "
            "use the depth image's own CameraInfo, or give its intrinsics"
        )
    return intrinsics.scaled(width / info.width, height / info.height)


def _decode_raw(image: Any) -> np.ndarray:
    if image.encoding not in _PIXEL_TYPES:
        raise InputError(
            f"the image is {image.encoding}, a colour or grey picture and not depth; "
            "choose the camera's depth topic (16UC1, mono16 or 32FC1)"
        )
    check_image_size(image.width, image.height)
    pixel = np.dtype((">" if image.is_bigendian else "<") + _PIXEL_TYPES[image.encoding])
    if image.step < image.width * pixel.itemsize or len(image.data) < image.step * image.height:
        raise InputError(
            f"the image has {len(image.data)} bytes in rows of {image.step}, too few for "
            f"{image.width}x{image.height} {image.encoding}; check its publisher"
        )
    shape, strides = (image.height, image.width), (image.step, pixel.itemsize)
    pixels: np.ndarray = np.ndarray(shape, pixel, image.data, strides=strides)
    return (
        metres_to_millimetres(pixels)
        if pixel.kind == "f"
        else np.require(pixels, np.uint16, ["C", "A"])
    )


def _decode_compressed(image: Any) -> np.ndarray:
    data, encoding = bytes(image.data), image.format.partition(";")[0].strip()
    if data.startswith(_PNG):
        return decode_png(data)
    if "compressedDepth" not in image.format and not data.startswith(_PNG, _DEPTH_HEADER.size):
        raise InputError(
            f"the image is '{image.format}', which does not hold depth; "
            "choose the raw depth topic or its /compressedDepth"
        )
    payload = data[_DEPTH_HEADER.size :]
    samples = _decode_rvl(payload) if image.format.strip().endswith("rvl") else decode_png(payload)
    if encoding != "32FC1":
        return samples
    _, scale, offset = _DEPTH_HEADER.unpack_from(data)
    with np.errstate(all="ignore"):
        return metres_to_millimetres(np.where(samples > 0, scale / (samples - offset), 0))


def _decode_rvl(payload: bytes) -> np.ndarray:
    if len(payload) >= 8:
        width, height = struct.unpack_from("<II", payload)
        check_image_size(width, height)
        depth = np.zeros(width * height, np.uint16)
        if _unpack_rvl(np.frombuffer(payload, "<u4", len(payload) // 4 - 2, 8), depth):
            return depth.reshape(height, width)
    raise InputError("the RVL depth image is damaged or cut short; check its publisher")


@njit(cache=True)
def _next_number(words: np.ndarray, nibble: int) -> tuple[int, int]:
    """The variable-length number that starts at a nibble (-1 if broken), and the next nibble."""
    value = 0
    for shift in range(0, 33, 3):
        if nibble >= 8 * len(words):
            break
        bits = (words[nibble >> 3] >> (28 - 4 * (nibble & 7))) & 15
        value, nibble = value | (bits & 7) << shift, nibble + 1
        if bits < 8:
            return value, nibble
    return -1, nibble


@njit(cache=True)
def _unpack_rvl(words: np.ndarray, depth: np.ndarray) -> bool:
    at, nibble, previous = 0, 0, 0
    while at < len(depth):
        zeros, nibble = _next_number(words, nibble)
        filled, nibble = _next_number(words, nibble)
        if min(zeros, filled) < 0 or at + zeros + filled > len(depth):
            return False
        at += zeros
        for _ in range(filled):
            zigzag, nibble = _next_number(words, nibble)
            if zigzag < 0:
                return False
            previous += (zigzag >> 1) ^ -(zigzag & 1)
            depth[at] = previous
            at += 1
    return True
