"""ROS's image messages, read without ROS."""

from functools import cache
from typing import Any

IMAGE_TYPE, COMPRESSED_TYPE = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
CLOUD_TYPE = "sensor_msgs/msg/PointCloud2"
DEPTH_TYPES = (IMAGE_TYPE, COMPRESSED_TYPE, CLOUD_TYPE)
INFO_TYPE = "sensor_msgs/msg/CameraInfo"


@cache
def message_types(ros1: bool = False) -> Any:
    from rosbags.typesys import Stores, get_typestore

    return get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_HUMBLE)
