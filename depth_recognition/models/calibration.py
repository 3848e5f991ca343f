"""Confidences calibrated on held-out examples, and the storing of what was fitted."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from depth_recognition.errors import InputError
from depth_recognition.models.classifiers import OTHER, Classifier
from depth_recognition.models.network import sigmoid

Progress = Callable[[Sequence, str], Iterable]
FOLDS = 3
_MOST_CALIBRATION_ROWS, _MOST_QUERIES = 4_000, 400


def no_progress(items: Sequence, _: str) -> Sequence:
    return items


def _evidence(scores: np.ndarray) -> np.ndarray:
    """What a confidence is read from, as (N, 3): the best score, its lead, and a constant."""
    ranked = np.sort(scores, axis=1)
    lead = ranked[:, -1] - ranked[:, -2] if scores.shape[1] > 1 else np.zeros(len(scores))
    return np.column_stack([ranked[:, -1], lead, np.ones(len(scores))])


def confidences(scores: np.ndarray, calibration: np.ndarray) -> np.ndarray:
    """For each row of scores, the chance that the best is right: the least of any fit's."""
    return sigmoid((_evidence(scores) @ np.atleast_2d(calibration).T).min(axis=1))


def runs(targets: np.ndarray) -> np.ndarray:
    """A fold for each example: the first third of every label's examples, the second, the last."""
    folds = np.empty(len(targets), int)
    for label in np.unique(targets):
        count = (targets == label).sum()
        folds[targets == label] = np.arange(count) * FOLDS // count
    return folds


def calibrate(
    make: Callable[[], Classifier],
    rows: np.ndarray,
    targets: np.ndarray,
    origins: np.ndarray,
    folds: np.ndarray,
    queries: np.ndarray,
    progress: Progress,
) -> np.ndarray:
    """Logistic weights for `confidences`, from the held-out rows that `queries` marks.

    Each fold also holds out some whole labels, with every row whose origin is one of them. They
    stand for what nobody taught.
    """
    from sklearn.linear_model import LogisticRegression

    rng, classes, seen, right = np.random.default_rng(0), targets.max() + 1, [], []
    for fold in progress(range(FOLDS), "calibrating"):
        hidden = np.arange(classes)[fold :: FOLDS + 1] if classes > 2 else np.empty(0, int)
        kept = np.setdiff1d(np.arange(classes), hidden)
        learned = np.flatnonzero((folds != fold) & ~np.isin(origins, hidden))
        learned = rng.permutation(learned)[:_MOST_CALIBRATION_ROWS]
        renamed = np.where(targets == OTHER, OTHER, np.searchsorted(kept, targets))
        classifier = make().fit(rows[learned], renamed[learned])
        for group in (np.isin(targets, kept), np.isin(targets, hidden), targets == OTHER):
            asked = np.flatnonzero(group & queries & (folds == fold))
            if len(asked := rng.permutation(asked)[:_MOST_QUERIES]):
                scores = classifier.decision_function(rows[asked])
                seen.append(_evidence(scores))
                right.append(kept[scores.argmax(axis=1)] == targets[asked])
    inputs, correct = np.vstack(seen)[:, :2], np.concatenate(right)
    if not correct.any():
        raise InputError(
            "these labels cannot be told apart; check that each folder shows one gesture"
        )
    spread = inputs.std(axis=0) + 1e-9
    fit = LogisticRegression(class_weight="balanced").fit(inputs / spread, correct)
    return np.r_[fit.coef_[0] / spread, fit.intercept_]


def stored(**parts: Any) -> dict[str, np.ndarray]:
    """The public attributes of each part, as a model file's arrays."""
    return {
        f"{part}.{name}": np.asarray(value)
        for part, fitted in parts.items()
        for name, value in vars(fitted).items()
        if not name.startswith("_")
    }


def restore(arrays: Mapping[str, np.ndarray], **parts: Any) -> None:
    for key, array in arrays.items():
        part, _, name = key.partition(".")
        if part in parts:
            vars(parts[part])[name] = array if array.ndim else array.item()
