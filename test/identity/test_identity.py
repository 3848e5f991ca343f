"""Faces, bodies and joints as evidence, by our method and by the paper's."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy.spatial.transform import Rotation
from scipy.stats import multivariate_normal
from stand_ins import EMBEDDING_SIZE, TINY, evidence, traits, walk

from depth_recognition.bodies.crops import bodies_in
from depth_recognition.errors import InputError
from depth_recognition.events import Arbiter
from depth_recognition.identity import matching
from depth_recognition.identity.evidence import FACE, SHAPE, Observation, Viewpoint, gaussian
from depth_recognition.identity.matching import Matcher, probabilities
from depth_recognition.identity.model import IdentityModel
from depth_recognition.identity.paper import curves, method
from depth_recognition.identity.paper.method import cumulated_lengths, reliability
from depth_recognition.identity.paper.super_resolution import FaceViews, warped
from depth_recognition.identity.reidentifier import Presence
from depth_recognition.recordings.opening import open_recording
from depth_recognition.recordings.recording import Moment
from depth_recognition.sensing.frames import BLANK
from depth_recognition.sensing.skeleton import JOINT, Skeleton
from depth_recognition.sensing.transforms import RigidTransform
from depth_recognition.training.identification import Example, GalleryRanker, enrolled, refined
from depth_recognition.training.probes import ProbeReader

SEEDS = st.integers(0, 2**32 - 1)


@pytest.fixture(scope="module")
def model():
    return IdentityModel.shipped()


@pytest.fixture(scope="module")
def near(demo_results):
    """A frame in which the demo's visitor stands near, and their body."""
    result = next(result for result in demo_results if result.gestures)
    return result.frame, bodies_in(result.frame, [result.hands[0].skeleton])[0]


def face_surface(model, who):
    """The mean face with smooth bumps of someone's own."""
    mean, rng = model.faces.mean_face, np.random.default_rng(who)
    points = mean.vertices[np.isfinite(mean.heights)].copy()
    waves = np.abs(points[:, :2]) @ rng.normal(0, 90, (2, 12)) + rng.uniform(0, 6.3, 12)
    points[:, 2] += 0.0006 * np.sin(waves).sum(axis=1)
    return points


@given(SEEDS)
def test_alignment_recovers_any_pose_from_a_rough_guess(model, seed):
    rng, mean = np.random.default_rng(seed), model.faces.mean_face
    truth = RigidTransform(Rotation.random(random_state=seed).as_matrix(), rng.uniform(0.5, 1, 3))
    error = Rotation.from_rotvec(rng.uniform(-0.08, 0.08, 3)).as_matrix()
    guess = RigidTransform(truth.rotation @ error, truth.position + rng.uniform(-0.005, 0.005, 3))
    face = mean.fit(truth.apply(mean.vertices[np.isfinite(mean.heights)]), guess, 0.003)
    assert np.abs(face.transform.position - truth.position).max() < 0.001
    assert np.abs(face.transform.rotation - truth.rotation).max() < 0.015


def test_a_face_is_found_with_and_without_a_skeleton(model, near):
    frame, body = near
    faces = model.face_of(body), model.faces.anywhere(frame)
    assert np.linalg.norm(faces[0].transform.position - faces[1].transform.position) < 0.01
    assert 0.05 < np.linalg.norm(faces[0].transform.position - body.skeleton["head"]) < 0.2
    assert model.faces.anywhere(BLANK) is None
    assert model.faces.near(frame, body.skeleton["spine"]) is None


def test_a_camera_on_its_side_sees_the_same_person(model, near):
    frame, _ = near
    camera = replace(frame.intrinsics, cx=frame.intrinsics.cy, cy=frame.intrinsics.cx)
    turned = replace(frame, depth=np.rot90(frame.depth).copy(), intrinsics=camera, roll=-np.pi / 2)
    reader = ProbeReader(model)
    level, rolled = (reader.read([Moment(0.0, one)]).evidence(model) for one in (frame, turned))
    assert level.keys() == rolled.keys() == {FACE, SHAPE}
    assert np.corrcoef(level[FACE][1], rolled[FACE][1])[0, 1] > 0.8


def test_half_a_face_says_less_but_the_same(model):
    def seen(who, part=slice(None)):
        points = face_surface(model, who)
        points = points[np.argsort(points[:, 0])][part]
        face = model.faces.mean_face.fit(points, RigidTransform(np.eye(3), np.zeros(3)), 0.003)
        return {
            FACE: model.observe_face(
                replace(face, transform=RigidTransform(np.eye(3), np.ones(3)))
            ).values
        }

    matcher, half = Matcher(model, {who: seen(who) for who in range(8)}), seen(3, slice(1300))
    assert half[FACE][0].sum() < seen(3)[FACE][0].sum()
    assert matcher.best(half)[0] == 3


def test_a_background_of_faces_counts_only_if_it_is_like_the_enrolled():
    def crowd(sensor, people):
        bias = np.random.default_rng(sensor).normal(0, 1, EMBEDDING_SIZE)
        return np.array(
            [gaussian(bias + 0.7 * traits(who), np.full(EMBEDDING_SIZE, 9.0)) for who in people]
        )

    def odds(background):
        refinements = {FACE: {"crowd": matching.crowd_summary(FACE, background)}}
        *known, stranger = ({FACE: one} for one in crowd(100, range(4)))
        return Matcher(IdentityModel(TINY.base, refinements), dict(enumerate(known))).log_odds(
            stranger
        )

    alone = odds(np.zeros((0, 2, EMBEDDING_SIZE)))
    np.testing.assert_array_equal(odds(crowd(101, range(10, 30))), alone)
    assert not np.allclose(odds(crowd(100, range(10, 30))), alone)


def test_a_bodys_shape_does_not_depend_on_who_tracked_it(model, near):
    _, body = near
    longer = body.skeleton.trunk + 1.2 * (body.skeleton.joints - body.skeleton.trunk)
    other = replace(body, skeleton=Skeleton(1, longer, np.ones(20)))
    np.testing.assert_allclose(
        model.observe_shape(other)[0].values, model.observe_shape(body)[0].values, atol=1e-3
    )


@given(SEEDS)
def test_log_odds_are_the_gaussian_likelihood_ratio(seed):
    rng, shared = np.random.default_rng(seed), matching._SHARED[SHAPE]
    values, precisions = rng.normal(0, 1, (2, 1)), rng.uniform(0.1, 30, (2, 1))
    known, probe = ({SHAPE: gaussian(*pair)} for pair in zip(values, precisions, strict=True))
    same, apart = (
        multivariate_normal(cov=np.diag(1 / precisions[:, 0]) + np.array([[1, r], [r, 1]])).logpdf(
            values[:, 0]
        )
        for r in (1, shared)
    )
    odds = Matcher(TINY, {"a": known}).log_odds(probe)[0] / matching._TRUST[SHAPE]
    assert odds == pytest.approx(same - apart, abs=2e-3)


@given(st.lists(st.floats(-1e4, 1e4), max_size=30))
def test_chances_leave_room_for_a_stranger(odds):
    assert 0 <= probabilities(np.array(odds)).sum() <= 1 + 1e-9


def test_new_views_add_more_than_repeats_and_no_visit_is_certain():
    def precision(yaws):
        seen = TINY.no_observations()
        seen.add(
            Observation(SHAPE, Viewpoint(2, 0, yaw), evidence(1, precision=3)[SHAPE])
            for yaw in yaws
        )
        return seen.evidence()[SHAPE][0, 0]

    assert precision([0]) < precision([0, 0, 0]) < precision([-1, 0, 1])
    assert precision(np.linspace(-3, 3, 1000)) < 1 / TINY.base["shape_wander"][0]


def test_an_event_takes_the_names_of_the_frame_before(demo_results):
    event = next(g for result in demo_results for g in result.gestures)
    arbiter = Arbiter({event.label: event.task})
    for stamp, name in ((1.0, "Ann"), (1.1, "Bob")):
        arbiter.hear_people(
            stamp, [Presence(event.track_id, np.zeros(3), "recognised", name, 0.995)]
        )
    assert [arbiter.settle(at, [event])[0].person for at in (1.0, 1.1, 1.2, 9)] == [
        "",
        "Ann",
        "Bob",
        "",
    ]


def test_the_demos_visitor_returns_with_the_same_id(demo_results):
    told = [e for result in demo_results for e in result.identity_events if e.event != "appeared"]
    assert [(e.event, e.stranger_id) for e in told][:4] == [
        ("unknown", 1),
        ("unknown", 2),
        ("left", 1),
        ("unknown", 1),
    ]


def walker(model, who, take, source="recording", missing=()):
    joints = walk(who, take)
    joints[:, [JOINT[name] for name in missing]] = np.nan
    moments = [
        Moment(i / 30, None, [Skeleton(1, one, np.ones(20))]) for i, one in enumerate(joints)
    ]
    return Example(str(who), "", ProbeReader(model, source=source).read(moments))


def test_joints_name_people_only_with_a_background_from_the_same_tracker(model):
    def predictions(model, people, **changes):
        known = GalleryRanker(enrolled(model, [walker(model, who, 0) for who in range(5)]))
        return [known.predict(walker(model, who, 1, **changes).probe) for who in people]

    background = [walker(model, who, take) for who in range(100, 130) for take in range(2)]
    learned, right = refined(model, background), [str(who) for who in range(5)]
    assert [(v.label, v.accepted) for v in predictions(model, range(5))] == [
        (n, False) for n in right
    ]
    assert [v.label for v in predictions(learned, range(5)) if v.accepted] == right
    assert not any(v.accepted for v in predictions(learned, range(5, 20)))
    assert predictions(learned, [0], source="another")[0].label is None
    assert predictions(learned, [0], missing=["left_ankle", "left_foot"])[0][::2] == ("0", False)
    stored_earlier = {
        cue: {name: array for name, array in arrays.items() if name != "evening"}
        for cue, arrays in learned.refinements.items()
    }
    assert [
        v.label for v in predictions(IdentityModel(model.base, stored_earlier), range(5))
    ] == right
    with pytest.raises(InputError, match="at least 12"):
        refined(model, background[:8])


def test_the_papers_reliability_and_decay(near):
    standing = near[1].skeleton
    turned = standing.joints * (-1, 1, -1) + (0, 0, 3)
    legless = np.where(np.arange(20)[:, None] == JOINT["left_ankle"], np.nan, standing.joints)
    front, back, cropped = reliability(
        np.array([standing.joints, turned, legless]), np.ones((3, 20))
    )
    assert front == pytest.approx(3, abs=0.2)
    assert back == pytest.approx(2, abs=0.2)
    assert cropped == pytest.approx(front, abs=0.1)
    twice = replace(standing, joints=2 * standing.joints)
    ratio = cumulated_lengths([standing, twice], [0, 10]) / cumulated_lengths([standing], [0])
    np.testing.assert_allclose(ratio, (np.exp(-1) + 2) / (np.exp(-1) + 1), rtol=1e-6)


def test_the_papers_ranks_and_fusion():
    weighted = method.rank_weighted(np.array([1.0, 4, 2, np.nan]), np.array([0, 0, 1, 2]))
    np.testing.assert_array_equal(weighted, [(1 * 1 + 4 * 3) / 2, 2 * 2, np.nan])
    fused = method.fused(np.array([1.0, 3, np.nan]), np.array([300.0, 100, 200]))
    np.testing.assert_allclose(fused, [0.6 * 0.5 + 0.4 * 1.5, 0.6 * 1.5 + 0.4 * 0.5, 1])


def test_a_better_view_replaces_a_worse_one(model, near):
    frame, body = near
    good, views = model.face_of(body), FaceViews()
    holed = replace(good, cover=good.cover * (np.arange(good.cover.shape[1]) < 30))
    kept = []
    for face in (holed, good, holed):
        views.add(frame, face)
        kept += [confidence for confidence, _ in views.views.values()]
    assert kept[0] < kept[1] == kept[2]


def test_warping_averages_out_noise_and_curves_tell_faces_apart(model):
    def described(who, take):
        truth, rng = face_surface(model, who), np.random.default_rng(take)
        cloud = truth.repeat(8, axis=0) + rng.normal(0, (5e-4, 5e-4, 0.0015), (8 * len(truth), 3))
        vertices = warped(truth * (1, 1, 0) + face_surface(model, 99) * (0, 0, 1), cloud)
        assert np.median(np.abs(vertices - truth)[:, 2]) < 0.0007
        return curves.describe(vertices)

    probe = described(1, 1)
    assert np.argmin([curves.distance(probe, described(who, 0)) for who in range(4)]) == 1


def test_real_faces_in_new_poses(model, shared):
    reader, people = ProbeReader(model), sorted((shared / "idfa_faces").iterdir())

    def example(person, pose):
        return Example(person.name, "", reader.read(open_recording(person / f"pose{pose}_1.npz")))

    known = GalleryRanker(enrolled(model, [example(one, 4) for one in people[:6]]))
    predictions = [known.predict(example(one, 1).probe) for one in people]
    assert [v.label for v in predictions[:6]] == [one.name for one in people[:6]]
    assert not any(v.accepted for v in predictions[6:])
