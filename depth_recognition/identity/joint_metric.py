"""Telling people apart by one tracker's joints, as learned from a background of other people.

A tracker's errors depend on the pose, so each kind of pose has a discriminant of its own, beside
one for all poses. What drifts slowly within a person's recordings is discounted.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
from scipy import linalg, sparse

from depth_recognition.errors import InputError
from depth_recognition.sensing.skeleton import BONES, JOINT_NAMES

LEAST_PEOPLE = 12
NEIGHBOURS = 10
_POSES, _TRAITS, _RIDGES = 10, 100, 500
_STRETCH = 60  # frames over which a tracker's errors persist
_MOST_FRAMES = 200_000
_LENGTHS = np.array([1, 6, 30, 120, 600])  # frames of the probes that scores are calibrated on
_TAIL = 0.05
# A long probe's own person stands further out than the tail says, on both sides of the bar.
_STEEPNESS, _BAR = (1.0, 1.2, 1.6, 2.2, 3.0), math.log(1000)
_MINOR = [any(JOINT_NAMES[end].endswith(p) for p in ("hand", "foot")) for _, end in BONES]
Walk = tuple[str, np.ndarray]  # a person, and their (frames, 20, 3) joints


def _unit(rows: np.ndarray, slack: float = 1e-9) -> np.ndarray:
    return rows / (np.linalg.norm(rows, axis=-1, keepdims=True) + slack)


def _measures(joints: np.ndarray, used: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each frame's measures, and its pose. Where someone stands in the image is not among them."""
    whole = used[np.array(BONES)].all(axis=1)
    starts, ends = np.array(BONES)[whole].T
    joints = joints.astype(np.float32)
    bones, points = joints[:, ends] - joints[:, starts], joints[:, used]
    first, second = np.triu_indices(used.sum(), 1)
    lengths, centre = np.linalg.norm(bones, axis=2) + 1e-3, points.mean(axis=1)
    directions = bones / lengths[..., None]
    spans = np.sqrt(sum((points[:, first, i] - points[:, second, i]) ** 2 for i in range(3)))
    parts = spans, points - centre[:, None], 0.1 * directions, 0.1 * np.log(lengths)
    pose = directions * np.where(_MINOR, 0.3, 1.1)[whole, None].astype(np.float32)
    rows = [part.reshape(len(joints), -1) for part in (*parts, pose)]
    return np.hstack([*rows[:-1], 0.1 * centre[:, 2:]]), np.hstack([rows[-1], centre[:, 2:]])


@dataclass(frozen=True, eq=False)
class JointMetric:
    used: np.ndarray  # the joints that this tracker gives
    limits: np.ndarray
    middle: np.ndarray
    whitening: np.ndarray
    ridges: np.ndarray
    poses: np.ndarray
    pose_centres: np.ndarray
    pose_axes: np.ndarray
    centre: np.ndarray
    axes: np.ndarray
    cohort: np.ndarray  # templates of background people, with no names
    crowd: np.ndarray  # how many people the background had
    calibration: np.ndarray  # the slope and offset of the log odds, for each of _LENGTHS

    def arrays(self) -> dict[str, np.ndarray]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def embed(self, joints: np.ndarray) -> np.ndarray:
        """A row for each whole frame, to be summed into evidence. The last column counts them."""
        joints = joints[np.isfinite(joints[:, self.used]).all(axis=(1, 2))]
        if not len(joints):
            return np.zeros((0, (_POSES + 1) * _TRAITS + 1), np.float32)
        measures, pose = _measures(joints, self.used)
        z = self._whitened(measures)
        gaps = ((pose[:, None] - self.poses) ** 2).sum(axis=2)
        shares = np.exp((gaps.min(axis=1, keepdims=True) - gaps) / 0.7)
        shares /= shares.sum(axis=1, keepdims=True)
        by_pose = _unit((z - self.pose_centres[:, None]) @ self.pose_axes) * shares.T[..., None]
        overall = _unit((self._bent(z) - self.centre) @ self.axes)
        return np.hstack([*by_pose, overall, np.ones((len(z), 1))]).astype(np.float32)

    @staticmethod
    def templates(evidence: np.ndarray) -> np.ndarray:
        """(people, width) evidence as what probes are multiplied with."""
        blocks = evidence[:, :-1].reshape(len(evidence), _POSES + 1, _TRAITS)
        return _unit(blocks, 2.0).reshape(len(evidence), -1).astype(np.float32)

    def log_odds(self, probe: np.ndarray, templates: np.ndarray) -> np.ndarray:
        """That the probe is each template's person rather than a stranger."""
        at = math.log(probe[-1])
        slope, offset = (np.interp(at, np.log(_LENGTHS), row) for row in self.calibration)
        return slope * self._margins(probe[None], templates)[0] + offset

    def holds_for(self, enrolled: int) -> bool:
        """The calibration fails once many who were in the background have been forgotten."""
        return bool(len(self.cohort) + enrolled >= 0.75 * self.crowd)

    def _margins(self, probes: np.ndarray, templates: np.ndarray) -> np.ndarray:
        """Similarity, less most of the next few people's: an average body resembles many."""
        mean = _unit(probes[:, :-1])
        scores = mean @ templates.T
        ranked = -np.sort(-np.hstack([scores, mean @ self.cohort.T]), axis=1)
        usual = ranked[:, 1 : NEIGHBOURS + 1].sum(axis=1, keepdims=True)
        return scores - 0.7 * usual / max(min(ranked.shape[1] - 1, NEIGHBOURS), 1)

    def _whitened(self, measures: np.ndarray) -> np.ndarray:
        return ((measures.clip(*self.limits) - self.middle) @ self.whitening).clip(-4, 4)

    def _bent(self, z: np.ndarray) -> np.ndarray:
        return np.hstack([z, np.abs(z @ self.ridges)])

    @classmethod
    def fit(cls, walks: Sequence[Walk], enrolled: Sequence[str] = ()) -> JointMetric:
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
        trial = cls._fit([walk for walk in walks if walk[0] not in held], used, ())
        calibration = trial._calibrate([walk for walk in walks if walk[0] in held])
        return replace(cls._fit(walks, used, enrolled), calibration=calibration)

    @classmethod
    def _fit(cls, walks: list[Walk], used: np.ndarray, enrolled: Sequence[str]) -> JointMetric:
        from sklearn.cluster import MiniBatchKMeans

        step = math.ceil(sum(len(walk) for _, walk in walks) / _MOST_FRAMES)
        frames = [np.arange(0, len(walk), step) for _, walk in walks]
        counts = [len(kept) for kept in frames]
        names, owners = np.unique([who for who, _ in walks], return_inverse=True)
        owners = owners.repeat(counts)
        stretches = np.concatenate([i << 20 | kept // _STRETCH for i, kept in enumerate(frames)])
        measures, pose = map(
            np.vstack, zip(*(_measures(walk[::step], used) for _, walk in walks), strict=True)
        )
        sample = measures[:: max(len(measures) // 40_000, 1)]
        limits = np.quantile(sample, [0.001, 0.999], axis=0).astype(np.float32)
        sample = sample.clip(*limits)
        variances, directions = np.linalg.eigh(np.cov(sample.T))
        directions, variances = directions[:, variances > 3e-7], variances[variances > 3e-7]
        ridges = np.random.default_rng(0).normal(
            0, variances[:, None] ** 0.5, (len(variances), _RIDGES)
        )
        kinds = MiniBatchKMeans(_POSES, random_state=0, n_init=3).fit(pose)
        whitening = directions / np.sqrt(variances + 1e-6)
        known = (
            sample.mean(axis=0),
            whitening,
            ridges / variances.sum() ** 0.5,
            kinds.cluster_centers_,
        )
        metric = cls(used, limits, *(part.astype(np.float32) for part in known), *[np.zeros(0)] * 7)
        z = metric._whitened(measures)
        by_pose = [
            _discriminant(z[chosen], owners[chosen], stretches[chosen], 10, 0.3)
            for chosen in (kinds.labels_ == kind for kind in range(_POSES))
        ]
        centres, pose_axes = map(np.array, zip(*by_pose, strict=True))
        centre, axes = _discriminant(metric._bent(z), owners, stretches, 20, 0.02)
        metric = replace(
            metric, pose_centres=centres, pose_axes=pose_axes, centre=centre, axes=axes
        )
        cohort = [
            sum(metric.embed(walk[::3]).sum(axis=0) for who, walk in walks if who == name)
            for name in names
            if name not in enrolled
        ]
        width = (_POSES + 1) * _TRAITS
        templates = cls.templates(np.array(cohort)) if cohort else np.zeros((0, width), np.float32)
        return replace(metric, cohort=templates, crowd=np.array(len(names)))

    def _calibrate(self, walks: list[Walk]) -> np.ndarray:
        """Odds of 1,000 to 1 for the margin that one stranger in 1,000 reaches."""
        takes: dict[str, list[np.ndarray]] = {}
        for who, walk in walks:
            takes.setdefault(who, []).append(self.embed(walk))
        people = [own if len(own) > 1 else np.array_split(own[0], 2) for own in takes.values()]
        lines = []
        for length, steepness in zip(_LENGTHS, _STEEPNESS, strict=True):
            strangers = []
            for turn in range(min(max(map(len, people)), 5)):
                turned = [own[turn % len(own) :] + own[: turn % len(own)] for own in people]
                templates = self.templates(
                    np.array([np.vstack(o[1:3]).sum(axis=0) for o in turned])
                )
                for index, (rows, *_) in enumerate(turned):
                    starts = np.unique(np.linspace(0, max(len(rows) - length, 0), 4).astype(int))
                    probes = np.array([rows[at : at + length].sum(axis=0) for at in starts])
                    strangers.append(self._margins(probes, np.delete(templates, index, 0)).ravel())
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
    """The centre and (columns, _TRAITS) axes of a linear discriminant analysis."""
    width = rows.shape[1]
    axes = np.zeros((width, _TRAITS), np.float32)
    if len(np.unique(owners)) < 3:
        return np.zeros(width, np.float32), axes
    means, index, counts = _group_means(rows, owners)
    errors = rows - means[index]
    slow, _, lengths = _group_means(errors, stretches)
    slow *= np.sqrt(lengths)[:, None]
    within = (errors.T @ errors + drift * slow.T @ slow) / len(rows)
    between = np.cov(means.T, aweights=np.sqrt(counts))
    between += 0.05 * between.trace() / width * np.eye(width)
    ratios, directions = linalg.eigh(between, within + (ridge + width / len(rows)) * np.eye(width))
    ratios, directions = ratios[::-1][:_TRAITS], directions[:, ::-1][:, :_TRAITS]
    axes[:, : len(ratios)] = directions * np.sqrt(ratios / (ratios + 0.02))
    return np.average(means, 0, np.sqrt(counts)).astype(np.float32), axes
