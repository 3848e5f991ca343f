"""The people of a gallery, in memory."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from depth_recognition.identity.evidence import Evidence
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
