"""Whole seeded sequences: actors, a room and a camera."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from depth_recognition.sensing.frames import DepthFrame
from simulation import props
from simulation.geometry import X, Y, Z, rotation, vec
from simulation.hand_shapes import POSES
from simulation.people import HELD_OUT_SEEDS, Person, person
from simulation.render import Camera, Mesh
from simulation.scenes import Shot, furniture_stock, room, shoot
from simulation.scripts import Actor
from simulation.sensors import SENSORS, Sensor


@dataclass(frozen=True)
class Story:
    actors: list[Actor]
    scenery: list[Mesh]
    camera: Callable[[float], Camera]
    sensor: Sensor

    def shots(self, fps: float, rng: np.random.Generator) -> Iterator[tuple[Shot, Camera]]:
        for time in np.arange(0, max(actor.time for actor in self.actors), 1 / fps).tolist():
            camera = self.camera(time)
            shot = shoot(
                [actor.figure(time) for actor in self.actors],
                self.scenery,
                camera,
                self.sensor,
                rng,
            )
            yield replace(shot, frame=DepthFrame(shot.frame.depth, camera.intrinsics, time)), camera


def _stranger(rng: np.random.Generator, *kinds: str) -> Person:
    """Someone whom no network was trained on."""
    while (who := person(int(rng.choice(HELD_OUT_SEEDS)))).kind not in (kinds or (who.kind,)):
        pass
    return who


def _fixed(position: np.ndarray, target: np.ndarray, sensor: Sensor) -> Callable[[float], Camera]:
    camera = Camera.looking(position, target - position, 0.0, *SENSORS[sensor.kind])
    return lambda _: camera


def _room(places: list[np.ndarray], rng: np.random.Generator) -> list[Mesh]:
    return room(furniture_stock(rng, 24), places, rng, 8)


def demo(sensor: Sensor, rng: np.random.Generator) -> Story:
    """Someone walks up and shows three poses, while another sits behind."""
    who, seat = _stranger(rng, "adult"), vec(1.15, 3.1, 0)
    lens = Z * 0.83 * who.height
    visitor = Actor(who, vec(-0.8, 2.8, 0), rng).walk_to(vec(0.0, 1.5, 0)).face(lens)
    visitor.show("open_palm", 1, lens, sloppy=0.3).show("victory", 1, lens, sloppy=0.3).relax()
    visitor.show("thumb_up", 0, lens, sloppy=0.3).relax().wait(0.3)
    sitter = (
        Actor(_stranger(rng, "adult", "old"), seat, rng, "sitting")
        .wait(2)
        .do("at the face", 0)
        .relax()
    )
    scenery = [
        props.box((0, 0, -0.05), (20, 20, 0.1)),
        props.box((0, 4.2, 1.5), (20, 0.1, 4)),
        props.table(rng).placed(np.eye(3), vec(-1.4, 3.6, 0)),
    ]
    return Story([visitor, sitter], scenery, _fixed(lens, lens + vec(0, 2, -0.1), sensor), sensor)


def _facing_camera(
    sensor: Sensor, rng: np.random.Generator, distance: float
) -> tuple[Story, np.ndarray]:
    who, place = _stranger(rng), vec(rng.normal(0, 0.1), distance, 0)
    lens = Z * who.height * rng.uniform(0.6, 0.95)
    camera = _fixed(lens, place + Z * 0.75 * who.height, sensor)
    return Story(
        [Actor(who, place, rng).wait(0.4)], _room([place, place / 2], rng), camera, sensor
    ), lens


def pose(sensor: Sensor, rng: np.random.Generator, label: str | None = None) -> Story:
    """One pose, held for a second, about a metre from the camera."""
    story, lens = _facing_camera(sensor, rng, rng.uniform(1.2, 1.6))
    story.actors[0].show(label or str(rng.choice(POSES)), int(rng.integers(2)), lens).relax().wait(
        0.5
    )
    return story


def idle(sensor: Sensor, rng: np.random.Generator) -> Story:
    """Hands that hang, rest or carry something, and mean nothing."""
    story, _ = _facing_camera(sensor, rng, rng.uniform(1.2, 1.8))
    actor, side = story.actors[0].wait(0.6), int(rng.integers(2))
    if rng.random() < 0.4:
        actor.carry(side).wait(1.5)
    else:
        actor.do(
            str(rng.choice(["on the hip", "at the face", "clasped low", "crossed", "on the head"])),
            side,
        ).relax()
    return story


def crossing(sensor: Sensor, rng: np.random.Generator) -> Story:
    """Two people pass each other twice, and a third stands behind them."""
    near = rng.uniform(2.0, 3.0)
    rows = near, near + rng.uniform(0.6, 1.0)
    actors, places = [], []
    for y, way in zip(rows, (1, -1), strict=True):
        start, end = (
            vec(-way * 0.42 * near, y, 0),
            vec(way * 0.42 * near, y + rng.normal(0, 0.1), 0),
        )
        speed = rng.uniform(0.6, 1.2)
        actors.append(
            Actor(_stranger(rng), start, rng).wait(0.3).walk_to(end, speed).walk_to(start, speed)
        )
        places += [start, (start + end) / 2, end]
    places.append(vec(rng.uniform(-0.6, 0.6), rows[1] + 0.8, 0))
    actors.append(Actor(_stranger(rng), places[-1], rng))
    lens = Z * rng.uniform(0.5, 2.4)
    return Story(
        actors, _room(places[::-1], rng), _fixed(lens, vec(0, near + 0.5, 1), sensor), sensor
    )


def moving_base(sensor: Sensor, rng: np.random.Generator) -> Story:
    """The crossing, from a tilted camera that drives, turns and jolts."""
    story, roll = crossing(sensor, rng), rng.normal(0, 0.3)
    still = story.camera(0)

    def camera(time: float) -> Camera:
        turn = rotation(Z * 0.3 * math.sin(2.5 * time) + X * 0.015 * math.sin(31 * time))
        position = still.position + 0.4 * math.sin(1.2 * time) * Y
        return replace(still, position=position, axes=turn @ still.axes @ rotation(Z * roll))

    return replace(story, camera=camera)


def crowd(sensor: Sensor, rng: np.random.Generator, people: int = 6) -> Story:
    """Up to six people who stand side by side and fidget."""
    places = [
        vec(x, 3.4 + 0.5 * (i % 2), 0) for i, x in enumerate((-0.3, 0.35, 0.9, -1.0, -1.45, 1.65))
    ]
    actors = [
        Actor(_stranger(rng), place, rng)
        .wait(rng.random())
        .do("on the hip", int(rng.integers(2)))
        .relax()
        for place in places[:people]
    ]
    return Story(actors, room([], places, rng, 0), _fixed(Z * 1.2, vec(0, 3.5, 1), sensor), sensor)


STORIES: dict[str, Callable[[Sensor, np.random.Generator], Story]] = {
    story.__name__: story
    for story in (demo, pose, idle, crossing, moving_base, crowd)  # type: ignore[misc]
}
