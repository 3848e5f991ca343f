"""Batches and losses for the hand locator and the hand shape network."""

import numpy as np
from torch import Tensor
from torch.nn import functional

from depth_recognition.gestures.poses.model import METHODS, PoseModel
from depth_recognition.hands.patches import (
    locator_input,
    moved,
    packed,
    shape_input,
    unpacked,
)
from depth_recognition.models.files import ModelFile
from simulation.hand_shapes import OTHER, POSES
from simulation.training.fitting import Batch, Losses
from simulation.training.hand_examples import LABELS, UNLABELLED
from simulation.training.shards import Example


def locator_batch(examples: Example, rng: np.random.Generator, size: int = 128) -> Batch:
    chosen = rng.integers(len(examples["truth"]), size=size)
    windows, truth = unpacked(examples["window"][chosen]), examples["truth"][chosen]
    windows[::2] = windows[::2, :, ::-1]
    truth[::2, 1], truth[::2, 2::3] = 1 - truth[::2, 1], -truth[::2, 2::3]
    return locator_input(windows), truth


def locator_losses(outputs: tuple[Tensor, ...], truth: Tensor) -> Losses:
    found, right, palm, wrist, arm = outputs
    hand, bce = truth[:, 0] > 0, functional.binary_cross_entropy_with_logits
    return {
        "hand": 2 * bce(found, truth[:, 0]),
        "side": 0.2 * bce(right[hand], truth[hand, 1]),
        "palm": 30 * (palm - truth[:, 2:5])[hand].norm(dim=1).mean(),
        "wrist": 10 * (wrist - truth[:, 5:8])[hand].norm(dim=1).mean(),
        "arm": 0.5 * (arm - truth[:, 8:])[hand].norm(dim=1).mean(),
    }


def shape_batch(examples: Example, rng: np.random.Generator, size: int = 64) -> Batch:
    chosen = rng.integers(len(examples["label"]), size=size)
    patches, points = unpacked(examples["patch"][chosen]), examples["points"][chosen]
    for patch, hand in zip(patches, points, strict=True):
        roll, scale = rng.normal(0, 0.1), rng.uniform(0.88, 1.15)
        shift = rng.normal(0, 0.004, 3)
        patch[:] = moved(patch, roll, scale, shift)
        cos, sin = np.cos(roll), np.sin(roll)
        hand[:] = hand @ np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]) * scale + shift
    patches[::2], points[::2, :, 0] = patches[::2, :, ::-1], -points[::2, :, 0]
    return shape_input(patches), examples["label"][chosen], points


def pose_file(onnx: np.ndarray, examples: Example) -> ModelFile:
    """The shipped pose model: the network, with a sample of each label and of "other"."""
    chosen = np.concatenate(
        [
            np.flatnonzero(examples["label"] == index)[: 480 if label == OTHER else 60 : 2]
            for index, label in enumerate(LABELS)
        ]
    )
    file = PoseModel(onnx, list(POSES), METHODS["default"].descriptor).to_file()
    file.arrays["sample_patches"] = packed(unpacked(examples["patch"][chosen]).round(3))
    file.arrays["sample_labels"] = np.array(LABELS)[examples["label"][chosen]]
    return file


def shape_losses(outputs: tuple[Tensor, ...], labels: Tensor, truth: Tensor) -> Losses:
    _, scores, points = outputs
    return {
        "label": functional.cross_entropy(
            scores, labels, ignore_index=UNLABELLED, label_smoothing=0.01
        ),
        "points": 60 * (points - truth).norm(dim=-1).mean(),
    }
