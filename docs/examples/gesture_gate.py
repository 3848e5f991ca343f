"""Drive forward after a known person's `come_here`. Stop for anyone's palm or `stop`, and
whenever gestures cannot be seen.

This is no emergency stop: gestures are missed, and software fails.
"""

import math
import signal
import time
from contextlib import suppress

import rclpy
from geometry_msgs.msg import Twist, TwistStamped
from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from depth_recognition.msg import Gesture, Status

SPEED = 0.2  # metres a second
QUIET, GONE = 0.6, 10.0  # seconds without a status: the robot stops; no release will come
TWISTS = {"geometry_msgs/msg/Twist": Twist, "geometry_msgs/msg/TwistStamped": TwistStamped}


class GestureGate(Node):
    def __init__(self) -> None:
        super().__init__("gesture_gate")
        self.moving, self.palms, self.velocity = False, set(), None
        self.ready, self.heard = False, -math.inf
        self.create_subscription(Status, "depth_recognition/status", self.on_status, 1)
        for topic in ("gestures", "actions"):
            self.create_subscription(Gesture, f"depth_recognition/{topic}", self.on_event, 100)
        self.create_timer(0.05, self.drive)

    def on_status(self, status: Status) -> None:
        if self.moving and not status.ready:
            self.get_logger().warning(f"stopping: {status.message}")
            self.moving = False  # until the next `come_here`
        self.ready, self.heard = status.ready, time.monotonic()

    def on_event(self, event: Gesture) -> None:
        hand = event.track_id, event.side
        if event.released:
            self.palms.discard(hand)
        elif event.label in ("open_palm", "stop"):
            self.moving = False
            if event.task == "pose":
                self.palms.add(hand)
        elif event.label == "come_here" and event.person and self.ready and not self.palms:
            self.moving = True

    def drive(self) -> None:
        silence = time.monotonic() - self.heard
        if silence > QUIET:
            self.moving = self.ready = False
        if silence > GONE:
            self.palms.clear()
        if not (self.velocity or self.connect()):
            return
        command = twist = self.velocity.msg_type()
        if isinstance(command, TwistStamped):
            command.header.stamp, twist = self.get_clock().now().to_msg(), command.twist
            command.header.frame_id = "base_link"
        twist.linear.x = SPEED if self.moving else 0.0
        self.velocity.publish(command)

    def connect(self) -> bool:
        """Some robots take `Twist` and others `TwistStamped`, so wait to see which."""
        for base in self.get_subscriptions_info_by_topic(self.resolve_topic_name("cmd_vel")):
            if base.topic_type in TWISTS:
                self.velocity = self.create_publisher(TWISTS[base.topic_type], "cmd_vel", 1)
                return True
        self.get_logger().warning("nothing subscribes to cmd_vel", throttle_duration_sec=10)
        self.moving = False
        return False


if __name__ == "__main__":
    # With rclpy's own signal handlers, ROS would be shut down before the last zero is sent.
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    gate = GestureGate()
    try:
        with suppress(KeyboardInterrupt):
            rclpy.spin(gate)
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        gate.moving = False
        gate.drive()
        if gate.velocity:
            gate.velocity.wait_for_all_acked(Duration(seconds=1))
