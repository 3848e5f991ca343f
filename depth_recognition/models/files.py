"""The model file: a zip of plain arrays with a JSON header. Never a pickle."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from depth_recognition.errors import InputError
from depth_recognition.storage import (
    LONGEST_HEADER,
    MOST_BYTES,
    check_output,
    model_kind,
    opened_archive,
    read_member,
    written_atomically,
)

FORMAT_VERSION = 1
SHIPPED = Path(__file__).parent / "shipped"


@dataclass(frozen=True, eq=False)
class ModelFile:
    """`task` says what the model is for; `header` holds its labels and settings."""

    task: str
    header: dict[str, Any]
    arrays: dict[str, np.ndarray]

    def save(self, path: Path | str) -> None:
        path = Path(path)
        header = {"format_version": FORMAT_VERSION, "task": self.task, **self.header}
        arrays: dict[str, Any] = {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)}
        check_output(path, model_kind(self.task))
        with written_atomically(path) as file:
            np.savez_compressed(file, **arrays, **self.arrays)

    @classmethod
    def load(
        cls, path: Path, task: str | None = None, arrays: bool = True, without: tuple[str, ...] = ()
    ) -> ModelFile:
        """Of any task if none is given; only the header without `arrays`.

        Arrays whose names begin with one of `without` are left out.
        """
        remedy = "make one with `depth-recognition train`"
        with opened_archive(path, "model", remedy) as archive:
            if "header.npy" not in archive.namelist():
                raise InputError(f"{path} is not a model; {remedy}")
            if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
                raise InputError(f"{path} unpacks to more than the limit of 1 GiB; {remedy}")
            header = dict(json.loads(read_member(archive, "header", LONGEST_HEADER).tobytes()))
            version, found = header.pop("format_version"), str(header.pop("task"))
            if version > FORMAT_VERSION:
                raise InputError(
                    f"{path} has model format {version}; upgrade depth_recognition to open it"
                )
            if task and found != task:
                raise InputError(f"{path} is a model for {found}; give one for {task}")
            if not all(
                _is_text_list(header.get(key, [])) for key in ("labels", "base_labels", "mistaken")
            ):
                raise ValueError("its labels are not text")
            names = {name.removesuffix(".npy") for name in archive.namelist()} - {"header"}
            wanted = (name for name in names if arrays and not name.startswith(without))
            return cls(found, header, {name: read_member(archive, name) for name in wanted})

    @classmethod
    def shipped(cls, task: str) -> ModelFile:
        return cls.load(SHIPPED / f"{task}.npz", task)

    @classmethod
    def named(cls, path: Path | str, task: str, arrays: bool = True) -> ModelFile:
        """A user's file, or the shipped one if the path is empty, without its training sample."""
        return cls.load(
            Path(path).expanduser() if path else SHIPPED / f"{task}.npz", task, arrays, ("sample_",)
        )


def shipped_network(task: str) -> np.ndarray:
    return ModelFile.named("", task).arrays["network"]


def _is_text_list(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(one, str) for one in value)
