"""Examples, batches and losses for the person detector and the joint regressor."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from torch import Tensor
from torch.nn import functional

from depth_recognition.bodies.inputs import (
    BODY_WINDOW,
    DETECTOR_STRIDE,
    body_input,
    detector_input,
    onto_surface,
)
from depth_recognition.sensing.frames import MILLIMETRE, DepthFrame, Intrinsics
from depth_recognition.sensing.sampling import COARSE_FOCAL, to_window
from depth_recognition.sensing.skeleton import JOINT, MIRRORED_JOINTS, POSTURES, SIDES
from simulation.people import TRAINING_SEEDS, person
from simulation.poses import random_pose, reaching_arm
from simulation.render import Mesh
from simulation.rig import blend
from simulation.scenes import Figure, furniture_stock, random_figure, random_scene, shoot, supported
from simulation.sensors import Sensor
from simulation.training.fitting import Batch, Losses
from simulation.training.shards import Example

_WIDTH, _HEIGHT, _MOST_PEOPLE = 160, 128, 4
_CAMERA = Intrinsics(COARSE_FOCAL, COARSE_FOCAL, (_WIDTH - 1) / 2, (_HEIGHT - 1) / 2)
_TRUNK = [JOINT[n] for n in ("head", "neck", "spine", "pelvis", "left_shoulder", "right_shoulder")]
_TRUNK_SHARES = np.array([1, 1, 2, 2, 0.5, 0.5])
_JOINT_SHARES = Tensor([1, 0.6, 0.5, 0.5, *[1, 1.3, 1.2, 1.8, 0.5, 1, 0.6, 0.4] * 2])
_CELLS = (np.mgrid[:_HEIGHT:DETECTOR_STRIDE, :_WIDTH:DETECTOR_STRIDE][::-1] + 3.5).astype(
    np.float32
)


def scenes(rng: np.random.Generator) -> Iterator[Example]:
    """Anyone or nobody, in any posture, anywhere in clutter."""
    stock = furniture_stock(rng, 240)
    for _ in range(2000):
        count = rng.choice(_MOST_PEOPLE + 1, p=(0.14, 0.38, 0.26, 0.12, 0.1))
        figures = [random_figure(TRAINING_SEEDS, rng) for _ in range(count)]
        distance = rng.uniform(0.55, 1.8) if rng.random() < 0.25 else rng.uniform(1.6, 4.6)
        yield _example(figures, stock, distance, 0.12, rng)


def performers(rng: np.random.Generator) -> Iterator[Example]:
    """One person with their arms out. In `scenes` alone, the network learns too short a reach."""
    stock = furniture_stock(rng, 60)
    for _ in range(2000):
        who = person(int(rng.choice(TRAINING_SEEDS)))
        pose = random_pose(who, str(rng.choice(POSTURES[:3], p=(0.76, 0.12, 0.12))), rng)
        side, chance = rng.integers(2), rng.random()
        pose.arms[side] = reaching_arm(rng)
        if chance < 0.55:
            pose.arms[1 - side] = blend(reaching_arm(rng), pose.arms[side], 0.9 * (chance < 0.3))
        yield _example(
            [supported(Figure.of(who, pose), rng)], stock, rng.uniform(1.3, 4), 0.35, rng
        )


def _example(
    figures: list[Figure], stock: list[Mesh], distance: float, bare: float, rng: np.random.Generator
) -> Example:
    """`bare` is the chance of no background, as some drivers and recordings remove it."""
    size = (_WIDTH, _HEIGHT)
    figures, scenery, camera = random_scene(figures, stock, distance, COARSE_FOCAL, size, rng)
    if rng.random() < bare:
        scenery = []
        figures = [replace(f, belongings=[]) if rng.random() < 0.7 else f for f in figures]
    shot, count = shoot(figures, scenery, camera, Sensor.random(rng), rng), len(figures)
    joints = np.zeros((_MOST_PEOPLE, 20, 3), np.float32)
    in_sight, postures = np.zeros((_MOST_PEOPLE, 20), bool), np.zeros(_MOST_PEOPLE, int)
    joints[:count], in_sight[:count] = shot.joints, shot.in_sight
    postures[:count] = [POSTURES.index(posture) for posture in shot.postures]
    return {"depth": shot.frame.depth, "joints": joints, "in_sight": in_sight, "postures": postures}


class BodyBatches:
    def __init__(self, examples: Example) -> None:
        self.depth, self.joints = examples["depth"], examples["joints"]
        self.in_sight, self.postures = examples["in_sight"], examples["postures"]
        # A person is found by the middle of as much of their trunk as can be seen.
        shares = self.in_sight[..., _TRUNK] * _TRUNK_SHARES
        self.seen = shares.sum(axis=-1)
        trunk = (self.joints[..., _TRUNK, :] * shares[..., None]).sum(axis=-2)
        self.anchors = trunk / np.maximum(self.seen, 1e-6)[..., None]
        self.findable = (self.seen >= 2) & (self.anchors[..., 2] < 5.8)
        # Those who face the camera with both hands in sight may gesture, so they count double.
        left, right = (self.joints[:, :, JOINT[f"{side}_shoulder"], 0] for side in SIDES)
        hands_seen = self.in_sight[..., [JOINT[f"{side}_hand"] for side in SIDES]].all(axis=-1)
        addressing = self.findable & hands_seen & (left - right > 0.1)
        self.people = np.vstack([np.argwhere(self.findable), np.argwhere(addressing)])

    def detector(self, rng: np.random.Generator, size: int = 32) -> Batch:
        inputs, targets = [], np.zeros((size, 5, *_CELLS.shape[1:]), np.float32)
        for target, scene in zip(targets, rng.integers(len(self.depth), size=size), strict=True):
            flip, scale = rng.choice([1, -1]), rng.uniform(0.93, 1.07)
            depth = (self.depth[scene, :, ::flip] * np.float32(scale)).astype(np.uint16)
            if rng.random() < 0.4:
                depth[120:] = 0
            inputs.append(detector_input(DepthFrame(depth, _CAMERA).depth))
            target[1] = 1
            for who in np.argsort(-self.anchors[scene, :, 2]):
                if self.seen[scene, who] > 0:
                    anchor = self.anchors[scene, who] * (flip, 1, 1) * scale
                    _mark(target, anchor, self.findable[scene, who])
        return np.stack(inputs), targets

    def regressor(self, rng: np.random.Generator, size: int = 64) -> Batch:
        windows = np.empty((size, BODY_WINDOW.size, BODY_WINDOW.size), np.float32)
        joints, weights = np.zeros((size, 20, 3), np.float32), np.zeros((size, 20), np.float32)
        postures = np.full(size, -1)
        for i, (scene, who) in enumerate(self.people[rng.integers(len(self.people), size=size)]):
            present = i >= size // 8
            scene = scene if present or rng.random() < 0.5 else rng.integers(len(self.depth))
            frame = DepthFrame(self.depth[scene], _CAMERA)
            if present:
                centre = self.anchors[scene, who] + rng.normal(0, (0.04, 0.06, 0.08))
                centre[2] = max(centre[2], 0.3)
            else:
                centre = self._nobody(scene, rng)
            centre, roll = onto_surface(frame, centre), rng.normal(0, 0.06)
            scale = rng.uniform(0.92, 1.08)
            windows[i] = replace(BODY_WINDOW, width=BODY_WINDOW.width / scale).sample(
                frame, centre, roll
            )
            windows[i] *= scale
            if present:
                joints[i] = to_window(self.joints[scene, who], centre, roll) * scale
                weights[i] = np.where(self.in_sight[scene, who], 1, 0.2)
                postures[i] = self.postures[scene, who]
            if rng.random() < 0.5:
                windows[i] = windows[i, :, ::-1]
                joints[i], weights[i] = (
                    joints[i, MIRRORED_JOINTS] * (-1, 1, 1),
                    weights[i, MIRRORED_JOINTS],
                )
        return body_input(windows), joints.clip(-2, 2), weights, postures

    def _nobody(self, scene: int, rng: np.random.Generator) -> np.ndarray:
        """A point away from every trunk, more often on something near than on the far wall."""
        while True:
            pixels = rng.integers((_WIDTH, _HEIGHT), size=(3, 2))
            depths = self.depth[scene, pixels[:, 1], pixels[:, 0]] * MILLIMETRE
            depths[depths == 0] = rng.uniform(2, 6)
            point = _CAMERA.unproject(pixels[depths.argmin()], depths.min())
            if np.linalg.norm(self.joints[scene][:, _TRUNK] - point, axis=-1).min() > 0.42:
                return point


def _mark(target: np.ndarray, anchor: np.ndarray, findable: bool) -> None:
    """Write one person into (torso, weight, across, down, log depth); the fringe is not judged."""
    offsets = (_CAMERA.project(anchor)[:, None, None] - _CELLS) / DETECTOR_STRIDE
    radius = max(0.13 * COARSE_FOCAL / anchor[2] / DETECTOR_STRIDE, 0.75)
    away = np.hypot(*offsets) / radius
    target[1, (away < 2) & (target[0] == 0)] = 0
    if findable:
        core = away < 1
        target[0, core], target[1, core] = 1, min(3, 10 / max(core.sum(), 1))
        target[2:4, core], target[4, core] = offsets[:, core], np.log(anchor[2])


def detector_losses(outputs: tuple[Tensor, ...], targets: Tensor) -> Losses:
    cells, torso, weight = outputs[0], targets[:, 0], targets[:, 1]
    found = functional.binary_cross_entropy_with_logits(cells[:, 0], torso, weight, reduction="sum")
    errors = (cells[:, 1:] - targets[:, 2:]).abs() * (torso * weight)[:, None] / (10 * len(cells))
    return {
        "torso": found / (10 * len(cells)),
        "place": 0.3 * errors[:, :2].sum(),
        "depth": 3 * errors[:, 2].sum(),
    }


def regressor_losses(
    outputs: tuple[Tensor, ...], truth: Tensor, weights: Tensor, postures: Tensor
) -> Losses:
    joints, confidence, presence, posture, logits, places, cells = outputs
    present, bce = postures >= 0, functional.binary_cross_entropy_with_logits
    shares = _JOINT_SHARES.to(truth.device)

    def cost(truth: Tensor, weights: Tensor) -> Tensor:
        # Flatter than the distance, so that hopeless joints do not drown the rest.
        return ((1 + (joints - truth).norm(dim=-1) / 0.2).log() * weights * shares).mean(dim=1)

    # A front and a back can look alike. If swapping the sides cost in full, the safest answer
    # would be to put both arms in the middle.
    as_given, swapped = (
        cost(truth, weights),
        cost(truth[:, MIRRORED_JOINTS], weights[:, MIRRORED_JOINTS]),
    )
    # Each cell near a joint is also taught on its own, which the weighted sum does only slowly.
    near = (-((cells[:2] - truth[:, :, :2, None]) ** 2).sum(dim=2) / 0.02).softmax(dim=-1)
    near = near * ((weights == 1) * shares)[..., None]
    return {
        "joints": 3 * (0.4 * as_given + 0.6 * as_given.minimum(swapped)).mean(),
        "cells": -0.15 * (near * logits.log_softmax(dim=-1)).sum(dim=-1).mean(),
        "votes": 1.5 * (near * (places - truth[..., None]).abs().sum(dim=2)).sum(dim=-1).mean(),
        "confidence": bce(
            confidence[present], ((joints - truth)[present].norm(dim=-1) < 0.1).float()
        ),
        "person": 0.3 * bce(presence, present.float()),
        "posture": 0.1 * functional.cross_entropy(posture, postures, ignore_index=-1),
    }
