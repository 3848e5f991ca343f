"""The gallery: enrolled people in one SQLite file, with the model that their evidence needs."""

from __future__ import annotations

import fcntl
import hashlib
import io
import os
import sqlite3
import struct
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from depth_recognition.errors import InputError
from depth_recognition.identity.evidence import JOINTS, Evidence, kind_of
from depth_recognition.identity.model import Arrays, IdentityModel
from depth_recognition.user_data import checked_name, data_folder

SCHEMA_VERSION = 1
APPLICATION_ID = int.from_bytes(b"DRid", "big")
MOST_LEARNED = 4
_SIGNATURE = b"SQLite format 3\0"
_BASE = "base"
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


class Visit(NamedTuple):
    """`learned` visits came from sure matches; the others are enrolments."""

    name: str
    evidence: Evidence
    learned: bool = False


class Entry(NamedTuple):
    """What a listing says of a person."""

    name: str
    enrolments: int
    learned: int
    cues: list[str]


@dataclass(frozen=True, eq=False)
class Contents:
    model: IdentityModel
    visits: list[Visit] = field(default_factory=list)

    def by_name(self) -> dict[str, list[Visit]]:
        people: dict[str, list[Visit]] = {}
        for visit in sorted(self.visits, key=lambda visit: visit.name):
            people.setdefault(visit.name, []).append(visit)
        return people

    def entries(self) -> list[Entry]:
        return [
            Entry(
                name,
                sum(not visit.learned for visit in visits),
                sum(visit.learned for visit in visits),
                sorted({cue.partition("/")[0] for visit in visits for cue in visit.evidence}),
            )
            for name, visits in self.by_name().items()
        ]


def default_path() -> Path:
    return data_folder() / "gallery.db"


def is_gallery(file: str) -> bool:
    """By its first bytes, so that a damaged one is still reported as a gallery."""
    path = Path(file).expanduser()
    return path.is_file() and _header(path).startswith(_SIGNATURE)


def split_off_gallery(models: Iterable[str], gallery: str = "") -> tuple[str, list[str]]:
    """The one gallery among some model files and `gallery`, if any, and the other files."""
    models = list(models)
    galleries = {*filter(is_gallery, models), gallery} - {""}
    if len(galleries) > 1:
        raise InputError("there is more than one gallery; give one, or merge with `people import`")
    return min(galleries, default=""), [path for path in models if path not in galleries]


class Gallery:
    """Each change is one transaction, on disk before it returns. The first makes the file."""

    def __init__(self, path: Path | str = "") -> None:
        self.path = Path(path).expanduser() if path else default_path()

    @property
    def exists(self) -> bool:
        return self.path.exists() and (self.path.is_dir() or self.path.stat().st_size > 0)

    def required(self) -> Gallery:
        if not self.exists:
            raise InputError(
                f"there is no gallery at {self.path}; check the path, or enrol someone with "
                "`depth-recognition people enrol` or `depth-recognition train identity`"
            )
        return self

    def revision(self) -> tuple:
        """Changes whenever the file does, and is cheap to ask for."""
        try:
            status = self.path.stat()
            return status.st_ino, status.st_mtime_ns, _header(self.path)
        except OSError:
            return ()

    def read(self) -> Contents:
        """Nobody and the shipped model, if there is no file yet."""
        if not self.exists:
            return Contents(IdentityModel.shipped())
        with self._transaction("DEFERRED") as database:
            query = "SELECT part, arrays FROM model"
            parts = {part: _unpacked(blob) for part, blob in database.execute(query)}
            query = "SELECT name, learned, arrays FROM visits ORDER BY id"
            visits = [
                Visit(name, _unpacked(blob), bool(learned))
                for name, learned, blob in database.execute(query)
            ]
        base = parts.pop(_BASE, None)
        return Contents(IdentityModel(base, parts) if base else IdentityModel.shipped(), visits)

    def add(self, model: IdentityModel, visits: Iterable[Visit]) -> None:
        """All of them or none. A visit that is there already is not added twice."""
        rows = [(checked_name(v.name), v.learned, *_packed(v.evidence)) for v in visits]
        self._create()
        with self._transaction() as database:
            self._keep_model(database, model)
            for row in rows:
                if not row[1] or self._knows(database, row[0]):  # they may have been forgotten
                    database.execute("INSERT OR IGNORE INTO visits VALUES (NULL, ?, ?, ?, ?)", row)
                    database.execute(
                        "DELETE FROM visits WHERE id IN (SELECT id FROM visits WHERE name = ?"
                        " AND learned ORDER BY id DESC LIMIT -1 OFFSET ?)",
                        (row[0], MOST_LEARNED),
                    )

    def rename(self, name: str, new_name: str) -> None:
        name, new_name = checked_name(name), checked_name(new_name)
        with self.required()._transaction() as database:
            self._require(database, name)
            if new_name != name and self._knows(database, new_name):
                raise InputError(f"{new_name!r} is enrolled already; choose another name")
            database.execute("UPDATE visits SET name = ? WHERE name = ?", (new_name, name))
        self._compact()

    def forget(self, name: str) -> None:
        name = checked_name(name)
        with self.required()._transaction() as database:
            self._require(database, name)
            database.execute("DELETE FROM visits WHERE name = ?", (name,))
        self._compact()

    def copy_to(self, other: Gallery, names: Sequence[str] = ()) -> list[str]:
        """Add some or all people to another gallery, unless a name there is someone else's."""
        contents = self.required().read()
        ours, theirs = contents.by_name(), other.read().by_name()
        chosen = [checked_name(name) for name in names] or list(ours)
        for name in chosen:
            if name not in ours:
                raise self._nobody(name)
            digests = [{_digest(v.evidence) for v in one.get(name, [])} for one in (ours, theirs)]
            if digests[1] and not digests[0] & digests[1]:
                raise InputError(
                    f"{other.path} has another enrolment of {name!r}, who may be someone else; "
                    "rename or forget one of the two first"
                )
        other.add(contents.model, [visit for name in chosen for visit in ours[name]])
        return chosen

    def _keep_model(self, database: sqlite3.Connection, model: IdentityModel) -> None:
        parts = {_BASE: model.base} | model.refinements
        stored = dict(database.execute("SELECT part, digest FROM model"))
        in_use = database.execute("SELECT 1 FROM visits").fetchone()
        for part, arrays in parts.items():
            if stored.get(part) == _digest(arrays):
                continue
            if in_use and part in stored and (part == _BASE or kind_of(part) == JOINTS):
                cause = "release's networks" if part == _BASE else "background"
                raise InputError(
                    f"{self.path} was made with another {cause}, so its people cannot be "
                    "compared with these; use a new gallery"
                )
            if part == _BASE:
                database.execute("DELETE FROM model")
                stored = {}
            database.execute("REPLACE INTO model VALUES (?, ?, ?)", (part, *_packed(arrays)))

    def _knows(self, database: sqlite3.Connection, name: str) -> bool:
        return bool(database.execute("SELECT 1 FROM visits WHERE name = ?", (name,)).fetchone())

    def _require(self, database: sqlite3.Connection, name: str) -> None:
        if not self._knows(database, name):
            raise self._nobody(name)

    def _nobody(self, name: str) -> InputError:
        return InputError(f"nobody in {self.path} is called {name!r}; see `people list`")

    def _create(self) -> None:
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

    def _compact(self) -> None:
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
        database = sqlite3.connect(address, _PATIENCE, isolation_level=None, uri=True)
        for pragma in ("secure_delete = ON", "synchronous = EXTRA", "temp_store = MEMORY"):
            database.execute(f"PRAGMA {pragma}")
        return database

    @contextmanager
    def _transaction(self, kind: str = "IMMEDIATE") -> Iterator[sqlite3.Connection]:
        """Nothing is read from a damaged file, or written to one."""
        with self._reported(), closing(self._connect()) as database:
            database.execute(f"BEGIN {kind}")
            if (verdict := database.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(verdict)
            for table in ("model", "visits"):
                for digest, blob in database.execute(f"SELECT digest, arrays FROM {table}"):
                    if hashlib.sha256(blob).digest() != digest:
                        raise sqlite3.DatabaseError("a record fails its checksum")
            yield database
            database.execute("COMMIT")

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


def _header(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(100)


def _packed(arrays: Arrays) -> tuple[bytes, bytes]:
    """A checksum, and .npy records one after another: the names, then each array."""
    buffer, names = io.BytesIO(), sorted(arrays)
    for array in (np.array(names, str), *(arrays[name] for name in names)):
        np.lib.format.write_array(buffer, np.asarray(array, order="C"), allow_pickle=False)
    return hashlib.sha256(buffer.getvalue()).digest(), buffer.getvalue()


def _digest(arrays: Arrays) -> bytes:
    return _packed(arrays)[0]


def _unpacked(blob: bytes) -> Arrays:
    buffer = io.BytesIO(blob)
    return {
        name: np.lib.format.read_array(buffer) for name in np.lib.format.read_array(buffer).tolist()
    }
