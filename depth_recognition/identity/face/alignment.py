"""Registering a face to the mean face, and its surface as seen from the front.

Face axes are those of a camera that it looks straight into; the mean nose tip is the origin.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from depth_recognition.kernels import kernel
from depth_recognition.sensing.frames import DepthFrame
from depth_recognition.sensing.sampling import Window
from depth_recognition.sensing.transforms import RigidTransform

CELL, COLUMNS, ROWS = 0.003, 56, 64
LEFT, TOP = -CELL * (COLUMNS - 1) / 2, -0.097
_WINDOW = Window(0.24, 96)
_FARTHEST = 0.03  # from the mean face, beyond which a point is hair, a hand or the neck
_ROUNDS = 8


@dataclass(frozen=True, eq=False)
class Face:
    """`relief` is (ROWS, COLUMNS) metres behind the mean face, valid where `cover` is above 0."""

    transform: RigidTransform
    relief: np.ndarray
    cover: np.ndarray
    pixel: float  # metres between the sensor's samples

    @property
    def gaze(self) -> tuple[float, float]:
        """Radians that the face is turned from the camera: to its own left, and upwards."""
        x, y, z = self.transform.apply_inverse(np.zeros(3)).tolist()
        return math.atan2(-x, -z), math.atan2(y, math.hypot(x, z))


class MeanFace:
    """`heights` is (ROWS, COLUMNS): its z at each cell, NaN outside the face."""

    def __init__(self, heights: np.ndarray) -> None:
        self.heights = heights.astype(float)
        down, across = np.gradient(self.heights, CELL)
        y, x = np.mgrid[:ROWS, :COLUMNS] * CELL + np.array([TOP, LEFT])[:, None, None]
        self.vertices = np.dstack([x, y, self.heights])
        steadiness = np.interp(y, (-0.085, -0.06, 0.015, 0.04), (0.3, 1, 1, 0.08))  # hair; jaw
        self._table = np.dstack([self.heights, across, down, steadiness])

    def align(self, frame: DepthFrame, guess: RigidTransform) -> Face:
        return self.fit(face_points(frame, guess), guess, guess.position[2] / frame.intrinsics.fx)

    def fit(self, points: np.ndarray, guess: RigidTransform, pixel: float) -> Face:
        rotation, position, some = guess.rotation.copy(), guess.position.copy(), points[::3].copy()
        for _ in range(2):  # the second start is free of the guess's error
            rotation, position = _register(some, self._table, rotation, position)
        transform = RigidTransform(rotation, position)
        relief, cover = _splat(transform.apply_inverse(points), self.heights)
        return Face(transform, relief, cover, pixel)


def face_points(frame: DepthFrame, transform: RigidTransform) -> np.ndarray:
    """(N, 3) camera points around a face, evenly spaced whatever the sensor."""
    centre = transform.apply(np.array([0, 0, 0.03]))
    return _unproject(_WINDOW.sample(frame, centre), centre, _WINDOW.pixel)


@kernel()
def _unproject(window: np.ndarray, centre: np.ndarray, pixel: float) -> np.ndarray:
    points, count, middle = np.empty((window.size, 3)), 0, (len(window) - 1) / 2
    for row in range(len(window)):
        for column in range(len(window)):
            if abs(window[row, column]) < 0.12:
                scale = 1 + window[row, column] / centre[2]
                points[count, 0] = (centre[0] + (column - middle) * pixel) * scale
                points[count, 1] = (centre[1] + (row - middle) * pixel) * scale
                points[count, 2] = centre[2] * scale
                count += 1
    return points[:count]


@kernel()
def _register(
    points: np.ndarray, table: np.ndarray, rotation: np.ndarray, position: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Robust point-to-plane ICP, held near its start so that half a face cannot slide away."""
    moved, stiffness = np.zeros(6), np.array([0.02, 0.02, 0.02, 6.0, 6.0, 0.5])
    for round_ in range(_ROUNDS):
        tolerance = max(0.016 * 0.7**round_, 0.005)
        sums = _normal_equations(points, table, rotation, position, tolerance)
        normal, pull = np.diag(stiffness) + sums[:6, :6], -stiffness * moved - sums[:6, 6]
        step = np.linalg.solve(normal, pull)
        moved += step
        a, b, c = step[:3] / 2
        skew = np.array([[0, -c, b], [c, 0, -a], [-b, a, 0]])
        rotation = rotation @ np.linalg.solve(np.eye(3) + skew, np.eye(3) - skew)
        position = position - rotation @ step[3:]
    return rotation, position


@kernel(error_model="numpy", fastmath={"contract", "reassoc", "arcp"})
def _normal_equations(
    points: np.ndarray,
    table: np.ndarray,
    rotation: np.ndarray,
    position: np.ndarray,
    tolerance: float,
) -> np.ndarray:
    """(7, 7) weighted sums of products of each point's six slopes and its gap to the mean face."""
    terms, weights, count = np.empty((7, len(points))), np.empty(len(points)), 0
    for point in range(len(points)):
        a, b = points[point, 0] - position[0], points[point, 1] - position[1]
        c = points[point, 2] - position[2]
        x = a * rotation[0, 0] + b * rotation[1, 0] + c * rotation[2, 0]
        y = a * rotation[0, 1] + b * rotation[1, 1] + c * rotation[2, 1]
        z = a * rotation[0, 2] + b * rotation[1, 2] + c * rotation[2, 2]
        v, u = (y - TOP) / CELL + 0.5, (x - LEFT) / CELL + 0.5
        if not (0 <= v < ROWS and 0 <= u < COLUMNS):
            continue
        row, column = int(v), int(u)
        across, down = table[row, column, 1], table[row, column, 2]
        gap = z - table[row, column, 0]
        gap -= across * (x - LEFT - column * CELL) + down * (y - TOP - row * CELL)
        if not abs(gap) < _FARTHEST:
            continue
        steepness = 1 + across * across + down * down
        weights[count] = table[row, column, 3] / (steepness + (gap / tolerance) ** 2)
        terms[0, count], terms[1, count] = y + z * down, -z * across - x
        terms[2, count], terms[3, count] = y * across - x * down, -across
        terms[4, count], terms[5, count], terms[6, count] = -down, 1.0, gap
        count += 1
    sums = np.empty((7, 7))
    for i in range(7):
        for j in range(i + 1):
            total = 0.0
            for point in range(count):
                total += weights[point] * terms[i, point] * terms[j, point]
            sums[i, j] = sums[j, i] = total
    return sums


@kernel()
def _splat(points: np.ndarray, heights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    relief, cover = np.zeros((ROWS, COLUMNS), np.float32), np.zeros((ROWS, COLUMNS), np.float32)
    for point in range(len(points)):
        v, u = (points[point, 1] - TOP) / CELL, (points[point, 0] - LEFT) / CELL
        top, left = math.floor(v), math.floor(u)
        for row in range(max(top, 0), min(top + 2, ROWS)):
            for column in range(max(left, 0), min(left + 2, COLUMNS)):
                gap = points[point, 2] - heights[row, column]
                if abs(gap) < _FARTHEST:
                    weight = (1 - abs(v - row)) * (1 - abs(u - column))
                    relief[row, column] += weight * gap
                    cover[row, column] += weight
    cover *= cover > 0.08
    return relief * (cover > 0) / np.maximum(cover, np.float32(0.08)), cover
