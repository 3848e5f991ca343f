"""From frames of one hand or one person to the rows of a trace."""

from __future__ import annotations

import math

import numpy as np

from depth_recognition.gestures.movements.body_frame import BodyFrame
from depth_recognition.gestures.movements.pacing import Pacer
from depth_recognition.gestures.movements.traces import Trace
from depth_recognition.hands.hand import Hand
from depth_recognition.sensing.skeleton import JOINT_NAMES, Skeleton

_JOINT_VALUES = 4 * len(JOINT_NAMES)
_NO_SHAPE = np.empty(0, np.float32)


class BodyFollower:
    def __init__(self) -> None:
        self.pacer, self._frame = Pacer(), BodyFrame()

    def add(self, stamp: float, skeleton: Skeleton, shape: np.ndarray = _NO_SHAPE) -> Trace:
        joints = np.column_stack([skeleton.joints, skeleton.confidence])
        rows = self.pacer.rows(stamp, np.concatenate([joints.ravel(), shape]))
        geometry = self._frame.rows(rows[:, :_JOINT_VALUES].reshape(-1, *joints.shape))
        return Trace(geometry, rows[:, _JOINT_VALUES:])


class HandFollower:
    """The path is against the hand's owner whenever there is one, so that walking and a moving
    camera drop out."""

    def __init__(self) -> None:
        self.pacer, self._place = Pacer(), np.zeros(3)
        self.hand: Hand | None = None

    def add(self, stamp: float, hand: Hand, shape: np.ndarray) -> Trace:
        if last := self.hand:
            step = _against_owner(hand) - _against_owner(last)
            owned = hand.track_id == last.track_id and np.isfinite(step).all()
            self._place = self._place + (step if owned else hand.position - last.position)
        self.hand = hand
        rows = self.pacer.rows(stamp, np.concatenate([self._place, shape]))
        return Trace(rows[:, :3], rows[:, 3:])


def _against_owner(hand: Hand) -> np.ndarray:
    """As if the camera had turned to face them."""
    if not hand.skeleton:
        return np.full(3, np.nan)
    chest = hand.skeleton.chest
    turn, (x, y, z) = math.atan2(chest[0], chest[2]), hand.position - chest
    cos, sin = math.cos(turn), math.sin(turn)
    return np.array([cos * x - sin * z, y, sin * x + cos * z])
