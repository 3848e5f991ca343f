"""The labels that were taught live: their clips, and the model of each task made from them."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from depth_recognition.errors import InputError
from depth_recognition.gestures.gesture import TASKS
from depth_recognition.models.files import ModelFile
from depth_recognition.storage import checked_name, clear_fragments, data_folder

_UNSAFE = re.compile(r"^[._]|[/%]")  # in a folder's name
_LONGEST_FOLDER = 255  # bytes


class LabelEntry(NamedTuple):
    """`learned` is false if the clips are there but the task's model lacks them."""

    label: str
    task: str
    takes: int
    learned: bool


class TaughtFolder:
    """`TASK/` has a folder of clips for each label, as `train` takes them, and `TASK.model`."""

    def __init__(self) -> None:
        self.folder = data_folder() / "taught"

    def model_path(self, task: str) -> Path:
        return self.folder / f"{task}.model"

    def model_paths(self) -> dict[str, Path]:
        return {task: path for task in TASKS if (path := self.model_path(task)).is_file()}

    def revision(self) -> list[tuple[str, int, int]]:
        """Changes whenever a model does."""
        stats = {task: path.stat() for task, path in self.model_paths().items()}
        return [(task, stat.st_ino, stat.st_mtime_ns) for task, stat in stats.items()]

    def headers(self) -> dict[str, dict]:
        """Of the models that can be read; `damage` names the others."""
        return self._read_headers()[0]

    def damage(self) -> list[str]:
        return self._read_headers()[1]

    def _read_headers(self) -> tuple[dict[str, dict], list[str]]:
        headers, damage = {}, []
        for task, path in self.model_paths().items():
            try:
                headers[task] = ModelFile.load(path, task, arrays=False).header
            except InputError as error:
                damage.append(str(to_retrain(error)))
        return headers, damage

    def tidy(self) -> None:
        """Clear the unfinished clips and models that a kill left."""
        clear_fragments(self.folder)
        for task in TASKS:
            for folder in self.folder.glob(f"{task}/[!.]*/"):
                clear_fragments(folder)

    def label_folder(self, task: str, label: str) -> Path:
        name = _UNSAFE.sub(lambda found: f"%{ord(found[0]):02X}", checked_name(label))
        if len(name.encode()) > _LONGEST_FOLDER:
            raise InputError(f"{label[:40]!r} is too long for a label; give a shorter one")
        return self.folder / task / name

    def clips(self, task: str) -> dict[str, list[Path]]:
        found: dict[str, list[Path]] = {}
        for path in sorted(self.folder.glob(f"{task}/[!.]*/[!.]*.[nN][pP][zZ]")):
            found.setdefault(checked_name(unquote(path.parent.name)), []).append(path)
        return found

    def entries(self) -> list[LabelEntry]:
        headers, entries = self.headers(), []
        for task in TASKS:
            clips, learned = self.clips(task), headers.get(task, {}).get("labels", [])
            entries += [
                LabelEntry(label, task, len(clips.get(label, ())), label in learned)
                for label in sorted({*clips, *learned})
            ]
        return entries


def to_retrain(error: InputError) -> InputError:
    cause = str(error).rpartition(";")[0] or error
    return InputError(f"{cause}; make it again with `depth-recognition teach --retrain`")
