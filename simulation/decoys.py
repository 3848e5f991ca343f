"""Things that have the size or the outline of a person or of a hand, and are neither."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from simulation.geometry import X, Z, rotation, unit, vec
from simulation.props import ball, bed, box, chair, hull, joined, rod, thing
from simulation.render import DECOY, Mesh


def _foot(rng: np.random.Generator, top: float) -> list[Mesh]:
    width = rng.uniform(0.3, 0.65)
    base = ball((0, 0, 0), (width, width, rng.uniform(0.05, 0.7)))
    return [base, rod(np.zeros(3), Z * top, rng.uniform(0.025, 0.14))]


def dummy(rng: np.random.Generator) -> Mesh:
    """A tailor's or a boxer's: a trunk on a pole, mostly with a head, and never with limbs."""
    neck, width, length = rng.uniform((1.1, 0.3, 0.5), (1.6, 0.44, 0.8))
    trunk = [
        ball(Z * (neck - 0.09), (width * rng.uniform(1, 1.35), 0.22, 0.2)),
        ball(Z * (neck - length / 2), (width, rng.uniform(0.2, 0.3), length)),
    ]
    if rng.random() < 0.5:
        trunk = [hull(joined(trunk).vertices)]
    parts = [*_foot(rng, neck), *trunk, rod(Z * (neck - 0.1), Z * (neck + 0.1), 0.11)]
    if rng.random() < 0.75:
        parts.append(ball(Z * (neck + 0.17), vec(0.17, 0.2, 0.23) * rng.uniform(0.9, 1.15)))
    return joined(parts)


def _coat(rng: np.random.Generator, collar: np.ndarray) -> list[Mesh]:
    """Flat and limp, on a hanger or a hook."""
    width, length = rng.uniform((0.15, 0.55), (0.5, 1.15))
    top = ball(collar - 0.06 * Z, (width, 0.1, 0.14))
    hem = ball(collar - length * Z, (rng.uniform(0.35, 0.6), rng.uniform(0.1, 0.25), 0.08))
    parts = [hull(joined([top, hem]).vertices)]
    for side in (-X, X):
        shoulder = collar + side * width / 2 - 0.08 * Z
        cuff = shoulder + side * rng.uniform(0, 0.12) + rng.normal((0, 0, -0.6), 0.04)
        parts.append(rod(shoulder, cuff, rng.uniform(0.07, 0.12)))
    return parts


def coat_stand(rng: np.random.Generator) -> Mesh:
    top = rng.uniform(1.4, 1.9)
    parts = _foot(rng, top)
    for _ in range(rng.integers(1, 4)):
        coat = joined(_coat(rng, vec(0, -0.1, top - rng.uniform(0.05, 0.3))))
        parts.append(coat.placed(rotation(Z * rng.uniform(0, math.tau)), np.zeros(3)))
    if rng.random() < 0.3:
        parts.append(thing(rng, Z * top, 0.22))
    return joined(parts)


def draped_chair(rng: np.random.Generator) -> Mesh:
    """With a jacket over its back, a headrest, or a bag on its seat."""
    parts = [chair(rng)]
    if rng.random() < 0.5:
        parts += _coat(rng, vec(0, 0.25, rng.uniform(0.9, 1.1)))
    else:
        parts.append(ball((0, 0.25, 0.85), (rng.uniform(0.4, 0.55), 0.14, 0.8)))
        parts.append(ball((0, 0.25, rng.uniform(1.15, 1.3)), (0.28, 0.12, 0.2)))
    if rng.random() < 0.4:
        parts.append(thing(rng, vec(0, 0, 0.6), 0.4))
    return joined(parts)


def plant(rng: np.random.Generator) -> Mesh:
    pot, height, leaf = rng.uniform((0.2, 0.6, 0.08), (0.7, 1.8, 0.32))
    parts = [rod(np.zeros(3), Z * pot, rng.uniform(0.2, 0.4)), rod(Z * pot, Z * height, 0.04)]
    for _ in range(rng.integers(6, 26)):
        start = Z * rng.uniform(pot, max(height, pot))
        end = start + rng.normal((0, 0, 0.12), 0.18)
        size = leaf * vec(1, rng.uniform(0.3, 0.8), 0.08)
        parts += [rod(start, end, 0.012), box(end, size, rotation(rng.normal(0, 1, 3)))]
    return joined(parts)


def bedding(rng: np.random.Generator) -> Mesh:
    """Pillows and a rumpled quilt on a bed, or cushions and washing on the floor."""
    height = rng.uniform(0.3, 0.6) * (rng.random() < 0.6)
    parts = [bed(rng, height)] if height else []
    for _ in range(rng.integers(1, 7)):
        size = rng.uniform((0.25, 0.25, 0.1), (0.6, 1.1, 0.4))
        centre = rng.uniform((-0.3, -0.7, height), (0.3, 0.7, height + 0.05))
        parts.append(ball(centre, size, rotation(rng.normal(0, (0.1, 0.1, 0.7)))))
    return joined(parts)


def _links(rng: np.random.Generator, start: np.ndarray, way: np.ndarray) -> list[Mesh]:
    """A robot's arm: tubes, motors, and a gripper with two straight fingers."""
    parts, thickness = [], rng.uniform(0.06, 0.12)
    for length in rng.uniform((0.25, 0.2, 0.08), (0.45, 0.4, 0.2)):
        end, axle = start + length * way, unit(rng.normal(size=3)) * 0.7 * thickness
        parts += [rod(start, end, thickness), rod(start - axle, start + axle, 1.2 * thickness)]
        start, way, thickness = end, unit(way + rng.normal(0, 0.5, 3)), 0.85 * thickness
    across = unit(np.cross(way, rng.normal(size=3))) * rng.uniform(0.02, 0.06)
    parts.append(rod(start - across, start + across, 0.04))
    return parts + [rod(start + at, start + at + 0.1 * way, 0.018) for at in (across, -across)]


def robot(rng: np.random.Generator) -> Mesh:
    size = rng.uniform((0.3, 0.3, 0.3), (0.6, 0.6, 1.0))
    way = unit(rng.normal(Z, 0.4))
    return joined([box(Z * size[2] / 2, size), *_links(rng, Z * size[2], way)])


def own_arm(rng: np.random.Generator, lens: np.ndarray) -> Mesh:
    """Of the robot that carries a camera at `lens`, which looks along y."""
    shoulder = lens + rng.normal((0, 0.1, -0.4), (0.25, 0.05, 0.1))
    arm = joined(_links(rng, shoulder, unit(rng.normal((0, 1, 0.4), 0.3))))
    return replace(arm, owner=DECOY)


def counter(rng: np.random.Generator) -> Mesh:
    """A worktop with taps, bottles, handles and a lamp: the things most like a hand."""
    width, height = rng.uniform((0.8, 0.7), (2.2, 1.0))
    parts = [box(Z * height / 2, (width, 0.6, height))]
    for _ in range(rng.integers(2, 9)):
        foot = rng.uniform((-width / 2, -0.3, height), (width / 2, 0.3, height))
        top = foot + rng.normal(0, 0.04, 3) + Z * rng.uniform(0.1, 0.5)
        end = top + rng.normal(0, 0.08, 3)
        parts += [rod(foot, top, rng.uniform(0.02, 0.1)), rod(top, end, rng.uniform(0.015, 0.05))]
        if rng.random() < 0.6:
            parts.append(thing(rng, end, rng.uniform(0.05, 0.2)))
    return joined(parts)


DECOYS: tuple[Callable[[np.random.Generator], Mesh], ...] = (
    *(dummy, coat_stand, draped_chair, plant, bedding, robot, counter),
)
