"""The storage files of a ROS 2 bag, read without its metadata, which is often lost or wrong."""

from __future__ import annotations

import io
import re
import shutil
import struct
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any, NamedTuple

from depth_recognition.recordings.picture_folders import visible_entries
from depth_recognition.sensing.encodings import ZSTD_SIGNATURE, zstd_library

MCAP_SIGNATURE, SQLITE_SIGNATURE = b"\x89MCAP0\r\n", b"SQLite format 3"
METADATA = "metadata.yaml"
_STORAGE_NAME = re.compile(r"(.*?)(_\d+)?\.(mcap|db3)(\.zstd)?", re.IGNORECASE)
_RECORD = struct.Struct("<BQ")  # an MCAP record's kind and length
_DATA_END = 0x0F
_ENDING = _RECORD.pack(0x02, 20) + bytes(20) + MCAP_SIGNATURE  # a footer that points to no index


class Storage(NamedTuple):
    """`messages` takes some of the `connections`, and gives each with its time and its bytes."""

    connections: list[Any]
    messages: Callable[[list[Any]], Iterator[tuple[Any, int, bytes]]]
    is_cut: bool = False


def storage_files(folder: Path) -> list[Path]:
    """In order. Empty if the folder holds the files of several bags."""
    found = {
        path: name
        for path in visible_entries(folder)
        if (name := _STORAGE_NAME.fullmatch(path.name))
        and not (name[4] and path.with_suffix("").exists())  # `ros2 bag play` unpacks it in place
    }
    if (folder / METADATA).is_file():
        listed = (folder / METADATA).read_text(errors="replace")
        return [path for path in found if path.name in listed] or list(found)
    return list(found) if len({name[1] for name in found.values()}) == 1 else []


@contextmanager
def opened_storage(path: Path) -> Iterator[Storage]:
    from rosbags.rosbag2.storage_mcap import McapReader
    from rosbags.rosbag2.storage_sqlite3 import Sqlite3Reader

    with ExitStack() as stack:
        if _starts_with(path, ZSTD_SIGNATURE):
            path = _unpacked(path, Path(stack.enter_context(TemporaryDirectory())) / "bag")
        reader: Any
        if not _starts_with(path, MCAP_SIGNATURE):
            reader, is_cut = Sqlite3Reader(path), False
        elif is_cut := not _starts_with(path, MCAP_SIGNATURE, -len(MCAP_SIGNATURE)):
            mended: Any = SimpleNamespace(open=lambda _: io.BufferedReader(_Mended(path)))
            reader = McapReader(mended)
        else:
            reader = McapReader(path)
        reader.open()
        stack.callback(reader.close)
        yield Storage(
            reader.connections, reader.messages_scan if is_cut else reader.messages, is_cut
        )


def unpacked_message(data: bytes) -> bytes:
    """A bag may compress each message. No message starts like that otherwise."""
    return zstd_library().decompress(data) if data[:4] == ZSTD_SIGNATURE else data


def _starts_with(path: Path, signature: bytes, at: int = 0) -> bool:
    with path.open("rb") as file:
        file.seek(at, io.SEEK_END if at < 0 else io.SEEK_SET)
        return file.read(len(signature)) == signature


def _unpacked(path: Path, target: Path) -> Path:
    with zstd_library().open(path) as packed, target.open("wb") as file, suppress(EOFError):
        shutil.copyfileobj(packed, file)
    return target


class _Mended(io.RawIOBase):
    """An MCAP file that was cut short, as if it had been closed after its last whole record."""

    def __init__(self, path: Path) -> None:
        self._file, size = path.open("rb"), path.stat().st_size
        self._at, self._whole = 0, len(MCAP_SIGNATURE)
        while self._whole + _RECORD.size <= size:
            self._file.seek(self._whole)
            kind, length = _RECORD.unpack(self._file.read(_RECORD.size))
            if not 0 < kind < _DATA_END or self._whole + _RECORD.size + length > size:
                break
            self._whole += _RECORD.size + length

    def readable(self) -> bool:
        return True

    seekable = readable

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._at = offset + (0, self._at, self._whole + len(_ENDING))[whence]
        return self._at

    def readinto(self, buffer: Any) -> int:
        self._file.seek(self._at)
        if self._at < self._whole:
            data = self._file.read(min(len(buffer), self._whole - self._at))
        else:
            data = _ENDING[self._at - self._whole :][: len(buffer)]
        buffer[: len(data)] = data
        self._at += len(data)
        return len(data)

    def close(self) -> None:
        self._file.close()
        super().close()
