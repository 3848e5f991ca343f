import json

import pytest
from helpers import DEMO, command, json_lines
from puppet import Puppet

from depth_recognition.errors import InputError
from depth_recognition.gestures.taught_folder import TaughtFolder
from depth_recognition.recordings.annotations import (
    AnnotatedRecording,
    Annotation,
    annotated_recordings,
    read_annotations,
)

MARKS = (Annotation(1.5, 3.0, "007", "sitzung"), Annotation(62.25, 64.0, "adiós, ya", "1"))


@pytest.mark.parametrize(
    "text",
    [
        'start,end,label,person\n1.5,3,007,\n62.25,64,"adiós, ya",1\n',
        (
            "\ufeffLabel; Start ;END;Person;notes\r\nadiós, ya;1:02,25;1:04;1;x\r\n;;;\r\n007"
            " ;1,5;3\r\n"
        ),
        "Marks; start to end\nsep=\t\n\nstart\tend\tlabel\tperson\n"
        "1.5\t3\t007\n\n62.25\t64\tadio\u0301s, ya\t1",
    ],
)
def test_sheets_as_people_save_them(text, tmp_path):
    (tmp_path / "marks").write_bytes(text.encode())
    assert read_annotations(tmp_path / "marks", "sitzung") == MARKS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no column start"),
        (b"1,2,wave", "no column start"),
        (b"start,end,label\n2,1,wave", "line 2.*start before its end"),
        (b"start,end,label\n1,2,wave\n3,nan,wave", "line 3"),
        (b"start,end,label\n1,2", "needs a label"),
        ("start,end,label\n1,2,é".encode("cp1252"), "CSV UTF-8"),
    ],
)
def test_a_bad_sheet_is_refused_by_its_cause(content, cause, tmp_path):
    (tmp_path / "marks").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_annotations(tmp_path / "marks", "")


def test_times_are_stamps_or_count_from_the_first_frame():
    assert AnnotatedRecording(DEMO, MARKS).stamped(1.0) == list(MARKS)
    assert [annotation.start for annotation in AnnotatedRecording(DEMO, MARKS).stamped(1e9)] == [
        1e9 + 1.5,
        1e9 + 62.25,
    ]


def test_a_sheet_is_found_from_itself_its_recording_or_their_folder():
    for data in (DEMO, DEMO.with_suffix(".csv"), DEMO.parent):
        assert [one.path for one in annotated_recordings(data)] == [DEMO]


@pytest.fixture(scope="module")
def sessions(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sessions")
    for seed, person in enumerate("ab"):
        puppet = Puppet(seed).do(*["circle", "flap", "scratch"] * 3)
        puppet.marks = [annotation for annotation in puppet.marks if annotation[2] != "scratch"]
        puppet.save(folder / f"{person}.npz", first=1.7e9, sheet=True, person=person)
    return folder


def test_train_predict_and_run_from_long_recordings(sessions, tmp_path):
    (report,) = json_lines("train", "action", sessions, "-o", tmp_path / "mine")
    assert (report["labels"], report["recordings"]) == (["circle", "flap"], 12)
    clips = [Puppet(5).do(move).save(tmp_path / f"{move}.npz") for move in ("flap", "scratch")]
    flap, scratch = json_lines("predict", tmp_path / "mine", *clips)
    assert (flap["label"], flap["accepted"], scratch["accepted"]) == ("flap", True, False)
    assert "frame" not in flap
    lines = json_lines("run", sessions / "a.npz", "--model", tmp_path / "mine", "--labels", "flap")
    assert [line["label"] for line in lines if line["topic"] == "actions"] == ["flap"] * 3


def test_evaluate_leaves_out_each_person(sessions):
    (report,) = json_lines("evaluate", "action", sessions, "--fail-under", "0.99")
    assert (report["found"], report["precision"], report["recall"]) == (12, 1, 1)
    assert -0.5 < report["delay"] <= report["delay_95"] < 0.5


def test_evaluate_fails_under_the_threshold(tmp_path):
    puppet = Puppet().do("wave", "stop", "scratch", "raise_hand")
    wave, _, (start, end, _), raised = puppet.marks
    puppet.marks = [wave, (start, end, "clap"), raised]
    clip = puppet.save(tmp_path / "test.npz", sheet=True)
    done = command("evaluate", "action", clip, "--model", "action", "--fail-under", "0.7", "--json")
    report = json.loads(done.stdout)
    assert (report["found"], report["missed"], report["false"]) == (2, 1, 1)
    assert done.returncode == 1
    assert "F1 is 0.667, under the required 0.7" in done.stderr


@pytest.mark.parametrize(("task", "found"), [("pose", 3), ("action", 1)])
def test_the_demos_own_sheet(task, found):
    (report,) = json_lines("evaluate", task, DEMO)
    assert (report["recall"], report["found"]) == (1, found)
    # The open palm is held far enough out to be a `stop` too.
    assert {label for label, counts in report["labels"].items() if counts["false"]} <= {"stop"}


def test_a_mark_outside_its_recording_is_named(tmp_path):
    puppet = Puppet().do("flap")
    puppet.marks.append((100, 102, "circle"))
    done = command(
        "train", "action", puppet.save(tmp_path / "a.npz", sheet=True), "-o", tmp_path / "m"
    )
    assert (done.returncode, "circle at 100.00 s" in done.stderr) == (1, True)


@pytest.fixture
def marked(tmp_path, own_data_folder):
    """A wave and a `stop`. The sheet is given, with {0} and {1} for their times."""
    puppet = Puppet().do("wave", "stop")
    clip = puppet.save(tmp_path / "test.npz")

    def write(*rows):
        times = [f"{start:.2f},{end:.2f}" for start, end, _ in puppet.marks]
        clip.with_suffix(".csv").write_text(
            "\n".join(["start,end,label,task", *rows]).format(*times)
        )
        return "evaluate", "action", clip, "--model", "action", "--fail-under", 0.5

    return write


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("{1},stop,acton", "task 'acton'"),
        ("{1},stop,pose", "marked as a pose"),
        ("{1},stpo,action", "label stpo"),
        ("{1},Stop,", "label Stop"),
    ],
)
def test_no_mark_is_dropped_for_being_misspelt(row, cause, marked, call):
    assert cause in call(*marked("{0},wave,action", row))


def test_mistakes_are_listed_and_untaught_marks_are_declared(marked, call):
    (report,) = call(*marked("{0},wave,", "{1},salute,", "20,21,fist,"), "--untaught", "salute")
    ((kind, label, start, *_),) = [one.values() for one in report["mistakes"]]
    assert (report["found"], kind, label, 4 < start < 8) == (1, "false", "stop", True)
    assert "label wav;" in call(*marked("{0},wave,"), "--labels", "wav")
    assert call(*marked("{0},wave,"), "--labels", "wave")[0]["f1"] == 1


def test_evaluate_tests_what_run_runs(sessions, call, own_data_folder, tmp_path):
    call("train", "action", sessions, "-o", tmp_path / "mine")
    line = "evaluate", "action", sessions / "a.npz", "--fail-under", 0.9
    assert call(*line, "--model", tmp_path / "mine", "--model", "pose")[0]["found"] == 6
    assert "label circle, flap" in call(*line, "--model", "action")
    TaughtFolder().folder.mkdir(parents=True)
    (tmp_path / "mine").rename(TaughtFolder().model_path("action"))
    assert call(*line, "--model", "action")[0]["found"] == 6
    assert "label circle, flap" in call(*line, "--model", "action", "--no-taught")
