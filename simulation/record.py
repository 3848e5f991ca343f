"""Render a simulated story with its ground truth: `python -m simulation.record STORY OUTPUT`."""

import argparse
import csv
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from depth_recognition.gestures.gesture import ACTION, BOTH, POSE
from depth_recognition.recordings.bag_writer import BagWriter, depth_messages, header_at, message
from depth_recognition.recordings.clips import write_clip
from depth_recognition.recordings.recording import Recording
from depth_recognition.sensing.skeleton import JOINT_NAMES, SIDES
from simulation.hand_shapes import POSES
from simulation.render import Camera
from simulation.scenes import Shot
from simulation.sensors import SENSORS, Sensor
from simulation.stories import STORIES, Story

FIXED_FRAME = "odom"
START = 1.0  # a stamp of zero means "unset" in ROS


def write_bag(path: Path, shots: Iterable[tuple[Shot, Camera]]) -> None:
    """Writes compressedDepth, CameraInfo, the camera in /tf, and each person's true joints."""
    with BagWriter(path) as bag:
        for shot, camera in shots:
            stamp = START + shot.frame.stamp
            transform = message(
                "geometry_msgs/Transform",
                message("geometry_msgs/Vector3", *camera.position),
                message("geometry_msgs/Quaternion", *Rotation.from_matrix(camera.axes).as_quat()),
            )
            in_room = header_at(stamp, FIXED_FRAME), Recording.frame_id, transform
            messages = {
                "/tf": message(
                    "tf2_msgs/TFMessage", [message("geometry_msgs/TransformStamped", *in_room)]
                )
            }
            messages |= depth_messages(replace(shot.frame, stamp=stamp), png_level=9)
            for number, joints in enumerate(shot.joints, 1):
                points = [message("geometry_msgs/Point32", *joint) for joint in joints]
                truth = header_at(stamp), message("geometry_msgs/Polygon", points)
                messages[f"/truth/person_{number}"] = message(
                    "geometry_msgs/PolygonStamped", *truth
                )
            bag.add(stamp, messages)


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
