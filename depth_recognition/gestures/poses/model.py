"""A pose model: the base network, trained in simulation, and a layer that users teach."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict, dataclass
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np

from depth_recognition.errors import InputError
from depth_recognition.gestures.gesture import POSE
from depth_recognition.gestures.paper.poses import DenseFeatures, HogFeatures
from depth_recognition.gestures.poses.features import Features, FusedFeatures, View, pose_network
from depth_recognition.h3df.descriptor import H3DFSettings
from depth_recognition.h3df.regions import HAND, Region
from depth_recognition.hands.patches import PATCH, unpacked
from depth_recognition.models.calibration import confidences, restore, stored
from depth_recognition.models.classifiers import (
    Classifier,
    KernelRidge,
    LinearSVM,
    SparseRepresentation,
)
from depth_recognition.models.files import ModelFile


@dataclass(frozen=True)
class Method:
    """`variations` is how many perturbed copies of each example it learns from."""

    descriptor: H3DFSettings
    features: Callable[[], Features]
    classifier: Callable[[], Classifier]
    variations: int = 0


METHODS = {
    "default": Method(H3DFSettings(size=PATCH.size, oriented=False), FusedFeatures, KernelRidge, 4),
    "paper": Method(H3DFSettings(), Features, SparseRepresentation),
    "paper-svm": Method(H3DFSettings(), Features, LinearSVM),
    "paper-dense": Method(H3DFSettings(rings=2, sectors=8, dense=True), DenseFeatures, LinearSVM),
    "paper-hog": Method(H3DFSettings(), HogFeatures, LinearSVM),
}


@dataclass(frozen=True, eq=False)
class TaughtLayer:
    method: str
    labels: list[str]
    features: Features
    classifier: Classifier
    calibration: np.ndarray

    def classify(self, view: View) -> tuple[str, float]:
        scores = self.classifier.decision_function(self.features.vector(view)[None])
        return self.labels[scores.argmax()], float(confidences(scores, self.calibration)[0])


class PoseModel:
    """A taught model holds its own copy of the network, so it outlives changes to the shipped one.

    `base_labels` name the network's scores; the last score is "other". They are empty in a model
    that knows only what it was taught.
    """

    def __init__(
        self,
        onnx: np.ndarray,
        base_labels: list[str],
        descriptor: H3DFSettings,
        taught: TaughtLayer | None = None,
    ) -> None:
        self.onnx, self.base_labels, self.descriptor, self.taught = (
            onnx,
            base_labels,
            descriptor,
            taught,
        )
        self.network = pose_network(onnx)

    @property
    def labels(self) -> list[str]:
        return list(dict.fromkeys(self.base_labels + (self.taught.labels if self.taught else [])))

    def classify(self, patch: np.ndarray, descriptor: np.ndarray) -> tuple[str, float]:
        """The best label, and the chance that it is what the hand shows."""
        features, probabilities = self.network.read(patch)
        answer = max(
            zip(self.base_labels, probabilities.tolist(), strict=False),
            key=itemgetter(1),
            default=("", 0.0),
        )
        if not self.taught:
            return answer
        return preferred(self.taught.classify(View(patch, descriptor, features)), answer)

    def save(self, path: Path | str) -> None:
        self.to_file().save(path)

    @property
    def header(self) -> dict[str, Any]:
        header = {"base_labels": self.base_labels, "descriptor": asdict(self.descriptor)}
        taught = self.taught
        return header | ({"method": taught.method, "labels": taught.labels} if taught else {})

    def to_file(self) -> ModelFile:
        arrays = {"network": self.onnx}
        if taught := self.taught:
            arrays["calibration"] = taught.calibration
            arrays |= stored(features=taught.features, classifier=taught.classifier)
        return ModelFile(POSE, self.header, arrays)

    @classmethod
    def load(cls, path: Path | str = "") -> PoseModel:
        """The shipped model if there is no path."""
        file = ModelFile.named(path, POSE)
        try:
            header, taught = file.header, None
            if "method" in header:
                method = METHODS[header["method"]]
                parts: dict[str, Any] = {
                    "features": method.features(),
                    "classifier": method.classifier(),
                }
                restore(file.arrays, **parts)
                taught = TaughtLayer(
                    header["method"],
                    header["labels"],
                    **parts,
                    calibration=file.arrays["calibration"],
                )
            model = cls(
                file.arrays["network"],
                header["base_labels"],
                H3DFSettings(**header["descriptor"]),
                taught,
            )
            # Proves that the parts fit together.
            model.classify(*Region(HAND, model.descriptor).blank())
        except Exception as error:  # ONNX Runtime's errors share no other base
            raise InputError(f"{path} is a damaged model ({error!r:.80}); train it again") from None
        return model


def base_sample() -> tuple[np.ndarray, np.ndarray]:
    """The shipped model's simulated patches, and their labels: some of each, and of "other"."""
    arrays = ModelFile.shipped(POSE).arrays
    return unpacked(arrays["sample_patches"]), arrays["sample_labels"]


def preferred(taught: tuple[str, float], earlier: tuple[str, float]) -> tuple[str, float]:
    """What was taught comes first: an earlier label gets only the belief that is left over."""
    if taught[0] == earlier[0]:
        return max(taught, earlier)
    left_over = earlier[1] * (1 - taught[1])
    return (earlier[0], left_over) if left_over > taught[1] else taught
