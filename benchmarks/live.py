"""The command's and the live graph's cost on the demo: `python -m benchmarks.live`. Needs ROS."""

import os
import signal
import subprocess
import sys
import time
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import psutil
import rclpy
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

import depth_recognition.msg as msg
from depth_recognition.nodes.conversions import image_message, info_message, time_message
from depth_recognition.recordings.opening import open_recording
from depth_recognition.sensing.stamps import header_seconds

ROOT = Path(__file__).parents[1]
DEMO = ROOT / "demo/simulated"
RATE, FRAMES = 30, 600


def time_command() -> None:
    for arguments in (
        ["--help"],
        ["run", str(DEMO), "--json", "--end", "0.01"],
        ["run", str(DEMO), "--json"],
    ):
        seconds = []
        for _ in range(3):
            start = time.monotonic()
            subprocess.run(
                [sys.executable, "-m", "depth_recognition.cli", *arguments],
                check=True,
                capture_output=True,
            )
            seconds.append(time.monotonic() - start)
        print(f"{' '.join(arguments).replace(str(DEMO), 'demo')}: {np.median(seconds):.2f} s")


def time_graph(launch: psutil.Popen) -> None:
    node = rclpy.create_node("benchmark")
    images, infos = (
        node.create_publisher(Image, "/bench/image", 5),
        node.create_publisher(CameraInfo, "/bench/camera_info", 5),
    )
    frames = cycle([moment.frame for moment in open_recording(DEMO) if moment.frame])
    delays: list[float] = []
    node.create_subscription(
        msg.HandPoses,
        "/depth_recognition/poses",
        lambda poses: delays.append(time.monotonic() - header_seconds(poses.header)),
        10,
    )

    def send(count: int) -> None:
        start = time.monotonic()
        for index, frame in enumerate(islice(frames, count), 1):
            header = Header(stamp=time_message(time.monotonic()))
            infos.publish(info_message(header, frame))
            images.publish(image_message(header, frame))
            while (left := start + index / RATE - time.monotonic()) > 0:
                rclpy.spin_once(node, timeout_sec=left)

    def cpu_seconds() -> float:
        return sum(sum(child.cpu_times()[:2]) for child in launch.children())

    while len(delays) < RATE and launch.poll() is None:
        send(RATE)
    delays.clear()
    before = cpu_seconds()
    send(FRAMES)
    median, worst = np.percentile(delays, [50, 99]) * 1000
    memory = sum(child.memory_full_info().pss for child in launch.children())
    print(
        f"live, 640x480 at {RATE} Hz: {len(delays)} of {FRAMES} frames; latency median {median:.1f}"
        f" ms, 99th percentile {worst:.1f} ms; {(cpu_seconds() - before) * RATE / FRAMES:.0%} of a"
        f" core; {memory / 1e6:.0f} MB"
    )


def main() -> None:
    os.environ.update(ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST", ROS_DOMAIN_ID="88")
    time_command()
    rclpy.init()
    line = [sys.executable, str(ROOT / "scripts/launch"), "camera.launch.py", "depth:=/bench/image"]
    with psutil.Popen(line, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as launch:
        try:
            time_graph(launch)
        finally:
            launch.send_signal(signal.SIGINT)


if __name__ == "__main__":
    main()
