"""Held hand shapes: section 6.1 of the H3DF paper. Each group is left out in turn."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.papers.protocol import BOTH, SRC, SVM, Classifiers, Vectors, accuracies, grid_sweep
from benchmarks.papers.results import Result, Sheet, Table
from depth_recognition.gestures.poses.features import Features, View
from depth_recognition.gestures.poses.model import METHODS
from depth_recognition.h3df.descriptor import H3DF, H3DFSettings
from depth_recognition.hands.patches import PATCH
from depth_recognition.training.evaluation import splits
from depth_recognition.training.examples import read_examples
from depth_recognition.training.tasks import Example, PoseTask, TrainingOptions

PAPER = METHODS["paper"].descriptor
SIZES, SUPPORTS = (25, 50, 75, 100, 125, 150), (1, 3, 5, 7, 9)
# Neighbouring frames of a video say little more. The paper's sweeps had 1,000.
_TABLE_FRAMES, _SWEEP_FRAMES, _CODEBOOK_FRAMES = 5000, 1000, 600
_METHODS = {
    "HOG": ("paper-hog", SVM),
    "H3DF": ("paper", BOTH),
    "Dense H3DF": ("paper-dense", SVM),
}


def orientation(folder: Path) -> Iterator[Result]:
    found = [one for one in _hands(folder) if one.content]
    shown = _thinned([one for one in found if one.label == found[len(found) // 2].label], 6)
    patches = [one.content.patch for one in shown]
    turned = [H3DF(PAPER, PATCH.width).views(patch)[0] for patch in patches]
    yield Sheet(
        "h3df-figure-2",
        f"H3DF figure 2, {folder.name}: one shape before and after orientation is normalised",
        [
            {f"{when} {number}": image for number, image in enumerate(images, 1)}
            for when, images in (("before", patches), ("after", turned))
        ],
    )
    settings = {"normalised": PAPER, "as seen": replace(PAPER, oriented=False)}
    yield _sweep(folder, "section-3.1", "orientation", settings)


def resolution(folder: Path) -> Iterator[Result]:
    settings = {str(size): replace(PAPER, size=size) for size in SIZES}
    yield _sweep(folder, "figure-10a", "side of the patch", settings)


def normals(folder: Path) -> Iterator[Result]:
    settings = {"bilinear": PAPER} | {
        f"{side}x{side}" if side > 1 else "4 neighbours": replace(
            PAPER, normals="plane", support=side
        )
        for side in SUPPORTS
    }
    yield _sweep(folder, "figure-10b", "normals", settings)


def grid(folder: Path) -> Iterator[Result]:
    hands = _thinned(_hands(folder), _SWEEP_FRAMES)
    rows = grid_sweep(PAPER, lambda settings: _accuracies(hands, settings, SRC)["SRC"])
    yield Table("h3df-figure-12", _title("figure-12", folder, hands), rows, "sectors")


def digits(folder: Path) -> Iterator[Result]:
    yield _comparison(folder, "table-1", ("HOG", "H3DF"))


def letters(folder: Path) -> Iterator[Result]:
    yield _comparison(folder, "table-2", _METHODS)


def _comparison(folder: Path, number: str, titles: Iterable[str]) -> Table:
    hands, row = _thinned(_hands(folder), _TABLE_FRAMES), dict[str, float]()
    for title in titles:
        name, classifiers = _METHODS[title]
        scores = _accuracies(hands, METHODS[name].descriptor, classifiers, METHODS[name].features())
        row |= {f"{title} + {classifier}": score for classifier, score in scores.items()}
    return Table(f"h3df-{number}", _title(number, folder, hands), {"right": row})


def _sweep(folder: Path, number: str, across: str, settings: Mapping[str, H3DFSettings]) -> Table:
    hands = _thinned(_hands(folder), _SWEEP_FRAMES)
    scores = {column: _accuracies(hands, one, BOTH) for column, one in settings.items()}
    rows = {name: {column: scores[column][name] for column in settings} for name in BOTH}
    return Table(f"h3df-{number}", _title(number, folder, hands), rows, across)


def _accuracies(
    hands: Sequence[Example],
    settings: H3DFSettings,
    classifiers: Classifiers,
    features: Features | None = None,
) -> dict[str, float]:
    h3df, encoder = H3DF(settings, PATCH.width), features or Features()

    def views(one: Example) -> Iterator[View]:
        for index, turned in enumerate(h3df.views(one.content.patch) if one.content else []):
            yield View(one.content.patch, h3df.describe_view(turned), np.empty(0), index)

    def vectors() -> Vectors:
        return [[encoder.vector(view) for view in views(one)] for one in hands]

    def with_codebook(training: set[str]) -> Vectors:
        lessons = _thinned([one for one in hands if one.group in training], _CODEBOOK_FRAMES)
        encoder.fit(view for one in lessons for view in views(one))
        return vectors()

    folds, once = splits({one.group for one in hands}), cache(vectors)
    return accuracies(
        hands, folds, with_codebook if settings.dense else lambda _: once(), classifiers
    )


@cache
def _hands(folder: Path) -> list[Example]:
    return read_examples(PoseTask(TrainingOptions()), folder)


def _thinned(hands: list[Example], most: int) -> list[Example]:
    return hands[:: -(-len(hands) // most)]


def _title(number: str, folder: Path, hands: Sequence[Example]) -> str:
    return f"H3DF {number.replace('-', ' ')}, {folder.name}: % right of {len(hands)} frames"
