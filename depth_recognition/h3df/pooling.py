"""The interior centre and concentric pooling (sections 3.4 and 5.1)."""

import math
from functools import lru_cache

import numpy as np

from depth_recognition.h3df.facets import CODE_LENGTH, FLAT, XY_BINS
from depth_recognition.kernels import kernel


@kernel()
def interior_centre(patch: np.ndarray) -> tuple[int, int]:
    """(row, column) of the first pixel that is farthest from any missing one, or from the edge.

    Only the maximum of the distance transform matters, so a pixel is dropped as soon as it cannot
    beat the best so far. That is exact, and several times faster than the whole transform.
    """
    height, width = patch.shape
    vertical = np.zeros((height + 2, width), np.int32)
    for row in range(height):
        source, above, here = patch[row], vertical[row], vertical[row + 1]
        for column in range(width):
            here[column] = above[column] + 1 if source[column] == source[column] else 0
    deepest = np.zeros(height, np.int32)
    for row in range(height, 0, -1):
        here, below, most = vertical[row], vertical[row + 1], np.int32(0)
        for column in range(width):
            here[column] = min(here[column], below[column] + 1)
            most = max(most, here[column])
        deepest[row - 1] = most
    best, centre = 0, (height // 2, width // 2)
    # Starting in the most promising row sets a high bar early.
    for step in range(-1, height):
        row = int(deepest.argmax()) if step < 0 else step
        here, column = vertical[row + 1], 0
        while column < width and deepest[row] ** 2 >= max(best, 1):
            nearest, reach, skip = min(here[column], column + 1, width - column) ** 2, 1, 1
            while reach * reach < nearest >= best:
                gap = min(here[column - reach], here[column + reach])
                nearest = min(nearest, reach * reach + gap * gap)
                if reach * reach + here[column + reach] ** 2 < best:
                    skip = 2 * reach + 1  # every pixel up to there is as close to the same hole
                reach += 1
            if nearest > best or (nearest == best > 0 and (row, column) < centre):
                best, centre = nearest, (row, column)
            column += skip
    return centre


@lru_cache(maxsize=32)
def concentric_grid(
    rings: int, sectors: int, radius: float, reach: int
) -> tuple[np.ndarray, np.ndarray]:
    """The cell of each offset up to `reach` from a centre, and each cell's area within `radius`.

    The outer ring is open, so that nothing within reach is lost.
    """
    down, across = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    ring = np.minimum(np.hypot(across, down) * rings / radius, rings - 1).astype(int)
    sector = (np.arctan2(down, across) % math.tau * sectors / math.tau + 1e-9).astype(int) % sectors
    areas = math.pi * (radius / rings) ** 2 * (2 * np.arange(rings) + 1) / sectors
    return (ring * sectors + sector).astype(np.uint16), np.repeat(areas, sectors).astype(np.float32)


@kernel(error_model="numpy")
def pool(
    patch: np.ndarray,
    codes: np.ndarray,
    row: int,
    column: int,
    cells: np.ndarray,
    areas: np.ndarray,
) -> np.ndarray:
    """The mean code of each cell around a centre, as (cells * 18,). Missing pixels count as 0."""
    height, width = patch.shape
    reach = len(cells) // 2
    left, right = max(column - reach, 0), min(column + reach + 1, width)
    # For each bin: how many facets lie between it and the next, and the sum of their fractions.
    sums = np.zeros((len(areas), FLAT + 1, 2), np.float32)
    for y in range(max(row - reach, 0), min(row + reach + 1, height)):
        depths, row_cells = patch[y, left:right], cells[y - row + reach, left - column + reach :]
        xy, xz, yz = codes[0, y, left:right], codes[1, y, left:right], codes[2, y, left:right]
        for x in range(len(depths)):
            if depths[x] == depths[x]:
                cell = row_cells[x]
                for position in (xy[x], xz[x], yz[x]):
                    whole = np.uint32(position)
                    sums[cell, whole, 0] += np.float32(1)
                    sums[cell, whole, 1] += position - np.float32(whole)
    out = np.zeros((len(areas), CODE_LENGTH + 1), np.float32)
    for cell in range(len(areas)):
        for lower in range(CODE_LENGTH):
            count, passed_on = sums[cell, lower, 0], sums[cell, lower, 1]
            # A flat facet has no xy angle; noise would spread it over all bins, and so do we.
            flat = sums[cell, FLAT, 0] / XY_BINS if lower < XY_BINS else 0
            out[cell, lower] += (count - passed_on + flat) / areas[cell]
            out[cell, 0 if lower == XY_BINS - 1 else lower + 1] += passed_on / areas[cell]
    return out[:, :CODE_LENGTH].flatten()
