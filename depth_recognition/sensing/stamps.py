"""Time and ROS stamps, handled in one way, so that live and offline results agree exactly."""

import math
from typing import Any

LONGEST_GAP = 2.0  # seconds between two frames of one stream
JITTER = 0.3  # seconds that a driver may set its clock back by, within one stream
STALL = 0.6  # seconds without frames in which one person might take the place of another
_QUICK_FRAME, _SEARCH_PERIOD = 0.045, 0.085  # seconds
_GRACE, _IDLE_PERIOD = 0.45, 0.22


class Continuity:
    """The one rule for a stream's time: jitter is tolerated, and a real jump starts afresh."""

    def __init__(self) -> None:
        self.latest, self.went_back = -math.inf, False

    def steady(self, stamp: float) -> float:
        """The stamp, or the latest so far if this one is only a little early."""
        self.went_back = stamp < self.latest - JITTER
        self.latest = stamp if self.went_back else max(stamp, self.latest)
        return self.latest

    def breaks_at(self, stamp: float) -> bool:
        """Whether time has jumped: back, or a long way on."""
        last = self.latest
        return self.steady(stamp) - last > LONGEST_GAP or self.went_back


class SearchSchedule:
    """Above 22 frames a second, newcomers are sought in every third frame or so.

    In an empty view it is every seventh, but for a moment after anything was seen.
    """

    def __init__(self) -> None:
        self._time = Continuity()
        self._searched = self._occupied = -math.inf

    def is_due(self, stamp: float, empty: bool, urgent: bool = False) -> bool:
        last = self._time.latest
        if self._time.breaks_at(stamp) or not empty:
            self._occupied = stamp
        period = _IDLE_PERIOD if stamp - self._occupied > _GRACE else _SEARCH_PERIOD
        if urgent or not 0 < stamp - last < _QUICK_FRAME or stamp - self._searched >= period:
            self._searched = stamp
            return True
        return False


def split_stamp(seconds: float) -> tuple[int, int]:
    whole = int(seconds // 1)
    carry, nanoseconds = divmod(round((seconds - whole) * 1e9), 1_000_000_000)
    return whole + carry, nanoseconds


def join_stamp(seconds: int, nanoseconds: int) -> float:
    return seconds + nanoseconds / 1e9


def header_seconds(header: Any) -> float:
    return join_stamp(header.stamp.sec, header.stamp.nanosec)
