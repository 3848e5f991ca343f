"""What every stage's node shares: queues, the watchdog, error reports, status and diagnostics."""

from __future__ import annotations

import math
import statistics
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.clock import Clock, ClockType
from rclpy.qos import DurabilityPolicy, QoSProfile

from depth_recognition.checking.doubts import Doubt
from depth_recognition.errors import InputError
from depth_recognition.msg import Status
from depth_recognition.nodes.base.configured import ConfiguredNode
from depth_recognition.sensing.stamps import LONGEST_GAP, Continuity
from depth_recognition.settings import Settings, setting

_LONGEST_LATENCY = 10.0  # beyond it, the stamps are from another clock
_MANY_DROPS, _BUSY = 0.1, 0.7
# A reader that connects a moment late still gets the newest frame.
LATEST = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
# A light stage rides out a pause, such as loading a model, and then drops the oldest.
RECENT = QoSProfile(depth=5, durability=DurabilityPolicy.TRANSIENT_LOCAL)
EVENTS_KEPT = 100
WATCHDOG_PERIOD = 0.25
OWN_STATUS = "_status"  # under each node's name
_STALLED = 0.5  # seconds without a frame
_TICKS_A_REPORT, _FRAMES_A_SAMPLE = 4, 3
_ERROR_PERIOD, _WARNING_PERIOD = 5.0, 15.0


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


@dataclass(frozen=True)
class SilenceSettings(Settings):
    patience: float = setting(3.0, "Seconds without input before a node logs that.", (0.0, 1e9))


@dataclass(frozen=True)
class WatchdogSettings(Settings):
    camera_timeout: float = setting(
        1.0, "Wall-clock seconds without frames that end the stream.", (0.25, 1e9)
    )


class StageNode(ConfiguredNode):
    """Turns bad input, and no input, into a throttled log line and a diagnostic."""

    survives: type[Exception] = InputError

    def __init__(self, name: str, **options: Any) -> None:
        super().__init__(name, **options)
        self.meter, self.silent_ticks, self._ticks, self._problem = Meter(), 0, 0, ""
        self.patience = self.read_settings(SilenceSettings).patience
        self._warned: dict[str, float] = {}
        self.inputs: list[Callable[[], str]] = []  # each says what it awaits and what it sees
        self.faults: list[Callable[[], str]] = []  # each says what stays wrong, if anything
        self.on_start: list[Callable[[], None]] = []  # once every node of the process is made
        self.on_stop: list[Callable[[], None]] = []
        self.time, self._frame_at, self._waiting = Continuity(), -math.inf, "waiting for frames"
        self._doubt: Doubt | None = None
        self._status = self.create_publisher(Status, f"~/{OWN_STATUS}", 1)
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._tick_callbacks: list[Callable[[], None]] = []
        # On the steady clock, since it must run when simulated time has stopped.
        self.create_timer(
            WATCHDOG_PERIOD, self._tick, clock=Clock(clock_type=ClockType.STEADY_TIME)
        )

    def take(
        self,
        kind: type,
        topic: str,
        callback: Callable[[Any], None],
        needed: Callable[[], Any] = lambda: True,
    ) -> Any:
        """Subscribe to another stage's frames. Their absence is a fault while they are `needed`."""
        name = self.resolve_topic_name(topic)

        def awaited() -> str:
            state = "published" if self.count_publishers(name) else "no publisher"
            return f"{name} ({state})" if needed() else ""

        self.inputs.append(awaited)
        return self.create_subscription(kind, topic, self.guarded(callback), RECENT)

    def on_tick(self, callback: Callable[[], None]) -> None:
        self._tick_callbacks.append(self.guarded(callback))

    def guarded(self, callback: Callable[..., None]) -> Callable[..., None]:
        quiet_until = 0.0

        def call(message: Any = None, *more: Any) -> None:
            nonlocal quiet_until
            meter = self.meter
            start, frames, busy = time.monotonic(), meter.frames, meter.busy
            try:
                callback(*([] if message is None else [message, *more]))
            except self.survives as error:
                self._problem = str(error) if isinstance(error, InputError) else repr(error)
                # Throttled for each callback, so that one fault cannot hide another.
                if start >= quiet_until:
                    quiet_until = start + _ERROR_PERIOD
                    self.get_logger().error(self._problem)
            meter.busy = busy + time.monotonic() - start
            if meter.frames > frames and meter.frames % _FRAMES_A_SAMPLE == 0:
                meter.finished_at(self.get_clock().now().nanoseconds / 1e9)

        return call

    def count_frame(self, stamp: float) -> float:
        """Returns the stamp, free of jitter."""
        self.meter.count(stamp)
        self.silent_ticks, self._frame_at = 0, time.monotonic()
        return self.time.steady(stamp)

    def set_doubt(self, doubt: Doubt | None) -> None:
        before, self._doubt = self._doubt, doubt
        if (doubt and doubt.cause) != (before and before.cause):
            self._status.publish(self.status())
            if doubt:
                self.warn(doubt.cause, doubt.message)

    def status(self) -> Status:
        """Of this node alone."""
        if time.monotonic() - self._frame_at > _STALLED:
            return Status(reason=Status.NO_FRAMES, message=f"{self.get_name()}: {self._waiting}")
        if self._doubt:
            return Status(reason=self._doubt.cause, message=self._doubt.message)
        return Status(ready=True)

    def is_silent_for(self, seconds: float) -> bool:
        return self.silent_ticks * WATCHDOG_PERIOD > seconds

    def warn(self, subject: str, text: str) -> None:
        """Now and then, for each subject."""
        if (now := time.monotonic()) >= self._warned.get(subject, 0):
            self._warned[subject] = now + _WARNING_PERIOD
            self.get_logger().warning(text)

    def _tick(self) -> None:
        self.silent_ticks, self._ticks = self.silent_ticks + 1, self._ticks + 1
        for callback in self._tick_callbacks:
            callback()
        if self._ticks % _TICKS_A_REPORT == 0:
            self._report()
        self._status.publish(self.status())

    def _report(self) -> None:
        figures, fault = self.meter.report()
        if self.is_silent_for(1.0) and (
            awaited := [text for one in self.inputs if (text := one())]
        ):
            fault = f"waiting for {' and '.join(awaited)}"
            if self.is_silent_for(self.patience):
                self.warn("silence", fault)
        elif fault:
            self.warn("frames", fault)
        problem, self._problem = self._problem, ""
        self._waiting = (
            problem or (fault if self.is_silent_for(1.0) else "") or "waiting for frames"
        )
        if self._doubt and not self.is_silent_for(1.0):
            self.warn(self._doubt.cause, problem := self._doubt.message)
        for text in filter(None, (one() for one in self.faults)):
            self.warn(text, text)
            problem = problem or text
        status = DiagnosticStatus(
            name=self.get_fully_qualified_name(),
            hardware_id=self.get_namespace(),
            level=DiagnosticStatus.ERROR
            if problem
            else DiagnosticStatus.WARN
            if fault
            else DiagnosticStatus.OK,
            message=problem or fault or "running",
            values=[KeyValue(key=key, value=value) for key, value in figures.items()],
        )
        report = DiagnosticArray(status=[status])
        report.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(report)
