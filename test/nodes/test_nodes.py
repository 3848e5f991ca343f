import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="no ROS 2 is sourced; scripts/test sets one up")

import yaml
from ament_index_python import has_resource
from geometry_msgs.msg import Quaternion, TransformStamped, Vector3
from graph import Driver, build_stand_in
from helpers import DEMO, ROOT, command, json_lines, performances
from puppet import Puppet
from sensor_msgs.msg import Image
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage
from tf2_ros import StaticTransformBroadcaster
from visualization_msgs.msg import Marker, MarkerArray

from depth_recognition.gestures.movements.model import MovementModel
from depth_recognition.gestures.poses.model import PoseModel
from depth_recognition.h3df.descriptor import H3DFSettings
from depth_recognition.msg import Floor
from depth_recognition.nodes.messages.basics import point_message
from depth_recognition.nodes.messages.events import read_gesture
from depth_recognition.nodes.messages.skeletons import read_skeleton
from depth_recognition.pipeline import Pipeline
from depth_recognition.recordings.clips import write_clip
from depth_recognition.recordings.opening import open_recording
from depth_recognition.sensing.frames import DepthFrame, Intrinsics
from depth_recognition.sensing.skeleton import JOINT_NAMES
from depth_recognition.sensing.stamps import header_seconds
from depth_recognition.sensing.transforms import UPRIGHT


def fields_of(event):
    return event.event, event.track_id, event.person, event.confidence, event.stranger_id


def assert_same_events(graph, results, topic):
    def facts(stamp, event):
        return vars(event) | {
            "stamp": stamp,
            "position": event.position.tolist(),
            "direction": event.direction.tolist(),
        }

    live = [facts(header_seconds(e.header), read_gesture(e)) for e in graph.heard[topic]]
    offline = [facts(result.stamp, e) for result in results for e in getattr(result, topic)]
    assert live == [
        one | {key: pytest.approx(one[key], abs=1e-6) for key in ("start", "end", "confidence")}
        for one in offline
    ]


def test_lockstep_under_cyclone_dds(monkeypatch):
    """The next test in a new process, since the listener must use the same DDS."""
    if not has_resource("packages", "rmw_cyclonedds_cpp"):
        pytest.skip("Cyclone DDS is not installed")
    monkeypatch.setenv("RMW_IMPLEMENTATION", "rmw_cyclonedds_cpp")
    test = f"{__file__}::test_lockstep_gives_exactly_the_offline_events"
    done = subprocess.run(
        [sys.executable, "-m", "pytest", test], capture_output=True, text=True, cwd=ROOT
    )
    assert "1 passed" in done.stdout, done.stdout


def test_lockstep_gives_exactly_the_offline_events(graph, demo_results):
    graph.launch("replay.launch.py", recording=DEMO, one_process="false", lockstep="true", rate=100)
    assert graph.finish() == 0
    assert len(graph.heard["gestures"]) == 6
    assert graph.heard["actions"][-1].label == "wave"
    for topic in ("gestures", "actions"):
        assert_same_events(graph, demo_results, topic)
    assert [fields_of(e) for e in graph.heard["identity_events"]] == [
        fields_of(e) for result in demo_results for e in result.identity_events
    ]
    assert [header_seconds(m.header) for m in graph.heard["poses"]] == [
        r.stamp for r in demo_results
    ]
    assert {m.header.frame_id for topic in graph.heard.values() for m in topic} == {
        "camera_depth_optical_frame"
    }
    assert [body.depth.encoding for body in graph.heard["bodies"][-1].bodies] == ["16UC1"] * 2


def test_joints_alone_give_actions_limited_to_a_list_of_labels(graph, tmp_path):
    clip = Puppet().do("stop", "raise_hand", "wave", pause=0.3).save(tmp_path / "clip.npz")
    (tmp_path / "mine.yaml").write_text("/**:\n  ros__parameters:\n    labels: [wave, stop]\n")
    graph.launch(
        "replay.launch.py",
        recording=clip,
        params_file=tmp_path / "mine.yaml",
        lockstep="true",
        rate=100,
    )
    assert graph.finish() == 0
    assert [(e.task, e.label) for e in graph.heard["actions"]] == [
        ("action", "stop"),
        ("action", "wave"),
    ]


def test_taught_motions_and_actions_are_the_same_live_and_offline(
    graph, demo, demo_results, tmp_path
):
    thumb, wave = performances()[-1], performances("action")[0]
    start, end = float(wave["start"]) - 0.2, float(wave["end"]) + 0.8
    waving = [r for r in demo_results if start <= r.stamp <= end]
    # The arm is not held out for long, or that would be `stop`, which no taught action overrules.
    raised, lowered = float(thumb["start"]), float(thumb["end"])
    raising = [r for r in demo_results if raised - 0.8 <= r.stamp < start]
    raising = [r for r in raising if not raised < r.stamp < lowered]

    def frames(results):
        return [replace(one.frame, stamp=1 + index / 15) for index, one in enumerate(results)]

    for task, results in (("motion", waving), ("action", raising)):
        write_clip(tmp_path / task / f"my {task}" / "a_1.npz", frames(results))
        json_lines("train", task, tmp_path / task, "--extend", "-o", tmp_path / f"{task}.model")
    # With recorded joints, which the h3df node reads again from the depth.
    results = raising + waving
    joints = [min(r.skeletons, key=lambda one: one["neck"][2]).joints for r in results]
    write_clip(tmp_path / "clip", frames(results), joints=joints, joint_names=JOINT_NAMES)
    models = {
        f"{task}_model": MovementModel.load(task, tmp_path / f"{task}.model")
        for task in ("motion", "action")
    }
    offline = list(Pipeline(**models).run(open_recording(tmp_path / "clip")))
    files = f"{tmp_path}/action.model,{tmp_path}/motion.model"
    graph.launch(
        "replay.launch.py", recording=tmp_path / "clip", model=files, lockstep="true", rate=100
    )
    assert graph.finish() == 0
    assert ("my motion", "") in graph.events()
    assert [event.label for event in graph.heard["actions"]] == ["my action"]  # and no wave
    for topic in ("gestures", "actions"):
        assert_same_events(graph, offline, topic)


def test_a_looping_clip_with_joints_and_a_taught_model(graph, data, held, palm, tmp_path):
    json_lines("train", "pose", data, "-o", tmp_path / "1", "--method", "paper-svm")
    frames = held["open_palm"]
    write_clip(
        tmp_path / "clip", frames, joints=[palm[1].joints] * len(frames), joint_names=JOINT_NAMES
    )
    graph.launch("replay.launch.py", recording=tmp_path / "clip", model=tmp_path / "1", loop="true")
    graph.until(lambda: len(graph.events()) >= 4)
    assert graph.events()[:4] == [("007", ""), ("007", "camera_lost")] * 2
    assert "body_tracker" not in graph.log
    np.testing.assert_array_equal(
        read_skeleton(graph.heard["skeletons"][-1].skeletons[0]).joints, palm[1].joints
    )
    assert np.diff([header_seconds(m.header) for m in graph.heard["poses"]]).min() > 0


def test_a_real_letter_from_a_block_that_was_not_trained_on(graph, shared, tmp_path):
    for path in shared.glob("asl_letters/[bclvwy]/b[123]_*"):
        (tmp_path / "data" / path.parent.name).mkdir(parents=True, exist_ok=True)
        (tmp_path / "data" / path.parent.name / path.name).symlink_to(path)
    assert command("train", "pose", tmp_path / "data", "-o", tmp_path / "letters").returncode == 0
    graph.launch(
        "replay.launch.py", recording=shared / "asl_letters/w/b4_1.npz", model=tmp_path / "letters"
    )
    assert graph.finish() == 0
    assert graph.events() == [("w", ""), ("w", "camera_lost")]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"recording": "nowhere"}, "does not exist"),
        ({"recording": DEMO, "model": ROOT / "LICENSE"}, "not a model"),
    ],
)
def test_a_replay_that_cannot_start_says_why_and_fails(graph, arguments, cause):
    graph.launch("replay.launch.py", **arguments)
    assert graph.finish() != 0
    assert cause in graph.log


def test_a_live_camera_that_misbehaves(graph, palm):
    frame = DepthFrame(palm[0].depth[::2, ::2], palm[0].intrinsics.scaled(0.5, 0.5))
    driver = Driver(graph, reliable=False)
    graph.launch("camera.launch.py", depth=driver.topic)
    driver.show(frame, lambda: graph.log.count("rgb8, a colour") >= 2, encoding="rgb8")
    for _ in range(20):
        driver.send(frame, encoding="rgb8")
        graph.spin(0.03)
    assert graph.log.count("rgb8, a colour") < 10
    driver.show(frame, graph.events)
    graph.until(lambda: len(graph.events()) == 2)  # unplugged
    driver.stamp = 5.0  # and back with its clock reset
    driver.show(frame, lambda: len(graph.events()) == 3)
    assert graph.events() == [("open_palm", ""), ("open_palm", "camera_lost"), ("open_palm", "")]
    assert graph.heard["gestures"][-1].track_id > 0


def test_mismatched_descriptors_are_named(graph, palm, tmp_path):
    model = PoseModel.load()
    settings = {}
    for node, rings in (("h3df", 3), ("gesture_classifier", 5)):
        PoseModel(model.onnx, model.base_labels, H3DFSettings(rings=rings)).save(tmp_path / node)
        settings[f"/**/{node}"] = {"ros__parameters": {"pose_model": str(tmp_path / node)}}
    (tmp_path / "mine.yaml").write_text(yaml.safe_dump(settings))
    driver = Driver(graph, with_info=False)
    graph.launch(
        "camera.launch.py",
        depth=driver.topic,
        params_file=tmp_path / "mine.yaml",
        intrinsics="575, 575, 319.5, 239.5",
        stages="hand_segmentation,h3df,gesture_classifier",
    )
    driver.show(palm[0], lambda: '"rings":3' in graph.log and graph.heard["hands"])
    assert graph.heard["hands"][-1].hands[0].patch  # found with no skeletons at all
    assert not graph.heard["poses"]


def test_a_fixed_frame_rights_a_camera_on_its_side(graph, palm):
    driver = Driver(graph)
    mount = TransformStamped(header=driver.header("odom"), child_frame_id="optical")
    mount.transform.rotation = Quaternion(x=0.0, y=0.5**0.5, z=0.0, w=0.5**0.5)  # image x is down
    broadcaster = StaticTransformBroadcaster(graph.node)
    broadcaster.sendTransform(mount)
    graph.launch("camera.launch.py", depth=driver.topic, fixed_frame="odom")
    driver.show(
        DepthFrame(np.rot90(palm[0].depth), Intrinsics(575, 575, 239.5, 319.5)),
        lambda: len(graph.heard["poses"]) > 15 and graph.events(),
    )
    assert graph.events() == [("open_palm", "")]
    assert sorted(one.posture for one in graph.heard["skeletons"][-1].skeletons) == [
        "sitting",
        "standing",
    ]


def azure(graph, driver, skeleton, _):
    order = {
        0: "pelvis",
        3: "neck",
        5: "left_shoulder",
        8: "left_hand",
        12: "right_shoulder",
        15: "right_hand",
    }
    publisher = graph.node.create_publisher(MarkerArray, "outside", 1)

    def send():
        markers = [
            Marker(id=400 + i, header=driver.header("depth_camera_link", late=-0.19))
            for i in range(32)
        ]
        for index, marker in enumerate(markers):
            marker.pose.position = point_message(skeleton[order.get(index, "head")])
        publisher.publish(MarkerArray(markers=markers))

    return publisher.topic_name, send


def openni(graph, driver, skeleton, _):
    publisher = graph.node.create_publisher(TFMessage, "/tf", 100)

    def send():
        for name in JOINT_NAMES:
            swapped = (
                name.replace("left", "r")
                .replace("right", "left")
                .replace("r_", "right_")
                .replace("spine", "torso")
            )
            transform = TransformStamped(
                header=driver.header("openni_depth_frame", 0.004), child_frame_id=f"{swapped}_4"
            )
            transform.transform.translation = Vector3(
                **dict(zip("xyz", UPRIGHT.apply(skeleton[name]).tolist(), strict=True))
            )
            publisher.publish(TFMessage(transforms=[transform]))

    return "/tf", send


def zed(graph, driver, skeleton, build):
    build("zed_msgs")
    points = [
        UPRIGHT.apply(skeleton[name]).tolist()
        for name in [
            "pelvis",
            *["neck"] * 11,
            "left_shoulder",
            "right_shoulder",
            *["left_hand", "right_hand"] * 28,
        ]
    ]
    graph.start(ROOT / "test/support/zed_msgs/stand_in.py", graph.namespace, points)
    trigger = graph.node.create_publisher(Header, "zed_trigger", 1)
    return f"{graph.namespace}/outside", lambda: trigger.publish(
        driver.header("zed_left_camera_frame")
    )


@pytest.mark.parametrize("tracker", [azure, openni, zed])
def test_an_outside_tracker_owns_the_hand_and_hands_flow_without_it(
    graph, palm, tracker, tmp_path, monkeypatch
):
    (frame, skeleton), driver, hands = palm, Driver(graph), graph.heard["hands"]
    topic, send = tracker(
        graph, driver, skeleton, lambda package: build_stand_in(package, tmp_path, monkeypatch)
    )
    graph.launch("camera.launch.py", depth=driver.topic, skeletons=topic)

    def owner():
        return hands[-1].hands[0].skeleton.track_id if hands else None

    driver.show(frame, lambda: graph.events() and "no skeletons from" in graph.log)
    assert owner() == 0
    graph.until(lambda: owner() == 5, meanwhile=lambda: (driver.send(frame), send()))
    assert hands[-1].hands[0].side == "right"
    np.testing.assert_allclose(
        read_skeleton(hands[-1].hands[0].skeleton)["right_hand"], skeleton["right_hand"], atol=1e-5
    )
    driver.show(frame, lambda: owner() == 0)


def test_a_broken_params_file_fails_the_launch_by_name(graph, tmp_path):
    (tmp_path / "mine.yaml").write_text("/**/h3df:\n  ros__parameters:\n    pose_modle: x\n")
    graph.launch("camera.launch.py", params_file=tmp_path / "mine.yaml")
    assert graph.finish() != 0
    assert "is it pose_model?" in graph.log


def test_masks_the_floor_and_facing_are_published(graph, demo_results):
    driver, result = Driver(graph), demo_results[2]
    masks, floors = graph.listen("masks", Image), graph.listen("floor", Floor)
    graph.launch("camera.launch.py", depth=driver.topic, stages="body_tracker")
    driver.show(result.frame, lambda: masks and floors and graph.heard["skeletons"])
    pixels = np.frombuffer(masks[0].data, np.uint8).reshape(result.masks.shape)
    assert ((pixels > 0) == (result.masks > 0)).mean() > 0.99 > (pixels == 0).mean()
    assert floors[0].known == bool(result.floor)
    assert floors[0].height == pytest.approx(
        result.floor.height if result.floor else np.nan, nan_ok=True
    )
    assert min(one.facing.z for one in graph.heard["skeletons"][0].skeletons) < -0.8
