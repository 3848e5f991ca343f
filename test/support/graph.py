"""Launch files as real processes, and a node of the test's own to talk to them."""

import os
import re
import signal
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager

import rclpy
from helpers import ROOT
from rcl_interfaces.srv import SetParametersAtomically
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from depth_recognition import msg
from depth_recognition.nodes.messages.basics import time_message
from depth_recognition.nodes.messages.images import image_message, info_message

KINDS = {
    "people": msg.People,
    "identity_events": msg.IdentityEvent,
    "skeletons": msg.Skeletons,
    "bodies": msg.Bodies,
    "hands": msg.Hands,
    "poses": msg.HandPoses,
    "gestures": msg.Gesture,
    "actions": msg.Gesture,
}


class Graph:
    def __init__(self, node, folder):
        self.node, self.namespace, self.log_file = node, node.get_namespace(), folder / "launch.log"
        self.executor = SingleThreadedExecutor(context=node.context)
        self.executor.add_node(node)
        self.process, self.heard = None, {topic: [] for topic in KINDS}
        self.helpers = []
        for topic, kind in KINDS.items():
            node.create_subscription(kind, topic, self.heard[topic].append, 500)

    def launch(self, file, **arguments):
        """In one process unless told otherwise, since that starts sooner. None leaves one out."""
        arguments = {"namespace": self.namespace, "one_process": "true"} | arguments
        line = [f"{name}:={value}" for name, value in arguments.items() if value is not None]
        with self.log_file.open("w") as log:
            self.process = subprocess.Popen(
                [sys.executable, ROOT / "scripts/launch", file, *line],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=os.environ
                | {"ROS_LOG_DIR": str(self.log_file.parent), "PYTHONUNBUFFERED": "1"},
                start_new_session=True,
            )

    def listen(self, topic, kind, qos=100):
        self.node.create_subscription(kind, topic, (heard := []).append, qos)
        return heard

    def start(self, *line):
        """A helper process, which ends with the test."""
        child = subprocess.Popen(
            [sys.executable, *map(str, line)],
            stdout=-1,
            stderr=-1,
            text=True,
            cwd=self.log_file.parent,
        )
        self.helpers.append(child)
        return child

    def command(self, *arguments, meanwhile=lambda: None):
        """The output and the errors of `depth-recognition`, run on this graph."""
        child = self.start(
            "-m", "depth_recognition.cli", *arguments, "--namespace", self.namespace, "--json"
        )
        self.until(lambda: child.poll() is not None, meanwhile=meanwhile)
        return child.communicate()

    def set(self, node, **values):
        """Why the parameters were refused; empty if they were not."""
        client = self.node.create_client(
            SetParametersAtomically, f"{node}/set_parameters_atomically"
        )
        self.until(client.service_is_ready)
        parameters = [
            Parameter(name, value=value).to_parameter_msg() for name, value in values.items()
        ]
        self.until(
            (answer := client.call_async(client.srv_type.Request(parameters=parameters))).done
        )
        return answer.result().result.reason

    def pid(self, name):
        return int(re.findall(rf"\[{name}-\d+\]: process started with pid \[(\d+)", self.log)[-1])

    @property
    def log(self):
        return self.log_file.read_text() if self.log_file.exists() else ""

    def until(self, done, timeout=180, meanwhile=lambda: None):
        deadline = time.monotonic() + timeout
        while not done():
            assert time.monotonic() < deadline, self.log
            assert "Traceback" not in self.log, self.log
            meanwhile()
            self.spin(0.06)

    def spin(self, seconds):
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            self.executor.spin_once(timeout_sec=0.01)

    def finish(self):
        self.until(lambda: self.process.poll() is not None)
        self.spin(0.3)
        return self.process.returncode

    def events(self):
        return [(event.label, event.release_reason) for event in self.heard["gestures"]]


class Driver:
    """A stand-in camera."""

    def __init__(self, graph, reliable=True, with_info=True, topic="camera/image"):
        qos = QoSProfile(
            depth=5,
            reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
        )
        self.graph, self.stamp, self.topic = graph, 1000.0, graph.node.resolve_topic_name(topic)
        self.images = graph.node.create_publisher(Image, self.topic, qos)
        self.infos = with_info and graph.node.create_publisher(
            CameraInfo, f"{topic.rpartition('/')[0]}/camera_info", qos
        )

    def header(self, frame_id="optical", late=0.0):
        return Header(stamp=time_message(self.stamp + late), frame_id=frame_id)

    def send(self, frame, **changes):
        self.stamp += 1 / 15
        message = image_message(self.header(), frame.depth)
        for name, value in changes.items():
            setattr(message, name, value)
        if self.infos:
            self.infos.publish(info_message(self.header(), frame))
        self.images.publish(message)

    def show(self, frame, until, **changes):
        self.graph.until(until, meanwhile=lambda: self.send(frame, **changes))


@contextmanager
def running_graph(folder):
    context = rclpy.Context()
    rclpy.init(context=context)
    graph = Graph(
        rclpy.create_node("test", namespace=f"/t{uuid.uuid4().hex[:8]}", context=context), folder
    )
    try:
        yield graph
    finally:
        for helper in graph.helpers:
            helper.kill()
            helper.communicate()
        if graph.process and graph.process.poll() is None:
            graph.process.send_signal(signal.SIGINT)
            try:
                graph.process.wait(30)
            except subprocess.TimeoutExpired:
                os.killpg(graph.process.pid, signal.SIGKILL)
                raise
        graph.node.destroy_node()
        rclpy.shutdown(context=context)


def build_stand_in(package, folder, monkeypatch):
    """Builds another project's messages. Only new processes can load them."""
    build = [
        "-m",
        "colcon",
        "build",
        "--paths",
        ROOT / "test/support" / package,
        "--cmake-args",
        f"-DPython3_EXECUTABLE={sys.executable}",
    ]
    subprocess.run([sys.executable, *build], cwd=folder, check=True, capture_output=True)
    prefix = folder / "install" / package
    site = next(prefix.glob(f"**/{package}/__init__.py")).parents[1]
    for name, path in (
        ("PYTHONPATH", site),
        ("AMENT_PREFIX_PATH", prefix),
        ("LD_LIBRARY_PATH", prefix / "lib"),
    ):
        monkeypatch.setenv(name, str(path), prepend=":")
