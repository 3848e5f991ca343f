"""What was found in a stored clip, kept beside it so that each teaching need not look again."""

from __future__ import annotations

import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from depth_recognition.errors import InputError
from depth_recognition.gestures.gesture import POSE
from depth_recognition.gestures.movements.trajectories import Trajectory
from depth_recognition.hands.hand import Hand
from depth_recognition.models.files import ModelFile

_KIND = "notes"


def write_notes(task: str, clip: Path, contents: list[Any]) -> None:
    """`contents` are hands, or lists of trajectories."""
    parts = [[hand.patch] for hand in contents] if task == POSE else _trajectory_parts(contents)
    arrays = {f"{n}.{m}": array for n, part in enumerate(parts) for m, array in enumerate(part)}
    header = {"basis": _basis(clip), "sizes": list(map(len, parts))}
    _beside(clip).unlink(missing_ok=True)  # they may be damaged
    ModelFile(_KIND, header, arrays).save(_beside(clip))


def read_notes(task: str, clip: Path) -> list[Any] | None:
    """None unless this very installation made them from this very clip."""
    with suppress(InputError, KeyError):
        notes = ModelFile.load(_beside(clip), _KIND)
        if notes.header["basis"] == _basis(clip):
            parts = [
                [notes.arrays[f"{n}.{m}"] for m in range(size)]
                for n, size in enumerate(notes.header["sizes"])
            ]
            if task == POSE:
                return [Hand(np.zeros(3), 1.0, 0.0, patch=patch) for (patch,) in parts]
            return [list(map(Trajectory, part[::2], part[1::2])) for part in parts]
    return None


def _trajectory_parts(contents: list[list[Trajectory]]) -> list[list[np.ndarray]]:
    return [
        [part for one in trajectories for part in (one.geometry, one.shape)]
        for trajectories in contents
    ]


def _beside(clip: Path) -> Path:
    return clip.with_name(f".{clip.name}.notes")


def _basis(clip: Path) -> list[int]:
    return [_installation(), clip.stat().st_size, clip.stat().st_mtime_ns]


@cache
def _installation() -> int:
    """A checksum of the code and the shipped weights."""
    package, total = Path(__file__).parents[2], 0
    for file in sorted([*package.glob("**/*.py"), *package.glob("models/shipped/*")]):
        total = zlib.crc32(file.read_bytes(), total)
    return total
