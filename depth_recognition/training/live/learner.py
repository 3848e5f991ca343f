"""Keeping the user's clips, and the models made from them, in step."""

from __future__ import annotations

import fcntl
import shutil
import time
import uuid
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from depth_recognition.errors import InputError
from depth_recognition.gestures.catalogue import Model, ModelSettings, open_model
from depth_recognition.gestures.gesture import ACTION, MOTION, POSE
from depth_recognition.gestures.movements.model import MovementModel
from depth_recognition.gestures.taught_folder import TaughtFolder
from depth_recognition.recordings.clips import write_clip
from depth_recognition.recordings.opening import open_recording
from depth_recognition.recordings.recording import Moment
from depth_recognition.storage import checked_name, opened_archive, read_member
from depth_recognition.training.live.notes import read_notes, write_notes
from depth_recognition.training.live.session import BETWEEN_TAKES, Request, TakeFrame
from depth_recognition.training.tasks import TASKS, Example, Task, TrainingOptions

_TOO_ALIKE = 0.4  # of a label's examples, accepted as one other label


class TaskStore:
    """One task's clips and model. The clips are the truth; the model can always be made again."""

    def __init__(self, task: str) -> None:
        self.task, self.labels = task, TaughtFolder()
        self._reader: Task = TASKS[task](TrainingOptions(extend=task == ACTION))
        self._read: dict[Path, list[Any]] = {}
        self._unnoted: set[Path] = set()
        self.warnings: list[str] = []

    def describe(self, moments: Sequence[Moment], either_hand: bool) -> list[Any]:
        reader, mirrors = self._reader, either_hand and self.task != POSE
        reader.options = replace(reader.options, either_hand=mirrors)
        contents = [one for one in reader.contents(moments) if one]
        if either_hand and not mirrors:
            contents = [
                replace(hand, patch=hand.patch[:, ::way]) for hand in contents for way in (1, -1)
            ]
        return contents

    def examples(self) -> list[Example]:
        return [
            Example(label, "", one)
            for label, paths in self.labels.clips(self.task).items()
            for path in paths
            for one in self._contents(path)
        ]

    def _contents(self, clip: Path) -> list[Any]:
        if clip not in self._read:
            if (contents := read_notes(self.task, clip)) is None:
                try:
                    contents = self.describe(list(open_recording(clip)), _either_hand(clip))
                    self.note(clip, contents)
                except (InputError, OSError):
                    contents = []
                    self.warnings.append(f"the take {clip} is damaged and was left out; delete it")
            self._read[clip] = contents
        return self._read[clip]

    def store(self, label: str, moments: Sequence[Moment], either_hand: bool) -> Path:
        name = f"{time.strftime('%Y%m%dT%H%M%S')}_{uuid.uuid4().hex[:8]}.npz"
        frames = [moment.frame for moment in moments if moment.frame]
        clip = self.labels.label_folder(self.task, label) / name
        write_clip(clip, frames, either_hand=either_hand)
        return clip

    def note(self, clip: Path, contents: list[Any]) -> None:
        """What a clip shows. It is written beside the clip when a model is next installed."""
        self._read[clip] = contents
        self._unnoted.add(clip)

    def train(self, examples: Sequence[Example]) -> Model | None:
        model = self._reader.train(examples) if examples else None
        # The shipped actions come from the main model; only what they mistake is kept.
        return replace(model, vocabulary=None) if isinstance(model, MovementModel) else model

    def install(self, model: Model | None) -> None:
        path = self.labels.model_path(self.task)
        if not model or self.task not in self.labels.headers():
            path.unlink(missing_ok=True)
        if model:
            model.save(path)
        with suppress(OSError):  # notes only save time
            while self._unnoted:
                write_notes(self.task, clip := self._unnoted.pop(), self._read[clip])

    @contextmanager
    def locked(self) -> Iterator[None]:
        self.labels.folder.parent.mkdir(0o700, parents=True, exist_ok=True)
        self.labels.folder.mkdir(0o700, exist_ok=True)
        with (self.labels.folder / f".{self.task}.lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            self.labels.tidy()
            yield


def _either_hand(clip: Path) -> bool:
    with opened_archive(clip, "clip", "delete it") as archive:
        return "either_hand.npy" in archive.namelist() and bool(read_member(archive, "either_hand"))


def retrain() -> str:
    """Returns a warning, if there is one."""
    warnings = []
    for task in TASKS:
        with (store := TaskStore(task)).locked():
            store.install(store.train(store.examples()))
        warnings += store.warnings
    return ". ".join(warnings)


def remove(label: str) -> str:
    """It deletes before it writes, so it works on a full disk. Returns a warning, if any."""
    label, labels, warnings = checked_name(label), TaughtFolder(), []
    if not (tasks := [entry.task for entry in labels.entries() if entry.label == label]):
        raise InputError(f"{label!r} was not taught live; see `depth-recognition teach --list`")
    for task in tasks:
        with (store := TaskStore(task)).locked():
            for folder in {clip.parent for clip in labels.clips(task).get(label, ())}:
                shutil.rmtree(folder)
            try:
                store.install(store.train(store.examples()))
            except (InputError, OSError) as error:
                store.install(None)  # the old model would go on reporting the label
                store.warnings.append(
                    f"the takes of the other {task}s are kept, but could not be learned ({error});"
                    " mend that, then run `depth-recognition teach --retrain`"
                )
        warnings += store.warnings
    return ". ".join(warnings)


class Learner:
    """One label's takes. Nothing is stored before `keep`."""

    def __init__(self, request: Request, models: ModelSettings) -> None:
        self._request, self._models, self._store = request, models, TaskStore(request.task)
        self._takes: list[list[Moment]] = []
        self._described: list[list[Example]] = []
        self._taken_for: Counter[str] = Counter()
        self._draft: tuple[dict, Model | None] = ({}, None)
        self._drafting_time = 0.0

    def prepare(self) -> None:
        """All that can be done during the countdown."""
        import sklearn.decomposition
        import sklearn.linear_model  # noqa: F401

        self._store.examples()
        _ = self._rivals

    def add(self, take: Sequence[TakeFrame]) -> None:
        """Early takes give a draft model, so that nobody waits for the whole training."""
        self._takes.append([Moment(one.crop.stamp, one.frame()) for one in take])
        left = self._request.takes - len(self._takes)
        worth_another = left == 1 and self._drafting_time < BETWEEN_TAKES
        if left and (new := self._study()) and (worth_another or not self._draft[1]):
            start = time.monotonic()
            with suppress(InputError):  # more takes may be all that it needs
                self._draft = self._clips(), self._store.train(self._store.examples() + new)
            self._drafting_time = time.monotonic() - start

    def keep(self) -> str:
        """Store the takes and install the model. Returns a warning, if there is one."""
        request, store = self._request, self._store
        with store.locked():
            (clips, draft), earlier, final = self._draft, store.examples(), None
            if not (draft and clips == self._clips()):
                final = self._final(earlier)
            stored = [store.store(request.label, one, request.either_hand) for one in self._takes]
            if not final:
                store.install(draft)
                final = self._final(earlier)
            for clip, examples in zip(stored, self._described, strict=True):
                store.note(clip, [one.content for one in examples])
            store.install(final)
        alike = [
            label
            for label, share in self._taken_for.items()
            if share >= _TOO_ALIKE * len(self._takes)
        ]
        if alike:
            store.warnings.append(
                f"{request.label} is too like {' and '.join(sorted(alike))}, and either may be"
                " reported for the other; remove it and teach something more distinct"
            )
        return ". ".join(store.warnings)

    def _clips(self) -> dict[str, list[Path]]:
        return self._store.labels.clips(self._request.task)

    def _final(self, earlier: list[Example]) -> Model | None:
        if not (new := self._study()):
            raise InputError("the takes show too little to learn from; move clear of the furniture")
        return self._store.train(earlier + new)

    def _study(self) -> list[Example]:
        request = self._request
        for moments in self._takes[len(self._described) :]:
            contents = self._store.describe(moments, request.either_hand)
            self._described.append([Example(request.label, "", one) for one in contents])
            for task in self._rivals:
                predictions = list(task.judge(task.model, task.contents(moments)))
                for prediction in predictions:
                    if prediction.accepted and prediction.label != request.label:
                        self._taken_for[str(prediction.label)] += 1 / len(predictions)  # type: ignore[assignment]
        return [example for take in self._described for example in take]

    @cached_property
    def _rivals(self) -> list[Task]:
        """The models that are running now, and might answer to the same movement."""
        tasks = [POSE] if self._request.task == POSE else [MOTION, ACTION]
        labels = self._store.labels
        paths = [(task, getattr(self._models, f"{task}_model")) for task in tasks]
        paths += [(task, labels.model_path(task)) for task in labels.headers() if task in tasks]
        models = [(task, open_model(task, path)) for task, path in paths]
        return [TASKS[task](TrainingOptions(), model) for task, model in models if model.labels]
