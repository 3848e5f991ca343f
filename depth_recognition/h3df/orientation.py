"""Gradient-based orientation normalisation (section 3.1)."""

import math

import cv2
import numpy as np

from depth_recognition.h3df.facets import filled

_BINS = 36
_PEAK_SHARE = 0.8
_SMOOTHING = np.exp(-0.5 * (np.arange(-4, 5) / 1.5) ** 2)


def dominant_orientations(patch: np.ndarray) -> list[float]:
    """Radians clockwise from the x axis: the strongest, then each peak within 80 % of it."""
    # Without the blur, the steps of an outline would point only in multiples of 45 degrees.
    z = cv2.GaussianBlur(filled(patch, 4), (0, 0), max(len(patch) / 50, 1))
    strength, angle = cv2.cartToPolar(cv2.Sobel(z, -1, 1, 0), cv2.Sobel(z, -1, 0, 1))
    bins = np.rint(angle * (_BINS / math.tau)).astype(int) % _BINS
    counts = np.bincount(bins.ravel(), strength.ravel(), _BINS)
    counts = np.convolve(np.pad(counts, len(_SMOOTHING) // 2, "wrap"), _SMOOTHING, "valid")
    before, after = np.roll(counts, 1), np.roll(counts, -1)
    peaks = np.flatnonzero(
        (counts > before) & (counts >= after) & (counts >= _PEAK_SHARE * counts.max())
    )
    peaks = peaks[np.argsort(-counts[peaks])]
    between = (before - after)[peaks] / (2 * (before - 2 * counts + after)[peaks])
    return ((peaks + between) * math.tau / _BINS).tolist() or [0.0]


def warped(
    patch: np.ndarray,
    size: int,
    roll: float = 0.0,
    zoom: float = 1.0,
    shift: tuple[float, float] = (0, 0),
) -> np.ndarray:
    """A square patch resampled to `size`, turned clockwise, zoomed, then shifted by pixels."""
    middle = (len(patch) - 1) / 2
    matrix = cv2.getRotationMatrix2D(
        (middle, middle), -math.degrees(roll), zoom * size / len(patch)
    )
    matrix[:, 2] += np.add(shift, (size - 1) / 2 - middle)
    smooth, nearest = (
        cv2.warpAffine(patch, matrix, (size, size), flags=flags, borderValue=math.nan)
        for flags in (cv2.INTER_LINEAR, cv2.INTER_NEAREST)
    )
    return np.where(np.isnan(smooth), nearest, smooth)
