"""What the face locator sees. Galleries keep their locator, so this must not change."""

import math

import cv2
import numpy as np

from depth_recognition.sensing.frames import MILLIMETRE, NO_RETURN, DepthFrame, Intrinsics
from depth_recognition.sensing.placement import Placement
from depth_recognition.sensing.sampling import surface_channels

HEAD_SIZE, HEAD_PIXEL, HEAD_REACH = (48, 48), 0.008, 0.16
NEAREST = 0.3


def looking_at(point: np.ndarray) -> Placement:
    """A frame at `point` whose z runs along the line of sight and whose x stays level."""
    x, y, z = (point / math.sqrt(point @ point)).tolist()
    level = math.hypot(x, z)
    axes = [[z / level, -x * y / level, x], [0, level, y], [-x / level, -y * z / level, z]]
    return Placement(np.array(axes), point)


def facing_view(
    frame: DepthFrame, centre: np.ndarray, size: tuple[int, int], pixel: float
) -> np.ndarray:
    """Depth relative to `centre`, as if the camera had turned to it; NaN where there is none."""
    (width, height), distance = size, math.sqrt(centre @ centre)
    turned = Intrinsics(distance / pixel, distance / pixel, (width - 1) / 2, (height - 1) / 2)
    rays = looking_at(centre).rotation @ np.linalg.inv(turned.matrix)
    flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    depth = cv2.warpPerspective(frame.depth, frame.intrinsics.matrix @ rays, size, flags=flags)
    forward = rays[2, 0] * np.arange(width) + (rays[2, 1] * np.arange(height) + rays[2, 2])[:, None]
    seen = (depth > 0) & (depth < NO_RETURN) & (forward > 0.1)
    along = depth * MILLIMETRE / np.maximum(forward, 0.1)
    return np.where(seen, along - distance, np.nan).astype(np.float32)


def head_input(frame: DepthFrame, centre: np.ndarray) -> np.ndarray:
    """(4, 48, 48), around a point that may be on a head."""
    view = facing_view(frame, centre, HEAD_SIZE, HEAD_PIXEL)
    return surface_channels(view[None], HEAD_REACH, 0.025)[0]
