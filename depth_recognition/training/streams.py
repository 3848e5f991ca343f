"""Scoring the events of long recordings against their marks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from depth_recognition.errors import InputError
from depth_recognition.gestures.gesture import POSE, TASKS, Gesture
from depth_recognition.gestures.model_set import check_labels
from depth_recognition.gestures.models import UserModels
from depth_recognition.gestures.taught import Progress, no_progress
from depth_recognition.pipeline import Pipeline
from depth_recognition.recordings.marks import Mark, Marked
from depth_recognition.recordings.recording import ReadSettings, Recording
from depth_recognition.training.evaluation import Fold, trained
from depth_recognition.training.examples import (
    marked_examples,
    marked_for,
    opened_for,
    stamped_marks,
)
from depth_recognition.training.tasks import Task

_LEEWAY = 0.3  # seconds that a mark may be off by


@dataclass
class EventScores:
    """A mark is found by one event of its label at its time. Every other event is false."""

    found: Counter[str] = field(default_factory=Counter)
    missed: Counter[str] = field(default_factory=Counter)
    false: Counter[str] = field(default_factory=Counter)
    delays: list[float] = field(default_factory=list)
    unknown: set[str] = field(default_factory=set)  # marked, but not in the model
    mistakes: list[dict[str, Any]] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)  # about the input

    def add(
        self, marks: Iterable[Mark], events: Iterable[tuple[float, Gesture]], file: str = ""
    ) -> None:
        """Each event comes with the stamp at which it was reported."""
        waiting = list(marks)
        wrong: list[tuple[str, Mark | Gesture]] = []
        for stamp, event in events:
            mark = next((m for m in waiting if m.label == event.label and _during(m, event)), None)
            (self.found if mark else self.false)[event.label] += 1
            if mark:
                waiting.remove(mark)
                self.delays.append(stamp - (mark.start if event.task == POSE else mark.end))
            else:
                wrong.append(("false", event))
        self.missed.update(mark.label for mark in waiting)
        wrong += [("missed", mark) for mark in waiting]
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


def _during(mark: Mark, event: Gesture) -> bool:
    return event.start < mark.end + _LEEWAY and event.end > mark.start - _LEEWAY


def people_in(recordings: Iterable[Marked]) -> set[str]:
    return {person for one in recordings for person in _people(one)}


def _people(marked: Marked) -> set[str]:
    return {mark.person for mark in marked.marks} or {marked.path.stem}


def marks_to_score(
    task: str, sheets: Sequence[Marked], owners: Mapping[str, str], labels: Collection[str] = ()
) -> list[Marked]:
    """`owners` has the task of each label that the models know."""
    marks = [mark for one in sheets for mark in one.marks]
    own = {mark.label for mark in marks if mark.task == task}
    for mark in marks:
        if (
            mark.task in TASKS
            and mark.task != task == owners.get(mark.label)
            and mark.label not in own
        ):
            raise InputError(
                f"{mark.label} at {mark.start:g} s is marked as a {mark.task}, but its task is"
                f" {task}; correct the CSV, or give the --model that has it as a {mark.task}"
            )
    check_labels(labels, {*owners, *(mark.label for mark in marks)})
    return marked_for(task, sheets, labels)


def evaluate_events(
    task: Task,
    recordings: Sequence[Marked],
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
        for example in marked_examples(task, one, reading)
        if example.label not in untaught
    ]
    scores, checked = EventScores(), (reading or ReadSettings()).check_input
    for model, test in trained(task, examples, folds, progress):
        models: dict[str, Any] = {f"{task.name}_model": model}
        tested = pipeline or Pipeline(taught=UserModels(), check_input=checked, **models)
        for marked in progress([one for one in recordings if _people(one) & test], "testing"):
            recording = opened_for(task.name, marked.path, reading)
            events, (first, last) = _events(task.name, tested, recording, scores.doubts)
            marks = stamped_marks(marked, reading)
            if recording.is_cut:
                marks = [mark for mark in marks if first < mark.end and mark.start < last]
            others = [mark for mark in marks if mark.person not in test]
            own = [
                mark
                for mark in marks
                if mark.person in test
                and mark.label not in untaught
                and (mark.task or tested.label_tasks.get(mark.label, task.name)) == task.name
            ]
            scores.unknown |= {m.label for m in own if tested.label_tasks.get(m.label) != task.name}
            counted = [
                (at, one)
                for at, one in events
                if (not labels or one.label in labels) and not any(_during(m, one) for m in others)
            ]
            scores.add(own, counted, str(marked.path))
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
