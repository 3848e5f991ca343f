"""From a prediction in every frame to one event for each pose that someone holds."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from depth_recognition.gestures.gesture import POINT, Gesture
from depth_recognition.hands.hand import Hand
from depth_recognition.models.classifiers import Prediction, unit_rows
from depth_recognition.sensing.stamps import Continuity
from depth_recognition.settings import Settings, setting

LOWERED, HAND_LOST, CAMERA_LOST = "lowered", "hand_lost", "camera_lost"
_AGREEMENT = 0.75
_SUSTAINING = 0.25  # a held pose outlasts a dip in confidence down to this
_MOST_SAMPLES, _ENOUGH_TO_AVERAGE = 600, 7
_ROUNDING = 1e-3


@dataclass(frozen=True)
class SpottingSettings(Settings):
    hold: float = setting(0.25, "Seconds that a pose must be held.", (0.0, 5.0))
    max_drift: float = setting(0.035, "Metres that a still hand may move meanwhile.", (0.0, 1.0))
    release_after: float = setting(0.4, "Seconds without the pose that release it.", (0.0, 5.0))


class _Sample(NamedTuple):
    stamp: float
    hand: Hand
    label: str | None
    confidence: float


class _HandState:
    """One hand's recent past, and the pose that it holds."""

    def __init__(self, settings: SpottingSettings, stamp: float) -> None:
        self.settings, self.last_seen = settings, stamp
        self.samples: deque[_Sample] = deque(maxlen=_MOST_SAMPLES)
        self.held: Gesture | None = None

    def see(self, stamp: float, hand: Hand, prediction: Prediction) -> list[Gesture]:
        self.last_seen, (label, confidence, accepted) = stamp, prediction
        sustained = self.held and label == self.held.label and confidence >= _SUSTAINING
        return self._take(
            _Sample(stamp, hand, label if accepted or sustained else None, confidence)
        )

    def overlook(self, stamp: float) -> None:
        """A frame without the hand counts against a new pose, like one with another shape."""
        if not self.held:
            self._take(self.samples[-1]._replace(stamp=stamp, label=None))

    def _take(self, sample: _Sample) -> list[Gesture]:
        samples, hold = self.samples, self.settings.hold - _ROUNDING
        samples.append(sample)
        while len(samples) > 1 and sample.stamp - samples[1].stamp >= hold:
            samples.popleft()
        if self.held and sample.label == self.held.label:
            self.held = replace(self.held, end=sample.stamp, position=sample.hand.position)
            return []
        agreeing = [one for one in samples if one.label == sample.label]
        if (
            sample.label is None
            or sample.stamp - agreeing[0].stamp < hold
            or len(agreeing) < _AGREEMENT * len(samples)
            or not self._still()
        ):
            return []
        events, hand = self.release(LOWERED), sample.hand
        confidence = sum(one.confidence for one in agreeing) / len(agreeing)
        self.held = Gesture(
            sample.label,
            confidence,
            agreeing[0].stamp,
            sample.stamp,
            hand.position,
            hand.side,
            hand.track_id,
        )
        if sample.label == POINT:
            direction = np.median([one.hand.direction for one in agreeing], axis=0)
            self.held = replace(self.held, direction=unit_rows(direction))
        return [*events, self.held]

    def expire(self, stamp: float) -> list[Gesture]:
        if not self.held or stamp - self.held.end <= self.settings.release_after + _ROUNDING:
            return []
        went_on = self.last_seen > self.held.end or not self._still()
        return self.release(LOWERED if went_on else HAND_LOST)

    def release(self, reason: str) -> list[Gesture]:
        held, self.held = self.held, None
        return [replace(held, release_reason=reason)] if held else []

    def _still(self) -> bool:
        """Still in the image, or still against its owner when they or the robot are moving."""
        path = np.array([one.hand.position for one in self.samples])
        paths = [path]
        owners = [one.hand.skeleton for one in self.samples if one.hand.skeleton]
        if len(owners) == len(path):
            paths.append(path - [owner["neck"] for owner in owners])
        return any(_drift(one) <= self.settings.max_drift for one in paths)


def _drift(path: np.ndarray) -> float:
    """With enough frames, neighbours are averaged, so that a sensor's jitter is not movement."""
    if (count := len(path)) >= _ENOUGH_TO_AVERAGE:
        path = (path[:-2] + path[1:-1] + path[2:]) / 3 * (count - 1) / (count - 3)
    return float(np.linalg.norm(np.ptp(path, axis=0)))


class PoseSpotter:
    def __init__(self, settings: SpottingSettings | None = None) -> None:
        self.settings = settings or SpottingSettings()
        self._states: dict[int, _HandState] = {}
        self._time = Continuity()

    def update(
        self, stamp: float, hands: Sequence[Hand], predictions: Sequence[Prediction]
    ) -> list[Gesture]:
        """Take one frame's hands, with a prediction for each."""
        events = self.finish() if self._time.breaks_at(stamp) else []
        for hand, prediction in zip(hands, predictions, strict=True):
            if hand.id not in self._states:
                self._states[hand.id] = _HandState(self.settings, stamp)
            events += self._states[hand.id].see(stamp, hand, prediction)
        seen = {hand.id for hand in hands}
        for hand_id, state in list(self._states.items()):
            events += state.expire(stamp)
            if hand_id not in seen:
                state.overlook(stamp)
            if not state.held and stamp - state.last_seen > self.settings.release_after:
                del self._states[hand_id]
        return events

    def tune(self, settings: SpottingSettings) -> None:
        self.settings = settings
        for state in self._states.values():
            state.settings = settings

    def finish(self) -> list[Gesture]:
        """Release every pose, because the frames have stopped."""
        states, self._states = self._states.values(), {}
        return [event for state in states for event in state.release(CAMERA_LOST)]
