"""One hand, shown or idle, rendered as finely as a real sensor sees it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from depth_recognition.sensing.frames import DepthFrame, Intrinsics
from depth_recognition.sensing.skeleton import JOINT
from simulation.geometry import Y, rotation, unit, vec
from simulation.hand_shapes import OTHER, any_fingers, showing, shows
from simulation.people import Person
from simulation.poses import habit_arm, random_pose, reaching_arm, resting_arm
from simulation.props import box
from simulation.render import Camera, Mesh
from simulation.rig import chest_rotation
from simulation.scenes import Figure, Shot, holding, shoot
from simulation.sensors import SENSORS, Sensor

IDLE, UNNAMED, ANY_WAY = "idle", "unnamed", "any way"
HANDS = [JOINT["left_hand"], JOINT["right_hand"]]
_FINEST_PIXEL = 0.002


@dataclass(frozen=True, eq=False)
class CloseUp:
    """`points` are the hand's 21 points; all are in the optical frame."""

    frame: DepthFrame
    side: int
    palm: np.ndarray
    elbow: np.ndarray
    points: np.ndarray

    @classmethod
    def of(cls, shot: Shot, who: int, side: int) -> "CloseUp":
        joints = shot.joints[who]
        return cls(
            shot.frame, side, joints[HANDS[side]], joints[HANDS[side] - 2], shot.hands[who, side]
        )


def gesturing(
    who: Person, label: str, side: int, viewer: np.ndarray, rng: np.random.Generator
) -> Figure:
    """Someone who shows a pose, `OTHER` or an `UNNAMED` shape, is `IDLE`, or points `ANY_WAY`."""
    while True:
        pose = random_pose(who, "standing", rng, busy=0)
        toward = viewer @ chest_rotation(pose) * (1 - 2 * side, 1, 1)
        if label == ANY_WAY:
            arm = pose.arms[side] = reaching_arm(rng)
            arm.reach = unit(arm.reach + rng.normal(0, (0.5, 0.1, 0.4))) * rng.uniform(0.55, 1)
            if rng.random() < 0.6:
                arm.fingers = showing("point", toward, rng).fingers
            return Figure.of(who, pose)
        if label == IDLE:
            idle = (pose.arms[side], resting_arm(rng), habit_arm("carrying", rng, 0.15))
            pose.arms[side] = idle[choice := rng.integers(3)]
            if choice != 1 and rng.random() < 0.5:
                pose.arms[side].fingers = showing("fist", toward, rng).fingers
            figure = Figure.of(who, pose)
            if choice == 1:
                top = figure.hands[side, 9] - (0, 0, 0.05)
                return replace(figure, belongings=[box(top - 0.1 * Y, (1, 0.5, 0.04))])
            return holding(figure, side, rng) if choice == 2 else figure
        pose.arms[side] = showing(
            OTHER if label == UNNAMED else label, toward, rng, 2 if label == UNNAMED else 1
        )
        if label == UNNAMED:
            pose.arms[side].fingers = any_fingers(rng)
        figure = Figure.of(who, pose)
        if label == UNNAMED or shows(label, figure.hands[side]):
            return figure


def close_up(
    who: Person, label: str, distance: float, sensor: Sensor, width: float, rng: np.random.Generator
) -> CloseUp:
    """A view `width` metres wide of a hand that can be seen."""
    while True:
        side = int(rng.integers(2))
        viewer = unit(vec(rng.normal(0, 0.25), -1, rng.normal(0, 0.2)))
        figure = gesturing(who, label, side, unit(viewer - 0.5 * Y), rng)
        focal = min(SENSORS[sensor.kind][0], distance / _FINEST_PIXEL)
        size = round(width * focal / distance)
        palm = figure.joints[HANDS[side]]
        camera = Camera.looking(
            palm + viewer * distance, -viewer, rng.normal(0, 0.07), focal, (size, size)
        )
        wall: Sequence[Mesh] = [
            box((0, rng.uniform(0.4, 2), 1), (9, 0.1, 9), rotation(rng.normal(0, 0.1, 3)))
        ]
        shot = shoot([figure], wall, camera, sensor, rng)
        if shot.exposed[0, HANDS[side]]:
            return CloseUp.of(shot, 0, side)


def cropped(hand: CloseUp, rng: np.random.Generator) -> CloseUp:
    """As in a recording of hand crops: nothing outside the hand's box, or nothing behind it."""
    camera: Intrinsics = hand.frame.intrinsics
    pixels, margin = (
        camera.project(hand.points),
        rng.uniform(-0.01, 0.05, 4) * camera.fx / hand.palm[2],
    )
    left, top = np.maximum(pixels.min(axis=0) - margin[:2], 0).astype(int)
    right, bottom = np.maximum(pixels.max(axis=0) + margin[2:], 0).astype(int)
    depth = np.zeros_like(hand.frame.depth)
    depth[top:bottom, left:right] = hand.frame.depth[top:bottom, left:right]
    if rng.random() < 0.3:
        depth[depth > 1000 * (hand.points[:, 2].max() + rng.uniform(0.01, 0.08))] = 0
    return replace(hand, frame=DepthFrame(depth, camera))
