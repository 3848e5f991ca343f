"""Classifiers of feature vectors. Labels are the integers from 0; higher scores are better."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

OTHER = -1  # the label of samples that show none of the classes
_SHRINKAGE = 2.0  # times the mean variance, added to every direction's since examples are few


class Prediction(NamedTuple):
    """The best label, the chance that it is right, and whether that is enough to act on."""

    label: str | None
    confidence: float
    accepted: bool


NOTHING = Prediction(None, 0.0, False)


def unit_rows(rows: np.ndarray) -> np.ndarray:
    return rows / (np.sqrt((rows * rows).sum(axis=-1, keepdims=True)) + 1e-12)


class Classifier(ABC):
    @abstractmethod
    def fit(self, features: np.ndarray, labels: np.ndarray) -> Classifier:
        """(N, D) features, and (N,) labels that may include `OTHER`."""

    @abstractmethod
    def decision_function(self, features: np.ndarray) -> np.ndarray:
        """(N, classes) scores."""

    def predict(self, features: np.ndarray) -> np.ndarray:
        return self.decision_function(features).argmax(axis=1)


class LinearSVM(Classifier):
    """One against the rest."""

    def __init__(self, penalty: float = 10.0) -> None:
        self.penalty = penalty

    def fit(self, features: np.ndarray, labels: np.ndarray) -> LinearSVM:
        from scipy.sparse import csr_matrix
        from sklearn.svm import LinearSVC

        rows = csr_matrix(unit_rows(features), dtype=float)
        svm = LinearSVC(C=self.penalty, dual=True, tol=1e-2, max_iter=5000, random_state=0)
        weights = []
        for label in range(labels.max() + 1):
            svm.fit(rows, labels == label)
            weights.append([*svm.coef_[0], *svm.intercept_])
        self.weights_ = np.array(weights, np.float32).T
        return self

    def decision_function(self, features: np.ndarray) -> np.ndarray:
        return unit_rows(features) @ self.weights_[:-1] + self.weights_[-1]


class SparseRepresentation(Classifier):
    """SRC (section 5.3): the class whose samples best rebuild the query in its sparse code.

    Equation 6 is solved in its Lagrangian form, with `sparsity` weighing the code's l1 norm.
    """

    def __init__(self, sparsity: float = 0.01) -> None:
        self.sparsity = sparsity

    def fit(self, features: np.ndarray, labels: np.ndarray) -> SparseRepresentation:
        named = labels != OTHER
        self.atoms_, self.labels_ = unit_rows(features[named]).astype(np.float32), labels[named]
        return self

    def sparse_code(self, query: np.ndarray) -> np.ndarray:
        """The lasso's solution, found on a growing set of the atoms that can still help."""
        from sklearn.linear_model import lasso_path

        code, chosen = np.zeros(len(self.atoms_), np.float32), np.empty(0, int)
        for _ in range(30):
            pull = np.abs(self.atoms_ @ (query - code[chosen] @ self.atoms_[chosen]))
            pull[chosen] = 0
            if pull.max() <= 1.01 * self.sparsity:
                break
            chosen = np.union1d(np.flatnonzero(code), np.argsort(-pull)[:60])
            atoms = self.atoms_[chosen].astype(float).T
            alphas = [self.sparsity / len(query)]
            path = lasso_path(
                atoms,
                query.astype(float),
                alphas=alphas,
                coef_init=code[chosen].astype(float),
                max_iter=100_000,
                tol=1e-4,
            )
            code[chosen] = path[1][:, 0]
        return code

    def decision_function(self, features: np.ndarray) -> np.ndarray:
        scores = np.empty((len(features), self.labels_.max() + 1))
        for row, query in zip(scores, unit_rows(features).astype(np.float32), strict=True):
            code = self.sparse_code(query)
            used = np.flatnonzero(code)
            by_class = code[used] * (self.labels_[used] == np.arange(len(row))[:, None])
            row[:] = -np.linalg.norm(query - by_class @ self.atoms_[used], axis=1)
        return scores


class KernelRidge(Classifier):
    """Ridge regression on Gaussian similarities to some of the samples, after PCA.

    Scores fall to zero far from every sample, which is what lets it refuse an untaught shape.
    """

    def __init__(
        self, dimensions: int = 160, landmarks: int = 1500, gamma: float = 1.0, ridge: float = 0.003
    ) -> None:
        self.dimensions, self.landmarks, self.gamma, self.ridge = (
            dimensions,
            landmarks,
            gamma,
            ridge,
        )

    def fit(self, features: np.ndarray, labels: np.ndarray) -> KernelRidge:
        from scipy.linalg import solve
        from sklearn.decomposition import PCA

        pca = PCA(
            min(self.dimensions, *features.shape), svd_solver="randomized", random_state=0
        ).fit(features)
        self.mean_, self.axes_ = (
            pca.mean_.astype(np.float32),
            np.ascontiguousarray(pca.components_.T, np.float32),
        )
        projected = (features - self.mean_) @ self.axes_
        self.landmarks_ = np.random.default_rng(0).permutation(projected)[: self.landmarks]
        similar = self._similarities(projected).astype(float)
        penalty = self.ridge * (
            self._similarities(self.landmarks_) + 1e-2 * np.eye(len(self.landmarks_))
        )
        targets = labels[:, None] == np.arange(labels.max() + 1)
        self.weights_ = solve(
            similar.T @ similar + penalty, similar.T @ targets, assume_a="pos"
        ).astype(np.float32)
        return self

    def decision_function(self, features: np.ndarray) -> np.ndarray:
        return self._similarities((features - self.mean_) @ self.axes_) @ self.weights_

    def _similarities(self, projected: np.ndarray) -> np.ndarray:
        squared = (
            np.einsum("ij,ij->i", self.landmarks_, self.landmarks_)
            + (projected * projected).sum(axis=1)[:, None]
        )
        return np.exp(self.gamma * (2 * projected @ self.landmarks_.T - squared))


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
