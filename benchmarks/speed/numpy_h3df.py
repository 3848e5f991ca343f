"""H3DF in plain vectorised NumPy: the yardstick for the compiled one."""

import numpy as np
from scipy.ndimage import distance_transform_edt

from depth_recognition.h3df.facets import BACKDROP
from depth_recognition.h3df.pooling import concentric_grid


def numpy_h3df(patch: np.ndarray, pixel: float, rings: int = 4, sectors: int = 10) -> np.ndarray:
    size, mask = len(patch), np.isfinite(patch)
    row, column = np.unravel_index(
        distance_transform_edt(np.pad(mask, 1))[1:-1, 1:-1].argmax(), mask.shape
    )
    grid, areas = concentric_grid(rings, sectors, size / 2, size)
    cells = grid[size - row : 2 * size - row, size - column : 2 * size - column][mask].astype(int)
    z = np.pad(np.where(mask, patch, BACKDROP), 1, constant_values=BACKDROP)
    x, y = (
        (z[1:-1, 2:] - z[1:-1, :-2])[mask] / (2 * pixel),
        (z[2:, 1:-1] - z[:-2, 1:-1])[mask] / (2 * pixel),
    )
    flat, step = np.abs(x) + np.abs(y) <= 1e-6, np.pi / 4
    sums = np.zeros((len(areas), 18))
    for angle, first, bins, voting in (
        (np.arctan2(y, x), 0, 8, ~flat),
        (np.arctan2(1, x), 8, 5, 1),
        (np.arctan2(1, y), 13, 5, 1),
    ):
        lower, past = np.divmod(angle, step)
        share = np.sin(past) / (np.sin(past) + np.sin(step - past))
        for index, weight in ((lower, 1 - share), (lower + 1, share)):
            places = cells * 18 + first + index.astype(int) % bins
            sums += np.bincount(places, weight * voting, sums.size).reshape(sums.shape)
    sums[:, :8] += np.bincount(cells, flat, len(areas))[:, None] / 8
    return (sums / areas[:, None]).ravel()
