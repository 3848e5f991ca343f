"""Starting, spinning and ending a process of nodes."""

from __future__ import annotations

import signal
from collections.abc import Callable
from typing import Any

import cv2
import rclpy
from rclpy.executors import ExternalShutdownException, SingleThreadedExecutor
from rclpy.logging import get_logger

from depth_recognition.errors import InputError
from depth_recognition.nodes.memory import MESSAGE_GENERATOR, do_without, settle_memory

try:  # it costs half as much for each message, but Humble lacks it
    from rclpy.experimental import EventsExecutor as Executor
except ImportError:
    Executor = SingleThreadedExecutor


def _spin(*nodes: Any) -> None:
    executor = Executor()
    for node in nodes:
        executor.add_node(node)
    settle_memory()
    executor.spin()


def _init() -> None:
    try:
        rclpy.init()
    except RuntimeError as error:
        raise InputError(f"ROS cannot start ({error}); check the params_file's YAML") from None


def run_nodes(make: Callable[[], list[Any]], work: Callable[..., None] = _spin) -> int:
    cv2.setNumThreads(1)
    do_without(MESSAGE_GENERATOR)
    try:
        _init()
        work(*make())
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


def run_node(make: Callable[[], Any], work: Callable[..., None] = _spin) -> int:
    return run_nodes(lambda: [make()], work)
