"""Listens as a ROS4HRI consumer does, and repeats each message on /heard as JSON."""

import json

import rclpy
from hri_msgs import msg
from rosidl_runtime_py import message_to_ordereddict
from sensor_msgs.msg import Image
from std_msgs.msg import String

KINDS = {"roi": msg.NormalizedRegionOfInterest2D, "cropped": Image, "skeleton2d": msg.Skeleton2D}
KINDS |= {"posture": msg.BodyPosture, "gesture": msg.Gesture}
rclpy.init()
node, known = rclpy.create_node("consumer"), set()
heard = node.create_publisher(String, "/heard", 100)


def listen(kind, topic):
    def repeat(message):
        content = message_to_ordereddict(message, no_arr=kind is Image)
        heard.publish(String(data=json.dumps([topic.rpartition("/")[2], content])))
        for body in set(content.get("ids", ())) - known:
            known.add(body)
            for name, one in KINDS.items():
                listen(one, f"/humans/bodies/{body}/{name}")

    node.create_subscription(kind, topic, repeat, 10)


listen(msg.IdsList, "/humans/bodies/tracked")
listen(msg.IdsMatch, "/humans/candidate_matches")
rclpy.spin(node)
