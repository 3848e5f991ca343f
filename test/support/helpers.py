import csv
import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from depth_recognition.recordings.message_types import message_types
from depth_recognition.sensing.frames import Intrinsics

ROOT = Path(__file__).parents[2]
DEMO = ROOT / "demo" / "simulated"
SHARED = Path(os.environ.get("DEPTH_RECOGNITION_DATA", ROOT.parent / "shared" / "data"))
CAMERA = Intrinsics(575, 575, 319.5, 239.5)


def performances(task="pose"):
    with DEMO.with_suffix(".csv").open() as file:
        return [row for row in csv.DictReader(file) if row["task"] == task]


def demo_truth():
    """(frames, people, 20, 3) true joints of the demo."""
    from rosbags.rosbag2 import Reader

    people = {}
    with Reader(DEMO) as reader:
        for connection, _, raw in reader.messages(
            [c for c in reader.connections if "truth" in c.topic]
        ):
            points = message_types().deserialize_cdr(raw, connection.msgtype).polygon.points
            people.setdefault(connection.topic, []).append([(p.x, p.y, p.z) for p in points])
    return np.stack(list(people.values()), axis=1)


def command(*arguments):
    line = [sys.executable, "-m", "depth_recognition.cli", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True, cwd=ROOT, timeout=600)


def json_lines(*arguments):
    done = command(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def image(pixels, encoding, padding=0):
    height, width = pixels.shape[:2]
    return SimpleNamespace(
        height=height,
        width=width,
        encoding=encoding,
        is_bigendian=pixels.dtype.byteorder == ">",
        step=pixels[0].nbytes + padding,
        data=b"".join(row.tobytes() + b"\xff" * padding for row in pixels),
    )


def write_bag(path, topics, storage="mcap", camera=CAMERA, terms=(0.0,) * 5):
    """`topics` maps each name to its `image`s; one that ends in camera_info describes them."""
    from rosbags import rosbag1, rosbag2

    ros1 = storage == "ros1"
    store = message_types(ros1)
    types, serialize = store.types, store.serialize_ros1 if ros1 else store.serialize_cdr
    plugin = rosbag2.StoragePlugin.MCAP if storage == "mcap" else rosbag2.StoragePlugin.SQLITE3
    with (
        rosbag1.Writer(path)
        if ros1
        else rosbag2.Writer(path, version=8, storage_plugin=plugin) as writer
    ):
        for topic, images in topics.items():
            kind = "sensor_msgs/msg/" + ("CameraInfo" if topic.endswith("camera_info") else "Image")
            connection = writer.add_connection(topic, kind, typestore=store)
            for index, one in enumerate(images):
                stamp = types["builtin_interfaces/msg/Time"](100 + index, 0)
                header = types["std_msgs/msg/Header"](*([0] * ros1), stamp, topic.split("/")[1])
                if kind.endswith("Image"):
                    fields = (
                        one.encoding,
                        one.is_bigendian,
                        one.step,
                        np.frombuffer(one.data, np.uint8),
                    )
                else:
                    roi = types["sensor_msgs/msg/RegionOfInterest"](0, 0, 0, 0, False)
                    fields = (
                        "",
                        np.array(terms, float),
                        camera.matrix.ravel(),
                        np.zeros(9),
                        np.zeros(12),
                        0,
                        0,
                        roi,
                    )
                message = types[kind](header, one.height, one.width, *fields)
                writer.write(connection, (100 + index) * 10**9, serialize(message, kind))
    return path
