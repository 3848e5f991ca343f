"""What a pose is classified by: the base network's features, and H3DF."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from depth_recognition.hands.patches import shape_input
from depth_recognition.models.classifiers import (
    unit_rows,
)
from depth_recognition.models.network import Network, softmax

_REMEMBERED = 12


class PoseNetwork:
    def __init__(self, onnx: bytes) -> None:
        self._network = Network(np.frombuffer(onnx, np.uint8))
        self._recent: list[tuple[np.ndarray, tuple[np.ndarray, np.ndarray]]] = []

    def read(self, patch: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The features and the label probabilities. Every model that asks shares one run."""
        for known, answer in self._recent:
            if known is patch:
                return answer
        features, scores, _ = self._network(shape_input(np.array([patch])))
        answer = features[0], softmax(scores[0])
        self._recent = [(patch, answer), *self._recent[:_REMEMBERED]]
        return answer


_shared = lru_cache(maxsize=4)(PoseNetwork)


def pose_network(onnx: np.ndarray) -> PoseNetwork:
    """Each model holds its own copy of the weights; equal copies share one network."""
    return _shared(onnx.tobytes())


@dataclass(frozen=True, eq=False)
class View:
    """What features may be made from: a patch, its H3DF, and the base network's features."""

    patch: np.ndarray
    descriptor: np.ndarray
    learned: np.ndarray
    orientation: int = 0  # which of the patch's dominant orientations was described


class Features:
    """H3DF as it is."""

    def fit(self, views: Iterable[View]) -> Features:
        return self

    def vector(self, view: View) -> np.ndarray:
        return view.descriptor.ravel()


class FusedFeatures(Features):
    """The base network knows fingers from any angle; H3DF keeps the fine relief that it drops."""

    def vector(self, view: View) -> np.ndarray:
        relief = unit_rows(np.sqrt(np.abs(view.descriptor.ravel())))
        return np.concatenate([relief, unit_rows(view.learned)])
