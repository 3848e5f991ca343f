import shutil

import cv2
import numpy as np
import pytest
from helpers import CAMERA, image, write_bag

from depth_recognition.errors import InputError
from depth_recognition.recordings.clips import write_clip
from depth_recognition.recordings.opening import labelled_recordings, open_recording
from depth_recognition.recordings.recording import ReadSettings
from depth_recognition.sensing.frames import DepthFrame

DEPTHS = np.random.default_rng(0).integers(0, 5000, (12, 30, 40), np.uint16)
IMAGES = [image(depth, "16UC1") for depth in DEPTHS]
COLOUR = [image(np.zeros((30, 40, 3), np.uint8), "rgb8")]
TOPICS = {"/a/camera_info": IMAGES[:1], "/a/depth": IMAGES, "/b/colour": COLOUR}
GIVEN = "575,575,319.5,239.5"


def make(kind, path):
    if kind == "clip":
        write_clip(path, [DepthFrame(depth, CAMERA, index) for index, depth in enumerate(DEPTHS)])
    elif kind == "pngs":
        path.mkdir()
        for index, depth in enumerate(DEPTHS):
            cv2.imwrite(str(path / f"frame {index}.PNG"), depth)
        (path / "._frame 0.PNG").write_text("resource fork")
    elif kind.startswith("lone"):
        shutil.move(next(write_bag(path.with_name("bag"), TOPICS, kind[5:]).glob("bag*")), path)
    else:
        write_bag(path, TOPICS, kind)
    return path


def read(path, **settings):
    return list(open_recording(path, ReadSettings(**settings)))


@pytest.mark.parametrize(
    "kind", ["clip", "pngs", "ros1", "mcap", "sqlite3", "lone mcap", "lone sqlite3"]
)
def test_every_kind_is_known_by_content_and_gives_the_same_frames(kind, tmp_path):
    path, extra = (
        make(kind, tmp_path / "no ending"),
        {"intrinsics": GIVEN, "fps": 1} if kind == "pngs" else {},
    )
    moments = read(path, **extra)
    np.testing.assert_array_equal([moment.frame.depth for moment in moments], DEPTHS)
    assert {moment.frame.intrinsics for moment in moments} == {CAMERA}
    assert [m.stamp - moments[0].stamp for m in read(path, start=2, end=4, **extra)] == [2, 3, 4]


@pytest.mark.parametrize("kind", ["clip", "ros1", "lone sqlite3"])
@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
def test_a_truncated_file_is_reported(kind, share, tmp_path):
    path = make(kind, tmp_path / "cut")
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    with pytest.raises(InputError, match="damaged"):
        read(path)


def test_several_depth_topics_need_a_choice(tmp_path):
    bag = write_bag(tmp_path / "bag", TOPICS | {"/c/depth": IMAGES[:2]})
    with pytest.raises(InputError, match="one of /a/depth, /c/depth"):
        read(bag)
    assert len(read(bag, depth_topic="a/depth")) == 12
    with pytest.raises(InputError, match="no intrinsics"):  # the other camera's are not borrowed
        read(bag, depth_topic="/c/depth")
    assert len(read(bag, depth_topic="/c/depth", intrinsics=GIVEN)) == 2


def test_joints_are_read_by_name(tmp_path):
    joints = [[[1, 2, 3], [4, 5, 6], [7, 8, 9]], np.full((3, 3), np.nan)]
    np.savez(
        tmp_path / "walk", stamps=[0, 1], joints=joints, joint_names=["right_hand", "tail", "head"]
    )
    first, second = read(tmp_path / "walk.npz")
    assert first.skeletons[0]["head"].tolist() == [7, 8, 9]
    assert (first.frame, first.skeletons[0].confidence.sum(), second.skeletons) == (None, 2, [])


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"depth": DEPTHS}, "needs stamps"),
        ({"stamps": range(12), "depth": DEPTHS}, "no intrinsics"),
        (
            {"stamps": range(12), "depth": DEPTHS / 1000, "intrinsics": [500, 500, 1, 1]},
            "uint16 millimetres",
        ),
        ({"stamps": [np.nan] * 12, "depth": DEPTHS}, "stamps"),
        ({"stamps": np.array([print]), "depth": DEPTHS}, "not a clip"),
    ],
)
def test_bad_clips(arrays, cause, tmp_path):
    np.savez(tmp_path / "bad", **arrays)
    with pytest.raises(InputError, match=cause):
        read(tmp_path / "bad.npz")


def test_labels_and_groups_come_from_names(data):
    found = [(one.label, one.group) for one in labelled_recordings(data)]
    assert found == [
        ("007", "early"),
        ("007", "late"),
        ("paz y más", "early"),
        ("paz y más", "late"),
    ]


def test_bags_as_drivers_wrote_them(shared):
    same = [
        read(path, intrinsics=GIVEN)[0].frame.depth for path in sorted(shared.glob("bags/ctu*"))
    ]
    assert [(depth == same[0]).mean() > 0.99 for depth in same] == [True] * 3
    for name, focal in (("tue", 537), ("d435", 390)):
        assert round(read(next(shared.glob(f"bags/{name}*")))[0].frame.intrinsics.fx) == focal
