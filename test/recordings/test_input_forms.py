"""Depth as people really have it gives the clean result, or a message that names the cause."""

import json
import shutil
from dataclasses import replace

import cv2
import depth_forms as forms
import numpy as np
import pytest
from hypothesis import given, strategies as st

from depth_recognition.checking.judge import InputJudge
from depth_recognition.checking.people import Rereader
from depth_recognition.cli.main import main
from depth_recognition.pipeline import Perception, Pipeline
from depth_recognition.recordings.clips import write_clip
from depth_recognition.recordings.opening import labelled_recordings, open_recording
from depth_recognition.recordings.recording import Moment, ReadSettings
from depth_recognition.sensing.frames import DepthFrame
from depth_recognition.sensing.stamps import JITTER, Continuity


@pytest.fixture(scope="module")
def frames(held):
    return [forms.halved(frame) for frame in held["thumb_up"]]


@pytest.fixture
def run(capsys):
    """The events and the track ids that `run` prints, where everyone last was, and its warnings."""

    def result(*line):
        assert main(["run", *map(str, line), "--json"]) == 0
        out, warnings = capsys.readouterr()
        lines = list(map(json.loads, out.splitlines()))
        people = [one["skeletons"] for one in lines if one["topic"] == "skeletons"]
        return {
            "events": [(one["label"], one["released"]) for one in lines if "label" in one],
            "tracks": {one["track_id"] for frame in people for one in frame},
            "necks": pytest.approx(
                [x for one in people[-1] for x in one["joints"]["neck"]], abs=0.03
            ),
            "warnings": warnings,
        }

    return result


@pytest.fixture
def clean(run, frames, tmp_path):
    result = run(forms.record(tmp_path / "clean", frames))
    assert (result["events"], result["warnings"]) == ([("thumb_up", False), ("thumb_up", True)], "")
    return result | {"necks": result["necks"].expected}


def lens(frame):
    return "--intrinsics", ",".join(map(str, vars(frame.intrinsics).values())), "--fps", 15


@pytest.mark.parametrize(
    "form", [forms.only_projection, forms.zstd, forms.true_zstd, forms.cloud, forms.forward_cloud]
)
def test_each_form_of_message(form, frames, run, clean, tmp_path):
    assert run(forms.record(tmp_path / "bag", frames, form)) == clean


@pytest.mark.parametrize("unit", [0.001, 0.00025, 0.0001])
def test_the_unit_that_a_bag_states_is_used(unit, frames, run, clean, tmp_path):
    assert run(forms.record_with_sdk(tmp_path / "sdk.bag", frames, unit)) == clean


@pytest.mark.parametrize("unit", [0.0001, 0.0002, 0.00025, 0.0005, 0.01, "floats"])
def test_another_unit_is_named_and_can_be_given(unit, frames, run, clean, call, tmp_path):
    if unit == "floats":
        bag, unit = forms.record(tmp_path / "bag", frames, forms.float_millimetres), 0.001
    else:
        bag = forms.record(tmp_path / "bag", [forms.in_steps(one, unit) for one in frames])
    assert run(bag, "--depth-unit", unit) == clean
    wrong = run(bag)
    assert (wrong["events"], "--depth-unit" in wrong["warnings"]) == ([], True)
    assert "--depth-unit" in call("inspect", bag)
    assert call("inspect", bag, "--depth-unit", unit)[0]["problem"] is None


def test_stale_intrinsics_are_named(frames, run, tmp_path):
    wrong = run(forms.record(tmp_path / "bag", frames, forms.stale_info))
    assert (wrong["events"], "intrinsics are for an image of" in wrong["warnings"]) == ([], True)


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_rolled_camera_gives_no_wrong_event_and_names_its_roll(turns, frames, run, tmp_path):
    write_clip(clip := tmp_path / "clip", [forms.turned(one, turns) for one in frames])
    wrong, right = run(clip), run(clip, "--roll", 90 * turns)
    assert f"--roll {90 * turns} " in wrong["warnings"]
    assert {label for label, _ in wrong["events"]} <= {"stop", "open_palm"}
    assert (right["events"][0], right["warnings"]) == (("thumb_up", False), "")


def test_a_robot_can_be_stopped_while_the_input_is_wrong(demo):
    pipeline, events = Pipeline(), []
    for moment in demo[42:120]:
        small = forms.halved(moment.frame)
        stale = replace(
            small.intrinsics, cx=small.intrinsics.cx / 1.6, cy=small.intrinsics.cy / 1.6
        )
        result = pipeline.process(Moment(moment.stamp, replace(small, intrinsics=stale)))
        assert result.doubt.cause == "intrinsics"
        events += [(one.label, one.released) for one in result.gestures]
    assert events == [("open_palm", False), ("open_palm", True)]


def doubts_about(frames):
    judge, perception = InputJudge(Rereader()), Perception()
    found = {judge.check(f.stamp, f, perception.skeletons(Moment(f.stamp, f))) for f in frames}
    return {doubt.cause for doubt in (*found, judge.finish()) if doubt}


@pytest.mark.parametrize("turns", [1, 3])
@pytest.mark.parametrize("floor_shows", [True, False])
def test_someone_lying_down_is_no_sign_of_roll(turns, floor_shows, demo_results):
    """The demo's visitor, cut out and laid on their side, on a floor or on a raised bed."""
    result = min(
        (one for one in demo_results[:40] if len(one.skeletons) == 2),
        key=lambda one: abs(min(s.trunk[2] for s in one.skeletons) - 2.8),
    )
    index = int(np.argmin([one.trunk[2] for one in result.skeletons]))
    person = forms.turned(
        replace(result.frame, depth=result.frame.depth * (result.masks == index + 1)), turns
    )
    camera, body = person.intrinsics, person.depth
    body = np.roll(body, round(len(body) * 0.65 - np.median(np.nonzero(body)[0])), axis=0)
    slopes = np.maximum((np.arange(len(body))[:, None] - camera.cy) / camera.fy, 1e-3)
    distance = np.median(body[body > 0])
    drop = (len(body) * 0.65 - camera.cy) / camera.fy * distance + 250
    ground = np.minimum(drop / slopes, 5000)
    room = np.where(floor_shows | (abs(ground - distance) < 1500), ground, 5000) + 0 * body
    lying, afloat = (np.where(body > 0, body, back).astype(np.uint16) for back in (room, 5000))
    assert doubts_about([DepthFrame(lying, camera, n / 15) for n in range(6)]) == set()
    assert doubts_about([DepthFrame(afloat, camera, n / 15) for n in range(6)]) == {"roll"}


@pytest.mark.parametrize("value", [0, 65535, 3, "noise"])
def test_a_blind_camera_is_named(value, frames, call, run, tmp_path):
    shape = frames[0].depth.shape
    noise = np.random.default_rng(0).integers(0, 65536, shape)
    depth = np.broadcast_to(noise if value == "noise" else value, shape).astype(np.uint16)
    write_clip(tmp_path / "clip", [replace(one, depth=depth) for one in frames])
    write_clip(tmp_path / "still", [replace(frames[0], depth=depth)])
    assert "camera is blind" in run(tmp_path / "clip")["warnings"]
    assert all("camera is blind" in call("inspect", tmp_path / one) for one in ("clip", "still"))


def test_good_input_raises_no_doubt(demo_results, frames):
    assert not any(result.doubt for result in demo_results)
    for left, top, width, height in ((0, 0, 200, 240), (100, 30, 110, 170), (0, 110, 320, 130)):
        camera = frames[0].intrinsics
        camera = replace(camera, cx=camera.cx - left, cy=camera.cy - top)
        window = np.s_[top : top + height, left : left + width]
        assert not doubts_about([DepthFrame(f.depth[window], camera, f.stamp) for f in frames])


def test_real_recordings_raise_no_doubt(shared, pytestconfig):
    """Of each set a few, or with --thorough every one."""
    for folder in sorted(shared.iterdir()):
        paths = sorted(folder.rglob("*.npz"))
        for path in paths[:: 1 if pytestconfig.getoption("thorough") else len(paths) // 2 + 1]:
            if (recording := open_recording(path)).has_depth:
                assert not doubts_about(moment.frame for moment in recording), path


@pytest.mark.parametrize("kind", ["one steps back", "some are early", "frozen", "zero"])
def test_stamps_as_drivers_give_them(kind, frames, run, clean, tmp_path):
    stamps = np.array([one.stamp for one in frames])
    if kind == "one steps back":
        stamps[8:] -= 1 / 15 + 0.017
    elif kind == "some are early":
        stamps[7::3] -= 1 / 15 + 0.001
    else:
        stamps[:] = 100.0 * (kind == "frozen")
    assert run(forms.record(tmp_path / "bag", frames, stamps=stamps.tolist())) == clean


def test_frozen_stamps_with_no_other_times_are_named(frames, run, tmp_path):
    write_clip(tmp_path / "clip", [replace(one, stamp=5.0) for one in frames])
    assert "stamps do not advance" in run(tmp_path / "clip")["warnings"]


@given(st.lists(st.floats(0, 10), min_size=2))
def test_time_goes_back_only_at_a_real_jump(stamps):
    time, last = Continuity(), stamps[0]
    for stamp in stamps:
        steady = time.steady(stamp)
        assert stamp <= steady <= stamp + JITTER + 1e-9
        assert (steady < last) == time.went_back == (stamp < last - JITTER)
        last = steady


@pytest.mark.parametrize(
    "names",
    [
        ["{stamp}.png"],
        ["{n}.pgm"],
        ["{n}.tiff"],
        ["{n}.metres.TIF"],
        ["{n:04}_depth.png", "{n:04}_ir.png"],
        ["frame{n}.png", "rgb_{n}.png", "infrared1_{n}.png"],
        ["depth/{n}.png", "rgb/{n}.png"],
    ],
)
def test_folders_of_pictures(names, frames, run, clean, tmp_path):
    for n, frame in enumerate(frames):
        for name in names:
            path = tmp_path / "pictures" / name.format(n=n, stamp=round(1305031102 + n / 15, 3))
            pixels = frame.depth if name == names[0] else 65535 - frame.depth
            if "rgb" in name or "metres" in name:
                pixels = (
                    np.uint8(np.dstack([pixels] * 3)) if "rgb" in name else np.float32(pixels / 1e3)
                )
            path.parent.mkdir(parents=True, exist_ok=True)
            cv2.imwrite(str(path), pixels)
    read = open_recording(tmp_path / "pictures", ReadSettings(intrinsics=lens(frames[0])[1]))
    np.testing.assert_array_equal([m.frame.depth for m in read], [one.depth for one in frames])
    assert run(tmp_path / "pictures", *lens(frames[0])) == clean


def test_two_series_that_may_both_be_depth_are_not_mixed(frames, call, tmp_path):
    for name in ("left_0", "left_1", "right_0", "right_1"):
        cv2.imwrite(str(tmp_path / f"{name}.png"), frames[0].depth)
    assert "left_0.png and right_0.png" in call("run", tmp_path, *lens(frames[0]))


@pytest.mark.parametrize("storage", ["MCAP", "SQLITE3"])
@pytest.mark.parametrize("compression", ["", "FILE", "MESSAGE"])
def test_a_bag_needs_no_metadata(storage, compression, frames, run, clean, tmp_path):
    bag = forms.record(tmp_path / "bag", frames, compression=compression, storage=storage)
    metadata = bag / "metadata.yaml"
    metadata.write_text(
        metadata.read_text().replace(f"identifier: {storage.lower()}", "identifier: ''")
    )
    assert len(list(open_recording(bag))) == len(frames)
    metadata.unlink()
    assert len(list(open_recording(next(bag.iterdir())))) == len(frames)
    assert run(bag) == clean


@pytest.mark.parametrize("tail", [b"", bytes(5000)])
def test_a_bag_that_was_cut_by_a_power_failure(tail, frames, run, call, tmp_path):
    (bag := tmp_path / "data/label/bag").mkdir(parents=True)
    for number, part in enumerate((frames[:3], frames[3:])):
        whole = next(forms.record(tmp_path / f"part{number}", part).glob("*.mcap"))
        last = shutil.copy(whole, bag / f"bag_{number + 9}.mcap")
    last.write_bytes(last.read_bytes()[: last.stat().st_size * 4 // 5] + tail)
    (bag / "bag_11.mcap").touch()
    stamps = [moment.stamp for moment in open_recording(bag)]
    assert len(stamps) > 8
    assert stamps == pytest.approx([one.stamp for one in frames[: len(stamps)]])
    result, (report,) = run(bag), call("inspect", bag)
    assert (result["events"][0], report["usable"]) == (("thumb_up", False), True)
    assert "bag_10.mcap was cut short" in result["warnings"]
    assert [one.path for one in labelled_recordings(tmp_path / "data")] == [bag]


@pytest.mark.parametrize(("ending", "tool"), [("mkv", "ffmpeg"), ("oni", "OpenNI"), ("pcd", "pcl")])
def test_other_formats_get_a_way_to_convert_them(ending, tool, call, tmp_path):
    (file := tmp_path / f"take.{ending}").write_bytes(b"# something")
    assert tool in call("run", file)
    assert tool in call("run", tmp_path)


def test_a_cloud_that_is_no_picture_is_refused(frames, call, tmp_path):
    def flat(frame):
        (points,) = (messages := forms.cloud(frame)).values()
        points.height, points.width, points.row_step = 1, frame.depth.size, len(points.data)
        return messages

    def upended(frame):
        (points,) = (messages := forms.cloud(frame)).values()
        points.fields[1].name, points.fields[2].name = "z", "y"
        return messages

    assert "not organised" in call("run", forms.record(tmp_path / "a", frames[:1], flat))
    assert "own frame" in call("run", forms.record(tmp_path / "b", frames[:1], upended))
