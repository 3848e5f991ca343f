"""The papers' experiments: their scoring, and the command on small made-up sets."""

import numpy as np
import pytest
from puppet import Puppet

from benchmarks.convert.takes import Take
from benchmarks.papers import people, poses, protocol
from benchmarks.papers.__main__ import main
from depth_recognition.identity.paper.method import cumulated_lengths
from depth_recognition.recordings.clips import write_clip
from depth_recognition.sensing.skeleton import JOINT_NAMES, Skeleton
from depth_recognition.training.evaluation import splits
from depth_recognition.training.tasks import Example


def rows_of(path):
    lines = [line.strip("| ").split(" | ") for line in path.read_text().splitlines()[4:]]
    return {name: list(map(float, figures)) for name, *figures in lines}


def test_no_group_is_tested_on_itself_and_an_undescribed_example_is_wrong():
    examples = [Example(label, group, None) for group in "12" for label in "ab"]
    folds, (x, y) = splits({"1", "2"}), np.eye(2)
    for vectors, expected in (([[x], [y], [y], [x]], 0), ([[x], [y], [x], []], 50)):
        scores = protocol.accuracies(examples, folds, lambda _, v=vectors: v, protocol.SRC)
        assert scores == {"SRC": expected}


def test_a_tie_takes_the_worse_rank_and_a_probe_that_shows_nothing_takes_none():
    distances = np.array([[1, 2, np.nan], [1, 1, 2], [3, 2, 1], [np.nan] * 3])
    assert people.cmc([(0, row) for row in distances]) == {"1": 25, "2": 50, "3": 75}


def test_only_the_weighted_lengths_discount_a_back_view():
    (front,) = Puppet().joints(np.zeros(1))
    run = [Skeleton(1, joints, np.ones(20)) for joints in (front, front * (-2, 2, 2))]
    true = cumulated_lengths(run[:1], [0])
    np.testing.assert_allclose(cumulated_lengths(run, [0, 0], weighted=False), 1.5 * true)
    assert (cumulated_lengths(run, [0, 0]) < 1.45 * true).all()


def test_the_command_runs_what_the_folder_allows(held, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(poses, "SIZES", (25, 50))
    data, output = tmp_path / "data", tmp_path / "output"
    for label in ("open_palm", "victory"):
        for group, frames in (("p01", held[label][2:4]), ("p02", held[label][8:10])):
            write_clip(data / "ntu_digits" / label / f"{group}_1.npz", frames)
    for name, size in (("short", 0.8), ("tall", 1.2)):
        for walk in range(2):
            joints = size * Puppet().joints(np.arange(330) / 30)
            take = Take(name, f"walk{walk}", 1, 30, joints=joints, joint_names=JOINT_NAMES)
            take.write(data / "kgbd_walks")
    wanted = ("orientation", "resolution", "digits", "skeletons", "fusion")
    main([str(data), "-o", str(output), "--only", *wanted])
    assert "fusion is left out: it needs idfa_faces and kgbd_walks" in capsys.readouterr().out
    for table, shape in (("h3df-table-1.md", (1, 3)), ("h3df-figure-10a.md", (2, 2))):
        figures = np.array(list(rows_of(output / table).values()))
        assert figures.shape == shape
        assert figures.min() >= 75
    assert rows_of(output / "reid-table-2.md") == {"weighted": [100] * 5, "unweighted": [100] * 5}
    for picture in ("h3df-figure-2.png", "h3df-figure-10a.png", "reid-table-2.png"):
        assert (output / picture).read_bytes().startswith(b"\x89PNG")


def test_a_folder_with_no_set_is_an_error(tmp_path, capsys):
    with pytest.raises(SystemExit, match="1"):
        main([str(tmp_path)])
    assert "fill it with benchmarks.convert" in capsys.readouterr().err
