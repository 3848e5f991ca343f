"""The shipped actions: a network reads each person's last seconds, and a latch makes events."""

from __future__ import annotations

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from depth_recognition.gestures.gesture import BOTH
from depth_recognition.gestures.movements.body_frame import COLUMNS
from depth_recognition.gestures.movements.pacing import STEP
from depth_recognition.models.network import Network, softmax
from depth_recognition.sensing.skeleton import SIDES

HISTORY = 64  # rows
STOP = "stop"
HELD = (STOP, "raise_hand", "hands_up", "arms_crossed")
_SIDES = (*SIDES, BOTH)
_GOING_ON, _OVER_AFTER = 0.3, 0.3  # an action is over once its chance has been lower for so long
_LINGERING = 0.8  # seconds that an action is still named after its end
_CLOSING_ROWS = 5


class Sighting(NamedTuple):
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

    def read(self, history: np.ndarray) -> tuple[np.ndarray, str, list[float]]:
        """Each label's chance, the side, and the seconds since the start and since the end."""
        scores, sides, ages = self._network(history)
        return softmax(scores.ravel())[:-1], _SIDES[sides.argmax()], ages.ravel().tolist()


class VocabularySpotter:
    """One person. An action is reported once it is clear or, if `patient`, once it is over."""

    def __init__(self, vocabulary: Vocabulary, least: float, patient: Collection[str] = ()) -> None:
        self._vocabulary, self._least, self._patient = vocabulary, least, patient
        self._history = np.zeros((1, COLUMNS, 1, HISTORY), np.float32)
        self._chances = np.zeros(len(vocabulary.labels))
        self._label, self._reported, self._active = -1, -math.inf, -math.inf
        self._withheld: list[Sighting] = []
        self.best = Sighting(
            "", -1.0, 0.0, 0.0
        )  # the likeliest so far, even if too doubtful to report

    def step(self, time: float, row: np.ndarray) -> list[Sighting]:
        self._history[..., :-1], self._history[0, :, 0, -1] = self._history[..., 1:], row
        self._time, before = time, self._chances
        self._chances, side, (since_start, since_end) = self._vocabulary.read(self._history)
        chances = np.minimum(before, self._chances)  # one row alone proves nothing
        index, found = int(chances.argmax()), []
        end = time - max(since_end, 0)
        start, label = min(time - since_start, end - STEP), self._vocabulary.labels[index]
        sighting = Sighting(label, float(chances[index]), start, end, side)
        if sighting.confidence > self.best.confidence:
            self.best = sighting
        going_on = self._label >= 0 and self._chances[self._label] >= _GOING_ON
        if going_on and time - self._active <= _OVER_AFTER:
            self._active = time
            self._withheld = [one._replace(end=max(end, one.end)) for one in self._withheld]
        elif time - self._active > _OVER_AFTER or index != self._label:
            if time - self._active > _OVER_AFTER:
                found, self._withheld = self._withheld, []
            # What began before the last report is still that movement, whatever it looks like now.
            fresh = start > max(self._reported - 0.2, self._active - _LINGERING)
            if sighting.confidence >= self._least and (
                fresh or (label == STOP and index != self._label)
            ):
                found, self._withheld = found + self._withheld, []
                (self._withheld if label in self._patient else found).append(sighting)
                self._label, self._reported, self._active = index, time, time
            elif going_on and not fresh:
                self._active = time
        return found

    def whole(self, rows: np.ndarray) -> list[Sighting]:
        found = [one for index, row in enumerate(rows) for one in self.step(index * STEP, row)]
        return found + self.finish()

    def finish(self) -> list[Sighting]:
        """The movement stops where it is. That must not pass for holding a pose."""
        found, row = [], self._history[0, :, 0, -1].copy()
        if row.any():
            last = self._time
            for count in range(1, _CLOSING_ROWS + 1):
                sightings = self.step(last + count * STEP, row)
                found += [
                    one._replace(end=min(one.end, last))
                    for one in sightings
                    if one.label not in HELD or one.label in self._patient
                ]
        return found + self._withheld
