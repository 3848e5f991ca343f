"""A gallery's people, ready to be compared with."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from depth_recognition.errors import InputError
from depth_recognition.identity.contents import Contents, Visit
from depth_recognition.identity.evidence import Evidence, combined, without_paper
from depth_recognition.identity.gallery_file import digest_of
from depth_recognition.identity.matching import NAMING_CONFIDENCE, Matcher


def matcher_of(contents: Contents) -> Matcher[str]:
    return Roster(contents).matcher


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


class Roster:
    """It takes over from a `previous` one all that rests on the very same visits."""

    def __init__(self, contents: Contents, previous: Roster | None = None) -> None:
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
