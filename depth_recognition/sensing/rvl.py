"""RVL: runs of zeros, and differences in numbers of variable length."""

import struct

import numpy as np

from depth_recognition.errors import InputError
from depth_recognition.kernels import kernel
from depth_recognition.sensing.frames import check_image_size


def decode_rvl(payload: bytes) -> np.ndarray:
    if len(payload) >= 8:
        width, height = struct.unpack_from("<II", payload)
        check_image_size(width, height)
        depth = np.zeros(width * height, np.uint16)
        if _unpack_rvl(np.frombuffer(payload, "<u4", len(payload) // 4 - 2, 8), depth):
            return depth.reshape(height, width)
    raise InputError("the RVL depth image is damaged or cut short; check its publisher")


@kernel()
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


@kernel()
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
