import subprocess
import sys

import numpy as np
import pytest
from helpers import ROOT

from depth_recognition.recordings.opening import open_recording
from simulation import props
from simulation.flaws import Flaws
from simulation.geometry import Y, Z
from simulation.render import FAR, Camera, render
from simulation.sensors import SENSORS, Sensor

CAMERA = Camera.looking(Z, Y, 0, 300, (320, 240))


def test_a_box_and_a_floor_that_passes_the_camera_render_exactly():
    depth, _, _ = render(
        [props.box((0, 2.5, 1), (1, 1, 0.5)), props.box((0, 0, -0.5), (40, 40, 1))], CAMERA
    )
    assert np.isclose(depth[:170], 2).sum() == pytest.approx(150 * 75, rel=0.02)
    assert depth[239, 0] == pytest.approx(300 / 119.5)
    assert depth[0, 0] == FAR


@pytest.mark.parametrize("kind", SENSORS)
def test_sensors_are_seeded_unbiased_and_noisier_far_away(kind):
    def measure(distance):
        wall = distance + np.tile(np.linspace(-0.1, 0.1, 320, dtype=np.float32), (240, 1))
        seen = Sensor(kind).measure(wall, SENSORS[kind][0], np.random.default_rng(0))
        return (seen / 1000 - wall)[seen > 0]

    np.testing.assert_array_equal(measure(1), measure(1))
    assert abs(measure(1).mean()) < 0.003
    assert 0 < 1.5 * measure(1).std() < measure(4).std()


def test_a_projector_casts_a_shadow_as_wide_as_the_disparity():
    depth = np.full((60, 320), 3, np.float32)
    depth[:, 150:200] = 1
    seen = Sensor("structured_light").measure(depth, 575, np.random.default_rng(0))
    assert np.median((seen[:, 200:] == 0).sum(axis=1)) == pytest.approx(
        0.075 * 575 * (1 - 1 / 3), abs=4
    )


def test_a_story_is_the_same_as_a_clip_and_as_a_bag(tmp_path):
    pytest.importorskip("anny", reason="simulated people need simulation/requirements.txt")
    for name in ("clip.npz", "bag"):
        line = [
            sys.executable,
            "-m",
            "simulation.record",
            "pose",
            tmp_path / name,
            "--fps",
            "2",
            "--seed",
            "3",
        ]
        subprocess.run(line, cwd=ROOT, check=True)
    clip, bag = (
        [m.frame.depth for m in open_recording(tmp_path / name)] for name in ("clip.npz", "bag")
    )
    np.testing.assert_array_equal(clip, bag)
    assert np.load(tmp_path / "clip.npz")["true_joints"].shape == (len(clip), 1, 20, 3)


def test_dark_cloth_loses_its_share_of_the_depth():
    wall, darkness = np.full((240, 320), 2, np.float32), np.zeros((240, 320), np.float32)
    darkness[:, :160] = 0.7
    seen = Sensor("stereo").measure(wall, 425, np.random.default_rng(0), darkness) > 0
    assert (seen[:, :160].mean(), seen[:, 160:].mean()) == pytest.approx((0.3, 1), abs=0.1)


def test_drivers_filters():
    rng, depth = np.random.default_rng(0), np.full((40, 60), 2000, np.uint16)
    noisy = (depth + rng.normal(0, 10, depth.shape)).astype(np.uint16)
    for flaws in (Flaws(median=9), Flaws(spatial=3)):
        assert flaws.spoil(noisy, 1, rng).std() < noisy.std() / 2
    assert Flaws(temporal=0.6).after(depth, noisy).std() == pytest.approx(4, rel=0.1)
    depth[:, :10], depth[:, 10:30] = 1000, 0
    assert (Flaws(hole_filling=True).spoil(depth, 1, rng)[:, :30] == 1000).all()
