"""Teaching a running system."""

import json
import os
import signal

import pytest

pytest.importorskip("rclpy", reason="no ROS 2 is sourced; scripts/test sets one up")

import psutil
from graph import Driver

from depth_recognition.action import Teach
from depth_recognition.gestures.user_labels import UserLabels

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
    assert not UserLabels().entries()
