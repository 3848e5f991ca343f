"""Comings and goings before a robot's camera, 1 m high and tilted up."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from simulation.geometry import Z, vec
from simulation.people import Person, person
from simulation.scripts import Actor
from simulation.sensors import Sensor
from simulation.stories import Story, _fixed, _room
from simulation.vocabulary import perform

LENS = Z * 1.0


def dressed(seed: int, day: int) -> Person:
    """With that day's clothes, hair and way of standing."""
    who = person(seed, day)
    return replace(who, stoop=who.stoop + np.random.default_rng([seed, day]).normal(0, 0.05))


def staged(actors: list[Actor], sensor: Sensor, rng: np.random.Generator) -> Story:
    clear = [vec(x * y, y, 0) for y in (1.0, 2.0, 3.0) for x in (-0.8, -0.4, 0, 0.4, 0.8)]
    return Story(actors, _room(clear, rng), _fixed(LENS, vec(0, 2, 1.4), sensor), sensor)


def enrolment(who: Person, sensor: Sensor, rng: np.random.Generator) -> Story:
    """Someone follows the hints: faces the camera, turns each way, steps back, turns sideways."""
    actor = Actor(who, vec(0, 1.1, 0), rng).wait(1.2)
    for askew in (0.5, -0.5):
        actor.face(LENS, askew).wait(1.0)
    actor.walk_to(vec(0.1, 2.4, 0)).face(LENS).wait(1.2).face(LENS, 1.3).wait(1.2)
    return staged([actor], sensor, rng)


def visit(people: Sequence[Person], sensor: Sensor, rng: np.random.Generator) -> Story:
    """The first sits or walks up, 1 to 3 m away, and waves. A second crosses before or behind."""
    distance, side = rng.uniform(1.0, 3.0), rng.choice([-1, 1])
    place = vec(rng.uniform(-0.2, 0.2) * distance, distance, 0)
    if rng.random() < 0.2:
        first = Actor(people[0], place, rng, "sitting", heading=rng.normal(0, 0.3)).wait(2.0)
    else:
        row = rng.uniform(2.0, 3.0)
        first = Actor(people[0], vec(side * 0.85 * row, row, 0), rng).walk_to(place)
        first.face(LENS, rng.normal(0, 0.3))
    perform(first.wait(1.0), "wave").relax().wait(1.5)
    actors = [first]
    for other in people[1:]:
        row = distance + (0.65 if distance < 2 else -0.65)
        second = Actor(other, vec(-side * 0.9 * row, row, 0), rng).wait(rng.uniform(1.0, 3.0))
        actors.append(second.walk_to(vec(side * 0.45 * row, row, 0)).face(LENS).wait(2.5))
    return staged(actors, sensor, rng)
