"""Facet normals and their soft codes (sections 3.2, 3.3 and 5.2).

A normal is kept as the surface's metric slopes (dz/dx, dz/dy), which is the vector
(dz/dx, dz/dy, 1) with z towards the camera, so distance and focal length cancel.
"""

import math

import cv2
import numpy as np

from depth_recognition.kernels import kernel

XY_BINS, SIDE_BINS = 8, 5
CODE_LENGTH = XY_BINS + 2 * SIDE_BINS
FLAT = CODE_LENGTH  # stands for the xy bin of a facet that faces the camera
BACKDROP = 0.2  # missing depth counts as this far behind, so outlines vote as steep facets
_ORIGIN_DISTANCE = 1.0
_ROOT_TWO = np.float32(math.sqrt(2))


@kernel()
def filled(patch: np.ndarray, border: int) -> np.ndarray:
    """The patch on the backdrop, with `border` more pixels of it on each side."""
    height, width = patch.shape
    out = np.full((height + 2 * border, width + 2 * border), BACKDROP, np.float32)
    for row in range(height):
        source, target = patch[row], out[row + border, border:]
        for column in range(width):
            z = source[column]
            target[column] = z if z == z else np.float32(BACKDROP)
    return out


@kernel()
def bilinear_slopes(patch: np.ndarray, pixel: float) -> np.ndarray:
    """(2, H, W) slopes from each pixel's four neighbours."""
    height, width = patch.shape
    z, gain = filled(patch, 1), np.float32(0.5 / pixel)
    slopes = np.empty((2, height, width), np.float32)
    for row in range(height):
        left, right, above, below = z[row + 1], z[row + 1, 2:], z[row, 1:], z[row + 2, 1:]
        across, down = slopes[0, row], slopes[1, row]
        for column in range(width):
            across[column] = (right[column] - left[column]) * gain
            down[column] = (below[column] - above[column]) * gain
    return slopes


def plane_fit_slopes(patch: np.ndarray, pixel: float, support: int) -> np.ndarray:
    """(2, H, W) slopes of the least-squares solution of n.p = 1 over each pixel's support.

    The support is a square of that side or, for 1, the pixel and its four neighbours.
    """
    kernel = (
        np.ones((support, support))
        if support > 1
        else np.array([[0.0, 1, 0], [1, 1, 1], [0, 1, 0]])
    )
    border = len(kernel) // 2
    z = filled(patch, border).astype(float) + _ORIGIN_DISTANCE
    y, x = (np.indices(z.shape) - (np.array(z.shape)[:, None, None] - 1) / 2) * pixel

    def summed(values: np.ndarray) -> np.ndarray:
        return cv2.filter2D(values, -1, kernel)[border:-border, border:-border]

    moments = np.array([[summed(a * b) for a in (x, y, z)] for b in (x, y, z)])
    totals = np.array([summed(a) for a in (x, y, z)])
    normals = np.linalg.solve(moments.transpose(2, 3, 0, 1), totals.transpose(1, 2, 0)[..., None])
    nx, ny, nz = normals[..., 0].transpose(2, 0, 1)
    return np.ascontiguousarray(-np.array([nx, ny]) / np.maximum(np.abs(nz), 1e-9), np.float32)


@kernel(inline="always", error_model="numpy")
def _quadrant_position(along: np.float32, beside: np.float32) -> np.float32:
    """Where a vector with these absolute parts lies among the bins at 0, 45 and 90 degrees: 0 to 2.

    Equation 4's sine weights are the vector's coefficients on the two nearest bin directions,
    scaled to sum to one, so no trigonometry is needed.
    """
    small, large = min(along, beside), max(along, beside)
    diagonal = _ROOT_TWO * small / (large - small + _ROOT_TWO * small + np.float32(1e-30))
    return diagonal if along >= beside else np.float32(2) - diagonal


@kernel(error_model="numpy", fastmath=True)
def code_facets(slopes: np.ndarray) -> np.ndarray:
    """(3, H, W) positions along the 18 bins, for the xy, xz and yz planes.

    A position of 9.25 votes 0.75 for bin 9 and 0.25 for bin 10. The xy bins wrap at 8.
    """
    codes = np.empty((3, *slopes.shape[1:]), np.float32)
    across, down = slopes[0].reshape(-1), slopes[1].reshape(-1)
    xy, xz, yz = codes[0].reshape(-1), codes[1].reshape(-1), codes[2].reshape(-1)
    one, four, eight = np.float32(1), np.float32(4), np.float32(8)
    for i in range(len(xy)):
        x, y = across[i], down[i]
        turn = _quadrant_position(abs(x), abs(y))
        turn = four - turn if x < 0 else turn
        turn = eight - turn if y < 0 else turn
        turn = turn if turn < eight else np.float32(0)
        xy[i] = turn if abs(x) + abs(y) > np.float32(1e-6) else np.float32(FLAT)
    for slope, out, first in ((across, xz, XY_BINS), (down, yz, XY_BINS + SIDE_BINS)):
        for i in range(len(out)):
            tilt = _quadrant_position(abs(slope[i]), one)
            out[i] = np.float32(first) + (four - tilt if slope[i] < 0 else tilt)
    return codes
