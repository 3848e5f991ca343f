"""The cumulated skeleton descriptor: Eq. 2, 3 and 6."""

from collections.abc import Sequence

import numpy as np

from depth_recognition.sensing.skeleton import JOINT, SIDES, Skeleton

DECAY_SECONDS = 10.0
_LENGTHS = (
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
    lengths = np.column_stack([_length(joints, *ends) for ends in _LENGTHS])
    weights = np.exp((np.array(stamps) - max(stamps)) / DECAY_SECONDS)
    if weighted:
        weights *= reliability(joints, np.array([one.confidence for one in run]))
    totals = weights @ np.isfinite(lengths)
    return weights @ np.nan_to_num(lengths) / np.where(totals > 0, totals, np.nan)
