"""The gallery: enrolled people in one file, with the model that their evidence needs."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Sequence
from pathlib import Path

from depth_recognition.errors import InputError
from depth_recognition.identity.evidence import JOINTS, Evidence, kind_of
from depth_recognition.identity.gallery.contents import (
    MOST_LEARNED,
    Contents,
    Entry,
    Visit,
    check_newcomers,
)
from depth_recognition.identity.gallery.database import (
    GalleryFile,
    digest_of,
    is_gallery,
    packed,
    unpacked,
)
from depth_recognition.identity.model import IdentityModel
from depth_recognition.storage import checked_name, data_folder

__all__ = ["Entry", "Gallery", "Visit", "default_path", "is_gallery", "split_off_gallery"]
_BASE = "base"
# It is optional, so a gallery that has it is still of schema 1.
_WEAK_TABLE = "CREATE TABLE IF NOT EXISTS weak (digest BLOB PRIMARY KEY)"


def default_path() -> Path:
    return data_folder() / "gallery.db"


def split_off_gallery(models: Iterable[str], gallery: str = "") -> tuple[str, list[str]]:
    """The one gallery among some model files and `gallery`, if any, and the other files."""
    models = list(models)
    galleries = {*filter(is_gallery, models), gallery} - {""}
    if len(galleries) > 1:
        raise InputError("there is more than one gallery; give one, or merge with `people import`")
    return min(galleries, default=""), [path for path in models if path not in galleries]


class Gallery(GalleryFile):
    """Each change is one transaction, on disk before it returns. The first makes the file."""

    def __init__(self, path: Path | str = "") -> None:
        super().__init__(Path(path).expanduser() if path else default_path())
        # What the last reading unpacked, by checksum, so that the next unpacks only what is new.
        self._evidence: dict[bytes, Evidence] = {}
        self._model: IdentityModel | None = None
        self._model_digests: dict[str, bytes] = {}

    def required(self) -> Gallery:
        if not self.exists:
            raise InputError(
                f"there is no gallery at {self.path}; check the path, or enrol someone with "
                "`depth-recognition people enrol` or `depth-recognition train identity`"
            )
        return self

    def read(self, check: bool = True) -> Contents:
        """Nobody and the shipped model, if there is no file yet.

        The `check` for damage may be left out straight after a change, which has made one.
        """
        if not self.exists:
            self._evidence = {}
            return Contents(IdentityModel.shipped())
        with self.transaction("DEFERRED", check) as database:
            model, visits, known = self._read_model(database), [], {}
            weak = _weak_digests(database)
            rows = database.execute("SELECT id, name, learned, digest FROM visits")
            for row, name, learned, digest in sorted(rows):
                known[digest] = self._evidence.get(digest) or _read_evidence(database, row)
                visits.append(Visit(name, known[digest], bool(learned), digest in weak))
        self._evidence = known
        return Contents(model, visits)

    def add(self, model: IdentityModel, visits: Iterable[Visit]) -> None:
        """All of them or none. A visit that is there already is not added twice."""
        rows = [((checked_name(v.name), v.learned, *packed(v.evidence)), v.weak) for v in visits]
        self.create()
        with self.transaction() as database:
            self._keep_model(database, model)
            for row, weak in rows:
                if weak:
                    database.execute(_WEAK_TABLE)
                    database.execute("INSERT OR IGNORE INTO weak VALUES (?)", (row[2],))
                if not row[1] or self._knows(database, row[0]):  # they may have been forgotten
                    database.execute("INSERT OR IGNORE INTO visits VALUES (NULL, ?, ?, ?, ?)", row)
                    database.execute(
                        "DELETE FROM visits WHERE id IN (SELECT id FROM visits WHERE name = ?"
                        " AND learned ORDER BY id DESC LIMIT -1 OFFSET ?)",
                        (row[0], MOST_LEARNED),
                    )

    def rename(self, name: str, new_name: str) -> None:
        name, new_name = checked_name(name), checked_name(new_name)
        with self.required().transaction() as database:
            self._require(database, name)
            if new_name != name and self._knows(database, new_name):
                raise InputError(f"{new_name!r} is enrolled already; choose another name")
            database.execute("UPDATE visits SET name = ? WHERE name = ?", (new_name, name))
        self.compact()

    def forget(self, name: str) -> None:
        name = checked_name(name)
        with self.required().transaction() as database:
            self._require(database, name)
            database.execute("DELETE FROM visits WHERE name = ?", (name,))
            if _weak_digests(database):
                database.execute("DELETE FROM weak WHERE digest NOT IN (SELECT digest FROM visits)")
        self.compact()

    def copy_to(self, other: Gallery, names: Sequence[str] = ()) -> list[str]:
        """Add some or all people to another gallery, unless a name or a face there clashes."""
        contents, target = self.required().read(), other.read()
        ours, theirs = contents.by_name(), target.by_name()
        chosen = [checked_name(name) for name in names] or list(ours)
        for name in chosen:
            if name not in ours:
                raise self._nobody(name)
            digests = [{digest_of(v.evidence) for v in one.get(name, [])} for one in (ours, theirs)]
            if digests[1] and not digests[0] & digests[1]:
                raise InputError(
                    f"{other.path} has another enrolment of {name!r}, who may be someone else; "
                    "rename or forget one of the two first"
                )
        visits = [visit for name in chosen for visit in ours[name]]
        if digest_of(target.model.base) == digest_of(contents.model.base):  # or `add` refuses
            check_newcomers(target, visits)
        other.add(contents.model, visits)
        return chosen

    def _read_model(self, database: sqlite3.Connection) -> IdentityModel:
        digests = _model_digests(database)
        if not self._model or digests != self._model_digests:
            query = "SELECT part, arrays FROM model"
            parts = {part: unpacked(blob) for part, blob in database.execute(query)}
            base = parts.pop(_BASE, None)
            self._model = IdentityModel(base, parts) if base else IdentityModel.shipped()
            self._model_digests = digests
        return self._model

    def _keep_model(self, database: sqlite3.Connection, model: IdentityModel) -> None:
        parts, stored = {_BASE: model.base} | model.refinements, _model_digests(database)
        if model is self._model and stored and stored == self._model_digests:
            return
        in_use = database.execute("SELECT 1 FROM visits").fetchone()
        for part, arrays in parts.items():
            if stored.get(part) == digest_of(arrays):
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
            database.execute("REPLACE INTO model VALUES (?, ?, ?)", (part, *packed(arrays)))

    def _knows(self, database: sqlite3.Connection, name: str) -> bool:
        return bool(database.execute("SELECT 1 FROM visits WHERE name = ?", (name,)).fetchone())

    def _require(self, database: sqlite3.Connection, name: str) -> None:
        if not self._knows(database, name):
            raise self._nobody(name)

    def _nobody(self, name: str) -> InputError:
        return InputError(f"nobody in {self.path} is called {name!r}; see `people list`")


def _read_evidence(database: sqlite3.Connection, row: int) -> Evidence:
    (blob,) = database.execute("SELECT arrays FROM visits WHERE id = ?", (row,)).fetchone()
    return unpacked(blob)


def _weak_digests(database: sqlite3.Connection) -> set[bytes]:
    if not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'weak'").fetchone():
        return set()
    return {digest for (digest,) in database.execute("SELECT digest FROM weak")}


def _model_digests(database: sqlite3.Connection) -> dict[str, bytes]:
    return dict(database.execute("SELECT part, digest FROM model"))
