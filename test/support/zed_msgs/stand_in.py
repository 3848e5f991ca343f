"""Publishes one ZED body for each header it is sent: stand_in.py NAMESPACE KEYPOINTS_AS_JSON."""

import json
import sys

import rclpy
from std_msgs.msg import Header
from zed_msgs.msg import Keypoint3D, Object, ObjectsStamped, Skeleton3D

rclpy.init()
node = rclpy.create_node("zed", namespace=sys.argv[1])
joints = Skeleton3D(keypoints=[Keypoint3D(kp=point) for point in json.loads(sys.argv[2])])
body = Object(
    label_id=4, tracking_state=1, skeleton_available=True, body_format=2, skeleton_3d=joints
)
publisher = node.create_publisher(ObjectsStamped, "outside", 1)
node.create_subscription(
    Header,
    "zed_trigger",
    lambda header: publisher.publish(ObjectsStamped(header=header, objects=[body])),
    1,
)
rclpy.spin(node)
