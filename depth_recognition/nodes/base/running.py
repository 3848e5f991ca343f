"""Starting, spinning and ending a process of nodes, and keeping its memory small."""

from __future__ import annotations

import ctypes
import gc
import re
import signal
import sys
from collections.abc import Callable
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cv2
import rclpy
from ament_index_python import get_package_share_directory
from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.logging import get_logger
from rclpy.signals import SignalHandlerOptions
from rclpy.task import Future

from depth_recognition.errors import InputError
from depth_recognition.nodes.launching.executables import PACKAGE, REFUSED
from depth_recognition.nodes.launching.parameters import with_resolved_files

NUMBA_BLAS = "scipy.linalg.cython_blas"
MESSAGE_GENERATOR = "rosidl_generator_py.generate_py_impl"
_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # glibc's numbers for these options
_KEPT_FREE, _LARGEST_REUSED = 16 << 20, 8 << 20
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_STOP_PERIOD = 0.25
_stop_requests: list[int] = []


def do_without(module: str) -> None:
    """Refuse an import that a library only tries, and that costs a process 2 to 11 MB."""
    sys.modules.setdefault(module, None)  # type: ignore[arg-type]


def settle_memory() -> None:
    """Call once everything is loaded."""
    gc.collect()
    gc.freeze()  # or a full collection would walk the libraries' objects, and cost a frame
    libc = ctypes.CDLL(None)
    if hasattr(libc, "malloc_trim"):
        libc.malloc_trim(0)  # glibc keeps what loading freed,
        # but may give back each frame's buffers, and then fault them in again for the next.
        libc.mallopt(_TRIM_THRESHOLD, _KEPT_FREE)
        libc.mallopt(_MMAP_THRESHOLD, _LARGEST_REUSED)


def is_stopping() -> bool:
    return bool(_stop_requests)


def has_sound_events_executor(version: str) -> bool:
    """In other releases of rclpy it is missing, or fails on services that are coroutines."""
    numbers = tuple(map(int, re.findall(r"\d+", version)))
    return (7, 1, 11) <= numbers < (7, 2) or numbers >= (10, 0, 1)


def _executor() -> Any:
    installed = next(iter(metadata.distributions(name="rclpy")), None)
    if not (installed and has_sound_events_executor(installed.version)):
        return SingleThreadedExecutor()
    from rclpy.experimental import EventsExecutor  # it costs half as much for each message

    return EventsExecutor()


def _spin(*nodes: Any) -> None:
    executor, stopped = _executor(), Future()

    def look() -> None:
        if is_stopping() and not stopped.done():
            stopped.set_result(None)

    nodes[0].create_timer(_STOP_PERIOD, look, clock=Clock(clock_type=ClockType.STEADY_TIME))
    for node in nodes:
        executor.add_node(node)
        for start in node.on_start:
            start()
    settle_memory()
    executor.spin_until_future_complete(stopped)
    for node in nodes:
        for stop in node.on_stop:
            stop()


def _init() -> None:
    shipped = Path(get_package_share_directory(PACKAGE), "config", f"{PACKAGE}.yaml")
    try:
        with TemporaryDirectory() as folder:
            line = with_resolved_files(sys.argv, shipped, folder, get_logger(PACKAGE).warning)
            # rclpy's own handlers would close the context under a callback that is in progress.
            rclpy.init(args=line, signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise InputError(f"ROS cannot start ({error}); check the params_file's YAML") from None


def run_nodes(make: Callable[[], list[Any]], work: Callable[..., None] = _spin) -> int:
    """`work` must return soon after `is_stopping`. Until it starts, a signal ends the process."""
    cv2.setNumThreads(1)
    do_without(MESSAGE_GENERATOR)
    try:
        _init()
        nodes = make()
        for number in _STOP_SIGNALS:
            signal.signal(number, lambda number, _: _stop_requests.append(number))
        work(*nodes, *(guest for node in nodes for guest in node.guests))
    except InputError as error:
        get_logger(PACKAGE).error(str(error))
        return REFUSED
    finally:
        # Ctrl-C arrives twice: from the terminal, and again from launch.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        rclpy.try_shutdown()
    return 0


def run_node(make: Callable[[], Any], work: Callable[..., None] = _spin) -> int:
    return run_nodes(lambda: [make()], work)
