"""The gallery keeps what was confirmed, refuses what it cannot trust, and forgets for good."""

import multiprocessing
import os
import resource
import signal
import sqlite3
import time
from contextlib import closing
from dataclasses import replace
from itertools import count
from unittest.mock import Mock

import numpy as np
import pytest
from stand_ins import TINY, evidence, gallery_of

from depth_recognition.errors import InputError
from depth_recognition.identity.evidence import SHAPE
from depth_recognition.identity.gallery.contents import MOST_LEARNED
from depth_recognition.identity.gallery.database import unpacked
from depth_recognition.identity.gallery.registry import GallerySettings, Registry
from depth_recognition.identity.gallery.store import Gallery, Visit, default_path
from depth_recognition.identity.model import IdentityModel

FORK = multiprocessing.get_context("fork")
pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")


def names(gallery):
    return set(gallery.read().by_name())


def enrol_and_confirm(path, prefix, pipe, limit=None):
    for number in count() if limit is None else range(limit):
        Gallery(path).add(TINY, [Visit(f"{prefix}.{number}", evidence(number))])
        pipe.send(f"{prefix}.{number}")


def received(pipe):
    return {pipe.recv() for _ in iter(pipe.poll, False)}


def test_a_hundred_kills_lose_no_confirmed_enrolment(tmp_path):
    rng, (ours, theirs), confirmed, cut_short = np.random.default_rng(0), FORK.Pipe(), set(), 0
    for kill in range(100):
        path = tmp_path / f"{kill // 10}.db"
        confirmed = confirmed if kill % 10 else set()
        child = FORK.Process(target=enrol_and_confirm, args=(path, kill, theirs))
        child.start()
        if kill % 10:  # the first of each ten is killed around the making of the file
            assert ours.poll(30)
        time.sleep(rng.uniform(0, 0.012))
        os.kill(child.pid, signal.SIGKILL)
        child.join()
        confirmed |= received(ours)
        cut_short += path.with_name(f"{path.name}-journal").exists()
        assert not confirmed or confirmed <= names(Gallery(path))
    assert cut_short, "no kill fell inside a transaction"


def test_two_processes_at_once_lose_nothing(tmp_path):
    pipes = [FORK.Pipe() for _ in range(2)]
    children = [
        FORK.Process(target=enrol_and_confirm, args=(tmp_path / "g", number, pipe[1], 25))
        for number, pipe in enumerate(pipes)
    ]
    for child in children:
        child.start()
    for child in children:
        child.join()
    confirmed = received(pipes[0][0]) | received(pipes[1][0])
    assert len(confirmed) == 50
    assert names(Gallery(tmp_path / "g")) == confirmed


def fill_the_disk(path, pipe):
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (path.stat().st_size + 10_000,) * 2)
    try:
        enrol_and_confirm(path, "late", pipe, 1000)
    except InputError as error:
        pipe.send(f"error {error}")


def test_a_full_disk_is_reported_and_loses_nothing(tmp_path):
    gallery, (ours, theirs) = gallery_of(tmp_path / "g", early=1), FORK.Pipe()
    child = FORK.Process(target=fill_the_disk, args=(gallery.path, theirs))
    child.start()
    child.join()
    error, *confirmed = sorted(received(ours))
    assert str(gallery.path) in error
    assert "free space" in error
    assert names(gallery) == {"early", *confirmed}


def damaged(data, how):
    inside = data.index(evidence(1)[SHAPE].tobytes()) + 9
    return {
        "newer": data[:60] + (99).to_bytes(4, "big") + data[64:],
        "cut": data[: len(data) // 2],
        "page": data[:8192] + b"\x55" * 4096 + data[12288:],
        "bit": data[:inside] + bytes([data[inside] ^ 1]) + data[inside + 1 :],
        "name": data.replace(b"Ann", b"Amy", 1),
        "text": b"shopping list",
    }[how]


@pytest.mark.parametrize("how", ["newer", "cut", "page", "bit", "name", "text"])
def test_a_damaged_or_newer_gallery_is_refused_by_name_and_left_alone(tmp_path, how):
    gallery = gallery_of(tmp_path / "g", Ann=1, Bob=2)
    gallery.path.write_bytes(data := damaged(gallery.path.read_bytes(), how))
    uses = gallery.read, lambda: gallery.forget("Bob"), lambda: gallery_of(gallery.path, Cy=3)
    for use in uses:
        with pytest.raises(InputError, match="newer" if how == "newer" else "damaged") as caught:
            use()
        assert str(gallery.path) in str(caught.value)
    assert gallery.path.read_bytes() == data


def test_another_programs_database_is_not_taken_over(tmp_path):
    with closing(sqlite3.connect(tmp_path / "bag.db3")) as database:
        database.execute("CREATE TABLE messages (data)")
    with pytest.raises(InputError, match="not a gallery"):
        gallery_of(tmp_path / "bag.db3", Ann=1)


def test_forgetting_leaves_no_bytes(tmp_path):
    gallery = gallery_of(tmp_path / "g", **{f"person {who}": who for who in range(200)})
    gallery.rename("person 77", "Zebedee")
    gallery.add(TINY, [Visit("Zebedee", evidence(777), learned=True)])
    trajectories = [
        b"Zebedee",
        b"person 77",
        *(evidence(who)[SHAPE][1].tobytes() for who in (77, 777)),
    ]
    assert trajectories[2] in gallery.path.read_bytes()
    gallery.forget("Zebedee")
    left = b"".join(path.read_bytes() for path in tmp_path.iterdir())
    assert not [trajectory for trajectory in trajectories if trajectory in left]
    assert len(names(gallery)) == 199


def test_it_is_private_and_follows_the_data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    gallery_of("", Ann=1)
    assert tmp_path in default_path().parents
    assert default_path().stat().st_mode & 0o777 == 0o600


def test_names_stay_text(tmp_path):
    odd = ["007", "1e3", "José", "'); DROP TABLE visits; --", "../x", "李"]
    gallery = gallery_of(tmp_path / "a ?#%.db", **dict.fromkeys(odd, 1))
    assert names(gallery) == set(odd)
    gallery.forget("Jose\u0301")
    for name in ("", " ", "a\nb", "x" * 201):
        with pytest.raises(InputError, match="cannot be a name"):
            gallery.rename("007", name)
    with pytest.raises(InputError, match="enrolled already"):
        gallery.rename("007", "1e3")


def test_learned_visits_never_displace_an_enrolment(tmp_path):
    gallery = gallery_of(tmp_path / "g", Ann=1)
    for visit in range(10):
        gallery.add(TINY, [Visit("Ann", evidence(1, precision=visit + 1.0), learned=True)])
    gallery.add(TINY, [Visit("Forgotten", evidence(2), learned=True)])
    assert gallery.read().entries() == [("Ann", 1, MOST_LEARNED, [SHAPE], False)]
    np.testing.assert_array_equal(gallery.read().visits[0].evidence[SHAPE], evidence(1)[SHAPE])


def test_copying_merges_only_what_is_safe(tmp_path):
    ours, theirs = gallery_of(tmp_path / "a", Ann=1, Bob=2), gallery_of(tmp_path / "b", Bob=3)
    with pytest.raises(InputError, match="someone else"):
        ours.copy_to(theirs)
    for _ in range(2):
        ours.copy_to(theirs, ["Ann"])
    assert [entry[:2] for entry in theirs.read().entries()] == [("Ann", 1), ("Bob", 1)]
    retrained = IdentityModel(TINY.base | {"new": np.zeros(1)})
    with pytest.raises(InputError, match="networks"):
        ours.add(retrained, [Visit("Cy", evidence(4))])
    assert ours.read().model.same_as(TINY)


def test_a_second_registry_follows_but_may_not_write(tmp_path):
    settings = GallerySettings(str(gallery_of(tmp_path / "g", Ann=1).path))
    owner, second = Registry(settings), Registry(settings)
    with pytest.raises(InputError, match="another reidentification node"):
        second.forget("Ann")
    owner.enrol("Bob", evidence(2))
    second.refresh()
    assert second.enrolled.best(evidence(2))[0] == "Bob"
    owner.close()
    second.forget("Ann")
    second.close()


def test_a_change_unpacks_only_what_is_new_and_matches_as_a_restart_does(tmp_path, monkeypatch):
    settings = GallerySettings(str(gallery_of(tmp_path / "g", Ann=1, Bob=2, Cy=3).path))
    registry, unpack = Registry(settings), Mock(wraps=unpacked)
    monkeypatch.setattr("depth_recognition.identity.gallery.store.unpacked", unpack)
    registry.learn("Ann", evidence(1, precision=30.0))
    registry.enrol("Di", evidence(4))
    registry.rename("Bob", "Rob")
    registry.forget("Cy")
    assert unpack.call_count == 2
    registry.close()
    restarted = Registry(replace(settings, read_only=True))
    assert registry.enrolled.keys == restarted.enrolled.keys == ["Ann", "Di", "Rob"]
    np.testing.assert_array_equal(
        *(r.enrolled.log_odds(evidence(1)) for r in (registry, restarted))
    )
