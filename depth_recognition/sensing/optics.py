"""From what a camera delivers to a true, unmirrored pinhole image with no pinholes."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import cv2
import numpy as np

from depth_recognition.errors import InputError
from depth_recognition.sensing.cameras import CameraSettings
from depth_recognition.sensing.frames import MAX_SIDE, NO_RETURN, DepthFrame, Intrinsics

_TERMS = (0, 4, 5, 8, 12, 14)
_MOST_GROWTH = 0.25  # of the image, on each side
_PERFORATED = 0.04  # pinholes for each pixel with depth
_ROWS = 13  # every so many are counted; a prime, so that no grid of gaps hides between them
_SQUARE = np.ones((3, 3), np.uint8)


class Lens(NamedTuple):
    intrinsics: Intrinsics
    terms: tuple[float, ...] = ()
    fisheye: bool = False

    @classmethod
    def of(cls, info: Any, width: int, height: int, distorted: bool = True) -> Lens:
        """A CameraInfo's, for an image of this size, which may be cropped or decimated."""
        k, d = (info.k, info.d) if hasattr(info, "k") else (info.K, info.D)
        if not any(k):  # some drivers fill only the projection, which is of the rectified image
            k, d = np.reshape(info.p if hasattr(info, "p") else info.P, (3, 4))[:, :3].ravel(), ()
        roi, terms = info.roi, tuple(map(float, d)) if distorted and any(d) else ()
        if len(terms) not in _TERMS or not all(map(math.isfinite, terms)):
            raise InputError(
                f"the CameraInfo's distortion {terms} fits no model; calibrate the camera, or set"
                " distortion to ignore"
            )
        intrinsics = Intrinsics(k[0], k[4], k[2] - roi.x_offset, k[5] - roi.y_offset)
        columns, rows = roi.width or info.width or width, roi.height or info.height or height
        if not math.isclose(width / columns, height / rows, rel_tol=0.03):
            raise InputError(
                f"the CameraInfo is for {columns}x{rows} but the depth is {width}x{height}; "
                "use the depth image's own CameraInfo, or give its intrinsics"
            )
        if (columns, rows) != (width, height):
            intrinsics = intrinsics.scaled(width / columns, height / rows)
        return cls(intrinsics, terms, info.distortion_model == "equidistant" and len(terms) == 4)

    def project(self, points: np.ndarray) -> np.ndarray:
        """(N, 3) points to pixels of the camera's own image."""
        model, still = cv2.fisheye if self.fisheye else cv2, np.zeros(3)
        terms = np.array(self.terms or [0.0] * 4)
        return model.projectPoints(points[None], still, still, self.intrinsics.matrix, terms)[
            0
        ].reshape(-1, 2)

    def frame(self, depth: np.ndarray, stamp: float = 0.0) -> DepthFrame:
        if self.terms and (correction := _correction(self, *depth.shape[::-1])):
            sources, intrinsics = correction
            return DepthFrame(cv2.remap(depth, sources, None, cv2.INTER_NEAREST), intrinsics, stamp)
        return DepthFrame(depth, self.intrinsics, stamp)


@lru_cache(maxsize=4)
def _correction(lens: Lens, width: int, height: int) -> tuple[np.ndarray, Intrinsics] | None:
    """Each pixel's source, on a canvas that keeps the field of view; None if nothing would move."""
    model, camera, terms = (
        cv2.fisheye if lens.fisheye else cv2,
        lens.intrinsics,
        np.array(lens.terms),
    )
    edges = np.array(
        [[[0, camera.cy], [width - 1, camera.cy], [camera.cx, 0], [camera.cx, height - 1]]]
    )
    moved = model.undistortPoints(edges, camera.matrix, terms, P=camera.matrix).reshape(4, 2)
    outward = (moved - edges[0])[range(4), [0, 0, 1, 1]] * (-1, 1, -1, 1)
    room = [
        min(_MOST_GROWTH * side, (MAX_SIDE - side) / 2) for side in (width, width, height, height)
    ]
    left, right, top, bottom = np.nan_to_num(outward).clip(0, room).astype(int).tolist()
    wider = replace(camera, cx=camera.cx + left, cy=camera.cy + top)
    size = width + left + right, height + top + bottom
    x, y = model.initUndistortRectifyMap(
        camera.matrix, terms, np.eye(3), wider.matrix, size, cv2.CV_32FC1
    )
    rows, columns = np.indices(x.shape)
    if np.hypot(x - columns + left, y - rows + top).max() < 1:
        return None
    # Beyond its calibrated range a polynomial turns back, and would show the middle again.
    turned = (np.diff(x, axis=1, append=np.inf) <= 0) | (np.diff(y, axis=0, append=np.inf) <= 0)
    radii = np.hypot(columns - wider.cx, rows - wider.cy)
    x[radii >= radii.min(where=turned, initial=np.inf)] = -1
    return np.nan_to_num(np.dstack([x, y]), nan=-1).clip(-1, MAX_SIDE).round().astype(
        np.int16
    ), wider


def as_mounted(frame: DepthFrame, settings: CameraSettings) -> DepthFrame:
    """Unmirrored, with its roll, and with no pinholes."""
    frame = without_pinholes(frame)
    if settings.is_mirrored:
        camera = replace(frame.intrinsics, cx=frame.depth.shape[1] - 1 - frame.intrinsics.cx)
        frame = replace(frame, depth=cv2.flip(frame.depth, 1), intrinsics=camera)
    return replace(frame, roll=-math.radians(settings.roll)) if settings.roll else frame


def without_pinholes(frame: DepthFrame) -> DepthFrame:
    """Holes up to two pixels wide take a neighbour's depth, if the frame is riddled with them.

    In any other frame such a hole is more likely the gap between two fingers.
    """
    rows = frame.depth[::_ROWS]
    seen = (rows > 0) & (rows < NO_RETURN)
    pinholes = seen[:, :-3] & ~seen[:, 1:-2] & (seen[:, 2:-1] | seen[:, 3:])
    if np.count_nonzero(pinholes) <= _PERFORATED * np.count_nonzero(seen) + len(rows):
        return frame
    depth = cv2.threshold(frame.depth, NO_RETURN - 1, 0, cv2.THRESH_TOZERO_INV)[1]
    closed = cv2.morphologyEx(depth, cv2.MORPH_CLOSE, _SQUARE)
    return replace(frame, depth=np.where(depth > 0, depth, closed))
