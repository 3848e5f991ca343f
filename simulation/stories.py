"""Whole seeded sequences: actors, a room and a camera."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from depth_recognition.sensing.frames import COARSE_FOCAL, DepthFrame
from simulation import props
from simulation.distractions import ARM_WORK, FIDGETS, LEG_WORK, distract, wander
from simulation.geometry import X, Y, Z, rotation, vec
from simulation.hand_shapes import POSES
from simulation.motions import Motion, fall
from simulation.people import HELD_OUT_SEEDS, Person, person
from simulation.render import Camera, Mesh
from simulation.scenes import Figure, Shot, camera_height, furniture_stock, room, shoot
from simulation.scripts import Actor, Manner
from simulation.sensors import SENSORS, Sensor
from simulation.vocabulary import perform, possible


@dataclass(frozen=True, eq=False)
class Extra:
    """Someone who goes through a `Motion`, from `place`, and follows no script."""

    who: Person
    motion: Motion
    place: np.ndarray
    heading: float

    @property
    def time(self) -> float:
        return float(self.motion.times[-1])

    def figure(self, time: float) -> Figure:
        key = self.motion.at(time)
        figure = Figure.of(self.who, key.pose).placed(key.heading, key.place * self.who.height)
        return figure.placed(self.heading, self.place)


@dataclass(frozen=True)
class Story:
    actors: list[Actor]
    scenery: list[Mesh]
    camera: Callable[[float], Camera]
    sensor: Sensor
    extras: Sequence[Extra] = ()

    def coarse(self) -> "Story":
        """At the resolution that the body tracker uses, which renders many times faster."""

        def camera(time: float) -> Camera:
            full = self.camera(time)
            scale = COARSE_FOCAL / full.intrinsics.fx
            width, height = round(full.width * scale), round(full.height * scale)
            intrinsics = full.intrinsics.scaled(width / full.width, height / full.height)
            return replace(full, intrinsics=intrinsics, width=width, height=height)

        return replace(self, camera=camera)

    def shots(self, fps: float, rng: np.random.Generator) -> Iterator[tuple[Shot, Camera]]:
        cast: list[Actor | Extra] = [*self.actors, *self.extras]
        depth = None
        for time in np.arange(0, max(one.time for one in cast), 1 / fps).tolist():
            camera = self.camera(time)
            shot = shoot(
                [one.figure(time) for one in cast],
                self.scenery,
                camera,
                self.sensor,
                rng,
            )
            fresh = shot.frame.depth
            depth = fresh if depth is None else self.sensor.flaws.after(depth, fresh)
            yield replace(shot, frame=DepthFrame(depth, camera.intrinsics, time)), camera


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
    """Someone walks up, shows three poses and waves, leaves and returns. Another sits."""
    who, seat = _stranger(rng, "adult"), vec(1.15, 3.1, 0)
    lens = Z * 0.83 * who.height
    visitor = Actor(who, vec(-0.8, 2.8, 0), rng).walk_to(vec(0.0, 1.5, 0)).face(lens)
    visitor.show("open_palm", 1, lens, sloppy=0.3).show("victory", 1, lens, sloppy=0.3).relax()
    visitor.show("thumb_up", 0, lens, sloppy=0.3).relax().wait(0.3)
    perform(visitor, "wave", 1).wait(0.4)
    visitor.walk_to(vec(-1.5, 1.6, 0), 1.3).wait(0.9).walk_to(vec(-0.2, 1.5, 0), 1.3)
    visitor.face(lens).wait(1.6)
    sitter = (
        Actor(_stranger(rng, "adult", "old"), seat, rng, "sitting")
        .wait(2)
        .do("at the face", 0)
        .relax()
    )
    scenery = [
        props.box((0, 0, -0.05), (20, 7.6, 0.1)),  # and no wall: its noise would double the file
    ]
    return Story([visitor, sitter], scenery, _fixed(lens, lens + vec(0, 2, -0.1), sensor), sensor)


def _facing_camera(
    sensor: Sensor, rng: np.random.Generator, distance: float
) -> tuple[Story, np.ndarray]:
    who, place = _stranger(rng), vec(rng.normal(0, 0.1), distance, 0)
    lens = Z * who.height * rng.uniform(0.6, 0.95)
    camera = _fixed(lens, place + Z * 0.75 * who.height, sensor)
    return (
        Story([Actor(who, place, rng).wait(0.4)], _room([place, place / 2], rng), camera, sensor),
        lens,
    )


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


def routine(actor: Actor, seconds: float, meant: float, sporty: float = 0.55) -> Actor:
    """Shipped actions, with the chance `meant`, among fidgets and, if `sporty`, other movements."""
    rng, home = actor.rng, actor.now.position
    while actor.wait(rng.exponential(0.45) + 0.15).time < seconds:
        standing = not actor.now.seated
        if rng.random() < meant:
            labels = possible(actor)
            label = str(
                rng.choice(labels + ["wave", "wave", "clap"] + labels[-1:] * (not standing))
            )
            walks = standing and label != "sit_down" and home[1] > 3 and rng.random() < 0.15
            if walks:
                perform(actor.stroll(0.4), label).stroll(0).walk_to(home).face(0 * home)
            else:
                perform(actor, label).wait(0.3)
        elif rng.random() < sporty:
            distract(actor, ARM_WORK + LEG_WORK * standing)
        else:
            distract(actor, FIDGETS + (wander,) * standing)
    return actor


def stage(
    who: Person, sensor: Sensor, rng: np.random.Generator, distance: float | None = None
) -> Story:
    """Someone seated or standing 1 to 4 m away, turned roughly to a camera of any height."""
    distance = distance or rng.uniform(1.0, 4.0)
    place, seated = vec(rng.normal(0, 0.06 * distance), distance, 0), rng.random() < 0.25
    place[1] += 0.4 * seated * (distance < 1.5)
    askew = float(np.clip(rng.normal(0, 0.3), -0.8, 0.8))
    actor = Actor(who, place, rng, "sitting" if seated else "standing", Manner.random(rng), askew)
    height = float(np.clip(camera_height(rng), 1.3 - 0.4 * distance, 1.0 + 0.5 * distance))
    target = vec(0, distance, who.height * float(np.interp(distance, (1, 3), (0.74, 0.58))))
    scenery = _room([place, place / 2, place + X, place - X], rng)
    return Story([actor], scenery, _fixed(Z * height, target, sensor), sensor)


def driving(story: Story) -> Story:
    """From a base that drives at 0.5 m/s, turns at 1 rad/s and jolts, to and fro."""
    still = story.camera(0)

    def to_and_fro(time: float, limit: float, speed: float) -> float:
        return limit * 2 / math.pi * math.asin(math.sin(math.pi / 2 * speed * time / limit))

    def camera(time: float) -> Camera:
        jolt = 0.03 * math.exp(-6 * (time % 1.3)) * math.sin(40 * time) + 0.004 * math.sin(
            31 * time
        )
        turn = rotation(Z * to_and_fro(time, 0.22, 1.0) + (X + Y / 2) * jolt)
        position = still.position + Y * (to_and_fro(time, 0.4, 0.5) - 0.4) + Z * jolt / 3
        return replace(still, position=position, axes=turn @ still.axes)

    return replace(story, camera=camera)


def actions(sensor: Sensor, rng: np.random.Generator, distance: float | None = None) -> Story:
    """Half a minute of the shipped actions, with fidgeting between them."""
    story = stage(_stranger(rng), sensor, rng, distance)
    routine(story.actors[0], 30, meant=0.7, sporty=0)
    return story


def fidgeting(sensor: Sensor, rng: np.random.Generator) -> Story:
    """Half a minute of scratching, talking, reaching and walking about."""
    story = stage(_stranger(rng), sensor, rng)
    routine(story.actors[0], 30, meant=0, sporty=0)
    return story


def staged(motion: Motion, sensor: Sensor, rng: np.random.Generator) -> Story:
    """A stranger goes through a motion, which is half done 2.5 to 4 m from the camera."""
    who, heading = _stranger(rng), rng.uniform(0, math.tau)
    path = np.array([key.place for key in motion.keys]) @ rotation(-Z * heading) * who.height
    middle = vec(0, rng.uniform(2.5, 4), 0)
    start = middle - path[len(path) // 2]
    camera = _fixed(Z * rng.uniform(0.7, 1.7), middle + 0.7 * Z, sensor)
    scenery = _room([middle, *(start + path)], rng)
    return Story([], scenery, camera, sensor, [Extra(who, motion, start, heading)])


def falling(sensor: Sensor, rng: np.random.Generator) -> Story:
    """Someone falls in any direction, and stays down."""
    return staged(fall(_stranger(rng), rng), sensor, rng)


STORIES: dict[str, Callable[[Sensor, np.random.Generator], Story]] = {
    story.__name__: story
    for story in (demo, pose, idle, crossing, moving_base, crowd, actions, fidgeting, falling)  # type: ignore[misc]
}
