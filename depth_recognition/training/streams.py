"""Scoring the events of long recordings against their annotations."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from depth_recognition.errors import InputError
from depth_recognition.gestures.catalogue import UserModels, check_labels
from depth_recognition.gestures.gesture import POSE, TASKS, Gesture
from depth_recognition.models.calibration import Progress, no_progress
from depth_recognition.pipeline import Pipeline
from depth_recognition.recordings.annotations import AnnotatedRecording, Annotation
from depth_recognition.recordings.recording import ReadSettings, Recording
from depth_recognition.training.evaluation import Fold, trained
from depth_recognition.training.examples import (
    annotated_examples,
    annotated_for,
    opened_for,
    stamped_annotations,
)
from depth_recognition.training.tasks import Task

_LEEWAY = 0.3  # seconds that an annotation may be off by


@dataclass
class EventScores:
    """An annotation is found by one event of its label at its time. Other events are false."""

    found: Counter[str] = field(default_factory=Counter)
    missed: Counter[str] = field(default_factory=Counter)
    false: Counter[str] = field(default_factory=Counter)
    delays: list[float] = field(default_factory=list)
    unknown: set[str] = field(default_factory=set)  # marked, but not in the model
    mistakes: list[dict[str, Any]] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)  # about the input

    def add(
        self,
        annotations: Iterable[Annotation],
        events: Iterable[tuple[float, Gesture]],
        file: str = "",
    ) -> None:
        """Each event comes with the stamp at which it was reported."""
        waiting = list(annotations)
        wrong: list[tuple[str, Annotation | Gesture]] = []
        for stamp, event in events:
            annotation = next(
                (m for m in waiting if m.label == event.label and _during(m, event)), None
            )
            (self.found if annotation else self.false)[event.label] += 1
            if annotation:
                waiting.remove(annotation)
                self.delays.append(
                    stamp - (annotation.start if event.task == POSE else annotation.end)
                )
            else:
                wrong.append(("false", event))
        self.missed.update(annotation.label for annotation in waiting)
        wrong += [("missed", annotation) for annotation in waiting]
        self.mistakes += [
            {"kind": kind, "label": one.label, "start": one.start, "end": one.end, "file": file}
            for kind, one in sorted(wrong, key=lambda pair: pair[1].start)
        ]

    def summary(self) -> dict[str, Any]:
        counts = {name: getattr(self, name) for name in ("found", "missed", "false")}
        found, missed, false = (count.total() for count in counts.values())
        median, late = np.percentile(self.delays, (50, 95)).tolist() if found else (None, None)
        return {
            "f1": 2 * found / (2 * found + missed + false) if found + missed + false else 1.0,
            "precision": found / (found + false) if found + false else 1.0,
            "recall": found / (found + missed) if found + missed else 1.0,
            "delay": median,
            "delay_95": late,
            **{name: count.total() for name, count in counts.items()},
            "labels": {
                label: {name: count[label] for name, count in counts.items()}
                for label in sorted(self.found + self.missed + self.false)
            },
            "unknown_labels": sorted(self.unknown),
            "mistakes": self.mistakes,
        }


def _during(annotation: Annotation, event: Gesture) -> bool:
    return event.start < annotation.end + _LEEWAY and event.end > annotation.start - _LEEWAY


def people_in(recordings: Iterable[AnnotatedRecording]) -> set[str]:
    return {person for one in recordings for person in _people(one)}


def _people(annotated: AnnotatedRecording) -> set[str]:
    return {annotation.person for annotation in annotated.annotations} or {annotated.path.stem}


def annotations_to_score(
    task: str,
    sheets: Sequence[AnnotatedRecording],
    owners: Mapping[str, str],
    labels: Collection[str] = (),
) -> list[AnnotatedRecording]:
    """`owners` has the task of each label that the models know."""
    annotations = [annotation for one in sheets for annotation in one.annotations]
    own = {annotation.label for annotation in annotations if annotation.task == task}
    for annotation in annotations:
        if (
            annotation.task in TASKS
            and annotation.task != task == owners.get(annotation.label)
            and annotation.label not in own
        ):
            raise InputError(
                f"{annotation.label} at {annotation.start:g} s is marked as a {annotation.task},"
                f" but its task is {task}; correct the CSV, or give the --model that has it as a"
                f" {annotation.task}"
            )
    check_labels(labels, {*owners, *(annotation.label for annotation in annotations)})
    return annotated_for(task, sheets, labels)


def evaluate_events(
    task: Task,
    recordings: Sequence[AnnotatedRecording],
    folds: Sequence[Fold],
    reading: ReadSettings | None = None,
    progress: Progress = no_progress,
    *,
    pipeline: Pipeline | None = None,
    labels: Collection[str] = (),
    untaught: Collection[str] = (),
) -> EventScores:
    """Each fold's model runs through the whole of every recording that has one of its people.

    A `pipeline` is tested in place of those. Only events with one of `labels` count, if there are
    any. Marks of an `untaught` label should give no event.
    """
    lessons = [] if task.model else progress(recordings, "reading")
    examples = [
        example
        for one in lessons
        for example in annotated_examples(task, one, reading)
        if example.label not in untaught
    ]
    scores, checked = EventScores(), (reading or ReadSettings()).check_input
    for model, test in trained(task, examples, folds, progress):
        models: dict[str, Any] = {f"{task.name}_model": model}
        tested = pipeline or Pipeline(taught=UserModels(), check_input=checked, **models)
        for annotated in progress([one for one in recordings if _people(one) & test], "testing"):
            recording = opened_for(task.name, annotated.path, reading)
            events, (first, last) = _events(task.name, tested, recording, scores.doubts)
            annotations = stamped_annotations(annotated, reading)
            if recording.is_cut:
                annotations = [
                    annotation
                    for annotation in annotations
                    if first < annotation.end and annotation.start < last
                ]
            others = [annotation for annotation in annotations if annotation.person not in test]
            own = [
                annotation
                for annotation in annotations
                if annotation.person in test
                and annotation.label not in untaught
                and (annotation.task or tested.label_tasks.get(annotation.label, task.name))
                == task.name
            ]
            scores.unknown |= {m.label for m in own if tested.label_tasks.get(m.label) != task.name}
            counted = [
                (at, one)
                for at, one in events
                if (not labels or one.label in labels) and not any(_during(m, one) for m in others)
            ]
            scores.add(own, counted, str(annotated.path))
    return scores


def _events(
    task: str, pipeline: Pipeline, recording: Recording, doubts: list[str]
) -> tuple[list[tuple[float, Gesture]], tuple[float, float]]:
    """Each with the stamp that it came at; and the first and last stamp. It adds to `doubts`."""
    events, stamps, found = [], [], {}
    for result in pipeline.run(recording):
        stamps.append(result.stamp)
        if result.doubt:
            found[result.doubt.cause] = f"in {recording.path}, {result.doubt.message}"
        events += [
            (result.stamp, event)
            for event in result.gestures + result.actions
            if event.task == task and not event.released
        ]
    doubts += [*recording.damage, *found.values()]
    return events, (stamps[0], stamps[-1])
