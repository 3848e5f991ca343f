"""Training and evaluating on a folder of labelled recordings."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from depth_recognition.errors import InputError
from depth_recognition.gestures.pose_model import PoseModel
from depth_recognition.gestures.pose_training import Progress, no_progress, teach
from depth_recognition.gestures.recognizer import GestureRecognizer
from depth_recognition.gestures.verdict import Verdict
from depth_recognition.hands.hand import Hand
from depth_recognition.pipeline import Pipeline
from depth_recognition.recordings.opening import labelled_recordings, open_recording
from depth_recognition.recordings.recording import ReadSettings

NO_HAND = "(no hand)"


class Example(NamedTuple):
    """One frame of a labelled recording; `hand` is None if it shows none."""

    label: str
    group: str
    hand: Hand | None


def read_examples(
    data: Path, reading: ReadSettings | None = None, progress: Progress = no_progress
) -> list[Example]:
    recordings, pipeline = labelled_recordings(data), Pipeline()
    return [
        Example(one.label, one.group, pipeline.shown_hand(moment))
        for one in progress(recordings, "finding hands")
        for moment in open_recording(one.path, reading).with_depth()
    ]


def train(examples: Sequence[Example], **options: Any) -> PoseModel:
    """`options` are those of `teach`."""
    found = [
        (one.hand.patch, one.label) for one in examples if one.hand and one.hand.patch is not None
    ]
    if handless := {one.label for one in examples} - {label for _, label in found}:
        raise InputError(
            f"no raised hand was found for {', '.join(sorted(handless))}; "
            "look at a recording with `depth-recognition run --video`, and check its intrinsics"
        )
    return teach([patch for patch, _ in found], [label for _, label in found], **options)


@dataclass(frozen=True)
class Evaluation:
    """A verdict for each tested frame. A frame with no hand counts as wrong."""

    examples: list[Example]
    verdicts: list[Verdict]

    def summary(self) -> dict[str, Any]:
        right = np.array(
            [v.label == one.label for one, v in zip(self.examples, self.verdicts, strict=True)]
        )
        accepted, groups = (
            np.array([v.accepted for v in self.verdicts]),
            np.array([one.group for one in self.examples]),
        )
        return {
            "accuracy": float(right.mean()),
            "frames": len(right),
            "no_hand": sum(verdict.label is None for verdict in self.verdicts),
            "accepted_right": float((accepted & right).mean()),
            "accepted_wrong": float((accepted & ~right).mean()),
            "groups": {
                str(group): float(right[groups == group].mean()) for group in np.unique(groups)
            },
        }

    def confusion(self) -> tuple[np.ndarray, list[str], list[str]]:
        """Counts, with the true label of each row and the answer of each column."""
        given = [NO_HAND if verdict.label is None else verdict.label for verdict in self.verdicts]
        truths = sorted({one.label for one in self.examples})
        answers = truths + sorted(set(given) - set(truths))
        counts = np.zeros((len(truths), len(answers)), int)
        for one, answer in zip(self.examples, given, strict=True):
            counts[truths.index(one.label), answers.index(answer)] += 1
        return counts, truths, answers


def splits(
    groups: set[str], training: Sequence[str] = (), test: Sequence[str] = ()
) -> list[tuple[set[str], set[str]]]:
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


def evaluate(
    examples: Sequence[Example], folds: Sequence[tuple[set[str], set[str]]], **options: Any
) -> Evaluation:
    result = Evaluation([], [])
    for training, test in folds:
        taught, asked = (
            {e.label for e in examples if e.group in groups} for groups in (training, test)
        )
        if not taught & asked:
            raise InputError(
                f"no label of group {min(test)} is in another group; name recordings "
                "<group>_<take>, with a group for each person or session"
            )
        recognizer = GestureRecognizer(
            train([one for one in examples if one.group in training], **options)
        )
        for one in examples:
            if one.group in test:
                result.examples.append(one)
                result.verdicts.append(recognizer.judge(one.hand))
    return result
