"""The public API, as a Python user meets it."""

import ast
import re
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers import DEMO, ROOT

import depth_recognition as dr


def test_the_names_are_lazy_typed_and_all_that_the_manual_uses():
    code = "import sys, depth_recognition as dr; assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)
    typed = {
        alias.asname: node.module
        for node in ast.walk(ast.parse((ROOT / "depth_recognition/__init__.py").read_text()))
        for alias in getattr(node, "names", ())
        if alias.asname
    }
    assert sorted(typed) == dr.__all__
    assert all(getattr(dr, name) is getattr(sys.modules[one], name) for name, one in typed.items())
    manual = (ROOT / "docs/library.md").read_text()
    assert set(re.findall(r"\bdr\.([A-Za-z]\w*)", manual)) == set(dr.__all__)
    assert dr.__version__ == ElementTree.parse(ROOT / "package.xml").findtext("version")


def test_arrays_paths_and_closing_events(held, data, call, tmp_path):
    call("train", "pose", data, "-o", model := tmp_path / "mine")
    for pipeline, unit in ((dr.Pipeline(models=[model]), 1), (dr.Pipeline(str(model)), 0.001)):
        results = [pipeline.process(f.depth * unit, f.intrinsics, f.stamp) for f in held["victory"]]
        assert [one.label for result in results for one in result.gestures] == ["paz y más"]
        assert min(one["right_hand"][2] for one in results[-1].skeletons) < 1.5
        closing = pipeline.finish()
        assert [(one.label, one.released) for one in closing] == [("paz y más", True)]
        assert [one.event for one in closing.identity_events] == ["left", "left"]


def test_run_yields_before_it_reads_on_and_loses_no_event(held):
    read = []

    def moments():
        for frame in held["victory"]:
            read.append(frame.stamp)
            yield dr.Moment(frame.stamp, frame)

    results = [result for result in dr.Pipeline().run(moments()) if result.stamp == read[-1]]
    assert [one.closing for one in results] == [False] * len(read) + [True]
    assert [one.released for result in results for one in result.gestures] == [False, True]
    assert next(dr.Pipeline().run(DEMO)).frame.depth.shape == (480, 640)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"models": ["nowhere"]}, "no file nowhere"),
        ({"models": [3]}, "models is 3"),
        ({"gallery": "nowhere.db"}, "no gallery at nowhere.db"),
        ({"bodies": {"max_people": 2}}, "give a TrackerSettings"),
        ({"motion_model": dr.MovementModel("action")}, "the one model for motion"),
        ({"labels": "wav"}, "no model has the label wav"),
    ],
)
def test_a_wrong_argument_is_named(arguments, cause):
    with pytest.raises(dr.InputError, match=cause):
        dr.Pipeline(**arguments)


def test_a_wrong_frame_is_named():
    pipeline, depth, camera = dr.Pipeline(), np.ones((9, 9), np.uint16), dr.Intrinsics(99, 99, 4, 4)
    for arguments, cause in (
        ((depth, camera), "the stamp is None"),
        ((depth, (99, 99, 4, 4), 0), "give Intrinsics"),
        ((depth.tolist(), camera, 0), "the depth is a list"),
        ((depth.astype(np.uint8), camera, 0), "uint16 millimetres"),
    ):
        with pytest.raises(dr.InputError, match=cause):
            pipeline.process(*arguments)


def test_the_public_names_outlast_colcon(tmp_path):
    pytest.importorskip("rclpy", reason="no ROS 2 is sourced; scripts/test sets one up")
    code = (
        "import pathlib, depth_recognition as dr, depth_recognition.msg;"
        " assert dr.Pipeline and dr.__version__;"
        " assert pathlib.Path(dr.__file__).with_name('py.typed').exists()"
    )
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
