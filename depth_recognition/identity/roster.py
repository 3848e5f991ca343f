"""A gallery's people, ready to be compared with."""

from __future__ import annotations

from collections.abc import Sequence

from depth_recognition.identity.contents import Contents, Visit
from depth_recognition.identity.evidence import Evidence, combined, without_paper
from depth_recognition.identity.matching import Matcher


def matcher_of(contents: Contents) -> Matcher[str]:
    return Roster(contents).matcher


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
