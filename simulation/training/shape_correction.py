"""Carrying the measures of a body over from today's joints network to the released one's.

A gallery keeps no images, so the shapes in it cannot be measured again.
"""

import subprocess
from collections.abc import Iterator
from functools import cache
from io import BytesIO

import numpy as np
from sklearn.linear_model import Ridge

from depth_recognition.bodies.estimation import BodyEstimator, Estimate
from depth_recognition.identity.body.shape import raw_measures
from depth_recognition.models.network import Network
from depth_recognition.sensing.frames import DepthFrame
from simulation.training.portraits import visitors
from simulation.training.recipes import ROOT
from simulation.training.shards import Example

_RELEASED = "8ca1fc7:depth_recognition/models/shipped/joint_regressor.npz"
_RIDGE = 0.3  # square metres


class _ReleasedEstimator(BodyEstimator):
    def __init__(self) -> None:
        file = subprocess.run(["git", "show", _RELEASED], cwd=ROOT, capture_output=True, check=True)
        self._released = Network(np.load(BytesIO(file.stdout))["network"])

    def _regressor(self, batch: np.ndarray) -> list[np.ndarray]:  # type: ignore[override]
        return [*self._released(batch), np.zeros(len(batch))]  # it gave no mask

    def _turned_upright(self, coarse: DepthFrame, first: Estimate) -> Estimate:
        return first


@cache
def _estimators() -> tuple[BodyEstimator, ...]:
    return BodyEstimator(), _ReleasedEstimator()


def measure_pairs(rng: np.random.Generator) -> Iterator[Example]:
    """One view of someone, measured by both networks."""
    for body in visitors(rng):
        today, released = (raw_measures(estimator, body) for estimator in _estimators())
        if today is not None and released is not None:
            yield {"today": today, "released": released}


def fitted(pairs: Example) -> dict[str, np.ndarray]:
    change = Ridge(_RIDGE).fit(pairs["today"], pairs["released"] - pairs["today"])
    return {"slopes": change.coef_.astype(np.float32), "offsets": change.intercept_}
