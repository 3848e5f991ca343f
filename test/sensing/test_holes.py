"""Missing pixels erase nobody, and no surface is invented for them."""

from dataclasses import replace

import numpy as np
import pytest
from depth_forms import halved
from hypothesis import given, strategies as st

from depth_recognition.pipeline import Pipeline
from depth_recognition.recordings.recording import Moment
from depth_recognition.sensing.frames import NO_RETURN, DepthFrame
from depth_recognition.sensing.optics import without_pinholes
from simulation.flaws import Flaws, blotches


def seen_in(frames):
    results = list(Pipeline().run(Moment(frame.stamp, frame) for frame in frames))
    events = [one.label for result in results for one in result.gestures if not one.released]
    return [len(result.skeletons) for result in results if not result.closing], events


@pytest.mark.parametrize(
    "flaws", [Flaws(speckle=0.33), Flaws(registration=1.1), Flaws(registration=2)], ids=str
)
def test_pinholes_change_neither_people_nor_events(held, flaws):
    rng = np.random.default_rng(0)
    frames = [replace(one, depth=flaws.spoil(one.depth, 1, rng)) for one in held["victory"]]
    assert seen_in(frames) == ([2] * len(frames), ["victory"])


def test_someone_in_a_dark_jacket_is_found(demo_results):
    rng, frames = np.random.default_rng(0), []
    for result in demo_results[45:60]:
        depth, wearer = result.frame.depth, min(result.skeletons, key=lambda one: one.trunk[2])
        collar = result.frame.intrinsics.project(wearer["neck"])[1]
        jacket = result.masks == result.skeletons.index(wearer) + 1
        jacket &= np.arange(len(depth))[:, None] > collar
        lost = jacket & (blotches(depth.shape, 12, rng) < 0.7)
        frames.append(halved(replace(result.frame, depth=depth * ~lost)))
    assert seen_in(frames)[0] == [2] * len(frames)


def test_a_hand_that_is_one_large_hole_gives_no_gesture(held, palm):
    rng, (frame, skeleton) = np.random.default_rng(0), palm
    hand = min(skeleton["left_hand"], skeleton["right_hand"], key=lambda point: point[1])
    lost = (frame.depth > 0) & (frame.depth < 1000 * (hand[2] + 0.08))
    frames = [
        replace(one, depth=Flaws(speckle=0.3).spoil(one.depth * ~lost, 1, rng))
        for one in held["open_palm"]
    ]
    assert seen_in(frames)[1] == []


@given(st.integers(0, 1000), st.floats(0.15, 0.5), st.sampled_from([0, NO_RETURN]))
def test_only_pinholes_are_filled_and_only_with_depths_that_were_seen(held, seed, share, blank):
    rng = np.random.default_rng(seed)
    depth = rng.choice(np.array([1000, 3000], np.uint16), (60, 80))
    depth[rng.random(depth.shape) < share] = depth[20:30, 30:45] = blank
    filled = without_pinholes(DepthFrame(depth, held["victory"][0].intrinsics)).depth
    assert set(np.unique(filled)) == {0, 1000, 3000}
    assert (filled == depth)[depth != blank].all()
    assert not filled[20:30, 30:45].any()
    assert (filled[:18] > 0).mean() > 0.9


def test_a_sound_frame_is_left_as_it_is(demo):
    assert all(without_pinholes(one.frame) is one.frame for one in demo[::10])
