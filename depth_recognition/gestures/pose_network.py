"""The network that reads a hand's patch. Poses and motions both use it."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from depth_recognition.hands.patches import shape_input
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
