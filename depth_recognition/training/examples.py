"""Reading examples from a folder for each label, or from long recordings with marks."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from depth_recognition.errors import InputError
from depth_recognition.gestures.gesture import ACTION, POSE
from depth_recognition.gestures.gesture import TASKS as TASK_NAMES
from depth_recognition.gestures.taught import Progress, no_progress
from depth_recognition.recordings.marks import Mark, Marked, marked_recordings
from depth_recognition.recordings.opening import labelled_recordings, open_recording
from depth_recognition.recordings.recording import ReadSettings, Recording
from depth_recognition.training.tasks import Example, Task

_CLEARANCE = 0.7  # seconds around a mark in which the arm may still be on its way
_BACKGROUND_PIECE, _MOST_BACKGROUND = 8.0, 100


def opened_for(task: str, path: Path | str, reading: ReadSettings | None) -> Recording:
    recording = open_recording(path, reading)
    return recording if task == ACTION else recording.with_depth()


def marked_for(task: str, sheets: Sequence[Marked], labels: Collection[str] = ()) -> list[Marked]:
    """Marks for other tasks or labels are left out, but none for being misspelt."""
    for one in sheets:
        if wrong := [mark for mark in one.marks if mark.task not in ("", *TASK_NAMES)]:
            raise InputError(
                f"the CSV of {one.path} has the task {wrong[0].task!r} at {wrong[0].start:g} s;"
                f" give {', '.join(TASK_NAMES)} or nothing"
            )
    return [
        replace(
            one,
            marks=tuple(
                mark
                for mark in one.marks
                if mark.task in ("", task) and (not labels or mark.label in labels)
            ),
        )
        for one in sheets
    ]


def read_examples(
    task: Task,
    data: Path,
    reading: ReadSettings | None = None,
    progress: Progress = no_progress,
    labels: Collection[str] = (),
) -> list[Example]:
    if marked := marked_for(task.name, marked_recordings(data), labels):
        return [
            example
            for one in progress(marked, "reading")
            for example in marked_examples(task, one, reading)
        ]
    recordings = [one for one in labelled_recordings(data) if not labels or one.label in labels]
    return [
        Example(one.label, one.group, content)
        for one in progress(recordings, "reading")
        for content in task.contents(opened_for(task.name, one.path, reading))
    ]


def marked_examples(task: Task, marked: Marked, reading: ReadSettings | None) -> Iterator[Example]:
    """What is between the marks is background. It belongs to the recording's first person."""
    recording = opened_for(task.name, marked.path, reading)
    marks = stamped_marks(marked, reading)
    owner = marks[0].person if marks else marked.path.stem
    found, pieces = set(), 0
    for part, moments in groupby(recording, lambda moment: _part(marks, moment.stamp)):
        if isinstance(part, Mark):
            found.add(part)
            yield from (Example(part.label, part.person, one) for one in task.contents(moments))
        elif part is not None and task.name != POSE and (pieces := pieces + 1) <= _MOST_BACKGROUND:
            yield from (Example(None, owner, one) for one in task.contents(moments))
    if not recording.is_cut and (lost := [mark for mark in marks if mark not in found]):
        raise InputError(
            f"{marked.path} has no frames of its own for {lost[0].label} at {lost[0].start:.2f} s;"
            " marks to train on must lie within the recording, and not inside one another"
        )


def stamped_marks(marked: Marked, reading: ReadSettings | None) -> list[Mark]:
    whole = replace(reading or ReadSettings(), start=0.0, end=0.0)
    return marked.stamped(next(iter(open_recording(marked.path, whole))).stamp)


def _part(marks: Sequence[Mark], stamp: float) -> Mark | int | None:
    """The mark that a stamp is in, or the number of its piece of background."""
    near = [mark for mark in marks if mark.start - _CLEARANCE <= stamp <= mark.end + _CLEARANCE]
    if not near:
        return int(stamp // _BACKGROUND_PIECE)
    return next((mark for mark in near if mark.start <= stamp <= mark.end), None)
