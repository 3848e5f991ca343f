"""A classifier that makes little of the ways in which performances of one label differ."""

from __future__ import annotations

import numpy as np

from depth_recognition.gestures.classifiers import OTHER, KernelRidge

_SHRINKAGE = 2.0  # times the mean variance, added to every direction's since examples are few


class WhitenedKernelRidge(KernelRidge):
    """Within-class covariance normalisation. It is folded into the axes, so scoring is the same."""

    def fit(self, features: np.ndarray, labels: np.ndarray) -> WhitenedKernelRidge:
        from sklearn.decomposition import PCA

        pca = PCA(min(self.dimensions, *features.shape), svd_solver="randomized", random_state=0)
        projected, named = pca.fit_transform(features), labels != OTHER
        whitening = _whitening(projected[named], labels[named])
        super().fit(projected @ whitening, labels)
        self.mean_ = pca.mean_.astype(np.float32)
        self.axes_ = (pca.components_.T @ whitening @ self.axes_).astype(np.float32)
        return self


def _whitening(rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """It keeps the rows' total variance, so that the kernel's width keeps its meaning."""
    strays = np.vstack([rows[labels == k] - rows[labels == k].mean(axis=0) for k in set(labels)])
    variances, directions = np.linalg.eigh(strays.T @ strays)
    scaled = directions / np.sqrt(variances + _SHRINKAGE * variances.mean() + 1e-9)
    before, after = (one.var(axis=0).sum() + 1e-9 for one in (rows, rows @ scaled))
    return scaled * np.sqrt(before / after)
