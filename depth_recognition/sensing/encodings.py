"""Depth from ROS messages. Any object with the message's fields will do."""

import io
import struct
import warnings
from importlib import import_module
from typing import Any

import cv2
import numpy as np

from depth_recognition.errors import InputError
from depth_recognition.sensing.frames import MAX_SIDE, NO_RETURN, check_image_size

_PIXEL_TYPES = {"16UC1": "u2", "mono16": "u2", "32FC1": "f4"}
_PNG = b"\x89PNG\r\n\x1a\n"
_TIFF = (b"II*\0", b"MM\0*")
_DEPTH_HEADER = struct.Struct("<iff")


def decode_depth(message: Any) -> np.ndarray:
    """An Image or CompressedImage as (H, W) uint16 millimetres."""
    return _decode_raw(message) if hasattr(message, "encoding") else _decode_compressed(message)


def warm_up_decoders() -> None:
    """Load what compressed images need now, so that the first frame does not wait for it."""
    from depth_recognition.sensing.rvl import decode_rvl

    decode_rvl(struct.pack("<III", 1, 1, 1 << 28))
    import_module("PIL.TiffImagePlugin")


def metres_to_millimetres(metres: np.ndarray) -> np.ndarray:
    with np.errstate(all="ignore"):
        millimetres = metres * 1000 + 0.5
        return millimetres.astype(np.uint16) * ((millimetres > 0) & (millimetres < NO_RETURN))


def decode_png(data: bytes, name: str = "the image") -> np.ndarray:
    if len(data) < 24 or not data.startswith(_PNG):
        raise InputError(f"{name} is not a PNG; use raw depth, compressedDepth or 16-bit PNGs")
    width, height = struct.unpack_from(">II", data, 16)
    at = len(_PNG)
    while data[at + 4 : at + 8] != b"IEND":  # OpenCV would allocate whatever a chunk claims
        at += 12 + int.from_bytes(data[at : at + 4], "big")
        if at > len(data):
            raise InputError(f"{name} is a damaged PNG; record or copy it again")
    return _decode_picture(data, width, height, name, "PNG")


def _decode_tiff(data: bytes) -> np.ndarray:
    from PIL import TiffImagePlugin

    try:  # only the header, for the size
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            header = TiffImagePlugin.TiffImageFile(io.BytesIO(data))
        size, tiled = header.size, TiffImagePlugin.TILEWIDTH in header.tag_v2
        if tiled or MAX_SIDE < header.tag_v2.get(TiffImagePlugin.ROWSPERSTRIP, 0) < 2**32 - 1:
            raise ValueError  # OpenCV would allocate a whole tile or strip
    except Exception:  # Pillow's parser has no error of its own
        raise InputError("the image is a damaged TIFF; check its publisher") from None
    return _decode_picture(data, *size, "the image", "TIFF")


def _decode_picture(data: bytes, width: int, height: int, name: str, kind: str) -> np.ndarray:
    check_image_size(width, height)
    try:
        image = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    except cv2.error:
        image = None
    if image is None:
        raise InputError(f"{name} is a damaged {kind}; record or copy it again")
    if image.ndim != 2 or image.dtype != np.uint16:
        raise InputError(f"{name} is a colour or 8-bit picture, not depth; give 16-bit millimetres")
    return image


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
    if data.startswith(_TIFF):
        return _decode_tiff(data)
    if "compressedDepth" not in image.format and not data.startswith(_PNG, _DEPTH_HEADER.size):
        raise InputError(
            f"the image is '{image.format}', which does not hold depth; "
            "choose the raw depth topic or its /compressedDepth"
        )
    payload = data[_DEPTH_HEADER.size :]
    if image.format.strip().endswith("rvl"):
        from depth_recognition.sensing.rvl import decode_rvl  # nothing else here needs numba

        samples = decode_rvl(payload)
    else:
        samples = decode_png(payload)
    if encoding != "32FC1":
        return samples
    _, scale, offset = _DEPTH_HEADER.unpack_from(data)
    with np.errstate(all="ignore"):
        return metres_to_millimetres(np.where(samples > 0, scale / (samples - offset), 0))
