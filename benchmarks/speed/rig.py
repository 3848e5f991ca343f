"""A stand-in camera at 30 Hz with the launch file behind it. Needs ROS."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import psutil
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header

import depth_recognition.msg as msg
from depth_recognition.nodes.launching.executables import USUAL
from depth_recognition.nodes.launching.processes import fast_dds_environment
from depth_recognition.nodes.messages.basics import time_message
from depth_recognition.nodes.messages.images import image_message, info_message
from depth_recognition.recordings.bag_writer import depth_messages
from depth_recognition.sensing.cameras import PRESETS
from depth_recognition.sensing.frames import DepthFrame
from depth_recognition.sensing.stamps import header_seconds

ROOT, RATE, NAMESPACE = Path(__file__).parents[2], 30, "/depth_recognition"
_PRESET = "openni2"
Messages = tuple[Any, CameraInfo]


class Figures(NamedTuple):
    """`done` is the least share of frames that any node finished; memory includes the launch."""

    done: float
    median: float
    worst: float
    cpu: float
    memory: float

    def __str__(self) -> str:
        return (
            f"{self.done:.1%} of frames; latency median {self.median:.1f} ms, 99th percentile"
            f" {self.worst:.1f} ms; {self.cpu:.0%} of a core; {self.memory:.0f} MB"
        )


def as_messages(frames: list[DepthFrame], compressed: bool = False) -> list[Messages]:
    def image(frame: DepthFrame) -> Any:
        if not compressed:
            return image_message(Header(), frame.depth)
        _, made = depth_messages(frame, 3).values()
        return CompressedImage(format=made.format, data=made.data.tobytes())

    return [(image(frame), info_message(Header(), frame)) for frame in frames]


class Rig:
    def __init__(self, launch: psutil.Popen, kind: type) -> None:
        self.launch, self.node = launch, rclpy.create_node("benchmark", namespace=NAMESPACE)
        self._images = self.node.create_publisher(kind, "/bench/image", 5)
        self._infos = self.node.create_publisher(CameraInfo, "/bench/camera_info", 5)
        self._executor = rclpy.executors.SingleThreadedExecutor()
        self._executor.add_node(self.node)
        self._due = 0.0
        self.delays: list[float] = []
        self._dropped: dict[str, int] = {}
        self.node.create_subscription(msg.HandPoses, "poses", self._on_poses, 50)
        self.node.create_subscription(DiagnosticArray, "/diagnostics", self._on_report, 50)

    def _on_poses(self, message: msg.HandPoses) -> None:
        self.delays.append(time.time() - header_seconds(message.header))

    def _on_report(self, report: DiagnosticArray) -> None:
        for status in report.status:
            self._dropped[status.name] = next(
                int(one.value) for one in status.values if one.key == "dropped"
            )

    def dropped(self) -> Counter[str]:
        """By each node, as of its last report."""
        return Counter(self._dropped)

    def send(self, frames: Iterator[Messages], count: int) -> None:
        for image, info in islice(frames, count):
            self._due = max(self._due, time.monotonic() - 0.2 / RATE) + 1 / RATE
            image.header = info.header = Header(stamp=time_message(time.time()), frame_id="optical")
            self._infos.publish(info)
            self._images.publish(image)
            while (left := self._due - time.monotonic()) > 0:
                self._executor.spin_once(timeout_sec=left)

    def first_result(self, frames: Iterator[Messages]) -> None:
        while not self.delays:
            assert self.launch.poll() is None, "the launch has ended"
            self.send(frames, 1)

    def settle(self, frames: Iterator[Messages]) -> None:
        """Until every node has started, and has reported what it missed meanwhile."""
        while len(self._dropped) < len(USUAL):
            assert self.launch.poll() is None, "the launch has ended"
            self.send(frames, 1)
        self.send(frames, 3 * RATE)

    def measure(self, frames: Iterator[Messages], seconds: int) -> Figures:
        processes = [self.launch, *self.launch.children()]
        self.delays.clear()
        dropped = self.dropped()
        before = sum(sum(one.cpu_times()[:2]) for one in processes)
        self.send(frames, seconds * RATE)
        cpu = (sum(sum(one.cpu_times()[:2]) for one in processes) - before) / seconds
        median, worst = np.percentile(self.delays, [50, 99]) * 1000
        lost = max((self.dropped() - dropped).values(), default=0)
        done = min(len(self.delays), seconds * RATE - lost) / (seconds * RATE)
        return Figures(
            done, median, worst, cpu, sum(one.memory_full_info().pss for one in processes) / 1e6
        )


def _idle_driver(prefix: Path) -> Path:
    """A package under the preset's name, whose launch file starts nothing."""
    preset, empty = (
        PRESETS[_PRESET],
        "from launch import LaunchDescription as generate_launch_description",
    )
    for file in (
        f"ament_index/resource_index/packages/{preset.package}",
        f"{preset.package}/{preset.start}",
    ):
        (prefix / "share" / file).parent.mkdir(parents=True)
        (prefix / "share" / file).write_text(empty)
    return prefix


@contextmanager
def launched(kind: type = Image, tuned: bool = True, **arguments: object) -> Iterator[Rig]:
    """A `tuned` camera is as one that `driver:=true` starts: it has our Fast DDS profile."""
    environment, driver = dict(os.environ), tempfile.TemporaryDirectory()
    if tuned:
        os.environ.update(fast_dds_environment(ROOT / "config"))
        environment["AMENT_PREFIX_PATH"] = (
            f"{_idle_driver(Path(driver.name))}:{environment['AMENT_PREFIX_PATH']}"
        )
        arguments |= {"camera": _PRESET, "driver": True}
    signal.signal(signal.SIGINT, signal.default_int_handler)  # or the launch might ignore it too
    rclpy.init()
    line = [sys.executable, str(ROOT / "scripts/launch"), "camera.launch.py", "depth:=/bench/image"]
    line += [f"{name}:={value}" for name, value in arguments.items()]
    with (
        driver,
        psutil.Popen(
            line, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL
        ) as launch,
    ):
        try:
            yield Rig(launch, kind)
        finally:
            launch.send_signal(signal.SIGINT)


def in_new_process(work: Callable[..., None], *arguments: Any, **options: Any) -> None:
    """Fast DDS reads its settings once in a process."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        pool.submit(work, *arguments, **options).result()
