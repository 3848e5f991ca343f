"""Moving hand signs and whole-body actions: section 6.2 of the H3DF paper."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path

from benchmarks.movements import protocol
from benchmarks.papers.protocol import BOTH, SRC, Classifiers, Vectors, accuracies, grid_sweep
from benchmarks.papers.results import Result, Sheet, Table
from depth_recognition.gestures.gesture import ACTION, MOTION
from depth_recognition.gestures.movements.following import hand_trajectories
from depth_recognition.gestures.movements.model import METHODS
from depth_recognition.gestures.movements.trajectories import MovementFeatures
from depth_recognition.gestures.paper.movements import PartitionedH3DF
from depth_recognition.h3df.descriptor import H3DFSettings
from depth_recognition.pipeline import Perception
from depth_recognition.recordings.opening import labelled_recordings, open_recording
from depth_recognition.training.examples import read_examples
from depth_recognition.training.tasks import ActionTask, Example, TrainingOptions

HAND = METHODS[MOTION]["paper"].region
PARTS = range(2, 9)
_STRATEGIES = {"dynamic": False, "even": True}


def grid(folder: Path) -> Iterator[Result]:
    rows = grid_sweep(
        HAND.settings, lambda one: _accuracies(folder, PartitionedH3DF(), SRC, one)["SRC"]
    )
    yield Table("h3df-figure-14", f"H3DF figure 14, {folder.name}: % right", rows, "sectors")


def partitions(folder: Path) -> Iterator[Result]:
    yield _partitioned(_signs(folder, HAND.settings))
    rows = {
        name: {
            str(parts): _accuracies(folder, PartitionedH3DF(parts, even), SRC)["SRC"]
            for parts in PARTS
        }
        for name, even in _STRATEGIES.items()
    }
    yield Table("h3df-figure-15", f"H3DF figure 15, {folder.name}: % right", rows, "parts")


def motions(folder: Path) -> Iterator[Result]:
    title = f"H3DF table 3, {folder.name}: % right of {len(_hands(folder))} clips"
    yield Table("h3df-table-3", title, {"DP-H3DF": _accuracies(folder, PartitionedH3DF(), BOTH)})


def actions(folder: Path) -> Iterator[Result]:
    clips = read_examples(ActionTask(TrainingOptions("paper")), folder)

    def describe(training: set[str]) -> Vectors:
        trajectories = [
            trajectory for one in clips if one.group in training for trajectory in one.content
        ]
        return _vectors(clips, METHODS[ACTION]["paper"].features().fit(trajectories))

    scores = accuracies(clips, protocol(folder.name, clips), describe, BOTH)
    title = f"H3DF table 4, {folder.name}: % right of the even subjects' clips"
    yield Table("h3df-table-4", title, {"Bigrams": scores})


def _partitioned(signs: Sequence[Example]) -> Sheet:
    """The paper shows the sign j."""
    sign = min((one for one in signs if one.content), key=lambda one: one.label != "j")
    images, rows = PartitionedH3DF.images(sign.content[0]), []
    for name, even in _STRATEGIES.items():
        parts = pairwise(PartitionedH3DF(4, even).bounds(images))
        rows.append({f"{name}: {a + 1} to {b}": images[a:b].mean(axis=0) for a, b in parts})
    title = f"H3DF figure 6: the mean frame of each part of the sign {sign.label}"
    return Sheet("h3df-figure-6", title, rows)


def _accuracies(
    folder: Path,
    features: PartitionedH3DF,
    classifiers: Classifiers,
    settings: H3DFSettings = HAND.settings,
) -> dict[str, float]:
    signs = _signs(folder, settings)
    vectors = _vectors(signs, features)
    return accuracies(signs, protocol(folder.name, signs), lambda _: vectors, classifiers)


def _vectors(clips: Sequence[Example], features: MovementFeatures) -> Vectors:
    return [
        [features.vectors(trajectory, [(0, len(trajectory))])[0] for trajectory in one.content]
        for one in clips
    ]


@lru_cache(maxsize=1)
def _signs(folder: Path, settings: H3DFSettings) -> list[Example]:
    region = replace(HAND, settings=settings)
    return [
        one._replace(content=hand_trajectories(one.content, region, PartitionedH3DF()))
        for one in _hands(folder)
    ]


@cache
def _hands(folder: Path) -> list[Example]:
    """Each frame's stamp and hands, which do not depend on the settings that are swept."""
    perception, clips = Perception(), []
    for one in labelled_recordings(folder):
        perception.reset()
        moments = open_recording(one.path).with_depth()
        frames = [(moment.stamp, perception.see(moment)[1]) for moment in moments]
        clips.append(Example(one.label, one.group, frames))
    return clips
