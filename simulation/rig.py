"""A pose, and the mesh and joints of a person who takes it.

Limbs are described for the left side, with x outwards; the right side is its mirror image.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field, fields, is_dataclass
from functools import cache
from typing import Any

import numpy as np
from numba import njit

from depth_recognition.sensing.skeleton import JOINT_NAMES
from simulation.geometry import X, Y, Z, angle_about, basis, cross, rotation, square_to, swing, unit
from simulation.people import Person, template

_MIRROR = np.array([-1.0, 1.0, 1.0])
_WRIST_BEND, _FOREARM_TWIST = math.radians(80), math.radians(125)


def _zero() -> np.ndarray:
    return np.zeros(3)


@dataclass
class Fingers:
    """`thumb` is the direction of each of its bones, as (along, thumbwards, out of the palm).

    `bends` is (4, 3) radians, index finger first: spread, knuckle, middle joint.
    """

    thumb: np.ndarray
    bends: np.ndarray


@dataclass
class Limb:
    """The wrist or ankle in limb lengths from the shoulder or hip, and where the bend points."""

    reach: np.ndarray
    bend: np.ndarray


@dataclass
class Arm(Limb):
    """In the chest's frame. `aim` and `palm` pull the hand from neutral, harder when longer."""

    fingers: Fingers
    aim: np.ndarray = field(default_factory=_zero)
    palm: np.ndarray = field(default_factory=_zero)


@dataclass
class Pose:
    """`tilt`, `spine` and `head` are rotation vectors; legs are in the pelvis's frame."""

    arms: list[Arm]
    legs: list[Limb]
    posture: str = "standing"
    tilt: np.ndarray = field(default_factory=_zero)
    spine: np.ndarray = field(default_factory=_zero)
    head: np.ndarray = field(default_factory=_zero)


@dataclass(frozen=True, eq=False)
class Posed:
    """`hands` is (2, 21, 3): the wrist, then four points along each finger, thumb first."""

    vertices: np.ndarray
    joints: np.ndarray
    hands: np.ndarray
    chest: np.ndarray  # its rotation


def blend(start: Any, end: Any, share: float) -> Any:
    """A pose, or any part of one, `share` of the way from `start` to `end`."""
    if is_dataclass(start):
        names = [part.name for part in fields(start)]
        kind: Any = type(start)
        return kind(*(blend(getattr(start, name), getattr(end, name), share) for name in names))
    if isinstance(start, list):
        return [blend(a, b, share) for a, b in zip(start, end, strict=True)]
    if isinstance(start, str):
        return start if share < 0.5 else end
    return start + (end - start) * share


def chest_rotation(pose: Pose) -> np.ndarray:
    return rotation(pose.tilt) @ rotation(pose.spine)


def take_pose(person: Person, pose: Pose) -> Posed:
    """The posed person in body axes, with the pelvis over the origin and the lowest point at 0."""
    mesh = template()
    pelvis, chest = rotation(pose.tilt), chest_rotation(pose)
    turns = {"root": pelvis}
    for step in range(1, 6):
        turns[f"spine0{6 - step}"] = pelvis @ rotation(pose.spine * step / 5)
    turns["neck01"] = chest @ rotation(pose.head / 2)
    turns["head"] = chest @ rotation(pose.head)
    for side, arm, leg in zip("LR", pose.arms, pose.legs, strict=True):
        flip = _MIRROR if side == "R" else np.ones(3)
        rest = {n[:-2]: person.heads[i] * flip for n, i in mesh.bone.items() if n[-1] == side}
        rest |= {n[:-4] + "-4": tip * flip for n, tip in person.tips.items() if n[-1] == side}
        conjugate = np.outer(flip, flip)
        for parent, limb in ((chest, _arm(rest, arm)), (pelvis, _leg(rest, leg))):
            turns |= {f"{name}.{side}": parent @ (turn * conjugate) for name, turn in limb.items()}
    rotations, given = np.empty((len(mesh.bone), 3, 3)), np.zeros(len(mesh.bone), bool)
    for name, turn in turns.items():
        rotations[mesh.bone[name]], given[mesh.bone[name]] = turn, True
    heads = _chain(person.heads, mesh.parents, rotations, given)
    vertices = _skin(person.vertices, person.heads, heads, rotations, mesh.influences, mesh.weights)
    ground = vertices[:, 2].min()
    if pose.posture == "lying":  # a stray limb sinks into the ground, and does not lift the trunk
        ground = max(ground, heads[mesh.bone["root"], 2] - 0.11 * person.height)
    lift = Z * -ground
    heads += lift

    def moved(bone: str, point: np.ndarray) -> np.ndarray:
        index = mesh.bone[bone]
        return heads[index] + rotations[index] @ (point - person.heads[index])

    at = dict(zip(mesh.bone, heads, strict=True))
    hands = np.empty((2, 21, 3))
    for hand, side in zip(hands, "LR", strict=True):
        hand[0] = at[f"wrist.{side}"]
        for finger in range(1, 6):
            bones = [f"finger{finger}-{part}.{side}" for part in (1, 2, 3)]
            tip = moved(bones[2], person.tips[bones[2]])
            hand[4 * finger - 3 : 4 * finger + 1] = [*(at[bone] for bone in bones), tip]
    skull_base, eye = (person.heads[mesh.bone[name]] for name in ("head", "eye.L"))
    head = moved("head", skull_base + (eye - skull_base) * (0, 0.1, 1.3))  # the middle of the skull
    return Posed(vertices + lift.astype(np.float32), _joints(at, head, hands), hands, chest)


def _joints(at: dict[str, np.ndarray], head: np.ndarray, hands: np.ndarray) -> np.ndarray:
    joints = {
        "head": head,
        "neck": at["neck01"],
        "spine": at["spine03"],
        "pelvis": at["root"],
    }
    bones = {
        "shoulder": "upperarm01",
        "elbow": "lowerarm01",
        "wrist": "wrist",
        "hip": "upperleg01",
        "knee": "lowerleg01",
        "ankle": "foot",
        "foot": "toe3-1",
    }
    for side, letter, hand in zip(("left", "right"), "LR", hands, strict=True):
        joints |= {f"{side}_{joint}": at[f"{bone}.{letter}"] for joint, bone in bones.items()}
        joints[f"{side}_hand"] = 0.25 * hand[0] + 0.75 * hand[9]
    return np.array([joints[name] for name in JOINT_NAMES])


def stick_joints(person: Person, pose: Pose) -> np.ndarray:
    """Nearly the joints of `take_pose`, ten times sooner: no skin, fingers or shrug."""
    limbs = np.array([(limb.reach, limb.bend) for limb in (*pose.arms, *pose.legs)])
    return _stick(_rest_joints(person), rotation(pose.tilt), chest_rotation(pose), limbs)


@cache
def _rest_joints(person: Person) -> np.ndarray:
    at = dict(zip(template().bone, person.heads, strict=True))
    hands = np.array([[at[f"wrist.{side}"]] * 9 + [at[f"finger3-1.{side}"]] for side in "LR"])
    return _joints(at, at["head"] + 1.3 * (at["eye.L"] - at["head"]) * Z, hands)


@njit(cache=True)
def _stick(
    rest: np.ndarray, pelvis: np.ndarray, chest: np.ndarray, limbs: np.ndarray
) -> np.ndarray:
    joints = np.zeros((20, 3))
    joints[2] = pelvis @ (rest[2] - rest[3])
    for upper in (0, 1, 4, 12):
        joints[upper] = joints[2] + chest @ (rest[upper] - rest[2])
    for limb, root in enumerate((4, 12, 8, 16)):
        turn, flip = (chest if limb < 2 else pelvis), np.array([1.0 - 2 * (limb % 2), 1, 1])
        if limb >= 2:
            joints[root] = pelvis @ (rest[root] - rest[3])
        a, b, c = np.sqrt(((rest[root + 1 : root + 4] - rest[root : root + 3]) ** 2).sum(axis=1))
        middle, end, _ = _bent(a, b, limbs[limb, 0], limbs[limb, 1])
        tip = end + c * unit(end - middle if limb < 2 else np.array([0, -1, -0.4]))
        for step, offset in enumerate((middle, end, tip)):
            joints[root + step + 1] = joints[root] + turn @ (offset * flip)
    joints[:, 2] -= joints[:, 2].min()
    return joints


@njit(cache=True)
def _bent(
    a: float, b: float, reach: np.ndarray, bend: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The middle and the end of a limb with bones of these lengths, and its hinge."""
    span = min(max(math.sqrt((reach * reach).sum()), 0.28), 0.999) * (a + b)
    line = unit(reach)
    out = square_to(bend, line)
    along = min((a * a - b * b + span * span) / (2 * span), a)
    return along * line + math.sqrt(a * a - along * along) * out, span * line, cross(out, line)


def _two_bones(
    upper: np.ndarray, lower: np.ndarray, rest_hinge: np.ndarray, limb: Limb
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Rotations that take two rest bones to the limb's target, and the hinge between them."""
    a, b = math.sqrt(upper @ upper), math.sqrt(lower @ lower)
    middle, end, hinge = _bent(a, b, limb.reach, limb.bend)
    return (
        basis(middle, hinge) @ basis(upper, rest_hinge).T,
        basis(end - middle, hinge) @ basis(lower, rest_hinge).T,
        hinge,
    )


def _leg(rest: dict[str, np.ndarray], leg: Limb) -> dict[str, np.ndarray]:
    thigh, shin = rest["lowerleg01"] - rest["upperleg01"], rest["foot"] - rest["lowerleg01"]
    upper, lower, _ = _two_bones(thigh, shin, X, leg)
    return {"upperleg01": upper, "lowerleg01": lower, "foot": swing(lower @ Z, Z, 0.4) @ lower}


def _arm(rest: dict[str, np.ndarray], arm: Arm) -> dict[str, np.ndarray]:
    upper_arm = rest["lowerarm01"] - rest["upperarm01"]
    forearm = rest["wrist"] - rest["lowerarm01"]
    upper, lower, hinge = _two_bones(upper_arm, forearm, cross(upper_arm, forearm), arm)
    elbow, along = unit(upper @ upper_arm), unit(lower @ forearm)
    shrug = rotation(-Y * 0.3 * max(elbow[2] + 0.45, -0.2) + Z * 0.25 * elbow[1])
    wrist = swing(along, along + arm.aim, _WRIST_BEND)
    aim, neutral = wrist @ along, wrist @ hinge
    twist = min(max(angle_about(aim, neutral, neutral + arm.palm), -_FOREARM_TWIST), _FOREARM_TWIST)
    palm = rotation(aim * twist) @ neutral
    rest_hand = basis(rest["finger3-1"] - rest["wrist"], rest["finger2-1"] - rest["finger5-1"])
    hand = basis(aim, cross(palm, aim)) @ rest_hand.T
    # Twist is spread along each bone, or the skin pinches.
    forearm_twist = twist + angle_about(along, lower @ rest_hand[:, 2], hinge)
    untwisted = swing(upper_arm, elbow)
    upper_twist = angle_about(elbow, untwisted @ Y, upper @ Y)
    return {
        "clavicle": shrug,
        "shoulder01": swing(shrug @ upper_arm, elbow, 0.15) @ shrug,
        "upperarm01": rotation(elbow * upper_twist / 2) @ untwisted,
        "upperarm02": upper,
        "lowerarm01": rotation(along * forearm_twist * 0.2) @ lower,
        "lowerarm02": rotation(along * forearm_twist * 0.65) @ lower,
        "wrist": hand,
    } | {name: hand @ turn for name, turn in _fingers(rest, rest_hand, arm.fingers).items()}


def _fingers(
    rest: dict[str, np.ndarray], hand: np.ndarray, fingers: Fingers
) -> dict[str, np.ndarray]:
    def bone(finger: int, part: int) -> np.ndarray:
        return rest[f"finger{finger}-{part + 1}"] - rest[f"finger{finger}-{part}"]

    along, thumbwards, palm = hand.T.copy()
    turns, turn = {}, np.eye(3)
    for part, direction in enumerate(fingers.thumb, 1):
        turn = turns[f"finger1-{part}"] = swing(turn @ bone(1, part), hand @ direction) @ turn
    for finger, (spread, knuckle, middle) in enumerate(fingers.bends, 2):
        flat = math.cos(spread) * along + math.sin(spread) * thumbwards
        hinge, rest_hinge = cross(flat, palm), cross(bone(finger, 1), palm)
        for part, angle in enumerate((knuckle, knuckle + middle, knuckle + 1.65 * middle), 1):
            direction = math.cos(angle) * flat + math.sin(angle) * palm
            posed = basis(direction, hinge) @ basis(bone(finger, part), rest_hinge).T
            turns[f"finger{finger}-{part}"] = posed
    return turns


@njit(cache=True)
def _chain(
    rest: np.ndarray, parents: np.ndarray, rotations: np.ndarray, given: np.ndarray
) -> np.ndarray:
    """Where each bone starts. A bone with no rotation of its own gets its parent's."""
    heads = np.zeros_like(rest)
    for bone in range(1, len(rest)):
        parent = parents[bone]
        if not given[bone]:
            rotations[bone] = rotations[parent]
        heads[bone] = heads[parent] + rotations[parent] @ (rest[bone] - rest[parent])
    return heads


@njit(cache=True, fastmath=True)
def _skin(
    vertices: np.ndarray,
    rest: np.ndarray,
    heads: np.ndarray,
    rotations: np.ndarray,
    influences: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    out = np.zeros_like(vertices)
    for i in range(len(vertices)):
        for k in range(influences.shape[1]):
            bone, weight = influences[i, k], weights[i, k]
            if weight == 0:
                break
            x = vertices[i, 0] - rest[bone, 0]
            y = vertices[i, 1] - rest[bone, 1]
            z = vertices[i, 2] - rest[bone, 2]
            for axis in range(3):
                r = rotations[bone, axis]
                out[i, axis] += weight * (heads[bone, axis] + r[0] * x + r[1] * y + r[2] * z)
    return out
