from dataclasses import replace

import numpy as np
import pytest
from helpers import performances

from depth_recognition.errors import InputError
from depth_recognition.gestures.poses.model import METHODS, PoseModel, base_sample
from depth_recognition.gestures.poses.training import teach
from depth_recognition.gestures.recognizer import GestureRecognizer
from depth_recognition.hands.hand import Hand
from depth_recognition.models.classifiers import (
    KernelRidge,
    LinearSVM,
    SparseRepresentation,
    unit_rows,
)
from depth_recognition.models.files import SHIPPED, ModelFile
from depth_recognition.training.evaluation import splits
from depth_recognition.training.examples import read_examples
from depth_recognition.training.tasks import PoseTask, TrainingOptions

PATCHES, LABELS = base_sample()


def examples(*labels, part=slice(0, 20)):
    chosen = np.concatenate([np.flatnonzero(label == LABELS)[part] for label in labels])
    return list(PATCHES[chosen]), LABELS[chosen].tolist()


def judge(model, patches):
    recognizer = GestureRecognizer(model)
    return [
        recognizer.judge(Hand(np.array([0, 0, 1.0]), 1.0, 0.002, patch=patch)) for patch in patches
    ]


@pytest.mark.parametrize("classifier", [KernelRidge, LinearSVM, SparseRepresentation])
def test_classifiers_separate_clusters(classifier):
    rng = np.random.default_rng(0)
    labels = np.arange(200) % 4
    features = unit_rows(rng.normal(size=(4, 30))[labels] + rng.normal(0, 0.5, (200, 30)))
    assert (
        classifier().fit(features[:100], labels[:100]).predict(features[100:]).tolist()
        == labels[100:].tolist()
    )


def test_the_sparse_code_is_the_lassos_optimum():
    rng = np.random.default_rng(0)
    src = SparseRepresentation(0.05).fit(rng.normal(size=(400, 40)), np.arange(400) % 2)
    query = unit_rows(rng.normal(size=40)).astype(np.float32)
    code = src.sparse_code(query)
    pull = src.atoms_ @ (query - code @ src.atoms_)
    assert abs(pull).max() < 0.052
    np.testing.assert_allclose(pull[code != 0], 0.05 * np.sign(code[code != 0]), atol=2e-3)


@pytest.mark.parametrize("method", METHODS)
def test_each_method_learns_and_survives_a_file(method, data, tmp_path):
    found = read_examples(PoseTask(TrainingOptions()), data)
    model = PoseTask(TrainingOptions(method)).train([one for one in found if one.group == "early"])
    model.save(tmp_path / "model")
    later = [one for one in found if one.group == "late"]
    predictions = judge(model, patches := [one.content.patch for one in later])
    assert [prediction.label for prediction in predictions] == [one.label for one in later]
    assert judge(PoseModel.load(tmp_path / "model"), patches) == predictions
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


def test_a_taught_label_joins_the_shipped_ones_only_when_asked():
    patches, _ = examples("victory")
    fists, victories = examples("fist")[0], examples("victory", part=slice(20, 30))[0]
    alone, extended = (teach(patches, ["peace"] * 20, extend=extend) for extend in (False, True))
    assert alone.labels == ["peace"]
    assert not any(prediction.accepted for prediction in judge(alone, fists))
    assert (
        sum(
            prediction.accepted and prediction.label == "fist"
            for prediction in judge(extended, fists)
        )
        >= 16
    )
    assert sum(prediction.label == "peace" for prediction in judge(extended, victories)) >= 6


def test_either_hand(data):
    found = read_examples(PoseTask(TrainingOptions()), data)
    mirrored = [one.content.patch[:, ::-1] for one in found]
    predictions = judge(PoseTask(TrainingOptions(either_hand=True)).train(found), mirrored)
    assert [prediction.label for prediction in predictions if prediction.accepted] == [
        one.label for one in found
    ]


def test_the_shipped_model_gives_the_demos_events(demo_results):
    events = [event for result in demo_results for event in result.gestures]
    assert [event.release_reason for event in events] == ["", "lowered"] * 3
    for event, row in zip(events[::2], performances(), strict=True):
        assert (event.label, event.side) == (row["label"], row["side"])
        assert event.track_id > 0
        assert abs(event.end - float(row["start"])) < 0.4


def test_a_hand_too_far_to_resolve_is_not_accepted(demo_results):
    recognizer = GestureRecognizer(PoseModel.load())
    hand = next(
        h for r in demo_results for h, pose in zip(r.hands, r.poses, strict=True) if pose.accepted
    )
    assert not recognizer.judge(replace(hand, position=np.array([0, 0, 3.0]))).accepted
    assert not recognizer.judge(replace(hand, resolution=0.01)).accepted


def test_too_few_examples():
    with pytest.raises(InputError, match="fist has a raised hand in 2 frames"):
        teach(*examples("fist", part=slice(2)))


def test_unusable_model_files(tmp_path):
    path, good = tmp_path / "model", ModelFile.shipped("pose")
    for content, cause in (
        (replace(good, header=good.header | {"format_version": 99}), "format 99; upgrade"),
        (replace(good, arrays={"network": good.arrays["network"][:999]}), "damaged model"),
        (replace(good, task="identity"), "model for identity"),
    ):
        path.unlink(missing_ok=True)
        content.save(path)
        with pytest.raises(InputError, match=cause):
            PoseModel.load(path)
    path.write_bytes((SHIPPED / "pose.npz").read_bytes()[:5000])
    with pytest.raises(InputError, match="not a model"):
        PoseModel.load(path)


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")  # NumPy's open zip
def test_a_failed_save_leaves_the_old_file(tmp_path):
    ModelFile("pose", {}, {}).save(path := tmp_path / "model")
    old = path.read_bytes()

    class Unwritable:
        def __array__(self, *_, **__):
            raise OSError("the disk is full")

    with pytest.raises(OSError, match="full"):
        ModelFile("pose", {}, {"ragged": Unwritable()}).save(path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [old]


def test_groups_never_cross_a_split():
    assert splits({"a", "b"}) == [({"b"}, {"a"}), ({"a"}, {"b"})]
    assert splits({"a", "b", "c"}, test=["c"]) == [({"a", "b"}, {"c"})]
    for arguments in (({"a"},), ({"a", "b"}, ["a"], ["a"]), ({"a", "b"}, ["x"])):
        with pytest.raises(InputError):
            splits(*arguments)
