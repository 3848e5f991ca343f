"""Faults that a robot meets."""

import os
import signal
from array import array
from pathlib import Path

import pytest

pytest.importorskip("rclpy", reason="no ROS 2 is sourced; scripts/test sets one up")

import psutil
from ament_index_python import get_package_prefix
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import Quaternion, TransformStamped
from graph import Driver
from sensor_msgs.msg import Image
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

from depth_recognition.nodes.launching.executables import USUAL
from depth_recognition.nodes.messages.images import image_message, info_message
from depth_recognition.sensing.frames import DepthFrame


def test_it_outlasts_each_fault_and_ends_cleanly(graph, palm, demo, monkeypatch):
    monkeypatch.setenv("NUMBA_DEBUG_CACHE", "1")  # it prints each kernel that it loads or compiles
    frame, driver = palm[0], Driver(graph)
    reports, infos, driver.infos = graph.listen("/diagnostics", DiagnosticArray), driver.infos, None
    graph.launch("camera.launch.py", depth=driver.topic, one_process="false", use_sim_time="true")

    def status(node):
        name = f"{graph.namespace}/{node}"
        return next((one.status[0] for one in reports[::-1] if one.status[0].name == name), None)

    def palm_is_reported(shown=frame):
        graph.until(lambda: len(graph.events()) % 2 == 0)  # released, since the frames stopped
        count = len(graph.events())
        driver.show(shown, lambda: len(graph.events()) > count)
        return (
            graph.events()[count] == ("open_palm", "") and graph.heard["gestures"][count].track_id
        )

    graph.until(
        lambda: all(map(status, USUAL)) and "0 images have come" in status("body_tracker").message
    )
    graph.until(lambda: infos.get_subscription_count() == 2)
    assert status("action_classifier").level == DiagnosticStatus.WARN
    kernels = graph.log.count("[cache]")
    infos.publish(info_message(driver.header(), frame))  # once, and not latched
    assert palm_is_reported()
    driver.show(frame, lambda: float(status("h3df").values[2].value) > 3)
    assert [one.key for one in status("h3df").values] == [
        "frames",
        "dropped",
        "rate_hz",
        "latency_ms",
        "processing_ms",
    ]
    assert graph.log.count("[cache]") == kernels > 0

    driver.stamp = 3.0  # a bag that loops
    assert palm_is_reported()
    driver.stamp += 3600  # a clock that is set, and a camera that comes back at another resolution
    assert palm_is_reported(DepthFrame(frame.depth[::2, ::2], frame.intrinsics))
    for node in ("hand_segmentation", "body_tracker"):  # each gets the CameraInfo from the other
        os.kill(killed := graph.pid(node), signal.SIGKILL)
        graph.until(lambda: graph.pid(node) != killed)  # noqa: B023
        count = len(graph.heard["skeletons"])
        driver.show(demo[0].frame, lambda: len(graph.heard["skeletons"]) > count + 10)  # noqa: B023
        assert palm_is_reported()

    nodes = psutil.Process(graph.process.pid).children(recursive=True)
    os.killpg(graph.process.pid, signal.SIGINT)  # as Ctrl-C does
    assert graph.finish() == 0
    assert (len(nodes), [one for one in nodes if one.is_running()]) == (len(USUAL), [])
    assert "escalating" not in graph.log


def test_a_slow_stage_drops_old_frames_and_says_so(graph, palm):
    driver, reports = Driver(graph), graph.listen("/diagnostics", DiagnosticArray)
    graph.launch("camera.launch.py", depth=driver.topic, stages="body_tracker", best_effort="false")
    driver.show(palm[0], lambda: len(graph.heard["skeletons"]) > 10)
    os.kill(graph.pid("one_process"), signal.SIGSTOP)
    graph.spin(0.3)
    count = len(graph.heard["skeletons"])
    for _ in range(20):
        driver.send(palm[0])
    os.kill(graph.pid("one_process"), signal.SIGCONT)
    graph.until(lambda: any("were dropped" in one.status[0].message for one in reports))
    assert len(graph.heard["skeletons"]) - count < 10
    assert "reliably" in graph.log


def test_tf_follows_a_bag_that_loops_and_empty_skeletons_stop_nothing(graph, palm):
    driver, skeletons = Driver(graph), graph.heard["skeletons"]
    tf, nobody = (
        graph.node.create_publisher(TFMessage, "/tf", 10),
        graph.node.create_publisher(MarkerArray, "azure", 1),
    )
    graph.launch(
        "camera.launch.py",
        depth=driver.topic,
        stages="body_tracker",
        fixed_frame="odom",
        skeletons=nobody.topic_name,
    )

    def sees(roll, x, y, z, w):
        def send():
            mount = TransformStamped(header=driver.header("odom"), child_frame_id="optical")
            mount.transform.rotation = Quaternion(x=x, y=y, z=z, w=w)
            tf.publish(TFMessage(transforms=[mount]))
            nobody.publish(MarkerArray())  # with no stamp
            driver.send(palm[0])

        skeletons.clear()
        graph.until(
            lambda: sum(one.roll == pytest.approx(roll) for one in skeletons) > 20, meanwhile=send
        )

    sees(-1.5707963, 0.0, 0.5**0.5, 0.0, 0.5**0.5)
    driver.stamp = 5.0
    sees(1.5707963, 0.0, -(0.5**0.5), 0.0, 0.5**0.5)
    assert not any(one.skeletons for one in skeletons)


def test_a_broken_cv_bridge_costs_only_the_debug_image(graph, palm, tmp_path, monkeypatch):
    (tmp_path / "cv_bridge.py").write_text("raise ImportError('built for another NumPy')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    driver, pictures = Driver(graph), graph.listen("debug_image", Image)
    graph.launch("camera.launch.py", depth=driver.topic, stages="hand_segmentation,visualizer")
    driver.show(palm[0], lambda: "needs cv_bridge (built for another NumPy)" in graph.log)
    graph.heard["hands"].clear()
    driver.show(palm[0], lambda: graph.heard["hands"])
    assert not pictures


def test_nodes_run_in_the_active_environment_and_send_typed_arrays(palm):
    for name in USUAL:
        script = Path(get_package_prefix("depth_recognition"), "lib/depth_recognition", name)
        assert script.read_text().startswith("#!/usr/bin/env python3")
    assert image_message(Header(), palm[0].depth).data == array("B", palm[0].depth.tobytes())
