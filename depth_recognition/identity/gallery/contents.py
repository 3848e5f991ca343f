"""The people of a gallery, in memory and ready to be compared with."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from depth_recognition.errors import InputError
from depth_recognition.identity.evidence import Evidence, combined, without_paper
from depth_recognition.identity.gallery.database import digest_of
from depth_recognition.identity.matching import NAMING_CONFIDENCE, Matcher
from depth_recognition.identity.model import IdentityModel

MOST_LEARNED = 4
WEAK = (
    "the enrolment is weak, since the face was not seen from the front, and may often not be"
    " recognised; to redo it, run `people forget`, then `people enrol` with the face uncovered,"
    " about a metre from the camera"
)


class Visit(NamedTuple):
    """`learned` visits came from sure matches; the others are enrolments.

    A `weak` enrolment never had a clear look at the face from the front.
    """

    name: str
    evidence: Evidence
    learned: bool = False
    weak: bool = False


class Entry(NamedTuple):
    """What a listing says of a person."""

    name: str
    enrolments: int
    learned: int
    cues: list[str]
    weak: bool  # as all their enrolments are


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
                all(visit.weak for visit in visits if not visit.learned),
            )
            for name, visits in self.by_name().items()
        ]


def matcher_of(contents: Contents) -> Matcher[str]:
    return GalleryIndex(contents).matcher


def check_newcomers(contents: Contents, visits: Iterable[Visit]) -> None:
    """One face under two names would get neither, and outlast the forgetting of one."""
    if not contents.visits:
        return
    matcher = matcher_of(contents)
    owners = {digest_of(visit.evidence): visit.name for visit in contents.visits}
    for visit in visits:
        likeliest, confidence = matcher.best(without_paper(visit.evidence))
        known = owners.get(digest_of(visit.evidence))
        known = known or (likeliest if confidence >= NAMING_CONFIDENCE else None)
        if known not in (None, visit.name):
            raise InputError(
                f"{visit.name!r} looks like {known!r}, who is enrolled already; rename or forget"
                f" {known!r} first"
            )


class GalleryIndex:
    """It takes over from a `previous` one all that rests on the very same visits."""

    def __init__(self, contents: Contents, previous: GalleryIndex | None = None) -> None:
        self._contents = contents  # keeps the evidence alive, so that its ids stay its own
        self._people: dict[tuple[str, tuple[int, ...]], Evidence] = {}
        known = previous._people if previous else {}
        for name, visits in contents.by_name().items():
            key = name, tuple([id(visit.evidence) for visit in visits])
            self._people[key] = known.get(key) or _summed(visits)
        self.matcher: Matcher[str]
        if (
            previous
            and previous.matcher.model is contents.model
            and known.keys() == self._people.keys()
        ):
            self.matcher = previous.matcher
        else:
            people = {name: evidence for (name, _), evidence in self._people.items()}
            self.matcher = Matcher(contents.model, people)


def _summed(visits: Sequence[Visit]) -> Evidence:
    return combined(without_paper(visit.evidence) for visit in visits)
