"""Learning a `JointMetric` from a background of people."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import linalg, sparse

from depth_recognition.errors import InputError
from depth_recognition.identity.body.joint_metric import (
    EMBEDDING_SIZE,
    LENGTHS,
    POSES,
    JointMetric,
    measures_of,
)
from depth_recognition.sensing.skeleton import BONES

LEAST_PEOPLE = 12
_RIDGES = 500
_STRETCH = 60  # frames over which a tracker's errors persist
_DRIFTS = 0.5, 2.25  # how much an error counts if it lasts for a stretch, and for a whole recording
_EVENING = 0.5
_MOST_FRAMES = 200_000
_TAIL = 0.05
# A long probe's own person stands further out than the tail says, on both sides of the bar.
_STEEPNESS, _BAR = (1.0, 1.2, 1.6, 2.2, 3.0), math.log(1000)
Walk = tuple[str, np.ndarray]  # a person, and their (frames, 20, 3) joints


def fit_joint_metric(walks: Sequence[Walk], enrolled: Sequence[str] = ()) -> JointMetric:
    """Scores are calibrated on people held out of a first fit. The `enrolled` are no cohort."""
    used = np.mean([np.isfinite(w[..., 2]).mean(axis=0) for _, w in walks], axis=0) > 0.9
    walks = [(who, w[np.isfinite(w[:, used]).all(axis=(1, 2))]) for who, w in walks]
    walks = [(who, walk) for who, walk in walks if len(walk) >= 4]
    people = sorted({who for who, _ in walks})
    if len(people) < LEAST_PEOPLE or used[np.array(BONES)].all(axis=1).sum() < 4:
        raise InputError(
            f"the background has whole skeletons of {len(people)} people; "
            f"give at least {LEAST_PEOPLE}, or leave it out"
        )
    held = set(people[::3])
    trial = _fit([walk for walk in walks if walk[0] not in held], used, ())
    calibration = _calibrate(trial, [walk for walk in walks if walk[0] in held])
    return replace(_fit(walks, used, enrolled), calibration=calibration)


def _fit(walks: list[Walk], used: np.ndarray, enrolled: Sequence[str]) -> JointMetric:
    from sklearn.cluster import MiniBatchKMeans  # slow to import, and seldom needed

    step = math.ceil(sum(len(walk) for _, walk in walks) / _MOST_FRAMES)
    frames = [np.arange(0, len(walk), step) for _, walk in walks]
    counts = [len(kept) for kept in frames]
    names, owners = np.unique([who for who, _ in walks], return_inverse=True)
    owners = owners.repeat(counts)
    takes = np.arange(len(walks)).repeat(counts)
    stretches = np.column_stack([takes << 20 | np.concatenate(frames) // _STRETCH, takes])
    measures, pose = map(
        np.vstack, zip(*(measures_of(walk[::step], used) for _, walk in walks), strict=True)
    )
    sample = measures[:: max(len(measures) // 40_000, 1)]
    limits = np.quantile(sample, [0.001, 0.999], axis=0).astype(np.float32)
    sample = sample.clip(*limits)
    variances, directions = np.linalg.eigh(np.cov(sample.T))
    directions, variances = directions[:, variances > 3e-7], variances[variances > 3e-7]
    ridges = np.random.default_rng(0).normal(
        0, variances[:, None] ** 0.5, (len(variances), _RIDGES)
    )
    kinds = MiniBatchKMeans(POSES, random_state=0, n_init=3).fit(pose)
    whitening = directions / np.sqrt(variances + 1e-6)
    known = (
        sample.mean(axis=0),
        whitening,
        ridges / variances.sum() ** 0.5,
        kinds.cluster_centers_,
    )
    metric = JointMetric(
        used, limits, *(part.astype(np.float32) for part in known), *[np.zeros(0)] * 7
    )
    z = metric.whitened(measures)
    by_pose = [
        _discriminant(z[chosen], owners[chosen], stretches[chosen], 10, 0.3)
        for chosen in (kinds.labels_ == kind for kind in range(POSES))
    ]
    centres, pose_axes = map(np.array, zip(*by_pose, strict=True))
    centre, axes = _discriminant(metric.bent(z), owners, stretches, 20, 0.02)
    metric = replace(metric, pose_centres=centres, pose_axes=pose_axes, centre=centre, axes=axes)
    cohort = [
        sum(metric.embed(walk[::3]).sum(axis=0) for who, walk in walks if who == name)
        for name in names
        if name not in enrolled
    ]
    width = (POSES + 1) * EMBEDDING_SIZE
    templates = metric.templates(np.array(cohort)) if cohort else np.zeros((0, width), np.float32)
    return replace(metric, cohort=templates, crowd=np.array(len(names)), evening=_EVENING)


def _calibrate(metric: JointMetric, walks: list[Walk]) -> np.ndarray:
    """Odds of 1,000 to 1 for the margin that one stranger in 1,000 reaches."""
    takes: dict[str, list[np.ndarray]] = {}
    for who, walk in walks:
        takes.setdefault(who, []).append(metric.embed(walk))
    people = [own if len(own) > 1 else np.array_split(own[0], 2) for own in takes.values()]
    lines = []
    for length, steepness in zip(LENGTHS, _STEEPNESS, strict=True):
        strangers = []
        for turn in range(min(max(map(len, people)), 5)):
            turned = [own[turn % len(own) :] + own[: turn % len(own)] for own in people]
            templates = metric.templates(np.array([np.vstack(o[1:3]).sum(axis=0) for o in turned]))
            for index, (rows, *_) in enumerate(turned):
                starts = np.unique(np.linspace(0, max(len(rows) - length, 0), 4).astype(int))
                probes = np.array([rows[at : at + length].sum(axis=0) for at in starts])
                strangers.append(metric.margins(probes, np.delete(templates, index, 0)).ravel())
        margins = np.concatenate(strangers)
        start = np.quantile(margins, 1 - _TAIL)
        # The tail falls faster than an exponential, but few people can hide a long one.
        scale = (margins[margins >= start].mean() - start + 1e-4) * (0.72 + 3 / len(people))
        at_the_bar = start + scale * (_BAR + math.log(_TAIL))
        lines.append((steepness / scale, _BAR - steepness / scale * at_the_bar))
    return np.array(lines).T


def _group_means(rows: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, ...]:
    _, index, counts = np.unique(groups, return_inverse=True, return_counts=True)
    members = sparse.csr_matrix(((1 / counts[index]).astype("f4"), (index, np.arange(len(index)))))
    return members @ rows, index, counts


def _discriminant(
    rows: np.ndarray, owners: np.ndarray, stretches: np.ndarray, drift: float, ridge: float
) -> tuple[np.ndarray, np.ndarray]:
    """The centre and (columns, TRAITS) axes of a linear discriminant analysis."""
    width = rows.shape[1]
    axes = np.zeros((width, EMBEDDING_SIZE), np.float32)
    if len(np.unique(owners)) < 3:
        return np.zeros(width, np.float32), axes
    means, index, counts = _group_means(rows, owners)
    errors = rows - means[index]
    within = errors.T @ errors / len(rows)
    for groups, weight in zip(stretches.T, _DRIFTS, strict=True):
        slow, _, lengths = _group_means(errors, groups)
        within += drift * weight * (slow.T * lengths.astype(np.float32)) @ slow / len(rows)
    between = np.cov(means.T, aweights=np.sqrt(counts))
    between += 0.05 * between.trace() / width * np.eye(width)
    ratios, directions = linalg.eigh(between, within + (ridge + width / len(rows)) * np.eye(width))
    ratios, directions = ratios[::-1][:EMBEDDING_SIZE], directions[:, ::-1][:, :EMBEDDING_SIZE]
    axes[:, : len(ratios)] = directions * np.sqrt(ratios / (ratios + 0.02))
    return np.average(means, 0, np.sqrt(counts)).astype(np.float32), axes
