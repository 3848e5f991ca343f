"""The shipped actions, in the many ways that people make them."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from simulation.arms import FORWARD, INWARD, MIDLINE, UP, Mover, around
from simulation.geometry import vec
from simulation.rig import blend
from simulation.scripts import BOTH, Actor, Performance

_HELD_ENOUGH = 0.45
_SEAT_BEHIND = 0.24  # of a person's height


def _mark(mover: Mover, label: str, clear: float) -> None:
    actor = mover.actor
    actor.performances.append(Performance(mover.start, actor.time, label, mover.side, clear))


def _hold(mover: Mover, label: str, least: float = 0.6) -> None:
    clear = mover.actor.time + min(_HELD_ENOUGH, least)
    mover.actor.wait(least + mover.rng.exponential(0.8))
    _mark(mover, label, clear)
    mover.lower()


def stop(actor: Actor, side: int) -> None:
    mover = Mover(actor, BOTH if actor.rng.random() < 0.08 else side, "open_palm")
    rise, reach = actor.rng.uniform(-0.2, 0.4), actor.rng.uniform(0.78, 1.05)
    place = around(actor.rng.normal(-0.03, 0.16), reach * math.cos(rise), reach * math.sin(rise))
    if actor.rng.random() < 0.4:  # up first, then pushed out
        mover.lift(place * (1, 0.55, 1), aim=2 * UP, palm=3 * FORWARD)
    mover.lift(place, aim=4 * UP, palm=4 * FORWARD)
    _hold(mover, "stop")


def raise_hand(actor: Actor, side: int) -> None:
    mover = Mover(actor, side, str(actor.rng.choice(["open_palm", "open_palm", "point"])))
    place = mover.between((-0.1, 0, 0.6), (0.42, 0.42, 1.0))
    place[2] = max(place[2], 0.78 - place[0])  # clear of the head
    mover.lift(place, elbow=(1, 0.5, -0.3), aim=2 * UP, palm=2 * FORWARD)
    _hold(mover, "raise_hand", 0.7)


def hands_up(actor: Actor, _: int) -> None:
    mover = Mover(actor, BOTH, "open_palm")
    if actor.rng.random() < 0.5:
        place, elbow = mover.between((0.05, 0, 0.65), (0.5, 0.35, 1.0)), (1.0, 0.3, -0.2)
    else:
        place, elbow = mover.between((0.28, 0.05, 0.2), (0.6, 0.35, 0.6)), (0.7, 0, -1)
    mover.lift(place, elbow=elbow, aim=2 * UP, palm=2 * FORWARD)
    _hold(mover, "hands_up", 0.7)


def arms_crossed(actor: Actor, top: int) -> None:
    mover, rng = Mover(actor, BOTH, str(actor.rng.choice(["", "fist", "open_palm"]))), actor.rng
    if rng.random() < 0.55:  # folded
        place, elbow = mover.between((-0.6, 0.27, -0.42), (-0.46, 0.4, -0.12)), (0.4, 0.5, -1)
    else:  # an X before the chest
        place, elbow = mover.between((-0.58, 0.22, -0.15), (-0.36, 0.45, 0.22)), (0.25, 0.7, -1)
    mover.to(0.3, mover.between((-0.1, 0.35, -0.6), (0.25, 0.75, -0.15)))
    arms = {
        side: mover.arm(place + vec(0, 0.05, 0.03) * (1 if side == top else -1), elbow)
        for side in (0, 1)
    }
    actor.move(mover.paced(0.32), arms)
    _hold(mover, "arms_crossed", 0.4)


def wave(actor: Actor, side: int) -> None:
    rng, size = actor.rng, actor.manner.size
    style = rng.choice(["forearm", "overhead", "level", "sweep"], p=(0.36, 0.28, 0.24, 0.12))
    both = style == "sweep" or (style != "level" and rng.random() < 0.22)
    mover, how = Mover(actor, BOTH if both else side, "open_palm"), {"palm": 3 * FORWARD}
    strokes, period = int(rng.choice([2, 2, 2, 3, 3, 4, 4, 5, 6, 8, 11])), rng.uniform(0.17, 0.36)
    if style == "sweep":
        _sweeping_wave(mover)
        return
    if style == "forearm":
        elbow = 0.53 * vec(*mover.between((0.1, 0.1, -0.85), (0.9, 0.85, -0.1)))
        elbow *= 0.53 / math.hypot(*elbow)
        middle, swing = rng.normal(0.05, 0.17), rng.uniform(0.25, 0.65) * size
        forward, strokes = rng.uniform(0.02, 0.22), max(strokes, 3 - (swing > 0.45))
        places = [
            elbow + vec(0.45 * math.sin(a), forward, 0.45 * math.cos(a))
            for a in (middle + swing, middle, middle - swing)
        ]
        how["elbow"] = elbow - places[1] / 2
    elif style == "overhead":
        middle, swing = rng.uniform(-0.05, 0.55), (0.11 + 0.65 * rng.random() ** 1.5) * size
        forward, period = rng.uniform(0.1, 0.85), period * (0.8 + 1.6 * swing)
        reach = rng.uniform(0.78, 1) * math.sqrt(1 - forward**2)
        swing, strokes = max(swing, 0.08 / reach), max(strokes, 4 if swing < 0.3 else 2)
        places = [
            vec(r * math.sin(a), forward, r * math.cos(a))
            for a, r in ((middle + swing, reach), (middle, reach), (middle - swing, 0.88 * reach))
        ]
        how["elbow"] = vec(1, 0.3, -0.3)
    else:
        middle, swing = rng.normal(0.05, 0.2), rng.uniform(0.45, 1.15) * size
        reach, height, period = rng.uniform(0.65, 1), rng.uniform(-0.5, 0.25), period * 1.8
        inner = rng.uniform(0.65, 1) * reach
        places = [around(middle + swing, reach, height), around(middle, reach, height)]
        places.append(around(max(middle - swing, -1.05), inner, height))
        how, strokes = {"elbow": vec(0.8, 0, -0.6)}, min(strokes, 5)
    places = places[:: rng.choice([1, 1, -1])]
    turning = rng.uniform(0, 0.4) * period * (rng.random() < 0.4)
    mover.lift(places[0], **how)
    actor.wait(rng.uniform(0, 0.35) * (rng.random() < 0.3))
    for stroke in range(strokes):
        mover.to(period / 2, places[1], **how).to(period / 2, places[2], **how)  # type: ignore[arg-type]
        places.reverse()
        if stroke <= 2:
            clear = actor.time
        actor.wait(turning)
    _mark(mover, "wave", clear)
    mover.lower()


def _sweeping_wave(mover: Mover) -> None:
    """Both arms, out through the sides to overhead and back, as one calls from afar."""
    rng = mover.rng
    top, forward, step = rng.uniform(-0.3, 0.15), rng.uniform(0, 0.3), rng.uniform(0.13, 0.27)

    def through(*angles: float) -> None:
        for angle in angles:
            reach = 1.0 if angle > 0.6 else rng.uniform(0.82, 1)
            place = vec(reach * math.sin(angle), forward, reach * math.cos(angle))
            mover.to(step, place, elbow=(math.cos(angle), -0.3, -math.sin(angle)))

    through(2.35, 1.6, 0.8, top)
    mover.actor.wait(rng.uniform(0, 0.3))
    through(0.8)
    clear = mover.actor.time + step / 2
    for _ in range(rng.choice([0, 0, 1, 2, 3])):
        through(rng.uniform(0.9, 1.5), 0.7, top, 0.8)
    through(1.6)
    _mark(mover, "wave", clear)
    through(2.35)
    mover.actor.relax()


def come_here(actor: Actor, side: int) -> None:
    rng, size = actor.rng, actor.manner.size
    mover = Mover(actor, BOTH if rng.random() < 0.1 else side, "open_palm")
    far = mover.between((-0.1, 0.68, -0.45), (0.35, 0.95, 0.05))
    near = mover.between((-0.25, 0.27, -0.15), (0.1, 0.42, 0.25))
    near = far + (near - far) * min(size * rng.uniform(0.75, 1.1), 1)
    middle, period = (far + near) / 2 + vec(0, 0.04, 0.05), rng.uniform(0.2, 0.45)
    how = {"elbow": vec(0.25, 0, -1), "palm": 4 * (UP - 0.5 * FORWARD)}
    mover.lift(far, **how)
    actor.wait(rng.uniform(0, 0.3) * (rng.random() < 0.3))
    for beckon in range(rng.choice([2, 2, 3, 3, 4, 6])):
        if beckon:
            mover.to(period / 2, middle, **how).to(period / 2, far, **how)  # type: ignore[arg-type]
        mover.to(period / 2, middle, **how).to(period / 2, near, aim=-0.7 * FORWARD, **how)  # type: ignore[arg-type]
        if beckon == 1:
            clear = actor.time
    _mark(mover, "come_here", clear)
    actor.relax()


def _swipe(toward: int, actor: Actor, side: int) -> None:
    rng, mover = actor.rng, Mover(actor, side, "open_palm")
    size, reach = min(actor.manner.size, 1.05), rng.uniform(0.6, 1.0)
    height, arch = rng.uniform(-0.38, 0.2), rng.uniform(-0.03, 0.25)
    outer, inner = rng.uniform(0.6, 1.45) * size, -rng.uniform(0.65, 1.15) * size
    places = [
        around(outer, reach, height + rng.normal(-0.05, 0.1)),
        around((outer + inner) / 2, 0.92 * reach, height + arch),
        around(inner, min(reach, rng.uniform(0.6, 0.85)), height + rng.normal(0.05, 0.1)),
    ][:: -1 if toward == side else 1]
    how = {"elbow": vec(rng.uniform(0.1, 0.8), 0.1, -1), "palm": 2 * INWARD}
    seconds = rng.uniform(0.3, 0.7)
    mover.to(rng.uniform(0.3, 0.65), places[0], **how)  # type: ignore[arg-type]
    actor.wait(rng.uniform(0, 0.3) * (rng.random() < 0.5))
    twist = {"twist": rng.uniform(0, 0.2) * (1 - 2 * toward)}
    mover.to(seconds / 2, places[1], **how).to(seconds / 2, places[2], twist, **how)  # type: ignore[arg-type]
    _mark(mover, ("swipe_left", "swipe_right")[toward], actor.time + 0.3)
    actor.wait(rng.uniform(0, 0.4) * (rng.random() < 0.6)).relax()


def clap(actor: Actor, _: int) -> None:
    rng, mover = actor.rng, Mover(actor, BOTH, "open_palm")
    how = {"elbow": vec(0.7, -0.1, -0.9), "palm": 4 * INWARD, "slop": 0.012}
    if rng.random() < 0.45:  # with the whole arms
        met = mover.between((MIDLINE + 0.04, 0.55, -0.45), (MIDLINE + 0.08, 0.95, 0.1))
        apart = around(rng.uniform(0.6, 1.55), rng.uniform(0.75, 1), met[2] - rng.uniform(0, 0.35))
        claps, period = rng.choice([1, 1, 1, 2, 3]), rng.uniform(0.25, 0.55)
    else:
        met = mover.between((MIDLINE + 0.04, 0.4, -0.45), (MIDLINE + 0.08, 0.65, 0.15))
        apart = met + vec(rng.uniform(0.1, 0.45) * actor.manner.size, 0, 0)
        claps, period = rng.choice([1, 2, 3, 3, 4, 6, 9]), rng.uniform(0.11, 0.27)
        if claps == 1:
            apart = met + mover.between((0.25, -0.1, -0.25), (0.5, 0.05, 0))
    middle, wide = (apart + met) / 2, math.dist(apart, met) > 0.55
    middle[1] += 0.18 * wide
    mover.to(rng.uniform(0.35, 0.8), apart, **how)  # type: ignore[arg-type]
    for count in range(claps):
        if count:
            mover.to(period / 2, middle, **how).to(period / 2, apart, **how)  # type: ignore[arg-type]
        mover.to(period / 2, middle, **how).to(period / 2.5, met, **how)  # type: ignore[arg-type]
        if count <= 2 * (not wide):
            clear = actor.time + (0.2 if wide or count else 0.55)
    _mark(mover, "clap", clear)
    actor.wait(rng.uniform(0, 0.35))
    if wide and rng.random() < 0.6:
        mover.to(period / 2, middle, **how).to(period / 2, apart - 0.2 * UP, **how)  # type: ignore[arg-type]
    actor.relax()


def _change_posture(actor: Actor, _: int) -> None:
    rng, mover, before = actor.rng, Mover(actor, BOTH), actor.now
    seated = 1.0 - before.seated
    place = actor.ahead(_SEAT_BEHIND * actor.who.height * (1 - 2 * seated) * rng.uniform(0.7, 1.1))
    after = replace(before, position=place, seated=seated, **actor.at_ease(seated))
    halfway = blend(before, after, 0.72 if seated else 0.28)
    halfway.lean = rng.uniform(0.25, 0.95)
    if rng.random() < 0.6:  # hands on the thighs or the armrests
        push = mover.between((-0.05, -0.1, -0.9), (0.25, 0.3, -0.7))
        halfway.arms = [mover.arm(push, (0.6, -1, 0)) for _ in range(2)]
    for stance in (halfway, after):
        actor.move(mover.paced(rng.uniform(0.45, 0.85)), **vars(stance))
    if seated:
        actor.put_seat()
    _mark(mover, "sit_down" if seated else "stand_up", actor.time + 0.15 * seated)


ACTIONS: dict[str, Callable[[Actor, int], None]] = {
    "stop": stop,
    "come_here": come_here,
    "wave": wave,
    "swipe_left": partial(_swipe, 0),
    "swipe_right": partial(_swipe, 1),
    "raise_hand": raise_hand,
    "hands_up": hands_up,
    "arms_crossed": arms_crossed,
    "clap": clap,
    "sit_down": _change_posture,
    "stand_up": _change_posture,
}


def possible(actor: Actor) -> list[str]:
    return [name for name in ACTIONS if name != ("sit_down" if actor.now.seated else "stand_up")]


def perform(actor: Actor, label: str, side: int | None = None) -> Actor:
    """With either arm unless `side` says which."""
    ACTIONS[label](actor, int(actor.rng.integers(2)) if side is None else side)
    return actor
