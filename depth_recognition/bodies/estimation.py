"""People in a single frame: one network finds trunks, and another reads the joints around each."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from depth_recognition.bodies.inputs import (
    BODY_WINDOW,
    DETECTOR_STRIDE,
    body_input,
    detector_input,
    onto_surface,
)
from depth_recognition.bodies.snapping import snap_hands
from depth_recognition.models.files import shipped_network
from depth_recognition.models.network import Network, sigmoid, softmax
from depth_recognition.sensing.frames import BLANK, DepthFrame
from depth_recognition.sensing.placement import UPRIGHT, roll_of
from depth_recognition.sensing.sampling import from_window
from depth_recognition.sensing.skeleton import EXAMPLE

_LEAST_LOGIT = -1.0
_SAME_TRUNK = 0.27


class Trunk(NamedTuple):
    centre: np.ndarray
    confidence: float


class Estimate(NamedTuple):
    joints: np.ndarray
    confidence: np.ndarray
    presence: float
    postures: np.ndarray


class BodyEstimator:
    """Both methods take a `coarse_view`, and `down`: gravity in the optical frame."""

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
        turns = round(roll_of(down) / (math.pi / 2)) % 4
        upright = np.ascontiguousarray(np.rot90(coarse.depth, turns))
        cells = self._detector(detector_input(DepthFrame(upright, coarse.intrinsics).depth)[None])[
            0
        ][0]
        rows, columns = np.nonzero(cells[0] > _LEAST_LOGIT)
        logits, across, below, log_depth = cells[:, rows, columns].astype(float)
        u, v = (DETECTOR_STRIDE * (cell + 0.5) - 0.5 for cell in (columns + across, rows + below))
        height, width = upright.shape
        for _ in range(turns):
            u, v, height, width = height - 1 - v, u, width, height
        pixels = np.column_stack([u, v])
        votes, weights = coarse.intrinsics.unproject(pixels, np.exp(log_depth)), sigmoid(logits)
        trunks = []
        while weights.any():
            best = weights.argmax()
            # Votes agree on direction far better than on depth.
            sideways = np.hypot(*(pixels - pixels[best]).T) * votes[best, 2] / coarse.intrinsics.fx
            agreeing = weights * (
                np.hypot(sideways, 0.4 * (votes[:, 2] - votes[best, 2])) < _SAME_TRUNK
            )
            trunks.append(
                Trunk(onto_surface(coarse, agreeing @ votes / agreeing.sum()), float(weights[best]))
            )
            weights = weights - agreeing
        return trunks

    def estimate(
        self, coarse: DepthFrame, centres: Sequence[np.ndarray], down: np.ndarray
    ) -> list[Estimate]:
        """The person at each centre."""
        if not centres:
            return []
        roll = roll_of(down)
        windows = np.array([BODY_WINDOW.sample(coarse, centre, roll) for centre in centres])
        joints, trust, presence, posture = self._regressor(body_input(windows))
        trust, presence, posture = sigmoid(trust).astype(float), sigmoid(presence), softmax(posture)
        return [
            Estimate(
                snap_hands(coarse, from_window(joints[i].astype(float), centre, roll), trust[i]),
                trust[i],
                float(presence[i]),
                posture[i],
            )
            for i, centre in enumerate(centres)
        ]
