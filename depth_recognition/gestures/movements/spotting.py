"""Finding taught movements in an endless trajectory.

Whenever a movement slackens, it is classified from each of the pauses that it could have begun at.
The surest answer is reported once it has stopped improving.
"""

from __future__ import annotations

import math

import numpy as np

from depth_recognition.gestures.movements.model import TaughtMovements
from depth_recognition.gestures.movements.trajectories import (
    RATE,
    STEP,
    Span,
    Trajectory,
    busy_span,
    smoothed,
)
from depth_recognition.gestures.movements.vocabulary import Detection

_ROWS_A_LOOK = 2
_SHORTER, _LONGER, _WEAKER = 0.6, 1.5, 0.5  # how far a performance may stray from the examples
_STARTS = 5
_RECENT_ROWS = 3
# Shares of a movement's greatest effort: when to look, where it may begin, and when it is over.
_SLACK, _PAUSE, _OVER = 0.45, 0.6, 0.4
_SETTLING, _LONGEST_WAIT = 0.18, 1.0  # seconds after its end, once over and at the latest
_GOES_ON = 0.6  # a movement repeated within this many seconds is one performance


class TaughtSpotter:
    """One hand, or one person. It keeps no more rows than the longest movement could need."""

    def __init__(self, taught: TaughtMovements, threshold: float) -> None:
        self._taught, self._threshold = taught, threshold
        shortest, longest, effort = taught.limits.tolist()
        self._shortest, self._least_effort = max(_SHORTER * shortest, 3), _WEAKER * effort
        self._kept, self._unseen, self._vigour = int(_LONGER * longest + RATE / 2), 0, 0.0
        self._parts: list[Trajectory] = []
        self._time = self._improved = -math.inf
        self._pending: Detection | None = None
        self._last = Detection("", 0.0, -math.inf, -math.inf)

    def add(self, time: float, rows: Trajectory) -> list[Detection]:
        """`time` is that of the last of the rows."""
        if len(rows):
            self._parts.append(rows)
            self._time, self._unseen = time, self._unseen + len(rows)
        return self._look(closing=False) if self._unseen >= _ROWS_A_LOOK else []

    def finish(self) -> list[Detection]:
        """The movement ends here, since its hand or its person is gone."""
        return self._look(closing=True) if self._parts else []

    def _look(self, closing: bool) -> list[Detection]:
        trajectory = Trajectory.joined(self._parts)[-self._kept :]
        self._parts, self._unseen = [trajectory], 0
        effort = smoothed(self._taught.features.effort(trajectory), 1.0)
        now = effort[-_RECENT_ROWS:].mean()
        slack = closing or now < _SLACK * effort[-int(1.5 * RATE) :].max()
        if slack and (spans := self._spans(effort, closing)):
            self._consider(trajectory, effort, spans)
        if not (found := self._pending):
            return []
        waited = self._time - self._improved
        quiet = now < _OVER * self._vigour
        if not (closing or waited > _LONGEST_WAIT or (quiet and waited >= _SETTLING)):
            return []
        self._pending, last, self._last = None, self._last, found
        goes_on = found.label == last.label and found.start - last.end < _GOES_ON
        return [] if goes_on else [found]

    def _spans(self, effort: np.ndarray, closing: bool) -> list[Span]:
        """From the deepest pause in each band of lengths, since the last event, to now."""
        count = len(effort)
        longest = min(count, (self._time - self._last.end) * RATE + 2)
        if longest < self._shortest:
            return []
        edges = count - np.geomspace(longest, self._shortest, _STARTS + 1).astype(int)
        spans = []
        for low, high in zip(edges[:-1], edges[1:] + 1, strict=True):
            first = int(low + effort[low:high].argmin())
            since = effort[first:]
            paused = since[0] < _PAUSE * since.max()
            if not paused and low == 0 and count < self._kept:
                first, paused = 0, True  # it was moving when it came into view
            if paused and since.sum() >= self._least_effort and (first, count) not in spans:
                spans.append((first, count))
        return spans

    def _consider(self, trajectory: Trajectory, effort: np.ndarray, spans: list[Span]) -> None:
        skipped = spans[0][0]
        label, confidence, (first, _) = self._taught.classify(
            trajectory[skipped:], [(first - skipped, last - skipped) for first, last in spans]
        )
        if confidence < max(self._threshold, self._pending.confidence if self._pending else 0):
            return
        effort = effort[skipped + first :]
        start, end = (
            self._time + (np.array(busy_span(effort)) - (len(effort) - 1, len(effort))) * STEP
        )
        if not self._pending or label != self._pending.label or end > self._pending.end + 2 * STEP:
            self._improved = end
        side = self._taught.features.side(trajectory[skipped + first :])
        self._pending = Detection(label, confidence, float(start), float(end), side)
        self._vigour = effort.max()
