"""The paper's movements.

A motion (section 4.1) is H3DF pooled over the best partition of its frames. An action (sections
4.2 and 6.2.3) is a bag of bigrams of H3DF words at the joints.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from warnings import catch_warnings, simplefilter

import cv2
import numpy as np

from depth_recognition.gestures.movements.body_features import BodyEffort
from depth_recognition.gestures.movements.hand_features import HandEffort
from depth_recognition.gestures.movements.trajectories import Span, Trajectory
from depth_recognition.h3df.dense import learn_words, soft_votes
from depth_recognition.h3df.facets import filled
from depth_recognition.models.classifiers import unit_rows
from depth_recognition.sensing.skeleton import JOINT_NAMES

_IMAGE_SIDE = 24
_WORDS, _PHRASES, _PHRASES_A_BIGRAM = 3000, 1024, 10
_WORD_SAMPLE, _BIGRAM_SAMPLE = 60_000, 8_000


def partition(frames: np.ndarray, parts: int) -> np.ndarray:
    """The `parts` + 1 bounds that minimise equation 5, the scatter within the parts.

    This is Algorithm 1 with its cache filled from the bottom up. Every part has a frame.
    """
    count, centred = len(frames), frames - frames.mean(axis=0, dtype=float)
    sums = np.vstack([np.zeros(frames.shape[1]), centred.cumsum(axis=0)])
    squares, gram = np.r_[0, (centred**2).sum(axis=1).cumsum()], sums @ sums.T
    first, last = np.triu_indices(count + 1, 1)
    scatter = np.full((count + 1, count + 1), np.inf)
    squared_sum = gram[last, last] - 2 * gram[first, last] + gram[first, first]
    scatter[first, last] = squares[last] - squares[first] - squared_sum / (last - first)
    costs = [scatter[0]]
    for _ in range(parts - 2):
        costs.append((costs[-1][:, None] + scatter).min(axis=0))
    bounds = [count]
    for cost in reversed(costs[: parts - 1]):
        bounds.append(int((cost + scatter[:, bounds[-1]]).argmin()))
    return np.array([0, *reversed(bounds)])


class PartitionedH3DF(HandEffort):
    """A row of shape is a small depth image, which the partition is found on, and then H3DF."""

    def __init__(self, parts: int = 5, even: bool = False) -> None:
        self.parts, self.even = parts, even

    def shape(self, descriptor: np.ndarray, patch: np.ndarray | None) -> np.ndarray:
        depth = filled(np.asarray(patch), 0)
        image = cv2.resize(depth, (_IMAGE_SIDE, _IMAGE_SIDE), interpolation=cv2.INTER_AREA)
        return np.concatenate([image.ravel(), descriptor.ravel()])

    @staticmethod
    def images(trajectory: Trajectory) -> np.ndarray:
        return trajectory.shape[:, : _IMAGE_SIDE**2].reshape(-1, _IMAGE_SIDE, _IMAGE_SIDE)

    def bounds(self, images: np.ndarray) -> np.ndarray:
        if self.even:
            return np.arange(self.parts + 1) * len(images) // self.parts
        return partition(images.reshape(len(images), -1), self.parts)

    def vectors(self, trajectory: Trajectory, spans: Sequence[Span]) -> np.ndarray:
        rows = []
        for first, last in spans:
            # Frames are repeated until every part can have one.
            span = trajectory[np.arange(first, last).repeat(math.ceil(self.parts / (last - first)))]
            codes, bounds = span.shape[:, _IMAGE_SIDE**2 :], self.bounds(self.images(span))
            pooled = np.abs(np.maximum.reduceat(codes, bounds[:-1]))
            rows.append(unit_rows(np.sqrt(pooled)).ravel())
        return np.array(rows)


class BagOfPhrases(BodyEffort):
    words_: np.ndarray
    phrases_: np.ndarray

    def fit(self, trajectories: Iterable[Trajectory]) -> BagOfPhrases:
        from sklearn.decomposition import MiniBatchDictionaryLearning

        trajectories, rng = list(trajectories), np.random.default_rng(0)
        share = _WORD_SAMPLE / (len(JOINT_NAMES) * sum(map(len, trajectories)))
        codes = (self._codes(trajectory) for trajectory in trajectories)
        self.words_ = learn_words(np.vstack([c[rng.random(len(c)) < share] for c in codes]), _WORDS)
        bigrams = rng.permutation(np.vstack([self._bigrams(one) for one in trajectories]))[
            :_BIGRAM_SAMPLE
        ]
        learner = MiniBatchDictionaryLearning(
            min(_PHRASES, len(bigrams)),
            alpha=0.1,
            max_iter=1,
            batch_size=1024,
            fit_algorithm="cd",
            dict_init=bigrams[:_PHRASES],
            transform_max_iter=20,
            random_state=0,
        )
        with catch_warnings():
            simplefilter("ignore")  # rough codes are enough to learn from
            self.phrases_ = learner.fit(bigrams).components_.astype(np.float32)
        return self

    def vectors(self, trajectory: Trajectory, spans: Sequence[Span]) -> np.ndarray:
        from sklearn.linear_model import orthogonal_mp_gram

        correlations = (self.phrases_ @ self._bigrams(trajectory).T).astype(float)
        most = min(_PHRASES_A_BIGRAM, len(self.phrases_))
        with catch_warnings():
            simplefilter("ignore")  # a bigram that is a phrase needs fewer than the most
            codes = orthogonal_mp_gram(self._gram, correlations, n_nonzero_coefs=most)
        codes = np.abs(codes.reshape(len(self.phrases_), -1))
        return np.array([codes[:, first:last].max(axis=1) for first, last in spans])

    @cached_property
    def _gram(self) -> np.ndarray:
        return (self.phrases_ @ self.phrases_.T).astype(float)

    def _codes(self, trajectory: Trajectory) -> np.ndarray:
        return trajectory.shape.reshape(len(trajectory) * len(JOINT_NAMES), -1)

    def _bigrams(self, trajectory: Trajectory) -> np.ndarray:
        """Each frame's max-pooled words beside the next frame's."""
        nearest, votes = soft_votes(self._codes(trajectory), self.words_)
        frames = np.zeros((len(trajectory), len(self.words_)), np.float32)
        np.maximum.at(frames, (np.arange(len(votes))[:, None] // len(JOINT_NAMES), nearest), votes)
        return unit_rows(np.hstack([frames, np.vstack([frames[1:], frames[-1:]])]))
