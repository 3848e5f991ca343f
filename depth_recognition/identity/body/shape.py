"""The build of a body, measured on its depth crop, whichever tracker found it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import numpy as np

from depth_recognition.bodies.crops import Body
from depth_recognition.bodies.estimation import BodyEstimator
from depth_recognition.bodies.inputs import onto_surface
from depth_recognition.identity.evidence import gaussian
from depth_recognition.models.files import ModelFile
from depth_recognition.sensing.skeleton import JOINT_NAMES
from depth_recognition.sensing.transforms import UPRIGHT

_MAIN = np.array([not name.endswith(("hand", "foot")) for name in JOINT_NAMES])
_PAIRS = np.triu_indices(_MAIN.sum(), 1)
MEASURES = len(_PAIRS[0]) + _MAIN.sum() + 1
_NEAREST, _LEAST_TRUST = 0.5, 0.5


def raw_measures(estimator: BodyEstimator, body: Body) -> np.ndarray | None:
    """Distances between freshly estimated joints, their confidences, and the mean of those."""
    if body.crop is None or body.skeleton.trunk[2] < _NEAREST:
        return None
    coarse = body.crop.coarse
    (found,) = estimator.estimate(coarse, [onto_surface(coarse, body.skeleton.trunk)], UPRIGHT.down)
    joints, trust = found.joints[_MAIN], found.confidence[_MAIN]
    if min(found.presence, trust.mean()) < _LEAST_TRUST:
        return None
    spans = np.linalg.norm(joints[_PAIRS[0]] - joints[_PAIRS[1]], axis=1)
    return np.r_[spans, 0.1 * trust, trust.mean()]


def measure(estimator: BodyEstimator, body: Body) -> np.ndarray | None:
    """As the joints network of the first galleries would have measured, so that all compare."""
    if (measures := raw_measures(estimator, body)) is None:
        return None
    slopes, offsets = _correction()
    return measures + slopes @ measures + offsets


@cache
def _correction() -> tuple[np.ndarray, np.ndarray]:
    arrays = ModelFile.shipped("shape_correction").arrays
    return arrays["slopes"].astype(float), arrays["offsets"]


@dataclass(frozen=True, eq=False)
class BodyEmbedding:
    centre: np.ndarray
    axes: np.ndarray  # (measures, traits)
    noise: np.ndarray  # (2, traits): the log variance, and how it changes with confidence

    def evidence(self, measures: np.ndarray) -> np.ndarray:
        precision = np.exp(-self.noise[0] - self.noise[1] * measures[-1])
        return gaussian((measures - self.centre) @ self.axes, precision)
