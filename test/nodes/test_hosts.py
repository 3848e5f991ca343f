"""Two hosts: network namespaces of the test's own, joined only to each other."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest

pytest.importorskip("rclpy", reason="no ROS 2 is sourced; scripts/test sets one up")

from ament_index_python import get_package_prefix
from helpers import ROOT

from depth_recognition.recordings.clips import write_clip

pytestmark = pytest.mark.skipif(
    not all(map(shutil.which, ("ip", "unshare", "nsenter"))), reason="it needs iproute2"
)
SERVER = """<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
<participant profile_name="server" is_default_profile="true"><rtps>
<prefix>44.53.00.5f.45.50.52.4f.53.49.4d.41</prefix><builtin>
<discovery_config><discoveryProtocol>SERVER</discoveryProtocol></discovery_config>
<metatrafficUnicastLocatorList><locator><udpv4><address>127.0.0.1</address><port>11811</port></udpv4>
</locator></metatrafficUnicastLocatorList></builtin></rtps></participant></profiles>"""


class Host:
    """It has its own /dev/shm too, or Fast DDS would take that way round the network."""

    def __init__(self, stack, folder):
        self._stack, self._folder = stack, folder
        line = "mount -t tmpfs none /dev/shm && ip link set lo up && echo up && exec cat"
        holder = subprocess.Popen(["unshare", "-nm", "sh", "-c", line], stdin=-1, stdout=-1)
        self.pid = stack.enter_context(holder).pid
        if not holder.stdout.readline():
            pytest.skip("network namespaces may not be made here")
        self._inside = ["nsenter", "-t", str(self.pid), "-n", "-m"]

    def ip(self, line):
        subprocess.run([*self._inside, "ip", *line.split()], check=True)

    def start(self, name, *line, **variables):
        own = {
            "ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET",
            "ROS_LOCALHOST_ONLY": "",
            "PYTHONUNBUFFERED": "1",
        }
        with (self._folder / name).open("w") as log:
            process = subprocess.Popen(
                [*self._inside, sys.executable, *map(str, line)],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=os.environ | own | variables,
                start_new_session=True,
            )
        self._stack.enter_context(process)
        self._stack.callback(os.killpg, process.pid, signal.SIGKILL)


def test_a_remote_camera_and_two_cameras_with_one_gallery(call, demo, held, tmp_path):
    write_clip(tmp_path / "data/007/first_1.npz", [m.frame for m in demo[20:110:3]])
    call("train", "identity", tmp_path / "data", "-o", tmp_path / "gallery")
    with ExitStack() as stack:
        base, robot = Host(stack, tmp_path), Host(stack, tmp_path)
        base.ip(f"link add wire type veth peer name wire netns {robot.pid}")
        for number, host in enumerate((base, robot), 1):
            host.ip(f"addr add 10.203.0.{number}/30 dev wire")
            host.ip("link set wire up")
            host.ip("route add 224.0.0.0/4 dev wire")
        for camera, pose in (("front", "open_palm"), ("rear", "victory")):
            write_clip(tmp_path / pose, held[pose] + held[pose][::-1] + [demo[36].frame] * 8)
            robot.start(
                f"{camera}.log",
                ROOT / "test/support/stand_in_camera.py",
                tmp_path / pose,
                f"/{camera}/depth",
            )
        launch = [ROOT / "scripts/launch", "camera.launch.py", "one_process:=true"]
        base.start(
            "base.log",
            *launch,
            "depth:=/front/depth",
            "namespace:=ahead",
            "cameras:=behind",
            f"gallery:={tmp_path}/gallery",
        )
        robot.start(
            "robot.log", *launch, "depth:=/rear/depth", "namespace:=behind", "identity:=false"
        )
        for log, pose in (("base.log", "open_palm"), ("robot.log", "victory")):
            await_line(tmp_path / log, rf"{pose} \(.*007 \(track")


@pytest.mark.skipif(
    "cyclone" in os.environ.get("RMW_IMPLEMENTATION", ""), reason="it is Fast DDS's"
)
def test_depth_arrives_through_a_discovery_server(held, tmp_path):
    """A launch finds the camera, and nodes that are run by hand are given its topic."""
    (tmp_path / "server.xml").write_text(SERVER)
    write_clip(tmp_path / "clip", held["victory"][7:8])
    nodes = f"{get_package_prefix('depth_recognition')}/lib/depth_recognition/one_process"
    clients = {
        "camera": [ROOT / "test/support/stand_in_camera.py", tmp_path / "clip", "/front/range"],
        "launch": [
            ROOT / "scripts/launch",
            "camera.launch.py",
            "one_process:=true",
            "stages:=gestures",
        ],
        "by_hand": [nodes, "gestures", "--ros-args", "-r", "depth:=/front/range"],
    }
    with ExitStack() as stack:
        host = Host(stack, tmp_path)
        server = "import rclpy; rclpy.init(); rclpy.spin(rclpy.create_node('server'))"
        host.start("server", "-c", server, FASTRTPS_DEFAULT_PROFILES_FILE=tmp_path / "server.xml")
        for name, line in clients.items():
            host.start(name, *line, ROS_DISCOVERY_SERVER="127.0.0.1:11811")
        for name in ("launch", "by_hand"):
            await_line(tmp_path / name, r"victory \(")


def await_line(log, pattern):
    deadline = time.monotonic() + 120
    while not re.search(pattern, text := log.read_text()):
        assert time.monotonic() < deadline, text
        time.sleep(0.2)
