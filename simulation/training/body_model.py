"""Fitting the traits of a body: the measures that stay the same from one visit to the next."""

import numpy as np
from scipy import linalg

from depth_recognition.identity.body.shape import BodyEmbedding

EMBEDDING_SIZE = 5
_RIDGE = 1e-4  # square metres


def fit(measures: np.ndarray) -> tuple[BodyEmbedding, np.ndarray]:
    """The traits and their wander, from (people, 2 visits, frames, measures) with NaN for none."""
    seen = np.isfinite(measures[..., -1])
    weights = np.where(seen, measures[..., -1], 0) ** 4
    kept = (seen.sum(axis=2) >= 2).all(axis=1)
    measures, weights, seen = np.nan_to_num(measures[kept]), weights[kept], seen[kept]
    centre = np.average(measures[seen], 0, weights[seen])
    offsets = measures - centre
    visits = (offsets * weights[..., None]).sum(axis=2) / weights.sum(axis=2)[..., None]
    between = visits[:, 0].T @ visits[:, 1] / len(visits)
    within = np.cov((visits[:, 0] - visits[:, 1]).T) / 2 + _RIDGE * np.eye(len(centre))
    ratios, axes = linalg.eigh((between + between.T) / 2, within)
    axes = axes[:, -EMBEDDING_SIZE:] / np.sqrt(ratios[-EMBEDDING_SIZE:])
    # Two frames of one visit differ by their noise alone; two visits also by the wander.
    traits, pair = offsets @ axes, seen[:, :, 0] & seen[:, :, 1]
    squares = (traits[:, :, 0] - traits[:, :, 1])[pair] ** 2 / 2
    trust = measures[:, :, :2, -1][pair].mean(axis=1)
    slopes = np.polyfit(trust, np.log(squares + 1e-9), 1)[0]
    levels = np.log((squares / np.exp(slopes * trust[:, None])).mean(axis=0))
    wander = np.maximum(
        1 / ratios[-EMBEDDING_SIZE:] - squares.mean(axis=0) / 3.5, 0.25 / ratios[-EMBEDDING_SIZE:]
    )
    return BodyEmbedding(centre, axes, np.array([levels, slopes])), wander
