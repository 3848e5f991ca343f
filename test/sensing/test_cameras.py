"""Presets, lenses, mirrors and mounts, without ROS."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from drivers import DRIVERS
from helpers import CAMERA, image, write_bag

from depth_recognition.bodies.crops import bodies_in
from depth_recognition.errors import InputError
from depth_recognition.identity.model import IdentityModel
from depth_recognition.pipeline import Perception, Pipeline
from depth_recognition.recordings.clips import write_clip
from depth_recognition.recordings.opening import open_recording
from depth_recognition.recordings.recording import Moment, ReadSettings
from depth_recognition.sensing.cameras import PRESETS, CameraSettings, depth_topics
from depth_recognition.sensing.frames import DepthFrame, Intrinsics
from depth_recognition.sensing.optics import Lens

COLOUR = (
    "kinect/image_raw",
    "rgb/image_raw",
    "color/image_raw",
    "rect/image",
    "to_depth/image_raw",
)


def info(camera=CAMERA, size=(640, 480), terms=(), model="plumb_bob", roi=(0, 0, 0, 0)):
    box = SimpleNamespace(
        **dict(zip(("x_offset", "y_offset", "width", "height"), roi, strict=True))
    )
    return SimpleNamespace(
        k=camera.matrix.ravel(),
        d=terms,
        p=np.zeros(12),
        width=size[0],
        height=size[1],
        distortion_model=model,
        roi=box,
    )


@pytest.mark.parametrize("name", PRESETS)
def test_a_drivers_depth_is_found_among_its_topics(name):
    depth, images = DRIVERS[name].depth, [DRIVERS[name].depth, *DRIVERS[name].others, "/image_raw"]
    topics = {
        one + ending: "" if one.endswith(COLOUR) or one == "/image_raw" else "16UC1"
        for one in images
        for ending in ("", "/compressed", "/compressedDepth", "/zstd")
    }
    assert depth_topics(topics, True) == CameraSettings(name).own_topics(topics) == [depth]
    assert len(depth_topics(topics | {"/rear/depth": "32FC1", "/rear/points": "points"})) == 2
    del topics[depth]
    assert depth_topics(topics) == [f"{depth}/compressedDepth"]


@pytest.mark.parametrize(
    ("encodings", "found"),
    [
        ({"/oakd/rgb/preview/depth": "32FC1", "/oakd/rgb/preview/image_raw": ""}, 0),
        ({"/tof/range": "16UC1", "/tof/amplitude": "16UC1", "/depth_cam/colour": ""}, 0),
        ({"/camera/depth_raw/image": "16UC1", "/camera/depth/image": "32FC1"}, 0),
        ({"/camera/points": "points", "/camera/ir/image": "16UC1"}, 0),
        ({"/usb/image_raw/compressedDepth": "", "/grey/image_raw": "mono16"}, None),
    ],
)
def test_depth_is_told_by_its_encoding(encodings, found):
    assert depth_topics(encodings, certain=True) == ([] if found is None else [*encodings][:1])


@pytest.mark.parametrize("name", PRESETS)
def test_a_bag_from_each_driver_gives_the_true_scene(name, palm, tmp_path):
    habits, (frame, _) = DRIVERS[name], palm
    images = [image(habits.pixels(frame), habits.encoding)]
    topics = {
        habits.depth: images,
        f"{habits.depth.rpartition('/')[0]}/camera_info": images,
        "/rear/depth": images,
    }
    bag = write_bag(tmp_path / "bag", topics, camera=habits.intrinsics, terms=habits.terms)
    (seen,) = [moment.frame for moment in open_recording(bag, ReadSettings(camera=name))]
    rays = seen.intrinsics.unproject(np.argwhere(seen.depth)[:, ::-1], seen.depth[seen.depth > 0])
    across, down = frame.intrinsics.project(rays).round().astype(int).clip(0, (639, 479)).T
    assert (
        abs(frame.depth[down, across].astype(int) - seen.depth[seen.depth > 0]) < 30
    ).mean() > 0.93


def test_camera_info_is_fitted_to_a_decimated_or_cropped_image():
    assert Lens.of(info(), 320, 240).intrinsics == Intrinsics(287.5, 287.5, 159.5, 119.5)
    assert Lens.of(info(roi=(100, 20, 300, 300)), 300, 300).intrinsics == Intrinsics(
        575, 575, 219.5, 219.5
    )
    with pytest.raises(InputError, match="640x480 but the depth is 640x360"):
        Lens.of(info(), 640, 360)
    with pytest.raises(InputError, match="calibrate"):
        Lens.of(info(SimpleNamespace(matrix=np.zeros(9))), 640, 480)
    with pytest.raises(InputError, match="fits no model"):
        Lens.of(info(terms=(0.1, np.nan, 0, 0)), 640, 480)


@pytest.mark.parametrize(
    ("terms", "model"),
    [
        ((-0.3, 0.05, 0, 0, 0), "plumb_bob"),
        ((-0.6, 0, 0, 0), "plumb_bob"),
        ((0.1, 0, 0, 0), "equidistant"),
    ],
)
def test_a_point_appears_once_and_in_its_true_place(terms, model):
    lens, point = Lens.of(info(terms=terms, model=model), 640, 480), np.array([[0.8, 0.5, 2.0]])
    (x, y), depth = lens.project(point)[0].round().astype(int), np.zeros((480, 640), np.uint16)
    depth[y - 2 : y + 3, x - 2 : x + 3] = 2000
    frame = lens.frame(depth)
    assert (
        abs(
            frame.intrinsics.unproject(
                np.argwhere(frame.depth)[:, ::-1], frame.depth[frame.depth > 0] / 1000
            )
            - point
        ).max()
        < 0.03
    )


@pytest.mark.parametrize(("turns", "mirrored"), [(0, True), (1, False), (2, False), (3, True)])
def test_a_mirrored_or_rolled_camera_sees_the_same_gesture(turns, mirrored, held, tmp_path):
    frames = []
    for frame in held["thumb_up"]:
        depth = np.rot90(frame.depth, turns)[:, :: -1 if mirrored else 1]
        camera = replace(frame.intrinsics, cx=(depth.shape[1] - 1) / 2, cy=(depth.shape[0] - 1) / 2)
        frames.append(DepthFrame(depth, camera, frame.stamp))
    write_clip(tmp_path / "clip", frames)
    recording = open_recording(tmp_path / "clip", ReadSettings(mirrored=mirrored, roll=90 * turns))
    events = [event for result in Pipeline().run(recording) for event in result.gestures]
    assert [(one.label, one.side, one.track_id > 0) for one in events] == [
        ("thumb_up", "left", True)
    ] * 2


def test_a_rolled_body_is_set_upright_for_its_face(palm):
    level, model = palm[0], IdentityModel.shipped()
    rolled = DepthFrame(np.rot90(level.depth), Intrinsics(575, 575, 239.5, 319.5), roll=-np.pi / 2)
    bodies = [
        min(
            bodies_in(frame, Perception().skeletons(Moment(0, frame))),
            key=lambda one: one.skeleton.trunk[2],
        ).upright()
        for frame in (level, rolled)
    ]
    assert np.median(abs(bodies[0].skeleton.joints - bodies[1].skeleton.joints)) < 0.02
    assert all(model.face_of(body) for body in bodies)


def test_an_unknown_preset_lists_the_others():
    assert CameraSettings("Azure Kinect").camera == "azure_kinect"
    with pytest.raises(InputError, match=r"kinect_v1.*zed"):
        CameraSettings("webcam")
