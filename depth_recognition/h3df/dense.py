"""Dense H3DF's codebook and 4x4 max pooling (section 6.1.4)."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

GRID = 4
_NEIGHBOURS = 5
_SOFTNESS = 10.0
_KEYPOINTS_A_PATCH = 40


class DenseCodebook:
    """Soft vector quantisation of dense descriptors, max-pooled to (4 * 4 * words,)."""

    words_: np.ndarray

    def __init__(self, words: int = 1024) -> None:
        self.words = words

    def fit(self, descriptors: Iterable[np.ndarray]) -> DenseCodebook:
        rng = np.random.default_rng(0)
        sample = [rng.permutation(rows)[:_KEYPOINTS_A_PATCH, 2:] for rows in descriptors]
        self.words_ = learn_words(np.vstack(sample), self.words)
        return self

    def transform(self, descriptors: Iterable[np.ndarray]) -> np.ndarray:
        return np.array([self._encode(rows) for rows in descriptors])

    def _encode(self, rows: np.ndarray) -> np.ndarray:
        nearest, votes = soft_votes(rows[:, 2:], self.words_)
        pooled = np.zeros((GRID * GRID, len(self.words_)), np.float32)
        if len(rows):
            # The grid spans the object, as it does in the paper's tight crops.
            places = rows[:, :2] - rows[:, :2].min(axis=0)
            cells = (places / (places.max(axis=0) + 1e-6) * GRID).astype(int) @ (GRID, 1)
            np.maximum.at(pooled, (cells[:, None], nearest), votes)
        return pooled.ravel()


def learn_words(descriptors: np.ndarray, count: int) -> np.ndarray:
    from sklearn.cluster import MiniBatchKMeans

    means = MiniBatchKMeans(
        min(count, len(descriptors)), init="random", n_init=1, max_iter=10, random_state=0
    )
    return means.fit(_unit(descriptors)).cluster_centers_.astype(np.float32)


def soft_votes(descriptors: np.ndarray, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each descriptor's nearest words, and its votes for them, which sum to 1."""
    distances = (words**2).sum(axis=1) - 2 * _unit(descriptors) @ words.T
    nearest = np.argpartition(distances, _NEIGHBOURS - 1, axis=1)[:, :_NEIGHBOURS]
    weights = np.exp(-_SOFTNESS * np.take_along_axis(distances, nearest, axis=1))
    return nearest, weights / weights.sum(axis=1, keepdims=True)


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-12)
