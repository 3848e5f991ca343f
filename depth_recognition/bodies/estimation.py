"""People in a single frame: one network finds trunks, and another reads the joints around each."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from depth_recognition.bodies.inputs import (
    BODY_WINDOW,
    Trunk,
    body_input,
    onto_surface,
    trunks_in,
)
from depth_recognition.bodies.snapping import snap_hands
from depth_recognition.models.files import shipped_network
from depth_recognition.models.network import Network, sigmoid, softmax
from depth_recognition.sensing.frames import BLANK, DepthFrame
from depth_recognition.sensing.sampling import from_window
from depth_recognition.sensing.skeleton import EXAMPLE, Silhouette, Skeleton
from depth_recognition.sensing.transforms import UPRIGHT, roll_of, rolled

_LEAST_LOGIT = -1.0
_SURE = 0.5


class Estimate(NamedTuple):
    joints: np.ndarray
    confidence: np.ndarray
    presence: float
    postures: np.ndarray
    silhouette: Silhouette | None = None


class BodyEstimator:
    """Its methods take a frame's `coarse` view, and `down`: gravity in the optical frame."""

    @cached_property
    def _regressor(self) -> Network:
        return Network(shipped_network("joint_regressor"))

    @cached_property
    def _detector(self) -> Network:
        """Those who are told where to look never load it."""
        return Network(shipped_network("person_detector"))

    def warm_up(self) -> None:
        """Load what `estimate` needs."""
        self.estimate(BLANK, [onto_surface(BLANK, np.ones(3))], UPRIGHT.down)
        snap_hands(BLANK, EXAMPLE.joints, EXAMPLE.confidence)

    def find_trunks(self, coarse: DepthFrame, down: np.ndarray) -> list[Trunk]:
        """The surest first."""
        return trunks_in(coarse, down, self._detector, _LEAST_LOGIT)

    def estimate(
        self, coarse: DepthFrame, centres: Sequence[np.ndarray], down: np.ndarray
    ) -> list[Estimate]:
        """The person at each centre."""
        if not centres:
            return []
        roll = roll_of(down)
        windows = np.array([BODY_WINDOW.sample(coarse, centre, roll) for centre in centres])
        joints, trust, presence, posture, *masks = self._regressor(body_input(windows))
        mask = masks[0] if masks else np.ones((len(centres), 48, 48), np.float32)
        trust, presence, posture = sigmoid(trust).astype(float), sigmoid(presence), softmax(posture)
        return [
            Estimate(
                snap_hands(coarse, from_window(joints[i].astype(float), centre, roll), trust[i]),
                trust[i],
                float(presence[i]),
                posture[i],
                Silhouette(mask[i], centre, roll),
            )
            for i, centre in enumerate(centres)
        ]

    def reread(self, coarse: DepthFrame, skeleton: Skeleton) -> Estimate | None:
        """Whoever is where another tracker's skeleton is."""
        if not (centre := skeleton.trunk)[2] > 0.3:
            return None
        down = rolled(coarse.roll).down
        (estimate,) = self.estimate(coarse, [onto_surface(coarse, centre)], down)
        doubtful = min(estimate.presence, estimate.confidence[:4].mean()) < _SURE
        if doubtful and (trunks := self.find_trunks(coarse, down)):
            nearest = min(trunks, key=lambda trunk: math.dist(trunk.centre, centre))
            (estimate,) = self.estimate(coarse, [nearest.centre], down)
        return estimate if estimate.presence >= _SURE else None
