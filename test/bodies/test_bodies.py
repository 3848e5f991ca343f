from dataclasses import replace
from types import SimpleNamespace as Message

import numpy as np
import pytest
from helpers import CAMERA, demo_truth, performances

from depth_recognition.bodies import outside
from depth_recognition.bodies.crops import body_crop, person_masks
from depth_recognition.bodies.estimation import Estimate
from depth_recognition.bodies.snapping import snap_hands
from depth_recognition.bodies.tracker import BodyTracker, TrackerSettings
from depth_recognition.bodies.tracks import Track, Velocities
from depth_recognition.errors import InputError
from depth_recognition.recordings.opening import open_recording
from depth_recognition.sensing.frames import DepthFrame, Intrinsics
from depth_recognition.sensing.skeleton import JOINT, Skeleton
from depth_recognition.sensing.transforms import UPRIGHT, RigidTransform

ABOVE_THE_WAIST = [0, 1, 2, 4, 5, 7, 12, 13, 15]


def ids(skeletons):
    return sorted(skeleton.track_id for skeleton in skeletons)


def test_the_demos_people_keep_their_ids_postures_and_joints(demo_results):
    errors, people = [], set()
    for result, truth in zip(demo_results[3:], demo_truth()[3:], strict=True):
        if result.stamp > float(performances()[-1]["end"]):  # the visitor then leaves
            break
        assert len(result.skeletons) == 2
        for skeleton in result.skeletons:
            misses = np.linalg.norm(truth - skeleton.joints, axis=2)[:, ABOVE_THE_WAIST]
            errors.append(misses[misses.mean(axis=1).argmin()])
            people.add((int(misses.mean(axis=1).argmin()), skeleton.track_id, skeleton.posture))
    assert [posture for _, _, posture in sorted(people)] == ["standing", "sitting"]
    assert (np.array(errors) < 0.1).mean() > 0.8


@pytest.mark.parametrize(("hidden_for", "same"), [(1.0, True), (3.0, False)])
def test_a_track_survives_only_a_short_occlusion(held, hidden_for, same):
    tracker, frame = BodyTracker(), held["open_palm"][0]
    before = ids(tracker.track(replace(frame, stamp=0.0)))
    assert tracker.track(DepthFrame(np.full_like(frame.depth, 600), frame.intrinsics, 0.1)) == []
    after = ids(tracker.track(replace(frame, stamp=hidden_for)))
    assert len(after) == len(before) == 2
    assert (after == before) if same else not set(after) & set(before)


def test_max_people(held):
    tracker = BodyTracker(TrackerSettings(max_people=1))
    assert [len(tracker.track(frame)) for frame in held["victory"][:4]] == [1] * 4


def test_people_who_take_turns_are_all_reported(held):
    tracker = BodyTracker(TrackerSettings(measured_per_frame=1))
    frames = [replace(frame, stamp=index / 30) for index, frame in enumerate(held["victory"])]
    assert {tuple(ids(tracker.track(frame))) for frame in frames} == {(1, 2)}


@pytest.mark.parametrize("quarter_turns", [1, 2, 3])
def test_gravity_rights_a_rolled_camera(held, quarter_turns):
    frame = held["victory"][3]
    depth = np.rot90(frame.depth, quarter_turns)
    rolled = DepthFrame(
        depth, Intrinsics(575, 575, (depth.shape[1] - 1) / 2, (depth.shape[0] - 1) / 2)
    )
    turn = np.linalg.matrix_power(np.array([[0.0, -1, 0], [1, 0, 0], [0, 0, 1]]), quarter_turns)
    found = BodyTracker().track(rolled, RigidTransform(UPRIGHT.rotation @ turn, np.zeros(3)))
    level = BodyTracker().track(frame)
    assert len(found) == len(level) == 2
    for skeleton in level:
        assert min(np.linalg.norm(turn @ one["head"] - skeleton["head"]) for one in found) < 0.05


def test_smoothing_steadies_a_still_joint_and_keeps_up_with_a_moving_one():
    def follow(path):
        estimates = [
            Estimate(np.tile([x, 0, 2], (20, 1)), np.ones(20), 1.0, np.ones(4)) for x in path
        ]
        track, smoothed = Track(estimates[0], np.zeros(3), 0.0), []
        for index, estimate in enumerate(estimates):
            track.update(estimate, np.zeros(3), index / 30)
            smoothed.append(track.joints[0, 0])
        return np.array(smoothed)

    noise, sweep = np.random.default_rng(0).normal(0, 0.01, 200), np.arange(30) / 30 * 1.5
    assert follow(noise).std() < 0.7 * noise.std()
    assert abs(follow(sweep) - sweep)[5:].max() < 0.01


def test_a_crop_holds_its_person_and_nothing_behind(demo_results):
    result = demo_results[60]
    for skeleton in result.skeletons:
        crop = body_crop(result.frame, skeleton)
        u, v = crop.intrinsics.project(skeleton["head"]).astype(int)
        assert crop.depth[v, u] / 1000 == pytest.approx(skeleton["head"][2], abs=0.2)
        assert crop.depth.max() / 1000 < skeleton.joints[:, 2].max() + 0.2
    nearest = min(result.skeletons, key=lambda one: one["head"][2])
    assert body_crop(result.frame, nearest).depth.max() < result.frame.depth.max() - 500


@pytest.mark.parametrize("foreign", [False, True])
def test_a_mask_is_its_person_without_their_seat(demo_results, foreign):
    """The demo has no wall, so all that is within 2 m is the visitor."""
    result, truth = demo_results[60], demo_truth()[60]
    skeletons = sorted(result.skeletons, key=lambda one: one.trunk[2])
    if foreign:
        skeletons = [Skeleton(1, joints, np.ones(20)) for joints in truth]
    masks, depth = person_masks(result.frame, skeletons), result.frame.depth
    visitor = (depth > 0) & (depth < 2000)
    assert (visitor & (masks == 1)).sum() / (visitor | (masks == 1)).sum() > 0.93
    rows, columns = np.nonzero(masks == 2)
    points = result.frame.intrinsics.unproject(np.c_[columns, rows], depth[masks == 2] / 1000)
    assert len(points) > 5000
    assert (np.linalg.norm(points[:, None] - truth[1], axis=2).min(axis=1) < 0.25).mean() > 0.95


def test_velocity_and_facing_follow_the_demos_visitor(demo_results):
    true = [Skeleton(1, joints[0], np.ones(20)) for joints in demo_truth()]
    speeds, turns = [], []
    for index in range(8, 100):
        found = min(demo_results[index].skeletons, key=lambda one: one.trunk[0])
        way = (true[index].trunk - true[index - 4].trunk) * 15 / 4
        speeds.append((np.linalg.norm(way), np.linalg.norm(found.velocity - way)))
        turns.append(np.degrees(np.arccos(found.facing @ true[index].facing)))
    speed, error = np.array(speeds).T
    assert np.median(error[speed > 0.8]) < 0.15 > np.median(error[speed < 0.1])
    assert np.median(turns) < 20


def test_velocity_leaves_out_the_motion_of_a_located_camera():
    velocities, skeleton = Velocities(), Skeleton(1, np.tile([0.0, 0, 3], (20, 1)), np.ones(20))
    for stamp in np.arange(10) / 30:
        camera = RigidTransform(UPRIGHT.rotation, UPRIGHT.rotation @ [0, 0, 0.5 * stamp])
        (found,) = velocities.added_to([skeleton], stamp, camera)
    assert found.velocity == pytest.approx([0, 0, 0.5])


def markers(body, count):
    return [
        Message(id=100 * body + i, pose=Message(position=Message(x=i, y=body, z=2)))
        for i in range(count)
    ]


def test_azure_joint_orders():
    people = outside.azure_people(Message(markers=markers(1, 32) + markers(7, 26)))
    assert [
        people[1][name][0] for name in ("left_hand", "right_shoulder", "right_foot", "head")
    ] == [8, 12, 25, 26]
    assert [
        people[7][name][0] for name in ("left_wrist", "right_shoulder", "left_hip", "head")
    ] == [7, 9, 12, 20]
    with pytest.raises(InputError, match="5 markers"):
        outside.azure_people(Message(markers=markers(1, 5)))


@pytest.mark.parametrize(("body_format", "wrists"), [(0, [7, 4]), (1, [7, 14]), (2, [16, 17])])
def test_zed_joint_orders(body_format, wrists):
    points = Message(keypoints=[Message(kp=[i, 0, 2]) for i in range(70)])
    bodies = [
        Message(
            label_id=state,
            tracking_state=state,
            skeleton_available=True,
            body_format=body_format,
            skeleton_3d=points,
        )
        for state in (1, 2)
    ]
    people = outside.zed_people(Message(objects=bodies))
    assert list(people) == [1]
    assert [people[1][name][0] for name in ("left_wrist", "right_wrist")] == wrists


def test_an_outside_joint_is_trusted_as_far_as_the_depth_bears_it_out():
    frame = DepthFrame(np.full((480, 640), 2000, np.uint16), CAMERA)
    names = ["head", "left_hand", "right_hand"]
    skeleton = Skeleton.from_named(1, names, np.array([[0, 0, 2.05], [0, 0, 2.6], [0, 0, 1.2]]))
    seen, hidden, in_thin_air = outside.checked_against(frame, skeleton).confidence[
        [JOINT[n] for n in names]
    ]
    assert seen > 0.5 > hidden > in_thin_air


def test_real_people_and_an_empty_room(shared):
    def track(name):
        tracker = BodyTracker()
        return [
            ids(tracker.track(moment.frame)) for moment in open_recording(shared / "scenes" / name)
        ]

    assert track("two_people_realsense.npz") == [[1, 2]] * 20
    assert not any(track("empty_kitchen.npz"))


def test_a_hand_that_falls_short_is_put_on_the_surface_unless_it_is_hidden():
    depth = np.full((120, 160), 2500, np.uint16)
    depth[57:64, 77:84] = 2000
    coarse, joints = (
        DepthFrame(depth, Intrinsics(143, 143, 80, 60)),
        np.tile([0.02, 0, 2.18], (20, 1)),
    )
    assert snap_hands(coarse, joints, np.ones(20))[JOINT["left_hand"]] == pytest.approx(
        [0, 0, 2.03], abs=0.01
    )
    np.testing.assert_array_equal(snap_hands(coarse, joints, np.zeros(20)), joints)


@pytest.mark.parametrize(
    ("arm", "least", "most"), [(0.36, 0.24, 0.33), (1.0, 0.24, 0.33), (0.22, 0.16, 0.2)]
)
def test_a_hand_moves_along_its_arm_but_past_neither_its_end_nor_its_length(arm, least, most):
    depth, joints = np.zeros((120, 160), np.uint16), np.tile([0, 0, 2.03], (20, 1))
    depth[58:63, 80 : 80 + round(arm * 143 / 2)] = 2000
    joints[JOINT["pelvis"], 1], joints[JOINT["left_hand"], 0] = 0.55, 0.2
    snapped = snap_hands(DepthFrame(depth, Intrinsics(143, 143, 80, 60)), joints, np.ones(20))
    assert least < snapped[JOINT["left_hand"], 0] < most
