"""A live system that goes wrong says so, and the manual's robot stops."""

import signal
from dataclasses import replace

import pytest

pytest.importorskip("rclpy", reason="no ROS 2 is sourced; scripts/test sets one up")

import depth_forms as forms
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import Twist, TwistStamped
from graph import Driver
from helpers import ROOT
from rosidl_runtime_py.utilities import get_message
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import Image
from stand_ins import gallery_of
from tf2_msgs.msg import TFMessage

from depth_recognition import msg
from depth_recognition.nodes.base.running import has_sound_events_executor
from depth_recognition.nodes.base.stage import LATEST
from depth_recognition.recordings.clips import write_clip
from depth_recognition.recordings.message_types import message_types

COME = {"label": "come_here", "person": "007"}


@pytest.fixture(scope="module")
def victory(held):
    return forms.halved(held["victory"][7])


def start_gate(graph):
    names = [f"depth_recognition/{one}:={one}" for one in ("status", "gestures", "actions")]
    rules = [word for rule in (f"__ns:={graph.namespace}", *names) for word in ("-r", rule)]
    return graph.start(ROOT / "docs/examples/gesture_gate.py", "--ros-args", *rules)


def test_each_fault_of_the_camera_is_named_and_stops_the_robot(graph, victory):
    driver, statuses = Driver(graph), graph.listen("status", msg.Status)
    reports, speeds = graph.listen("/diagnostics", DiagnosticArray), graph.listen("cmd_vel", Twist)
    actions = graph.node.create_publisher(msg.Gesture, "actions", 10)
    graph.launch("camera.launch.py", depth=driver.topic, stages="gestures,actions")
    start_gate(graph)

    def frozen():
        driver.stamp -= 1 / 15
        driver.send(victory)

    def showing(frame):
        return lambda: driver.send(frame)

    faults = [
        ("blind", "camera is blind", showing(replace(victory, depth=0 * victory.depth))),
        ("depth_unit", "depth_unit:=", showing(forms.in_steps(victory, 0.00025))),
        ("roll", "roll:=180", showing(forms.turned(victory, 2))),
        (
            "intrinsics",
            "CameraInfo",
            showing(replace(victory, intrinsics=victory.intrinsics.scaled(0.6, 0.6))),
        ),
        ("stamps", "stamps do not advance", frozen),
        ("no_frames", "waiting for depth", lambda: None),
    ]
    for reason, words, send in faults:
        for heard in (statuses, reports, speeds):
            heard.clear()
        graph.until(
            lambda: speeds and speeds[-1].linear.x > 0 and statuses and statuses[-1].ready,
            meanwhile=lambda: (driver.send(victory), actions.publish(msg.Gesture(**COME))),
        )

        def is_told(reason=reason, words=words):
            return (
                (statuses[-1].ready, statuses[-1].reason) == (False, reason)
                and words in statuses[-1].message
                and any(
                    one.status[0].level != DiagnosticStatus.OK and words in one.status[0].message
                    for one in reports
                    if one.status[0].name == f"{graph.namespace}/body_tracker"
                )
                and words in graph.log
                and speeds[-1].linear.x == 0
            )

        graph.until(is_told, meanwhile=send)
    assert {label for label, _ in graph.events()} <= {"victory", "open_palm"}


@pytest.mark.parametrize("kind", [Twist, TwistStamped])
def test_the_manuals_robot(graph, kind):
    commands, gate = graph.listen("cmd_vel", kind), start_gate(graph)
    kinds = {"status": msg.Status, "gestures": msg.Gesture, "actions": msg.Gesture}
    topics = {name: graph.node.create_publisher(one, name, 10) for name, one in kinds.items()}
    graph.until(lambda: commands and all(one.get_subscription_count() for one in topics.values()))

    def is_moving():
        return getattr(commands[-1], "twist", commands[-1]).linear.x > 0

    def moves(ready=True, ticks=5, **event):
        def run():
            count = len(commands) + ticks
            graph.until(
                lambda: len(commands) > count,
                meanwhile=lambda: (
                    ready is None or topics["status"].publish(msg.Status(ready=ready))
                ),
            )

        run()
        if event:
            topics["gestures" if event.get("task") else "actions"].publish(msg.Gesture(**event))
            run()
        return is_moving()

    palm = {"label": "open_palm", "task": "pose"}
    assert not moves(label="come_here")
    assert [moves(**one) for one in (COME, {"label": "stop"}, COME, palm)] == [True, False] * 2
    assert [moves(ready=None, ticks=15), moves(**COME)] == [False, False]  # the palm is still held
    assert [moves(**palm, released=True), moves(**COME)] == [False, True]
    assert [moves(ready=False), moves(ready=False, **COME), moves()] == [False] * 3
    assert [moves(**COME), moves(ready=None, ticks=15), moves(**COME)] == [True, False, True]
    gate.send_signal(signal.SIGINT)
    graph.until(
        lambda: gate.poll() is not None and not is_moving(),
        meanwhile=lambda: topics["status"].publish(msg.Status(ready=True)),
    )
    assert (gate.returncode, "Traceback" in gate.stderr.read()) == (0, False)


def test_damage_and_a_failing_visualizer_cost_only_names_and_pictures(
    graph, victory, tmp_path, monkeypatch
):
    path = gallery_of(tmp_path / "gallery", Ann=1).path
    path.write_bytes(damaged := path.read_bytes()[:5000])
    (tmp_path / "cv_bridge.py").write_text("def CvBridge(): raise KeyError(16)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    driver, reports = Driver(graph), graph.listen("/diagnostics", DiagnosticArray)
    graph.listen("debug_image", Image)
    graph.launch("camera.launch.py", depth=driver.topic, gallery=path)

    def errors():
        statuses = (one.status[0] for one in reports)
        return " ".join(one.message for one in statuses if one.level == DiagnosticStatus.ERROR)

    driver.show(victory, lambda: "is damaged" in errors() and "KeyError(16)" in errors())
    driver.show(victory, lambda: ("victory", "") in graph.events())
    assert "is damaged" in graph.command("people", "list")[1]
    assert (graph.process.poll(), path.read_bytes()) == (None, damaged)


def test_the_overlay_needs_none_of_opencvs_type_numbers(graph, victory, tmp_path, monkeypatch):
    """A cv_bridge that was built on OpenCV 4 knows none of OpenCV 5's."""
    (tmp_path / "sitecustomize.py").write_text(
        "import cv_bridge\ncv_bridge.CvBridge.encoding_to_cvtype2 = lambda *_: -16\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    driver, pictures = Driver(graph), graph.listen("debug_image", Image)
    graph.launch("camera.launch.py", depth=driver.topic, stages="visualizer")
    driver.show(victory, lambda: pictures or "ERROR" in graph.log)
    assert (pictures[0].encoding, pictures[0].step) == ("bgr8", 3 * pictures[0].width)


def test_only_a_sound_events_executor_is_used(graph, tmp_path, monkeypatch):
    versions = ["3.3.17", "7.1.4", "7.1.10", "7.1.11", "9.1.0", "10.0.1"]
    assert list(filter(has_sound_events_executor, versions)) == ["7.1.11", "10.0.1"]
    (tmp_path / "rclpy-7.1.10.egg-info").write_text("Name: rclpy\nVersion: 7.1.10\n")
    (tmp_path / "sitecustomize.py").write_text(
        "import sys; sys.modules['rclpy.experimental'] = None"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    graph.launch("camera.launch.py", stages="hand_segmentation")
    graph.until(lambda: graph.node.count_publishers(f"{graph.namespace}/hands"))
    assert "not taught live" in graph.command("teach", "--remove", "rock")[1]
    graph.process.send_signal(signal.SIGINT)
    assert graph.finish() == 0


@pytest.mark.parametrize(
    ("form", "arguments"),
    [
        (
            lambda frame: forms.only_projection(forms.in_steps(frame, 0.0005)),
            {"depth_unit": 0.0005},
        ),
        (forms.float_millimetres, {"depth_unit": 0.001}),
        (forms.zstd, {}),
        (forms.forward_cloud, {}),
    ],
    ids=["projection and unit", "float millimetres", "zstd", "cloud"],
)
def test_each_form_is_found_live_and_outlasts_early_stamps(graph, victory, form, arguments):
    publishers, sent, links = {}, [], graph.listen("/tf_static", TFMessage, LATEST)

    def send():
        sent.append(1000 + len(sent) / 15 - (1 / 15 + 0.017) * (len(sent) % 10 == 9))
        for topic, one in form(replace(victory, stamp=sent[-1])).items():
            if topic not in publishers:
                kind = get_message(one.__msgtype__)
                publishers[topic] = graph.node.create_publisher(kind, topic, 5)
            publishers[topic].publish(bytes(message_types().serialize_cdr(one, one.__msgtype__)))

    (params := graph.log_file.with_name("patient.yaml")).write_text(
        "/**:\n  ros__parameters:\n    camera_timeout: 60\n"
    )
    graph.launch("camera.launch.py", stages="gestures", params_file=params, **arguments)
    graph.until(lambda: graph.events() and graph.heard["skeletons"], meanwhile=send)
    count = len(graph.heard["poses"])
    graph.until(lambda: len(graph.heard["poses"]) > count + 21, meanwhile=send)
    assert graph.events() == [("victory", "")]
    shower = graph.heard["gestures"][0].track_id
    assert shower in [one.track_id for one in graph.heard["skeletons"][-1].skeletons]
    if form is forms.forward_cloud:
        graph.until(lambda: links)
        (link,), turn = links[0].transforms, links[0].transforms[0].transform.rotation
        assert (
            link.child_frame_id
            == graph.heard["gestures"][0].header.frame_id
            != link.header.frame_id
        )
        ahead = Rotation.from_quat([turn.x, turn.y, turn.z, turn.w]).apply([0, 0, 1])
        assert ahead == pytest.approx([1, 0, 0])


def test_a_replay_applies_the_unit_once(graph, held, tmp_path):
    write_clip(tmp_path / "clip", [forms.in_steps(one, 0.0002) for one in held["victory"]])
    arguments = {"stages": "gestures", "lockstep": "true", "rate": 100, "depth_unit": 0.0002}
    graph.launch("replay.launch.py", recording=tmp_path / "clip", **arguments)
    assert (graph.finish(), graph.events()) == (0, [("victory", ""), ("victory", "camera_lost")])
