"""Batches and losses for the person detector and the joint regressor."""

import math
from dataclasses import replace

import cv2
import numpy as np
from torch import Tensor
from torch.nn import functional

from depth_recognition.bodies.inputs import (
    BODY_REACH,
    BODY_WINDOW,
    DETECTOR_STRIDE,
    MASK_SIZE,
    body_input,
    body_roll,
    detector_input,
    onto_surface,
    trunks_in,
)
from depth_recognition.models.network import Network
from depth_recognition.sensing.frames import COARSE_FOCAL, MILLIMETRE, DepthFrame
from depth_recognition.sensing.sampling import to_window
from depth_recognition.sensing.skeleton import JOINT, MIRRORED_JOINTS, POSTURES, SIDES
from depth_recognition.sensing.transforms import UPRIGHT
from simulation.training.body_examples import CAMERA, HEIGHT, WIDTH, depth_of, owners_of
from simulation.training.fitting import Batch, Losses
from simulation.training.shards import Example

_TRUNK = [JOINT[n] for n in ("head", "neck", "spine", "pelvis", "left_shoulder", "right_shoulder")]
_JOINT_SHARES = Tensor([1, 0.6, 0.5, 0.5, *[1, 1.3, 1.2, 1.8, 0.5, 1, 0.6, 0.4] * 2])
_CELLS = (np.mgrid[:HEIGHT:DETECTOR_STRIDE, :WIDTH:DETECTOR_STRIDE][::-1] + 3.5).astype(np.float32)
_LYING = POSTURES.index("lying")
_LEAST_SHARE, _FARTHEST = 0.3, 5.8  # of a person who must be found
_CLEAR_OF_TRUNKS = 0.45
_FAINTEST_LOGIT = -3.5


class BodyBatches:
    def __init__(self, *sets: Example) -> None:
        self._pixels = [scene for one in sets for scene in one["pixels"]]
        self.joints, self.in_sight, self.postures, self.anchors, self.shares = (
            np.concatenate([one[key] for one in sets])
            for key in ("joints", "in_sight", "postures", "anchors", "shares")
        )
        self.findable = (self.shares >= _LEAST_SHARE) & (self.anchors[..., 2] < _FARTHEST)
        # People in plain view teach more, and most of all those who may gesture, or are lying.
        plain = self.findable & (self.shares > 0.6)
        left, right = (self.joints[:, :, JOINT[f"{side}_shoulder"], 0] for side in SIDES)
        hands_seen = self.in_sight[..., [JOINT[f"{side}_hand"] for side in SIDES]].all(axis=-1)
        doubled = (hands_seen & (left - right > 0.1)) | (self.postures == _LYING)
        self.people = np.vstack(
            [np.argwhere(one) for one in (self.findable, plain, plain & doubled)]
        )
        self._mistakes: list[tuple[int, np.ndarray]] = []

    def _frame(self, scene: int) -> DepthFrame:
        return DepthFrame(depth_of(self._pixels[scene]), CAMERA)

    def detector(self, rng: np.random.Generator, size: int = 32) -> Batch:
        inputs, targets = [], np.zeros((size, 5, *_CELLS.shape[1:]), np.float32)
        for target, scene in zip(targets, rng.integers(len(self._pixels), size=size), strict=True):
            flip, scale = rng.choice([1, -1]), _scale(rng)
            depth = (depth_of(self._pixels[scene])[:, ::flip] * np.float32(scale)).astype(np.uint16)
            if rng.random() < 0.4:
                depth[120:] = 0
            anchors = self.anchors[scene] * (flip, 1, 1) * scale
            if self.findable[scene, 0] and rng.random() < 0.12:
                _crop(depth, anchors[0], rng)
            inputs.append(detector_input(DepthFrame(depth, CAMERA).depth))
            target[1] = 1
            for who in np.argsort(-self.anchors[scene, :, 2]):
                if self.shares[scene, who] > 0:
                    column = int(CAMERA.project(anchors[who])[0].clip(0, WIDTH - 1))
                    findable = self.findable[scene, who] and depth[:, column].any()
                    _mark(target, anchors[who], findable)
        return np.stack(inputs), targets

    def collect_mistakes(self, detector: Network) -> None:
        """What the detector takes for trunks is what the regressor must learn to turn down."""
        for scene in range(len(self._pixels)):
            for centre, belief, _ in trunks_in(
                self._frame(scene), UPRIGHT.down, detector, _FAINTEST_LOGIT
            ):
                if self._is_clear(scene, centre):
                    self._mistakes += [(scene, centre)] * math.ceil(6 * math.sqrt(belief))

    def regressor(self, rng: np.random.Generator, size: int = 80) -> Batch:
        windows = np.empty((size, BODY_WINDOW.size, BODY_WINDOW.size), np.float32)
        joints, weights = np.zeros((size, 20, 3), np.float32), np.zeros((size, 20), np.float32)
        masks, postures = np.zeros((size, 2, MASK_SIZE, MASK_SIZE), np.float32), np.full(size, -1)
        for i, (scene, who) in enumerate(self.people[rng.integers(len(self.people), size=size)]):
            if present := i >= size // 6:
                centre, roll = self._somebody(scene, who, rng)
            else:
                scene, centre, roll = self._nobody(scene, rng)
            frame = self._frame(scene)
            centre = onto_surface(frame, np.r_[centre[:2], max(centre[2], 0.3)])
            scale = _scale(rng)
            window = replace(BODY_WINDOW, width=BODY_WINDOW.width / scale)
            windows[i] = window.sample(frame, centre, roll) * scale
            if present:
                joints[i] = to_window(self.joints[scene, who], centre, roll) * scale
                weights[i] = np.where(self.in_sight[scene, who], 1, 0.2)
                postures[i] = self.postures[scene, who]
                theirs = frame.depth * (owners_of(self._pixels[scene]) == who)
                own = np.isfinite(window.sample(DepthFrame(theirs, CAMERA), centre, roll))
                judged = np.abs(windows[i]) < BODY_REACH
                masks[i] = _halved(own & judged), _halved(judged)
            if rng.random() < 0.5:
                windows[i], masks[i] = windows[i, :, ::-1], masks[i, ..., ::-1]
                joints[i] = joints[i, MIRRORED_JOINTS] * (-1, 1, 1)
                weights[i] = weights[i, MIRRORED_JOINTS]
        return body_input(windows), joints.clip(-2, 2), weights, postures, masks

    def _somebody(self, scene: int, who: int, rng: np.random.Generator) -> tuple[np.ndarray, float]:
        """Someone lying is mostly turned upright, as the tracker does after its first look."""
        centre = self.anchors[scene, who] + rng.normal(0, (0.04, 0.06, 0.08))
        if rng.random() < (0.72 if self.postures[scene, who] == _LYING else 0.015):
            return centre, body_roll(self.joints[scene, who]) + rng.normal(0, 0.25)
        return centre, rng.normal(0, 0.06)

    def _nobody(self, scene: int, rng: np.random.Generator) -> tuple[int, np.ndarray, float]:
        """A mistake of the detector's, or else a point away from every trunk, mostly a near one."""
        roll = rng.normal(0, 0.06 if rng.random() < 0.75 else 2)
        if self._mistakes and rng.random() < 0.75:
            scene, centre = self._mistakes[rng.integers(len(self._mistakes))]
            return scene, centre + rng.normal(0, 0.04, 3), roll
        for _ in range(1000):
            pixels = rng.integers((WIDTH, HEIGHT), size=(3, 2))
            depths = depth_of(self._pixels[scene][pixels[:, 1], pixels[:, 0]]) * MILLIMETRE
            depths[depths == 0] = rng.uniform(2, 6)
            point = CAMERA.unproject(pixels[depths.argmin()], depths.min())
            if self._is_clear(scene, point):
                return scene, point, roll
        return self._nobody(int(rng.integers(len(self._pixels))), rng)  # someone fills this view

    def _is_clear(self, scene: int, point: np.ndarray) -> bool:
        offsets = (self.joints[scene][:, _TRUNK] - point) * (1, 1, 0.7)
        return bool((offsets * offsets).sum(axis=-1).min() > _CLEAR_OF_TRUNKS**2)


def _scale(rng: np.random.Generator) -> float:
    """The smaller ones stand for small children, of whom the simulator has none."""
    return rng.uniform(0.92, 1.08) if rng.random() < 0.95 else rng.uniform(0.62, 0.9)


def _crop(depth: np.ndarray, anchor: np.ndarray, rng: np.random.Generator) -> None:
    """Blank all but a strip around someone, as in a narrow view or a cropped recording."""
    margins = rng.uniform(0.25, 0.7, 2) * (-1, 1) * COARSE_FOCAL / anchor[2]
    left, right = (CAMERA.project(anchor)[0] + margins).clip(0, WIDTH).astype(int)
    depth[:, :left] = depth[:, right:] = 0


def _halved(pixels: np.ndarray) -> np.ndarray:
    return cv2.resize(pixels.astype(np.float32), (MASK_SIZE,) * 2, interpolation=cv2.INTER_AREA)


def _mark(target: np.ndarray, anchor: np.ndarray, findable: bool) -> None:
    """Write one person into (torso, weight, across, down, log depth); the fringe is not judged."""
    offsets = (CAMERA.project(anchor)[:, None, None] - _CELLS) / DETECTOR_STRIDE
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
    outputs: tuple[Tensor, ...], truth: Tensor, weights: Tensor, postures: Tensor, masks: Tensor
) -> Losses:
    joints, confidence, presence, posture, mask, logits, places, cells = outputs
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
    own, judged = masks[:, 0], masks[:, 1]
    close = ((joints - truth).norm(dim=-1) < 0.1).float()
    return {
        "joints": 3 * (0.4 * as_given + 0.6 * as_given.minimum(swapped)).mean(),
        "cells": -0.15 * (near * logits.log_softmax(dim=-1)).sum(dim=-1).mean(),
        "votes": 1.5 * (near * (places - truth[..., None]).abs().sum(dim=2)).sum(dim=-1).mean(),
        "confidence": bce(confidence, close, present[:, None].float()),
        "person": 0.6 * bce(presence, present.float()),
        "posture": 0.1 * functional.cross_entropy(posture, postures, ignore_index=-1),
        "mask": 5 * bce(mask, own / judged.clamp(min=0.1), judged),
    }
