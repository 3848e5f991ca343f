"""Fitting the linear face model to simulated faces whose true shape is known."""

import numpy as np
from scipy import linalg
from sklearn.cluster import KMeans

from depth_recognition.identity.face import alignment as grid
from depth_recognition.identity.face.embedding import LEAST_COVER, POOLING, FaceEmbedding, pooled

EMBEDDING_SIZE, KINDS, FACTORS = 160, 12, 110
_ROUNDS = 3
_UNSIMULATED = 0.3  # square millimetres of smooth variety that real faces have besides
_JAW = 5.0  # and of movement that their mouths and cheeks have


def fit(truths: np.ndarray, surfaces: np.ndarray, mean_face: np.ndarray) -> FaceEmbedding:
    """`truths` is (people, 2, ROWS, COLUMNS) relief and cover; `surfaces` has frames of each."""
    cells = pooled(mean_face * 0, np.isfinite(mean_face) * 1.0)[1] == 1
    numbers = np.where(cells, np.cumsum(cells).reshape(cells.shape) - 1, -1)
    mirror = np.where(numbers[:, ::-1] < 0, numbers, numbers[:, ::-1])[cells]

    def measured(faces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        parts = [pooled(*np.moveaxis(one.astype(np.float32), -3, 0)) for one in faces]
        relief, cover = (np.array(part)[..., cells] for part in zip(*parts, strict=True))
        return tuple(np.concatenate([a, a[..., mirror]]) for a in (relief, cover > LEAST_COVER))

    (truth, known), (relief, seen) = measured(truths), measured(surfaces)
    # Past the edge of a small face there is nothing; the nearest thing to that is far away.
    truth = np.where(known, truth, relief.mean(axis=1))
    usable = seen.mean(axis=2) > 0.4
    errors, seen = (relief - truth[:, None])[usable], seen[usable]
    y, x = np.array(np.nonzero(cells)) * POOLING * grid.CELL + np.array([[grid.TOP], [grid.LEFT]])
    kinds = _kinds(errors, seen, x, y)
    gaps = (y[:, None] - y) ** 2 + (x[:, None] - x) ** 2

    def smooth(*reaches: float) -> np.ndarray:
        near = np.sum([np.exp(-gaps / (2 * reach**2)) for reach in reaches], axis=0)
        return near + 0.75 * near[mirror]

    low = np.clip((y + 0.015) / 0.025, 0, 1)
    jaw = _JAW * np.outer(low, low) * smooth(0.01, 0.022)
    between = np.cov(truth.T) + _UNSIMULATED * smooth(0.008, 0.016)
    covariances = [(covariance + jaw + (covariance + jaw).T) / 2 for _, covariance in kinds]
    best = np.mean(
        sorted(covariances, key=lambda one: np.linalg.slogdet(one)[1])[: KINDS // 2], axis=0
    )
    ratios, axes = linalg.eigh((between + between.T) / 2, best)
    loadings = best @ axes[:, -EMBEDDING_SIZE:] * np.sqrt(ratios[-EMBEDDING_SIZE:])
    factors = np.array([_leading(one, FACTORS) for one in covariances])
    noise = np.diagonal(np.array(covariances), 0, 1, 2) - (factors**2).sum(axis=2)
    means = truth.mean(axis=0) + np.array([mean for mean, _ in kinds])
    spread = np.sqrt(np.diag(between + best))
    loadings, spread, means = (part.astype(np.float32) for part in (loadings, spread, means))
    return FaceEmbedding(
        cells, loadings, spread, means, factors.astype(np.float16), noise.astype(np.float32)
    )


def _kinds(
    errors: np.ndarray, seen: np.ndarray, x: np.ndarray, y: np.ndarray
) -> list[tuple[np.ndarray, np.ndarray]]:
    """The mean and covariance of each kind of error, by hard expectation-maximisation."""
    errors = errors * seen
    regions = y > 0.015, y < -0.015, x < -0.025, x > 0.025, np.hypot(x, y) < 0.025
    sizes = np.column_stack([np.abs(errors[:, region]).mean(axis=1) for region in regions])
    labels = KMeans(KINDS, n_init=1, random_state=0).fit_predict(np.log(sizes + 0.3))
    overall = np.cov(errors[::5].T)
    for _ in range(_ROUNDS):
        kinds, costs = [], []
        for kind in range(KINDS):
            own, counts = errors[labels == kind], seen[labels == kind].sum(axis=0) + 20
            mean = own.sum(axis=0) / counts
            own = (own - mean) * seen[labels == kind] / np.sqrt(counts, dtype=np.float32)
            covariance = own.T @ own + 30 / len(own) * overall + 0.03 * np.eye(len(mean))
            root = np.linalg.inv(np.linalg.cholesky(covariance)).astype(np.float32)
            whitened = ((errors - mean.astype(np.float32)) * seen) @ root.T
            costs.append((whitened**2).sum(axis=1) - 2 * np.log(np.diag(root)).sum())
            kinds.append((mean, covariance))
        labels = np.argmin(costs, axis=0)
    return kinds


def _leading(covariance: np.ndarray, count: int) -> np.ndarray:
    """Of the correlations, or the unsteady rim of the face would take every factor."""
    scale = np.sqrt(np.diag(covariance))[:, None]
    variances, axes = np.linalg.eigh(covariance / scale / scale.T)
    return scale * axes[:, -count:] * np.sqrt(variances[-count:] - variances[:-count].mean())
