"""Scripted motion: what one person does over time, never quite the same way twice."""

from __future__ import annotations

import math
from bisect import bisect_right
from dataclasses import dataclass, replace

import numpy as np

from simulation.geometry import Y, Z, rotation, unit
from simulation.hand_shapes import showing, shows
from simulation.people import Person
from simulation.poses import habit_arm, hanging_arm, random_pose, striding
from simulation.rig import Arm, Pose, blend, chest_rotation
from simulation.scenes import Figure, holding, supported

_STRIDE, _KEYS_A_CYCLE = 0.33, 12


@dataclass
class _Key:
    time: float
    pose: Pose
    position: np.ndarray
    heading: float


@dataclass(frozen=True)
class Performance:
    start: float
    end: float
    label: str
    side: int


class Actor:
    """Each verb adds to the end of the actor's timeline and returns the actor."""

    def __init__(
        self, who: Person, position: np.ndarray, rng: np.random.Generator, posture: str = "standing"
    ) -> None:
        self.who, self.rng = who, rng
        self.performances: list[Performance] = []
        self._rest = random_pose(who, posture, rng, busy=0)
        if posture == "standing":
            self._rest.legs = striding(0, 0)
        self._keys, self._eased = [_Key(0.0, self._rest, position, 0.0)], [True]
        self._seat = (
            supported(Figure.of(who, self._rest), rng).belongings if posture == "sitting" else []
        )
        self._carried: tuple[int, int] | None = None
        self._sway = rng.uniform(0.15, 0.6, (3, 3)), rng.uniform(0, math.tau, (3, 3))

    @property
    def time(self) -> float:
        return self._keys[-1].time

    def wait(self, seconds: float) -> Actor:
        return self._then(seconds)

    def walk_to(self, place: np.ndarray, speed: float = 1.0) -> Actor:
        start = self._keys[-1].position
        self.face(place)
        cycles = math.dist(start, place) / (2.1 * _STRIDE * self.who.height)
        count = max(round(cycles * _KEYS_A_CYCLE), 1)
        arm_seed = self.rng.integers(1 << 30)
        for step in range(1, count + 1):
            phase, stride = (
                math.tau * step / _KEYS_A_CYCLE,
                _STRIDE * min(step / 2, (count - step) / 2, 1),
            )
            swings = [sign * 0.8 * stride * math.cos(phase) for sign in (-1, 1)]
            arms = [hanging_arm(np.random.default_rng(arm_seed), swing) for swing in swings]
            pose = replace(self._rest, arms=arms, legs=striding(phase, stride))
            position = start + (place - start) * step / count
            self._then(
                math.dist(start, place) / speed / count, eased=False, pose=pose, position=position
            )
        return self

    def face(self, point: np.ndarray) -> Actor:
        last = self._keys[-1]
        x, y, _ = point - last.position
        turn = math.remainder(math.atan2(x, -y) - last.heading, math.tau)
        return self._then(0.1 + 0.25 * abs(turn), heading=last.heading + turn)

    def show(
        self, label: str, side: int, viewer: np.ndarray, hold: float = 1.0, sloppy: float = 0.6
    ) -> Actor:
        """Raise a hand in a pose towards a viewer at that point, and hold it."""
        last = self._keys[-1]
        eyes = last.position + Z * Figure.of(self.who, last.pose).joints[0, 2]
        toward = unit(viewer - eyes) @ rotation(Z * last.heading) @ chest_rotation(last.pose)
        while True:
            pose = self._with_arm(
                side, showing(label, unit(toward * (1 - 2 * side, 1, 1) - Y), self.rng, sloppy)
            )
            if shows(label, Figure.of(self.who, pose).hands[side]):
                break
        self._then(self.rng.uniform(0.45, 0.7), pose=pose)
        self.performances.append(Performance(self.time, self.time + hold, label, side))
        return self.wait(hold)

    def do(self, habit: str, side: int, hold: float = 1.0) -> Actor:
        """One of the things that hands do with no meaning, such as "at the face"."""
        return self._then(
            self.rng.uniform(0.5, 0.9), pose=self._with_arm(side, habit_arm(habit, self.rng, 0.04))
        ).wait(hold)

    def carry(self, side: int) -> Actor:
        self._carried = side, int(self.rng.integers(1 << 30))
        return self.do("carrying", side, 0.1)

    def relax(self) -> Actor:
        return self._then(self.rng.uniform(0.45, 0.7), pose=self._rest)

    def figure(self, time: float) -> Figure:
        index = min(bisect_right([key.time for key in self._keys], time), len(self._keys) - 1)
        before, after = self._keys[max(index - 1, 0)], self._keys[index]
        share = min((time - before.time) / max(after.time - before.time, 1e-9), 1.0)
        key = blend(before, after, share * share * (3 - 2 * share) if self._eased[index] else share)
        rates, phases = self._sway
        sway = 0.012 * np.sin(math.tau * rates * time + phases)
        pose = replace(
            key.pose,
            tilt=key.pose.tilt + sway[0] / 2,
            spine=key.pose.spine + sway[1],
            head=key.pose.head + 4 * sway[2],
        )
        figure = replace(Figure.of(self.who, pose), belongings=self._seat)
        if self._carried:
            figure = holding(figure, self._carried[0], np.random.default_rng(self._carried[1]))
        return figure.placed(key.heading, key.position)

    def _with_arm(self, side: int, arm: Arm) -> Pose:
        pose = self._keys[-1].pose
        return replace(
            pose, arms=[arm if index == side else old for index, old in enumerate(pose.arms)]
        )

    def _then(self, seconds: float, eased: bool = True, **changes: object) -> Actor:
        self._keys.append(replace(self._keys[-1], time=self.time + seconds, **changes))  # type: ignore[arg-type]
        self._eased.append(eased)
        return self
