"""What a classifier says of one sample."""

from typing import NamedTuple


class Verdict(NamedTuple):
    """The best label, the chance that it is right, and whether that is enough to act on."""

    label: str | None
    confidence: float
    accepted: bool


NOTHING = Verdict(None, 0.0, False)
