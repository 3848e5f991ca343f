"""Enrolling, naming and evaluating on whole recordings."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from depth_recognition.errors import InputError
from depth_recognition.identity.body.joint_fitting import fit_joint_metric
from depth_recognition.identity.evidence import (
    FACE,
    JOINTS,
    SHAPE,
    combined,
    from_source,
    is_paper,
)
from depth_recognition.identity.gallery.contents import Contents, Visit, matcher_of
from depth_recognition.identity.matching import NAMING_CONFIDENCE, crowd_summary, probabilities
from depth_recognition.identity.model import OWN_TRACKER, IdentityModel
from depth_recognition.identity.paper import method
from depth_recognition.models.classifiers import NOTHING, Prediction
from depth_recognition.storage import checked_name
from depth_recognition.training.probes import Probe


class Example(NamedTuple):
    label: str
    group: str
    probe: Probe


def refined(
    model: IdentityModel, background: Sequence[Example], enrolled: Collection[str] = ()
) -> IdentityModel:
    """The model, adapted to the sensor and the skeleton source of some people's recordings."""
    people: dict[str, list] = {}
    walks: dict[str, list] = {}
    for label, _, probe in background:
        if probe.observations:
            people.setdefault(label, []).append(probe.evidence(model))
        if probe.skeletons and probe.source != OWN_TRACKER:
            joints = np.array([one.joints for one in probe.skeletons])
            walks.setdefault(from_source(JOINTS, probe.source), []).append((label, joints))
    refinements = {}
    for cue in (FACE, SHAPE):
        crowd = [one[cue] for one in map(combined, people.values()) if cue in one]
        if crowd:
            refinements[cue] = {"crowd": crowd_summary(cue, np.array(crowd))}
    for cue, own in walks.items():
        try:
            refinements[cue] = fit_joint_metric(own, list(enrolled)).arrays()
        except InputError:
            if not refinements:
                raise
    if not refinements:
        raise InputError("nobody was found in the background; check it with `run --video`")
    return IdentityModel(model.base, model.refinements | refinements)


def enrolled(model: IdentityModel, examples: Sequence[Example]) -> Contents:
    """A visit for each recording in which someone was found."""
    visits = [Visit(checked_name(one.label), one.probe.evidence(model)) for one in examples]
    return Contents(model, [visit for visit in visits if visit.evidence])


class GalleryRanker:
    """The paper's method only ranks; our own match then says whether to trust its first choice."""

    def __init__(self, contents: Contents) -> None:
        self.model, self._matcher = contents.model, matcher_of(contents)
        self.names = self._matcher.keys
        self._samples = [visit for visit in contents.visits if is_paper([visit.evidence])]
        self.paper = bool(self._samples)

    def ranking(self, probe: Probe) -> list[Prediction]:
        """Everyone who shares a cue with the probe, the likeliest first."""
        evidence = probe.evidence(self.model)
        odds = self._matcher.log_odds(evidence)
        if self.paper:
            owners = np.array([self.names.index(visit.name) for visit in self._samples])
            order = method.distances(evidence, [visit.evidence for visit in self._samples], owners)
        else:
            order = np.where(self._matcher.comparable(evidence), -odds, np.nan)
        likely = probabilities(odds).tolist()
        return [
            Prediction(self.names[index], likely[index], likely[index] >= NAMING_CONFIDENCE)
            for index in order.argsort(kind="stable")[: np.isfinite(order).sum()]
        ]

    def predict(self, probe: Probe) -> Prediction:
        return next(iter(self.ranking(probe)), NOTHING)


@dataclass
class Evaluation:
    """`ranks` has the true name's place for each enrolled probe, from 1; 0 if it got none."""

    people: int = 0
    ranks: list[int] = field(default_factory=list)
    accepted: list[bool] = field(default_factory=list)
    strangers_named: list[bool] = field(default_factory=list)

    def add(self, ranker: GalleryRanker, label: str, probe: Probe) -> None:
        ranking = ranker.ranking(probe)
        names, accepted = [one.label for one in ranking], bool(ranking and ranking[0].accepted)
        self.people = max(self.people, len(ranker.names))
        if label in ranker.names:
            self.ranks.append(names.index(label) + 1 if label in names else 0)
            self.accepted.append(accepted)
        else:
            self.strangers_named.append(accepted)

    def summary(self) -> dict[str, Any]:
        """`cmc` is the share of probes whose person is among the first 1, 2, ... names."""
        if not self.ranks:
            raise InputError(
                "nobody was both enrolled and probed; give each person recordings named "
                "<group>_<take> in two groups, and check them with `run --video`"
            )
        ranks, accepted = np.array(self.ranks), np.array(self.accepted)
        cmc = np.bincount(ranks, minlength=self.people + 1)[1:].cumsum() / len(ranks)
        return {
            "accuracy": float(cmc[0]),
            "probes": len(ranks),
            "people": self.people,
            "nobody_found": int((ranks == 0).sum()),
            "accepted_right": float((accepted & (ranks == 1)).mean()),
            "accepted_wrong": float((accepted & (ranks != 1)).mean()),
            "strangers": len(self.strangers_named),
            "strangers_named": sum(self.strangers_named),
            "cmc": cmc.tolist(),
        }


def evaluate(
    model: IdentityModel, examples: Sequence[Example], folds: Sequence[tuple[set[str], set[str]]]
) -> Evaluation:
    """Each fold enrols some groups and probes with others. Labels never enrolled are strangers."""
    result = Evaluation()
    for gallery, probes in folds:
        ranker = GalleryRanker(enrolled(model, [one for one in examples if one.group in gallery]))
        for label, group, probe in examples:
            if group in probes:
                result.add(ranker, checked_name(label), probe)
    return result
