"""Movements that mean nothing to a robot: fidgeting, chores and sport."""

import math
from collections.abc import Callable

import numpy as np

from simulation.arms import MIDLINE, Mover, around
from simulation.geometry import Y, unit, vec
from simulation.hand_shapes import POSES
from simulation.rig import Limb, blend
from simulation.scripts import BOTH, Actor

Distraction = Callable[[Actor, int], None]
# Where a hand goes, where its elbow points, and the chance that the other does the same.
_SPOTS = (
    ((-0.05, 0.05, 0.5), (1, 0.4, 0), 0.2),  # the top of the head
    ((-0.12, 0.03, 0.55), (1, 0.2, -0.2), 0.1),
    ((-0.1, -0.12, 0.32), (1, 0.5, 0.2), 0.3),  # its back
    ((-0.02, 0.15, 0.17), (0.4, 0.7, -1), 0.1),  # an ear, or a phone
    ((-0.2, 0.33, 0.12), (0.4, 0.3, -1), 0.2),  # the face
    ((-0.42, 0.3, 0.0), (0.2, 0.6, -1), 0),  # the other shoulder
    ((-0.55, 0.28, -0.4), (0.3, 0.6, -1), 0),  # the other arm
    ((0.07, 0.02, -0.72), (1, -0.5, 0), 0.6),  # a hip
    ((-0.17, -0.33, -0.8), (1, -0.7, 0), 0.6),  # the back
    ((-0.24, 0.3, -0.8), (1, -0.6, 0), 0.8),  # clasped low
    ((-0.2, 0.5, -0.4), (0.6, -0.3, -1), 0.6),  # reading
    ((0, 0.55, -0.5), (0.3, -0.5, -1), 0.5),  # carrying, typing
)


def _hand_side(side: int) -> int:
    """The sign of a twist that brings this side's shoulder forward."""
    return 2 * side - 1


def _legs(*places: tuple[float, float, float], first: int = 0) -> list[Limb]:
    legs = [Limb(vec(out, -forward, up), vec(0.15, -1, 0.3)) for out, forward, up in places]
    return legs[:: 1 - 2 * first]


def touch(actor: Actor, side: int) -> None:
    """Scratching, rubbing, resting, phoning."""
    rng = actor.rng
    place, elbow, paired = _SPOTS[rng.integers(len(_SPOTS))]
    mover = Mover(actor, BOTH if rng.random() < paired else side)
    spot = np.asarray(place) + rng.normal(0, 0.035, 3)
    mover.lift(spot, elbow=elbow)
    if rng.random() < 0.5 and not (mover.side == BOTH and place[1] > 0.4):
        for _ in range(rng.integers(2, 9)):
            mover.to(0.17, spot, elbow=elbow, slop=0.035)
    else:
        actor.wait(0.8 * (mover.side == BOTH) + rng.exponential(0.9))
    mover.lower()


def talk(actor: Actor, side: int) -> None:
    rng = actor.rng
    movers = [Mover(actor, one) for one in (side, side, 1 - side, BOTH)]
    for _ in range(rng.integers(2, 8)):
        mover = movers[rng.integers(4)]
        mover.to(rng.uniform(0.25, 0.7), mover.between((-0.1, 0.35, -0.75), (0.4, 0.62, -0.3)))
    actor.relax()


def shift(actor: Actor, _: int) -> None:
    rng = actor.rng
    turn = 0 if actor.now.seated else rng.normal(0, 0.3)
    for heading in actor.now.heading + np.array([turn, 0]):
        lean = actor.now.lean / 2 + rng.normal(0.05, 0.2 if actor.now.seated else 0.08)
        twist, tip = rng.normal(0, (0.3, 0.1))
        actor.move(rng.uniform(0.5, 1.3), heading=heading, lean=lean, twist=twist, tip=tip)
        actor.wait(rng.exponential(0.4))


def show_shape(actor: Actor, side: int) -> None:
    """A hand held up with a bent arm, as for a pose; its shape is another task's to judge."""
    mover = Mover(actor, side, str(actor.rng.choice(POSES)))
    mover.lift(place := mover.between((-0.25, 0.2, -0.35), (0.55, 0.58, 0.28)))
    for _ in range(actor.rng.integers(1, 4)):
        actor.wait(actor.rng.uniform(0.3, 1.2))
        mover.to(0.5, place, slop=0.06)
    mover.lower()


def reach_for(actor: Actor, side: int) -> None:
    """Taking something, shaking hands, pointing aside, a stretch."""
    rng = actor.rng
    mover = Mover(actor, BOTH if rng.random() < 0.2 else side)
    azimuth, rise = rng.uniform(-0.5, 1.7), rng.uniform(-1.0, 0.5)
    place = around(azimuth, math.cos(rise), math.sin(rise)) * rng.uniform(0.8, 1)
    mover.lift(place)
    like_stop = azimuth < 0.75 and rise > -0.5
    actor.wait(rng.uniform(0, 0.1) if like_stop else rng.exponential(0.7))
    if rng.random() < 0.3:
        mover.to(0.6, (0, 0.45, -0.4))
    mover.lower()


def draw(actor: Actor, side: int) -> None:
    """Circles, crosses, ticks and scribbles in the air."""
    rng, mover = actor.rng, Mover(actor, side)
    centre, size = mover.between((-0.15, 0.55, -0.15), (0.25, 0.85, 0.25)), rng.uniform(0.22, 0.5)
    if rng.random() < 0.4:
        turns = rng.uniform(0, math.tau) + rng.choice([-1, 1]) * np.arange(rng.integers(7, 12))
        points, step = np.column_stack([np.cos(turns), np.sin(turns)]), rng.uniform(0.13, 0.25)
    else:
        points, step = rng.uniform(-1, 1, (rng.integers(3, 6), 2)), rng.uniform(0.25, 0.5)
        points[:, 1] = rng.uniform(0.5, 1.1, len(points)) * (-1) ** np.arange(len(points))
    places = centre + size * np.insert(points, 1, 0, axis=1)
    mover.lift(places[0])
    for place in places[1:]:
        mover.to(step, place)
    mover.lower()


def strike(actor: Actor, side: int) -> None:
    """Punches, pushes, catches, hammering, knocking and curls."""
    rng = actor.rng
    mover = Mover(actor, BOTH if rng.random() < 0.2 else side, "fist")
    back, front = (
        ((0.05, 0.3, -0.1), (-0.1, 0.98, 0.05)),
        ((0.15, 0.3, 0.5), (0, 0.8, -0.3)),
        ((0.1, 0.25, -0.9), (0.05, 0.3, -0.05)),
        ((0.3, 0.35, -0.2), (0.95, 0.2, 0)),
        ((0.1, 0.4, -0.3), (0.1, 0.7, 0.6)),
        ((0.1, 0.33, 0.3), (0.05, 0.62, 0.3)),
        ((0.05, 0.3, -0.3), (-0.15, 0.95, 0)),
    )[rng.integers(7)] + rng.normal(0, 0.08, (2, 3))
    mover.lift(back)
    for _ in range(rng.choice([1, 1, 1, 2, 3] if front[1] > 0.8 else [1, 2, 3, 4])):
        mover.to(rng.uniform(0.17, 0.35), front, {"twist": _hand_side(side) * rng.uniform(0, 0.5)})
        actor.wait(rng.uniform(0, 0.2) * (rng.random() < 0.4))
        mover.to(rng.uniform(0.25, 0.5), back, {"twist": 0.0})
        if rng.random() < 0.3 and mover.side != BOTH:
            mover = Mover(actor, side := 1 - side, "fist")
    mover.lower()


def throw(actor: Actor, side: int) -> None:
    """Overarm, or a serve or a two-handed shot."""
    rng, sign = actor.rng, _hand_side(side)
    mover = Mover(actor, BOTH if rng.random() < 0.12 else side)
    if toss := rng.random() < 0.35:
        Mover(actor, 1 - side).lift(mover.between((-0.2, 0.4, 0), (0.2, 0.8, 0.85)))
    mover.lift(back := mover.between((0.05, -0.3, 0.2), (0.6, 0.25, 0.75)), elbow=(1, 0.3, -0.3))
    effort = rng.uniform(0.1, 1)
    mover.to(rng.uniform(0.1, 0.4), back - (0, 0.1, 0), {"twist": -sign * 0.6 * effort})
    arms = {side: mover.arm(mover.between((-0.1, 0.45, 0.3), (0.3, 0.85, 0.9)))}
    if toss:
        arms[1 - side] = mover.arm((0.1, 0.35, -0.6))
    actor.move(mover.paced(rng.uniform(0.13, 0.3)), arms, twist=0.0)
    body = {"twist": sign * 0.6 * effort, "lean": 0.4 * effort}
    mover.to(rng.uniform(0.13, 0.3), mover.between((-0.4, 0.7, -0.4), (0.1, 0.95, 0.15)), body)
    mover.to(0.25, mover.between((-0.55, 0.3, -0.9), (0.1, 0.6, -0.5)))
    actor.relax()


def swing(actor: Actor, side: int) -> None:
    """A racket: from low and behind, up across the body, with the trunk."""
    rng, sign, mover = actor.rng, _hand_side(side), Mover(actor, side, "fist")
    effort = rng.uniform(0.4, 1.1)
    knees = {} if actor.now.seated else {"legs": _legs((0.15, 0.1, -0.92), (0.15, -0.1, -0.92))}
    path = [
        (around(rng.uniform(1.3, 2.3), 0.8, rng.uniform(-0.7, -0.2)), -0.7, 0.7),
        (around(rng.uniform(0.5, 1.0), 0.85, rng.uniform(-0.6, -0.25)), -0.1, 0.2),
        (around(-0.2, 0.85, rng.uniform(-0.3, 0.15)), 0.4, 0.15),
        (around(-rng.uniform(0.6, 1.1), rng.uniform(0.4, 0.7), rng.uniform(0, 0.5)), 0.7, 0.25),
    ]
    if rng.random() < 0.2:  # backhand
        path = [(*one[:2], other[2]) for one, other in zip(path[::-1], path, strict=True)]
        path[0][0][2] -= 0.6
    for place, twist, seconds in path:
        body = knees | {"twist": sign * twist * effort, "lean": 0.2 * effort}
        mover.to(seconds * rng.uniform(0.8, 1.4), place, body)
    actor.wait(rng.uniform(0, 0.3)).relax()


def club(actor: Actor, side: int) -> None:
    """Both hands together, as on a golf club, a bat or a broom."""
    rng, mover = actor.rng, Mover(actor, BOTH, "fist")
    low, effort = rng.uniform(-0.85, -0.2), rng.uniform(0.4, 1.1)
    rounds = ((0, 0.6), (-0.55, 0.3), (-1, 0.35), (-0.55, 0.18), (0, 0.12), (0.55, 0.13), (1, 0.25))
    for phase, seconds in rounds:
        across = -_hand_side(side) * phase * -0.45
        up = low + (rng.uniform(0, 0.45) - low) * phase**2 * min(effort, 1)
        arms = [
            mover.arm((MIDLINE + 0.04 + way * across, 0.5 - 0.12 * abs(phase), up))
            for way in (1, -1)
        ]
        body = {"twist": _hand_side(side) * phase * 0.8 * effort, "lean": -0.5 * low * effort}
        actor.move(mover.paced(seconds * rng.uniform(0.9, 1.5)), arms, **body)
        if phase == 0 and seconds > 0.5:
            actor.wait(rng.uniform(0, 0.6))
    actor.wait(rng.uniform(0, 0.4)).relax()


def pick_up(actor: Actor, side: int) -> None:
    """Bending, crouching or squatting."""
    rng = actor.rng
    mover, drop = Mover(actor, BOTH if rng.random() < 0.5 else side), rng.uniform(0.35, 1)
    squat = drop < 0.7 and rng.random() < 0.5
    body: dict = {"lean": rng.uniform(0.3, 0.7) if squat else rng.uniform(0.7, 1.6)}
    if not actor.now.seated:
        body["legs"] = _legs(*[(0.1, rng.uniform(0.1, 0.22), -drop)] * 2)
    mover.to(
        rng.uniform(0.6, 1.1), (0, 0.9, rng.uniform(-0.4, 0.1)) if squat else (0, 0.25, -0.95), body
    )
    actor.wait(rng.uniform(0, 0.4 if squat else 0.9))
    mover.to(0.3, (0, 0.3, -0.8), {"lean": body["lean"] * 0.7})
    actor.relax()
    if rng.random() < 0.3:
        throw(actor, side)


def kick(actor: Actor, side: int) -> None:
    rng, mover = actor.rng, Mover(actor, BOTH)
    way = rng.choice([0, 1.3]) + rng.normal(0, 0.25)
    rise, balance = rng.uniform(0.6, 1.5), mover.between((0.1, -0.1, -0.95), (0.8, 0.45, -0.3))
    if rng.random() < 0.25:
        balance = vec(0, 0.4, -0.1)  # on guard
    for share, reach in ((0.5, rng.uniform(0.6, 1)), (1, 1), (0.5, rng.uniform(0.7, 1))):
        foot = around(way, math.sin(rise * share), -math.cos(rise * share)) * reach
        tip = _hand_side(side) * 0.3 * share * math.sin(way)
        body = {"legs": _legs(tuple(foot), (0, 0, -0.98), first=side), "tip": tip}
        mover.to(0.25, balance, body | {"lean": -0.25 * share * math.cos(way)}, slop=0.12)
    actor.relax()


def lunge(actor: Actor, side: int) -> None:
    """With the hands on the hips or, as in bowling, one swinging."""
    rng, home = actor.rng, actor.now.position
    drop, bowling = rng.uniform(0.5, 0.8), rng.random() < 0.5
    mover = Mover(actor, side if bowling else BOTH)
    mover.to(0.55, (0.2, -0.7, -0.7) if bowling else (0.1, 0.05, -rng.uniform(0.7, 1)))
    body = {
        "legs": _legs((0.05, 0.4, -drop), (0.05, -0.55, -drop), first=1 - side),
        "position": actor.ahead(0.45),
        "lean": rng.uniform(0.3, 0.9) if bowling else 0.1,
    }
    mover.to(0.55, (0.1, 0.3, -0.95) if bowling else (0.1, 0.05, -0.75), body)
    if bowling:
        mover.to(0.35, mover.between((-0.2, 0.6, -0.4), (0.1, 0.9, 0.5)))
    actor.wait(rng.uniform(0, 0.25))
    actor.move(mover.paced(0.7), position=home, **actor.at_ease(0))


def jog(actor: Actor, side: int) -> None:
    """On the spot; slowly, it is marching."""
    rng, mover = actor.rng, Mover(actor, BOTH, "fist")
    step, knee, pump = rng.uniform(0.25, 0.6), rng.uniform(0.5, 0.85), rng.uniform(0.05, 0.3)
    middle = mover.between((-0.12, 0.2, -0.65), (0.15, 0.45, -0.2))
    if step > 0.45:
        middle = vec(0.1, 0.1, -0.9)
    for count in range(rng.integers(4, 12)):
        lifted = (side + count) % 2
        arms = {
            lifted: mover.arm(middle - pump * vec(-0.3, 1, 0.6), (0.3, -1, -0.5)),
            1 - lifted: mover.arm(middle + pump * vec(-0.4, 0.7, 1), (0.3, -0.5, -1)),
        }
        legs = _legs((0, rng.uniform(-0.25, 0.15), -knee), (0, 0, -0.97), first=lifted)
        passing = [blend(old, arms[i], 0.5) for i, old in enumerate(actor.now.arms)]
        actor.move(step / 2, passing, legs=_legs(*[(0, 0, -0.96)] * 2))
        actor.move(step / 2, arms, legs=legs, twist=0.15 * _hand_side(1 - lifted), lean=0.1)
    actor.relax()


def wander(actor: Actor, _: int) -> None:
    """Off in any direction, and back."""
    rng, home, heading = actor.rng, actor.now.position, actor.now.heading
    way = unit(np.r_[rng.normal(0, (1, 0.6)), 0]) * rng.uniform(0.7, 1.6)
    way[1] = max(way[1], 1.0 - home[1])
    speed = rng.uniform(0.5, 1.4)
    actor.walk_to(home + way, speed).walk_to(home, speed)
    actor.face(home + vec(math.sin(heading), 0, 0) - Y * math.cos(heading))


FIDGETS: tuple[Distraction, ...] = (touch, touch, touch, talk, shift, reach_for, show_shape)
ARM_WORK: tuple[Distraction, ...] = (draw, draw, strike, strike, throw, throw, swing, club, pick_up)
LEG_WORK: tuple[Distraction, ...] = (kick, lunge, jog, wander, swing, club)


def distract(actor: Actor, kinds: tuple[Distraction, ...] = FIDGETS) -> Actor:
    kinds[actor.rng.integers(len(kinds))](actor, int(actor.rng.integers(2)))
    return actor
