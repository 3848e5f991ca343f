"""Examples for the identity model: each person on two visits, four frames a visit."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from depth_recognition.bodies.crops import Body, body_crop
from depth_recognition.bodies.estimation import BodyEstimator
from depth_recognition.identity.body.shape import MEASURES, measure
from depth_recognition.identity.face import alignment as grid
from depth_recognition.identity.face.finding import head_input, looking_at
from depth_recognition.sensing.frames import COARSE_FOCAL, DepthFrame, Intrinsics
from depth_recognition.sensing.skeleton import JOINT, Skeleton
from depth_recognition.sensing.transforms import RigidTransform
from simulation import props
from simulation.geometry import X, Y, Z, rotation, unit, vec
from simulation.people import build, face_shaper, person, template
from simulation.poses import random_pose, striding
from simulation.props import _BALL
from simulation.render import FAR, Camera, Mesh, render
from simulation.scenes import Figure, camera_height, furniture_stock, supported
from simulation.sensors import SENSORS, Sensor
from simulation.training.shards import Example

VISITS, FRAMES = 2, 4
STEPS_A_UNIT = 50  # inputs are kept as int8
_SEEDS = 1_000_000, 2_000_000_000  # apart from every other use of the simulator
_FACE_AXES = np.array([X, -Z, Y]).T


@dataclass(frozen=True, eq=False)
class _Bust:
    """The head and shoulders of the mesh. `face` indexes its vertices."""

    kept: np.ndarray
    triangles: np.ndarray
    turning: np.ndarray
    face: np.ndarray
    mean: np.ndarray  # of many adults, with the nose tip at the origin

    def cut(self, skin: np.ndarray) -> np.ndarray:
        vertices = skin[self.kept]
        return vertices - (vertices[self.face] - self.mean[self.face]).mean(axis=0)


@cache
def bust() -> _Bust:
    mesh, rng = template(), np.random.default_rng(0)
    builds = (build(seed) for seed in range(_SEEDS[0], _SEEDS[0] + 80))
    skin = np.mean([face_shaper().individual(b[1], rng) for b in builds if b[0] != "child"], axis=0)
    head = mesh.share("head", "eye")
    skin -= skin[np.where(head > 0.5, skin[:, 1], np.inf).argmin()] * (0, 1, 1)
    inside = (skin[:, 2] > -0.36) & (mesh.share("lowerarm", "wrist") < 0.01)
    kept, triangles = np.unique(mesh.faces[inside[mesh.faces].all(axis=1)], return_inverse=True)
    skin = skin[kept]
    face = np.flatnonzero((np.hypot(skin[:, 0], skin[:, 2] - 0.01) < 0.06) & (skin[:, 1] < 0.05))
    turning = (head + 0.5 * mesh.share("neck"))[kept, None]
    return _Bust(kept, triangles.reshape(-1, 3).astype(np.int32), turning, face, skin)


def _heights(vertices: np.ndarray) -> np.ndarray:
    """A bust from straight ahead, on the grid of an aligned face."""
    away = 30.0
    lens = Intrinsics(
        away / grid.CELL, away / grid.CELL, -grid.LEFT / grid.CELL, -grid.TOP / grid.CELL
    )
    camera = Camera(-Y * away, _FACE_AXES, lens, grid.COLUMNS, grid.ROWS)
    return np.minimum(render([Mesh(vertices, bust().triangles)], camera)[0] - away, 0.12)


@cache
def mean_face() -> grid.MeanFace:
    heights = _heights(bust().mean)
    y, x = np.mgrid[: grid.ROWS, : grid.COLUMNS] * grid.CELL
    oval = np.abs((x + grid.LEFT) / 0.072) ** 2.5 + np.abs((y + grid.TOP) / 0.088) ** 2.5 < 1
    smooth = cv2.GaussianBlur(np.minimum(heights, 0.09), (0, 0), 0.8)
    return grid.MeanFace(np.where(oval & (heights < 0.085), smooth, np.nan))


def _packed(channels: np.ndarray) -> np.ndarray:
    return np.rint(channels * STEPS_A_UNIT).clip(-127, 127).astype(np.int8)


def _surface(face: grid.Face) -> np.ndarray:
    return np.array([face.relief * 1000, face.cover], np.float16)


def _groomed(vertices: np.ndarray, rng: np.random.Generator) -> list[Mesh]:
    """One day's hair, collar and spectacles. The first mesh is the bust."""
    mean, turning = bust().mean, bust().turning
    hairline = rng.uniform(0.085, 0.13) if rng.random() < 0.8 else rng.uniform(0.055, 0.09)
    above = mean[:, 2] + 0.75 * np.maximum(mean[:, 1] - 0.03, 0) + rng.normal(0, 0.15) * mean[:, 0]
    hair = np.clip((above - hairline) / 0.015, 0, 1)[:, None] * turning
    hair *= rng.uniform(0, 0.035) * (1 + rng.normal(0, rng.uniform(0, 0.3), hair.shape))
    clothes = (
        (turning < 0.1) * rng.uniform(0, 0.02) * (1 + np.sin(mean @ rng.normal(0, 40, (3, 1))))
    )
    outward = mean - (0, 0.1, 0.01)
    outward /= np.linalg.norm(outward, axis=1, keepdims=True)
    grown = vertices + outward * hair + clothes * (Z - Y)
    meshes = [Mesh(grown, bust().triangles)]
    if rng.random() < 0.25:
        size = rng.uniform((0.17, 0.15, 0.25), (0.26, 0.22, 0.42))
        meshes.append(
            _BALL.placed(np.diag(size), vec(0, 0.05 + size[1] / 2, rng.uniform(-0.06, 0)))
        )
    if rng.random() < 0.08:
        for height in (0.048, 0.018):
            meshes += [
                props.rod(vec(side * 0.01, 0.014, height), vec(side * 0.066, 0.026, height), 0.004)
                for side in (-1, 1)
            ]
    return meshes


def _bearded(vertices: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    mean = bust().mean
    jaw = np.clip((0.35 * np.abs(mean[:, 0]) - 0.04 - mean[:, 2]) / 0.02, 0, 1) * (mean[:, 1] < 0.1)
    length = rng.exponential(0.005) * (1 + rng.normal(0, 0.2, len(mean)))
    return vertices - (jaw * length)[:, None] * bust().turning * (Y + 0.5 * Z)


def _biased(
    exact: np.ndarray, pixel: float, bias: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """A sensor's steady errors: it rounds or sharpens relief, and misjudges slanted skin."""
    near = np.minimum(exact, exact.min() + 0.2)
    slant = np.hypot(*np.gradient(near, pixel))
    error = 0.002 * bias[0] * (1 - 1 / np.sqrt(1 + slant * slant))
    grain = cv2.GaussianBlur(rng.standard_normal(exact.shape, np.float32), (0, 0), 1.0)
    error += 0.0035 * abs(bias[5]) * grain
    for reach, gain in ((0.003, 0.1 + 0.4 * bias[1]), (0.012, 0.1 * bias[2])):
        error += gain * np.clip(cv2.GaussianBlur(near, (0, 0), reach / pixel) - near, -0.008, 0.008)
    if abs(bias[6]) > 0.6:  # where an emitter beside the lens casts shade, echoes read too deep
        shifts = range(1, max(round(0.008 / pixel), 1) + 1)
        rises = [
            near - np.roll(near, int(np.sign(bias[6])) * k, 1) - 0.45 * k * pixel for k in shifts
        ]
        shade = cv2.GaussianBlur(np.max(rises, axis=0).clip(0, 0.008), (0, 0), 0.002 / pixel)
        error += rng.uniform(0, 2.0) * shade
    return np.where(exact < FAR, exact + error, FAR).astype(np.float32)


def _photograph(
    meshes: list[Mesh],
    sensor: Sensor,
    distance: float,
    gaze: np.ndarray,
    bias: np.ndarray,
    rng: np.random.Generator,
) -> tuple[DepthFrame, RigidTransform]:
    """The bust's frame, and where its face truly is. `gaze` is yaw, pitch and roll."""
    axes = Rotation.from_euler("ZXY", gaze).as_matrix() @ _FACE_AXES
    focal = SENSORS[sensor.kind][0] * math.exp(0.12 * bias[3])
    side = int(0.38 * focal / distance)
    lens = Intrinsics(focal, focal, (side - 1) / 2, (side - 1) / 2)
    camera = Camera(vec(0, 0.05, 0) - distance * axes[:, 2], axes, lens, side, side)
    neck = vec(0, 0.11, -0.09)
    shoulders = rotation(vec(*rng.normal((0.5 * gaze[1], 0, 0.6 * gaze[0]), (0.2, 0.1, 0.25))))
    vertices = meshes[0].vertices
    vertices = vertices + (1 - bust().turning) * ((vertices - neck) @ (shoulders.T - np.eye(3)))
    meshes = [Mesh(vertices, meshes[0].faces), *meshes[1:]]
    if rng.random() < 0.1:
        place = rng.normal(0, 0.08, 3) - axes[:, 2] * rng.uniform(0.05, 0.2)
        meshes.append(props.thing(rng, place, rng.uniform(0.04, 0.1)))
    if rng.random() < 0.4:  # a crop whose intrinsics ignore where it was cut from
        shear = np.eye(3) + np.outer(axes[:, 2], axes[:, :2] @ rng.normal(0, 0.07, 2))
        meshes = [Mesh(mesh.vertices @ shear, mesh.faces) for mesh in meshes]
    exact = _biased(render(meshes, camera)[0], distance / focal, bias, rng)
    if rng.random() < 0.6:
        exact = np.minimum(exact, np.float32(distance + 0.15 + rng.exponential(0.6)))
    depth = sensor.measure(exact, SENSORS[sensor.kind][0], rng)
    if bias[4] > 1:
        depth = depth // 4 * 4
    if rng.random() < 0.3:  # a tight crop, or the edge of the image
        top, bottom, left, right = (rng.uniform(0, 0.3, 4) * side).astype(int)
        depth[:top] = depth[side - bottom :] = depth[:, :left] = depth[:, side - right :] = 0
    truth = RigidTransform(axes.T @ _FACE_AXES, camera.optical(np.zeros(3)))
    return DepthFrame(depth, lens), truth


def _sighting(
    frame: DepthFrame, truth: RigidTransform, facing: bool, rng: np.random.Generator
) -> dict:
    """For the locator: a window near the face, or far enough from it to be no face."""
    spread = rng.choice([0.012, 0.04, 0.11], p=(0.35, 0.5, 0.15))
    centre = truth.apply(Z * 0.03) + rng.normal(0, (spread, spread, min(spread, 0.04)))
    view = looking_at(centre)
    origin = view.apply_inverse(truth.position)
    away = math.hypot(*origin[:2])
    present = -1 if facing and 0.11 < away < 0.16 else facing and away <= 0.11
    axes = (view.rotation.T @ truth.rotation)[:, :2].T.ravel()
    return {"head": _packed(head_input(frame, centre)), "place": np.r_[present, origin, axes]}


def _face_visit(skin: np.ndarray, vertices: np.ndarray, rng: np.random.Generator) -> Iterator[dict]:
    shaper, kind = face_shaper(), str(rng.choice(list(SENSORS), p=(0.2, 0.55, 0.25)))
    sensor, bias = Sensor.random(rng, kind), rng.normal(0, 1, 7)
    if kind == "time_of_flight":  # `_biased` adds the coarser part of its noise
        sensor = replace(sensor, roughness=0.75 * sensor.roughness)
    else:
        bias[6] = 0
    usual = rng.uniform(0.6, 1.15) if rng.random() < 0.65 else rng.uniform(1.0, 2.3)
    meshes = _groomed(vertices * rng.normal(1, 0.005, 3), rng)
    for _ in range(FRAMES):
        face = meshes[0].vertices + shaper.expression(skin, rng)[bust().kept]
        face += 0.0005 * np.sin(face @ rng.normal(0, 35, (3, 3)) + rng.uniform(0, 6.3, 3))
        gaze = rng.normal(0, (0.6, 0.33, 0.15)) * rng.choice([0.35, 1], p=(0.3, 0.7))
        gaze = gaze.clip((-1.45, -0.9, -1), (1.45, 0.9, 1))
        shown, distance = [Mesh(face, bust().triangles), *meshes[1:]], usual * rng.uniform(0.9, 1.1)
        frame, truth = _photograph(shown, sensor, distance, gaze, bias, rng)
        guess = RigidTransform(
            truth.rotation @ rotation(rng.normal(0, 0.06, 3)),
            truth.position + rng.normal(0, 0.0035, 3),
        )
        aligned = {"surface": _surface(mean_face().align(frame, guess))}
        if averted := rng.random() < 0.08:
            gaze[0] = rng.uniform(1.9, math.tau - 1.9)
            frame, truth = _photograph(shown, sensor, distance, gaze, bias, rng)
        yield aligned | _sighting(frame, truth, not averted, rng)


def _stacked(frames: list[dict]) -> Example:
    return {key: np.stack([frame[key] for frame in frames]) for key in frames[0]}


def faces(rng: np.random.Generator) -> Iterator[Example]:
    for seed in rng.integers(*_SEEDS, 25).tolist():
        for _ in range(1 if build(seed)[0] == "child" else 4):
            skin = face_shaper().individual(build(seed)[1], rng)
            vertices = bust().cut(skin)
            if rng.random() < 0.2:
                vertices = _bearded(vertices, rng)
            exact = np.dstack([mean_face().vertices[..., :2], _heights(vertices)]).reshape(-1, 3)
            truth = mean_face().fit(exact, RigidTransform(np.eye(3), np.zeros(3)), grid.CELL)
            frames = [frame for _ in range(VISITS) for frame in _face_visit(skin, vertices, rng)]
            yield _stacked(frames) | {"truth": _surface(truth)}


_estimator = cache(BodyEstimator)


@cache
def _furniture() -> list[Mesh]:
    return furniture_stock(np.random.default_rng(0), 120)


_View = tuple[DepthFrame, np.ndarray, Body]  # with the true joints, and as a tracker finds it


def _body_view(figure: Figure, sensor: Sensor, height: float, rng: np.random.Generator) -> _View:
    heading = rng.normal(0, 0.5) if rng.random() < 0.6 else rng.uniform(0, math.tau)
    distance = rng.uniform(1.0, 3.2) if rng.random() < 0.8 else rng.uniform(3.0, 4.5)
    figure = figure.placed(heading, Y * distance)
    sight = figure.joints[JOINT["pelvis"]] - Z * height
    focal = COARSE_FOCAL
    scale = focal / math.sqrt(sight @ sight)
    size = int(1.25 * scale), int(2.35 * scale)
    camera = Camera.looking(Z * height, sight, rng.normal(0, 0.06), focal, size)
    meshes = [*figure.body, *figure.belongings, props.box((0, 0, -0.05), (40, 40, 0.1))]
    if rng.random() < 0.2:
        meshes.append(props.box((0, distance + rng.uniform(0.35, 0.7), 1), (9, 0.1, 4)))
    if rng.random() < 0.3:
        place = Y * distance + unit(np.r_[rng.normal(0, 1, 2), 0]) * rng.uniform(0.7, 1.1)
        thing = _furniture()[rng.integers(len(_furniture()))]
        meshes.append(thing.placed(rotation(Z * rng.uniform(0, math.tau)), place))
    if rng.random() < 0.12:  # no background at all, as some trackers give
        meshes = figure.body
    depth = sensor.measure(render(meshes, camera)[0], focal, rng)
    joints = camera.optical(figure.joints)
    # The real image ends somewhere: 55 degrees of view that hold at least the chest.
    middle = math.atan2(*joints[JOINT["spine"], 1:]) + rng.uniform(-0.35, 0.15)
    rows = np.arctan((np.arange(size[1]) - camera.intrinsics.cy) / focal)
    depth[np.abs(rows - middle) > rng.uniform(0.42, 0.56)] = 0
    if rng.random() < 0.08:
        depth[:, :: rng.choice([-1, 1])][:, : rng.integers(size[0] // 2)] = 0
    frame = DepthFrame(depth, camera.intrinsics)
    guessed = joints + rng.normal(0, 0.02, joints.shape) + rng.normal(0, (0.015, 0.035, 0.035))
    skeleton = Skeleton(1, guessed, np.ones(len(joints)))
    return frame, joints, Body(skeleton, body_crop(frame, skeleton))


def _body_frame(
    frame: DepthFrame, joints: np.ndarray, body: Body, rng: np.random.Generator
) -> dict:
    measures = measure(_estimator(), body)
    anywhere = joints[rng.integers(2, len(joints))] + rng.normal(0, 0.05, 3) - Z * 0.05
    anywhere[2] = max(anywhere[2], 0.4)
    faceless = math.dist(anywhere[:2], joints[JOINT["head"], :2]) > 0.25
    return {
        "measures": np.full(MEASURES, np.nan) if measures is None else measures,
        "head": _packed(head_input(frame, anywhere)),
        "place": np.r_[0 if faceless else -1, np.zeros(9)],
    }


def _body_visit(seed: int, outfit: int, rng: np.random.Generator) -> Iterator[_View]:
    who, scale = person.__wrapped__(seed, outfit), rng.normal(1, 0.006)
    tips = {name: tip * scale for name, tip in who.tips.items()}
    vertices = (who.vertices * scale).astype(np.float32)
    who = replace(who, vertices=vertices, heads=who.heads * scale, tips=tips)
    who = replace(who, stoop=who.stoop + rng.normal(0, 0.06))
    sensor, height, seated = Sensor.random(rng), camera_height(rng), rng.random() < 0.2
    for _ in range(FRAMES):
        posture = "sitting" if seated else "crouching" if rng.random() < 0.03 else "standing"
        pose = random_pose(who, posture, rng, busy=rng.choice([0.1, 0.7]))
        if posture == "standing" and rng.random() < 0.25:
            pose.legs = striding(rng.uniform(0, math.tau), rng.choice([0, 0.33]))
        yield _body_view(supported(Figure.of(who, pose), rng), sensor, height, rng)


def bodies(rng: np.random.Generator) -> Iterator[Example]:
    for seed in rng.integers(*_SEEDS, 40).tolist():
        views = (view for outfit in range(VISITS) for view in _body_visit(seed, outfit, rng))
        yield _stacked([_body_frame(*view, rng) for view in views])


def visitors(rng: np.random.Generator) -> Iterator[Body]:
    for seed in rng.integers(*_SEEDS, 40).tolist():
        yield from (body for outfit in range(VISITS) for *_, body in _body_visit(seed, outfit, rng))
