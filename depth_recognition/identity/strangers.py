"""People who were seen but are not enrolled. They are kept in memory only."""

from __future__ import annotations

import math
from collections.abc import Collection
from itertools import count

from depth_recognition.identity.contents import MOST_LEARNED
from depth_recognition.identity.evidence import Evidence, combined
from depth_recognition.identity.matching import Matcher, chances
from depth_recognition.identity.model import IdentityModel
from depth_recognition.identity.presence import NO_STRANGER

_SAME_STRANGER = 0.8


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
        likely = chances(odds)
        # One person may have been given several ids; any of them will do.
        found = likely.sum() >= _SAME_STRANGER and likely.max() >= 0.5
        return keys[likely.argmax()] if found else NO_STRANGER
