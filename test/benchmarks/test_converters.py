"""The converters, on tiny made-up files in the sets' original formats."""

import sys

import cv2
import numpy as np
import pytest
from scipy.io import savemat

from benchmarks.convert.__main__ import main
from depth_recognition.recordings.opening import labelled_recordings, open_recording

GAIT_JOINTS = ["Head", "Shoulder-Center", "Spine", "Hip-centro"] + [
    f"{joint}-{side}"
    for joint in ("Shoulder", "Elbow", "Wrist", "Hand", "Hip", "Knee", "Ankle", "Foot")
    for side in ("Right", "Left")
]


@pytest.fixture
def put(tmp_path):
    """Gives the path of an original file, in a folder that exists."""

    def path(name):
        (file := tmp_path / "source" / name).parent.mkdir(parents=True, exist_ok=True)
        return file

    return path


@pytest.fixture
def convert(tmp_path):
    def clips(name):
        main([name, str(tmp_path / "source"), str(tmp_path / "data")])
        return {
            f"{one.label}/{one.path.stem}": list(open_recording(one.path))
            for one in labelled_recordings(tmp_path / "data" / name)
        }

    return clips


def kinect_hand(index, unit):
    """Two mirrored 320x240 frames of one pixel, and joints of which one lies on it."""
    depth, joints = np.zeros((2, 240, 320), np.int32), np.tile([0.0, 0.0, 2.5], (2, 20, 1))
    depth[:, 60, 100] = 2000 // unit
    joints[:, index] = (100 - 160) * 2 / 285.63, (120 - 60) * 2 / 285.63, 2
    return depth, joints


def write_action(put, stem, skeletons=2):
    depth, joints = kinect_hand(11, 5)
    np.r_[2, 320, 240, depth.ravel()].astype("<i4").tofile(put(f"Depth/{stem}_sdepth.bin"))
    joints[:, 19] = 0
    rows = np.c_[joints[:skeletons].reshape(-1, 3), np.ones(20 * skeletons)]
    np.savetxt(put(f"Real3D/{stem}_skeleton3D.txt"), rows)


def assert_the_left_hand_is_on_its_pixel(moment):
    hand = moment.skeletons[0]["left_hand"]
    column, row = np.rint(moment.frame.intrinsics.project(hand)).astype(int)
    assert hand[0] > 0 > hand[1]
    assert moment.frame.depth[row, column] == 2000


def test_msr_actions_are_unmirrored_scaled_and_rid_of_the_broken_clips(put, convert):
    write_action(put, "a10_s02_e03")
    write_action(put, "a01_s01_e01", skeletons=1)
    write_action(put, "a13_s09_e01")
    clips = convert("msr_action3d")
    assert list(clips) == ["hand_clap/s02_3", "high_arm_wave/s01_1"]
    first, second = clips["hand_clap/s02_3"]
    assert_the_left_hand_is_on_its_pixel(first)
    assert np.isnan(first.skeletons[0]["head"]).all()
    assert second.stamp == pytest.approx(1 / 15)
    assert [len(moment.skeletons) for moment in clips["high_arm_wave/s01_1"]] == [1, 0]


def test_utd_actions(put, convert):
    depth, joints = kinect_hand(7, 1)
    savemat(put("Depth/a27_s3_t2_depth.mat"), {"d_depth": depth.transpose(1, 2, 0)})
    savemat(put("Skeleton/a27_s3_t2_skeleton.mat"), {"d_skel": joints.transpose(1, 2, 0)})
    assert_the_left_hand_is_on_its_pixel(convert("utd_mhad")["squat/s03_2"][1])


def save_version_7_3(path, arrays):
    h5py = pytest.importorskip("h5py")
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, array in arrays.items():
            file[name] = array.T if array.size else np.array(array.shape, np.uint64)
            if not array.size:
                file[name].attrs["MATLAB_empty"] = 1
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


@pytest.mark.parametrize("save", [savemat, save_version_7_3])
def test_msr_signs_keep_their_path_and_empty_files_are_passed_over(save, put, convert):
    sign = np.zeros((40, 50, 2), np.uint8)
    sign[10, 20, 0], sign[13, 29, 1] = 133, 135
    save(put("sub_depth_02_06.mat"), {"depth_part": sign})
    save(put("sub_depth_02_07.mat"), {"depth_part": np.zeros((0, 0))})
    ((name, moments),) = convert("msr_gesture3d").items()
    first, second = (np.argwhere(moment.frame.depth)[0] for moment in moments)
    assert (name, (second - first).tolist()) == ("j/s02_3", [3, 9])
    assert [moment.frame.depth.max() for moment in moments] == [1330, 1350]


def test_letters_of_any_size_share_a_canvas_in_frame_order(put, convert):
    for number, size in ((10, (9, 5)), (2, (3, 7))):
        crop = np.full(size, 800 + number, np.uint16)
        cv2.imwrite(str(put(f"dataset5/B/c/depth_2_{number:04}.png")), crop)
    put("dataset5/B/c/color_2_0002.png").write_text("never read")
    frames = [moment.frame for moment in convert("asl_letters")["c/signer-b_1"]]
    assert [frame.depth.max() for frame in frames] == [802, 810]
    for frame in frames:
        middle = np.argwhere(frame.depth).mean(axis=0)
        assert middle.tolist() == [frame.intrinsics.cy, frame.intrinsics.cx]


def test_digits_are_read_by_row_or_by_column(put, convert):
    depth = np.zeros((480, 640), int)
    depth[100, 600] = 750
    np.savetxt(put("P10/G2/1.txt"), depth, "%d", delimiter=",")
    np.savetxt(put("P10/G2/2.txt"), depth.T, "%d")
    clips = convert("ntu_digits")
    assert list(clips) == ["g02/p10_1", "g02/p10_2"]
    for (moment,) in clips.values():
        np.testing.assert_array_equal(moment.frame.depth, depth)


def test_walks_take_their_joints_by_name(put, convert):
    lines = [f"{name};0.5;{index};2" for index, name in enumerate(GAIT_JOINTS)]
    put("Person007/3.txt").write_text("\r\n".join(lines * 2) + "\r\n")
    _, second = convert("kgbd_walks")["p007/walk3_1"]
    assert second.frame is None
    assert second.skeletons[0]["left_shoulder"].tolist() == [-0.5, -5, 2]
    assert second.skeletons[0]["pelvis"].tolist() == [-0.5, -3, 2]


BIN, JOINTS = "a01_s01_e01_sdepth.bin", "a01_s01_e01_skeleton3D.txt"
PIXEL, POSE = np.array([1, 1, 1, 500], "<i4").tobytes(), b"0 0 2 1\n" * 20
EIGHT_BITS = cv2.imencode(".png", np.ones((4, 4), np.uint8))[1].tobytes()


@pytest.mark.parametrize(
    ("name", "files", "cause"),
    [
        ("ntu_digits", {}, "is not a folder"),
        ("ntu_digits", {"readme.txt": b""}, "no file named like P1/G1/1.txt"),
        ("ntu_digits", {"P1/G1/1.txt": b"1 2 3"}, "1.txt is not a table of 640x480"),
        ("ntu_digits", {"P1/G1/1.txt": b"", "old/P1/G1/1.txt": b""}, "give one copy"),
        ("msr_action3d", {BIN: PIXEL}, "no file named like a01_s01_e01_skeleton3D.txt"),
        ("msr_action3d", {BIN: PIXEL, "a02" + JOINTS[3:]: POSE}, "has no skeleton file"),
        ("msr_action3d", {BIN: PIXEL[:-4], JOINTS: POSE}, "bin is not a file of depth frames"),
        ("msr_action3d", {BIN: PIXEL[:-4] + b"\xff" * 4, JOINTS: POSE}, "values run from -1"),
        ("msr_action3d", {BIN: PIXEL, JOINTS: POSE[8:]}, "not a table of 20 joints"),
        ("msr_gesture3d", {"sub_depth_01_01.mat": b""}, "not a MATLAB file"),
        ("msr_gesture3d", {"sub_depth_01_01.mat": b"text" * 50}, "not a MATLAB file"),
        ("msr_gesture3d", {"sub_depth_01_37.mat": b""}, "none of the set's 12 labels"),
        ("msr_gesture3d", {"sub_depth_01_01.mat": b"M" * 124 + b"\x00\x02IM"}, "install h5py"),
        ("asl_letters", {"A/a/depth_0_0002.png": EIGHT_BITS}, "not a 16-bit depth image"),
        ("kgbd_walks", {"Person001/1.txt": b"Head;0;0\n"}, "not a list of 20 named joints"),
        ("kgbd_walks", {"Person001/1.txt": b"Head;0;0;2\n" * 20}, "has no left_ankle"),
    ],
)
def test_bad_input_gets_one_clear_line(name, files, cause, put, convert, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "h5py", None)
    for file, content in files.items():
        put(file).write_bytes(content)
    with pytest.raises(SystemExit, match="1"):
        convert(name)
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
