"""The paper's actions (sections 4.2 and 6.2.3): a bag of bigrams of H3DF words at the joints."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from warnings import catch_warnings, simplefilter

import numpy as np

from depth_recognition.gestures.classifiers import unit_rows
from depth_recognition.gestures.movements.body_features import BodyEffort
from depth_recognition.gestures.movements.traces import Span, Trace
from depth_recognition.h3df.dense import learn_words, soft_votes
from depth_recognition.sensing.skeleton import JOINT_NAMES

_WORDS, _PHRASES, _PHRASES_A_BIGRAM = 3000, 1024, 10
_WORD_SAMPLE, _BIGRAM_SAMPLE = 60_000, 8_000


class BagOfPhrases(BodyEffort):
    words_: np.ndarray
    phrases_: np.ndarray

    def fit(self, traces: Iterable[Trace]) -> BagOfPhrases:
        from sklearn.decomposition import MiniBatchDictionaryLearning

        traces, rng = list(traces), np.random.default_rng(0)
        share = _WORD_SAMPLE / (len(JOINT_NAMES) * sum(map(len, traces)))
        codes = (self._codes(trace) for trace in traces)
        self.words_ = learn_words(np.vstack([c[rng.random(len(c)) < share] for c in codes]), _WORDS)
        bigrams = rng.permutation(np.vstack([self._bigrams(one) for one in traces]))[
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

    def vectors(self, trace: Trace, spans: Sequence[Span]) -> np.ndarray:
        from sklearn.linear_model import orthogonal_mp_gram

        correlations = (self.phrases_ @ self._bigrams(trace).T).astype(float)
        most = min(_PHRASES_A_BIGRAM, len(self.phrases_))
        with catch_warnings():
            simplefilter("ignore")  # a bigram that is a phrase needs fewer than the most
            codes = orthogonal_mp_gram(self._gram, correlations, n_nonzero_coefs=most)
        codes = np.abs(codes.reshape(len(self.phrases_), -1))
        return np.array([codes[:, first:last].max(axis=1) for first, last in spans])

    @cached_property
    def _gram(self) -> np.ndarray:
        return (self.phrases_ @ self.phrases_.T).astype(float)

    def _codes(self, trace: Trace) -> np.ndarray:
        return trace.shape.reshape(len(trace) * len(JOINT_NAMES), -1)

    def _bigrams(self, trace: Trace) -> np.ndarray:
        """Each frame's max-pooled words beside the next frame's."""
        nearest, votes = soft_votes(self._codes(trace), self.words_)
        frames = np.zeros((len(trace), len(self.words_)), np.float32)
        np.maximum.at(frames, (np.arange(len(votes))[:, None] // len(JOINT_NAMES), nearest), votes)
        return unit_rows(np.hstack([frames, np.vstack([frames[1:], frames[-1:]])]))
