"""Teaching a motion or action model from example trajectories."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from depth_recognition.errors import InputError
from depth_recognition.gestures.gesture import ACTION
from depth_recognition.gestures.movements.model import (
    METHODS,
    Method,
    MovementModel,
    TaughtMovements,
)
from depth_recognition.gestures.movements.trajectories import (
    RATE,
    MovementFeatures,
    Span,
    Trajectory,
    busy_span,
    progress,
)
from depth_recognition.gestures.movements.vocabulary import VocabularySpotter
from depth_recognition.models.calibration import FOLDS, Progress, calibrate, no_progress, runs
from depth_recognition.models.classifiers import OTHER, unit_rows

LONGEST = 15.0  # seconds of movement in one example
_ROWS_WANTED, _FEWEST_COPIES, _MOST_COPIES = 1500, 5, 30
_TOO_ALIKE = 0.8  # cosine beyond which a counter-example may be a taught movement
_MISTAKEN_FROM = 0.4
# A few labels leave too little to calibrate on, so a score under 0.35 is never 0.6 sure.
_CEILING = (12.0, 0.0, -3.8)
_OTHERS_SCORE = 0.68  # of the teacher's own, which are all that one person's examples can calibrate
_TRIMMED, _UNFINISHED = 0.08, 0.6  # shares of the effort that a copy may lose, and a part keep
_STILL_WHOLE = 0.9  # cosine


class _Row(NamedTuple):
    vector: np.ndarray
    target: int
    origin: int
    fold: int


def teach(
    task: str,
    examples: Sequence[Sequence[Trajectory]],
    labels: Sequence[str],
    people: Sequence[str],
    background: Sequence[Trajectory] = (),
    method: str = "default",
    extend: bool = False,
    progress: Progress = no_progress,
) -> MovementModel:
    """A model of these labels or, with `extend`, of the shipped labels too.

    An example is one performance, and its mirror image if either side may make it. `people`
    says who made each. In `background`, nothing is meant.
    """
    names, recipe, rng = sorted(set(labels)), METHODS[task][method], np.random.default_rng(0)
    targets, trajectories = (
        np.array([names.index(one) for one in labels]),
        [one[0] for one in examples],
    )
    features = recipe.features().fit(trajectories)
    limits, rows = _limits(features, trajectories, labels), []
    folds, one_teacher = _folds(targets, np.array(people))
    copies = int(np.clip(_ROWS_WANTED // len(trajectories), _FEWEST_COPIES, _MOST_COPIES))
    for index in progress(range(len(trajectories)), "describing"):
        target, scarce = targets[index], len(set(folds[targets == targets[index]])) < 2
        for copy, (whole, parts) in enumerate(
            _copies(examples[index], features, recipe, copies, scarce, rng)
        ):
            fold = copy % FOLDS if scarce else folds[index]
            rows.append(_Row(whole, target, target, fold))
            rows += [_Row(part, OTHER, target, fold) for part in parts]
    rows += _counter_examples(features, trajectories, background, rows, limits, rng)
    vectors, row_targets, origins, row_folds = map(np.array, zip(*rows, strict=True))
    queries = np.ones(len(rows), bool)
    calibration = calibrate(
        recipe.classifier, vectors, row_targets, origins, row_folds, queries, progress
    )
    if recipe.varied:
        calibration[:2] /= _OTHERS_SCORE if one_teacher else 1
        calibration = np.array([calibration, _CEILING])
    classifier = recipe.classifier().fit(vectors, row_targets)
    taught = TaughtMovements(
        method, names, recipe.region, features, classifier, calibration, limits
    )
    if not (extend and task == ACTION and (vocabulary := MovementModel.load(task).vocabulary)):
        return MovementModel(task, None, taught)
    mistaken = {
        detection.label
        for trajectory in trajectories
        for detection in VocabularySpotter(vocabulary, _MISTAKEN_FROM).whole(trajectory.geometry)
    }
    return MovementModel(task, vocabulary, taught, sorted(mistaken))


def _folds(targets: np.ndarray, people: np.ndarray) -> tuple[np.ndarray, bool]:
    """By person where a label has several, and whether most labels have only one."""
    folds, teachers = runs(targets), []
    for target in np.unique(targets):
        names, ranks = np.unique(people[targets == target], return_inverse=True)
        teachers.append(len(names))
        if len(names) > 1:
            folds[targets == target] = ranks % FOLDS
    return folds, bool(np.median(teachers) < 2)


def _limits(
    features: MovementFeatures, trajectories: Sequence[Trajectory], labels: Sequence[str]
) -> np.ndarray:
    sizes = []
    for trajectory, label in zip(trajectories, labels, strict=True):
        first, last = busy_span(effort := features.effort(trajectory))
        if last - first > LONGEST * RATE:
            raise InputError(
                f"an example of {label} moves for {(last - first) / RATE:.0f} s, over the limit of"
                f" {LONGEST:.0f}; record each performance on its own, or mark them in a CSV"
            )
        sizes.append((last - first, effort[first:last].sum()))
    (shortest, threshold), (longest, _) = np.percentile(sizes, (2, 98), axis=0)
    return np.array([shortest, longest, threshold])


def _copies(
    example: Sequence[Trajectory],
    features: MovementFeatures,
    recipe: Method,
    copies: int,
    scarce: bool,
    rng: np.random.Generator,
) -> Iterator[tuple[np.ndarray, Sequence[np.ndarray]]]:
    """Vectors of the whole movement, each with those of an unfinished or headless part of it."""
    for copy in range(len(example) * (copies if recipe.varied else FOLDS if scarce else 1)):
        trajectory = example[copy % len(example)]
        if copy < len(example) or not recipe.varied:
            yield features.vectors(trajectory, [(0, len(trajectory))])[0], []
            continue
        trajectory = features.varied(trajectory, rng)
        done = progress(features.effort(trajectory) ** 2)
        whole = _between(done, *rng.uniform((-_TRIMMED, 1 - _TRIMMED), (_TRIMMED, 1 + _TRIMMED)))
        cut = rng.uniform(0.15, _UNFINISHED)
        part = _between(done, *((0, cut) if rng.random() < 0.6 else (1 - cut, 1)))
        vectors = features.vectors(trajectory, [whole, part])
        # Half of a repeated movement is still that movement.
        distinct = np.prod(unit_rows(vectors), axis=0).sum() < _STILL_WHOLE
        yield vectors[0], [vectors[1]] if distinct else []


def _between(done: np.ndarray, low: float, high: float) -> Span:
    first = min(int(np.searchsorted(done, low)), len(done) - 2)
    return first, min(max(int(np.searchsorted(done, high)) + 1, first + 2), len(done))


def _counter_examples(
    features: MovementFeatures,
    taught: Sequence[Trajectory],
    background: Sequence[Trajectory],
    rows: Sequence[_Row],
    limits: np.ndarray,
    rng: np.random.Generator,
) -> list[_Row]:
    """Made-up ones unlike all that was taught, and stretches of the user's own background."""
    meant = unit_rows(np.array([row.vector for row in rows if row.target != OTHER]))
    made_up = [
        features.vectors(one, [(0, len(one))])[0] for one in features.counter_examples(taught, rng)
    ]
    vectors = [vector for vector in made_up if (meant @ unit_rows(vector)).max() < _TOO_ALIKE]
    for trajectory in background:
        sizes = np.minimum(
            rng.uniform(limits[0], limits[1], int(len(trajectory) / RATE) + 1), len(trajectory)
        )
        firsts = rng.uniform(0, len(trajectory) - sizes).astype(int)
        vectors += list(
            features.vectors(trajectory, list(zip(firsts, firsts + sizes.astype(int), strict=True)))
        )
    if not vectors:  # so that a single label has something to be told from
        vectors = [rng.permutation(row.vector) for row in rows[:FOLDS]]
    return [_Row(vector, OTHER, OTHER, index % FOLDS) for index, vector in enumerate(vectors)]
