"""The shipped actions: a network reads each person's last seconds, and a latch makes events."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from depth_recognition.gestures.gesture import BOTH
from depth_recognition.gestures.movements.body_frame import COLUMNS, POINTS, TRUST, places_in
from depth_recognition.gestures.movements.trajectories import STEP
from depth_recognition.models.network import Network, softmax
from depth_recognition.sensing.skeleton import SIDES

HISTORY = 64  # rows
STOP, COME_HERE = "stop", "come_here"
HELD = (STOP, "raise_hand", "hands_up", "arms_crossed")
_SIDES = (*SIDES, BOTH)
_GOING_ON, _OVER_AFTER = 0.3, 0.3  # an action is over once its chance has been lower for so long
_LINGERING = 0.8  # seconds that an action is still named after its end
_START_ERROR = 0.2
_MAYBE_STOP, _DOUBT_KEPT = 0.05, 0.9  # a chance, and the share of it that lasts to the next row
_AGREEING_ROWS, _CLOSING_ROWS = 3, 5  # a held action needs one more to agree
_PEAK_ODDS = 6.0  # a best row of 0.9 earns 0.6
_HEAD_AND_HANDS = [POINTS.index(name) for name in ("head", "left_hand", "right_hand")]
_HEAD_AND_SHOULDERS = [POINTS.index(name) for name in ("head", "left_shoulder", "right_shoulder")]
_CROSSED, _CLEAR_OF_HEAD = 0.08, 0.25  # metres
_SOMEONE_THERE = 0.25  # those joints' mean confidence; with less, the tracker is guessing


class Detection(NamedTuple):
    """A movement that was recognised in someone's rows."""

    label: str
    confidence: float
    start: float
    end: float
    side: str = ""


class Vocabulary:
    """The network's last score is "other"."""

    def __init__(self, onnx: np.ndarray, labels: list[str]) -> None:
        self.onnx, self.labels, self._network = onnx, labels, Network(onnx)

    def read(self, history: np.ndarray) -> tuple[dict[str, float], str, list[float]]:
        """Each label's chance, the side, and the seconds since the start and since the end."""
        scores, sides, ages = self._network(history)
        probabilities = dict(zip(self.labels, softmax(scores.ravel()).tolist(), strict=False))
        return probabilities, _SIDES[sides.argmax()], ages.ravel().tolist()


def _ruled_out(row: np.ndarray) -> list[str]:
    """The network takes hands at the face for crossed arms, and a scratch for a raised hand."""
    head, left, right = places_in(row)[_HEAD_AND_HANDS].tolist()
    higher = max(left, right, key=lambda hand: hand[1])
    at_head = math.dist(higher, head) < _CLEAR_OF_HEAD
    return ["arms_crossed"] * (right[0] - left[0] < _CROSSED) + ["raise_hand", "hands_up"] * at_head


def _agreed(probabilities: list[float]) -> float:
    """One row alone proves nothing, so it is the least of a few, and at most what their best earns.

    A meant action soon becomes all but certain, whereas a fidget that resembles one hovers.
    """
    best = max(probabilities)
    return min(*probabilities, best / (best + _PEAK_ODDS * (1 - best)))


class VocabularySpotter:
    """One person. An action is reported once it is clear or, if `patient`, once it is over."""

    def __init__(
        self, vocabulary: Vocabulary, threshold: float, patient: Collection[str] = ()
    ) -> None:
        self._vocabulary, self._threshold, self._patient = vocabulary, threshold, patient
        self._history = np.zeros((1, COLUMNS, 1, HISTORY), np.float32)
        self._probabilities: dict[str, float] = {}
        self._label, self._reported, self._active = "", -math.inf, -math.inf
        self._past = deque([self._probabilities], _AGREEING_ROWS + 1)
        self._time = self._doubt = 0.0
        self._withheld: list[Detection] = []
        self.best = Detection("", -1.0, 0.0, 0.0)  # so far, even if too doubtful to report

    def step(self, time: float, row: np.ndarray) -> list[Detection]:
        detection, found = self._read(time, row), []
        self.best = max(self.best, detection, key=lambda one: one.confidence)
        going_on = self._probabilities.get(self._label, 0) >= _GOING_ON
        over = time - self._active > _OVER_AFTER
        # What began before the last report is still that movement, whatever it looks like now.
        fresh = detection.start > max(self._reported - _START_ERROR, self._active - _LINGERING)
        if going_on and not (over and fresh):
            self._active = time
            self._withheld = [
                one._replace(end=max(detection.end, one.end)) for one in self._withheld
            ]
            return []
        another = detection.label != self._label
        begins = (fresh and (over or another)) or (another and detection.label == STOP)
        begins &= detection.confidence >= self._threshold
        if over or begins:
            found, self._withheld = self._withheld, []
        if begins:
            (self._withheld if detection.label in self._patient else found).append(detection)
            self._label, self._reported, self._active = detection.label, time, time
        return found

    def _read(self, time: float, row: np.ndarray) -> Detection:
        """The likeliest action now."""
        self._history[..., :-1], self._history[0, :, 0, -1] = self._history[..., 1:], row
        self._time = time
        self._probabilities, side, (since_start, since_end) = self._vocabulary.read(self._history)
        self._doubt = max(self._probabilities.get(STOP, 0), self._doubt * _DOUBT_KEPT)
        if self._doubt > _MAYBE_STOP:  # a flickering `stop` must never call a robot
            self._probabilities[COME_HERE] = 0.0
        imagined = row[TRUST][_HEAD_AND_SHOULDERS].mean() < _SOMEONE_THERE
        self._past.append(
            {} if imagined else self._probabilities | dict.fromkeys(_ruled_out(row), 0.0)
        )
        past = list(self._past)
        probability, label = max(
            (_agreed([one.get(k, 0) for one in past[-_AGREEING_ROWS - (k in HELD) :]]), k)
            for k in self._probabilities
        )
        end = time - max(since_end, 0)
        return Detection(label, probability, min(time - since_start, end - STEP), end, side)

    def whole(self, rows: np.ndarray) -> list[Detection]:
        found = [one for index, row in enumerate(rows) for one in self.step(index * STEP, row)]
        return found + self.finish()

    def finish(self) -> list[Detection]:
        """The movement stops where it is. That must not pass for holding a pose."""
        row, last = self._history[0, :, 0, -1].copy(), self._time
        found, self._withheld = self._withheld, []
        later = [
            one for n in range(1, _CLOSING_ROWS + 1) for one in self.step(last + n * STEP, row)
        ]
        moving = [one for one in later + self._withheld if one.label not in HELD]
        return found + [one._replace(end=min(one.end, last)) for one in moving]
