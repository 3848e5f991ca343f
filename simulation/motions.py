"""Whole-body motion that no script gives: retargeted motion capture, and falls."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from simulation import floor_poses
from simulation.geometry import Y, Z, basis, rotation, swing, unit, vec
from simulation.hand_shapes import relaxed_fingers
from simulation.people import Person
from simulation.poses import random_pose, reaching_arm
from simulation.rig import Arm, Limb, Pose, blend

HELD_OUT_ACTOR = "Male1"
_FROM_Y_UP = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])
_SIDES = (("Left", vec(1, 1, 1)), ("Right", vec(-1, 1, 1)))
_LYING_HEAD, _CROUCHING_HIPS = 0.5, 0.72  # the greatest heights, in leg lengths


@dataclass(frozen=True)
class Key:
    """One moment. The pelvis is over `place`, which is in body heights."""

    pose: Pose
    heading: float = 0.0
    place: np.ndarray = field(default_factory=lambda: np.zeros(3))


@dataclass(frozen=True, eq=False)
class Motion:
    name: str
    times: np.ndarray
    keys: list[Key]

    def at(self, time: float) -> Key:
        index, share = divmod(float(np.interp(time, self.times, range(len(self.keys)))), 1)
        return blend(self.keys[int(index)], self.keys[int(index) + (share > 0)], share)


def capture_files(folder: Path, held_out: bool) -> list[Path]:
    """The BVH files that are kept for measuring, or the others."""
    return [
        p for p in sorted(folder.glob("*.bvh")) if p.name.startswith(HELD_OUT_ACTOR) == held_out
    ]


@cache
def captured(path: Path) -> Motion:
    """Retargeted by the joints' positions, since the actors' rest poses differ."""
    from pymotion.io.bvh import BVH
    from pymotion.ops.skeleton import fk

    file = BVH()
    file.load(str(path))
    turns, shifts, parents, offsets, *_ = file.get_data()
    points = fk(turns, shifts[:, 0], offsets, parents)[0] @ _FROM_Y_UP
    rng = np.random.default_rng(0)
    keys = [_retargeted(dict(zip(file.data["names"], row, strict=True)), rng) for row in points]
    headings = np.unwrap([key.heading for key in keys])
    keys = [
        Key(key.pose, heading, key.place - keys[0].place)
        for key, heading in zip(keys, headings, strict=True)
    ]
    return Motion(path.stem, np.arange(len(keys)) * file.data["frame_time"], keys)


def _retargeted(at: dict[str, np.ndarray], rng: np.random.Generator) -> Key:
    def frame(joint: str, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        return basis(high - low, at[f"Left{joint}"] - at[f"Right{joint}"])[:, [1, 2, 0]]

    def limb(side: str, joints: tuple[str, ...], turn: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        upper, lower = np.diff([at[side + joint] for joint in joints], axis=0) @ turn
        reach = (upper + lower) / (np.linalg.norm(upper) + np.linalg.norm(lower))
        return reach, unit(upper) - unit(lower)

    hips = (at["LeftUpLeg"] + at["RightUpLeg"]) / 2
    pelvis, chest = frame("UpLeg", hips, at["Spine1"]), frame("Arm", at["Spine"], at["Neck"])
    arms, legs = [], []
    for side, flip in _SIDES:
        reach, bend = limb(side, ("Arm", "ForeArm", "Hand"), chest * flip)
        arms.append(Arm(reach, bend + 0.05 * Y, relaxed_fingers(rng)))
        reach, bend = limb(side, ("UpLeg", "Leg", "Foot"), pelvis * flip)
        legs.append(Limb(reach, bend - 0.05 * Y))
    leg = math.dist(at["LeftUpLeg"], at["LeftLeg"]) + math.dist(at["LeftLeg"], at["LeftFoot"])
    ground = min(point[2] for point in at.values())
    seat, head = (hips[2] - ground) / leg, (at["Head"][2] - ground) / leg
    posture = "standing" if seat > _CROUCHING_HIPS else "crouching"
    if seat < 0.25:
        posture = "lying" if head < _LYING_HEAD else "sitting"
    heading = math.atan2(pelvis[1, 0], pelvis[0, 0])
    nod = swing(Z, unit(at["Head"] - at["Neck"]) @ chest, 0.5)
    turns = Rotation.from_matrix([rotation(-Z * heading) @ pelvis, pelvis.T @ chest, nod])
    place = hips * (1, 1, 0) * 0.48 / leg
    return Key(Pose(arms, legs, posture, *turns.as_rotvec()), heading, place)


def fall(who: Person, rng: np.random.Generator) -> Motion:
    """Stands for a second, buckles and topples within the next, and stays down."""
    start, end = random_pose(who, "standing", rng, busy=0), floor_poses.lying(rng)
    # Turned to face as they stood, so that they topple and do not spin.
    final = Rotation.from_rotvec(end.tilt)
    w, z = final.as_quat()[[3, 2]]
    final = Rotation.from_rotvec(-Z * 2 * math.atan2(z, w)) * final
    end.tilt = final.as_rotvec()
    buckled = blend(random_pose(who, "crouching", rng), end, rng.uniform(0.25, 0.45))
    buckled.arms = [reaching_arm(rng), reaching_arm(rng)]
    way = final.apply(Z) * (1, 1, 0) * rng.uniform(0.15, 0.45)
    keys = [Key(start), Key(start), Key(buckled, 0.0, 0.4 * way), *[Key(end, 0.0, way)] * 2]
    return Motion("fall", np.cumsum([0, 1, *rng.uniform((0.35, 0.2), (0.6, 0.4)), 2]), keys)
