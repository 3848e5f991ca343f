"""A model of motions or actions: the shipped vocabulary, a layer taught by some method, or both."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from depth_recognition.errors import InputError
from depth_recognition.gestures.gesture import ACTION, MOTION
from depth_recognition.gestures.movements.body_features import BodyFeatures
from depth_recognition.gestures.movements.body_frame import COLUMNS
from depth_recognition.gestures.movements.hand_features import HAND_H3DF, HandFeatures
from depth_recognition.gestures.movements.trajectories import MovementFeatures, Span, Trajectory
from depth_recognition.gestures.movements.vocabulary import Vocabulary, VocabularySpotter
from depth_recognition.gestures.paper.movements import BagOfPhrases, PartitionedH3DF
from depth_recognition.h3df.descriptor import H3DFSettings
from depth_recognition.h3df.regions import BODY, HAND, JOINTS, Region, region_of
from depth_recognition.models.calibration import confidences, restore, stored
from depth_recognition.models.classifiers import (
    NOTHING,
    Classifier,
    KernelRidge,
    LinearSVM,
    Prediction,
    SparseRepresentation,
    WhitenedKernelRidge,
)
from depth_recognition.models.files import ModelFile


@dataclass(frozen=True)
class Method:
    """One that is `varied` learns from perturbed copies and counter-examples too."""

    region: Region
    features: Callable[[], MovementFeatures]
    classifier: Callable[[], Classifier]
    varied: bool = False


_HAND = Region(HAND, HAND_H3DF)
_SMALL_HAND = Region(HAND, H3DFSettings(size=80, oriented=False))  # a hand is about 50 pixels high
_BODY = Region(BODY, H3DFSettings(size=44, rings=4, sectors=8, oriented=False))
_JOINTS = Region(JOINTS, H3DFSettings(size=24, rings=2, sectors=8, oriented=False))
METHODS = {
    MOTION: {
        "default": Method(_HAND, HandFeatures, partial(KernelRidge, gamma=3.0, ridge=0.1), True),
        "paper": Method(_SMALL_HAND, PartitionedH3DF, SparseRepresentation),
        "paper-svm": Method(_SMALL_HAND, PartitionedH3DF, LinearSVM),
        "paper-even": Method(
            _SMALL_HAND, partial(PartitionedH3DF, even=True), SparseRepresentation
        ),
    },
    ACTION: {
        "default": Method(
            _BODY, BodyFeatures, partial(WhitenedKernelRidge, gamma=2.0, ridge=0.1), True
        ),
        "paper": Method(_JOINTS, BagOfPhrases, SparseRepresentation),
        "paper-svm": Method(_JOINTS, BagOfPhrases, LinearSVM),
    },
}


@dataclass(frozen=True, eq=False)
class TaughtMovements:
    """`limits` has the rows of the shortest and of the longest example, and the least effort."""

    method: str
    labels: list[str]
    region: Region
    features: MovementFeatures
    classifier: Classifier
    calibration: np.ndarray
    limits: np.ndarray

    def classify(self, trajectory: Trajectory, spans: list[Span]) -> tuple[str, float, Span]:
        """The surest label for any of the spans, its confidence, and that span."""
        scores = self.classifier.decision_function(self.features.vectors(trajectory, spans))
        calibrated = confidences(scores, self.calibration)
        best = int(calibrated.argmax())
        return self.labels[scores[best].argmax()], float(calibrated[best]), spans[best]


@dataclass(frozen=True, eq=False)
class MovementModel:
    """`mistaken` lists the vocabulary's labels that some taught example was taken for."""

    task: str
    vocabulary: Vocabulary | None = None
    taught: TaughtMovements | None = None
    mistaken: list[str] = field(default_factory=list)

    @property
    def labels(self) -> list[str]:
        parts = (self.vocabulary, self.taught)
        return list(dict.fromkeys(label for part in parts if part for label in part.labels))

    def judge(self, trajectory: Trajectory | None, threshold: float) -> Prediction:
        """A whole performance, accepted if `threshold` sure. What was taught comes first."""
        if not trajectory:
            return NOTHING
        label, confidence = "", 0.0
        if self.taught:
            label, confidence, _ = self.taught.classify(trajectory, [(0, len(trajectory))])
        if self.vocabulary and confidence < threshold:
            spotter = VocabularySpotter(self.vocabulary, threshold)
            found = spotter.whole(trajectory.geometry) or [spotter.best]
            best = max(found, key=lambda one: one.confidence)
            if not label or best.confidence > confidence:
                label, confidence = best.label, best.confidence
        return Prediction(label, confidence, confidence >= threshold)

    @property
    def header(self) -> dict[str, Any]:
        header: dict[str, Any] = {"mistaken": self.mistaken}
        if self.vocabulary:
            header["base_labels"] = self.vocabulary.labels
        if taught := self.taught:
            header |= {"method": taught.method, "labels": taught.labels}
            header |= {"region": taught.region.name, "descriptor": asdict(taught.region.settings)}
        return header

    def save(self, path: Path | str) -> None:
        arrays = {"network": self.vocabulary.onnx} if self.vocabulary else {}
        if taught := self.taught:
            arrays |= {"calibration": taught.calibration, "limits": taught.limits}
            arrays |= stored(features=taught.features, classifier=taught.classifier)
        ModelFile(self.task, self.header, arrays).save(path)

    @classmethod
    def load(cls, task: str, path: Path | str = "") -> MovementModel:
        """The shipped model if there is no path. It has actions, but no motions."""
        if not path and task != ACTION:
            return cls(task)
        file = ModelFile.named(path, task)
        try:
            header, arrays, vocabulary, taught = file.header, file.arrays, None, None
            if "base_labels" in header:
                vocabulary = Vocabulary(arrays["network"], header["base_labels"])
                VocabularySpotter(vocabulary, 1.0).whole(np.zeros((1, COLUMNS), np.float32))
            if region := region_of(header):
                method = METHODS[task][header["method"]]
                taught = TaughtMovements(
                    header["method"],
                    header["labels"],
                    region,
                    method.features(),
                    method.classifier(),
                    arrays["calibration"],
                    arrays["limits"],
                )
                restore(arrays, features=taught.features, classifier=taught.classifier)
                _prove(task, taught)
            return cls(task, vocabulary, taught, header.get("mistaken", []))
        except Exception as error:  # ONNX Runtime's errors share no other base
            raise InputError(f"{path} is a damaged model ({error!r:.80}); train it again") from None


def _prove(task: str, taught: TaughtMovements) -> None:
    """That the parts fit together."""
    patch, descriptor = taught.region.blank()
    shape = np.tile(taught.features.shape(descriptor, patch), (3, 1))
    geometry = np.zeros((3, COLUMNS if task == ACTION else 3), np.float32)
    taught.classify(Trajectory(geometry, shape), [(0, 3)])
