"""The manual's examples run, and what it names exists."""

import re
import shlex

import pytest
from helpers import ROOT

from depth_recognition.cli.main import build_parser, main

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
TEXT = "\n".join(page.read_text() for page in PAGES)


def lines(start):
    found = re.findall(
        rf"^{start} (.*)", "\n".join(re.findall(r"```bash\n(.*?)```", TEXT, re.S)), re.M
    )
    assert found
    return [shlex.split(line, comments=True) for line in found]


@pytest.fixture
def beside_the_demo(tmp_path, monkeypatch):
    (tmp_path / "demo").symlink_to(ROOT / "demo")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_python_examples(beside_the_demo, capsys):
    for code in re.findall(r"```python\n(.*?)```", TEXT, re.S):
        exec(code, {})
    assert "wave right" in capsys.readouterr().out
    assert (beside_the_demo / "demo.jpg").stat().st_size > 10_000


def test_the_commands(beside_the_demo):
    """Those on the demo are run; the others need a user's own data, and are parsed."""
    for line in lines("depth-recognition"):
        assert main(line) == 0 if "demo/simulated" in line else build_parser().parse_args(line)
    assert (beside_the_demo / "overlay.mp4").exists()


def test_the_launch_arguments():
    pytest.importorskip("rclpy", reason="no ROS 2 is sourced; scripts/test sets one up")
    from launch.launch_description_sources import get_launch_description_from_python_launch_file

    declared = {
        file.name: {
            one.name
            for one in get_launch_description_from_python_launch_file(
                str(file)
            ).get_launch_arguments()
        }
        for file in ROOT.glob("launch/*.launch.py")
    }
    for file, *arguments in lines("ros2 launch depth_recognition"):
        assert {one.partition(":=")[0] for one in arguments} <= declared[file]
    every = set.union(*declared.values())
    assert set(re.findall(r"(\w+):=", TEXT)) - {"NAME"} <= every
    assert {name for name in every if not re.search(rf"`{name}\b|\b{name}:=", TEXT)} == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [
                re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in titles
            ]
