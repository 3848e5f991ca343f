"""The user's files: where they are kept, and how one is read or replaced without loss."""

import fcntl
import json
import math
import os
import re
import unicodedata
import uuid
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, BinaryIO

import numpy as np

from depth_recognition.errors import InputError

LONGEST_NAME = 200
MOST_BYTES = 1 << 30
CLIP, PICTURE, VIDEO = "clip", "picture", "video"
LONGEST_HEADER = 1 << 22
_SIGNATURES = {
    rb"SQLite format 3": "gallery or other database",
    rb"\x89MCAP|#ROSBAG": "bag",
    rb"\x89PNG.{20}\x10": "depth image",
    rb"\x89PNG|\xff\xd8\xff|%PDF|%!PS|RIFF.{4}WEBP|<\?xml.*<svg": PICTURE,
    rb".{4}ftyp|RIFF.{4}AVI ": VIDEO,
}


def data_folder() -> Path:
    home = os.environ.get("XDG_DATA_HOME", "")
    folder = Path(home) if os.path.isabs(home) else Path.home() / ".local" / "share"
    return folder / "depth_recognition"


def checked_name(name: str) -> str:
    name = unicodedata.normalize("NFC", name).strip()
    if not 0 < len(name) <= LONGEST_NAME or {"Cc", "Cs"} & set(map(unicodedata.category, name)):
        raise InputError(
            f"{name[:40]!r} cannot be a name; give 1 to {LONGEST_NAME} characters on one line"
        )
    return name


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
    """A file that takes the place of `path` only once it is whole.

    It has no name until then, so a kill leaves nothing. Where the file system cannot do that, the
    next writer in that folder clears what a kill left.
    """
    with partial_beside(path, named=False) as (file, _):
        yield file


@contextmanager
def partial_beside(path: Path, named: bool = True) -> Iterator[tuple[BinaryIO, Path]]:
    """As `written_atomically`, with a path for libraries that must open the file themselves."""
    ending, path = path.suffix if named else "", path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    clear_fragments(path.parent)
    partial, nameless = path.with_name(f".{uuid.uuid4().hex}.part{ending}"), None
    if not named:
        with suppress(AttributeError, OSError):
            nameless = os.open(path.parent, os.O_TMPFILE | os.O_WRONLY, 0o666)
    try:
        with open(partial if nameless is None else nameless, "wb") as file:
            fcntl.flock(file, fcntl.LOCK_EX)  # tells `clear_fragments` that its writer is alive
            yield file, partial
            file.flush()
            os.fsync(file.fileno())
            if nameless is not None:
                # Given a descriptor, Python calls linkat, which follows the link in /proc.
                os.link(f"/proc/self/fd/{nameless}", partial, src_dir_fd=nameless)
            partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def clear_fragments(folder: Path) -> None:
    """Delete the unfinished files of writers that have died."""
    for partial in folder.glob(f".{'[0-9a-f]' * 32}.part*"):
        with suppress(OSError), partial.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            partial.unlink()


def model_kind(task: str) -> str:
    return f"model for {task}"


def file_kind(path: Path) -> str:
    with path.open("rb") as file:
        start = file.read(512)
    for signature, kind in _SIGNATURES.items():
        if re.match(signature, start, re.DOTALL):
            return kind
    with suppress(InputError), opened_archive(path, "", "") as archive:
        if "stamps.npy" in archive.namelist():
            return CLIP
        header = json.loads(read_member(archive, "header", LONGEST_HEADER).tobytes())
        return model_kind(header["task"])
    return "damaged file, or one of another kind"


def check_output(path: Path, kind: str = "") -> None:
    """Without a `kind`, only the place is checked."""
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if (path.exists() and not path.is_file()) or not (
        folder.is_dir() and os.access(folder, os.W_OK)
    ):
        raise InputError(
            f"cannot write a file at {path}; give a file name in a folder that you may write to"
        )
    if kind and path.exists() and path.stat().st_size and (found := file_kind(path)) != kind:
        raise InputError(
            f"{path} is a {found}, which a {kind} will not replace; give another name, or delete"
            " that file first"
        )
