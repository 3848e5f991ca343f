"""What every node shares: parameters from settings, queues, error reports and start-up."""

from __future__ import annotations

import signal
import statistics
from collections import deque
from collections.abc import Callable
from dataclasses import fields
from typing import Any, TypeVar

import cv2
import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.clock import Clock, ClockType
from rclpy.executors import ExternalShutdownException
from rclpy.logging import get_logger
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile

from depth_recognition.errors import InputError
from depth_recognition.settings import Settings

# A slow reader gets the newest frame, and so does one that connects a moment late.
LATEST = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
WATCHDOG_PERIOD = 0.25
_TICKS_A_REPORT = 4
_LOG_PERIOD = 5.0
_SomeSettings = TypeVar("_SomeSettings", bound=Settings)


class ConfiguredNode(Node):
    def read_settings(self, kind: type[_SomeSettings]) -> _SomeSettings:
        """Declare a parameter for each field; the settings class does the checking."""
        values = {}
        for field in fields(kind):
            # Dynamic typing lets `1` stand for `1.0` in a YAML file.
            about = ParameterDescriptor(
                description=field.metadata["description"], read_only=True, dynamic_typing=True
            )
            default = field.default if field.default != () else ""  # ROS has no empty list
            values[field.name] = self.declare_parameter(field.name, default, about).value
        return kind(**values)


class StageNode(ConfiguredNode):
    """Counts frames, and turns bad input into a throttled log line and a diagnostic."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.frames = self.dropped = self.silent_ticks = self._ticks = 0
        self._stamp, self._problem = 0.0, ""
        self._gaps: deque[float] = deque(maxlen=60)
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._tick_callbacks: list[Callable[[], None]] = []
        # On the steady clock, since it must run when simulated time has stopped.
        self.create_timer(
            WATCHDOG_PERIOD, self._tick, clock=Clock(clock_type=ClockType.STEADY_TIME)
        )

    def on_tick(self, callback: Callable[[], None]) -> None:
        self._tick_callbacks.append(self.guarded(callback))

    def guarded(self, callback: Callable[..., None]) -> Callable[..., None]:
        quiet_until = 0.0

        def call(message: Any = None, *more: Any) -> None:
            nonlocal quiet_until
            try:
                callback(*([] if message is None else [message, *more]))
            except InputError as error:
                self._problem = str(error)
                # Throttled for each callback, so that one fault cannot hide another.
                if self._ticks >= quiet_until:
                    quiet_until = self._ticks + _LOG_PERIOD / WATCHDOG_PERIOD
                    self.get_logger().error(self._problem)

        return call

    def count_frame(self, stamp: float) -> None:
        """Drops are read from gaps in the stamps, against the shortest usual gap."""
        gap, self._stamp = stamp - self._stamp, stamp
        if self.frames and not gap:
            self.get_logger().warning(
                "stamps do not advance, so no pose can be held; check the driver",
                throttle_duration_sec=_LOG_PERIOD,
            )
        if self.frames and 0 < gap < 2:
            self._gaps.append(gap)
            if len(self._gaps) > 4:
                self.dropped += max(round(gap / statistics.quantiles(self._gaps, n=5)[0]) - 1, 0)
        self.frames, self.silent_ticks = self.frames + 1, 0

    def _tick(self) -> None:
        self.silent_ticks, self._ticks = self.silent_ticks + 1, self._ticks + 1
        for callback in self._tick_callbacks:
            callback()
        if self._ticks % _TICKS_A_REPORT == 0:
            status = DiagnosticStatus(name=self.get_fully_qualified_name(), message="running")
            if self._problem:
                status.level, status.message, self._problem = (
                    DiagnosticStatus.ERROR,
                    self._problem,
                    "",
                )
            elif self.silent_ticks >= _TICKS_A_REPORT:
                status.level, status.message = DiagnosticStatus.WARN, "no input"
            status.values = [
                KeyValue(key=key, value=str(getattr(self, key))) for key in ("frames", "dropped")
            ]
            report = DiagnosticArray(status=[status])
            report.header.stamp = self.get_clock().now().to_msg()
            self._diagnostics.publish(report)


def _init() -> None:
    try:
        rclpy.init()
    except RuntimeError as error:
        raise InputError(f"ROS cannot start ({error}); check the params_file's YAML") from None


def run_node(make: Callable[[], Any], work: Callable[[Any], None] = rclpy.spin) -> int:
    cv2.setNumThreads(1)
    try:
        _init()
        work(make())
    except InputError as error:
        get_logger("depth_recognition").error(str(error))
        return 1
    except (KeyboardInterrupt, ExternalShutdownException):
        pass
    except Exception:
        if rclpy.ok():  # otherwise a signal closed the context under a call in progress
            raise
    finally:
        # Ctrl-C arrives twice: from the terminal, and again from launch.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    return 0
