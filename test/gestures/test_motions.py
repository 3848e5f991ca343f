from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given, strategies as st
from puppet import Puppet, from_a_moving_robot

from depth_recognition.gestures.movements.following import HandFollower, hand_trajectories
from depth_recognition.gestures.movements.model import METHODS, MovementModel
from depth_recognition.gestures.movements.training import teach
from depth_recognition.gestures.movements.trajectories import RATE, Resampler, Trajectory
from depth_recognition.gestures.paper.movements import partition
from depth_recognition.gestures.poses.model import PoseModel, base_sample
from depth_recognition.gestures.recognizer import GestureRecognizer
from depth_recognition.hands.hand import Hand
from depth_recognition.sensing.skeleton import Skeleton

PATCHES, SHAPES = base_sample()
# The shapes that a hand passes through, and the places, in metres.
SIGNS = {
    "grab": (["open_palm", "fist", "open_palm", "fist"], [(0, 0, 0), (0, 0, 0.1)]),
    "zed": (["point"], [(0, 0, 0), (0.2, 0, 0), (0, 0.2, 0), (0.2, 0.2, 0)]),
    "drop": (["victory"], [(0, 0, 0), (0, 0.25, 0)]),
}


@given(st.integers(0, 10**6), st.integers(1, 5), st.integers(0, 6))
def test_the_partition_is_as_good_as_brute_force(seed, parts, spare):
    frames = np.random.default_rng(seed).normal(size=(parts + spare, 3)).cumsum(axis=0)

    def scatter(bounds):
        return sum(
            ((frames[a:b] - frames[a:b].mean(axis=0)) ** 2).sum() for a, b in pairwise(bounds)
        )

    every = [(0, *cuts, len(frames)) for cuts in combinations(range(1, len(frames)), parts - 1)]
    found = tuple(partition(frames, parts))
    assert found in every
    assert scatter(found) == pytest.approx(min(map(scatter, every)))


@given(st.lists(st.floats(0, 0.5), min_size=1, max_size=40), st.sampled_from([0, 1.7e9]))
def test_any_frames_give_the_same_steady_rows(gaps, first):
    resampler, times = Resampler(), np.cumsum([0, *gaps])
    rows = np.vstack([resampler.rows(first + time, np.array([2 * time])) for time in times])
    assert len(rows) == pytest.approx(times[-1] * RATE + 0.5, abs=0.52)
    np.testing.assert_allclose(rows[:, 0], 2 * np.arange(len(rows)) / RATE, atol=0.025)


def test_a_hands_path_ignores_the_robots_motion():
    stamps = np.arange(0, 3, 1 / 30)
    follower, joints = HandFollower(), from_a_moving_robot(Puppet().joints(stamps), stamps)
    owners = [Skeleton(1, one, np.ones(20)) for one in joints]
    hands = [Hand(one["neck"] * 0.9, 1.0, 0.002, "right", one) for one in owners]
    path = Trajectory.joined(
        [follower.add(*frame, np.empty(0)) for frame in zip(stamps, hands, strict=True)]
    )
    assert np.ptp([hand.position for hand in hands], axis=0).max() > 1.2
    assert np.ptp(path.geometry, axis=0).max() < 0.15


def signed(name, take, seconds=1.6, fps=15, still=0.6):
    """The hand in each frame: at rest, signing, and at rest again."""
    shapes, places = SIGNS[name]
    done = np.clip((np.arange(0, seconds + 2 * still, 1 / fps) - still) / seconds, 0, 0.999)
    path = [
        np.interp(done, np.linspace(0, 1, len(places)), axis) for axis in zip(*places, strict=True)
    ]
    return [
        Hand(
            place + np.array([0, 0, 1]),
            1.0,
            0.002,
            "right",
            None,
            PATCHES[shapes[int(share * len(shapes))] == SHAPES][take],
        )
        for share, place in zip(done, np.transpose(path), strict=True)
    ]


def trajectories(name, take, method="default", **timing):
    recipe, hands = METHODS["motion"][method], signed(name, take, **timing)
    frames = [(index / 15, [hand]) for index, hand in enumerate(hands)]
    return hand_trajectories(frames, recipe.region, recipe.features())


def taught(method="default", takes=6):
    labels = ["grab"] * takes + ["zed"] * takes
    examples = [trajectories(label, index % takes, method) for index, label in enumerate(labels)]
    return teach("motion", examples, labels, ["teacher"] * len(labels), method=method)


@pytest.fixture(scope="module")
def model():
    return taught()


@pytest.mark.parametrize("method", METHODS["motion"])
def test_each_method_learns_and_survives_a_file(method, tmp_path):
    model = taught(method)
    model.save(tmp_path / "model")
    loaded = MovementModel.load("motion", tmp_path / "model")
    for name in ("grab", "zed"):
        (trajectory,) = trajectories(name, 2, method, seconds=2.4)
        assert model.judge(trajectory, 0.6).label == name
        assert loaded.judge(trajectory, 0.6) == model.judge(trajectory, 0.6)


def spotted(model, frames, fps):
    recognizer = GestureRecognizer(PoseModel.load(), None, model)
    events = [e for i, hands in enumerate(frames) for e in recognizer.update(i / fps, hands)[1]]
    return [event for event in events + recognizer.finish() if event.task == "motion"]


@pytest.mark.parametrize("fps", [8, 30])
def test_each_hands_signs_are_spotted_once_and_a_still_or_untaught_hand_is_not(model, fps):
    def one_hand(*names):
        gap = [None] * int(2.2 * fps)
        return [hand for name in names for hand in [*signed(name, 9, fps=fps), *gap]]

    right, left = one_hand("zed", "drop", "grab"), one_hand("grab", "zed", "drop")
    left = [
        hand and replace(hand, position=hand.position + np.array([0.6, 0, 0]), side="left")
        for hand in left
    ]
    frames = [[hand for hand in both if hand] for both in zip(right, left, strict=True)]
    events = spotted(model, frames + [right[:1]] * 4 * fps, fps)
    assert [e.label for e in events if e.side == "right"] == ["zed", "grab"]
    assert [e.label for e in events if e.side == "left"] == ["grab", "zed"]
    assert (events[0].start, events[0].end) == pytest.approx((0.6, 2.2), abs=0.5)


def test_a_sign_made_with_both_hands_is_one_event_even_if_the_stream_ends_in_it(model):
    hands = signed("zed", 9)[:-9]
    frames = [
        [hand, replace(hand, position=hand.position + np.array([0.4, 0, 0]), side="left")]
        for hand in hands
    ]
    assert [event.label for event in spotted(model, frames, 15)] == ["zed"]
