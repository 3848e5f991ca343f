"""Reading and writing zips of arrays, which both clips and models are."""

import math
import os
import uuid
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, BinaryIO

import numpy as np

from depth_recognition.errors import InputError

MOST_BYTES = 1 << 30


@contextmanager
def opened_archive(path: Path, kind: str, remedy: str) -> Iterator[zipfile.ZipFile]:
    """Any failure to read it becomes one error, which ends with `remedy`."""
    if not path.is_file():
        raise InputError(f"there is no file {path}; check the path, or {remedy}")
    with path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                yield archive
        except InputError:
            raise
        except Exception as error:  # zip, its codecs, NumPy and JSON each have their own kinds
            raise InputError(f"{path} is not a {kind}, or is damaged ({error}); {remedy}") from None


def array_header(file: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype]:
    """The shape, whether it is column-major, and the type. Leaves the file at the values."""
    formats = np.lib.format
    first = formats.read_magic(file) == (1, 0)
    return (formats.read_array_header_1_0 if first else formats.read_array_header_2_0)(file)


def read_member(archive: zipfile.ZipFile, name: str, most: int = MOST_BYTES) -> np.ndarray:
    """Nothing is allocated for an array that claims more than `most` bytes, or than it holds."""
    member = archive.getinfo(f"{name}.npy")
    with archive.open(member) as file:
        shape, _, kind = array_header(file)
        size = math.prod(shape) * max(kind.itemsize, 1)
        if size > most:
            raise ValueError(f"{name} unpacks to more than the limit of {most >> 20} MiB")
        if size > member.file_size:
            raise ValueError(f"{name} is cut short")
        file.seek(0)
        return np.lib.format.read_array(file, allow_pickle=False)


@contextmanager
def written_atomically(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
