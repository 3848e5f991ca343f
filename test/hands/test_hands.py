from dataclasses import replace

import numpy as np
import pytest
from helpers import CAMERA, demo_truth, performances

from depth_recognition.hands.hand import Hand, HandIds, arms_of
from depth_recognition.hands.patches import PATCH, cut_hand, finger_direction
from depth_recognition.hands.segmentation import HandSegmenter
from depth_recognition.pipeline import Pipeline
from depth_recognition.recordings.opening import open_recording
from depth_recognition.recordings.recording import Moment
from depth_recognition.sensing.frames import DepthFrame
from depth_recognition.sensing.skeleton import JOINT, JOINT_NAMES, Skeleton
from simulation import props
from simulation.geometry import Y, Z, rotation, vec
from simulation.render import Camera
from simulation.scenes import shoot
from simulation.sensors import SENSORS, Sensor


@pytest.fixture(scope="module")
def segmenter():
    return HandSegmenter()


@pytest.fixture(scope="module")
def shown(demo):
    """For each of the demo's poses: a frame, the true skeleton, the side and the true palm."""
    truth, cases = demo_truth(), []
    for row in (row for row in performances() if row["task"] == "pose"):
        index = next(i for i, moment in enumerate(demo) if moment.stamp > float(row["start"]) + 0.3)
        skeleton = Skeleton.from_named(5, JOINT_NAMES, truth[index, 0])
        cases.append((demo[index].frame, skeleton, row["side"], skeleton[f"{row['side']}_hand"]))
    return cases


def raised(hands):
    return [hand for hand in hands if hand.patch is not None]


def test_a_raised_hand_is_found_from_depth_alone(segmenter, shown, demo):
    for frame, _, _, palm in shown:
        around = [one.frame for one in demo if abs(one.stamp - frame.stamp) < 0.25]
        found = [hands[0] for one in around if (hands := raised(segmenter.segment(one)))]
        assert len(found) > len(around) / 2
        for nearest in found:
            assert np.linalg.norm(nearest.position - palm) < 0.04
            assert 0.005 < np.isfinite(nearest.patch).sum() * PATCH.pixel**2 < 0.025


def test_a_skeleton_gives_the_hand_its_owner_and_side(segmenter, shown):
    for frame, skeleton, side, _ in shown:
        hands = segmenter.segment(frame, [skeleton])
        assert [(hand.track_id, hand.side) for hand in raised(hands)] == [(5, side)]
        assert sorted(hand.side for hand in hands if hand.track_id == 5) == ["left", "right"]


def test_a_skeleton_that_misses_the_hand_does_not_move_it(segmenter, shown):
    frame, skeleton, side, palm = shown[0]
    joints = skeleton.joints.copy()
    joints[JOINT[f"{side}_hand"]] += (0.1, 0.1, 0.1)
    (hand,) = raised(segmenter.segment(frame, [replace(skeleton, joints=joints)]))
    assert hand.track_id == 5
    assert np.linalg.norm(hand.position - palm) < 0.03


def test_two_hands(segmenter, shown):
    frame, _, _, palm = shown[0]
    far = [np.where(depth > 0, depth, 65535) for depth in (frame.depth, frame.depth[:, ::-1])]
    hands = raised(segmenter.segment(DepthFrame(np.minimum(*far), frame.intrinsics)))
    assert sorted(hand.position[0] for hand in hands[:2]) == pytest.approx(
        [-abs(palm[0]), abs(palm[0])], abs=0.03
    )


def test_holes_and_flying_pixels(segmenter, shown):
    frame, _, _, palm = shown[0]
    chance = np.random.default_rng(0).random(frame.depth.shape)
    depth = np.where(
        chance < 0.03, 0, np.where(chance > 0.99, round(palm[2] * 1000) + 60, frame.depth)
    )
    clean, noisy = (
        raised(segmenter.segment(DepthFrame(d.astype(np.uint16), frame.intrinsics)))[0]
        for d in (frame.depth, depth)
    )
    assert np.linalg.norm(noisy.position - palm) < 0.03
    assert np.isfinite(noisy.patch).sum() == pytest.approx(np.isfinite(clean.patch).sum(), rel=0.15)


def test_the_forearm_and_a_face_behind_are_cut_off():
    depth = np.full((480, 640), 1080, np.uint16)
    depth[200:, 295:345] = 1000
    patch = cut_hand(DepthFrame(depth, CAMERA), vec(0, 0, 1), wrist=vec(0, 0.06, 0), arm=Y)
    rows = np.flatnonzero(np.isfinite(patch).any(axis=1))
    assert (rows[[0, -1]] - 47.5) * PATCH.pixel == pytest.approx([-0.07, 0.08], abs=0.004)
    assert np.nanmax(patch) < 0.001


@pytest.mark.parametrize("sensor", SENSORS)
def test_a_chair_or_a_table_edge_is_not_a_hand(segmenter, sensor):
    rng, found = np.random.default_rng(1), 0
    camera = Camera.looking(Z, Y - 0.3 * Z, 0, *SENSORS[sensor])
    for piece in [props.chair, props.table] * 10:
        furniture = piece(rng).placed(
            rotation(Z * rng.uniform(0, 6)), vec(rng.normal(0, 0.3), 1.3, 0)
        )
        found += bool(segmenter.segment(shoot([], [furniture], camera, Sensor(sensor), rng).frame))
    assert found <= 1


def test_a_face_is_not_a_hand(segmenter, shared):
    assert not any(
        segmenter.segment(moment.frame)
        for moment in open_recording(shared / "scenes/turning_head.npz")
    )


@pytest.mark.parametrize(
    ("palm", "counts"),
    [
        ((0.2, 0.5, 2), False),
        ((0.2, 0.3, 1.65), False),
        ((0.2, 0.3, 1.25), True),
        ((0.2, 0, 1.7), True),
        ((0.05, -0.05, 1.85), False),
    ],
    ids=["hanging", "carrying", "held out", "raised", "at the face"],
)
def test_only_a_hand_that_is_held_up_counts_as_shown(palm, counts):
    joints = np.array([(0, -0.17, 2), (0, 0, 2), (0, 0.5, 2), (0.2, 0.2, 1.85), palm])
    (arm,) = arms_of(
        [Skeleton.from_named(1, ["head", "neck", "pelvis", "left_elbow", "left_hand"], joints)]
    )
    assert arm.holds_up(arm.hand) == counts


def test_a_finger_gives_its_direction():
    patch = np.full((96, 96), np.nan, np.float32)
    patch[34:62, 20:62] = 0
    patch[45:51, 62:90] = -np.arange(28) * 0.001
    ahead, wrist = np.array([0, 0, 1.0]), np.array([-0.07, 0, 0])
    np.testing.assert_allclose(
        finger_direction(patch, ahead, wrist, 0.0), (0.96, 0, -0.27), atol=0.1
    )
    np.testing.assert_allclose(
        finger_direction(patch, ahead, wrist, np.pi / 2), (0, 0.96, -0.27), atol=0.1
    )


def test_at_a_high_frame_rate_it_searches_less_and_finds_the_same(demo, demo_results, monkeypatch):
    searches, search = [], HandSegmenter.segment
    monkeypatch.setattr(
        HandSegmenter, "segment", lambda *given: searches.append(1) or search(*given)
    )
    doubled = [replace(m.frame, stamp=m.stamp + late) for m in demo[:140] for late in (0, 1 / 30)]
    results = list(Pipeline().run(Moment(frame.stamp, frame) for frame in doubled))

    def poses(some):
        return [(e.label, e.side, e.track_id, e.released) for one in some for e in one.gestures]

    assert poses(results) == poses(demo_results)
    assert len(searches) < 0.5 * len(doubled)
    assert min(len(one.skeletons) for one in results) == 2


@pytest.mark.parametrize("empty_frames", [120, 122, 124])
def test_an_empty_room_is_searched_less_but_a_newcomer_is_soon_found(
    empty_frames, palm, monkeypatch
):
    searches, search = [], HandSegmenter.segment
    monkeypatch.setattr(
        HandSegmenter, "segment", lambda *given: searches.append(given[1].stamp) or search(*given)
    )
    frames = [replace(palm[0], depth=0 * palm[0].depth)] * empty_frames + [palm[0]] * 20
    moments = [Moment(n / 30, replace(frame, stamp=n / 30)) for n, frame in enumerate(frames)]
    results = list(Pipeline().run(moments))[empty_frames:]
    assert sum(2.1 < stamp < 4 for stamp in searches) < 10
    assert all(one.skeletons and one.hands for one in results[7:])
    assert next(e.label for one in results for e in one.gestures) == "open_palm"


def test_a_hand_keeps_its_id_across_a_gap_but_not_across_the_room():
    ids = HandIds()

    def given(stamp, *places):
        hands = [Hand(np.array([x, 0, 1.0]), 1.0, 0.002) for x in places]
        return [hand.id for hand in ids.given_to(stamp, hands)]

    assert given(0.0, -0.3, 0.3) == [1, 2]
    assert given(0.1, 0.35, -0.25) == [2, 1]
    assert given(0.2, 1.5) == [3]
    assert given(0.5, -0.1) == [1]
    assert given(3.0, -0.1) == [4]
