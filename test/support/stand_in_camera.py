"""Publishes a recording over and over, as a driver would: `stand_in_camera.py RECORDING TOPIC`."""

import sys
import time
from itertools import cycle

import rclpy
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from depth_recognition.nodes.messages.basics import time_message
from depth_recognition.nodes.messages.images import image_message, info_message
from depth_recognition.recordings.opening import open_recording
from depth_recognition.sensing.cameras import info_beside

rclpy.init()
node, topic = rclpy.create_node("camera"), sys.argv[2]
images, infos = (
    node.create_publisher(Image, topic, 5),
    node.create_publisher(CameraInfo, info_beside(topic), 5),
)
for moment in cycle(list(open_recording(sys.argv[1]))):
    header = Header(stamp=time_message(time.time()), frame_id="optical")
    infos.publish(info_message(header, moment.frame))
    images.publish(image_message(header, moment.frame.depth))
    time.sleep(0.1)
