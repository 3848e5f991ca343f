"""Scoring the events of long recordings against their marks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from depth_recognition.gestures.gesture import POSE, Gesture
from depth_recognition.gestures.models import UserModels
from depth_recognition.gestures.taught import Progress, no_progress
from depth_recognition.pipeline import Pipeline
from depth_recognition.recordings.marks import Mark, Marked
from depth_recognition.recordings.recording import ReadSettings
from depth_recognition.training.evaluation import Fold, trained
from depth_recognition.training.examples import marked_examples, opened_for, stamped_marks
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

    def add(self, marks: Iterable[Mark], events: Iterable[tuple[float, Gesture]]) -> None:
        """Each event comes with the stamp at which it was reported."""
        waiting = list(marks)
        for stamp, event in events:
            mark = next((m for m in waiting if m.label == event.label and _during(m, event)), None)
            (self.found if mark else self.false)[event.label] += 1
            if mark:
                waiting.remove(mark)
                self.delays.append(stamp - (mark.start if event.task == POSE else mark.end))
        self.missed.update(mark.label for mark in waiting)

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
        }


def _during(mark: Mark, event: Gesture) -> bool:
    return event.start < mark.end + _LEEWAY and event.end > mark.start - _LEEWAY


def people_in(recordings: Iterable[Marked]) -> set[str]:
    return {person for one in recordings for person in _people(one)}


def _people(marked: Marked) -> set[str]:
    return {mark.person for mark in marked.marks} or {marked.path.stem}


def evaluate_events(
    task: Task,
    recordings: Sequence[Marked],
    folds: Sequence[Fold],
    reading: ReadSettings | None = None,
    progress: Progress = no_progress,
) -> EventScores:
    """Each fold's model runs through the whole of every recording that has one of its people."""
    lessons = [] if task.model else progress(recordings, "reading")
    examples = [example for one in lessons for example in marked_examples(task, one, reading)]
    scores = EventScores()
    for model, test in trained(task, examples, folds, progress):
        pipeline = Pipeline(taught=UserModels(), **{f"{task.name}_model": model})  # type: ignore[arg-type]
        for marked in progress([one for one in recordings if _people(one) & test], "testing"):
            recording, events = opened_for(task.name, marked.path, reading), []
            stamps: list[float] = []  # the first and the latest
            for result in pipeline.run(recording):
                stamps = [*stamps[:1], result.stamp]
                events += [
                    (result.stamp, event)
                    for event in result.gestures + result.actions
                    if event.task == task.name and not event.released
                ]
            marks = stamped_marks(marked, reading)
            if recording.is_cut:
                marks = [mark for mark in marks if stamps[0] < mark.end and mark.start < stamps[-1]]
            own, others = (
                [m for m in marks if (m.person in test) == mine] for mine in (True, False)
            )
            scores.unknown |= {mark.label for mark in own} - set(model.labels)
            scores.add(
                [mark for mark in own if mark.label in model.labels],
                [(at, one) for at, one in events if not any(_during(m, one) for m in others)],
            )
    return scores
