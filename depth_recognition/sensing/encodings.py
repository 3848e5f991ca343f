"""Depth from ROS messages and picture files. Any object with the message's fields will do."""

import io
import struct
import sys
import warnings
import zlib
from functools import cache
from importlib import import_module
from types import SimpleNamespace
from typing import Any

import cv2
import numpy as np

from depth_recognition.errors import InputError
from depth_recognition.sensing.cameras import CLOUD
from depth_recognition.sensing.clouds import view_of_cloud
from depth_recognition.sensing.frames import (
    FARTHEST,
    MAX_SIDE,
    MILLIMETRE,
    check_image_size,
)

_PIXEL_TYPES = {"16UC1": "u2", "mono16": "u2", "32FC1": "f4"}
_PNG, _GZIP = b"\x89PNG\r\n\x1a\n", b"\x1f\x8b"
_TIFF, _PGM = (b"II*\0", b"MM\0*"), (b"P5", b"P2")
PICTURE_SIGNATURES = (_PNG, *_TIFF, *_PGM)
ZSTD_SIGNATURE = b"\x28\xb5\x2f\xfd"
LARGEST_PICTURE = 6 * MAX_SIDE**2  # bytes; no picture of depth needs more
_DEPTH_HEADER = struct.Struct("<iff")
_ZSTD_HEADER = struct.Struct("<IIBII")  # height, width, byte order, step, the encoding's length


def decode_depth(message: Any, unit: float = 0.0) -> np.ndarray:
    """An Image, CompressedImage or organised PointCloud2 as (H, W) uint16 millimetres."""
    if is_cloud(message):
        return to_millimetres(view_of_cloud(message).depth, unit)
    raw = hasattr(message, "encoding")
    return to_millimetres(_decode_raw(message) if raw else _decode_compressed(message), unit)


def is_cloud(message: Any) -> bool:
    return hasattr(message, "point_step")


def depth_encoding(message: Any) -> str:
    """How the message holds depth, such as 16UC1; empty if it holds none."""
    try:
        decode_depth(message)
    except InputError:
        return ""
    if is_cloud(message):
        return CLOUD
    if hasattr(message, "encoding"):
        return message.encoding
    if message.format == "zstd":
        return _zstd_header(bytes(message.data))[0].encoding
    return message.format.partition(";")[0].strip()


def to_millimetres(values: np.ndarray, unit: float = 0.0) -> np.ndarray:
    """`unit` is metres a step. By default integers are millimetres, and floats are metres."""
    if values.dtype.kind != "f":
        steps = np.require(values, np.uint16, ["C", "A"])
        if unit in (0.0, MILLIMETRE):
            return steps
        values = cv2.threshold(steps, FARTHEST, 0, cv2.THRESH_TOZERO_INV)[1].astype(np.float32)
    with np.errstate(all="ignore"):
        millimetres = values * ((unit or 1.0) / MILLIMETRE) + 0.5
        # What is too far is kept, so that a wrong unit does not pass for a blind camera.
        valid = (millimetres > 0) & (millimetres < np.inf)
        return np.minimum(millimetres, FARTHEST, out=millimetres).astype(np.uint16) * valid


def zstd_library() -> Any:
    return import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")


@cache
def warm_up_decoders() -> None:
    """Load what compressed images need now, so that the first frame does not wait for it."""
    from depth_recognition.sensing.rvl import decode_rvl

    decode_rvl(struct.pack("<III", 1, 1, 1 << 28))
    import_module("PIL.TiffImagePlugin")


def decode_picture(data: bytes, name: str = "the image") -> np.ndarray:
    """A PNG, TIFF or PGM of one channel, as its own uint16 or float32 values."""
    if not data.startswith(PICTURE_SIGNATURES):
        raise InputError(f"{name} is not a PNG, TIFF or PGM; give depth in one of those")
    kind = "PNG" if data.startswith(_PNG) else "TIFF" if data.startswith(_TIFF) else "PGM"
    damaged = InputError(f"{name} is a damaged {kind}; record or copy it again")
    try:
        size = _png_size(data) if kind == "PNG" else _pillow_size(data)
    except Exception:  # Pillow's parsers have no error of their own
        raise damaged from None
    check_image_size(*size)
    try:
        image = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    except cv2.error:
        image = None
    if image is None:
        raise damaged
    if image.ndim != 2 or image.dtype not in (np.uint16, np.float32):
        raise InputError(f"{name} is a colour or 8-bit picture, not depth; give 16-bit millimetres")
    return image


def _png_size(data: bytes) -> tuple[int, int]:
    at = len(_PNG)
    while data[at + 4 : at + 8] != b"IEND":  # OpenCV would allocate whatever a chunk claims
        at += 12 + int.from_bytes(data[at : at + 4], "big")
        if at > len(data):
            raise ValueError
    return struct.unpack_from(">II", data, 16)


def _pillow_size(data: bytes) -> tuple[int, int]:
    """Only the header is read."""
    from PIL import PpmImagePlugin, TiffImagePlugin

    if data.startswith(_PGM):
        return PpmImagePlugin.PpmImageFile(io.BytesIO(data)).size
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        header = TiffImagePlugin.TiffImageFile(io.BytesIO(data))
    tiled = TiffImagePlugin.TILEWIDTH in header.tag_v2
    if tiled or MAX_SIDE < header.tag_v2.get(TiffImagePlugin.ROWSPERSTRIP, 0) < 2**32 - 1:
        raise ValueError  # OpenCV would allocate a whole tile or strip
    return header.size


def _pixel_type(image: Any) -> np.dtype:
    if image.encoding not in _PIXEL_TYPES:
        raise InputError(
            f"the image is {image.encoding}, a colour or grey picture and not depth; "
            "choose the camera's depth topic (16UC1, mono16 or 32FC1)"
        )
    check_image_size(image.width, image.height)
    return np.dtype((">" if image.is_bigendian else "<") + _PIXEL_TYPES[image.encoding])


def _decode_raw(image: Any) -> np.ndarray:
    pixel = _pixel_type(image)
    if image.step < image.width * pixel.itemsize or len(image.data) < image.step * image.height:
        raise InputError(
            f"the image has {len(image.data)} bytes in rows of {image.step}, too few for "
            f"{image.width}x{image.height} {image.encoding}; check its publisher"
        )
    shape, strides = (image.height, image.width), (image.step, pixel.itemsize)
    return np.ndarray(shape, pixel, image.data, strides=strides)


def _zstd_header(data: bytes) -> tuple[Any, int]:
    """The fields of the Image, and where its packed pixels start."""
    height, width, big, step, length = _ZSTD_HEADER.unpack_from(data.ljust(_ZSTD_HEADER.size))
    end = _ZSTD_HEADER.size + length
    encoding = data[_ZSTD_HEADER.size : end][:32].decode("ascii", "replace")
    fields = {"height": height, "width": width, "is_bigendian": big, "step": step}
    return SimpleNamespace(**fields, encoding=encoding), end


def _decode_zstd(data: bytes) -> np.ndarray:
    """Despite its name, this transport holds gzip in Jazzy, and zstd only in later releases."""
    image, start = _zstd_header(data)
    _pixel_type(image)
    zstd, most = zstd_library(), max(min(image.step * image.height, LARGEST_PICTURE), 1)
    unpacker = zlib.decompressobj(31) if data.startswith(_GZIP, start) else zstd.ZstdDecompressor()
    try:
        image.data = unpacker.decompress(data[start:], most)
    except (zlib.error, zstd.ZstdError):
        raise InputError("the zstd image is damaged; check its publisher") from None
    return _decode_raw(image)


def _decode_compressed(image: Any) -> np.ndarray:
    data, encoding = bytes(image.data), image.format.partition(";")[0].strip()
    if image.format == "zstd":
        return _decode_zstd(data)
    if data.startswith((_PNG, *_TIFF)):
        return decode_picture(data)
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
        samples = decode_picture(payload)
    if encoding != "32FC1":
        return samples
    _, scale, offset = _DEPTH_HEADER.unpack_from(data)
    with np.errstate(all="ignore"):
        return np.where(samples > 0, scale / (samples - offset), 0)
