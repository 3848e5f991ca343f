"""The floor: the lowest wide, level surface in view."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from depth_recognition.kernels import kernel
from depth_recognition.sensing.frames import MILLIMETRE, DepthFrame
from depth_recognition.sensing.transforms import RigidTransform, roll_of, rolled

_STEP, _FARTHEST = 4, 6.0  # pixels of the coarse view between samples, and metres
_LOWEST, _HIGHEST = 0.08, 4.0  # metres from the camera down to a floor
_STEEPEST, _OFF_GRAVITY = math.radians(60), math.radians(8)
_MOST_ROLL = math.radians(40)
_LEAST_SAMPLES, _LEAST_AREA = 24, 0.5  # square metres
_MOST_BENEATH = 0.12  # for each sample on the floor: a polished one mirrors things


@dataclass(frozen=True, eq=False)
class Floor:
    """`up` is its unit normal in the optical frame, and `height` the camera's, in metres."""

    up: np.ndarray
    height: float

    @property
    def pitch(self) -> float:
        """Radians that the camera looks down."""
        return math.asin(min(max(-self.up[2], -1), 1))

    @property
    def roll(self) -> float:
        """Radians that the world is turned clockwise in the image."""
        return roll_of(-self.up)

    def heights(self, points: np.ndarray) -> np.ndarray:
        """Of (..., 3) points in the optical frame, above the floor."""
        return points @ self.up + self.height


class FloorFinder:
    """With a fixed frame the floor is known even out of view: where it last was, or at z = 0."""

    def __init__(self) -> None:
        self._seen: Floor | None = None
        self._level = 0.0

    def look(self, coarse: DepthFrame, camera: RigidTransform | None = None) -> None:
        self._seen = find_floor(coarse, camera.down if camera else None)
        if camera and self._seen:
            self._level = camera.position[2] - self._seen.height

    def floor(self, camera: RigidTransform | None = None) -> Floor | None:
        if not camera:
            return self._seen
        height = float(camera.position[2] - self._level)
        return Floor(-camera.down, height) if height > _LOWEST else None


def find_floor(coarse: DepthFrame, down: np.ndarray | None = None) -> Floor | None:
    """Without gravity, `down`, the camera may be tilted by up to 60 degrees."""
    lens, (height, width) = coarse.intrinsics, coarse.depth.shape
    across = (np.arange(_STEP // 2, width, _STEP) - lens.cx) / lens.fx
    below = (np.arange(_STEP // 2, height, _STEP) - lens.cy) / lens.fy
    samples = coarse.depth[_STEP // 2 :: _STEP, _STEP // 2 :: _STEP] * MILLIMETRE
    expected, widest = (
        (rolled(coarse.roll).down, _STEEPEST) if down is None else (down, _OFF_GRAVITY)
    )
    plane = _lowest_plane(samples, across, below, expected, widest, (_STEP / lens.fx) ** 2)
    nearness = math.hypot(*plane)
    return Floor(-plane / nearness, 1 / nearness) if nearness else None


@kernel(error_model="numpy")
def _lowest_plane(
    depth: np.ndarray,
    across: np.ndarray,
    below: np.ndarray,
    down: np.ndarray,
    widest: float,
    cell: float,
) -> np.ndarray:
    """The plane p on which p . (across, below, 1) = 1 / depth, or zeros.

    Planes grow from seeds all over the picture. Of those with nothing beneath them the most level
    wins, since a wall has nothing behind it either.
    """
    rows, columns = depth.shape
    inverse = np.where((depth > 0) & (depth < _FARTHEST), 1 / depth, np.nan)
    explained, best, levelness = np.zeros(depth.shape, np.bool_), np.zeros(3), math.cos(widest)
    for row in range(rows - 3, -1, -2):
        for column in range(0, columns - 3, 3):
            here = inverse[row, column]
            a = (inverse[row, column + 3] - here) / (across[3] - across[0])
            b = (inverse[row + 2, column] - here) / (below[2] - below[0])
            c = here - a * across[column] - b * below[row]
            twist = inverse[row + 2, column + 3] - a * across[column + 3] - b * below[row + 2] - c
            lean = (a * down[0] + b * down[1] + c * down[2]) / math.sqrt(a * a + b * b + c * c)
            if explained[row, column] or not (lean > math.cos(widest + 0.15) and abs(twist) < 0.01):
                continue
            plane = np.array([a, b, c])
            for radius in (4, 10, rows + columns, rows + columns):
                plane = _refitted(inverse, across, below, plane, row + 1, column + 1, radius)
            nearness = math.sqrt((plane * plane).sum())
            on, area, beneath = _support(inverse, across, below, plane, nearness, explained)
            lean = (plane * down).sum() / nearness
            sideways = abs(plane[0] * down[1] - plane[1] * down[0]) / nearness
            if (
                lean > levelness
                and sideways < math.sin(_MOST_ROLL) * lean
                and _LOWEST < 1 / nearness < _HIGHEST
                and on >= _LEAST_SAMPLES
                and area * cell >= _LEAST_AREA
                and beneath <= _MOST_BENEATH * on
            ):
                best, levelness = plane, lean
    return best


@kernel(error_model="numpy", inline="always")
def _tolerance(inverse: float, nearness: float) -> float:
    """In inverse depth: a sensor's own noise, and a centimetre and a half off the plane."""
    return 0.005 + 0.015 * inverse * nearness


@kernel(error_model="numpy")
def _refitted(
    inverse: np.ndarray,
    across: np.ndarray,
    below: np.ndarray,
    plane: np.ndarray,
    row: int,
    column: int,
    radius: int,
) -> np.ndarray:
    """By least squares with Tukey's weights, within `radius` samples of one."""
    a, b, c = plane
    nearness = math.sqrt(a * a + b * b + c * c)
    n = sx = sy = se = sxx = sxy = syy = sxe = sye = 0.0
    for r in range(max(row - radius, 0), min(row + radius + 1, len(below))):
        for k in range(max(column - radius, 0), min(column + radius + 1, len(across))):
            x, y = across[k], below[r]
            error = inverse[r, k] - a * x - b * y - c
            tolerance = 1.5 * _tolerance(inverse[r, k], nearness)
            if abs(error) < tolerance:
                w = (1 - (error / tolerance) ** 2) ** 2
                n, sx, sy, se = n + w, sx + w * x, sy + w * y, se + w * error
                sxx, sxy, syy = sxx + w * x * x, sxy + w * x * y, syy + w * y * y
                sxe, sye = sxe + w * x * error, sye + w * y * error
    sxx, sxy, syy = sxx - sx * sx / n, sxy - sx * sy / n, syy - sy * sy / n
    sxe, sye, determinant = sxe - sx * se / n, sye - sy * se / n, sxx * syy - sxy * sxy
    da, db = (sxe * syy - sye * sxy) / determinant, (sye * sxx - sxe * sxy) / determinant
    return np.array([a + da, b + db, c + (se - da * sx - db * sy) / n])


@kernel(error_model="numpy")
def _support(
    inverse: np.ndarray,
    across: np.ndarray,
    below: np.ndarray,
    plane: np.ndarray,
    nearness: float,
    explained: np.ndarray,
) -> tuple[int, float, int]:
    """The samples on a plane, their area, and the samples well beneath it.

    One counts only if its neighbours are on it too: any plane cuts a wall along a line.
    """
    inlier, on, area, beneath = np.zeros(inverse.shape, np.bool_), 0, 0.0, 0
    for r in range(len(below)):
        for k in range(len(across)):
            error = inverse[r, k] - plane[0] * across[k] - plane[1] * below[r] - plane[2]
            tolerance = _tolerance(inverse[r, k], nearness)
            inlier[r, k] = abs(error) < tolerance
            explained[r, k] |= inlier[r, k]
            beneath += error < -3 * tolerance
            if r > 1 and k > 1 and inlier[r, k] and inlier[r - 2, k] and inlier[r, k - 2]:
                on, area = on + 1, area + nearness / inverse[r, k] ** 3
    return on, area, beneath
