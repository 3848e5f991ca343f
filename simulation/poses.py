"""Random poses of someone who stands, sits on a seat or squats."""

import math

import numpy as np

from simulation.geometry import X, Y, Z, rotation, unit, vec
from simulation.hand_shapes import any_fingers, relaxed_fingers
from simulation.people import Person
from simulation.rig import Arm, Limb, Pose, blend

# Where wrists often are, with the elbow's direction.
_HABITS = {
    "crossed": ((-0.5, -0.33, -0.3), (0.4, -0.5, -1)),
    "on the other shoulder": ((-0.42, -0.3, 0.0), (0.2, -0.6, -1)),
    "together": ((-0.26, -0.55, -0.3), (0.7, 0, -1)),
    "clasped low": ((-0.24, -0.3, -0.8), (1, 0.6, 0)),
    "on the hip": ((0.07, -0.02, -0.72), (1, 0.5, 0)),
    "behind": ((-0.17, 0.33, -0.8), (1, 0.7, 0)),
    "at the face": ((-0.15, -0.35, 0.12), (0.4, -0.3, -1)),
    "on the head": ((0.03, -0.08, 0.5), (1, -0.4, 0)),
    "up": ((0.25, -0.15, 0.9), (1, -0.3, 0)),
    "waving": ((0.5, -0.25, 0.35), (0.5, 0, -1)),
    "forward": ((-0.05, -0.93, 0), (0.6, 0, -1)),
    "sideways": ((0.93, -0.1, 0), (0, 0.5, -1)),
    "carrying": ((0, -0.5, -0.5), (0.3, 0.5, -1)),
}


def hanging_arm(rng: np.random.Generator, swing: float = 0.0) -> Arm:
    line = vec(abs(rng.normal(0.13, 0.07)), rng.normal(-0.08, 0.09) + swing, -1)
    reach = unit(line) * (0.995 - abs(rng.normal(0, 0.035)))
    return Arm(reach, vec(0.4, 1, 0), relaxed_fingers(rng), palm=rng.normal(0, 0.3, 3))


def resting_arm(rng: np.random.Generator) -> Arm:
    """On the lap, an armrest or a table."""
    reach = vec(rng.uniform(-0.2, 0.15), rng.uniform(-0.7, -0.4), rng.uniform(-0.75, -0.45))
    return Arm(reach, vec(0.6, 0.6, -0.5), relaxed_fingers(rng), palm=-2 * Z)


def habit_arm(name: str, rng: np.random.Generator, spread: float = 0.08) -> Arm:
    reach, bend = np.array(_HABITS[name])
    return Arm(reach + rng.normal(0, spread, 3), bend + rng.normal(0, 0.2, 3), relaxed_fingers(rng))


def busy_arm(rng: np.random.Generator) -> Arm:
    if rng.random() < 0.5:
        arm = habit_arm(str(rng.choice(list(_HABITS))), rng)
    else:
        line = unit(rng.normal((0.25, -0.6, 0), (0.6, 0.5, 0.65)))
        if line[0] < 0:
            line[1] = -max(abs(line[1]), -0.7 * line[0])  # around the chest, not through it
        bend = rng.normal((0.6, 0.2, -0.8), 0.35)
        arm = Arm(unit(line) * rng.uniform(0.45, 1.03), bend, relaxed_fingers(rng))
    arm.fingers, arm.aim, arm.palm = any_fingers(rng), rng.normal(0, 0.35, 3), rng.normal(0, 1, 3)
    return blend(arm, hanging_arm(rng), rng.uniform(0, 0.7)) if rng.random() < 0.15 else arm


def reaching_arm(rng: np.random.Generator) -> Arm:
    """Up, out or towards the camera, as arms are in gestures and sport."""
    line = unit(rng.normal((0.05, -0.7, 0.2), (0.5, 0.4, 0.55)))
    line[1] = min(line[1], 0.7 * line[0] + 0.15)
    reach = unit(line) * min(rng.uniform(0.4, 1.15), 1)
    bend = rng.normal((0.55, 0, -0.8), 0.35)
    return Arm(reach, bend, any_fingers(rng), rng.normal((0, 0, 0.2), 0.45), rng.normal(0, 1, 3))


def striding(phase: float, stride: float) -> list[Limb]:
    """Both legs at this point of a walk's cycle; a `stride` of 0 stands still."""
    return [
        Limb(
            unit(vec(-0.01, stride * math.cos(at), -1))
            * (0.995 - 0.4 * stride * max(math.sin(at), 0) ** 2),
            -Y,
        )
        for at in (phase, phase + math.pi)
    ]


def _legs(posture: str, tilt: np.ndarray, rng: np.random.Generator) -> list[Limb]:
    def leg(reach: np.ndarray) -> Limb:
        return Limb(reach, vec(rng.normal(0.15, 0.15), -1, 0.4))

    if posture == "sitting":
        low = rng.random() < 0.12
        mean = (0.05, -0.8, -0.05) if low else (0.06, -0.48, -0.5)
        legs = [leg(rng.normal(mean, (0.09, 0.13, 0.04))) for _ in range(2)]
    elif posture == "crouching":
        drop = rng.uniform(0.3, 0.72)
        legs = [leg(rng.normal((0.1, -0.12, -drop), (0.06, 0.08, 0.01))) for _ in range(2)]
        if rng.random() < 0.3:
            legs[0].reach[1], legs[1].reach[1] = -0.45, 0.55
    elif rng.random() < 0.35:
        legs = striding(rng.uniform(0, 2 * math.pi), rng.uniform(0.1, 0.55))
    else:
        apart, length = abs(rng.normal(0, 0.1)) - 0.03, 1 - abs(rng.normal(0, 0.02))
        legs = [
            leg(unit(rng.normal((apart, 0.03, -1), (0.04, 0.07, 0))) * length) for _ in range(2)
        ]
        if rng.random() < 0.12:
            legs[0] = leg(
                unit(rng.normal((0.3, -0.35, -0.7), (0.35, 0.45, 0.15))) * rng.uniform(0.6, 1)
            )
    upright = rotation(-tilt * X)
    return [
        Limb(upright @ limb.reach, upright @ limb.bend) for limb in legs[:: rng.choice([1, -1])]
    ]


def random_pose(person: Person, posture: str, rng: np.random.Generator, busy: float = 0.7) -> Pose:
    """`busy` is the chance that the arms do anything but hang or rest."""
    lean = rng.normal(0, 0.07)
    if posture == "crouching" or (posture == "standing" and rng.random() < 0.17 * busy):
        lean = rng.uniform(0.1, 1.3 if posture == "standing" else 0.9)
    elif posture == "sitting":
        lean = rng.uniform(-0.5, 0.45)
    tilt = vec(0.6 * lean, rng.normal(0, 0.04), 0)
    spine = vec(0.4 * lean + person.stoop, 0, 0) + rng.normal(0, (0.08, 0.16, 0.35)) * busy
    idle = resting_arm if posture == "sitting" else hanging_arm
    arms = [idle(rng), idle(rng)]
    if rng.random() < busy:
        side = rng.integers(2)
        arms[side] = busy_arm(rng)
        if (chance := rng.random()) < 0.55:
            arms[1 - side] = blend(busy_arm(rng), arms[side], 0.92 if chance < 0.3 else 0)
    head = rng.normal((-0.6 * person.stoop, 0, 0), (0.2, 0.1, 0.35))
    return Pose(arms, _legs(posture, tilt, rng), posture, tilt, spine, head)
