"""Everyone whom a running system knows: the gallery's people, and strangers kept in memory."""

from __future__ import annotations

import fcntl
import math
from collections.abc import Collection
from dataclasses import dataclass
from itertools import count
from typing import IO

from depth_recognition.errors import InputError
from depth_recognition.identity.evidence import Evidence, combined, is_paper
from depth_recognition.identity.gallery.contents import (
    MOST_LEARNED,
    Contents,
    GalleryIndex,
    Visit,
    check_newcomers,
)
from depth_recognition.identity.gallery.store import Gallery
from depth_recognition.identity.matching import Matcher, probabilities
from depth_recognition.identity.model import IdentityModel
from depth_recognition.identity.presence import NO_STRANGER
from depth_recognition.settings import Settings, setting
from depth_recognition.storage import checked_name

_SAME_STRANGER = 0.8
_SURE_ENOUGH_TO_LEARN = 0.9999
_SOMEONE_ELSE = -6.0  # log odds


class Strangers:
    """The `most` who were seen last, each by their first visit and their latest few."""

    def __init__(self, model: IdentityModel, most: int) -> None:
        self._most, self._ids = most, count(NO_STRANGER + 1)
        self.reset(model)

    def reset(self, model: IdentityModel) -> None:
        """Forget everyone. Ids are never used twice."""
        self._model = model
        self._visits: dict[int, list[Evidence]] = {}
        self._matcher: Matcher[int] | None = None

    def count_from(self, first_id: int) -> None:
        self._ids = count(first_id)

    def new_id(self) -> int:
        return next(self._ids)

    def remember(self, stranger: int, evidence: Evidence) -> None:
        visits = self._visits.pop(stranger, [])
        self._visits[stranger] = [*visits[:1], *visits[1:][1 - MOST_LEARNED :], evidence]
        for longest_gone in list(self._visits)[: -self._most or None]:
            del self._visits[longest_gone]
        self._matcher = None

    def returning(self, evidence: Evidence, present: Collection[int]) -> int:
        """The id of the remembered stranger that this is, if any, other than those `present`."""
        if not self._matcher:
            people = {key: combined(visits) for key, visits in self._visits.items()}
            self._matcher = Matcher(self._model, people)
        odds, keys = self._matcher.log_odds(evidence), self._matcher.keys
        odds[[key in present for key in keys]] = -math.inf
        likely = probabilities(odds)
        # One person may have been given several ids; any of them will do.
        found = likely.sum() >= _SAME_STRANGER and likely.max() >= 0.5
        return keys[likely.argmax()] if found else NO_STRANGER


@dataclass(frozen=True)
class GallerySettings(Settings):
    gallery: str = setting("", "A gallery file; empty for the one in the user's data folder.")
    read_only: bool = setting(False, "Never change the gallery.")
    learn: bool = setting(True, "Keep a few very sure matches beside each person's enrolments.")
    max_strangers: int = setting(200, "Strangers kept in memory; the longest gone go.", (0, 5000))


class Registry:
    """One for each process, shared by its cameras. Of several on a gallery, the first owns it.

    If `tolerant`, a gallery that cannot be read counts as empty, and `damage` says why.
    """

    def __init__(self, settings: GallerySettings | None = None, tolerant: bool = False) -> None:
        self._tolerant, self.damage = tolerant, ""
        self.settings = settings or GallerySettings()
        self.gallery = Gallery(self.settings.gallery)
        if self.settings.gallery and self.settings.read_only:
            self.gallery.required()
        self._revision = self.gallery.revision()
        self.contents = self._read()
        self.model = self.contents.model
        self.strangers = Strangers(self.model, self.settings.max_strangers)
        self._everything = self._enrolments = GalleryIndex(Contents(self.model))
        self._lock: IO | None = None
        self._use(self.contents)
        self.refusal()

    @property
    def enrolled(self) -> Matcher[str]:
        return self._everything.matcher

    def refusal(self) -> str:
        """Why this process may not change the gallery; empty if it may."""
        path = self.gallery.path.resolve()
        if self.settings.read_only:
            return f"{path} was opened read-only; launch the camera, or use the `people` command"
        if not self._lock:
            try:
                path.parent.mkdir(0o700, parents=True, exist_ok=True)
                self._lock = path.with_name(f".{path.name}.lock").open("a")
                fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError as error:
                self.close()
                if isinstance(error, BlockingIOError):
                    return f"another reidentification node owns {path}; make changes through it"
                return f"cannot write beside {path} ({error.strerror}); check its folder"
        return ""

    def close(self) -> None:
        if self._lock:
            self._lock.close()
        self._lock = None

    def refresh(self) -> None:
        """Follow what the `people` command or the gallery's owner has changed."""
        if (revision := self.gallery.revision()) != self._revision:
            self._revision = revision
            self._use(self._read())

    def _read(self) -> Contents:
        self.damage = ""
        try:
            return self.gallery.read()
        except InputError as error:
            if not self._tolerant:
                raise
            self.damage = f"nobody can be named: {error}"
            return Contents(IdentityModel.shipped())

    def enrol(self, name: str, evidence: Evidence, weak: bool = False) -> None:
        self.check_enrolment(name := checked_name(name))
        check_newcomers(self.contents, [visit := Visit(name, evidence, weak=weak)])
        odds = dict(zip(self.enrolled.keys, self.enrolled.log_odds(evidence), strict=True))
        if odds.get(name, 0) < _SOMEONE_ELSE:
            raise InputError(f"this is not the {name!r} who is enrolled; choose another name")
        self.gallery.add(self.model, [visit])
        self._follow_own_change()

    def check_enrolment(self, name: str) -> None:
        checked_name(name)
        self._check_owner()
        if is_paper(visit.evidence for visit in self.contents.visits):
            raise InputError(
                f"{self.gallery.path} uses the paper's method; add to it with `train identity`"
            )

    def rename(self, name: str, new_name: str) -> None:
        self._check_owner()
        self.gallery.rename(name, new_name)
        self._follow_own_change()

    def forget(self, name: str) -> None:
        self._check_owner()
        self.gallery.forget(name)
        self._follow_own_change()

    def learn(self, name: str, evidence: Evidence) -> None:
        """Only the enrolments may vouch for a visit, so that a gallery cannot drift."""
        who, confidence = self._enrolments.matcher.best(evidence)
        if not self.settings.learn or who != name or confidence < _SURE_ENOUGH_TO_LEARN:
            return
        visit = Visit(name, evidence, learned=True)
        if self.refusal():  # in memory only, so that a replay decides as a live run would
            visits = [*self.contents.visits, visit]
            stale = [id(v) for v in visits if v.learned and v.name == name][:-MOST_LEARNED]
            self._use(Contents(self.model, [v for v in visits if id(v) not in stale]))
        else:
            self.gallery.add(self.model, [visit])
            self._follow_own_change()

    def _follow_own_change(self) -> None:
        self._revision = self.gallery.revision()
        self._use(self.gallery.read(check=False))

    def _check_owner(self) -> None:
        if refusal := self.damage or self.refusal():
            raise InputError(refusal)

    def _use(self, contents: Contents) -> None:
        if contents.model is not self.model and not contents.model.same_as(self.model):
            self.model = contents.model
            self.strangers.reset(self.model)
        self.contents = contents = Contents(self.model, contents.visits)
        enrolments = Contents(self.model, [one for one in contents.visits if not one.learned])
        self._everything = GalleryIndex(contents, self._everything)
        self._enrolments = GalleryIndex(enrolments, self._enrolments)
