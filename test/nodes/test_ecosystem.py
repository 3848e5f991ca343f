"""RViz, Nav2, ROS4HRI and parameters."""

import json
from dataclasses import fields

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="no ROS 2 is sourced; scripts/test sets one up")

import yaml
from geometry_msgs.msg import PoseStamped
from graph import Driver, build_stand_in
from helpers import ROOT
from rcl_interfaces.srv import DescribeParameters, ListParameters
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Bool, Header, String
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

from depth_recognition import msg
from depth_recognition.bodies.crops import bodies_in
from depth_recognition.nodes.base.stage import LATEST
from depth_recognition.nodes.launching.executables import USUAL
from depth_recognition.nodes.messages.basics import point_message, time_message, vector_message
from depth_recognition.nodes.messages.images import bodies_message, info_message
from depth_recognition.nodes.messages.skeletons import skeletons_message
from depth_recognition.sensing.transforms import xyz


def axes(orientation):
    return (
        Rotation.from_quat([orientation.x, orientation.y, orientation.z, orientation.w])
        .as_matrix()
        .T
    )


def frames(messages):
    return {one.child_frame_id: one.transform for message in messages for one in message.transforms}


class Stages:
    """Stands in for the stages, so that a test can say who is seen."""

    def __init__(self, graph, palm):
        (self.frame, self.skeleton), self.stamp = palm, 10.0
        kinds = {
            "skeletons": msg.Skeletons,
            "bodies": msg.Bodies,
            "people": msg.People,
            "gestures": msg.Gesture,
        }
        self.topics = {
            name: graph.node.create_publisher(kind, name, LATEST) for name, kind in kinds.items()
        }

    @property
    def header(self):
        return Header(stamp=time_message(self.stamp), frame_id="optical")

    def send(self, state="recognised", person="Zoë"):
        self.stamp += 1 / 15
        skeletons, track = skeletons_message(self.header, [self.skeleton]), self.skeleton.track_id
        self.topics["skeletons"].publish(skeletons)
        self.topics["bodies"].publish(
            bodies_message(skeletons, bodies_in(self.frame, [self.skeleton]))
        )
        one = msg.Person(
            track_id=track,
            state=state,
            person=person,
            confidence=0.995,
            position=point_message(self.skeleton.trunk),
        )
        self.topics["people"].publish(msg.People(header=self.header, people=[one]))

    def gesture(self, label, **more):
        self.topics["gestures"].publish(
            msg.Gesture(
                header=self.header,
                label=label,
                track_id=self.skeleton.track_id,
                side="right",
                **more,
            )
        )


def test_parameters_and_the_debug_image(graph, palm):
    driver, gestures = Driver(graph), graph.heard["gestures"]
    graph.launch("camera.launch.py", depth=driver.topic)
    driver.show(palm[0], graph.events)
    assert driver.images.get_subscription_count() == 2  # the visualizer is not among them

    def ask(kind, service, **request):
        client = graph.node.create_client(kind, service)
        graph.until(client.service_is_ready)
        graph.until((answer := client.call_async(kind.Request(**request))).done)
        return answer.result()

    config = yaml.safe_load(text := (ROOT / "config/depth_recognition.yaml").read_text())
    for node in USUAL:
        listed = config["/**"]["ros__parameters"] | config[f"/**/{node}"]["ros__parameters"]
        names = sorted(
            set(ask(ListParameters, f"{node}/list_parameters").result.names)
            - {"use_sim_time", "start_type_description_service"}
        )
        assert set(config[f"/**/{node}"]["ros__parameters"]) <= set(names) <= set(listed)
        section = text.partition(f"/**/{node}:")[2].partition("\n\n")[0].splitlines()
        starred = {line.partition(":")[0].strip() for line in section if "# *" in line}
        about = ask(DescribeParameters, f"{node}/describe_parameters", names=names).descriptors
        assert {one.name for one in about if not one.read_only} == starred
        assert all(one.description for one in about)

    assert "from 0.0 to 5.0" in graph.set("gesture_classifier", hold=-1)
    assert "no model has the label wav" in graph.set("gesture_classifier", labels=["wav"])
    assert graph.set("gesture_classifier", pose_model="other")
    assert not graph.set("gesture_classifier", labels=["fist"], hold=0)
    graph.until(lambda: len(gestures) % 2 == 0)  # what was held is still released
    count, frames_before = len(gestures), len(graph.heard["poses"])
    assert not graph.set("body_tracker", max_people=1)
    driver.show(palm[0], lambda: len(graph.heard["poses"]) > frames_before + 15)
    assert (len(gestures), len(graph.heard["skeletons"][-1].skeletons)) == (count, 1)

    pictures = graph.listen("debug_image", Image, 1)
    driver.show(palm[0], lambda: len(pictures) > 5)
    drawn = [np.frombuffer(one.data, np.uint8).reshape(480, 640, 3) for one in pictures]
    assert pictures[-1].encoding == "bgr8"
    assert max((one == (90, 240, 90)).all(axis=2).sum() for one in drawn) > 500  # an accepted pose


def test_the_config_file_has_each_default():
    from importlib import import_module

    from depth_recognition.nodes.launching.executables import NODES
    from depth_recognition.settings import Settings

    for name in (*NODES, "player"):
        import_module(f"depth_recognition.nodes.{name}")
    kinds = Settings.__subclasses__()
    kinds += [child for kind in kinds for child in kind.__subclasses__()]
    defaults = {
        (f.name, "" if f.default == () else f.default) for kind in kinds for f in fields(kind)
    }
    config = yaml.safe_load((ROOT / "config/depth_recognition.yaml").read_text())
    listed = {item for section in config.values() for item in section["ros__parameters"].items()}
    assert listed - defaults == {("use_sim_time", False)}


def test_markers_and_following(graph, palm):
    stages, tf = Stages(graph, palm), graph.listen("/tf", TFMessage)
    poses, state = (
        graph.listen("followed_pose", PoseStamped),
        graph.listen("following", Bool, LATEST),
    )
    graph.launch("camera.launch.py", stages="visualizer", follow="Zoë")
    graph.until(lambda: len(poses) > 3, meanwhile=stages.send)
    trunk, (forward, _, up) = palm[1].trunk, axes(poses[-1].pose.orientation)
    np.testing.assert_allclose([xyz(poses[-1].pose.position), up], [trunk, (0, -1, 0)], atol=1e-9)
    assert forward @ trunk > 0.9 * np.linalg.norm(trunk)
    head = f"{graph.namespace[1:]}/followed_head"
    graph.until(lambda: head in frames(tf), meanwhile=stages.send)
    np.testing.assert_allclose(xyz(frames(tf)[head].translation), palm[1]["head"])

    def is_followed(*who):
        since = time_message(stages.stamp + 0.01)
        for _ in range(8):
            stages.send(*who)
            graph.spin(0.06)
        stamps = [one.header.stamp for one in poses] + [
            one.transforms[0].header.stamp for one in tf
        ]
        followed = any((one.sec, one.nanosec) > (since.sec, since.nanosec) for one in stamps)
        assert state[-1].data == followed
        return followed

    assert [is_followed(*who) for who in (("verifying", ""), ("recognised", "Other"), ())] == [
        False,
        False,
        True,
    ]
    assert not graph.set("visualizer", follow="", follow_track=palm[1].track_id)
    assert [is_followed(one, "") for one in ("unknown", "verifying", "unknown")] == [
        True,
        False,
        False,
    ]

    markers = graph.listen("markers", MarkerArray)

    def groups():
        return {one.ns: one for one in markers[-1].markers} if markers else {}

    ray = {"position": point_message(trunk), "direction": vector_message(np.array([1.0, 0, 0]))}
    graph.until(
        lambda: (
            {"rays", "names"} <= set(groups())
            and groups()["names"].text == f"track {palm[1].track_id} Zoë"
        ),
        meanwhile=lambda: (stages.gesture("point", **ray), stages.send()),
    )
    assert (groups()["events"].text, len(groups()["skeletons"].points)) == ("point", 38)
    np.testing.assert_allclose(xyz(groups()["rays"].points[1]) - trunk, (2, 0, 0), atol=1e-9)
    saved = yaml.safe_load((ROOT / "config/depth_recognition.rviz").read_text())
    view, window = saved["Visualization Manager"], saved["Window Geometry"]
    assert window["Hide Left Dock"] is window["Hide Right Dock"] is False
    assert all(
        graph.node.count_publishers(graph.node.resolve_topic_name(one["Topic"]["Value"]))
        for one in view["Displays"]
        if "Topic" in one
    )
    graph.until(lambda: f"{graph.namespace[1:]}/view" in frames(tf))


def test_the_ros4hri_bridge(graph, palm, tmp_path, monkeypatch):
    build_stand_in("hri_msgs", tmp_path, monkeypatch)
    stages, tf, heard = (
        Stages(graph, palm),
        graph.listen("/tf", TFMessage),
        graph.listen("/heard", String),
    )
    graph.node.create_publisher(CameraInfo, "last_camera_info", LATEST).publish(
        info_message(stages.header, palm[0])
    )
    graph.start(ROOT / "test/support/hri_msgs/stand_in.py")
    graph.launch("camera.launch.py", stages="hri_bridge")

    def latest():
        return dict(json.loads(one.data) for one in heard)

    topics = {"tracked", "candidate_matches", "roi", "cropped", "skeleton2d", "posture", "gesture"}
    graph.until(
        lambda: set(latest()) == topics,
        meanwhile=lambda: (stages.send(), stages.gesture("open_palm")),
    )
    got, skeleton = latest(), palm[1]
    (body,), match, roi = got["tracked"]["ids"], got["candidate_matches"], got["roi"]
    assert (match["id1"], match["id1_type"], match["id2_type"], match["id2"].isascii()) == (
        body,
        3,
        1,
        True,
    )
    assert match["confidence"] > 0.99
    assert (got["gesture"]["gesture"], got["gesture"]["handedness"], got["posture"]["posture"]) == (
        8,
        1,
        1,
    )
    points = [(one["x"], one["y"]) for one in got["skeleton2d"]["skeleton"]]
    np.testing.assert_allclose(
        points[4], palm[0].intrinsics.project(skeleton["right_wrist"]) / (640, 480), atol=1e-5
    )
    assert len(points) == 18
    assert roi["xmin"] < points[4][0] < points[5][0] < roi["xmax"]
    forward, _, up = axes(frames(tf)[f"body_{body}"].rotation)
    assert min(-forward[2], -up[1]) > 0.8
    root, head = (frames(tf)[f"{part}_{body}"] for part in ("body", "head"))
    np.testing.assert_allclose(
        xyz(root.translation) + xyz(head.translation) @ axes(root.rotation), skeleton["head"]
    )
    parents = {one.child_frame_id: one.header.frame_id for one in tf[-1].transforms}
    assert parents.pop(f"body_{body}") == "optical"
    assert set(parents.values()) == {f"body_{body}"}
    graph.until(
        lambda: latest()["candidate_matches"]["confidence"] == 0,
        meanwhile=lambda: stages.send("verifying", ""),
    )
    graph.until(lambda: latest()["tracked"]["ids"] == [])
