"""A linear model of aligned faces: a person's traits, plus one of several kinds of disturbance.

Expressions, sensor errors and misalignment each have typical shapes. The traits are whatever the
likeliest kind of disturbance cannot explain, so a poor view gives weak evidence.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from depth_recognition.identity.evidence import gaussian
from depth_recognition.identity.face_alignment import COLUMNS, ROWS, Face

POOLING = 2
LEAST_COVER, FARTHEST = 0.15, 15.0  # millimetres, as are all lengths here
_SPARSE_NOISE = 0.3  # it grows where samples thin out, at grazing angles
_FINE_PIXEL = 0.0028  # metres; coarser views flatten every face alike, which no averaging undoes
_USUAL = 0.9  # standard deviations, beyond which a cell is trusted less and less


def pooled(relief: np.ndarray, cover: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(..., ROWS, COLUMNS) relief and cover on the model's coarser cells."""
    shape = (*relief.shape[:-2], ROWS // POOLING, POOLING, COLUMNS // POOLING, POOLING)
    total, weight = (part.reshape(shape).sum(axis=(-3, -1)) for part in (relief * cover, cover))
    return (total / np.maximum(weight, 1e-3)).clip(-FARTHEST, FARTHEST), weight / POOLING**2


@dataclass(frozen=True, eq=False)
class FaceTraits:
    cells: np.ndarray  # which of the coarse cells lie on the face
    loadings: np.ndarray  # (cells, traits)
    spread: np.ndarray  # (cells,) among all faces
    means: np.ndarray  # (kinds, cells)
    disturbances: np.ndarray  # (kinds, cells, factors)
    noise: np.ndarray  # (kinds, cells) variances

    def evidence(self, face: Face) -> np.ndarray:
        relief, cover = (part[self.cells] for part in pooled(face.relief * 1000, face.cover))
        seen = cover > LEAST_COVER
        kind, count = self._likeliest_kind(relief, seen), self.loadings.shape[1]
        offsets = (relief - self.means[kind])[seen]
        unusual = np.maximum(np.abs(offsets) - _USUAL * self.spread[seen], 0)
        scale = (self.noise[kind, seen] + _SPARSE_NOISE / cover[seen] ** 3 + unusual**2) ** -0.5
        scaled = self._factors[kind, seen] * scale[:, None].astype(np.float32)
        root = _inverse_root(scaled)
        mean = (root @ ((offsets * scale) @ scaled)) @ root[:, -count:]
        variance = (root[-count:, -count:] ** 2).sum(axis=0).clip(max=1 - 1e-6)
        clarity = min(_FINE_PIXEL / face.pixel, 1) ** 8
        return gaussian(mean / (1 - variance), clarity * (1 / variance - 1))

    def _likeliest_kind(self, relief: np.ndarray, seen: np.ndarray) -> int:
        """Judged on the whole face, with a missing side filled in from the other."""
        known = np.full(self.cells.shape, np.nan, np.float32)
        known[self.cells] = np.where(seen, relief, np.nan)
        filled = np.where(np.isnan(known), known[:, ::-1], known)[self.cells]
        scales, projections, sizes = self._judges
        offsets = np.nan_to_num(filled - self.means) * scales
        explained = (projections @ offsets[..., None]) ** 2
        return int(((offsets**2).sum(axis=1) - explained.sum(axis=(1, 2)) + sizes).argmin())

    @cached_property
    def _factors(self) -> np.ndarray:
        both = [np.hstack([own, self.loadings]) for own in self.disturbances]
        return np.array(both, np.float32)

    @cached_property
    def _judges(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        scales = (self.noise + _SPARSE_NOISE).astype(np.float32) ** -0.5
        scaled = self._factors * scales[..., None]
        roots = np.array([_inverse_root(one) for one in scaled])
        sizes = -2 * (np.log(np.diagonal(roots, 0, 1, 2)).sum(axis=1) + np.log(scales).sum(axis=1))
        return scales, roots @ scaled.transpose(0, 2, 1), sizes


def _inverse_root(factors: np.ndarray) -> np.ndarray:
    """The lower triangle R for which R'R is the factors' covariance, given the cells."""
    gram = factors.T @ factors + np.eye(factors.shape[1], dtype=np.float32)
    return lapack.strtri(lapack.spotrf(gram, lower=True)[0], lower=True)[0]
