"""A params_file as people write it."""

import json
from pathlib import Path

import pytest
from helpers import ROOT

from depth_recognition.errors import InputError

pytest.importorskip("yaml", reason="it comes with ROS")

from depth_recognition.nodes.launching.parameters import node_parameters, with_resolved_files

SHIPPED = ROOT / "config/depth_recognition.yaml"
CLEAN = "/**/gesture_classifier:\n  ros__parameters:\n    hold: 1.0\n    labels: ['007', 'no']\n"


@pytest.fixture
def read(tmp_path):
    def parameters(text, encoding="utf-8", **given):
        (path := tmp_path / "mine.yaml").write_bytes(text.encode(encoding))
        return node_parameters(SHIPPED, path, "robot/front", given, parameters.warnings.append)

    parameters.warnings = []
    return parameters


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN.replace("\n", "\r\n"), "utf-8-sig"),
        (CLEAN, "utf-16"),
        (CLEAN.replace("1.0", "1").replace("'", ""), "utf-8"),
        (CLEAN.replace("1.0", '"1e0"').replace("['007', 'no']", "007, no,"), "utf-8"),
        (CLEAN.replace("/**/", ""), "utf-8"),
        (CLEAN.replace("['", "!!python/tuple ['"), "utf-8"),
        (CLEAN.replace("/**", "/robot/*"), "utf-8"),
        ("robot:\n front:\n  " + CLEAN[4:].replace("\n", "\n  "), "utf-8"),
        (f"---\n{CLEAN}    max_drift:\nplanner:\n  ros__parameters:\n    hold: x\n---\n", "utf-8"),
        (CLEAN + "/rear/gesture_classifier:\n  ros__parameters:\n    hold: 3\n", "utf-8"),
    ],
)
def test_other_spellings_give_the_clean_result(read, text, encoding):
    result = read(text, encoding)
    assert result == read(CLEAN)
    assert [result["gesture_classifier"][name] for name in ("hold", "labels")] == [
        1.0,
        ["007", "no"],
    ]
    assert not read.warnings


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("hold", "holds"), r"no parameter holds \(is it hold"),
        (CLEAN.replace("gesture_", "gestures_"), "is it gesture_classifier"),
        (CLEAN.replace("1.0", "1,5"), "hold is '1,5'; give a number"),
        (CLEAN.replace("ros__", "ros_"), "ros__parameters"),
        (CLEAN.replace("    ", "\t"), "line 3"),
        (CLEAN + "    hold: 2\n", "hold is given twice"),
        ("hold: 1.0\n", "not under a node's name"),
        ("a: &a {b: *a}\n", "not under a node's name"),
    ],
)
def test_mistakes_are_named(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_a_file_that_reaches_no_node_says_so(read):
    read(CLEAN.replace("/**", "/rear"))
    assert "nothing for the nodes in /robot/front" in read.warnings[0]


def test_the_camera_is_shared_and_an_argument_wins(read):
    result = read(
        SHIPPED.read_text().replace("    max_people: 6", "    roll: 90\n    max_people: 2"),
        max_people="3",
    )
    assert (result["hand_segmentation"]["roll"], result["body_tracker"]["max_people"]) == (90.0, 3)


@pytest.mark.parametrize("name", ["gesture_classifier", "front_hands"])
def test_a_node_on_its_own_reads_the_file_as_a_launch_does(read, tmp_path, name):
    text = CLEAN.replace("'", "").replace("1.0", "1") + "/**/h3df: {ros__parameters: {roll: 90}}\n"
    launched = read(text, "utf-16")["gesture_classifier"]
    (own := tmp_path / "own.yaml").write_text(text.replace("gesture_classifier", name), "utf-16")
    line = [
        "bin/gesture_classifier",
        "--ros-args",
        "-r",
        f"__node:={name}",
        "--params-file",
        str(own),
    ]
    *kept, file = with_resolved_files(line, SHIPPED, tmp_path, pytest.fail)
    alone = json.loads(Path(file).read_text())[f"/**/{name}"]["ros__parameters"]
    assert kept == line[:-1]
    assert alone == {key: launched[key] for key in ("hold", "labels", "roll")}
