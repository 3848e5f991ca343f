"""Vectors and rotations. Compiled, because a pose takes hundreds of these tiny calls."""

import math

import numpy as np
from numba import njit

X, Y, Z = np.eye(3)


def vec(x: float, y: float, z: float) -> np.ndarray:
    return np.array([x, y, z], float)


@njit(cache=True)
def unit(v: np.ndarray) -> np.ndarray:
    return v / max(math.sqrt((v * v).sum()), 1e-9)


@njit(cache=True)
def cross(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.cross(a, b)


@njit(cache=True)
def square_to(v: np.ndarray, axis: np.ndarray) -> np.ndarray:
    """The unit vector nearest `v` that is perpendicular to the unit vector `axis`."""
    return unit(v - (v * axis).sum() * axis)


@njit(cache=True)
def basis(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A rotation whose columns are `first`, nearly `second`, and their cross product."""
    a = unit(first)
    b = square_to(second, a)
    return np.column_stack((a, b, np.cross(a, b)))


@njit(cache=True)
def rotation(vector: np.ndarray) -> np.ndarray:
    """The matrix of a rotation vector."""
    angle = math.sqrt((vector * vector).sum())
    x, y, z = unit(vector)
    k = np.array([[0.0, -z, y], [z, 0.0, -x], [-y, x, 0.0]])
    return np.eye(3) + math.sin(angle) * k + (1 - math.cos(angle)) * (k @ k)


@njit(cache=True)
def swing(start: np.ndarray, end: np.ndarray, limit: float = math.pi) -> np.ndarray:
    """The shortest rotation from one direction towards another, of at most `limit` radians."""
    axis = np.cross(start, end)
    angle = math.atan2(math.sqrt((axis * axis).sum()), (start * end).sum())
    return rotation(unit(axis) * min(angle, limit))


@njit(cache=True)
def angle_about(axis: np.ndarray, start: np.ndarray, end: np.ndarray) -> float:
    a, b = square_to(start, axis), square_to(end, axis)
    return math.atan2((np.cross(a, b) * axis).sum(), (a * b).sum())
