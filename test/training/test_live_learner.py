"""Teaching live, without ROS: takes, the stored clips, and the models made from them."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from helpers import DEMO, performances

from depth_recognition.errors import InputError
from depth_recognition.gestures.catalogue import ModelSettings, UserModels
from depth_recognition.gestures.taught_folder import LabelEntry, TaughtFolder
from depth_recognition.models.files import ModelFile
from depth_recognition.pipeline import Pipeline
from depth_recognition.recordings.opening import open_recording
from depth_recognition.training.live import learner
from depth_recognition.training.live.session import LEARNING, SHOW, Session, checked_request

pytestmark = pytest.mark.usefixtures("own_data_folder")


def during(results, label, before=0.0, after=0.0):
    (row,) = [
        row for task in ("pose", "action") for row in performances(task) if row["label"] == label
    ]
    return [
        r for r in results if float(row["start"]) - before <= r.stamp <= float(row["end"]) + after
    ]


def teach(label, shown, idle, task="", **options):
    """The performer waits for each countdown."""
    request = checked_request(ModelSettings(), label, task, 2, **options)
    session, pupil = Session(request), learner.Learner(request, ModelSettings())
    stamp, frames = 0.0, 0
    while session.phase != LEARNING:
        frames = frames + 1 if session.phase == SHOW else 0
        seen, stamp = shown[min(frames, len(shown)) - 1] if frames else idle, stamp + 1 / 15
        if take := session.update(replace(seen.frame, stamp=stamp), seen.skeletons, seen.hands):
            assert not TaughtFolder().clips(request.task).get(label)
            pupil.add(take)
    return pupil.keep()


def labels(demo, **options):
    results = Pipeline(**options).run(demo[45:215])
    return [
        e.label for result in results for e in result.gestures + result.actions if not e.released
    ]


def test_a_pose_joins_the_shipped_ones_until_it_is_removed(demo, demo_results, call):
    label = "../paz y más 100%"
    assert "too like victory" in teach(
        label, during(demo_results, "victory"), demo_results[0], either_hand=True
    )
    assert labels(demo) == ["open_palm", label, "thumb_up", "wave"]
    assert call("teach", "--list") == [
        {"label": label, "task": "pose", "takes": 2, "learned": True}
    ]
    store = TaughtFolder()
    assert store.folder.stat().st_mode & 0o077 == 0
    stored = next(iter(open_recording(store.clips("pose")[label][0]))).frame.depth
    assert 0 < stored.max() < 2000  # neither the room nor the person sitting in it

    store.model_path("pose").write_bytes(b"damaged")
    with pytest.raises(InputError, match="teach --retrain"):
        Pipeline()
    assert call("run", DEMO, "--end", 0.1)  # with a warning
    assert call("teach", "--retrain")[0]["learned"]
    assert UserModels.load().pose.labels == [label]
    assert "not taught live" in call("teach", "--remove", "victory")
    assert call("teach", "--remove", label) == [{"removed": label}]
    assert (store.entries(), store.model_paths(), list(store.folder.glob("pose/*"))) == ([], {}, [])
    assert not list(store.folder.parent.rglob("*.npz"))


@pytest.mark.parametrize(("task", "like"), [("pose", "victory"), ("action", "wave")])
def test_notes_spare_reading_clips_and_change_no_model(task, like, demo_results, monkeypatch):
    shown = during(demo_results, like)
    teach("mine", shown, demo_results[0], task, seconds=len(shown) / 15, either_hand=True)
    store, opened = TaughtFolder(), []
    monkeypatch.setattr(
        learner, "open_recording", lambda path: opened.append(path) or open_recording(path)
    )

    def retrained():
        opened.clear()
        learner.retrain()
        return ModelFile.load(store.model_path(task)).arrays

    first, second = store.clips(task)["mine"]
    retrained()
    assert opened == []
    first.with_name(f".{first.name}.notes").write_bytes(b"damaged")
    second.write_bytes(second.read_bytes())
    from_clips = retrained()
    assert opened == [first, second]
    np.testing.assert_equal(retrained(), from_clips)
    assert opened == []


@pytest.mark.parametrize("task", ["motion", "action"])
def test_a_movement_takes_the_place_of_the_action_that_it_resembles(task, demo, demo_results):
    shown = during(demo_results, "wave", 0.3, 0.8)
    assert "too like wave" in teach("007", shown, demo_results[0], task, seconds=len(shown) / 15)
    assert labels(demo) == ["open_palm", "victory", "thumb_up", "007"]
    with pytest.raises(InputError, match=f"already taught as a {task}"):
        checked_request(ModelSettings(), "007", "pose", 0)
    assert checked_request(ModelSettings(), "007", "", 0).task == task
    shutil.rmtree(TaughtFolder().folder / task)
    assert TaughtFolder().entries() == [LabelEntry("007", task, 0, True)]


@pytest.mark.parametrize(
    ("task", "cause"), [("pose", "no raised hand"), ("action", "nobody moved")]
)
def test_takes_that_show_nothing_store_nothing(task, cause, demo_results):
    idle = next(
        r for r in demo_results[::-1] if r.skeletons and all(h.patch is None for h in r.hands)
    )
    with pytest.raises(InputError, match=cause):
        teach("nothing", [idle], idle, task)
    assert not TaughtFolder().folder.exists()
