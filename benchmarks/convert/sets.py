"""Each set's file names, labels, units and joint order."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from benchmarks.convert import formats
from benchmarks.convert.takes import Take, on_one_canvas, optical, trimmed
from depth_recognition.errors import InputError
from depth_recognition.sensing.frames import Intrinsics
from depth_recognition.sensing.skeleton import JOINT_NAMES, SIDES

# Inferred from the sizes of people and hands; neither set documents its unit.
_MSR_ACTION_UNIT, _MSR_GESTURE_UNIT = 5, 10
_UNMIRRORED_QVGA = Intrinsics(285.63, 285.63, 159, 120)


def _both(*joints: str) -> list[str]:
    return [f"{side}_{joint}" for joint in joints for side in SIDES]


def _limbs(*joints: str) -> list[str]:
    return [f"{side}_{joint}" for side in SIDES for joint in joints]


_MSR_ACTIONS = (
    *("high_arm_wave", "horizontal_arm_wave", "hammer", "hand_catch", "forward_punch"),
    *("high_throw", "draw_x", "draw_tick", "draw_circle", "hand_clap", "two_hand_wave"),
    *("side_boxing", "bend", "forward_kick", "side_kick", "jogging", "tennis_swing"),
    *("tennis_serve", "golf_swing", "pick_up_and_throw"),
)
_MSR_JOINTS = (
    *(*_both("shoulder"), "neck", "spine", *_both("hip"), "pelvis"),
    *(*_both("elbow", "wrist", "hand", "knee", "ankle", "foot"), "head"),
)
# The usual 557 clips leave these out, as (action, subject, take), for their broken skeletons.
_MSR_BROKEN = {
    *((2, 3, 2), (4, 3, 1), (7, 4, 1), (13, 9, 1), (13, 9, 2), (13, 9, 3), (14, 3, 1)),
    *((20, 7, 1), (20, 7, 3), (20, 10, 3)),
}
_MSR_SIGNS = (
    *("z", "j", "where", "store", "pig", "past", "hungry", "green", "finish", "blue"),
    *("bathroom", "milk"),
)
_UTD_ACTIONS = (
    *("swipe_left", "swipe_right", "wave", "clap", "throw", "arm_cross", "basketball_shoot"),
    *("draw_x", "circle_cw", "circle_ccw", "triangle", "bowling", "boxing", "baseball_swing"),
    *("tennis_swing", "arm_curl", "tennis_serve", "push", "knock", "catch", "pick_up_and_throw"),
    *("jog", "walk", "sit_to_stand", "stand_to_sit", "lunge", "squat"),
)
_UTD_JOINTS = (
    *("head", "neck", "spine", "pelvis", *_limbs("shoulder", "elbow", "wrist", "hand")),
    *_limbs("hip", "knee", "ankle", "foot"),
)
_GAIT_TRUNK = {"shoulder-center": "neck", "hip-centro": "pelvis"}


def msr_action3d(source: Path) -> Iterator[Take]:
    stem, example = r"a(\d+)_s(\d+)_e(\d+)_", "a01_s01_e01_"
    clips = formats.find(source, stem + r"sdepth\.bin", example + "sdepth.bin")
    skeletons = formats.find(source, stem + r"skeleton3d\.txt", example + "skeleton3D.txt")
    for key, path in clips.items():
        if key not in _MSR_BROKEN:
            action, subject, number = key
            depth = formats.depth_bin(path, _MSR_ACTION_UNIT)[..., ::-1]
            joints = optical(formats.joints_text(_joints_of(path, key, skeletons)), len(depth))
            name = _label(_MSR_ACTIONS, action, path), f"s{subject:02}", number
            yield Take(*name, 15, depth, _UNMIRRORED_QVGA, joints, _MSR_JOINTS)


def msr_gesture3d(source: Path) -> Iterator[Take]:
    clips = formats.find(source, r"sub_depth_(\d+)_(\d+)\.mat", "sub_depth_01_01.mat")
    for (subject, index), path in clips.items():
        sign, number = divmod(index - 1, 3)
        label = _label(_MSR_SIGNS, sign + 1, path)
        if (depth := formats.depth_mat(path, "depth_part", _MSR_GESTURE_UNIT)).any():
            yield Take(label, f"s{subject:02}", number + 1, 10, on_one_canvas([*trimmed(depth)]))


def asl_letters(source: Path) -> Iterator[Take]:
    frames = formats.find(source, r"([a-z])/([a-z])/depth_\d+_(\d+)\.png", "A/a/depth_0_0002.png")
    for (signer, letter), keys in groupby(frames, lambda key: key[:2]):
        crops = [formats.depth_png(frames[key]) for key in keys]
        yield Take(letter, f"signer-{signer}", 1, 30, on_one_canvas(crops))


def ntu_digits(source: Path) -> Iterator[Take]:
    stills = formats.find(source, r"p(\d+)/g(\d+)/(\d+)\.txt", "P1/G1/1.txt")
    for (person, gesture, number), path in stills.items():
        depth = formats.depth_text(path, 480, 640)[None]
        yield Take(f"g{gesture:02}", f"p{person:02}", number, 1, depth)


def utd_mhad(source: Path) -> Iterator[Take]:
    stem, example = r"a(\d+)_s(\d+)_t(\d+)_", "a1_s1_t1_"
    clips = formats.find(source, stem + r"depth\.mat", example + "depth.mat")
    skeletons = formats.find(source, stem + r"skeleton\.mat", example + "skeleton.mat")
    for key, path in clips.items():
        action, subject, number = key
        if (depth := formats.depth_mat(path, "d_depth")[..., ::-1]).any():
            joints = formats.joints_mat(_joints_of(path, key, skeletons), "d_skel")
            name = _label(_UTD_ACTIONS, action, path), f"s{subject:02}", number
            yield Take(*name, 30, depth, _UNMIRRORED_QVGA, optical(joints, len(depth)), _UTD_JOINTS)


def kgbd_walks(source: Path) -> Iterator[Take]:
    walks = formats.find(source, r"person(\d+)/(\d+)\.txt", "Person001/1.txt")
    for (person, walk), path in walks.items():
        theirs, joints = formats.named_joints_text(path)
        names = [
            _GAIT_TRUNK.get(name, "_".join(reversed(name.split("-"))))
            for name in map(str.lower, theirs)
        ]
        if missing := set(JOINT_NAMES) - set(names):
            raise InputError(f"{path} has no {min(missing)} among its joints; check the set")
        yield Take(f"p{person:03}", f"walk{walk}", 1, 30, joints=optical(joints), joint_names=names)


def _label(labels: Sequence[str], number: int, path: Path) -> str:
    if not 1 <= number <= len(labels):
        raise InputError(f"{path} is of none of the set's {len(labels)} labels; check the set")
    return labels[number - 1]


def _joints_of(depth: Path, key: tuple, skeletons: dict[tuple, Path]) -> Path:
    if key not in skeletons:
        raise InputError(f"{depth} has no skeleton file; unpack the skeletons beside the depth")
    return skeletons[key]


SETS: dict[str, Callable[[Path], Iterator[Take]]] = {
    convert.__name__: convert
    for convert in (msr_action3d, msr_gesture3d, asl_letters, ntu_digits, utd_mhad, kgbd_walks)
}
