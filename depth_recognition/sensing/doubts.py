"""What can be wrong with the input."""

from typing import NamedTuple

BLIND, DEPTH_UNIT, INTRINSICS, ROLL, STAMPS = CAUSES = (
    "blind",
    "depth_unit",
    "intrinsics",
    "roll",
    "stamps",
)
GIVE_UNIT = "give the depth unit in metres, as --depth-unit or depth_unit:="


class Doubt(NamedTuple):
    """`cause` is one of `CAUSES`, and `message` names the remedy."""

    cause: str
    message: str
