"""The paper's samples in a gallery, its rank-weighted distances and their fusion: Eq. 7 to 9."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from depth_recognition.identity.evidence import PAPER, Evidence
from depth_recognition.identity.paper import curves

FACE_WEIGHT = 0.6
_FACE_PARTS = [f"{PAPER}/{part}" for part in curves.FaceCurves._fields]
_LENGTHS = f"{PAPER}/lengths:"


def sample(face: curves.FaceCurves | None, lengths: np.ndarray | None, source: str) -> Evidence:
    parts = dict(zip(_FACE_PARTS, face, strict=True)) if face else {}
    return parts | ({} if lengths is None else {_LENGTHS + source: lengths})


def distances(probe: Evidence, samples: Sequence[Evidence], owners: np.ndarray) -> np.ndarray:
    """To each person, where `owners` numbers the person of each sample; NaN with no shared cue."""
    by_cue = np.array([[_face(probe, one), _skeleton(probe, one)] for one in samples]).T
    return fused(*(rank_weighted(row, owners) for row in by_cue))


def rank_weighted(to_samples: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """The mean over a person's samples, where the paper's sum would punish those seen often."""
    known, people = np.isfinite(to_samples), owners.max() + 1
    ranks = to_samples[known].argsort().argsort() + 1
    counts = np.bincount(owners[known], minlength=people)
    totals = np.bincount(owners[known], to_samples[known] * ranks, people)
    return totals / np.where(counts > 0, counts, np.nan)


def fused(face: np.ndarray, skeleton: np.ndarray) -> np.ndarray:
    """Each cue is first divided by its mean over the people, since their units differ."""
    total, weights = np.zeros((2, len(face)))
    for cue, weight in ((face, FACE_WEIGHT), (skeleton, 1 - FACE_WEIGHT)):
        if (known := np.isfinite(cue)).any():
            total[known] += weight * cue[known] / (cue[known].mean() + 1e-12)
            weights[known] += weight
    return total / np.where(weights > 0, weights, np.nan)


def _face(probe: Evidence, known: Evidence) -> float:
    if not all(_FACE_PARTS[0] in one for one in (probe, known)):
        return np.nan
    return curves.distance(
        *(curves.FaceCurves(*(one[part] for part in _FACE_PARTS)) for one in (probe, known))
    )


def _skeleton(probe: Evidence, known: Evidence) -> float:
    for key in probe.keys() & known.keys():
        if key.startswith(_LENGTHS):
            gaps = [gap for gap in (probe[key] - known[key]).tolist() if math.isfinite(gap)]
            if gaps:
                return math.hypot(*gaps) / math.sqrt(len(gaps))
    return np.nan
