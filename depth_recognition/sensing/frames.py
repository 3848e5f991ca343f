"""A depth image and the camera that took it."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import ArrayLike

from depth_recognition.errors import InputError

MAX_SIDE = 4096
MILLIMETRE = 0.001
NO_RETURN = 65535  # like 0, it marks a pixel with no depth
FARTHEST = NO_RETURN - 1  # stands for every greater depth too
COARSE_FOCAL = 143.0
_COARSE_MAX_SIDE = 384
_AROUND, _MOST_EDGES, _RIM = (9, 9), 22, np.ones((5, 5), np.uint8)  # in the coarse view


def check_image_size(width: int, height: int) -> None:
    if not (0 < width <= MAX_SIDE and 0 < height <= MAX_SIDE):
        raise InputError(f"the image is {width}x{height}; each side must be 1 to {MAX_SIDE} pixels")


@dataclass(frozen=True)
class Intrinsics:
    """A pinhole camera, in pixels. Points are metres: x right, y down, z forward."""

    fx: float
    fy: float
    cx: float
    cy: float

    def __post_init__(self) -> None:
        values = (self.fx, self.fy, self.cx, self.cy)
        for name, value in zip(("fx", "fy", "cx", "cy"), values, strict=True):
            object.__setattr__(self, name, float(value))
        if not all(map(math.isfinite, values)) or min(self.fx, self.fy) < 10:
            raise InputError(
                f"the intrinsics {values} describe no camera; calibrate it, "
                "or give fx,fy,cx,cy in pixels"
            )

    @classmethod
    def parse(cls, text: str) -> Intrinsics:
        try:
            fx, fy, cx, cy = map(float, text.strip("[]() ").replace(",", " ").split())
        except ValueError:
            raise InputError(f"cannot read the intrinsics {text!r}; give fx,fy,cx,cy") from None
        return cls(fx, fy, cx, cy)

    @property
    def matrix(self) -> np.ndarray:
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]], float)

    def project(self, points: ArrayLike) -> np.ndarray:
        """(..., 3) points to (..., 2) pixels."""
        points = np.asarray(points)
        return points[..., :2] / points[..., 2:] * (self.fx, self.fy) + (self.cx, self.cy)

    def unproject(self, pixels: ArrayLike, depth: ArrayLike) -> np.ndarray:
        """(..., 2) pixels at (...) depths to (..., 3) points."""
        z = np.asarray(depth, float)[..., None]
        rays = (np.asarray(pixels) - (self.cx, self.cy)) / (self.fx, self.fy)
        return np.concatenate([rays * z, z], axis=-1)

    def scaled(self, across: float, down: float) -> Intrinsics:
        """The same camera after its image is resized by these factors."""
        return Intrinsics(
            self.fx * across,
            self.fy * down,
            (self.cx + 0.5) * across - 0.5,
            (self.cy + 0.5) * down - 0.5,
        )


@dataclass(frozen=True, eq=False)
class DepthFrame:
    """`depth` is (H, W) uint16 millimetres along the optical axis; `stamp` is seconds.

    `roll` is how far the world is turned clockwise in the image, in radians.
    """

    depth: np.ndarray
    intrinsics: Intrinsics
    stamp: float = 0.0
    roll: float = 0.0

    def __post_init__(self) -> None:
        if not isinstance(self.intrinsics, Intrinsics):
            raise InputError(
                f"the camera is {self.intrinsics!r:.60}; give Intrinsics(fx, fy, cx, cy)"
            )
        if self.depth.ndim != 2 or self.depth.dtype != np.uint16:
            raise InputError(
                f"the image is {self.depth.dtype} of shape {self.depth.shape}; "
                "give one channel of uint16 millimetres"
            )
        check_image_size(*self.depth.shape[::-1])
        # One memory layout means one compiled version of each kernel.
        view = np.ascontiguousarray(self.depth).view()
        view.flags.writeable = False
        object.__setattr__(self, "depth", view)

    @cached_property
    def coarse(self) -> DepthFrame:
        """The frame at a focal length of `COARSE_FOCAL`: about 160x120 for a 60 degree lens."""
        camera, (height, width) = self.intrinsics, self.depth.shape
        columns = min(max(round(width * COARSE_FOCAL / camera.fx), 1), _COARSE_MAX_SIDE)
        rows = min(max(round(height * COARSE_FOCAL / camera.fy), 1), _COARSE_MAX_SIDE)
        depth = cv2.resize(self.depth, (columns, rows), interpolation=cv2.INTER_NEAREST_EXACT)
        depth[depth == NO_RETURN] = 0
        camera = camera.scaled(columns / width, rows / height)
        return DepthFrame(_without_patches(depth), camera, self.stamp, self.roll)


def _without_patches(depth: np.ndarray) -> np.ndarray:
    """Where holes are ragged, as on dark cloth, their rims take the nearest surface around them.

    Shadows and the gaps between limbs have too few edges to count.
    """
    holes = (depth == 0).view(np.uint8)
    edges = np.zeros_like(holes)
    edges[1:, 1:] = (holes[1:, 1:] ^ holes[:-1, 1:]) + (holes[1:, 1:] ^ holes[1:, :-1])
    ragged = holes & (cv2.boxFilter(edges, -1, _AROUND, normalize=False) > _MOST_EDGES)
    if not ragged.any():
        return depth
    ragged &= cv2.morphologyEx(1 - holes, cv2.MORPH_CLOSE, _RIM)
    return cv2.copyTo(cv2.erode(depth - np.uint16(1), _RIM) + np.uint16(1), ragged, depth)


BLANK = DepthFrame(np.zeros((16, 16), np.uint16), Intrinsics(100.0, 100.0, 8.0, 8.0))
