"""A few steps of the real training. `scripts/test-simulation` installs what it needs."""

import sys

import numpy as np
import pytest

pytest.importorskip("anny", reason="training needs simulation/requirements.txt")

from depth_recognition.models.files import ModelFile
from depth_recognition.models.network import Network
from simulation import train
from simulation.motions import fall
from simulation.people import person
from simulation.scenes import Figure
from simulation.training import body_examples, fitting, recipes


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.setattr(body_examples, "_SCENES_A_SHARD", 30)
    monkeypatch.setattr(body_examples, "TRAINING_SEEDS", range(3))
    monkeypatch.setattr(fitting, "_CHECKPOINT_EVERY", 2)

    def run(name, output):
        folders = "--work", tmp_path / output, "--output", tmp_path / output
        monkeypatch.setattr(sys, "argv", ["", name, "--shards=1", "--steps=4", *map(str, folders)])
        train.main()
        return ModelFile.load(tmp_path / output / f"{name}.npz", name)

    return run


@pytest.mark.parametrize(
    ("name", "shape"), [("person_detector", (1, 4, 96, 176)), ("joint_regressor", (3, 4, 96, 96))]
)
def test_a_network_trains_and_exports_in_the_shipped_form(command, name, shape):
    made, batch = command(name, "made"), np.zeros(shape, np.float32)
    ours, shipped = (
        Network(one.arrays["network"])(batch) for one in (made, ModelFile.shipped(name))
    )
    assert [part.shape for part in ours] == [part.shape for part in shipped]
    assert all(np.isfinite(part).all() for part in ours)
    assert made.header["recipe"] == {
        "commit": recipes.commit(),
        "shards": 1,
        "steps": 4,
        "motion_captures": 0,
    }


def test_a_stopped_training_resumes_to_the_same_weights(command, monkeypatch):
    whole, steps, take_step = command("person_detector", "whole"), [], fitting._muon_step

    def counted(*arguments):
        steps.append(None)
        if len(steps) == 3:
            raise KeyboardInterrupt
        take_step(*arguments)

    monkeypatch.setattr(fitting, "_muon_step", counted)
    with pytest.raises(KeyboardInterrupt):
        command("person_detector", "stopped")
    resumed = command("person_detector", "stopped")
    assert len(steps) == 5
    np.testing.assert_array_equal(resumed.arrays["network"], whole.arrays["network"])


def test_a_fingerprint_changes_with_all_that_a_module_imports(tmp_path, monkeypatch):
    monkeypatch.setattr(recipes, "ROOT", tmp_path)
    (tmp_path / "rooms").mkdir()
    sources = {"scenes": "from rooms import props", "props": "from rooms.sizes import SEAT"}
    for name, source in (sources | {"sizes": "SEAT = 1", "unused": ""}).items():
        (tmp_path / "rooms" / f"{name}.py").write_text(source)
    prints = [recipes.fingerprint(["rooms.scenes"])]
    for name in ("unused", "sizes"):
        (tmp_path / "rooms" / f"{name}.py").write_text("SEAT = 2")
        prints.append(recipes.fingerprint(["rooms.scenes"]))
    assert prints[0] == prints[1] != prints[2]


@pytest.mark.parametrize("seed", range(4))
def test_a_fall_ends_on_the_ground_within_a_second(seed):
    who = person(seed)
    motion = fall(who, np.random.default_rng(seed))
    before, after = (Figure.of(who, motion.at(time).pose) for time in (1, 2))
    assert before.joints[0, 2] > 0.75 * who.height
    assert (after.posture, after.joints[3, 2] < 0.25) == ("lying", True)
