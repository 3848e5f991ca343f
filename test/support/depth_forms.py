"""The forms in which drivers and recorders deliver depth, as rosbags' messages."""

import gzip
import struct
from dataclasses import replace

import numpy as np
from rosbags import rosbag1, rosbag2

from depth_recognition.recordings.bag_writer import depth_messages, header_at, message
from depth_recognition.recordings.message_types import message_types
from depth_recognition.sensing.encodings import zstd_library
from depth_recognition.sensing.frames import DepthFrame

INFO, IMAGE = "/camera/depth/camera_info", "/camera/depth/image_raw"


def halved(frame):
    return DepthFrame(frame.depth[::2, ::2], frame.intrinsics.scaled(0.5, 0.5), frame.stamp)


def turned(frame, turns):
    depth = np.rot90(frame.depth, turns)
    camera = replace(frame.intrinsics, cx=(depth.shape[1] - 1) / 2, cy=(depth.shape[0] - 1) / 2)
    return DepthFrame(depth, camera, frame.stamp)


def in_steps(frame, unit):
    steps = (frame.depth * (0.001 / unit)).round()
    return replace(frame, depth=np.where(steps < 65535, steps, 0).astype(np.uint16))


def _bytes(array):
    return np.ascontiguousarray(array).view(np.uint8).ravel()


def plain(frame):
    return depth_messages(frame, None)


def float_millimetres(frame):
    image = (messages := plain(frame))[IMAGE]
    image.encoding, image.step, image.data = (
        "32FC1",
        2 * image.step,
        _bytes(np.float32(frame.depth)),
    )
    return messages


def only_projection(frame):
    (messages := plain(frame))[INFO].k = np.zeros(9)
    return messages


def stale_info(frame):
    return plain(replace(frame, intrinsics=frame.intrinsics.scaled(0.5, 0.5)))


def zstd(frame, pack=gzip.compress):
    fields = struct.pack("<IIBII", *frame.depth.shape, 0, frame.depth.strides[0], 5)
    data = np.frombuffer(fields + b"16UC1" + pack(frame.depth.tobytes(), 1), np.uint8)
    image = message("sensor_msgs/CompressedImage", header_at(frame.stamp), "zstd", data)
    return {INFO: plain(frame)[INFO], f"{IMAGE}/zstd": image}


def true_zstd(frame):
    return zstd(frame, zstd_library().compress)


def cloud(frame, forward="z"):
    """With no CameraInfo, and a fourth field in each point."""
    pixels = np.dstack(np.indices(frame.depth.shape)[::-1])
    depth = np.where(frame.depth > 0, frame.depth / 1000, np.nan)
    x, y, z = np.moveaxis(frame.intrinsics.unproject(pixels, depth), -1, 0)
    points = np.dstack([x, y, z, z] if forward == "z" else [z, -x, -y, z]).astype("<f4")
    fields = [message("sensor_msgs/PointField", one, 4 * n, 7, 1) for n, one in enumerate("xyz")]
    layout = *depth.shape, fields, False, 16, points.strides[0], _bytes(points), False
    return {"/camera/points": message("sensor_msgs/PointCloud2", header_at(frame.stamp), *layout)}


def forward_cloud(frame):
    return cloud(frame, "x")


def record(path, frames, form=plain, stamps=None, compression="", storage="MCAP"):
    """The bag's own times are the frames'. `stamps` are the headers', if they differ."""
    writer = rosbag2.Writer(path, version=8, storage_plugin=rosbag2.StoragePlugin[storage])
    if compression:
        writer.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
    store, connections = message_types(), {}
    with writer:
        for frame, stamp in zip(frames, stamps or [one.stamp for one in frames], strict=True):
            for topic, one in form(replace(frame, stamp=stamp)).items():
                kind = one.__msgtype__
                if topic not in connections:
                    connections[topic] = writer.add_connection(topic, kind, typestore=store)
                time = round(frame.stamp * 1e9)
                writer.write(connections[topic], time, store.serialize_cdr(one, kind))
    return path


def record_with_sdk(path, frames, unit):
    """As the RealSense SDK does."""
    store, connections = message_types(ros1=True), {}

    def make(kind, *values):
        return store.types[kind.replace("/", "/msg/")](*values)

    def write(topic, time, one):
        if topic not in connections:
            name = f"/device_0/sensor_0/{topic}"
            connections[topic] = writer.add_connection(name, one.__msgtype__, typestore=store)
        writer.write(connections[topic], time, store.serialize_ros1(one, one.__msgtype__))

    with rosbag1.Writer(path) as writer:
        write("option/Depth Units/value", 1, make("std_msgs/Float32", unit))
        for frame in frames:
            time, messages = round(frame.stamp * 1e9), plain(in_steps(frame, unit))
            header = make(
                "std_msgs/Header", 0, make("builtin_interfaces/Time", *divmod(time, 10**9)), "0"
            )
            for topic, one in zip(
                ("info/camera_info", "image/data"), messages.values(), strict=True
            ):
                values = [*vars(one).values()][1:-1]
                kind = one.__msgtype__.replace("/msg/", "/")
                write(f"Depth_0/{topic}", time, make(kind, header, *values))
    return path
