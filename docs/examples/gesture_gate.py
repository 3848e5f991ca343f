"""Drive forward after a known person's `come_here`; stop for anyone's palm or `stop`, or silence.

This is no emergency stop: gestures are missed, and software fails.
"""

import time
from contextlib import suppress

import rclpy
from geometry_msgs.msg import Twist
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from std_msgs.msg import Header

from depth_recognition.msg import Gesture, HandPoses

SPEED, QUIET = 0.2, 0.5  # metres a second; seconds


class GestureGate(Node):
    def __init__(self) -> None:
        super().__init__("gesture_gate")
        self.moving, self.palms = False, set()
        self.heard = {"poses": 0.0, "actions_checked": 0.0}  # each comes once a frame
        for topic, kind in (("poses", HandPoses), ("actions_checked", Header)):
            self.create_subscription(
                kind, f"depth_recognition/{topic}", lambda _, topic=topic: self.hear(topic), 1
            )
        for topic in ("gestures", "actions"):
            self.create_subscription(Gesture, f"depth_recognition/{topic}", self.on_event, 100)
        self.velocity = self.create_publisher(Twist, "cmd_vel", 1)
        self.create_timer(0.05, self.drive)

    def hear(self, topic: str) -> None:
        self.heard[topic] = time.monotonic()

    def on_event(self, event: Gesture) -> None:
        hand = event.track_id, event.side
        if event.released:
            self.palms.discard(hand)
        elif event.label in ("open_palm", "stop"):
            self.moving = False
            if event.task == "pose":
                self.palms.add(hand)
        elif event.label == "come_here" and event.person and not self.palms:
            self.moving = True

    def drive(self) -> None:
        if time.monotonic() - min(self.heard.values()) > QUIET:
            self.moving = False  # until the next `come_here`
            self.palms.clear()
        command = Twist()
        command.linear.x = SPEED if self.moving else 0.0
        self.velocity.publish(command)


if __name__ == "__main__":
    rclpy.init()
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(GestureGate())
