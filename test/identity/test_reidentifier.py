"""Names on tracks, with stand-in people whose traits are known."""

import numpy as np
import pytest
from stand_ins import body, evidence, gallery_of, observe_shape

from depth_recognition.errors import InputError
from depth_recognition.identity.gallery.registry import GallerySettings, Registry
from depth_recognition.identity.model import IdentityModel
from depth_recognition.identity.reidentifier import Reidentifier

ANN, BOB, STRANGER, OTHER_STRANGER = 1, 2, 3, 4
FPS = 15


class Room:
    def __init__(self, stage):
        self.stage, self.stamp, self.events, self.frames = stage, 0.0, [], []

    def show(self, seconds, *bodies):
        """The name of each track in the last frame."""
        for _ in range(round(seconds * FPS) or 1):
            self.stamp += 1 / FPS
            events, people = self.stage.update(self.stamp, bodies)
            self.events += events
            self.frames.append({one.track_id: one.person for one in people})
        return self.frames[-1]

    def story(self, track_id):
        return [(e.event, e.person) for e in self.events if e.track_id == track_id]


@pytest.fixture
def room(tmp_path, monkeypatch):
    monkeypatch.setattr(IdentityModel, "observe_shape", observe_shape)
    gallery = gallery_of(tmp_path / "gallery", Ann=ANN, Bob=BOB)
    registry = Registry(GallerySettings(str(gallery.path), max_strangers=5))
    yield Room(Reidentifier(registry))
    registry.close()


def test_a_visit_is_appeared_recognised_left(room):
    room.show(3, body(ANN, 1))
    room.show(3)
    assert room.story(1) == [("appeared", ""), ("recognised", "Ann"), ("left", "Ann")]


def test_a_stranger_who_returns_has_the_same_id(room):
    for track_id, who in enumerate((STRANGER, OTHER_STRANGER, STRANGER), 1):
        assert room.show(3, body(who, track_id)) == {track_id: ""}
        room.show(3)
    assert [e.stranger_id for e in room.events if e.event == "unknown"] == [1, 2, 1]
    assert set(room.stage.registry.gallery.read().by_name()) == {"Ann", "Bob"}


def test_only_the_latest_strangers_are_remembered(room):
    for track_id, who in enumerate((*range(10, 17), 16, 10), 1):
        room.show(2.5, body(who, track_id))
        room.stage.finish()
    assert [e.stranger_id for e in room.events if e.event == "unknown"][-2:] == [7, 8]


def test_two_tracks_never_share_a_name(room):
    room.show(1, body(ANN, 1, -1))
    assert room.show(4, body(ANN, 1, -1), body(ANN, 2, 1)) == {1: "", 2: ""}
    assert all(list(frame.values()).count("Ann") < 2 for frame in room.frames)


def test_tracks_that_swap_in_a_crossing_never_carry_the_wrong_name(room):
    assert room.show(2, body(ANN, 1, -0.8), body(BOB, 2, 0.8, 2.6)) == {1: "Ann", 2: "Bob"}
    for x in np.linspace(-0.8, 0.8, 24):
        names = room.show(
            0, body(ANN if x < 0 else BOB, 1, x), body(BOB if x < 0 else ANN, 2, -x, 2.6)
        )
        assert x < 0 or (names[1] != "Ann" and names[2] != "Bob")
    assert room.show(2, body(BOB, 1, 0.8), body(ANN, 2, -0.8, 2.6)) == {1: "Bob", 2: "Ann"}
    assert room.story(1)[-1] == ("corrected", "Bob")
    assert [e.previous for e in room.events if e.track_id == 1][-1] == "Ann"


@pytest.mark.parametrize(("returner", "name"), [(ANN, "Ann"), (STRANGER, "")])
def test_a_name_is_withheld_after_an_occlusion(room, returner, name):
    room.show(2, body(ANN, 1))
    room.show(0.6)
    assert room.show(0, body(returner, 1)) == {1: ""}
    assert room.show(3, body(returner, 1)) == {1: name}
    assert room.story(1)[2:] == ([] if name else [("corrected", "")])


@pytest.mark.parametrize("stall", [0.7, 1.2])
def test_someone_who_steps_in_during_a_stall_gets_no_name(room, stall):
    room.show(2, body(ANN, 1))
    room.stamp += stall
    assert room.show(0, body(STRANGER, 1)) == {1: ""}
    assert room.show(3, body(STRANGER, 1)) == {1: ""}


def test_a_silent_swap_is_noticed(room):
    room.show(20, body(ANN, 1))
    assert room.show(1.5, body(STRANGER, 1)) == {1: ""}


def test_only_sure_matches_are_learned(room):
    registry = room.stage.registry
    registry.learn("Ann", evidence(ANN, precision=0.5))
    registry.learn("Ann", evidence(BOB))
    assert [entry.learned for entry in registry.gallery.read().entries()] == [0, 0]
    room.show(3, body(ANN, 1))
    room.stage.finish()
    assert [entry.learned for entry in registry.gallery.read().entries()] == [1, 0]


def test_forgetting_someone_in_view_takes_the_name_back(room):
    room.show(2, body(ANN, 1))
    room.stage.registry.forget("Ann")
    assert room.show(0, body(ANN, 1)) == {1: ""}
    room.show(3)
    assert room.story(1)[-2:] == [("corrected", ""), ("left", "")]
    assert set(room.stage.registry.gallery.read().by_name()) == {"Bob"}


def test_enrolment_says_what_is_missing_and_then_names(room):
    enrolment = room.stage.enrol("Cy", seconds=3)
    with pytest.raises(InputError, match="being enrolled"):
        room.stage.enrol("Di")
    room.show(1, body(STRANGER, 1), body(BOB, 2, 1.5))
    assert enrolment.message.endswith("give a track id: 1, 2")
    room.show(1, body(STRANGER, 1))
    assert "body_front" not in enrolment.missing
    assert "look at the camera" in enrolment.message
    assert room.show(2, body(STRANGER, 1)) == {1: "Cy"}
    assert enrolment.success
    assert "is weak" in enrolment.message  # these stand-ins have no face
    assert [one.weak for one in room.stage.registry.contents.entries()] == [False, False, True]


@pytest.mark.parametrize(
    ("name", "bodies", "reason"),
    [
        ("Cy", [], "nobody"),
        ("Cy", [body(ANN, 1)], "looks like 'Ann'"),
        ("Ann", [body(STRANGER, 1)], "not the 'Ann'"),
    ],
)
def test_a_doubtful_enrolment_stores_nothing(room, name, bodies, reason):
    before = room.stage.registry.gallery.path.read_bytes()
    enrolment = room.stage.enrol(name, seconds=2)
    room.show(3, *bodies)
    assert enrolment.done
    assert not enrolment.success
    assert reason in enrolment.message
    assert room.stage.registry.gallery.path.read_bytes() == before


def test_cameras_share_strangers_but_not_tracks(room):
    other = Room(Reidentifier(room.stage.registry))
    room.show(3, body(STRANGER, 1), body(ANN, 2, 1.5))
    assert other.show(1, body(ANN, 1)) == {1: "Ann"}
    room.stage.finish()
    other.show(3, body(STRANGER, 7, 1.5))
    assert [e.stranger_id for e in room.events + other.events if e.event == "unknown"] == [1, 1]


def test_looks_are_rationed_by_stamp(room, monkeypatch):
    looks = []
    monkeypatch.setattr(IdentityModel, "face_of", lambda _, seen: looks.append(seen))
    room.show(2, *(body(10 + number, number, number) for number in range(1, 5)))
    assert len(looks) <= 2 / room.stage.settings.look_period
    assert len({seen.skeleton.track_id for seen in looks}) == 4
