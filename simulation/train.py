"""Retrain shipped weights: `python -m simulation.train [NETWORK ...]`. It resumes if stopped."""

import argparse
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from depth_recognition.gestures.movements.vocabulary import HISTORY
from depth_recognition.models.files import SHIPPED, ModelFile
from depth_recognition.models.network import Network
from simulation.motions import capture_files
from simulation.training import actions, bodies, body_examples, hand_examples, hands, networks
from simulation.training.fitting import fit, to_onnx
from simulation.training.recipes import commit, fingerprint
from simulation.training.shape_correction import fitted, measure_pairs
from simulation.training.shards import rendered


@dataclass(frozen=True)
class Run:
    """The training of one network."""

    name: str
    shards: int
    steps: int
    captures: list[Path]
    work: Path
    output: Path

    def fit(self, network: Any, draw: Callable, losses: Callable) -> tuple[Any, np.ndarray]:
        """The trained network and a batch of its input. Only this very recipe is resumed."""
        code = fingerprint([losses.__module__, networks.__name__], self.captures)
        checkpoint = self.work / f"{self.name}-{self.shards}-{self.steps}-{code}.pt"
        example = draw(np.random.default_rng(0))[0][:2]
        return fit(network, draw, losses, self.steps, checkpoint), example

    def file(self, onnx: np.ndarray) -> ModelFile:
        return ModelFile(self.name, {}, {"network": onnx})


def person_detector(run: Run) -> ModelFile:
    batches = bodies.BodyBatches(
        rendered(run.work, run.shards, body_examples.scenes, run.captures),
        rendered(run.work, (run.shards + 7) // 8, body_examples.greeters),
    )
    trained = run.fit(networks.PersonDetector(), batches.detector, bodies.detector_losses)
    return run.file(to_onnx(*trained, (0, 2, 3)))


def joint_regressor(run: Run) -> ModelFile:
    """It learns from the mistakes of the detector in the output folder, or of the shipped one."""
    batches = bodies.BodyBatches(
        rendered(run.work, run.shards, body_examples.scenes, run.captures),
        rendered(run.work, (run.shards + 2) // 3, body_examples.performers),
    )
    made = run.output / "person_detector.npz"
    detector = ModelFile.named(made if made.exists() else "", "person_detector")
    batches.collect_mistakes(Network(detector.arrays["network"]))
    trained = run.fit(networks.JointRegressor(), batches.regressor, bodies.regressor_losses)
    return run.file(to_onnx(*trained))


def shape_correction(run: Run) -> ModelFile:
    """It is for the shipped joint regressor, and takes no steps."""
    return ModelFile(run.name, {}, fitted(rendered(run.work, run.shards, measure_pairs)))


def hand_locator(run: Run) -> ModelFile:
    draw = partial(hands.locator_batch, rendered(run.work, run.shards, hand_examples.sightings))
    return run.file(to_onnx(*run.fit(networks.HandLocator(), draw, hands.locator_losses)))


def pose(run: Run) -> ModelFile:
    shapes = rendered(run.work, run.shards, hand_examples.shapes)
    trained = run.fit(networks.HandShape(), partial(hands.shape_batch, shapes), hands.shape_losses)
    return hands.pose_file(to_onnx(*trained), shapes)


def action(run: Run) -> ModelFile:
    routines = rendered(run.work, run.shards, actions.routines)
    sketches = rendered(run.work, (run.shards + 1) // 2, actions.sketches)
    draw = partial(actions.action_batch, routines, sketches)
    network, example = run.fit(networks.ActionSpotter(), draw, actions.action_losses)
    return actions.action_file(to_onnx(network, example[:1, ..., :HISTORY], ()), routines)


# How each is made, the shards of examples to render, and the steps to train for.
RECIPES: dict[str, tuple[Callable[[Run], ModelFile], int, int]] = {
    "person_detector": (person_detector, 170, 32_000),
    "joint_regressor": (joint_regressor, 170, 38_000),
    "shape_correction": (shape_correction, 30, 0),
    "hand_locator": (hand_locator, 50, 20_000),
    "pose": (pose, 40, 12_000),
    "action": (action, 60, 4_000),
}


def train(run: Run) -> None:
    recipe = {
        "commit": commit(),
        "shards": run.shards,
        "steps": run.steps,
        "motion_captures": len(run.captures),
    }
    torch.manual_seed(0)
    model = RECIPES[run.name][0](run)
    replace(model, header=model.header | {"recipe": recipe}).save(run.output / f"{run.name}.npz")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "networks", nargs="*", metavar="NETWORK", help=f"of {', '.join(RECIPES)}; all by default"
    )
    parser.add_argument(
        "--work", type=Path, default=Path(".training"), help="renders and checkpoints"
    )
    parser.add_argument("--output", type=Path, default=SHIPPED, help="folder for the model files")
    parser.add_argument("--shards", type=int, help="render this many shards instead")
    parser.add_argument("--steps", type=int, help="train for this many steps instead")
    parser.add_argument("--mocap", type=Path, help="a folder of the ACCAD BVH files")
    options = parser.parse_args()
    if unknown := set(options.networks) - set(RECIPES):
        parser.error(f"there is no network {unknown.pop()}")
    captures = capture_files(options.mocap, held_out=False) if options.mocap else []
    if options.mocap and not captures:
        parser.error(f"{options.mocap} holds no BVH file to train on")
    for name in options.networks or RECIPES:
        _, shards, steps = RECIPES[name]
        effort = options.shards or shards, options.steps or steps
        train(Run(name, *effort, captures, options.work, options.output))


if __name__ == "__main__":
    main()
