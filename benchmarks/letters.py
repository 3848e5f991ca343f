"""Pose accuracy on ASL Finger Spelling: `python -m benchmarks.letters DATA`."""

import argparse
from pathlib import Path

import numpy as np

from depth_recognition.gestures.poses.model import PoseModel
from depth_recognition.gestures.recognizer import GestureRecognizer
from depth_recognition.training.evaluation import evaluate, splits
from depth_recognition.training.examples import read_examples
from depth_recognition.training.tasks import Example, PoseTask, TrainingOptions

MATCHING = {
    "b": "open_palm",
    "a": "fist",
    "s": "fist",
    "d": "point",
    "v": "victory",
    "f": "ok",
    "y": "call_me",
}
UNLIKE_ANY = set("cipqw")


def shipped(examples: list[Example]) -> None:
    recognizer = GestureRecognizer(PoseModel.load())
    judged = [(one.label, recognizer.judge(one.content)) for one in examples]
    matching = np.array(
        [(v.label == MATCHING[letter], v.accepted) for letter, v in judged if letter in MATCHING]
    )
    right, accepted = matching.T
    print(
        f"shipped poses, {len(right)} matching frames: {right.mean():.1%} right,"
        f" {(right & accepted).mean():.1%} right and accepted, {(~right & accepted).mean():.1%}"
        " wrong and accepted"
    )
    for name, letters in (
        ("c, i, p, q, w", UNLIKE_ANY),
        ("the other 12", {letter for letter, _ in judged} - UNLIKE_ANY - set(MATCHING)),
    ):
        taken = [prediction.accepted for letter, prediction in judged if letter in letters]
        print(f"shipped poses, {len(taken)} frames of {name}: {np.mean(taken):.1%} accepted")


def taught(examples: list[Example]) -> None:
    folds = splits({one.group for one in examples})
    print("all letters taught:", evaluate(PoseTask(TrainingOptions()), examples, folds).summary())


def untaught(examples: list[Example]) -> None:
    """Teach every other letter on three blocks, and show all letters of the fourth."""
    letters, blocks = sorted({str(e.label) for e in examples}), sorted({e.group for e in examples})
    named, strangers = [], []
    for turn, block in enumerate(blocks):
        known = letters[turn % 2 :: 2]
        recognizer = GestureRecognizer(
            PoseTask(TrainingOptions()).train(
                [e for e in examples if e.group != block and e.label in known]
            )
        )
        for one in examples:
            if one.group == block:
                prediction = recognizer.judge(one.content)
                if one.label in known:
                    named.append(prediction.accepted and prediction.label == one.label)
                else:
                    strangers.append(prediction.accepted)
    print(
        f"12 letters taught: {np.mean(named):.1%} right and accepted; {np.mean(strangers):.1%} of"
        " untaught frames accepted"
    )


def main() -> None:
    parts = {part.__name__: part for part in (shipped, taught, untaught)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds asl_letters")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    options = parser.parse_args()
    examples = read_examples(PoseTask(TrainingOptions()), options.data / "asl_letters")
    for name in options.only:
        parts[name](examples)


if __name__ == "__main__":
    main()
