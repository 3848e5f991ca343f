"""Retrain shipped weights: `python -m simulation.train [NETWORK ...]`. It resumes if stopped."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch

from depth_recognition.gestures.movements.vocabulary import HISTORY
from depth_recognition.models.files import SHIPPED, ModelFile
from simulation.training import actions, bodies, hands, networks
from simulation.training.fitting import fit, to_onnx
from simulation.training.shards import rendered

# Shards of examples to render, and steps to train for.
EFFORT = {
    "hand_locator": (20, 7_000),
    "pose": (40, 12_000),
    "person_detector": (40, 8_000),
    "joint_regressor": (40, 29_000),
    "action": (60, 4_000),
}


def train(name: str, work: Path, shards: int, steps: int) -> ModelFile:
    torch.manual_seed(0)
    network: torch.nn.Module
    draw: Callable
    losses: Callable
    if name == "hand_locator":
        draw = partial(hands.locator_batch, rendered(work / "sightings", shards, hands.sightings))
        network, losses = networks.HandLocator(), hands.locator_losses
    elif name == "pose":
        shapes = rendered(work / "shapes", shards, hands.shapes)
        draw = partial(hands.shape_batch, shapes)
        network, losses = networks.HandShape(), hands.shape_losses
    elif name == "person_detector":
        draw = bodies.BodyBatches(rendered(work / "scenes", shards, bodies.scenes)).detector
        network, losses = networks.PersonDetector(), bodies.detector_losses
    elif name == "action":
        routines = rendered(work / "routines", shards, actions.routines)
        sketches = rendered(work / "sketches", (shards + 1) // 2, actions.sketches)
        draw = partial(actions.action_batch, routines, sketches)
        network, losses = networks.ActionSpotter(), actions.action_losses
    else:
        examples = rendered(work / "scenes", shards, bodies.scenes)
        more = rendered(work / "performers", (shards + 1) // 2, bodies.performers)
        examples = {key: np.concatenate([examples[key], more[key]]) for key in more}
        draw = bodies.BodyBatches(examples).regressor
        network, losses = networks.JointRegressor(), bodies.regressor_losses
    network = fit(network, draw, losses, steps, work / f"{name}.pt")
    example = draw(np.random.default_rng(0))[0]
    if name == "action":
        return actions.action_file(to_onnx(network, example[:1, ..., :HISTORY], ()), routines)
    free_axes = (0, 2, 3) if name == "person_detector" else (0,)
    onnx = to_onnx(network, example[:2], free_axes)
    return (
        hands.pose_file(onnx, shapes) if name == "pose" else ModelFile(name, {}, {"network": onnx})
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "networks", nargs="*", metavar="NETWORK", help=f"of {', '.join(EFFORT)}; all by default"
    )
    parser.add_argument(
        "--work", type=Path, default=Path(".training"), help="renders and checkpoints"
    )
    parser.add_argument("--output", type=Path, default=SHIPPED, help="folder for the model files")
    parser.add_argument("--shards", type=int, help="render this many shards instead")
    parser.add_argument("--steps", type=int, help="train for this many steps instead")
    options = parser.parse_args()
    if unknown := set(options.networks) - set(EFFORT):
        parser.error(f"there is no network {unknown.pop()}")
    for name in options.networks or EFFORT:
        shards, steps = EFFORT[name]
        model = train(name, options.work, options.shards or shards, options.steps or steps)
        model.save(options.output / f"{name}.npz")


if __name__ == "__main__":
    main()
