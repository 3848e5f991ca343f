"""Random poses on the ground: lying, sitting, kneeling and on all fours."""

import math
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from simulation.geometry import X, Y, Z, rotation, unit, vec
from simulation.hand_shapes import relaxed_fingers
from simulation.poses import busy_arm, hanging_arm, resting_arm
from simulation.rig import Arm, Limb, Pose, chest_rotation

_OUTWARDS = (vec(1, 1, 1), vec(-1, 1, 1))


def _leg(hip: float, knee: float, apart: float, lean: float = 0.0) -> Limb:
    """From the radians that the hip and the knee are bent, under a pelvis that leans forwards."""
    thigh, shin = (
        unit(vec(out, -math.sin(angle), -math.cos(angle)))
        for out, angle in ((apart, hip + lean), (0.3 * apart, hip + lean - knee))
    )
    return Limb((thigh + shin) / 2, thigh - shin + 0.05 * np.cross(thigh, X))


def _laid_down(arm: Arm, up: np.ndarray, drop: float, rng: np.random.Generator) -> Arm:
    """On the ground, which is `drop` arm lengths below the shoulder, or anywhere above it."""
    height = arm.reach @ up
    if height < -drop or (arm.reach[0] > 0 and rng.random() < 0.75):
        arm = replace(arm, reach=arm.reach - up * (height + drop))
    return replace(arm, bend=arm.bend - up * min(arm.bend @ up, 0) + 0.05 * up)


def lying(rng: np.random.Generator) -> Pose:
    """On the back, a side or the front, with the head towards y."""
    way = rng.choice([0, 1, -1, 2], p=(0.44, 0.18, 0.18, 0.2))
    roll = way * (rng.uniform(1.1, 1.62) if abs(way) == 1 else math.pi / 2) + rng.normal(0, 0.06)
    propped = rng.uniform(0.1, 0.5) * (way == 0 and rng.random() < 0.25)
    tilt = Rotation.from_euler("zx", [roll, -math.pi / 2]).as_rotvec()
    spine = rng.normal((propped, 0, 0), (0.05, 0.1, 0.15))
    curled, knees = rng.uniform(0.1, 1.3), rng.uniform(0.3, 1.0) * (rng.random() < 0.35)
    legs = []
    for flip in _OUTWARDS:
        if abs(way) == 1:
            uppermost = (Z @ rotation(tilt) * flip)[0] > 0
            hip = max(curled + rng.normal(0, 0.25), 0)
            legs.append(_leg(hip, rng.uniform(0.6, 1.6) * hip + 0.1, -0.15 if uppermost else 0.05))
        elif way == 0:
            hip = knees * rng.choice([1, 1, 0]) + abs(rng.normal(0, 0.05))
            legs.append(_leg(hip, 2 * hip + 0.05, abs(rng.normal(0, 0.15))))
        else:
            legs.append(_leg(0.08, 0.15 + 1.6 * knees * rng.random(), abs(rng.normal(0, 0.2))))
    pose = Pose([], legs, "lying", tilt, spine, rng.normal((0.1, 0, 0), (0.15, 0.1, 0.45)))
    for flip in _OUTWARDS:
        up = Z @ chest_rotation(pose) * flip
        arm = busy_arm(rng) if rng.random() < 0.55 or abs(way) == 1 else hanging_arm(rng)
        pose.arms.append(_laid_down(arm, up, 0.08 + max(0.45 * up[0], -0.08), rng))
    return pose


def _upright(posture: str, lean: float, legs: list[Limb], rng: np.random.Generator) -> Pose:
    arms = [busy_arm(rng) if rng.random() < 0.45 else resting_arm(rng) for _ in legs]
    spine, head = rng.normal((0.15, 0, 0), (0.15, 0.1, 0.25)), rng.normal(0, (0.2, 0.1, 0.35))
    return Pose(arms, legs, posture, X * lean, spine, head)


def sitting(rng: np.random.Generator) -> Pose:
    """With the legs out, drawn up or crossed."""
    lean = rng.uniform(-0.6, 0.1)
    if rng.random() < 0.3:
        crossed = rotation(-X * lean)
        reaches = rng.normal((-0.1, -0.33, -0.04), 0.04, (2, 3))
        legs = [Limb(crossed @ reach, crossed @ vec(1, -0.5, 0.3)) for reach in reaches]
    else:
        raised = rng.uniform(0, 1, 2) * (rng.random(2) < 0.6)
        legs = [_leg(1.5 + up, 2 * up + 0.05, rng.uniform(0, 0.35), lean) for up in raised]
    return _upright("sitting", lean, legs, rng)


def kneeling(rng: np.random.Generator) -> Pose:
    """Upright, back on the heels, or on one knee."""
    lean, hip = rng.uniform(-0.1, 0.5), rng.choice([0.1, 1.0]) + rng.normal(0, 0.1)
    legs = [_leg(hip, hip + 1.6, rng.uniform(0, 0.2), lean) for _ in range(2)]
    if hip < 0.5 and rng.random() < 0.5:
        legs[rng.integers(2)] = _leg(1.5, rng.uniform(1.3, 1.8), rng.uniform(0, 0.3), lean)
    return _upright("crouching", lean, legs, rng)


def crawling(rng: np.random.Generator) -> Pose:
    lean, step = rng.uniform(1.25, 1.5), rng.normal(0, 0.25)
    legs = [_leg(0.15 + ahead, 1.8 + ahead, rng.uniform(0, 0.2), lean) for ahead in (step, -step)]
    down = rotation(-X * lean)
    arms = [
        Arm(down @ unit(vec(0.1, -0.15 + ahead, -1)) * 0.97, down @ Y, relaxed_fingers(rng), 2 * Z)
        for ahead in (step, -step)
    ]
    head = rng.normal((-0.5, 0, 0), 0.25)
    return Pose(arms, legs, "crouching", X * lean, rng.normal(0, 0.07, 3), head)
