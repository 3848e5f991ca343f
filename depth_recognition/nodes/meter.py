"""How fast frames come, how late they are, and how many never came."""

from __future__ import annotations

import statistics
import time
from collections import deque

from depth_recognition.sensing.stamps import LONGEST_GAP

_LONGEST_LATENCY = 10.0  # beyond it, the stamps are from another clock
_MANY_DROPS, _BUSY = 0.1, 0.7


class Meter:
    def __init__(self) -> None:
        self.frames = self.dropped = 0
        self.stamp = self.busy = 0.0
        self._gaps: deque[float] = deque(maxlen=60)
        self._usual_gap = 0.0
        self._latencies: deque[float] = deque(maxlen=200)
        self._reported = time.monotonic(), 0, 0

    def count(self, stamp: float) -> None:
        """Drops are read from gaps in the stamps, against the shortest usual gap."""
        gap, self.stamp = stamp - self.stamp, stamp
        if self.frames and 0 < gap < LONGEST_GAP:
            self._gaps.append(gap)
            if len(self._gaps) > 4 and (not self._usual_gap or self.frames % 10 == 0):
                self._usual_gap = sorted(self._gaps)[len(self._gaps) // 5]
            if self._usual_gap:
                self.dropped += max(round(gap / self._usual_gap) - 1, 0)
        self.frames += 1

    def finished_at(self, now: float) -> None:
        if 0 <= now - self.stamp < _LONGEST_LATENCY:
            self._latencies.append(now - self.stamp)

    def report(self) -> tuple[dict[str, str], str]:
        """Figures since the last report, and what is wrong with them, if anything."""
        (then, frames, dropped), now = self._reported, time.monotonic()
        frames, dropped = self.frames - frames, self.dropped - dropped
        latency = f"{1000 * statistics.median(self._latencies):.1f}" if self._latencies else ""
        figures = {
            "frames": str(self.frames),
            "dropped": str(self.dropped),
            "rate_hz": f"{frames / (now - then):.1f}",
            "latency_ms": latency,
            "processing_ms": f"{1000 * self.busy / frames:.2f}" if frames else "",
        }
        fault = ""
        if dropped > max(_MANY_DROPS * frames, 2):
            slow = self.busy > _BUSY * (now - then)
            cause = "this node is too slow" if slow else "they never reached this node"
            fault = f"{dropped} of {dropped + frames} frames were dropped: {cause}"
        self._reported, self.busy = (now, self.frames, self.dropped), 0.0
        self._latencies.clear()
        return figures, fault
