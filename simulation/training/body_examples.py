"""Scenes for the person detector and the joint regressor, as coarse as the tracker sees them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from depth_recognition.sensing.frames import COARSE_FOCAL, Intrinsics
from depth_recognition.sensing.optics import without_pinholes
from depth_recognition.sensing.skeleton import POSTURES
from simulation.people import TRAINING_SEEDS, person
from simulation.poses import random_pose, reaching_arm
from simulation.render import DECOY, Mesh
from simulation.rig import blend
from simulation.scenes import (
    Figure,
    dressed_anyhow,
    furniture_stock,
    random_figure,
    random_scene,
    shoot,
    supported,
)
from simulation.sensors import Sensor
from simulation.training.shards import Example

WIDTH, HEIGHT, MOST_PEOPLE = 160, 128, 4
CAMERA = Intrinsics(COARSE_FOCAL, COARSE_FOCAL, (WIDTH - 1) / 2, (HEIGHT - 1) / 2)
_SCENES_A_SHARD = 1000
_DEPTH_BITS = 13  # the other three of a stored pixel say whose it is


def scenes(rng: np.random.Generator, captures: Sequence[Path]) -> Iterator[Example]:
    """Anyone or nobody, in any posture, anywhere in clutter."""
    stock = furniture_stock(rng, 200)
    for _ in range(_SCENES_A_SHARD):
        count = rng.choice(MOST_PEOPLE + 1, p=(0.14, 0.3, 0.28, 0.16, 0.12))
        figures = [random_figure(TRAINING_SEEDS, rng, None, captures) for _ in range(count)]
        distance = rng.uniform(0.55, 1.6) if rng.random() < 0.28 else rng.uniform(1.4, 4.6)
        yield _example(figures, stock, distance, 0.1, count > 0 and rng.random() < 0.15, rng)


def performers(rng: np.random.Generator) -> Iterator[Example]:
    """One person with their arms out. In `scenes` alone, the network learns too short a reach."""
    stock = furniture_stock(rng, 60)
    for _ in range(_SCENES_A_SHARD):
        who = person(int(rng.choice(TRAINING_SEEDS)))
        pose = random_pose(who, str(rng.choice(POSTURES[:3], p=(0.76, 0.12, 0.12))), rng)
        side, chance = rng.integers(2), rng.random()
        pose.arms[side] = reaching_arm(rng)
        if chance < 0.55:
            pose.arms[1 - side] = blend(reaching_arm(rng), pose.arms[side], 0.9 * (chance < 0.3))
        figure = supported(Figure.of(who, pose), rng)
        yield _example([figure], stock, rng.uniform(1.2, 4), 0.35, False, rng)


def greeters(rng: np.random.Generator) -> Iterator[Example]:
    """One person close by, with a hand held out before their face or chest."""
    stock = furniture_stock(rng, 60)
    for _ in range(_SCENES_A_SHARD):
        who = person(int(rng.choice(TRAINING_SEEDS)))
        pose = random_pose(who, str(rng.choice(POSTURES[:2], p=(0.7, 0.3))), rng, busy=0.2)
        arm = pose.arms[rng.integers(2)] = reaching_arm(rng)
        arm.reach = rng.normal((-0.25, -0.65, 0.15), (0.2, 0.15, 0.25))
        figure = supported(Figure.of(who, pose), rng)
        yield _example([figure], stock, rng.uniform(0.65, 1.7), 0.25, False, rng)


def _example(
    figures: list[Figure],
    stock: list[Mesh],
    distance: float,
    bare: float,
    cropped: bool,
    rng: np.random.Generator,
) -> Example:
    """`bare` is the chance of no background, as some drivers and recordings remove it."""
    figures = [dressed_anyhow(figure, rng) for figure in figures]
    figures, scenery, camera = random_scene(
        figures, stock, distance, COARSE_FOCAL, (WIDTH, HEIGHT), rng, cropped
    )
    sensor = Sensor.flawed(rng)
    if figures and rng.random() < bare:
        scenery = [mesh for mesh in scenery if mesh.owner == DECOY and rng.random() < 0.1]
        figures = [replace(f, belongings=[]) if rng.random() < 0.7 else f for f in figures]
        sensor = replace(sensor, flaws=replace(sensor.flaws, hole_filling=False))
    shot = shoot(figures, scenery, camera, sensor, rng)
    depth = without_pinholes(shot.frame).depth
    owners = (shot.owners - DECOY).astype(np.uint16)
    anchors, shares = shot.trunks()
    people = {
        "joints": shot.joints.astype(np.float32),
        "in_sight": shot.in_sight,
        "postures": np.array([POSTURES.index(posture) for posture in shot.postures], int),
        "anchors": anchors,
        "shares": shares,
    }
    return {"pixels": depth * (depth < 1 << _DEPTH_BITS) | owners << _DEPTH_BITS} | {
        key: np.resize(rows, (MOST_PEOPLE, *rows.shape[1:])) * _present(len(figures), rows.ndim)
        for key, rows in people.items()
    }


def _present(count: int, dimensions: int) -> np.ndarray:
    return (np.arange(MOST_PEOPLE) < count).reshape(-1, *[1] * (dimensions - 1))


def depth_of(pixels: np.ndarray) -> np.ndarray:
    return pixels & (1 << _DEPTH_BITS) - 1


def owners_of(pixels: np.ndarray) -> np.ndarray:
    return (pixels >> _DEPTH_BITS).astype(np.int8) + DECOY
