import shutil
import subprocess
import sys

import cv2
import numpy as np
import pytest
from helpers import DEMO, ROOT, command, image, json_lines, write_bag

from depth_recognition.recordings.clips import write_clip
from depth_recognition.sensing.frames import DepthFrame


@pytest.fixture(scope="module")
def model(data, tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "mine"
    (report,) = json_lines("train", "pose", data, "-o", path)
    assert report["labels"] == ["007", "paz y más"]
    return path


def test_predict_gives_a_line_for_every_frame(model, held, tmp_path):
    frame = held["victory"][-1]
    write_clip(clip := tmp_path / "clip", [frame, DepthFrame(0 * frame.depth, frame.intrinsics)])
    for name, label in ((model, "paz y más"), ("pose", "victory")):
        found, nothing = json_lines("predict", name, clip)
        assert (found["file"], found["frame"], found["label"], found["accepted"]) == (
            str(clip),
            0,
            label,
            True,
        )
        assert nothing == {
            "file": str(clip),
            "frame": 1,
            "label": None,
            "confidence": 0,
            "accepted": False,
        }


def test_run_reports_taught_shapes_and_not_the_untaught_one(model, demo, tmp_path):
    lines = json_lines("run", DEMO, "--model", model, "--video", tmp_path / "out.mp4")
    events = [(line["label"], line["released"]) for line in lines if line["topic"] == "gestures"]
    assert events == [("007", False), ("007", True), ("paz y más", False), ("paz y más", True)]
    for topic in ("hands", "skeletons"):
        assert [line["stamp"] for line in lines if line["topic"] == topic] == [
            moment.stamp for moment in demo
        ]
    video = cv2.VideoCapture(str(tmp_path / "out.mp4"))
    assert video.get(cv2.CAP_PROP_FRAME_COUNT) / 30 == pytest.approx(
        demo[-1].stamp - demo[0].stamp, abs=0.1
    )
    assert np.ptp(video.read()[1], axis=2).max() > 100  # skeletons, in colour


def test_recorded_joints_replace_the_tracker(held, tmp_path):
    write_clip(tmp_path / "clip", held["victory"][:1], joints=[[[0.5, 0, 2]]], joint_names=["head"])
    (line,) = json_lines("run", tmp_path / "clip", "--topics", "skeletons")
    assert [skeleton["joints"] for skeleton in line["skeletons"]] == [{"head": [0.5, 0, 2]}]


def test_evaluate(data, tmp_path):
    (report,) = json_lines(
        "evaluate", "pose", data, "--test-groups", "late", "-o", tmp_path / "matrix.png"
    )
    assert (report["accuracy"], report["groups"]) == (1, {"late": 1})
    assert np.trace(report["confusion"]) == report["frames"]
    assert cv2.imread(str(tmp_path / "matrix.png")).std() > 10


def test_inspect(demo):
    (report,) = json_lines("inspect", DEMO)
    assert (report["usable"], report["frames"], report["size"], report["fps"]) == (
        True,
        len(demo),
        [640, 480],
        15,
    )


@pytest.fixture(scope="module")
def bad(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bad")
    for name in ("empty", "colour", "depth"):
        (folder / name).mkdir()
    cv2.imwrite(str(folder / "colour/0.png"), np.zeros((9, 9, 3), np.uint8))
    cv2.imwrite(str(folder / "depth/0.png"), np.zeros((9, 9), np.uint16))
    write_bag(
        folder / "colour_bag", {"/camera/image": [image(np.zeros((9, 9, 3), np.uint8), "bgr8")]}
    )
    mcap = next(shutil.copytree(DEMO, folder / "cut").glob("*.mcap"))
    mcap.write_bytes(mcap.read_bytes()[:5_000])
    return folder


@pytest.mark.parametrize(
    ("arguments", "cause", "remedy"),
    [
        ("run {}/colour", "colour", "16-bit"),
        ("run {}/colour_bag", "bgr8", "depth topic"),
        ("run {}/cut", "truncated", "mcap recover"),
        ("run {}/depth", "no intrinsics", "--intrinsics"),
        ("run {}/depth --intrinsics 1,2", "intrinsics", "fx,fy,cx,cy"),
        ("run {}/empty", "empty folder", "give a ROS bag"),
        ("run {}/depth --topics feet", "feet", "hands"),
        ("train pose {}/empty -o {}/model", "no label folders", "one folder a label"),
        ("train pose {}/empty -o {}", "cannot write", "file name"),
        ("predict {}/depth/0.png {}/depth", "not a model", "train"),
    ],
)
def test_bad_input_gets_one_line(bad, arguments, cause, remedy):
    done = command(*(word.format(bad) for word in arguments.split()), "--json")
    (line,) = done.stderr.splitlines()
    assert (done.returncode, done.stdout) == (1, "")
    assert cause in line
    assert remedy in line


def test_a_wheel_runs_outside_the_checkout_without_ros(held, tmp_path):
    ignored = shutil.ignore_patterns(".*", "build", "demo", "__pycache__")
    source, site = shutil.copytree(ROOT, tmp_path / "source", ignore=ignored), tmp_path / "site"
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", site, source],
        check=True,
    )
    write_clip(tmp_path / "clip", held["victory"][:1])
    line = [site / "bin/depth-recognition", "predict", "pose", "clip"]
    done = subprocess.run(
        line, cwd=tmp_path, env={"PYTHONPATH": str(site)}, capture_output=True, text=True
    )
    assert "victory" in done.stdout, done.stderr
    assert (site / "depth_recognition/py.typed").exists()


def test_an_old_coverage_package_does_not_break_numba(tmp_path, monkeypatch):
    (tmp_path / "coverage.py").write_text("raise AttributeError('no Tracer')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    assert json_lines("predict", "pose", DEMO, "--end", 0.1)
