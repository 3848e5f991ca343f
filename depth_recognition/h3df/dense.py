"""Dense H3DF's codebook and 4x4 max pooling (section 6.1.4)."""

from collections.abc import Iterable

import numpy as np

_GRID, _WORDS = 4, 1024
_NEIGHBOURS = 5
_SOFTNESS = 10.0
_KEYPOINTS_A_PATCH = 40


def dense_words(patches: Iterable[np.ndarray]) -> np.ndarray:
    """A codebook, from some of each patch's dense descriptors."""
    rng = np.random.default_rng(0)
    sample = [rng.permutation(rows)[:_KEYPOINTS_A_PATCH, 2:] for rows in patches]
    return learn_words(np.vstack(sample), _WORDS)


def pooled_votes(rows: np.ndarray, words: np.ndarray) -> np.ndarray:
    """Each word's strongest vote in each cell of one patch, as (4 * 4 * words,)."""
    nearest, votes = soft_votes(rows[:, 2:], words)
    pooled = np.zeros((_GRID * _GRID, len(words)), np.float32)
    if len(rows):
        # The grid spans the object, as it does in the paper's tight crops.
        places = rows[:, :2] - rows[:, :2].min(axis=0)
        cells = (places / (places.max(axis=0) + 1e-6) * _GRID).astype(int) @ (_GRID, 1)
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
