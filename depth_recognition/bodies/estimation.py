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
    body_roll,
    onto_surface,
    trunks_in,
)
from depth_recognition.bodies.snapping import snap_hands
from depth_recognition.models.files import shipped_network
from depth_recognition.models.network import Network, sigmoid, softmax
from depth_recognition.sensing.frames import BLANK, DepthFrame
from depth_recognition.sensing.sampling import from_window
from depth_recognition.sensing.skeleton import EXAMPLE, LYING, Silhouette, Skeleton
from depth_recognition.sensing.transforms import UPRIGHT, roll_of, rolled

_LEAST_LOGIT = -2.0
_SURE, _MAY_BE_THERE = 0.5, 0.05
_MAY_BE_LYING, _TURNED_ENOUGH = 0.3, 0.35  # a probability, and radians
_ON_THE_SIDE = math.radians(65)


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
        self,
        coarse: DepthFrame,
        centres: Sequence[np.ndarray],
        down: np.ndarray,
        rolls: Sequence[float | None] = (),
    ) -> list[Estimate]:
        """The person at each centre. `rolls` has the last window's for those who were lying."""
        level, rolls = roll_of(down), rolls or [None] * len(centres)
        first = self._read(coarse, centres, [level if roll is None else roll for roll in rolls])
        return [_with_gravity(self._turned_upright(coarse, one), level) for one in first]

    def _turned_upright(self, coarse: DepthFrame, first: Estimate) -> Estimate:
        """Someone lying is read best in a window that is turned with them, head at the top."""
        if (
            first.postures[LYING] < _MAY_BE_LYING
            or first.presence < _MAY_BE_THERE
            or not first.silhouette
        ):
            return first
        _, centre, used = first.silhouette
        roll = body_roll(first.joints)
        if abs(math.remainder(roll - used, math.tau)) < _TURNED_ENOUGH:
            return first
        # The head may have been taken for the feet.
        turned = self._read(coarse, [centre] * 2, [roll, roll + math.pi])
        return max([first, *turned], key=lambda one: one.presence * one.confidence.mean())

    def _read(
        self, coarse: DepthFrame, centres: Sequence[np.ndarray], rolls: Sequence[float]
    ) -> list[Estimate]:
        if not centres:
            return []
        views = list(zip(centres, rolls, strict=True))
        windows = np.array([BODY_WINDOW.sample(coarse, *view) for view in views])
        joints, trust, presence, posture, mask = self._regressor(body_input(windows))
        trust, presence, posture = sigmoid(trust).astype(float), sigmoid(presence), softmax(posture)
        return [
            Estimate(
                snap_hands(coarse, from_window(joints[i].astype(float), *view), trust[i]),
                trust[i],
                float(presence[i]),
                posture[i],
                Silhouette(mask[i], *view),
            )
            for i, view in enumerate(views)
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


def _with_gravity(estimate: Estimate, level: float) -> Estimate:
    """In a window that is turned with them, someone who lies can pass for standing."""
    turn = estimate.silhouette.roll - level if estimate.silhouette else 0.0
    if abs(math.remainder(turn, math.tau)) < _ON_THE_SIDE:
        return estimate
    return estimate._replace(postures=np.eye(len(estimate.postures))[LYING])
