"""Scripted motion: what one person does over time, never quite the same way twice."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, is_dataclass, replace
from typing import Any

import numpy as np
from scipy.interpolate import PchipInterpolator

from simulation.geometry import X, Y, Z, rotation, unit, vec
from simulation.hand_shapes import showing, shows
from simulation.people import Person
from simulation.poses import habit_arm, hanging_arm, resting_arm, striding
from simulation.render import Mesh
from simulation.rig import Arm, Limb, Pose, blend, stick_joints
from simulation.scenes import Figure, holding, supported

BOTH = 2  # as a side
_STRIDE = 0.33


@dataclass
class Stance:
    """A moment of a script. Limbs keep their directions when the trunk leans."""

    arms: list[Arm]
    legs: list[Limb]
    position: np.ndarray
    heading: float = 0.0
    lean: float = 0.0
    twist: float = 0.0
    tip: float = 0.0  # sideways
    seated: float = 0.0
    stride: float = 0.0
    phase: float = 0.0


@dataclass(frozen=True)
class Performance:
    """From `clear` on, it could not be the beginning of anything else."""

    start: float
    end: float
    label: str
    side: int
    clear: float = 0.0


@dataclass(frozen=True)
class Manner:
    """How someone moves: times and sizes as multiples of the usual, tremor in arm lengths."""

    slowness: float = 1.0
    size: float = 1.0
    tremor: float = 0.0

    @classmethod
    def random(cls, rng: np.random.Generator) -> Manner:
        slowness = rng.uniform(1.3, 2.0) if rng.random() < 0.15 else rng.uniform(0.7, 1.25)
        size = rng.uniform(0.55, 0.8) if rng.random() < 0.2 else rng.uniform(0.85, 1.15)
        return cls(slowness, size, rng.uniform(0.008, 0.03) * (rng.random() < 0.15))


@dataclass(eq=False)
class Actor:
    """Each verb adds to the end of the actor's timeline and returns the actor."""

    who: Person
    place: np.ndarray
    rng: np.random.Generator
    posture: str = "standing"
    manner: Manner = field(default_factory=Manner)
    heading: float = 0.0

    def __post_init__(self) -> None:
        self.performances: list[Performance] = []
        self._seats: list[Mesh] = []
        self._carried: tuple[int, int] | None = None
        self._speed, self._spline = 0.0, None
        self._sway = self.rng.uniform(0.1, 0.6, (5, 3)), self.rng.uniform(0, math.tau, (5, 3))
        self._tremor_rates = self.rng.uniform(3.5, 7, (2, 3))
        first = Stance([], [], self.place, self.heading, seated=float(self.posture == "sitting"))
        self._times, self._keys = [0.0], [replace(first, **self.at_ease(first.seated))]
        if first.seated:
            self.put_seat()
        self.wait(0.01)

    @property
    def time(self) -> float:
        return self._times[-1]

    @property
    def now(self) -> Stance:
        return self._keys[-1]

    def at_ease(self, seated: float) -> dict[str, Any]:
        """The limbs and trunk of someone who is doing nothing."""
        rng, legs = self.rng, striding(0, 0)
        if seated:
            shin = vec(0.06, rng.uniform(-0.6, -0.35), rng.uniform(-0.57, -0.42))
            legs = [Limb(shin + rng.normal(0, (0.05, 0.04, 0)), vec(0.15, -1, 0.4)) for _ in legs]
        arms = [(resting_arm if seated else hanging_arm)(rng) for _ in legs]
        lean = rng.uniform(-0.3, 0.2) if seated else rng.normal(0, 0.04)
        return {"arms": arms, "legs": legs, "lean": lean, "twist": 0.0, "tip": 0.0}

    def move(self, seconds: float, arms: Any = (), **changes: Any) -> Actor:
        """Reach a new stance. `arms` is both, or a dict by side; `changes` are Stance's fields."""
        now, seconds = self.now, max(seconds, 0.01)
        given = arms if isinstance(arms, dict) else dict(enumerate(arms))
        if self._speed:
            distance = self._speed * seconds
            changes["position"] = self.ahead(distance)
            changes["phase"] = now.phase + math.tau * distance / (2.1 * _STRIDE * self.who.height)
        self._keys.append(
            replace(now, arms=[given.get(i, arm) for i, arm in enumerate(now.arms)], **changes)
        )
        self._times.append(self.time + seconds)
        self._spline = None
        return self

    def ahead(self, distance: float) -> np.ndarray:
        return self.now.position - distance * rotation(Z * self.now.heading) @ Y

    def wait(self, seconds: float) -> Actor:
        return self.move(seconds)

    def stroll(self, speed: float) -> Actor:
        """Walk straight on through whatever comes next; a speed of 0 stops."""
        self._speed = (self._speed + speed) / 2
        self.move(0.3, stride=_STRIDE * min(speed + 0.3, 1.3) * (speed > 0))
        self._speed = speed
        return self

    def walk_to(self, place: np.ndarray, speed: float = 1.0) -> Actor:
        seconds = math.dist(self.now.position, place) / speed
        return self.face(place).stroll(speed).wait(seconds - 0.3).stroll(0)

    def face(self, point: np.ndarray, askew: float = 0.0) -> Actor:
        x, y, _ = point - self.now.position
        turn = math.remainder(math.atan2(x, -y) + askew - self.now.heading, math.tau)
        return self.move(0.1 + 0.25 * abs(turn), heading=self.now.heading + turn)

    def show(
        self, label: str, side: int, viewer: np.ndarray, hold: float = 1.0, sloppy: float = 0.6
    ) -> Actor:
        """Raise a hand in a pose towards a viewer at that point, and hold it."""
        eyes = self.now.position + Z * Figure.of(self.who, self._pose(self.now)).joints[0, 2]
        toward = unit(viewer - eyes) @ rotation(Z * self.now.heading)
        while True:
            arm = showing(label, unit(toward * (1 - 2 * side, 1, 1) - Y), self.rng, sloppy)
            posed = Figure.of(self.who, self._pose(replace(self.now, arms=[arm, arm])))
            if shows(label, posed.hands[side]):
                break
        self.move(self.rng.uniform(0.45, 0.7), {side: arm})
        self.performances.append(Performance(self.time, self.time + hold, label, side))
        return self.wait(hold)

    def do(self, habit: str, side: int, hold: float = 1.0) -> Actor:
        """One of the things that hands do with no meaning, such as "at the face"."""
        arm = habit_arm(habit, self.rng, 0.04)
        return self.move(self.rng.uniform(0.5, 0.9), {side: arm}).wait(hold)

    def carry(self, side: int) -> Actor:
        self._carried = side, int(self.rng.integers(1 << 30))
        return self.do("carrying", side, 0.1)

    def relax(self) -> Actor:
        ease = self.at_ease(self.now.seated)
        if self.now.seated:
            ease |= {"legs": self.now.legs}
        return self.move(self.rng.uniform(0.4, 0.75) * self.manner.slowness, **ease)

    def put_seat(self) -> None:
        """Under where they now sit. It is there from the start."""
        figure = supported(Figure.of(self.who, self._pose(self.now)), self.rng)
        self._seats = figure.placed(self.now.heading, self.now.position).belongings

    def figure(self, time: float) -> Figure:
        stance = self.stance(time)
        figure = Figure.of(self.who, self._alive(stance, time))
        if self._carried:
            figure = holding(figure, self._carried[0], np.random.default_rng(self._carried[1]))
        figure = figure.placed(stance.heading, stance.position)
        return replace(figure, belongings=figure.belongings + self._seats)

    def joints(self, time: float) -> np.ndarray:
        stance = self.stance(time)
        joints = stick_joints(self.who, self._alive(stance, time))
        return joints @ rotation(-Z * stance.heading) + stance.position

    def _alive(self, stance: Stance, time: float) -> Pose:
        """With sway, tremor and the swing of walking."""
        rates, phases = self._sway
        sway = 0.012 * np.sin(math.tau * rates * time + phases)
        shake = self.manner.tremor * np.sin(math.tau * self._tremor_rates * time)
        for side, arm in enumerate(stance.arms):
            hanging = min(max(-2 * arm.reach[2] - 0.8, 0), 1)
            swing = (2 * side - 1) * 0.8 * stance.stride * math.cos(stance.phase) * hanging
            arm.reach = arm.reach + sway[3 + side] + shake[side] + swing * Y
        if stance.stride:
            walking = striding(stance.phase, stance.stride)
            stance.legs = blend(stance.legs, walking, min(10 * stance.stride, 1))
        pose = self._pose(stance)
        pose.tilt, pose.spine = pose.tilt + sway[0] / 2, pose.spine + sway[1]
        pose.head = pose.head + 4 * sway[2]
        return pose

    def stance(self, time: float) -> Stance:
        """Movement flows through the stances, and stops only where it turns back or waits."""
        if self._spline is None:
            rows = [np.hstack(list(_numbers(key))) for key in self._keys]
            self._spline = PchipInterpolator(self._times, rows)
        return _filled(self.now, iter(self._spline(min(time, self.time)).tolist()))  # type: ignore[misc]

    def _pose(self, stance: Stance) -> Pose:
        tilt = vec(0.6 * stance.lean, 0.3 * stance.tip, 0)
        spine = vec(0.4 * stance.lean + self.who.stoop, 0.7 * stance.tip, stance.twist)
        hips, chest = rotation(-X * tilt[0]), rotation(-X * 0.85 * (tilt[0] + spine[0]))
        return Pose(
            [
                Arm(chest @ a.reach, chest @ a.bend, a.fingers, chest @ a.aim, chest @ a.palm)
                for a in stance.arms
            ],
            [Limb(hips @ leg.reach, hips @ leg.bend) for leg in stance.legs],
            "sitting" if stance.seated > 0.6 else "standing",
            tilt,
            spine,
            vec(-0.6 * self.who.stoop, 0, -0.6 * stance.twist),
        )


def _numbers(part: Any) -> Iterator[np.ndarray]:
    if is_dataclass(part) or isinstance(part, list):
        for inner in part if isinstance(part, list) else vars(part).values():
            yield from _numbers(inner)
    else:
        yield np.ravel(part)


def _filled(like: Any, numbers: Iterator[float]) -> Any:
    """The inverse of `_numbers`."""
    if isinstance(like, np.ndarray):
        return np.fromiter(numbers, float, like.size).reshape(like.shape)
    if isinstance(like, list):
        return [_filled(inner, numbers) for inner in like]
    if hasattr(like, "__dict__"):
        return type(like)(*(_filled(inner, numbers) for inner in vars(like).values()))
    return next(numbers)
