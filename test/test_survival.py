"""Faults that a robot meets. Separate processes, as users run them."""

import os
import signal

import psutil
import pytest

pytest.importorskip("rclpy", reason="no ROS 2 is sourced; scripts/test sets one up")

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from graph import Driver

from depth_recognition.nodes.messages.images import info_message
from depth_recognition.nodes.stages import USUAL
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
