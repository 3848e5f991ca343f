import math

import numpy as np
import pytest
from hypothesis import given, strategies as st

from depth_recognition.bodies.tracker import BodyTracker
from depth_recognition.sensing.floor import find_floor
from depth_recognition.sensing.frames import COARSE_FOCAL, DepthFrame
from depth_recognition.sensing.transforms import RigidTransform
from simulation import props
from simulation.geometry import Z, vec
from simulation.render import Camera, render
from simulation.sensors import Sensor

FLOOR, WALL = props.box((0, 0, -0.05), (40, 40, 0.1)), props.box((0, 5, 2), (40, 0.1, 9))


def view(meshes, height, pitch, roll=0.0):
    forward = vec(0, math.cos(pitch), -math.sin(pitch))
    camera = Camera.looking(Z * height, forward, roll, COARSE_FOCAL, (160, 120))
    exact = render(meshes, camera)[0]
    depth = Sensor("structured_light").measure(exact, COARSE_FOCAL, np.random.default_rng(0))
    return DepthFrame(depth, camera.intrinsics), camera


@given(st.floats(0.6, 2.2), st.floats(0.35, 0.8), st.floats(-0.3, 0.3))
def test_the_floor_is_found_and_not_the_table_on_it(height, pitch, roll):
    table = props.box((0.8, 1.5, 0.15), (0.9, 0.9, 0.3))
    floor = find_floor(view([FLOOR, WALL, table], height, pitch, roll)[0])
    assert floor.height == pytest.approx(height, abs=0.03)
    assert (floor.pitch, -floor.roll) == pytest.approx((pitch, roll), abs=math.radians(1.5))


def test_a_wall_is_no_floor_but_a_fixed_frame_tells_where_it_is():
    frame, camera = view([FLOOR, WALL], 1.5, -0.3)
    alone, located = BodyTracker(), BodyTracker()
    alone.track(frame)
    located.track(frame, RigidTransform(camera.axes, camera.position))
    assert alone.floor is None
    assert (located.floor.height, located.floor.pitch) == pytest.approx((1.5, -0.3))


def test_a_floor_that_was_seen_overrules_the_fixed_frames_zero():
    tracker = BodyTracker()
    for pitch in (0.5, -0.3):
        frame, camera = view([FLOOR, WALL], 1.2, pitch)
        stamped = DepthFrame(frame.depth, frame.intrinsics, 1 - pitch)
        tracker.track(stamped, RigidTransform(camera.axes, camera.position - 0.2 * Z))
        assert tracker.floor.height == pytest.approx(1.2, abs=0.03)
