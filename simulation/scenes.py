"""People in a room before a camera, and the frame and ground truth that come of it."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from depth_recognition.sensing.frames import DepthFrame
from depth_recognition.sensing.skeleton import JOINT, POSTURES
from simulation import floor_poses, props
from simulation.decoys import DECOYS, own_arm
from simulation.geometry import Y, Z, rotation, unit, vec
from simulation.motions import captured, fall
from simulation.people import Person, garments, person, template
from simulation.poses import busy_arm, habit_arm, random_pose
from simulation.render import DECOY, FURNISHING, Camera, Mesh, render
from simulation.rig import Pose, blend, take_pose
from simulation.sensors import Sensor


def _over_the_trunk() -> np.ndarray:
    """Weights of the joints that give a grid from shoulders to hips, the neck and the head."""
    at = dict(zip(JOINT, np.eye(len(JOINT)), strict=True))
    left, right = (
        np.linspace(at[f"{side}_shoulder"], at[f"{side}_hip"], 4) for side in ("left", "right")
    )
    return np.vstack([*np.linspace(left, right, 3), at["neck"], at["head"], at["head"]])


_OVER_THE_TRUNK = _over_the_trunk()
_CAPTURED = {"standing": 0.3, "sitting": 0.02, "crouching": 0.25, "lying": 0.08}  # of all poses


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

    def darkened(self, top: float, trousers: float, hair: float) -> Figure:
        """In cloth and hair that lose these shares of their depth."""
        shades = np.array([top, trousers, hair], np.float32)
        skin, *worn = self.body
        worn = [replace(mesh, darkness=shades[:1]) for mesh in worn]
        return replace(self, body=[replace(skin, darkness=shades @ garments()), *worn])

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
    the image and nothing but its own body hides it, and `exposed` if not even that does. `owners`
    has the number of the person at each pixel, from 0, and is negative elsewhere.
    """

    frame: DepthFrame
    joints: np.ndarray
    hands: np.ndarray
    in_sight: np.ndarray
    exposed: np.ndarray
    postures: list[str]
    owners: np.ndarray

    def trunks(self) -> tuple[np.ndarray, np.ndarray]:
        """The middle of what is in view of each person's head and trunk, and its share."""
        points = _OVER_THE_TRUNK @ self.joints
        pixels = self.frame.intrinsics.project(points).round().astype(int)
        inside = pixels.clip(0, np.array(self.owners.shape[::-1]) - 1)
        own = self.owners[inside[..., 1], inside[..., 0]] == np.arange(len(points))[:, None]
        seen = own & (pixels == inside).all(axis=-1) & (points[..., 2] > 0.4)
        middles = (points * seen[..., None]).sum(axis=1) / seen.sum(axis=1).clip(1)[:, None]
        return middles, seen.mean(axis=1)


def shoot(
    figures: Sequence[Figure],
    scenery: Sequence[Mesh],
    camera: Camera,
    sensor: Sensor,
    rng: np.random.Generator,
) -> Shot:
    meshes = [*scenery, *(mesh for figure in figures for mesh in figure.belongings)]
    meshes += [replace(mesh, owner=i) for i, figure in enumerate(figures) for mesh in figure.body]
    exact, owners, darkness = render(meshes, camera)
    joints = camera.optical(np.array([figure.joints for figure in figures]).reshape(-1, 20, 3))
    hands = camera.optical(np.array([figure.hands for figure in figures]).reshape(-1, 2, 21, 3))
    pixels = camera.intrinsics.project(joints).round().astype(int)
    inside = pixels.clip(0, (camera.width - 1, camera.height - 1))
    in_image = (pixels == inside).all(axis=-1) & (joints[..., 2] > 0.35)
    u, v = inside[..., 0], inside[..., 1]
    exposed = in_image & (exact[v, u] > joints[..., 2] - 0.09)
    own = in_image & (owners[v, u] == np.arange(len(figures))[:, None])
    frame = DepthFrame(
        sensor.measure(exact, camera.intrinsics.fx, rng, darkness), camera.intrinsics
    )
    return Shot(frame, joints, hands, exposed | own, exposed, [f.posture for f in figures], owners)


def supported(figure: Figure, rng: np.random.Generator) -> Figure:
    """Put a seat under someone sitting, and often a bed or a sofa under someone lying."""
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
        height, furnish = rng.uniform(0.3, 0.6), props.bed if rng.random() < 0.6 else props.couch
        return replace(figure.placed(0, Z * (height - 0.04)), belongings=[furnish(rng, height)])
    return figure


def holding(figure: Figure, side: int, rng: np.random.Generator) -> Figure:
    grip = figure.hands[side, [4, 8, 9, 12]].mean(axis=0)
    return replace(
        figure, belongings=[*figure.belongings, props.thing(rng, grip, rng.uniform(0.1, 0.25))]
    )


def random_figure(
    seeds: range,
    rng: np.random.Generator,
    posture: str | None = None,
    captures: Sequence[Path] = (),
) -> Figure:
    """Anyone, doing anything; some take a pose from the `captures` of real motion."""
    who = person(int(rng.choice(seeds)))
    posture = posture or str(rng.choice(POSTURES, p=(0.53, 0.19, 0.12, 0.16)))
    if posture == "standing" and who.kind == "old" and rng.random() < 0.25:
        pose = random_pose(who, posture, rng, busy=0)
        pose.arms = [habit_arm("carrying", rng, 0.04)] * 2
        figure = Figure.of(who, pose)
        return replace(figure, belongings=[props.walker(*figure.hands[:, 9])])
    return supported(Figure.of(who, _any_pose(who, posture, captures, rng)), rng)


def _any_pose(
    who: Person, posture: str, captures: Sequence[Path], rng: np.random.Generator
) -> Pose:
    chance = rng.random()
    if chance < _CAPTURED[posture] and (poses := _captured_poses(tuple(captures), posture)):
        pose = poses[rng.integers(len(poses))]
        # One actor's arms would soon be known by heart.
        arms = [blend(arm, busy_arm(rng), rng.choice([0.1, 0.1, 0.2, 1])) for arm in pose.arms]
        return pose if posture == "lying" else replace(pose, arms=arms)
    if posture == "lying":
        return floor_poses.lying(rng)
    if posture == "sitting" and chance > 0.85:
        return floor_poses.sitting(rng)
    if posture == "crouching" and chance > 0.94:
        falling = fall(who, rng)
        return replace(falling.at(falling.times[2] + rng.normal(0, 0.06)).pose, posture=posture)
    if posture == "crouching" and chance > 0.6:
        return (floor_poses.kneeling if chance > 0.72 else floor_poses.crawling)(rng)
    return random_pose(who, posture, rng)


@cache
def _captured_poses(captures: tuple[Path, ...], posture: str) -> list[Pose]:
    return [k.pose for path in captures for k in captured(path).keys if k.pose.posture == posture]


def dressed_anyhow(figure: Figure, rng: np.random.Generator) -> Figure:
    """Now and then in something so dark that much of its depth is lost."""
    shades = rng.uniform(0.2, 1.05, 3) * (rng.random(3) < (0.1, 0.12, 0.2))
    return figure.darkened(*shades.clip(0, (0.9, 1, 1))) if shades.any() else figure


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


def furniture_stock(
    rng: np.random.Generator, count: int = 600, decoys: Sequence[Callable] = DECOYS
) -> list[Mesh]:
    """A third of it is decoys."""
    kinds = [(make, FURNISHING) for make in props.FURNITURE] + [(make, DECOY) for make in decoys]
    return [replace(make(rng), owner=owner) for make, owner in islice(cycle(kinds), count)]


def camera_height(rng: np.random.Generator) -> float:
    return rng.uniform(0.7, 1.7) if rng.random() < 0.7 else rng.uniform(0.35, 2.8)


def random_scene(
    figures: Sequence[Figure],
    stock: Sequence[Mesh],
    distance: float,
    focal: float,
    size: tuple[int, int],
    rng: np.random.Generator,
    cropped: bool = False,
) -> tuple[list[Figure], list[Mesh], Camera]:
    """The first figure is `distance` away, in view or `cropped` by an edge; others are anywhere."""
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
    if placed and distance < 1.2:  # or the camera would be far above or below them
        position[2] = max(placed[0].joints[JOINT["neck"], 2] + rng.normal(-0.15, 0.3), 0.35)
    elif placed and placed[0].posture == "lying":  # or their bed would hide them
        position[2] = max(position[2], placed[0].joints[JOINT["pelvis"], 2] + 0.25)
    target = vec(0, distance, rng.uniform(0.5, 1.3))
    if placed:
        upper = rng.uniform(0.3, 1.0) if distance < 2 else rng.uniform(-0.3, 0.6)
        pelvis, head = (placed[0].joints[JOINT[name], 2] for name in ("pelvis", "head"))
        target[2] = pelvis + upper * (head - pelvis) + rng.normal(0, 0.08 * distance)
    roll = rng.normal(0, 0.05 if rng.random() < 0.75 else 0.3)
    camera = Camera.looking(position, target - position, roll, focal, size)
    if cropped:
        camera = _turned_away(camera, placed[0].joints[JOINT["spine"]], rng)
    ends = [JOINT["head"], JOINT["left_ankle"]]
    places += [end for one in placed if one.posture == "lying" for end in one.joints[ends]]
    scenery = room(stock, places, rng, rng.integers(0, 24))
    if rng.random() < 0.04:
        scenery.append(own_arm(rng, position))
    return placed, scenery, camera


def _turned_away(camera: Camera, point: np.ndarray, rng: np.random.Generator) -> Camera:
    """So that the point is about on the left, right, top or bottom edge of the picture."""
    focal, size = camera.intrinsics.fx, (camera.width, camera.height)
    ahead = Camera.looking(camera.position, point - camera.position, 0.0, focal, size)
    axis = int(rng.random() < 0.3)
    edge = size[axis] / 2 / focal + rng.normal(0, 0.07) / math.dist(point, camera.position)
    forward = ahead.axes[:, 2] + rng.choice([-1, 1]) * edge * ahead.axes[:, axis]
    return Camera.looking(camera.position, forward, rng.normal(0, 0.05), focal, size)
