"""Retrain the shipped identity model: `python -m simulation.train_identity`."""

import argparse
from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np
import torch

from depth_recognition.identity.evidence import BONES, FACE, SHAPE
from depth_recognition.identity.face.embedding import FaceEmbedding
from depth_recognition.identity.model import TASK, log_spans
from depth_recognition.models.files import SHIPPED, ModelFile
from simulation.people import TRAINING_SEEDS, person
from simulation.poses import random_pose
from simulation.rig import take_pose
from simulation.training import body_model, face_locator, face_model, portraits
from simulation.training.fitting import fit, to_onnx
from simulation.training.shards import rendered

SHARDS = {"faces": 45, "bodies": 40}
STEPS = 4_500
_FACE_WANDER = 0.02
_JOINT_NOISE, _JOINT_DRIFT = 0.02, 0.003  # metres, from frame to frame and from visit to visit


def assembled(locator: np.ndarray, face: FaceEmbedding, measures: np.ndarray) -> ModelFile:
    shape, wander = body_model.fit(measures.reshape(len(measures), 2, portraits.FRAMES, -1))
    arrays = {"locator": locator, "mean_face": portraits.mean_face().heights} | _bone_lengths()
    for cue, parts in (
        (FACE, asdict(face) | {"wander": _FACE_WANDER}),
        (SHAPE, asdict(shape) | {"wander": wander}),
    ):
        arrays |= {f"{cue}_{name}": np.asarray(part) for name, part in parts.items()}
    return ModelFile(TASK, {}, arrays)


def _bone_lengths() -> dict[str, np.ndarray]:
    rng = np.random.default_rng(0)
    adults = [who for who in map(person, TRAINING_SEEDS[:120]) if who.kind != "child"]
    spans = log_spans(
        np.array([take_pose(w, random_pose(w, "standing", rng)).joints for w in adults])
    )
    usual, spread = spans.mean(axis=0), spans.std(axis=0)
    metres = np.exp(usual) * spread
    return {
        "bone_lengths": np.array([usual, spread, (metres / _JOINT_NOISE) ** 2]),
        f"{BONES}_wander": (_JOINT_DRIFT / metres) ** 2,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, default=Path(".training"), help="for the renders")
    parser.add_argument("--output", type=Path, default=SHIPPED, help="folder for the model file")
    parser.add_argument("--shards", type=int, help="render this many shards of each kind instead")
    parser.add_argument("--steps", type=int, default=STEPS, help="to train the face locator for")
    options = parser.parse_args()
    torch.set_num_threads(1)  # the renderers are forked
    mean_face = portraits.mean_face().heights
    faces, bodies = (
        rendered(options.work, options.shards or count, getattr(portraits, kind))
        for kind, count in SHARDS.items()
    )
    sightings = {
        key: np.concatenate([*faces[key], *bodies[key][:, ::3]]) for key in ("head", "place")
    }
    torch.manual_seed(0)
    draw, checkpoint = partial(face_locator.batch, sightings), options.work / "face_locator.pt"
    network = fit(face_locator.FaceLocator(), draw, face_locator.losses, options.steps, checkpoint)
    locator = to_onnx(network, draw(np.random.default_rng(0))[0][:2])
    face = face_model.fit(faces["truth"], faces["surface"], mean_face)
    assembled(locator, face, bodies["measures"]).save(options.output / f"{TASK}.npz")


if __name__ == "__main__":
    main()
