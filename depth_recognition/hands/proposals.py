"""Places that might be hands: small solid things that stand clear of what is around them."""

import math

import numpy as np

from depth_recognition.kernels import kernel
from depth_recognition.sensing.frames import MILLIMETRE, DepthFrame

_RING_RADIUS = 0.125  # just outside a hand, so that only the forearm crosses it
_CORE_RADII = (0.02, 0.04)
_CLEARANCE_MM = 70
_OCCLUDER_MM = 250
_SAME_HAND_MM = 50
_MOST_BLOCKED = 5
_SPACING = 0.14
# Opposite directions come first, so that a wall is ruled out after the fewest reads.
_TURNS = np.array([0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15]) * math.tau / 16
_RING = np.column_stack([np.cos(_TURNS), np.sin(_TURNS)])


def propose_hands(coarse: DepthFrame, max_range: float, most: int) -> np.ndarray:
    """Up to `most` surface points as (N, 3), the most hand-like first."""
    camera = coarse.intrinsics
    return _propose(coarse.depth, camera.fx, camera.fy, camera.cx, camera.cy, max_range, most)


def stands_clear(coarse: DepthFrame, palm: np.ndarray) -> bool:
    """False for a hand on a table, on a hip or at the face."""
    camera, (x, y, z) = coarse.intrinsics, palm.tolist()
    u, v = round(camera.cx + camera.fx * x / z), round(camera.cy + camera.fy * y / z)
    low, high = max(round(z / MILLIMETRE) - _OCCLUDER_MM, 0), round(z / MILLIMETRE) + _SAME_HAND_MM
    return (
        _count(coarse.depth, u, v, 1.15 * _RING_RADIUS * camera.fx / z, 16, low, high, 16)
        <= _MOST_BLOCKED
    )


@kernel(error_model="numpy", forceinline=True)
def _count(
    depth: np.ndarray, u: int, v: int, radius: float, rays: int, low: int, high: int, enough: int
) -> int:
    """How many points of a circle have a depth between `low` and `high`."""
    count, (height, width) = 0, depth.shape
    for ray in range(rays):
        x, y = int(u + 0.5 + radius * _RING[ray, 0]), int(v + 0.5 + radius * _RING[ray, 1])
        if 0 <= x < width and 0 <= y < height:
            count += low < depth[np.uint64(y), np.uint64(x)] < high
            if count == enough:
                break
    return count


@kernel(error_model="numpy")
def _propose(
    depth: np.ndarray, fx: float, fy: float, cx: float, cy: float, max_range: float, most: int
) -> np.ndarray:
    points, scores, found = (
        np.empty((depth.size, 3), np.float32),
        np.empty(depth.size, np.float32),
        0,
    )
    for v in range(depth.shape[0]):
        for u in range(depth.shape[1]):
            millimetres = np.int64(depth[v, u])
            z = millimetres * MILLIMETRE
            # Every 2 to 4 cm is often enough.
            skip = 3 if z < 1.0 else 1
            if (u | v) & skip or not 0.2 < z <= max_range:
                continue
            scale = fx / z
            low, high = max(millimetres - _OCCLUDER_MM, 0), millimetres + _CLEARANCE_MM
            blocked = _count(depth, u, v, _RING_RADIUS * scale, 16, low, high, _MOST_BLOCKED + 1)
            if blocked > _MOST_BLOCKED:
                continue
            low, high = millimetres - _SAME_HAND_MM, millimetres + _SAME_HAND_MM
            inner = _count(depth, u, v, _CORE_RADII[0] * scale, 8, low, high, 8)
            if inner < 4:
                continue
            outer = _count(depth, u, v, _CORE_RADII[1] * scale, 8, low, high, 8)
            points[found] = ((u - cx) * z / fx, (v - cy) * z / fy, z)
            scores[found] = inner + 0.7 * outer - 1.5 * max(blocked, 1) - 2.5 * z
            found += 1
    chosen, count = np.empty((most, 3)), 0
    while count < most and found and scores[:found].max() > -np.inf:
        x, y, z = chosen[count] = points[scores[:found].argmax()]
        count += 1
        for i in range(found):
            if (points[i, 0] - x) ** 2 + (points[i, 1] - y) ** 2 + (
                points[i, 2] - z
            ) ** 2 < _SPACING**2:
                scores[i] = -np.inf
    return chosen[:count]
