"""The command's wall time and peak memory on one core, start-up included."""

import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import psutil

from benchmarks.speed.inputs import Inputs
from depth_recognition.recordings.bag_writer import BagWriter, depth_messages, header_at
from depth_recognition.sensing.frames import DepthFrame

_LENGTHS, _PNG_LEVEL = (10, 60, 600), 3  # seconds


def timed(*arguments: object) -> tuple[float, float]:
    """Seconds, and megabytes."""
    start, peak = time.monotonic(), 0
    line = [sys.executable, "-m", "depth_recognition.cli", *map(str, arguments)]
    with psutil.Popen(line, stdout=subprocess.DEVNULL) as process:
        process.cpu_affinity([max(os.sched_getaffinity(0))])
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.01 if time.monotonic() - start < 5 else 0.1)
    assert process.returncode == 0, line
    return time.monotonic() - start, peak / 1e6


def write_bag(path: Path, frames: list[DepthFrame], seconds: int, compressed: bool) -> Path:
    made = [depth_messages(frame, _PNG_LEVEL if compressed else None) for frame in frames]
    with BagWriter(path) as bag:
        for index, messages in enumerate(islice(cycle(made), 30 * seconds), 30):
            for one in messages.values():
                one.header = header_at(index / 30)
            bag.add(index / 30, messages)
    return path


def measure(inputs: Inputs) -> None:
    gallery, clip = inputs.gallery(1), inputs.data / "scenes/hand_kinect2.npz"
    timed("run", clip, "--model", gallery, "--end", 0.5)  # so that the kernels are compiled
    cases: dict[str, list] = {
        "--help": ["--help"],
        "teach --list": ["teach", "--list"],
        "people list, 1,000 enrolled": ["people", "list", "--gallery", inputs.gallery(1000)],
        "predict pose, one frame": ["predict", "pose", clip, "--end", 0.01],
        "predict action, one clip": ["predict", "action", inputs.data / "utd_mhad/wave/s01_1.npz"],
        "predict identity, 1,000 enrolled": ["predict", inputs.gallery(1000), clip, "--end", 0.5],
        "run, one frame": ["run", clip, "--end", 0.01],
    }
    for name, arguments in cases.items():
        print(f"{name}: {np.median([timed(*arguments)[0] for _ in range(3)]):.2f} s", flush=True)
    for compressed in (False, True):
        for length in _LENGTHS:
            with tempfile.TemporaryDirectory() as folder:
                bag = write_bag(Path(folder) / "bag", inputs.scene(1), length, compressed)
                seconds, memory = timed("run", bag, "--model", gallery, "--json")
            print(
                f"run --json, {length} s of {'compressed' if compressed else 'raw'} 640x480 at 30"
                f" Hz: {seconds:.1f} s, {length / seconds:.1f} times real time, {memory:.0f} MB",
                flush=True,
            )
