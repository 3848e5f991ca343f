from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from puppet import Puppet, from_a_moving_robot, moments

from depth_recognition.errors import InputError
from depth_recognition.events import Arbiter
from depth_recognition.gestures.catalogue import label_owners
from depth_recognition.gestures.gesture import Gesture
from depth_recognition.gestures.movements.body_features import BodyFeatures
from depth_recognition.gestures.movements.body_frame import COLUMNS, TRUST
from depth_recognition.gestures.movements.model import METHODS, MovementModel
from depth_recognition.gestures.movements.vocabulary import VocabularySpotter
from depth_recognition.models.classifiers import KernelRidge, WhitenedKernelRidge
from depth_recognition.models.files import ModelFile
from depth_recognition.pipeline import Pipeline
from depth_recognition.sensing.skeleton import JOINT
from depth_recognition.training.tasks import ActionTask, Example, TrainingOptions

SHOWN = ("wave", "scratch", "stop", "circle", "swipe_in", "raise_hand")


def events(stamps, *people, **options):
    results = Pipeline(**options).run(moments(stamps, *people))
    return [(result.stamp, event) for result in results for event in result.actions]


def labels(puppet, fps=30, **options):
    stamps = puppet.stamps(fps)
    return [event.label for _, event in events(stamps, puppet.joints(stamps), **options)]


def taught(moves, takes=3, **options):
    task, examples = ActionTask(TrainingOptions(**options)), []
    for move in moves:
        for take in range(takes):
            puppet = Puppet(100 + take).do(move, pause=0.5)
            (content,) = task.contents(moments(stamps := puppet.stamps(), puppet.joints(stamps)))
            examples.append(Example(move, "teacher", content))
    return task.train(examples)


@pytest.fixture(scope="module")
def model():
    return taught(("circle", "flap"))


@pytest.mark.parametrize("fps", [5, 15, 30, 60])
@pytest.mark.parametrize(("side", "swipe"), [("right", "swipe_left"), ("left", "swipe_right")])
def test_shipped_actions_give_one_event_each_at_any_rate(fps, side, swipe):
    puppet, rng = Puppet(fps).do(*SHOWN, side=side), np.random.default_rng(fps)
    stamps = puppet.stamps(fps)
    stamps = (stamps + rng.uniform(0, 0.5 / fps, len(stamps)))[rng.random(len(stamps)) > fps / 200]
    found = events(stamps, puppet.joints(stamps))
    assert [(e.label, e.side) for _, e in found] == [
        (label, side) for label in ("wave", "stop", swipe, "raise_hand")
    ]
    for (stamp, event), (start, end, _) in zip(
        found, [puppet.marks[i] for i in (0, 2, 4, 5)], strict=True
    ):
        assert event.start == pytest.approx(start, abs=0.6)
        assert start < event.end <= stamp + 1e-3 < end + 0.5


def test_two_people_at_once_from_a_moving_robot():
    one, other = Puppet(1, (-0.6, -0.3, 3)).do("wave", "stop"), Puppet(2, (0.7, -0.3, 3.5))
    other.do("raise_hand", "scratch", side="left")
    stamps = one.stamps()
    people = [from_a_moving_robot(puppet.joints(stamps), stamps) for puppet in (one, other)]
    found = sorted((event.track_id, event.label) for _, event in events(stamps, *people))
    assert found == [(1, "stop"), (1, "wave"), (2, "raise_hand")]


def test_a_pose_held_for_long_is_one_event_and_a_repeat_is_another():
    puppet = Puppet().do("stop")
    puppet.times[3:] = [time + 12 for time in puppet.times[3:]]
    assert (
        labels(puppet.do("stop", "swipe_in", "swipe_in", pause=0.5))
        == ["stop"] * 2 + ["swipe_left"] * 2
    )


def test_the_end_of_a_stream_closes_a_swipe_but_makes_no_stop():
    for move, seconds, expected in (("swipe_in", 1.05, ["swipe_left"]), ("stop", 0.62, [])):
        puppet = Puppet().do(move)
        stamps = np.arange(0, 1 + seconds * puppet.slowness, 1 / 30)
        assert [event.label for _, event in events(stamps, puppet.joints(stamps))] == expected


def test_missing_legs_repeated_stamps_and_a_clock_reset():
    puppet = Puppet().do("wave")
    joints = puppet.joints(stamps := puppet.stamps().repeat(2))
    joints[:, [JOINT[name] for name in JOINT if name.endswith(("knee", "ankle", "foot"))]] = np.nan
    found = events(np.tile(stamps, 2), np.vstack([joints, joints]))
    assert [event.label for _, event in found] == ["wave", "wave"]


@pytest.mark.parametrize(
    ("probabilities", "trust", "expected"),
    [
        ([0.7, 0.95, 0.7], 1.0, ["clap"]),
        ([0.8] * 20, 1.0, []),
        ([0.5, 1.0, 1.0, 0.5], 1.0, []),
        ([1.0] * 5, 0.1, []),
    ],
)
def test_an_action_needs_rows_that_agree_one_that_is_sure_and_a_body(
    probabilities, trust, expected
):
    readings = iter([({"clap": chance}, "both", [1.0, 0.0]) for chance in probabilities])
    spotter = VocabularySpotter(SimpleNamespace(read=lambda _: next(readings)), 0.6)
    row = np.zeros(COLUMNS, np.float32)
    row[TRUST] = trust
    found = [one for index in range(len(probabilities)) for one in spotter.step(index / 15, row)]
    assert [one.label for one in found] == expected


def test_labels_limit_what_is_reported():
    assert labels(Puppet().do(*SHOWN), labels=["stop", "fist"]) == ["stop"]
    with pytest.raises(InputError, match="no model has the label wav; choose among"):
        Pipeline(labels=["wav"])


@pytest.mark.parametrize("fps", [5, 30, 60])
def test_taught_actions_are_spotted_and_untaught_ones_are_not(model, fps):
    puppet = Puppet(7).do("flap", "scratch", "circle", "chop", "stop", "circle")
    found = events(stamps := puppet.stamps(fps), puppet.joints(stamps), action_model=model)
    assert [(e.label, e.side) for _, e in found] == [
        (m, "right") for m in ("flap", "circle", "circle")
    ]
    for (stamp, event), (start, end, _) in zip(
        found, [puppet.marks[i] for i in (0, 2, 5)], strict=True
    ):
        assert (event.start, event.end) == pytest.approx((start, end), abs=0.8)
        assert stamp < end + 0.5


def test_the_other_hand_is_allowed_only_when_asked(model):
    puppet = Puppet(8).do("circle", side="left")
    assert labels(puppet, action_model=model) == []
    assert labels(puppet, action_model=taught(["circle"], either_hand=True)) == ["circle"]


def test_one_example_is_enough():
    assert labels(Puppet(9).do("flap", "chop", "wave"), action_model=taught(["chop"], 1)) == [
        "chop"
    ]


def test_a_taught_label_wins_over_the_shipped_one_that_it_resembles(tmp_path):
    taught(["swipe_in"], extend=True).save(tmp_path / "model")
    model = MovementModel.load("action", tmp_path / "model")
    assert "swipe_left" in model.mistaken
    puppet = Puppet(3).do("swipe_in", "wave").do("swipe_in", side="left")
    assert labels(puppet, action_model=model) == ["swipe_in", "wave", "swipe_right"]


def test_whitening_trusts_the_direction_in_which_a_label_never_varies():
    rng, truths = np.random.default_rng(0), np.arange(200) % 2
    rows = np.c_[0.2 * truths, rng.normal(0, 1, 200), rng.normal(0, 0.01, (200, 20))] + 5
    plain, whitened = (
        (kind(ridge=0.1).fit(rows[:12], truths[:12]).predict(rows[12:]) == truths[12:]).mean()
        for kind in (KernelRidge, WhitenedKernelRidge)
    )
    assert whitened > plain + 0.1


def test_a_model_from_before_bends_and_reach_still_opens(monkeypatch, tmp_path):
    with monkeypatch.context() as earlier:
        earlier.setattr(BodyFeatures, "fit", lambda self, _: self)
        taught(["chop"], 1).save(tmp_path / "model")
    model = MovementModel.load("action", tmp_path / "model")
    assert model.taught.features.bend_frequencies_ is None
    assert labels(Puppet(9).do("flap", "chop"), action_model=model) == ["chop"]


def test_a_damaged_model_and_an_endless_example_are_refused(model, tmp_path):
    model.save(path := tmp_path / "model")
    file = ModelFile.load(path)
    replace(file, arrays=file.arrays | {"classifier.axes_": np.zeros((3, 3))}).save(path)
    with pytest.raises(InputError, match="damaged model"):
        MovementModel.load("action", path)
    task, puppet = ActionTask(TrainingOptions()), Puppet().do(*["circle"] * 8)
    (content,) = task.contents(moments(stamps := puppet.stamps(), puppet.joints(stamps)))
    with pytest.raises(InputError, match="limit of 15"):
        task.train([Example("circles", "a", content)])


def test_a_taught_label_leaves_its_shipped_task():
    headers = {"motion": {"labels": ["wave"]}, "action": {"base_labels": ["wave", "clap"]}}
    assert label_owners(headers, {}) == {"wave": "motion", "clap": "action"}
    with pytest.raises(InputError, match="wave is taught as both"):
        label_owners(headers | {"pose": {"labels": ["wave"]}}, {})


def test_the_arbiter_drops_only_actions_that_a_hand_contradicts():
    stop = Gesture("stop", 0.9, 1.0, 2.0, np.ones(3), "right", 1, "action")
    thumb, motion = (
        replace(stop, label="thumb_up", task="pose"),
        replace(stop, label="z", task="motion"),
    )

    def allowed(action, *heard):
        arbiter = Arbiter({action.label: "action"})
        arbiter.hear_hands(1.9, heard)
        return arbiter.settle(2.0, [action])

    assert not allowed(stop, thumb)
    assert allowed(stop, thumb, replace(thumb, release_reason="lowered"))
    assert allowed(stop, replace(thumb, label="open_palm"), replace(thumb, side="left"), motion)
    wave = replace(stop, label="wave")
    assert not allowed(wave, motion)
    assert allowed(wave, replace(motion, track_id=2), replace(motion, start=0.0, end=1.1))


@pytest.mark.parametrize("method", METHODS["action"])
def test_each_method_learns_real_actions_and_survives_a_file(method, shared, tmp_path):
    from depth_recognition.recordings.opening import open_recording

    task, names = ActionTask(TrainingOptions(method)), ("two_hand_wave", "side_kick", "hammer")

    def read(subject):
        paths = [shared / f"msr_action3d/{name}/{subject}_1.npz" for name in names]
        return [Example(p.parent.name, subject, *task.contents(open_recording(p))) for p in paths]

    task.train(read("s01") + read("s07") + read("s09")).save(tmp_path / "model")
    predictions = task.judge(
        MovementModel.load("action", tmp_path / "model"), [e.content for e in read("s10")]
    )
    assert tuple(prediction.label for prediction in predictions) == names
