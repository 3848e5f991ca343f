"""A linear model of aligned faces: a person's traits, plus one of several kinds of disturbance.

Expressions, sensor errors and misalignment each have typical shapes. The traits are whatever the
likeliest kind of disturbance cannot explain, so a poor view gives weak evidence.
"""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.linalg import lapack

from depth_recognition.identity.evidence import gaussian
from depth_recognition.identity.face.alignment import CELL, COLUMNS, ROWS, TOP, Face

POOLING = 2
LEAST_COVER, FARTHEST = 0.15, 15.0  # millimetres, as are all lengths here
_SPARSE_NOISE = 1.5  # it grows where samples thin out, at grazing angles
_JAW_NOISE = 5.0  # real mouths move in more ways than simulated ones
_JAW = 0.005, 0.025  # metres below the nose tip, over which that noise sets in
_BLURS = 0.003, 0.006, 0.012  # metres
_BLUR_SPREAD, _DEEPEST_BLUR = 2.0, 4.0
_FINE_PIXEL = 0.0028  # metres; coarser views flatten every face alike, which no averaging undoes
_USUAL = 0.9  # standard deviations, beyond which a cell is trusted less and less


def pooled(relief: np.ndarray, cover: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(..., ROWS, COLUMNS) relief and cover on the model's coarser cells."""
    shape = (*relief.shape[:-2], ROWS // POOLING, POOLING, COLUMNS // POOLING, POOLING)
    total, weight = (part.reshape(shape).sum(axis=(-3, -1)) for part in (relief * cover, cover))
    return (total / np.maximum(weight, 1e-3)).clip(-FARTHEST, FARTHEST), weight / POOLING**2


@dataclass(frozen=True, eq=False)
class FaceEmbedding:
    cells: np.ndarray  # which of the coarse cells lie on the face
    loadings: np.ndarray  # (cells, traits)
    spread: np.ndarray  # (cells,) among all faces
    means: np.ndarray  # (kinds, cells)
    disturbances: np.ndarray  # (kinds, cells, factors)
    noise: np.ndarray  # (kinds, cells) variances


class FaceDescriber:
    """Reads a face's traits. `mean_face` is the heights that its relief was measured from."""

    def __init__(self, model: FaceEmbedding, mean_face: np.ndarray) -> None:
        self._model = model
        blurs = _blurs(mean_face)[model.cells]
        factors = [np.hstack([blurs, own, model.loadings]) for own in model.disturbances]
        self._factors = np.array(factors, np.float32)
        heights = TOP + (np.nonzero(model.cells)[0] * POOLING + 0.5) * CELL
        self._noise = model.noise + np.interp(heights, _JAW, (0, _JAW_NOISE))
        self._scales = (model.noise + _SPARSE_NOISE).astype(np.float32) ** -0.5
        scaled = self._factors * self._scales[..., None]
        roots = np.array([_inverse(_root(one)) for one in scaled])
        self._projections = roots @ scaled.transpose(0, 2, 1)
        logs = np.log(np.diagonal(roots, 0, 1, 2)).sum(axis=1) + np.log(self._scales).sum(axis=1)
        self._sizes = -2 * logs

    def evidence(self, face: Face) -> np.ndarray:
        model = self._model
        relief, cover = (part[model.cells] for part in pooled(face.relief * 1000, face.cover))
        seen = cover > LEAST_COVER
        kind, count = self._likeliest_kind(relief, seen), model.loadings.shape[1]
        offsets = (relief - model.means[kind])[seen]
        unusual = np.maximum(np.abs(offsets) - _USUAL * model.spread[seen], 0)
        noise = self._noise[kind, seen] + _SPARSE_NOISE / cover[seen] ** 3 + unusual**2
        scale = noise.astype(np.float32) ** -0.5
        scaled = self._factors[kind, seen]
        scaled *= scale[:, None]
        root = _root(scaled)
        mean = lapack.spotrs(root, (offsets * scale) @ scaled, lower=True)[0][-count:]
        # The traits come last, so their covariance needs only that corner of the root.
        variance = (_inverse(root[-count:, -count:]) ** 2).sum(axis=0).clip(max=1 - 1e-6)
        clarity = min(_FINE_PIXEL / face.pixel, 1) ** 5
        return gaussian(mean / (1 - variance), clarity * (1 / variance - 1))

    def _likeliest_kind(self, relief: np.ndarray, seen: np.ndarray) -> int:
        """Judged on the whole face, with a missing side filled in from the other."""
        cells = self._model.cells
        known = np.full(cells.shape, np.nan, np.float32)
        known[cells] = np.where(seen, relief, np.nan)
        filled = np.where(np.isnan(known), known[:, ::-1], known)[cells]
        offsets = np.nan_to_num(filled - self._model.means) * self._scales
        explained = ((self._projections @ offsets[..., None]) ** 2).sum(axis=(1, 2))
        return int(((offsets**2).sum(axis=1) - explained + self._sizes).argmin())


def _blurs(mean_face: np.ndarray) -> np.ndarray:
    """(rows, columns, 3): what a sensor that smooths more, or less, does to every face."""
    heights = 1000 * np.nan_to_num(mean_face, nan=np.nanmax(mean_face))
    changes = [cv2.GaussianBlur(heights, (0, 0), reach / CELL) - heights for reach in _BLURS]
    blurs = np.dstack([pooled(one, np.ones_like(one))[0] for one in changes])
    return _BLUR_SPREAD * blurs.clip(-_DEEPEST_BLUR, _DEEPEST_BLUR)


def _root(factors: np.ndarray) -> np.ndarray:
    """The lower triangle L for which LL' is the factors' precision, given the cells."""
    gram = factors.T @ factors
    gram.flat[:: len(gram) + 1] += 1
    return lapack.spotrf(gram.T, lower=True, overwrite_a=True)[0]


def _inverse(triangle: np.ndarray) -> np.ndarray:
    return lapack.strtri(triangle, lower=True)[0]
