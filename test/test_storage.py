"""A user's files are never lost to an output, a kill, a full disk or a damaged neighbour."""

import errno
import multiprocessing
import os
import signal

import cv2
import numpy as np
import pytest
from helpers import DEMO
from stand_ins import TINY, evidence, gallery_of

from depth_recognition.cli.main import main
from depth_recognition.errors import InputError
from depth_recognition.gestures.taught_folder import TaughtFolder
from depth_recognition.identity.gallery.store import Gallery, Visit
from depth_recognition.models.files import SHIPPED, ModelFile
from depth_recognition.recordings.clips import write_clip
from depth_recognition.storage import written_atomically

pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")


@pytest.mark.parametrize("kind", ["gallery", "clip", "model", "depth", "text"])
def test_an_output_replaces_only_its_own_kind(kind, call, data, held, tmp_path):
    path = tmp_path / "precious.avi"
    if kind == "gallery":
        gallery_of(path, Ann=1)
    elif kind == "clip":
        write_clip(path, held["victory"][:1])
    else:
        png = cv2.imencode(".png", held["victory"][0].depth)[1].tobytes()
        model = (SHIPPED / "action.npz").read_bytes()
        path.write_bytes({"model": model, "depth": png, "text": b"notes"}[kind])
    before = path.read_bytes()
    assert "will not replace" in call("train", "pose", data, "-o", path)
    assert "will not replace" in call("evaluate", "pose", data, "-o", path)
    assert "will not replace" in call("run", DEMO, "--video", path)
    if kind != "gallery":
        assert "not a gallery" in call("train", "identity", data, "-o", path)
    if kind != "clip":
        with pytest.raises(InputError, match="will not replace"):
            write_clip(path, held["victory"][:1])
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


def test_an_output_replaces_its_own_kind_or_an_empty_file(call, tmp_path):
    (model := tmp_path / "model").touch()
    for number in range(2):
        ModelFile("pose", {"number": number}, {}).save(model)
        assert call("run", DEMO, "--end", 0.1 + number, "--video", tmp_path / "out.mp4")
    assert ModelFile.load(model).header == {"number": 1}
    assert cv2.VideoCapture(str(tmp_path / "out.mp4")).get(cv2.CAP_PROP_FRAME_COUNT) > 30
    assert len(list(tmp_path.iterdir())) == 2


def test_one_face_is_not_imported_under_a_second_name(call, tmp_path):
    ours, backup = gallery_of(tmp_path / "a.db", Ann=1, Cy=3), tmp_path / "b.db"

    def people(*line):
        return call("people", *line, "--gallery", ours.path)

    people("export", backup)
    people("rename", "Ann", "Bea")
    assert "'Ann' looks like 'Bea'" in people("import", backup)
    assert "'Bea' looks like 'Ann'" in people("export", backup)
    Gallery(tmp_path / "c.db").add(TINY, [Visit("Di", evidence(3, precision=30.0))])
    assert "'Di' looks like 'Cy'" in people("import", tmp_path / "c.db")
    assert people("import", backup, "Cy") == [{"imported": ["Cy"]}]
    assert list(ours.read().by_name()) == ["Bea", "Cy"]


def test_a_weak_enrolment_is_listed_as_such_until_there_is_a_better_one(tmp_path, capsys):
    ours, copy = gallery_of(tmp_path / "a.db", Ann=1), Gallery(tmp_path / "b.db")
    ours.add(TINY, [Visit("Bob", evidence(2), weak=True)])
    ours.copy_to(copy)
    assert main(["people", "--gallery", str(copy.path)]) == 0
    ann, bob = capsys.readouterr().out.splitlines()
    assert ("weak" in ann, "weak" in bob, "people enrol" in bob) == (False, True, True)
    copy.add(TINY, [Visit("Bob", evidence(2, precision=30.0))])
    assert not any(one.weak for one in copy.read().entries())


def die_while_writing(path, nameless):
    if not nameless:
        del os.O_TMPFILE
    with written_atomically(path) as file:
        file.write(bytes(10**5))
        os.kill(os.getpid(), signal.SIGKILL)


@pytest.mark.parametrize("nameless", [True, False])
def test_a_kill_leaves_no_fragment(nameless, call, own_data_folder):
    folder = TaughtFolder().label_folder("pose", "rock")
    child = multiprocessing.get_context("fork").Process(
        target=die_while_writing, args=(folder / "take.npz", nameless)
    )
    child.start()
    child.join()
    assert len(list(folder.iterdir())) == (not nameless)
    assert call("teach", "--list") == []
    assert not list(folder.iterdir())


def test_a_living_writers_file_is_not_cleared(tmp_path, monkeypatch):
    monkeypatch.delattr(os, "O_TMPFILE")
    with written_atomically(tmp_path / "a") as a, written_atomically(tmp_path / "b") as b:
        a.write(b"1")
        b.write(b"2")
    assert {one.name: one.read_text() for one in tmp_path.iterdir()} == {"a": "1", "b": "2"}


@pytest.fixture
def taught(own_data_folder, held, call):
    labels = TaughtFolder()
    for label, pose in (("a", "victory"), ("b", "thumb_up"), ("c", "open_palm")):
        write_clip(labels.label_folder("pose", label) / "take.npz", held[pose][:4])
    assert [one["learned"] for one in call("teach", "--retrain")] == [True] * 3
    return labels


def test_a_label_is_removed_on_a_full_disk(taught, capsys, monkeypatch):
    def no_space(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(np, "savez_compressed", no_space)
    assert main(["teach", "--remove", "a"]) == 0
    assert "teach --retrain" in capsys.readouterr().err
    assert [(one.label, one.takes) for one in taught.entries()] == [("b", 1), ("c", 1)]


def test_a_damaged_take_or_model_blocks_no_other_label(taught, capsys):
    (clip,) = taught.clips("pose")["a"]
    clip.write_bytes(clip.read_bytes()[:999])
    taught.model_path("pose").write_bytes(b"damaged")
    for line in (["--remove", "b"], ["--retrain"]):
        assert main(["teach", *line]) == 0
        assert f"{clip} is damaged and was left out; delete it" in capsys.readouterr().err
        assert [(one.label, one.learned) for one in taught.entries()] == [("a", False), ("c", True)]
    assert main(["teach", "--remove", "a"]) == 0
    assert not capsys.readouterr().err
