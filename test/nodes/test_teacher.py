"""Teaching a running system."""

import json
import os
import signal
from itertools import cycle
from pathlib import Path

import pytest

pytest.importorskip("rclpy", reason="no ROS 2 is sourced; scripts/test sets one up")

import psutil
from ament_index_python import get_package_prefix
from depth_forms import halved
from graph import Driver
from helpers import performances

from depth_recognition.action import Teach
from depth_recognition.gestures.taught_folder import TaughtFolder

pytestmark = pytest.mark.usefixtures("own_data_folder")


def test_a_label_is_taught_used_kept_and_removed_while_frames_flow(graph, held, demo):
    driver, news = Driver(graph), graph.listen("teach/_action/feedback", Teach.Impl.FeedbackMessage)
    shown, idle = held["victory"][5], demo[0].frame
    graph.launch("camera.launch.py", depth=driver.topic, stages="gestures")
    driver.show(idle, lambda: graph.heard["poses"])

    def perform():
        driver.send(shown if news and news[-1].feedback.phase == "show" else idle)

    def next_label():
        driver.show(idle, lambda: len(graph.events()) % 2 == 0)
        count = len(graph.events())
        driver.show(shown, lambda: len(graph.events()) > count)
        return graph.events()[-1][0]

    out, hints = graph.command("teach", "007", "--takes", "2", meanwhile=perform)
    assert json.loads(out)["taught"] == "007", hints
    for hint in ("take 1 of 2 in 3", "take 2 of 2: now", "too like victory"):
        assert hint in hints
    assert next_label() == "007"

    os.kill(graph.pid("one_process"), signal.SIGKILL)
    graph.until(lambda: "starting it again" in graph.log)
    graph.until(lambda: graph.events()[-1] == ("007", "camera_lost"))  # from the new process
    assert next_label() == "007"
    assert json.loads(graph.command("teach", "--list")[0])["takes"] == 2
    assert json.loads(graph.command("teach", "--remove", "007")[0]) == {"removed": "007"}
    assert next_label() == "victory"

    news.clear()
    client = graph.start(
        "-m", "depth_recognition.cli", "teach", "other", "--namespace", graph.namespace
    )
    driver.show(shown, lambda: len(news) > 3)
    client.send_signal(signal.SIGINT)
    driver.show(shown, lambda: client.poll() is not None)
    assert (client.returncode, "Traceback" in client.communicate()[1]) == (130, False)
    graph.until(lambda: not psutil.Process(graph.pid("one_process")).children())
    assert not TaughtFolder().entries()


def test_an_action_is_taught_with_no_hand_node(graph, demo):
    driver, news = Driver(graph), graph.listen("teach/_action/feedback", Teach.Impl.FeedbackMessage)
    wave = performances("action")[0]
    frames = cycle(
        halved(m.frame)
        for m in demo
        if float(wave["start"]) - 1 < m.stamp < float(wave["end"]) + 0.5
    )
    graph.launch("camera.launch.py", depth=driver.topic, stages="body_tracker,teacher")
    driver.show(next(frames), lambda: graph.heard["skeletons"])
    graph.until(lambda: driver.images.get_subscription_count() == 1)
    line = "teach", "hello", "--task", "action", "--takes", "1"
    out, hints = graph.command(*line, meanwhile=lambda: driver.send(next(frames)))
    assert (json.loads(out or "{}").get("taught"), bool(news)) == ("hello", True), hints
    graph.until(lambda: driver.images.get_subscription_count() == 1)


def test_a_hand_node_on_its_own_brings_the_teacher_and_may_forbid_it(graph, tmp_path):
    (file := tmp_path / "own.yaml").write_text(
        "hands: {ros__parameters: {read_only: on}}", "utf-16"
    )
    executable = Path(
        get_package_prefix("depth_recognition"), "lib/depth_recognition/hand_segmentation"
    )
    rules = "-r", f"__ns:={graph.namespace}", "-r", "__node:=hands", "--params-file", file
    graph.start(executable, "--ros-args", *rules)
    graph.until(
        lambda: (
            {("hands", graph.namespace), ("teacher", graph.namespace)}
            <= set(graph.node.get_node_names_and_namespaces())
        )
    )
    assert "may not change" in graph.command("teach", "rock")[1]
