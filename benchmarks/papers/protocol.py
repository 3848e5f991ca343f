"""The H3DF paper's way of scoring, and the settings that it sweeps for poses and motions alike.

It leaves out what `train` adds in order to refuse: counter-examples and calibration.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from depth_recognition.h3df.descriptor import H3DFSettings
from depth_recognition.models.classifiers import Classifier, LinearSVM, SparseRepresentation
from depth_recognition.training.evaluation import Fold
from depth_recognition.training.tasks import Example

Classifiers = Mapping[str, Callable[[], Classifier]]
Vectors = Sequence[Sequence[np.ndarray]]  # each example's: all to learn from, the first to test
SRC: Classifiers = {"SRC": SparseRepresentation}
SVM: Classifiers = {"SVM": LinearSVM}
BOTH: Classifiers = {**SRC, **SVM}
RINGS, SECTORS = (1, 2, 4, 6), (2, 6, 10, 14)


def accuracies(
    examples: Sequence[Example],
    folds: Sequence[Fold],
    describe: Callable[[set[str]], Vectors],
    classifiers: Classifiers,
) -> dict[str, float]:
    """Per cent right. `describe` gets the training groups. An example with no vector is wrong."""
    right, tested = dict.fromkeys(classifiers, 0), 0
    for training, test in folds:
        described = list(zip(examples, describe(training), strict=True))
        lessons = [(one.label, v) for one, own in described if one.group in training for v in own]
        asked = [(one.label, own[0]) for one, own in described if one.group in test and len(own)]
        tested += sum(one.group in test for one in examples)
        if not (lessons and asked):
            continue
        (labels, rows), (truths, queries) = (
            map(np.array, zip(*some, strict=True)) for some in (lessons, asked)
        )
        names, targets = np.unique(labels, return_inverse=True)
        for name, make in classifiers.items():
            right[name] += int((names[make().fit(rows, targets).predict(queries)] == truths).sum())
    return {name: 100 * count / tested for name, count in right.items()}


def grid_sweep(
    settings: H3DFSettings, accuracy: Callable[[H3DFSettings], float]
) -> dict[str, dict[str, float]]:
    return {
        f"{rings} ring{'s' * (rings > 1)}": {
            str(sectors): accuracy(replace(settings, rings=rings, sectors=sectors))
            for sectors in SECTORS
        }
        for rings in RINGS
    }
