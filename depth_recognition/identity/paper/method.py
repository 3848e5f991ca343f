"""The paper's skeleton descriptor (Eq. 2, 3 and 6), its samples, and how they are compared."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from depth_recognition.identity.evidence import PAPER, Evidence
from depth_recognition.identity.paper import curves
from depth_recognition.sensing.skeleton import JOINT, SIDES, Skeleton

DECAY_SECONDS = 10.0
_BONES = (
    ("neck", "spine"),
    ("spine", "pelvis"),
    *(("neck", f"{side}_shoulder") for side in SIDES),
    *((f"{side}_hip", "pelvis") for side in SIDES),
    *(("spine", f"{side}_shoulder") for side in SIDES),
)


def _length(joints: np.ndarray, *chain: str) -> np.ndarray:
    links = np.diff(joints[:, [JOINT[name] for name in chain]], axis=1)
    return np.linalg.norm(links, axis=2).sum(axis=1)


def reliability(joints: np.ndarray, confidence: np.ndarray) -> np.ndarray:
    """From 0 to 3 for each of (frames, 20, 3) joints: tracked, facing the camera, and erect."""
    head, neck, pelvis = (joints[:, JOINT[name]] for name in ("head", "neck", "pelvis"))
    across = joints[:, JOINT["left_shoulder"]] - joints[:, JOINT["right_shoulder"]]
    chest = np.cross(across, neck - pelvis)
    facing = 0.5 * (1 - chest[:, 2] / (np.linalg.norm(chest, axis=1) + 1e-9))
    trunk = _length(joints, "head", "neck", "spine", "pelvis")
    legs = (
        sum(_length(joints, f"{side}_hip", f"{side}_knee", f"{side}_ankle") for side in SIDES) / 2
    )
    floor = np.maximum(*(joints[:, JOINT[f"{side}_ankle"], 1] for side in SIDES))
    erect = (floor - head[:, 1]) / (trunk + legs + 1e-9)
    # With no legs in view, the trunk alone shows how erect someone is.
    erect = np.where(np.isfinite(erect), erect, (pelvis[:, 1] - head[:, 1]) / (trunk + 1e-9))
    return (confidence >= 0.5).mean(axis=1) + np.nan_to_num([facing, erect]).clip(0, 1).sum(axis=0)


def cumulated_lengths(
    run: Sequence[Skeleton], stamps: Sequence[float], weighted: bool = True
) -> np.ndarray:
    """The eight lengths' means by recency and, if `weighted`, reliability. NaN if never seen."""
    joints = np.array([one.joints for one in run])
    lengths = np.column_stack([_length(joints, *ends) for ends in _BONES])
    weights = np.exp((np.array(stamps) - max(stamps)) / DECAY_SECONDS)
    if weighted:
        weights *= reliability(joints, np.array([one.confidence for one in run]))
    totals = weights @ np.isfinite(lengths)
    return weights @ np.nan_to_num(lengths) / np.where(totals > 0, totals, np.nan)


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
