"""Comparing evidence with everyone who is known, and fusing the cues."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any, Generic, TypeVar

import numpy as np

from depth_recognition.identity.evidence import (
    BONES,
    FACE,
    JOINTS,
    SHAPE,
    Evidence,
    kind_of,
)
from depth_recognition.identity.model import IdentityModel

Key = TypeVar("Key")
NAMING_CONFIDENCE = 0.99
# Real faces and sensors stray in ways that simulated ones do not.
_TRUST = {FACE: 0.72, SHAPE: 0.8}
_FACE_CONFIDENCE, _FACE_EVENING = 0.3, 0.65
_MOST_EVENING = 5.0  # or a face that has faded with distance would be made sharp again
_FACE_CONTRAST = 1.5  # or, at that confidence, two sensors' crowds would pass for one
_FEWEST_RIVALS = 10
_SHARED = {FACE: 0.5, SHAPE: 0.15, BONES: 0.5}  # of the variance of a trait
_UNCALIBRATED = 2.0  # the most log odds from joints whose tracker's errors are not known


def probabilities(log_odds: np.ndarray) -> np.ndarray:
    """Of being each known person, if a visitor is at least as likely a stranger as any of them.

    A small gallery shows little of what strangers look like, so it earns no lower bar.
    """
    scaled = log_odds - math.log(max(len(log_odds), _FEWEST_RIVALS))
    return np.exp(scaled - np.logaddexp.reduce(np.append(scaled, 0.0)))


def crowd_summary(kind: str, values: np.ndarray) -> np.ndarray:
    """Of (people, 2, traits) evidence: what it says of the traits that they all share."""
    values = values * (_FACE_CONFIDENCE if kind == FACE else 1)
    return (values / (1 + (1 - _SHARED[kind]) * values[:, :1])).sum(axis=0)


class _GaussianPeople:
    """Each person's traits, and a stranger's, as a mean and a variance.

    People seen by one sensor in one place share part of their traits, and that part is no sign
    of who they are. It is estimated from the enrolled, and from the `background`'s summary if
    that looks like the same crowd.
    """

    def __init__(self, kind: str, values: np.ndarray, background: np.ndarray | None) -> None:
        def fit(summary: np.ndarray) -> float:
            confidence = 1 / _SHARED[kind] + summary[0]
            information = summary[1] * (_FACE_CONTRAST if kind == FACE else 1)
            return (information**2 / confidence - np.log(confidence * _SHARED[kind])).sum()

        crowd = crowd_summary(kind, values)
        if background is not None and fit(crowd + background) > fit(crowd) + fit(background):
            crowd = crowd + background
        own, (precision, information) = 1 - _SHARED[kind], crowd
        doubt = 1 / (1 / _SHARED[kind] + precision)
        shared = doubt * information
        self._kind, self._shared, self._stranger = kind, shared, own + doubt
        values = self._tempered(values, own - doubt)  # they drew the shared part to themselves
        variances = 1 / (1 / own + values[:, 0])
        self._means = np.vstack([variances * (shared / own + values[:, 1]), shared])
        self._variances = np.vstack([variances + (variances / own) ** 2 * doubt, self._stranger])

    def log_odds(self, probe: np.ndarray) -> np.ndarray:
        precision, information = self._tempered(probe, self._stranger)
        means, variances = self._means, self._variances
        fit = information * information * variances + means * (2 * information - precision * means)
        widening = 1 + precision * variances
        logs = 0.5 * (fit / widening - np.log(widening)).sum(axis=1, dtype=float)
        return logs[:-1] - logs[-1]

    def _tempered(self, values: np.ndarray, variance: np.ndarray) -> np.ndarray:
        """Faces are brought near one distance from the crowd, or all odd ones would look alike.

        `variance` is that of such people's traits around the shared part.
        """
        if self._kind != FACE:
            return values
        precision, information = np.moveaxis(values * _FACE_CONFIDENCE, -2, 0)
        usual = precision * self._shared
        weights = (self._stranger / (1 + self._stranger * precision)) ** 2
        found = (weights * (information - usual) ** 2).sum(axis=-1, keepdims=True)
        expected = (weights * precision * (1 + variance * precision)).sum(axis=-1, keepdims=True)
        evening = np.minimum((expected / (found + 1e-12)) ** _FACE_EVENING, _MOST_EVENING)
        return np.stack([precision, usual + (information - usual) * evening], axis=-2)


class Matcher(Generic[Key]):
    def __init__(self, model: IdentityModel, people: Mapping[Key, Evidence]) -> None:
        self.model, self.keys = model, list(people)
        self._tables: dict[str, tuple[np.ndarray, Any]] = {}
        for cue in {cue for evidence in people.values() for cue in evidence}:
            rows = np.flatnonzero([cue in evidence for evidence in people.values()])
            values = np.array([evidence[cue] for evidence in people.values() if cue in evidence])
            if kind_of(cue) != JOINTS:
                background = model.refinements.get(cue, {}).get("crowd")
                self._tables[cue] = rows, _GaussianPeople(kind_of(cue), values, background)
            elif cue in model.joint_metrics:
                self._tables[cue] = rows, model.joint_metrics[cue].templates(values)

    def log_odds(self, probe: Evidence) -> np.ndarray:
        """That the probe is each person rather than a stranger; 0 where they share no cue.

        The face adds to the body. The body's cues measure the same thing, so the best one counts.
        """
        face, body = np.zeros((2, len(self.keys)))
        for kind in (FACE, BONES, SHAPE, JOINTS):
            for cue in sorted(probe.keys() & self._tables.keys()):
                if kind_of(cue) == kind:
                    (face if kind == FACE else body)[self._tables[cue][0]] = self._cue(
                        cue, probe[cue]
                    )
        return face + body

    def comparable(self, probe: Evidence) -> np.ndarray:
        """Whether each person shares a cue with the probe."""
        shared = np.zeros(len(self.keys), bool)
        for cue in probe.keys() & self._tables.keys():
            shared[self._tables[cue][0]] = True
        return shared

    def best(self, probe: Evidence) -> tuple[Key | None, float]:
        """The likeliest person and their chance; nobody, if the probe shares no cue with anyone."""
        rows, odds = np.flatnonzero(self.comparable(probe)), self.log_odds(probe)
        if not len(rows):
            return None, 0.0
        best = rows[odds[rows].argmax()]
        return self.keys[best], float(probabilities(odds)[best])

    def _cue(self, cue: str, values: np.ndarray) -> np.ndarray:
        rows, table = self._tables[cue]
        if kind_of(cue) == JOINTS:
            metric = self.model.joint_metrics[cue]
            odds = metric.log_odds(values, table)
            return odds if metric.holds_for(len(rows)) else _ranking_only(odds)
        odds = table.log_odds(values)
        if kind_of(cue) == BONES:
            return _ranking_only(odds)
        return _TRUST[cue] * odds


def _ranking_only(odds: np.ndarray) -> np.ndarray:
    """The same order, but never enough for a name."""
    return 0.25 * (odds - max(odds.max() - _UNCALIBRATED / 0.25, 0))
