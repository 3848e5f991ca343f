"""Identity through the command and through the node, on the demo's visitor."""

import json
import subprocess
import sys

import numpy as np
import pytest
from helpers import DEMO, command, json_lines
from stand_ins import walk

from depth_recognition.bodies.crops import bodies_in
from depth_recognition.recordings.clips import write_clip
from depth_recognition.sensing.skeleton import JOINT_NAMES

NAME = "007"


@pytest.fixture(scope="module")
def visits(demo, tmp_path_factory):
    """DATA with the visitor's first visit, and a clip of their return."""
    folder = tmp_path_factory.mktemp("visits")
    write_clip(folder / "data" / NAME / "first_1.npz", [m.frame for m in demo[20:110:3]])
    write_clip(folder / "return.npz", [m.frame for m in demo[-24::2]])
    return folder


@pytest.fixture(scope="module")
def gallery(visits):
    (record,) = json_lines("train", "identity", visits / "data", "-o", visits / "gallery")
    assert record["labels"] == [NAME]
    return visits / "gallery"


def test_predict_knows_the_visitor_and_finds_nobody_in_an_empty_clip(call, gallery, visits, demo):
    blank = demo[0].frame
    write_clip(visits / "empty.npz", [type(blank)(blank.depth * 0, blank.intrinsics)])
    known, nobody = call("predict", gallery, visits / "return.npz", visits / "empty.npz")
    assert (known["label"], known["accepted"]) == (NAME, True)
    assert (nobody["label"], nobody["accepted"]) == (None, False)


def test_the_papers_method(call, visits, tmp_path):
    trained = call(
        "train", "identity", visits / "data", "--method", "paper", "-o", tmp_path / "paper"
    )
    assert not isinstance(trained, str), trained
    assert "paper" in call("people", "--gallery", tmp_path / "paper")[0]["cues"]
    assert call("predict", tmp_path / "paper", visits / "return.npz")[0]["label"] == NAME
    assert "another --method" in call(
        "train", "identity", visits / "data", "-o", tmp_path / "paper"
    )


def test_evaluate_draws_a_cmc_curve(call, tmp_path):
    for who in range(4):
        (folder := tmp_path / "walks" / str(who)).mkdir(parents=True)
        for take in range(2):
            joints = walk(who, take)
            stamps = np.arange(len(joints)) / 30
            np.savez(
                folder / f"day{take}_1.npz", stamps=stamps, joints=joints, joint_names=JOINT_NAMES
            )
    (summary,) = call("evaluate", "identity", tmp_path / "walks", "-o", tmp_path / "cmc.png")
    assert (summary["accuracy"], summary["probes"], summary["cmc"]) == (1, 8, [1] * 4)
    assert (tmp_path / "cmc.png").stat().st_size > 5000
    walks = tmp_path / "walks"
    assert "at least 12" in call("evaluate", "identity", walks, "--background", walks)


def test_people_keeps_the_data_folders_gallery(call, gallery, visits, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    assert call("people") == []
    assert "no gallery" in call("predict", "identity", visits / "return.npz")
    assert call("people", "import", gallery) == [{"imported": [NAME]}]
    call("people", "rename", NAME, "Zoë")
    assert call("predict", "identity", visits / "return.npz")[0]["label"] == "Zoë"
    assert call("people", "export", tmp_path / "copy") == [{"exported": ["Zoë"]}]
    assert "nobody" in call("people", "forget", NAME)
    call("people", "forget", "Zoë")
    assert call("people", "list") == []
    assert [one["name"] for one in call("people", "--gallery", tmp_path / "copy")] == ["Zoë"]
    assert "not a gallery" in call("people", "export", visits / "return.npz")


def test_names_reach_events_alike_live_and_offline(graph, call, gallery):
    before = gallery.read_bytes()
    offline = call("run", DEMO, "--model", gallery)
    graph.launch(
        "replay.launch.py",
        recording=DEMO,
        model=gallery,
        lockstep="true",
        rate=100,
    )
    assert graph.finish() == 0
    for topic, keys in (
        ("gestures", ("label", "person", "person_confidence")),
        ("actions", ("label", "person", "person_confidence")),
        ("identity_events", ("event", "track_id", "person", "confidence", "stranger_id")),
    ):
        live = [[getattr(one, key) for key in keys] for one in graph.heard[topic]]
        expected = [[one[key] for key in keys] for one in offline if one["topic"] == topic]
        assert live == [pytest.approx(row, abs=1e-6) for row in expected]
    assert {one.person for one in graph.heard["gestures"] + graph.heard["actions"]} == {NAME}
    assert [e.person for e in graph.heard["identity_events"] if e.event == "recognised"] == [
        NAME
    ] * 2
    assert len(graph.heard["people"]) == sum(one["topic"] == "people" for one in offline)
    assert gallery.read_bytes() == before


def test_enrolling_on_one_camera_names_on_another(graph, demo_results, tmp_path):
    from std_msgs.msg import Header

    from depth_recognition import msg
    from depth_recognition.nodes.base.stage import LATEST
    from depth_recognition.nodes.messages.basics import time_message
    from depth_recognition.nodes.messages.images import bodies_message
    from depth_recognition.nodes.messages.skeletons import skeletons_message
    from depth_recognition.srv import EnrolPerson

    hall, seen, stamps = f"{graph.namespace}/hall", [], iter(np.arange(1, 1e4, 0.13).tolist())
    (tmp_path / "p.yaml").write_text(
        f"/**:\n  ros__parameters:\n    gallery: {tmp_path / 'g'}\n    cameras: [{hall}]\n"
    )
    start = "from depth_recognition.nodes.reidentification import main; main()"
    remap = ["--ros-args", "-r", f"__ns:={graph.namespace}", "--params-file", tmp_path / "p.yaml"]
    with graph.log_file.open("w") as log:
        node = subprocess.Popen([sys.executable, "-c", start, *remap], stderr=log, cwd=tmp_path)
    graph.helpers.append(node)
    graph.node.create_subscription(msg.People, f"{hall}/people", seen.append, LATEST)
    here, there = (
        graph.node.create_publisher(msg.Bodies, t, LATEST) for t in ("bodies", f"{hall}/bodies")
    )

    def show(publisher):
        result = demo_results[40 + int((stamp := next(stamps)) * 8) % 60]
        nearest = [min(result.skeletons, key=lambda one: one.trunk[2])]
        skeletons = skeletons_message(Header(stamp=time_message(stamp)), nearest)
        publisher.publish(bodies_message(skeletons, bodies_in(result.frame, nearest)))

    def people(*arguments):
        return graph.command("people", *arguments, meanwhile=lambda: show(here))

    graph.until(lambda: graph.heard["people"], meanwhile=lambda: show(here))
    out, hints = people("enrol", NAME, "--seconds", "5")
    assert out, hints
    assert json.loads(out)["enrolled"] == NAME
    assert "turn your head" in hints
    graph.until(
        lambda: seen and seen[-1].people and seen[-1].people[0].person,
        meanwhile=lambda: show(there),
    )
    assert seen[-1].people[0].person == NAME

    client = graph.node.create_client(EnrolPerson, "enrol_person")
    assert client.wait_for_service(30)
    twice = client.call_async(EnrolPerson.Request(name="Twin", seconds=3.0))
    graph.until(twice.done, meanwhile=lambda: show(here))
    assert f"looks like '{NAME}'" in twice.result().message

    people("rename", NAME, "Zoë")
    assert json.loads(people("list")[0])["name"] == "Zoë"
    assert "nobody" in people("forget", NAME)[1]
    assert command("people", "forget", "Zoë", "--gallery", tmp_path / "g").returncode == 0
    graph.until(
        lambda: seen[-1].people and not seen[-1].people[0].person, meanwhile=lambda: show(there)
    )
    graph.until(lambda: not seen[-1].people)
