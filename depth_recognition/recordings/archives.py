"""Reading and writing zips of arrays, which both clips and models are."""

import os
import uuid
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np

from depth_recognition.errors import InputError

MAX_ARRAY_BYTES = 1 << 30
_DAMAGE = (zipfile.BadZipFile, zlib.error, ValueError, EOFError, OSError, MemoryError, RuntimeError)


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
        except (*_DAMAGE, KeyError, TypeError) as error:
            raise InputError(f"{path} is not a {kind}, or is damaged ({error}); {remedy}") from None


def read_member(archive: zipfile.ZipFile, name: str) -> np.ndarray:
    member = archive.getinfo(f"{name}.npy")
    if member.file_size > MAX_ARRAY_BYTES:
        raise ValueError(f"{name} unpacks to more than the limit of 1 GiB")
    with archive.open(member) as file:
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
