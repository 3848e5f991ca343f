import numpy as np
import pytest
from hypothesis import given, strategies as st

from depth_recognition.gestures.poses.spotting import PoseSpotter
from depth_recognition.hands.hand import Hand
from depth_recognition.models.classifiers import Prediction
from depth_recognition.sensing.skeleton import Skeleton


def hand(x=0.0, neck=None, id=1):
    owner = None if neck is None else Skeleton.from_named(1, ["neck"], np.array([[neck, 0, 1.4]]))
    return Hand(np.array([x, 0, 1]), 1.0, 0.002, "left", owner, id=id)


def spot(script, fps=30, place=lambda _: hand()):
    """One letter a frame: a label (in capitals if doubtful), ? for another shape, or no hand."""
    spotter, events = PoseSpotter(), []
    for index, letter in enumerate(script):
        seen = [] if letter == " " else [place(index / fps)]
        events += spotter.update(
            index / fps, seen, [Prediction(letter.lower(), 0.9, letter.islower())] * len(seen)
        )
    return events + spotter.finish()


def summary(events):
    return [(event.label, event.release_reason) for event in events]


@pytest.mark.parametrize("fps", [2, 5, 15, 30, 60])
def test_a_held_pose_is_one_event_at_any_frame_rate(fps):
    first, release = spot("a" * 3 * fps, fps)
    assert (first.start, first.released, release.release_reason) == (0, False, "camera_lost")
    assert 0.249 <= first.end < 0.25 + 1 / fps
    assert release.end == pytest.approx(3 - 1 / fps)


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("a" * 6 + "?" * 30, []),
        ("ab" * 30, []),
        ("A" * 30, []),
        ("a" * 20 + "A" * 30 + "a" * 20, [("a", ""), ("a", "camera_lost")]),
        ("a       " * 8, []),
        ("a" * 20 + "bb?  " + "a" * 20, [("a", ""), ("a", "camera_lost")]),
        ("aaa aaa aaa aaa aaa aaa a", [("a", ""), ("a", "camera_lost")]),
        ("a" * 20 + "?" * 20, [("a", ""), ("a", "lowered")]),
        ("a" * 20 + " " * 20, [("a", ""), ("a", "hand_lost")]),
        ("a" * 20 + "b" * 20, [("a", ""), ("a", "lowered"), ("b", ""), ("b", "camera_lost")]),
        (("a" * 20 + "?" * 20) * 2, [("a", ""), ("a", "lowered")] * 2),
    ],
)
def test_debouncing_and_releases(script, expected):
    assert summary(spot(script)) == expected


def test_a_waving_hand_holds_no_pose():
    assert spot("a" * 90, place=lambda t: hand(0.15 * np.sin(9 * t), neck=0)) == []


def test_a_hand_that_moves_with_its_owner_is_still():
    assert len(spot("a" * 30, place=lambda t: hand(0.5 * t, neck=0.5 * t))) == 2


def test_two_hands_are_followed_apart():
    spotter, events = PoseSpotter(), []
    for index in range(20):
        order = slice(None, None, (-1) ** index)
        predictions = [Prediction("a", 1, True), Prediction("b", 1, True)]
        events += spotter.update(
            index / 30, [hand(-0.2), hand(0.2, id=2)][order], predictions[order]
        )
    assert sorted((event.label, event.position[0]) for event in events) == [("a", -0.2), ("b", 0.2)]


def test_time_going_back_releases_the_pose():
    spotter = PoseSpotter()
    events = [
        e
        for t in (5.0, 5.2, 5.4, 0.0)
        for e in spotter.update(t, [hand()], [Prediction("a", 1, True)])
    ]
    assert summary(events) == [("a", ""), ("a", "camera_lost")]


@given(st.lists(st.tuples(st.sampled_from("ab? "), st.integers(1, 20))))
def test_every_pose_is_released_once_before_the_next(runs):
    events = spot("".join(letter * count for letter, count in runs))
    assert [event.released for event in events] == [False, True] * (len(events) // 2)
    assert [event.label for event in events[::2]] == [event.label for event in events[1::2]]
