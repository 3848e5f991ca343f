"""What users stored with a release gives its labels and names. That commit made these files, from
the simulated demo.
"""

import shutil
from pathlib import Path

import pytest

import depth_recognition as dr
from depth_recognition.bodies.crops import bodies_in
from depth_recognition.identity.body.shape import raw_measures
from depth_recognition.identity.gallery.store import Gallery
from depth_recognition.training.live.learner import retrain

pytestmark = pytest.mark.filterwarnings("ignore:Python 3.14 will:DeprecationWarning")


@pytest.fixture(
    scope="module",
    params=sorted(Path(__file__).parent.glob("*.tar.xz")),
    ids=lambda path: path.name,
)
def stored(request, tmp_path_factory):
    shutil.unpack_archive(request.param, folder := tmp_path_factory.mktemp("released"))
    return folder


def events(demo, **options):
    results = dr.Pipeline(**options).run(demo[20:215])
    return [e for one in results for e in one.gestures + one.actions if not e.released]


def test_models_and_a_gallery(stored, demo):
    """With no `thumb_up` among the poses, the arm that shows it may count as `stop`."""
    found = events(
        demo, models=[stored / "pose.model", stored / "action.model"], gallery=stored / "gallery.db"
    )
    assert [(one.label, one.person) for one in found if one.label != "stop"] == [
        ("palm", "007"),
        ("paz y más", "007"),
        ("hello", "007"),
    ]
    assert "flap" in [one.label for one in events(demo, models=stored / "motion.model")]


def test_the_correction_brings_a_shape_nearer_to_the_gallerys(stored, demo_results, monkeypatch):
    contents = Gallery(stored / "gallery.db").read()

    def deviation():
        seen = contents.model.no_observations()
        for result in demo_results[20:110:3]:
            nearest = min(result.skeletons, key=lambda one: one.trunk[2])
            seen.add(contents.model.observe_shape(*bodies_in(result.frame, [nearest])))
        today, then = seen.evidence()["shape"], contents.visits[0].evidence["shape"]
        spread = (1 / today[0] + 1 / then[0]) ** 0.5
        return (abs(today[1] / today[0] - then[1] / then[0]) / spread).max()

    corrected = deviation()
    monkeypatch.setattr("depth_recognition.identity.model.measure", raw_measures)
    assert corrected < min(deviation(), 2)


def test_the_taught_folder_works_as_it_is_and_retrained(stored, demo, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(shutil.copytree(stored / "home", tmp_path / "home")))
    for _ in range(2):
        assert [one.label for one in events(demo)] == ["open_palm", "rock", "thumb_up", "wave"]
        assert retrain() == ""
