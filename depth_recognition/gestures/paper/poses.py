"""The paper's other features of a pose: dense H3DF, and its HOG baseline."""

from __future__ import annotations

from collections.abc import Iterable

import cv2
import numpy as np

from depth_recognition.gestures.poses.features import Features, View
from depth_recognition.h3df.dense import dense_words, pooled_votes
from depth_recognition.h3df.facets import filled
from depth_recognition.h3df.orientation import dominant_orientations, warped
from depth_recognition.models.classifiers import (
    unit_rows,
)

_HOG_SIZE, _HOG_CELL, _HOG_BINS = 144, 16, 8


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
