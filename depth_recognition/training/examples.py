"""Reading examples from a folder for each label, or from annotated long recordings."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from depth_recognition.errors import InputError
from depth_recognition.gestures.gesture import ACTION, POSE, TASKS as TASK_NAMES
from depth_recognition.models.calibration import Progress, no_progress
from depth_recognition.recordings.annotations import (
    AnnotatedRecording,
    Annotation,
    annotated_recordings,
)
from depth_recognition.recordings.opening import labelled_recordings, open_recording
from depth_recognition.recordings.recording import ReadSettings, Recording
from depth_recognition.training.tasks import Example, Task

_CLEARANCE = 0.7  # seconds around an annotation in which the arm may still be on its way
_BACKGROUND_PIECE, _MOST_BACKGROUND = 8.0, 100


def opened_for(task: str, path: Path | str, reading: ReadSettings | None) -> Recording:
    recording = open_recording(path, reading)
    return recording if task == ACTION else recording.with_depth()


def annotated_for(
    task: str, sheets: Sequence[AnnotatedRecording], labels: Collection[str] = ()
) -> list[AnnotatedRecording]:
    """Annotations for other tasks or labels are left out, but none for being misspelt."""
    for one in sheets:
        if wrong := [
            annotation for annotation in one.annotations if annotation.task not in ("", *TASK_NAMES)
        ]:
            raise InputError(
                f"the CSV of {one.path} has the task {wrong[0].task!r} at {wrong[0].start:g} s;"
                f" give {', '.join(TASK_NAMES)} or nothing"
            )
    return [
        replace(
            one,
            annotations=tuple(
                annotation
                for annotation in one.annotations
                if annotation.task in ("", task) and (not labels or annotation.label in labels)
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
    if annotated := annotated_for(task.name, annotated_recordings(data), labels):
        return [
            example
            for one in progress(annotated, "reading")
            for example in annotated_examples(task, one, reading)
        ]
    recordings = [one for one in labelled_recordings(data) if not labels or one.label in labels]
    return [
        Example(one.label, one.group, content)
        for one in progress(recordings, "reading")
        for content in task.contents(opened_for(task.name, one.path, reading))
    ]


def annotated_examples(
    task: Task, annotated: AnnotatedRecording, reading: ReadSettings | None
) -> Iterator[Example]:
    """What is not annotated is background. It belongs to the recording's first person."""
    recording = opened_for(task.name, annotated.path, reading)
    annotations = stamped_annotations(annotated, reading)
    owner = annotations[0].person if annotations else annotated.path.stem
    found, pieces = set(), 0
    for part, moments in groupby(recording, lambda moment: _part(annotations, moment.stamp)):
        if isinstance(part, Annotation):
            found.add(part)
            yield from (Example(part.label, part.person, one) for one in task.contents(moments))
        elif part is not None and task.name != POSE and (pieces := pieces + 1) <= _MOST_BACKGROUND:
            yield from (Example(None, owner, one) for one in task.contents(moments))
    if not recording.is_cut and (
        lost := [annotation for annotation in annotations if annotation not in found]
    ):
        raise InputError(
            f"{annotated.path} has no frames of its own for {lost[0].label} at"
            f" {lost[0].start:.2f} s;"
            " marks to train on must lie within the recording, and not inside one another"
        )


def stamped_annotations(
    annotated: AnnotatedRecording, reading: ReadSettings | None
) -> list[Annotation]:
    whole = replace(reading or ReadSettings(), start=0.0, end=0.0)
    return annotated.stamped(next(iter(open_recording(annotated.path, whole))).stamp)


def _part(annotations: Sequence[Annotation], stamp: float) -> Annotation | int | None:
    """The annotation that a stamp is in, or the number of its piece of background."""
    near = [
        annotation
        for annotation in annotations
        if annotation.start - _CLEARANCE <= stamp <= annotation.end + _CLEARANCE
    ]
    if not near:
        return int(stamp // _BACKGROUND_PIECE)
    return next(
        (annotation for annotation in near if annotation.start <= stamp <= annotation.end), None
    )
