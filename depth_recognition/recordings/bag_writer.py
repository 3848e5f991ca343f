"""Writing depth to a ROS 2 bag, as a driver would publish it, without ROS."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import cv2
import numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer

from depth_recognition.recordings.message_types import message_types
from depth_recognition.recordings.recording import Recording
from depth_recognition.sensing.frames import DepthFrame
from depth_recognition.sensing.stamps import split_stamp


def message(kind: str, *values: Any) -> Any:
    """`kind` is such as std_msgs/Header."""
    return message_types().types[kind.replace("/", "/msg/")](*values)


def header_at(stamp: float, frame_id: str = Recording.frame_id) -> Any:
    return message(
        "std_msgs/Header", message("builtin_interfaces/Time", *split_stamp(stamp)), frame_id
    )


def depth_messages(frame: DepthFrame, png_level: int | None) -> dict[str, Any]:
    """By topic: the CameraInfo, and the image, which is compressedDepth if there is a level."""
    header, k, (height, width) = header_at(frame.stamp), frame.intrinsics.matrix, frame.depth.shape
    matrices = np.zeros(5), k.ravel(), np.eye(3).ravel(), np.c_[k, np.zeros(3)].ravel()
    whole = message("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)
    info = message(
        "sensor_msgs/CameraInfo", header, height, width, "plumb_bob", *matrices, 0, 0, whole
    )
    if png_level is None:
        pixels = frame.depth.view(np.uint8).ravel()
        ending, image = (
            "",
            message("sensor_msgs/Image", header, height, width, "16UC1", 0, 2 * width, pixels),
        )
    else:
        png = cv2.imencode(".png", frame.depth, [cv2.IMWRITE_PNG_COMPRESSION, png_level])[1]
        data = np.r_[np.zeros(12, np.uint8), png.ravel()]
        ending, image = (
            "/compressedDepth",
            message("sensor_msgs/CompressedImage", header, "16UC1; compressedDepth png", data),
        )
    return {"/camera/depth/camera_info": info, f"/camera/depth/image_raw{ending}": image}


class BagWriter(Writer):
    """A context manager that makes a new mcap bag."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, version=8, storage_plugin=StoragePlugin.MCAP)
        self._by_topic: dict[str, Any] = {}

    def add(self, stamp: float, messages: dict[str, Any]) -> None:
        store, (seconds, nanoseconds) = message_types(), split_stamp(stamp)
        for topic, one in messages.items():
            if topic not in self._by_topic:
                self._by_topic[topic] = self.add_connection(topic, one.__msgtype__, typestore=store)
            self.write(
                self._by_topic[topic],
                seconds * 10**9 + nanoseconds,
                store.serialize_cdr(one, one.__msgtype__),
            )
