"""Accuracy on examples that a model was not trained on."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from depth_recognition.errors import InputError
from depth_recognition.gestures.gesture import ACTION
from depth_recognition.models.calibration import Progress, no_progress
from depth_recognition.models.classifiers import Prediction
from depth_recognition.training.tasks import Example, Model, Task

Fold = tuple[set[str], set[str]]


@dataclass(frozen=True)
class Evaluation:
    """A prediction for each tested example. One in which nothing was found counts as wrong."""

    task: Task
    examples: list[Example]
    predictions: list[Prediction]

    @property
    def missed(self) -> str:
        return "no_person" if self.task.name == ACTION else "no_hand"

    def summary(self) -> dict[str, Any]:
        right = np.array(
            [v.label == one.label for one, v in zip(self.examples, self.predictions, strict=True)]
        )
        accepted, groups = (
            np.array([v.accepted for v in self.predictions]),
            np.array([one.group for one in self.examples]),
        )
        return {
            "accuracy": float(right.mean()),
            self.task.unit: len(right),
            self.missed: sum(prediction.label is None for prediction in self.predictions),
            "accepted_right": float((accepted & right).mean()),
            "accepted_wrong": float((accepted & ~right).mean()),
            "groups": {
                str(group): float(right[groups == group].mean()) for group in np.unique(groups)
            },
        }

    def confusion(self) -> tuple[np.ndarray, list[str], list[str]]:
        """Counts, with the true label of each row and the answer of each column."""
        nothing = f"({self.missed.replace('_', ' ')})"
        given = [
            nothing if prediction.label is None else prediction.label
            for prediction in self.predictions
        ]
        truths = sorted({str(one.label) for one in self.examples})
        answers = truths + sorted(set(given) - set(truths))
        counts = np.zeros((len(truths), len(answers)), int)
        for one, answer in zip(self.examples, given, strict=True):
            counts[truths.index(str(one.label)), answers.index(answer)] += 1
        return counts, truths, answers


def splits(groups: set[str], training: Sequence[str] = (), test: Sequence[str] = ()) -> list[Fold]:
    """(training, test) groups: as named, the rest standing in for either, or else each left out."""
    if unknown := {*training, *test} - groups:
        raise InputError(
            f"there is no group {min(unknown)}; choose among {', '.join(sorted(groups))}"
        )
    if shared := set(training) & set(test):
        raise InputError(f"group {min(shared)} is in both training and test; put it in one")
    if training or test:
        pairs = [(set(training) or groups - set(test), set(test) or groups - set(training))]
    else:
        pairs = [(groups - {group}, {group}) for group in sorted(groups)]
    if not all(pairs[0]):
        raise InputError(
            "evaluation needs one group to train on and another to test; "
            "name recordings <group>_<take>, with a group for each person or session"
        )
    return pairs


def trained(
    task: Task, examples: Sequence[Example], folds: Sequence[Fold], progress: Progress
) -> Iterator[tuple[Model, set[str]]]:
    """Each fold's model, with the groups to test it on. A task that has a model trains none."""
    for training, test in folds:
        taught, asked = (
            {one.label for one in examples if one.label and one.group in groups}
            for groups in (training, test)
        )
        if not task.model and not taught & asked:
            raise InputError(
                f"no label of group {min(test)} is in another group; name recordings "
                "<group>_<take>, with a group for each person or session"
            )
        lessons = [one for one in examples if one.group in training]
        yield task.model or task.train(lessons, progress), test


def evaluate(
    task: Task, examples: Sequence[Example], folds: Sequence[Fold], progress: Progress = no_progress
) -> Evaluation:
    result = Evaluation(task, [], [])
    for model, test in trained(task, examples, folds, progress):
        asked = [one for one in examples if one.label and one.group in test]
        result.examples.extend(asked)
        result.predictions.extend(task.judge(model, (one.content for one in asked)))
    return result
