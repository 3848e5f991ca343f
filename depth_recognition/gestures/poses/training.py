"""Teaching a pose model from example patches."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from depth_recognition.errors import InputError
from depth_recognition.gestures.poses.features import View
from depth_recognition.gestures.poses.model import (
    METHODS,
    Method,
    PoseModel,
    TaughtLayer,
    base_sample,
)
from depth_recognition.h3df.descriptor import H3DF
from depth_recognition.hands.patches import PATCH, moved
from depth_recognition.models.calibration import Progress, calibrate, no_progress, runs
from depth_recognition.models.classifiers import OTHER, unit_rows

LEAST_EXAMPLES = 3
_MOST_ROWS = 20_000
_TOO_ALIKE = 0.8  # cosine of base features beyond which a simulated hand may show a taught shape


def teach(
    patches: Sequence[np.ndarray],
    labels: Sequence[str],
    method: str = "default",
    extend: bool = False,
    either_hand: bool = False,
    progress: Progress = no_progress,
) -> PoseModel:
    """A model of these labels or, with `extend`, of the shipped labels too.

    Keep each recording's patches together and in order: confidences are calibrated by holding out
    runs of them.
    """
    for label, count in Counter(labels).items():
        if count < LEAST_EXAMPLES:
            raise InputError(
                f"{label} has a raised hand in {count} frames; record at least {LEAST_EXAMPLES}"
            )
    names, recipe, base = sorted(set(labels)), METHODS[method], PoseModel.load()
    targets = np.array([names.index(label) for label in labels])
    others = _unlike(patches, targets, base, either_hand)
    targets, patches = np.r_[targets, np.full(len(others), OTHER)], [*patches, *others]
    variations = min(recipe.variations * max(2000 // len(patches), 1), _MOST_ROWS // len(patches))

    def views(index: int) -> Iterator[View]:
        rng = np.random.default_rng(index)
        copies = [
            patches[index],
            *(_varied(patches[index], rng) for _ in range(variations * (targets[index] != OTHER))),
        ]
        return _views(copies + [copy[:, ::-1] for copy in copies if either_hand], recipe, base)

    features = recipe.features().fit(view for index in range(len(patches)) for view in views(index))
    described = [
        [features.vector(view) for view in views(i)]
        for i in progress(range(len(patches)), "describing")
    ]
    rows = np.vstack(described)
    sources = np.repeat(np.arange(len(patches)), [len(one) for one in described])
    named, unvaried = targets[sources], np.diff(sources, prepend=-1) > 0
    folds = runs(targets)[sources]
    calibration = calibrate(recipe.classifier, rows, named, named, folds, unvaried, progress)
    taught = TaughtLayer(method, names, features, recipe.classifier().fit(rows, named), calibration)
    return PoseModel(base.onnx, base.base_labels if extend else [], recipe.descriptor, taught)


def _varied(patch: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The same shape on another hand, or held a little differently."""
    ramp = np.linspace(-PATCH.width / 2, PATCH.width / 2, PATCH.size)
    lean = rng.normal(0, 0.15) * ramp + rng.normal(0, 0.15) * ramp[:, None]
    turned = moved(patch, rng.normal(0, 0.2), rng.uniform(0.87, 1.15), rng.normal(0, 0.004, 3))
    return turned + lean.astype(np.float32)


def _views(patches: Sequence[np.ndarray], recipe: Method, base: PoseModel) -> Iterator[View]:
    h3df = H3DF(recipe.descriptor, PATCH.width)
    for patch in patches:
        learned = base.network.read(patch)[0]
        for orientation, turned in enumerate(h3df.views(patch)):
            yield View(patch, h3df.describe_view(turned), learned, orientation)


def _unlike(
    patches: Sequence[np.ndarray], targets: np.ndarray, base: PoseModel, either_hand: bool
) -> np.ndarray:
    """The base model's sample of hands, less those that may show a taught shape."""

    def judged(hands: Iterable[np.ndarray]) -> list[np.ndarray]:
        return [
            np.vstack(part) for part in zip(*(base.network.read(one) for one in hands), strict=True)
        ]

    sample, sample_labels = base_sample()
    theirs = judged(sample)[0]
    middle, keep = theirs.mean(axis=0), np.ones(len(sample), bool)
    for target in np.unique(targets):
        indices = np.flatnonzero(targets == target)
        taught = [patches[index] for index in indices[:: len(indices) // 50 + 1]]
        own, probabilities = judged(taught + [patch[:, ::-1] for patch in taught if either_hand])
        keep &= (unit_rows(theirs - middle) @ unit_rows(own - middle).T).max(axis=1) < _TOO_ALIKE
        for label, probability in zip(base.base_labels, probabilities.mean(axis=0), strict=False):
            keep &= (sample_labels != label) | (probability < 0.5)
    return sample[keep]
