"""People in a room before a camera, and the frame and ground truth that come of it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from depth_recognition.sensing.frames import DepthFrame
from depth_recognition.sensing.skeleton import JOINT, POSTURES
from simulation import props
from simulation.geometry import Y, Z, rotation, unit, vec
from simulation.people import Person, person, template
from simulation.poses import habit_arm, random_pose
from simulation.render import Camera, Mesh, render
from simulation.rig import Pose, take_pose
from simulation.sensors import Sensor


@dataclass(frozen=True, eq=False)
class Figure:
    """A posed person, with what they wear and sit on."""

    body: list[Mesh]
    belongings: list[Mesh]
    joints: np.ndarray
    hands: np.ndarray
    posture: str

    @classmethod
    def of(cls, who: Person, pose: Pose) -> Figure:
        posed = take_pose(who, pose)
        body = [Mesh(posed.vertices, template().faces), *props.worn(who, posed)]
        return cls(body, [], posed.joints, posed.hands, pose.posture)

    def placed(self, heading: float, position: np.ndarray) -> Figure:
        """At a heading of 0 the person faces -y."""
        turn = rotation(Z * heading)
        return Figure(
            [mesh.placed(turn, position) for mesh in self.body],
            [mesh.placed(turn, position) for mesh in self.belongings],
            self.joints @ turn.T + position,
            self.hands @ turn.T + position,
            self.posture,
        )


@dataclass(frozen=True, eq=False)
class Shot:
    """A frame and its truth, in the optical frame.

    `joints` is (people, 20, 3) and `hands` (people, 2, 21, 3). A joint is `in_sight` if it is in
    the image and nothing but its own body hides it, and `exposed` if not even that does.
    """

    frame: DepthFrame
    joints: np.ndarray
    hands: np.ndarray
    in_sight: np.ndarray
    exposed: np.ndarray
    postures: list[str]


def shoot(
    figures: Sequence[Figure],
    scenery: Sequence[Mesh],
    camera: Camera,
    sensor: Sensor,
    rng: np.random.Generator,
) -> Shot:
    meshes = [*scenery, *(mesh for figure in figures for mesh in figure.belongings)]
    meshes += [replace(mesh, owner=i) for i, figure in enumerate(figures) for mesh in figure.body]
    exact, owners = render(meshes, camera)
    joints = camera.optical(np.array([figure.joints for figure in figures]).reshape(-1, 20, 3))
    hands = camera.optical(np.array([figure.hands for figure in figures]).reshape(-1, 2, 21, 3))
    pixels = camera.intrinsics.project(joints).round().astype(int)
    inside = pixels.clip(0, (camera.width - 1, camera.height - 1))
    in_image = (pixels == inside).all(axis=-1) & (joints[..., 2] > 0.35)
    u, v = inside[..., 0], inside[..., 1]
    exposed = in_image & (exact[v, u] > joints[..., 2] - 0.09)
    own = in_image & (owners[v, u] == np.arange(len(figures))[:, None])
    frame = DepthFrame(sensor.measure(exact, camera.intrinsics.fx, rng), camera.intrinsics)
    return Shot(frame, joints, hands, exposed | own, exposed, [f.posture for f in figures])


def supported(figure: Figure, rng: np.random.Generator) -> Figure:
    """Put a seat under someone sitting, and often a bed under someone lying."""
    seat = figure.joints[JOINT["pelvis"], 2] - 0.12
    if figure.posture == "sitting" and seat > 0.2:
        furniture = (props.chair, props.chair, props.sofa, props.sofa, props.wheelchair)
        belongings = [
            furniture[rng.integers(len(furniture))](rng, seat).placed(np.eye(3), -0.08 * Y)
        ]
        if rng.random() < 0.2:
            belongings.append(props.table(rng).placed(np.eye(3), -0.65 * Y))
        return replace(figure, belongings=belongings)
    if figure.posture == "lying" and rng.random() < 0.5:
        height = rng.uniform(0.3, 0.6)
        return replace(figure.placed(0, Z * (height - 0.04)), belongings=[props.bed(rng, height)])
    return figure


def holding(figure: Figure, side: int, rng: np.random.Generator) -> Figure:
    grip = figure.hands[side, [4, 8, 9, 12]].mean(axis=0)
    return replace(
        figure, belongings=[*figure.belongings, props.thing(rng, grip, rng.uniform(0.1, 0.25))]
    )


def random_figure(seeds: range, rng: np.random.Generator, posture: str | None = None) -> Figure:
    who = person(int(rng.choice(seeds)))
    posture = posture or str(rng.choice(POSTURES, p=(0.66, 0.19, 0.08, 0.07)))
    if posture == "standing" and who.kind == "old" and rng.random() < 0.25:
        pose = random_pose(who, posture, rng, busy=0)
        pose.arms = [habit_arm("carrying", rng, 0.04)] * 2
        figure = Figure.of(who, pose)
        return replace(figure, belongings=[props.walker(*figure.hands[:, 9])])
    return supported(Figure.of(who, random_pose(who, posture, rng)), rng)


def room(
    stock: Sequence[Mesh], taken: Sequence[np.ndarray], rng: np.random.Generator, clutter: int
) -> list[Mesh]:
    """A floor, walls and furniture, for a camera over the origin that looks along y."""
    back = (
        max([place[1] for place in taken], default=rng.uniform(0.8, 4)) + 0.3 + rng.exponential(1.3)
    )
    half = max([abs(place[0]) for place in taken], default=0.3) + 0.4 + rng.exponential(1.5)
    skew = rotation(Z * rng.normal(0, 0.3))
    meshes = [
        props.box((0, 0, -0.05), (40, 40, 0.1)),
        props.box((0, 0, rng.uniform(3, 3.4)), (40, 40, 0.1)),
        props.box((0, back + abs(skew[0, 1]) * min(half, 1), 1.5), (30, 0.1, 4), skew),
        *(props.box((side * half, 0, 1.5), (0.1, 30, 4)) for side in (-1, 1) if rng.random() < 0.6),
    ]
    clear_view = taken[0] if len(taken) and rng.random() < 0.7 else None
    for _ in range(clutter):
        y = rng.uniform(0.9, max(back, 1))
        place = vec(rng.uniform(-0.8, 0.8) * (y + 0.5), y, 0)
        if (
            clear_view is not None
            and y < clear_view[1]
            and abs(place[0] - clear_view[0] * y / clear_view[1]) < 1
        ):
            continue
        if all(math.dist(place[:2], other[:2]) > 0.8 for other in taken):
            turn = rotation(Z * rng.uniform(0, math.tau)) * rng.uniform(0.85, 1.2)
            meshes.append(stock[rng.integers(len(stock))].placed(turn, place))
    return meshes


def furniture_stock(rng: np.random.Generator, count: int = 600) -> list[Mesh]:
    return [props.FURNITURE[index % len(props.FURNITURE)](rng) for index in range(count)]


def camera_height(rng: np.random.Generator) -> float:
    return rng.uniform(0.7, 1.7) if rng.random() < 0.7 else rng.uniform(0.35, 2.8)


def random_scene(
    figures: Sequence[Figure],
    stock: Sequence[Mesh],
    distance: float,
    focal: float,
    size: tuple[int, int],
    rng: np.random.Generator,
) -> tuple[list[Figure], list[Mesh], Camera]:
    """The first figure stands `distance` away, in view; the others are beside it or anywhere."""
    places: list[np.ndarray] = []
    placed = []
    spread = size[0] / 2 / focal
    for figure in figures:
        if not places:
            place = vec(rng.uniform(-0.6, 0.6) * spread * distance, distance, 0)
        elif rng.random() < 0.35:
            place = places[-1] + unit(np.r_[rng.normal(0, (1, 0.6)), 0]) * rng.uniform(0.42, 0.9)
        else:
            y = rng.uniform(1.0, 5.3)
            place = vec(rng.uniform(-1, 1) * spread * y, y, 0)
        if all(math.dist(place, other) > 0.4 for other in places) and place[1] >= min(
            distance, 0.6
        ):
            facing = rng.random() < 0.62 and figure.posture != "lying"
            placed.append(
                figure.placed(rng.normal(0, 0.45) if facing else rng.uniform(0, math.tau), place)
            )
            places.append(place)
    position = Z * camera_height(rng)
    target = vec(0, distance, rng.uniform(0.5, 1.3))
    if placed:
        upper = rng.uniform(0.3, 1.0) if distance < 2 else rng.uniform(-0.3, 0.6)
        pelvis, head = (placed[0].joints[JOINT[name], 2] for name in ("pelvis", "head"))
        target[2] = pelvis + upper * (head - pelvis) + rng.normal(0, 0.08 * distance)
    roll = rng.normal(0, 0.05 if rng.random() < 0.75 else 0.3)
    camera = Camera.looking(position, target - position, roll, focal, size)
    return placed, room(stock, places, rng, rng.integers(0, 24)), camera
