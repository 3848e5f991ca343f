"""Presets, discovery and drivers, against stand-in publishers."""

import json
import os
import signal

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="no ROS 2 is sourced; scripts/test sets one up")

import cv2
from drivers import DRIVERS
from graph import Driver
from helpers import DEMO, ROOT
from launch import LaunchContext
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from depth_recognition import msg
from depth_recognition.nodes.launching import drivers
from depth_recognition.nodes.launching.processes import fast_dds_environment
from depth_recognition.nodes.messages.images import info_message
from depth_recognition.sensing.cameras import PRESETS, info_beside
from depth_recognition.sensing.transforms import xyz


@pytest.mark.parametrize("name", PRESETS)
def test_each_preset_finds_the_hand_where_it_is(graph, name, palm, demo_results):
    habits, node = DRIVERS[name], graph.node
    pixels, driver = habits.pixels(palm[0]), Driver(graph, topic="/another/depth/image_raw")
    for topic in habits.others:
        node.create_publisher(Image, topic, 1)
    images = node.create_publisher(Image, habits.depth, habits.queue)
    infos = node.create_publisher(CameraInfo, info_beside(habits.depth), habits.queue)
    (width, height), header = habits.size, driver.header(habits.frame_id)
    image = Image(
        header=header, width=width, height=height, encoding=habits.encoding, step=pixels[0].nbytes
    )
    image.data.frombytes(pixels.tobytes())
    info = CameraInfo(header=header, width=width, height=height, distortion_model=habits.model)
    info.k, info.d = habits.intrinsics.matrix.ravel(), list(map(float, habits.terms))

    def send():
        header.stamp.sec += 1
        infos.publish(info)
        images.publish(image)

    graph.launch("camera.launch.py", camera=name, stages="hand_segmentation")
    graph.until(lambda: graph.heard["hands"], meanwhile=send)
    hands, truth = (
        graph.heard["hands"][0],
        next(r for r in demo_results if r.frame is palm[0]).hands[0],
    )
    assert (hands.header.frame_id, hands.hands[0].side) == (habits.frame_id, "right")
    np.testing.assert_allclose(xyz(hands.hands[0].position), truth.position, atol=0.015)


def test_with_no_preset_it_lists_the_candidates_until_there_is_one(graph, palm):
    rear = Driver(graph, topic="/rear/depth")
    front = graph.node.create_publisher(
        CompressedImage, "/kinect2/sd/image_depth_rect/compressed", 1
    )
    graph.launch("camera.launch.py", stages="gestures")
    tiff = CompressedImage(
        format="16UC1; tiff compressed", data=cv2.imencode(".tiff", palm[0].depth)[1].tobytes()
    )

    def send():
        rear.stamp += 1 / 15
        tiff.header = rear.header()
        front.publish(tiff)

    graph.until(
        lambda: f"one of {front.topic_name}, /rear/depth" in graph.log,
        meanwhile=lambda: (send(), rear.send(palm[0])),
    )
    graph.until(lambda: f"waiting for {graph.namespace}/descriptors (published)" in graph.log)
    graph.node.destroy_publisher(rear.images)
    graph.until(lambda: "no intrinsics" in graph.log, meanwhile=send)
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    infos = graph.node.create_publisher(CameraInfo, "/kinect2/sd/camera_info", latched)
    infos.publish(info_message(rear.header("colour"), palm[0]))  # late, and only once
    graph.until(graph.events, meanwhile=send)
    assert graph.events()[0] == ("open_palm", "")
    assert "its CameraInfo in colour" in graph.log


@pytest.mark.parametrize(
    ("topic", "arguments"),
    [("/oakd/rgb/preview/depth", {}), ("/camera/depth_raw/image", {"camera": "openni2"})],
)
def test_depth_is_found_beside_a_webcam(graph, palm, topic, arguments):
    camera, webcam = Driver(graph, topic=topic), Driver(graph, topic="/depth_cam/image_raw")
    for ending in ("compressedDepth", "zstd"):
        graph.node.create_publisher(CompressedImage, f"{webcam.topic}/{ending}", 1)
    graph.launch("camera.launch.py", stages="body_tracker", **arguments)
    graph.until(
        lambda: graph.heard["skeletons"] and not webcam.images.get_subscription_count(),
        meanwhile=lambda: (camera.send(palm[0]), webcam.send(palm[0], encoding="yuv422")),
    )
    assert f"taking {topic}," in graph.log
    assert "ERROR" not in graph.log


def test_compressed_depth_is_taken_by_one_node_even_after_its_respawn(graph, palm):
    driver, topic = Driver(graph), "camera/image/compressedDepth"
    images = graph.node.create_publisher(CompressedImage, topic, 1)
    png = cv2.imencode(".png", palm[0].depth)[1].tobytes()
    image = CompressedImage(format="16UC1; compressedDepth png", data=bytes(12) + png)

    def send():
        driver.stamp += 1 / 15
        image.header = driver.header()
        driver.infos.publish(info_message(image.header, palm[0]))
        images.publish(image)

    def takers():
        found = graph.node.get_subscriptions_info_by_topic(images.topic_name)
        return {one.node_name for one in found}

    def owned_hands():
        return [
            h for one in graph.heard["hands"] for h in one.hands if h.patch and h.skeleton.names
        ]

    stages = "body_tracker,hand_segmentation"
    graph.launch("camera.launch.py", depth=images.topic_name, stages=stages, one_process=None)
    graph.until(lambda: "_decoded" in graph.log and takers() == {"body_tracker"}, meanwhile=send)
    for killed in (False, True):
        if killed:
            os.kill(graph.pid("body_tracker"), signal.SIGKILL)
        graph.spin(0.5)
        graph.heard["hands"].clear()
        graph.until(owned_hands, meanwhile=send)
        assert takers() == {"body_tracker"}


def test_the_driver_is_started_with_its_own_arguments(graph, tmp_path, monkeypatch):
    (index := tmp_path / "share/ament_index/resource_index/packages").mkdir(parents=True)
    (index / "zed_wrapper").touch()
    (launch := tmp_path / "share/zed_wrapper/launch").mkdir(parents=True)
    (launch / "zed_camera.launch.py").write_text(
        "import json\nfrom launch import LaunchDescription\nfrom launch.actions import"
        " OpaqueFunction\ndef tell(context):\n    print('driver',"
        " json.dumps([context.launch_configurations, dict(context.environment)]))\ndef"
        " generate_launch_description():\n    return"
        " LaunchDescription([OpaqueFunction(function=tell)])\n"
    )
    arguments = {"camera": "zed", "driver": "true", "stages": "visualizer"}
    graph.launch("camera.launch.py", **arguments)
    assert graph.finish() != 0
    assert "zed_wrapper, is not installed" in graph.log
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path), prepend=":")
    graph.launch("camera.launch.py", **arguments, driver_model="zed2i")
    graph.until(lambda: graph.node.count_publishers(f"{graph.namespace}/markers"))
    given, environment = json.loads(graph.log.partition("driver ")[2].splitlines()[0])
    assert given == {"camera_model": "zed2i"}
    assert environment["FASTRTPS_DEFAULT_PROFILES_FILE"].endswith("/fastdds.xml")
    assert environment["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"


@pytest.mark.parametrize(
    ("package", "file"),
    [
        ("depthai_ros_driver", "camera.launch.py"),
        ("depthai_ros_driver", "driver.launch.py"),
        ("depthai_ros_driver_v3", "driver.launch.py"),
    ],
)
def test_each_release_of_the_oak_driver_is_started(package, file, tmp_path, monkeypatch):
    (index := tmp_path / "share/ament_index/resource_index/packages").mkdir(parents=True)
    (index / package).touch()
    (launch := tmp_path / "share" / package / "launch").mkdir(parents=True)
    (launch / file).write_text(f"def generate_launch_description(): raise EOFError({file!r})")
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path), prepend=":")
    actions = drivers.driver(PRESETS["oak"], "", {}).get_sub_entities()
    (include,) = [one for one in actions if hasattr(one, "launch_description_source")]
    with pytest.raises(Exception, match=f"EOFError.*{file}"):
        include.launch_description_source.get_launch_description(LaunchContext())


def test_a_users_own_dds_settings_are_left_alone(monkeypatch):
    assert all(map(os.path.isfile, fast_dds_environment(ROOT / "config", True).values()))
    monkeypatch.setenv("FASTRTPS_DEFAULT_PROFILES_FILE", "mine.xml")
    assert fast_dds_environment(ROOT / "config", True) == {}


def test_a_replay_stays_out_of_a_live_robots_topics(graph):
    live, replayed = (
        graph.listen(f"/{space}/skeletons", msg.Skeletons)
        for space in ("depth_recognition", "depth_recognition_replay")
    )
    graph.launch("replay.launch.py", recording=DEMO, end=1, stages="body_tracker", namespace=None)
    assert graph.finish() == 0
    assert replayed
    assert not live
