"""Spotting taught movements in streams of real clips: `python -m benchmarks.streams DATA`.

Each unseen subject's clips are shuffled and joined by 1 to 3 s of idling, over which one clip's
last pose drifts into the next one's first, with that subject's own jitter. A fifth of the labels,
another in each round, are not taught and must give no event.
"""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.movements import protocol
from depth_recognition.bodies.crops import Body, bodies_in
from depth_recognition.gestures.gesture import ACTION, MOTION, Gesture
from depth_recognition.gestures.movements.actions import ActionRecognizer
from depth_recognition.gestures.movements.body_descriptors import BodyDescriber
from depth_recognition.gestures.movements.model import METHODS
from depth_recognition.gestures.movements.spotting import TaughtSpotter
from depth_recognition.gestures.movements.trajectories import (
    RATE,
    STEP,
    Trajectory,
    change,
    lengths,
    smoothed,
)
from depth_recognition.recordings.annotations import Annotation
from depth_recognition.recordings.opening import labelled_recordings, open_recording
from depth_recognition.sensing.skeleton import Skeleton
from depth_recognition.training.evaluation import Fold
from depth_recognition.training.examples import read_examples
from depth_recognition.training.streams import EventScores
from depth_recognition.training.tasks import ActionTask, Example, MotionTask, Task, TrainingOptions

ROUNDS, IN_TIME = 5, 0.5


class Clip(NamedTuple):
    """At 15 Hz: (T, points, 3) places, (T, n) descriptions of the depth, and (T,) speeds."""

    label: str
    group: str
    places: np.ndarray
    observations: np.ndarray
    speeds: np.ndarray


def action_clips(folder: Path, group: str = "") -> Iterator[Clip]:
    describer = BodyDescriber(METHODS[ACTION]["default"].region)
    for one in filter(lambda one: one.group.startswith(group), labelled_recordings(folder)):
        moments = open_recording(one.path)
        bodies = [body for m in moments for body in bodies_in(m.frame, m.skeletons or [])]
        skeletons, observations = zip(*map(describer.describe, bodies), strict=True)
        joints = np.array([skeleton.joints for skeleton in skeletons])
        speeds = lengths(change(smoothed(joints, 1.5))).max(axis=1)
        yield Clip(one.label, one.group, joints, np.vstack(observations), speeds)


def motion_clips(examples: Sequence[Example]) -> Iterator[Clip]:
    features = METHODS[MOTION]["default"].features()
    for label, group, (trajectory,) in examples:
        yield Clip(
            str(label),
            group,
            trajectory.geometry[:, None],
            trajectory.shape,
            features.effort(trajectory),
        )


def joined(
    clips: list[Clip], rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, list[Annotation]]:
    """A mark runs from the first to the last frame above a quarter of the clip's top speed."""
    places, observations, annotations = [clips[0].places[:1]], [clips[0].observations[:1]], []
    for clip in clips:
        moved = clip.places + (places[-1][-1] - clip.places[0])[:4].mean(axis=0)
        count, calm = int(rng.uniform(1, 3) * RATE), np.argsort(clip.speeds)[:8]
        share = (1 - np.cos(np.linspace(0, np.pi, count))) / 2
        jitter = rng.choice(calm, count)
        for rows, new in ((places, moved), (observations, clip.observations)):
            drift = rows[-1][-1] + np.multiply.outer(share, new[0] - rows[-1][-1])
            rows += [drift + (new - smoothed(new, 1.5))[jitter], new]
        moving = np.flatnonzero(clip.speeds > clip.speeds.max() / 4)[[0, -1]]
        start, end = (sum(map(len, places[:-1])) + moving) * STEP
        annotations.append(Annotation(start, end, clip.label, clip.group))
    rest = np.zeros(int(RATE), int) - 1
    return (
        np.vstack([*places, places[-1][rest]]),
        np.vstack([*observations, observations[-1][rest]]),
        annotations,
    )


def spotted(
    task: Any, model: Any, places: np.ndarray, observations: np.ndarray
) -> Iterator[tuple[float, Gesture]]:
    recognizer, spotter = ActionRecognizer(model), TaughtSpotter(model.taught, task.threshold)
    for index, (points, look) in enumerate(
        zip(places, observations.astype(np.float32), strict=True)
    ):
        stamp = index * STEP
        if task.name == ACTION:
            events = recognizer.update(
                stamp, [Body(Skeleton(1, points, np.ones(20)))], {(0, model.taught.region): look}
            )
        else:
            found = spotter.add(stamp, Trajectory(points.astype(np.float32), look[None]))
            events = [Gesture(*one[:4], points[0], "", 0, MOTION) for one in found]
        yield from ((stamp, event) for event in events)


def measure(task: Task, examples: list[Example], clips: list[Clip], folds: Sequence[Fold]) -> dict:
    labels, scores, rng = (
        sorted({clip.label for clip in clips}),
        EventScores(),
        np.random.default_rng(0),
    )
    untaught_clips = untaught_events = 0
    for turn, (training, test) in enumerate(folds):
        untaught = labels[turn % ROUNDS :: ROUNDS]
        model = task.train([e for e in examples if e.group in training and e.label not in untaught])
        for group in sorted(test):
            own = [clip for clip in clips if clip.group == group]
            places, observations, annotations = joined(
                [own[i] for i in rng.permutation(len(own))], rng
            )
            events = list(spotted(task, model, places, observations))
            scores.add(
                [annotation for annotation in annotations if annotation.label not in untaught],
                events,
            )
            for annotation in (
                annotation for annotation in annotations if annotation.label in untaught
            ):
                untaught_clips += 1
                untaught_events += any(
                    annotation.start < e.end and e.start < annotation.end for _, e in events
                )
    summary = {key: value for key, value in scores.summary().items() if "labels" not in key}
    return summary | {
        "in_time": float(np.mean(np.array(scores.delays) <= IN_TIME)),
        "untaught_accepted": untaught_events / untaught_clips,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    for name, task in (
        ("msr_action3d", ActionTask(TrainingOptions())),
        ("msr_gesture3d", MotionTask(TrainingOptions())),
    ):
        examples = read_examples(task, data / name)
        clips = action_clips(data / name) if task.name == ACTION else motion_clips(examples)
        folds = protocol(name, examples) * (ROUNDS if task.name == ACTION else 1)
        summary = measure(task, examples, list(clips), folds)
        print(name, {key: one for key, one in summary.items() if key != "mistakes"}, flush=True)


if __name__ == "__main__":
    main()
