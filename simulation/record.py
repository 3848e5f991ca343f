"""Render a simulated story with its ground truth: `python -m simulation.record STORY OUTPUT`."""

import argparse
import csv
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer
from scipy.spatial.transform import Rotation

from depth_recognition.gestures.gesture import ACTION, BOTH, POSE
from depth_recognition.recordings.bags import message_types
from depth_recognition.recordings.clips import write_clip
from depth_recognition.sensing.skeleton import JOINT_NAMES, SIDES
from depth_recognition.sensing.stamps import split_stamp
from simulation.hand_shapes import POSES
from simulation.render import Camera
from simulation.scenes import Shot
from simulation.sensors import SENSORS, Sensor
from simulation.stories import STORIES, Story

FRAME_ID, FIXED_FRAME = "camera_depth_optical_frame", "odom"
START = 1.0  # a stamp of zero means "unset" in ROS


def write_bag(path: Path, shots: Iterable[tuple[Shot, Camera]]) -> None:
    """Writes compressedDepth, CameraInfo, the camera in /tf, and each person's true joints."""
    store = message_types()

    def new(kind: str, *values: Any) -> Any:
        return store.types[kind.replace("/", "/msg/")](*values)

    with Writer(path, version=8, storage_plugin=StoragePlugin.MCAP) as writer:
        connections: dict[str, Any] = {}
        for shot, camera in shots:
            stamp = new("builtin_interfaces/Time", *split_stamp(START + shot.frame.stamp))
            header, k = new("std_msgs/Header", stamp, FRAME_ID), camera.intrinsics.matrix
            png = cv2.imencode(".png", shot.frame.depth, [cv2.IMWRITE_PNG_COMPRESSION, 9])[1]
            placement = new(
                "geometry_msgs/Transform",
                new("geometry_msgs/Vector3", *camera.position),
                new("geometry_msgs/Quaternion", *Rotation.from_matrix(camera.axes).as_quat()),
            )
            in_room = new("std_msgs/Header", stamp, FIXED_FRAME)
            messages = {
                "/tf": new(
                    "tf2_msgs/TFMessage",
                    [new("geometry_msgs/TransformStamped", in_room, FRAME_ID, placement)],
                ),
                "/camera/depth/camera_info": new(
                    "sensor_msgs/CameraInfo",
                    *(header, camera.height, camera.width, "plumb_bob", np.zeros(5)),
                    *(k.ravel(), np.eye(3).ravel(), np.c_[k, np.zeros(3)].ravel(), 0, 0),
                    new("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False),
                ),
                "/camera/depth/image_raw/compressedDepth": new(
                    "sensor_msgs/CompressedImage",
                    *(
                        header,
                        "16UC1; compressedDepth png",
                        np.r_[np.zeros(12, np.uint8), png.ravel()],
                    ),
                ),
            }
            for number, joints in enumerate(shot.joints, 1):
                points = [new("geometry_msgs/Point32", *joint) for joint in joints]
                truth = new(
                    "geometry_msgs/PolygonStamped", header, new("geometry_msgs/Polygon", points)
                )
                messages[f"/truth/person_{number}"] = truth
            for topic, message in messages.items():
                kind = message.__msgtype__
                if topic not in connections:
                    connections[topic] = writer.add_connection(topic, kind, typestore=store)
                writer.write(
                    connections[topic],
                    stamp.sec * 10**9 + stamp.nanosec,
                    store.serialize_cdr(message, kind),
                )


def write_performances(path: Path, story: Story, offset: float) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["start", "end", "label", "person", "side", "task"])
        for number, actor in enumerate(story.actors, 1):
            for one in actor.performances:
                writer.writerow(
                    [
                        f"{one.start + offset:.3f}",
                        f"{one.end + offset:.3f}",
                        one.label,
                        number,
                        (*SIDES, BOTH)[one.side],
                        POSE if one.label in POSES else ACTION,
                    ]
                )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("story", choices=STORIES)
    parser.add_argument(
        "output", type=Path, help="a clip if it ends in .npz, else a new ROS 2 bag folder"
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sensor", choices=SENSORS, default="structured_light")
    parser.add_argument("--fps", type=float, default=15.0)
    options = parser.parse_args()
    is_clip = options.output.suffix == ".npz"
    if options.output.exists() and not is_clip:
        parser.error(f"{options.output} exists; remove it or name another")
    rng = np.random.default_rng(options.seed)
    story = STORIES[options.story](Sensor(options.sensor), rng)
    if is_clip:
        shots = [shot for shot, _ in story.shots(options.fps, rng)]
        truth = {
            f"true_{name}": [getattr(shot, name) for shot in shots]
            for name in ("joints", "in_sight", "postures")
        }
        write_clip(
            options.output, [shot.frame for shot in shots], true_joint_names=JOINT_NAMES, **truth
        )
    else:
        write_bag(options.output, story.shots(options.fps, rng))
    write_performances(options.output.with_suffix(".csv"), story, 0.0 if is_clip else START)


if __name__ == "__main__":
    main()
