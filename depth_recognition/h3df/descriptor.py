"""H3DF of a whole patch, or densely over it."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from functools import cached_property

import numpy as np

from depth_recognition.errors import InputError
from depth_recognition.h3df.facets import (
    CODE_LENGTH,
    bilinear_slopes,
    code_facets,
    plane_fit_slopes,
)
from depth_recognition.h3df.orientation import dominant_orientations, warped
from depth_recognition.h3df.pooling import concentric_grid, interior_centre, pool
from depth_recognition.settings import Settings, setting

DENSE_STEP, DENSE_SCALES = 4, (8, 12, 16)


@dataclass(frozen=True)
class H3DFSettings(Settings):
    """The defaults are the paper's."""

    size: int = setting(150, "Side of the resampled patch, in pixels.", (16, 256))
    rings: int = setting(4, "Radial pooling bins.", (1, 16))
    sectors: int = setting(10, "Angular pooling bins.", (1, 36))
    normals: str = setting("bilinear", "How normals are estimated.", among=("bilinear", "plane"))
    support: int = setting(
        3, "Odd side of a plane fit's square; 1 is the four neighbours.", (1, 15)
    )
    oriented: bool = setting(True, "Turn the patch to its dominant orientation.")
    dense: bool = setting(False, "Local descriptors on a grid, in place of one for the patch.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.support % 2 == 0:
            raise InputError(f"support is {self.support}; give an odd number")

    @cached_property
    def tag(self) -> str:
        """Text that is equal exactly when the descriptors are comparable."""
        return json.dumps(asdict(self), separators=(",", ":"))


class H3DF:
    """Describes square float32 patches of depth in metres, NaN off the object, `width` metres wide.

    A descriptor is (rings * sectors * 18,). Dense descriptors are one row a keypoint: its row
    and column as shares of the patch, then its descriptor.
    """

    def __init__(self, settings: H3DFSettings, width: float) -> None:
        self.settings, self.pixel = settings, width / settings.size

    def fit(self, patches: np.ndarray, labels: object = None) -> H3DF:
        return self

    def transform(self, patches: np.ndarray) -> np.ndarray:
        return np.array([self.describe(patch) for patch in patches])

    def describe(self, patch: np.ndarray) -> np.ndarray:
        return self.describe_view(self.views(patch, most=1)[0])

    def views(self, patch: np.ndarray, most: int | None = None) -> list[np.ndarray]:
        """The patch at each dominant orientation. Training uses all, testing the first."""
        patch, size = np.ascontiguousarray(patch, np.float32), self.settings.size
        if self.settings.oriented:
            return [warped(patch, size, -angle) for angle in dominant_orientations(patch)[:most]]
        return [patch if len(patch) == size else warped(patch, size)]

    def describe_view(self, view: np.ndarray, centred: bool = False) -> np.ndarray:
        """Pooled about the interior centre or, if `centred`, about the middle of the view."""
        settings = self.settings
        if settings.normals == "bilinear":
            codes = code_facets(bilinear_slopes(view, self.pixel))
        else:
            codes = code_facets(plane_fit_slopes(view, self.pixel, settings.support))
        if settings.dense:
            return self._dense(view, codes)
        grid = concentric_grid(settings.rings, settings.sectors, settings.size / 2, settings.size)
        centre = (settings.size // 2,) * 2 if centred else interior_centre(view)
        return pool(view, codes, *centre, *grid)

    def _dense(self, view: np.ndarray, codes: np.ndarray) -> np.ndarray:
        rings, sectors = self.settings.rings, self.settings.sectors
        keypoints = np.argwhere(np.isfinite(view[::DENSE_STEP, ::DENSE_STEP])) * DENSE_STEP
        rows = np.empty(
            (len(DENSE_SCALES), len(keypoints), 2 + rings * sectors * CODE_LENGTH), np.float32
        )
        rows[..., :2] = keypoints / len(view)
        for scale_rows, scale in zip(rows, DENSE_SCALES, strict=True):
            grid = concentric_grid(rings, sectors, scale / 2, scale // 2)
            for out, (row, column) in zip(scale_rows, keypoints.tolist(), strict=True):
                out[2:] = pool(view, codes, row, column, *grid)
        return rows.reshape(-1, rows.shape[-1])
