"""An organised point cloud as the depth image, and the camera, that it came from."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from depth_recognition.errors import InputError
from depth_recognition.sensing.frames import Intrinsics, check_image_size

OPTICAL_ENDING = "_cloud_optical"
_FLOATS = {7: "f4", 8: "f8"}  # PointField's numbers
_SAMPLES, _FEWEST = 1500, 12
_LEAST_FIT = 0.97  # the correlation of rays with pixels; a distorting lens stays above it


class CloudView(NamedTuple):
    """`intrinsics` is None if the cloud has too few points to tell."""

    depth: np.ndarray
    intrinsics: Intrinsics | None
    is_optical: bool = True

    def frame_id(self, of_cloud: str) -> str:
        """Results have optical axes, so they may not carry the name of a frame that has others."""
        return of_cloud if self.is_optical else of_cloud + OPTICAL_ENDING


def view_of_cloud(cloud: Any) -> CloudView:
    """Its axes may be optical, or x forward and z up as simulators and the ZED have them."""
    x, y, z = _coordinates(cloud)
    stride = max(round(math.sqrt(z.size / _SAMPLES)), 1)
    points = np.stack([one[::stride, ::stride] for one in (x, y, z)]).astype(float)
    rows, columns = np.nonzero(np.isfinite(points).all(axis=0) & points.any(axis=0))
    if len(rows) < _FEWEST or not (np.ptp(rows) and np.ptp(columns)):
        return CloudView(np.zeros_like(z), None)
    a, b, c = points[:, rows, columns]
    for depth, (right, down, forward) in ((z, (a, b, c)), (x, (-b, -c, a))):
        if (forward > 0).all():
            across, below = _line(right / forward, columns), _line(down / forward, rows)
            if across and below:
                (fx, cx), (fy, cy) = np.multiply([across, below], stride)
                return CloudView(depth, Intrinsics(fx, fy, cx, cy), depth is z)
    raise InputError(
        "the point cloud is not in a camera's own frame; choose the cloud that the driver"
        " publishes, or its depth image"
    )


def _coordinates(cloud: Any) -> list[np.ndarray]:
    if cloud.height < 2:
        raise InputError(
            "the point cloud is not organised in rows; choose the depth image, or switch on the"
            " driver's ordered cloud"
        )
    check_image_size(cloud.width, cloud.height)
    fields, order = {one.name: one for one in cloud.fields}, ">" if cloud.is_bigendian else "<"
    shape, strides = (cloud.height, cloud.width), (cloud.row_step, cloud.point_step)
    try:
        return [
            np.ndarray(shape, order + _FLOATS[one.datatype], cloud.data, one.offset, strides)
            for one in (fields[name] for name in "xyz")
        ]
    except (KeyError, TypeError, ValueError):
        raise InputError(
            "the point cloud lacks float x, y and z for some of its points; check its publisher"
        ) from None


def _line(rays: np.ndarray, pixels: np.ndarray) -> tuple[float, float] | None:
    """The focal length and the centre along one axis, if a pinhole camera fits."""
    (ray_spread, shared), (_, pixel_spread) = np.cov(rays, pixels)
    if not shared > _LEAST_FIT * math.sqrt(ray_spread * pixel_spread):
        return None
    focal = shared / ray_spread
    return focal, pixels.mean() - focal * rays.mean()
