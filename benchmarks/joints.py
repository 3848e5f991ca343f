"""The body tracker against the Kinect's joints: `python -m benchmarks.joints DATA`."""

import argparse
from pathlib import Path

import numpy as np

from depth_recognition.bodies.tracker import BodyTracker
from depth_recognition.recordings.opening import labelled_recordings, open_recording
from depth_recognition.sensing.skeleton import JOINT, JOINT_NAMES, Skeleton

PARTS = {
    part: [i for i, name in enumerate(JOINT_NAMES) if name.endswith(part)]
    for part in ("head", "shoulder", "elbow", "hand", "knee")
}
SCORED = [index for indices in PARTS.values() for index in indices]
NOBODY = Skeleton(0, np.full((len(JOINT), 3), np.inf), np.zeros(len(JOINT)))


def nearest(skeletons: list[Skeleton], truth: np.ndarray) -> Skeleton:
    """A missed person counts as wrong in every joint."""
    return min(skeletons, key=lambda one: np.nansum(np.abs(one.joints - truth)[:4]), default=NOBODY)


def measure(folder: Path) -> None:
    tracker, found, truths = BodyTracker(), [], []
    for labelled in labelled_recordings(folder):
        tracker.reset()
        for moment in open_recording(labelled.path):
            if moment.frame:
                skeletons = tracker.track(moment.frame)
                if moment.skeletons:
                    truths.append(moment.skeletons[0].joints)
                    found.append(nearest(skeletons, truths[-1]))
    truth = np.array(truths)
    errors = np.linalg.norm(np.array([one.joints for one in found]) - truth, axis=2)

    def within(values: np.ndarray) -> str:
        values = values[~np.isnan(values)]
        return f"{(values < 0.1).mean():.1%} / {(values < 0.15).mean():.1%}"

    print(
        f"{folder.name}: {len(truth)} frames, nobody found in {found.count(NOBODY)}; within 10 /"
        " 15 cm:"
    )
    print(f"  all five parts {within(errors[:, SCORED])}")
    for part, indices in PARTS.items():
        print(f"  {part} {within(errors[:, indices])}")
    raised = truth[:, PARTS["hand"], 1] < truth[:, PARTS["shoulder"], 1]
    print(f"  hands above the shoulder {within(errors[:, PARTS['hand']][raised])}")
    confidence = np.array([one.confidence for one in found])[:, SCORED]
    for low, high in ((0.0, 0.5), (0.5, 0.8), (0.8, 1.0)):
        chosen = (low < confidence) & (confidence <= high)
        print(
            f"  confidence {low} to {high}, {chosen.mean():.0%} of joints:"
            f" {within(errors[:, SCORED][chosen])}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="+", default=["utd_mhad", "msr_action3d"])
    options = parser.parse_args()
    for name in options.sets:
        measure(options.data / name)


if __name__ == "__main__":
    main()
