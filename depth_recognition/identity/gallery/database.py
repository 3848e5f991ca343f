"""The SQLite file under a gallery. It survives kills and full disks, and is refused if damaged."""

from __future__ import annotations

import fcntl
import hashlib
import io
import os
import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np

from depth_recognition.errors import InputError

SCHEMA_VERSION = 1
APPLICATION_ID = int.from_bytes(b"DRid", "big")
_SIGNATURE = b"SQLite format 3\0"
_PATIENCE = 10.0  # seconds to wait for another process's transaction
_SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {SCHEMA_VERSION};
CREATE TABLE model (part TEXT PRIMARY KEY, digest BLOB NOT NULL, arrays BLOB NOT NULL);
CREATE TABLE visits (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL, learned INTEGER NOT NULL,
    digest BLOB NOT NULL, arrays BLOB NOT NULL, UNIQUE (name, learned, digest)
);
"""


class GalleryFile:
    def __init__(self, path: Path) -> None:
        self.path = path

    @property
    def exists(self) -> bool:
        return self.path.exists() and (self.path.is_dir() or self.path.stat().st_size > 0)

    def revision(self) -> tuple:
        """Changes whenever the file does, and is cheap to ask for."""
        try:
            status = self.path.stat()
            return status.st_ino, status.st_ctime_ns, _header(self.path)
        except OSError:
            return ()

    def create(self) -> None:
        """The file appears whole or not at all, and never replaces another process's."""
        if self.exists:
            return
        with self._reported():
            path = self.path.resolve()
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
            blank, folder = path.with_name(f".{path.name}.new"), os.open(path.parent, os.O_RDONLY)
            try:
                fcntl.flock(folder, fcntl.LOCK_EX)
                if not self.exists:
                    blank.unlink(missing_ok=True)
                    blank.touch(0o600)
                    with closing(sqlite3.connect(blank)) as database:
                        database.executescript(f"PRAGMA journal_mode = OFF; {_SCHEMA}")
                    Path(f"{path}-journal").unlink(missing_ok=True)  # of a deleted gallery
                    blank.replace(path)
                    os.fsync(folder)
            finally:
                os.close(folder)

    @contextmanager
    def transaction(
        self, kind: str = "IMMEDIATE", check: bool = True
    ) -> Iterator[sqlite3.Connection]:
        """Nothing is read from a damaged file, or written to one."""
        with self._reported(), closing(self._connect()) as database:
            database.execute(f"BEGIN {kind}")
            if check:
                _check(database)
            yield database
            database.execute("COMMIT")

    def compact(self) -> None:
        """Deleted rows are zeroed already; this also drops copies left by moving rows about."""
        with suppress(sqlite3.OperationalError), closing(self._connect()) as database:
            database.execute("VACUUM")

    def _connect(self) -> sqlite3.Connection:
        header = _header(self.path).ljust(100, b"\0")
        version, _, application = struct.unpack_from(">iii", header, 60)
        if not header.startswith(_SIGNATURE) or application != APPLICATION_ID:
            raise InputError(f"{self.path} is not a gallery, or is damaged; give another file")
        if version > SCHEMA_VERSION:
            raise InputError(
                f"{self.path} is a newer gallery (schema {version}); upgrade depth_recognition"
            )
        address = f"{self.path.absolute().as_uri()}?mode=rw"
        database = sqlite3.connect(address, timeout=_PATIENCE, isolation_level=None, uri=True)
        for pragma in ("secure_delete = ON", "synchronous = EXTRA", "temp_store = MEMORY"):
            database.execute(f"PRAGMA {pragma}")
        return database

    @contextmanager
    def _reported(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error, TypeError, UnicodeError) as error:
            passing = isinstance(error, OSError) or any(
                word in str(error) for word in ("full", "I/O", "locked", "readonly", "unable to")
            )
            raise InputError(
                f"cannot use the gallery {self.path} ({error}); nothing in it was changed; "
                "check the free space, its permissions and other processes"
                if passing
                else f"the gallery {self.path} is damaged ({error}); it was left as it is; "
                "put an export in its place, or move it away and enrol again"
            ) from None


def is_gallery(file: str) -> bool:
    """By its first bytes, so that a damaged one is still reported as a gallery."""
    path = Path(file).expanduser()
    return path.is_file() and _header(path).startswith(_SIGNATURE)


def _check(database: sqlite3.Connection) -> None:
    if (prediction := database.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
        raise sqlite3.DatabaseError(prediction)
    for table in ("model", "visits"):
        for digest, blob in database.execute(f"SELECT digest, arrays FROM {table}"):
            if hashlib.sha256(blob).digest() != digest:
                raise sqlite3.DatabaseError("a record fails its checksum")


def _header(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(100)


def packed(arrays: dict[str, np.ndarray]) -> tuple[bytes, bytes]:
    """A checksum, and .npy records one after another: the names, then each array."""
    buffer, names = io.BytesIO(), sorted(arrays)
    for array in (np.array(names, str), *(arrays[name] for name in names)):
        np.lib.format.write_array(buffer, np.asarray(array, order="C"), allow_pickle=False)
    return hashlib.sha256(buffer.getvalue()).digest(), buffer.getvalue()


def digest_of(arrays: dict[str, np.ndarray]) -> bytes:
    return packed(arrays)[0]


def unpacked(blob: bytes) -> dict[str, np.ndarray]:
    buffer = io.BytesIO(blob)
    return {
        name: np.lib.format.read_array(buffer) for name in np.lib.format.read_array(buffer).tolist()
    }
