"""The ways to learn movements: each is a region's H3DF, features made from it, and a classifier."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from depth_recognition.gestures.classifiers import (
    Classifier,
    KernelRidge,
    LinearSVM,
    SparseRepresentation,
)
from depth_recognition.gestures.gesture import ACTION, MOTION
from depth_recognition.gestures.movements.body_features import BodyFeatures
from depth_recognition.gestures.movements.hand_features import HAND_H3DF, HandFeatures
from depth_recognition.gestures.movements.partition import PartitionedH3DF
from depth_recognition.gestures.movements.phrases import BagOfPhrases
from depth_recognition.gestures.movements.traces import MovementFeatures
from depth_recognition.gestures.movements.whitening import WhitenedKernelRidge
from depth_recognition.h3df.descriptor import H3DFSettings
from depth_recognition.h3df.regions import BODY, HAND, JOINTS, Region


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
