"""The ways to learn poses: each is a descriptor, features made from it, and a classifier."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from depth_recognition.gestures.classifiers import (
    Classifier,
    KernelRidge,
    LinearSVM,
    SparseRepresentation,
    unit_rows,
)
from depth_recognition.h3df.dense import dense_words, pooled_votes
from depth_recognition.h3df.descriptor import H3DFSettings
from depth_recognition.h3df.facets import filled
from depth_recognition.h3df.orientation import dominant_orientations, warped
from depth_recognition.hands.patches import PATCH

_HOG_SIZE, _HOG_CELL, _HOG_BINS = 144, 16, 8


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


class DenseFeatures(Features):
    words_: np.ndarray

    def fit(self, views: Iterable[View]) -> DenseFeatures:
        self.words_ = dense_words(view.descriptor for view in views)
        return self

    def vector(self, view: View) -> np.ndarray:
        return pooled_votes(view.descriptor, self.words_)


class HogFeatures(Features):
    """The paper's baseline: 8x8 blocks of four cells, each with eight orientation bins."""

    def vector(self, view: View) -> np.ndarray:
        depth = filled(
            warped(view.patch, _HOG_SIZE, -dominant_orientations(view.patch)[view.orientation]), 0
        )
        strength, angle = cv2.cartToPolar(
            cv2.Sobel(depth, -1, 1, 0, ksize=1), cv2.Sobel(depth, -1, 0, 1, ksize=1)
        )
        bins = np.arange(_HOG_BINS)
        away = np.abs(
            (angle[..., None] * (_HOG_BINS / np.pi) - bins + _HOG_BINS / 2) % _HOG_BINS
            - _HOG_BINS / 2
        )
        votes = strength[..., None] * np.maximum(1 - away, 0)
        side = _HOG_SIZE // _HOG_CELL
        cells = votes.reshape(side, _HOG_CELL, side, _HOG_CELL, _HOG_BINS).sum(axis=(1, 3))
        blocks = np.concatenate(
            [cells[:-1, :-1], cells[:-1, 1:], cells[1:, :-1], cells[1:, 1:]], axis=-1
        )
        return unit_rows(np.minimum(unit_rows(blocks), 0.2)).astype(np.float32).ravel()


@dataclass(frozen=True)
class Method:
    """`variations` is how many perturbed copies of each example it learns from."""

    descriptor: H3DFSettings
    features: Callable[[], Features]
    classifier: Callable[[], Classifier]
    variations: int = 0


METHODS = {
    "default": Method(H3DFSettings(size=PATCH.size, oriented=False), FusedFeatures, KernelRidge, 4),
    "paper": Method(H3DFSettings(), Features, SparseRepresentation),
    "paper-svm": Method(H3DFSettings(), Features, LinearSVM),
    "paper-dense": Method(H3DFSettings(rings=2, sectors=8, dense=True), DenseFeatures, LinearSVM),
    "paper-hog": Method(H3DFSettings(), HogFeatures, LinearSVM),
}
