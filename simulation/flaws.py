"""What light, other cameras and a driver's filters do to a sensor's depth image."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np
from scipy import ndimage, special

_SAME_SURFACE_MM = 40


@dataclass(frozen=True)
class Flaws:
    """Sizes are in the sensor's own pixels. With no arguments there is no flaw."""

    speckle: float = 0.0  # the share of pixels that another infrared source spoils
    sunlight: float = 0.0  # the share of the picture that is sunlit
    registration: float = 1.0  # the colour image that depth is spread over is this much larger
    median: int = 1
    spatial: float = 0.0  # the width of an edge-preserving blur
    temporal: float = 0.0  # the weight of the frame before
    hole_filling: bool = False

    @classmethod
    def random(cls, rng: np.random.Generator) -> Flaws:
        """About half of all cameras have one at least."""

        def sometimes(chance: float, low: float, high: float) -> float:
            return rng.uniform(low, high) * (rng.random() < chance)

        return cls(
            speckle=sometimes(0.06, 0.02, 0.45),
            sunlight=sometimes(0.07, 0.05, 0.4),
            registration=1 + sometimes(0.03, 0.05, 1),
            median=1 + 2 * round(sometimes(0.12, 1, 6)),
            spatial=sometimes(0.15, 1, 5),
            temporal=sometimes(0.15, 0.3, 0.7),
            hole_filling=rng.random() < 0.12,
        )

    def spoil(self, depth: np.ndarray, pixel: float, rng: np.random.Generator) -> np.ndarray:
        """Millimetres as the driver sends them. The sensor's pixel is `pixel` of these wide."""
        if self.sunlight:
            lit = blotches(depth.shape, 90 * pixel, rng) < self.sunlight
            faint = blotches(depth.shape, 6 * pixel, rng) < 0.2 + depth / 4000
            depth = depth * ~(lit & faint)
        if self.speckle:
            depth = depth * (rng.random(depth.shape, np.float32) >= self.speckle)
        # OpenCV's median stops at 5 pixels for 16 bits; passes of it add up as variances do.
        if (width := self.median * pixel) > 1.5:
            for _ in range(max(round((width / 5) ** 2), 1)):
                depth = cv2.medianBlur(depth, 5 if width > 4 else 3)
        if self.spatial:
            width = max(self.spatial * pixel, 0.7)
            blurred = cv2.bilateralFilter(depth.astype(np.float32), 0, _SAME_SURFACE_MM, width)
            depth = blurred.round().astype(np.uint16)
        if self.hole_filling:
            sources = np.where(depth > 0, np.arange(depth.shape[1]), 0)
            depth = np.take_along_axis(depth, np.maximum.accumulate(sources, axis=1), axis=1)
        if self.registration > 1:
            steps = (np.arange(side) // self.registration for side in depth.shape)
            rows, columns = (np.diff(step, prepend=-1) > 0 for step in steps)
            depth = depth * np.outer(rows, columns)
        return depth

    def after(self, previous: np.ndarray, depth: np.ndarray) -> np.ndarray:
        """Through the temporal filter, which averages each surface and keeps depth in new holes."""
        if not self.temporal:
            return depth
        change = previous.astype(np.int32) - depth
        steady = np.where(np.abs(change) < _SAME_SURFACE_MM, depth + self.temporal * change, depth)
        kept = previous * ndimage.binary_dilation(depth > 0, iterations=2)
        return np.where(depth > 0, steady, kept).astype(np.uint16)


def blotches(shape: tuple[int, ...], grain: float, rng: np.random.Generator) -> np.ndarray:
    """Noise that is smooth over `grain` pixels, and about evenly spread from 0 to 1."""
    return special.ndtr(1.15 * smooth_noise(shape, grain, rng))


def smooth_noise(shape: tuple[int, ...], grain: float, rng: np.random.Generator) -> np.ndarray:
    field = rng.standard_normal([int(side / max(grain, 1)) + 1 for side in shape], np.float32)
    return cv2.resize(field, shape[::-1], interpolation=cv2.INTER_CUBIC)
