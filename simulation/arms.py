"""Shorthand for writing arm movements.

A place is the wrist in arm lengths from the shoulder: outwards, forwards, up. The body's midline
is at about -0.32 outwards, and the top of the head at 0.62 up.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from simulation.geometry import X, Y, Z, unit, vec
from simulation.hand_shapes import POSES, relaxed_fingers, showing
from simulation.rig import Arm
from simulation.scripts import BOTH, Actor

MIDLINE = -0.32
FORWARD, INWARD, UP = -Y, -X, Z
NEUTRAL = np.zeros(3)


class Mover:
    """Moves one arm or both, at the actor's own pace and with a little imprecision."""

    def __init__(self, actor: Actor, side: int, shape: str = "") -> None:
        self.actor, self.side, self.rng, self.start = actor, side, actor.rng, actor.time
        self.sides = (0, 1) if side == BOTH else (side,)
        self._fingers = (
            showing(shape, FORWARD, self.rng).fingers
            if shape in POSES
            else relaxed_fingers(self.rng)
        )
        self._elbow = self.rng.normal(0, 0.15, 3)

    def arm(
        self,
        place: ArrayLike,
        elbow: ArrayLike = (0.5, 0, -1),
        aim: np.ndarray = NEUTRAL,
        palm: np.ndarray = NEUTRAL,
        slop: float = 0.02,
    ) -> Arm:
        reach = (np.asarray(place) + self.rng.normal(0, slop, 3)) * (1, -1, 1)
        bend = unit(np.asarray(elbow) * (1.0, -1, 1)) + self._elbow
        return Arm(reach / max(math.hypot(*reach), 1), bend, self._fingers, aim, palm)

    def to(
        self, seconds: float, place: ArrayLike, body: dict | None = None, **how: object
    ) -> "Mover":
        """`how` is as for `arm`; `body` holds other changes of stance."""
        arms = {side: self.arm(place, **how) for side in self.sides}  # type: ignore[arg-type]
        self.actor.move(self.paced(seconds), arms, **(body or {}))
        return self

    def lift(self, place: ArrayLike, **how: object) -> "Mover":
        """Get there from wherever the arm is, by an arc that stays clear of the shoulder."""
        seconds = self.rng.uniform(0.35, 0.75)
        here = self.actor.now.arms[self.sides[0]].reach * (1, -1, 1)
        if np.asarray(place)[2] - here[2] < 0.5:
            return self.to(seconds, place, **how)  # type: ignore[arg-type]
        swerve = vec(self.rng.uniform(-0.1, 0.35), self.rng.uniform(0.2, 0.5), 0)
        between = (here + place) / 2 + swerve
        return self.to(seconds / 2, between).to(seconds / 2, place, **how)  # type: ignore[arg-type]

    def lower(self) -> Actor:
        here = self.actor.now.arms[self.sides[0]].reach * (1, -1, 1)
        if here[2] > 0.15:
            self.to(0.25, (self.rng.uniform(0, 0.5), self.rng.uniform(0.4, 0.65), -0.15))
        return self.actor.relax()

    def paced(self, seconds: float) -> float:
        return seconds * self.actor.manner.slowness * self.rng.uniform(0.88, 1.12)

    def between(self, low: ArrayLike, high: ArrayLike) -> np.ndarray:
        return self.rng.uniform(low, high)  # type: ignore[arg-type, return-value]


def around(azimuth: float, radius: float, height: float) -> np.ndarray:
    """A place on a level circle about the shoulder; azimuth is outwards from straight ahead."""
    return vec(radius * math.sin(azimuth), radius * math.cos(azimuth), height)
