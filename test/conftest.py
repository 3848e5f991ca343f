import json
import os
import signal
import tempfile
from dataclasses import replace

import pytest
from helpers import DEMO, SHARED, performances
from hypothesis import settings

from depth_recognition.cli.main import main
from depth_recognition.pipeline import Pipeline
from depth_recognition.recordings.clips import write_clip
from depth_recognition.recordings.opening import open_recording

_DATA_HOME = tempfile.TemporaryDirectory()  # tests never touch the user's gallery
os.environ["XDG_DATA_HOME"] = _DATA_HOME.name
os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"  # as Humble always does
os.environ["ROS_DOMAIN_ID"] = str(1 + os.getpid() % 83)
if os.environ.get("ROS_DISTRO") == "humble":
    os.environ["ROS_LOCALHOST_ONLY"] = "1"
# Started in a shell's background, we and our children would ignore it.
signal.signal(signal.SIGINT, signal.default_int_handler)
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--thorough", action="store_true", help="run the long checks in full")


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip(f"the real recordings are not in {SHARED}")
    return SHARED


@pytest.fixture(scope="session")
def demo():
    return list(open_recording(DEMO))


@pytest.fixture(scope="session")
def demo_results(demo):
    """One for each frame. The last has the closing events too."""
    *results, last, end = Pipeline().run(demo)
    events = ("gestures", "actions", "identity_events")
    return [*results, replace(last, **{n: getattr(last, n) + getattr(end, n) for n in events})]


@pytest.fixture(scope="session")
def held(demo):
    """The demo's frames of each pose."""
    return {
        row["label"]: [m.frame for m in demo if float(row["start"]) <= m.stamp <= float(row["end"])]
        for row in performances()
    }


@pytest.fixture(scope="session")
def data(held, tmp_path_factory):
    """A DATA folder of two of the demo's poses, under labels that are easily mangled."""
    folder = tmp_path_factory.mktemp("data")
    for label, pose in (("007", "open_palm"), ("paz y más", "victory")):
        write_clip(folder / label / "early_1.npz", held[pose][:7])
        write_clip(folder / label / "late_1.NPZ", held[pose][7:])
        (folder / label / "notes.txt").write_text("a stray file")
    return folder


@pytest.fixture(scope="session")
def palm(demo_results):
    """A frame of the demo's open palm, and the skeleton of whoever shows it."""
    result = next(result for result in demo_results if result.gestures)
    return result.frame, result.hands[0].skeleton


@pytest.fixture
def call(capsys):
    """The command in this process: its JSON lines, or its error."""

    def run(*arguments):
        status = main([*map(str, arguments), "--json"])
        out, error = capsys.readouterr()
        return error if status else [json.loads(line) for line in out.splitlines()]

    return run


@pytest.fixture
def graph(tmp_path):
    pytest.importorskip("rclpy", reason="no ROS 2 is sourced; scripts/test sets one up")
    from graph import running_graph

    with running_graph(tmp_path) as running:
        yield running
    assert "Traceback" not in running.log, running.log


@pytest.fixture
def own_data_folder(tmp_path, monkeypatch, demo_results):
    """After `demo_results`, which must not see what a test teaches."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "home"))
