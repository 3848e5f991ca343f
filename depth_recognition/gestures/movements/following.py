"""From frames of one hand or one person to a trajectory, in a stream or a short recording."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

import numpy as np

from depth_recognition.bodies.crops import Body
from depth_recognition.gestures.movements.body_descriptors import BodyDescriber
from depth_recognition.gestures.movements.body_frame import PLACES, BodyFrame, mirrored, usable
from depth_recognition.gestures.movements.trajectories import (
    MovementFeatures,
    Resampler,
    Trajectory,
    lengths,
)
from depth_recognition.h3df.regions import JOINTS, Region
from depth_recognition.hands.hand import Hand
from depth_recognition.sensing.skeleton import JOINT_NAMES, MIRRORED_JOINTS, Skeleton

_JOINT_VALUES = 4 * len(JOINT_NAMES)
_NO_SHAPE = np.empty(0, np.float32)
_Run = list[tuple[float, Skeleton, np.ndarray]]
_FEWEST_ROWS = 4
_SAME_PLACE = 0.8  # metres within which someone who appears is the one who had just vanished


class BodyFollower:
    def __init__(self) -> None:
        self.resampler, self._frame = Resampler(), BodyFrame()

    def add(self, stamp: float, skeleton: Skeleton, shape: np.ndarray = _NO_SHAPE) -> Trajectory:
        joints = np.column_stack([skeleton.joints, skeleton.confidence])
        rows = self.resampler.rows(stamp, np.concatenate([joints.ravel(), shape]))
        geometry = self._frame.rows(rows[:, :_JOINT_VALUES].reshape(-1, *joints.shape))
        return Trajectory(geometry, rows[:, _JOINT_VALUES:])


class HandFollower:
    """The path is against the hand's owner whenever there is one, so that walking and a moving
    camera drop out."""

    def __init__(self) -> None:
        self.resampler, self._place = Resampler(), np.zeros(3)
        self.hand: Hand | None = None

    def add(self, stamp: float, hand: Hand, shape: np.ndarray) -> Trajectory:
        if last := self.hand:
            step = _against_owner(hand) - _against_owner(last)
            owned = hand.track_id == last.track_id and np.isfinite(step).all()
            self._place = self._place + (step if owned else hand.position - last.position)
        self.hand = hand
        rows = self.resampler.rows(stamp, np.concatenate([self._place, shape]))
        return Trajectory(rows[:, :3], rows[:, 3:])


def _against_owner(hand: Hand) -> np.ndarray:
    """As if the camera had turned to face them."""
    if not hand.skeleton:
        return np.full(3, np.nan)
    chest = hand.skeleton.chest
    turn, (x, y, z) = math.atan2(chest[0], chest[2]), hand.position - chest
    cos, sin = math.cos(turn), math.sin(turn)
    return np.array([cos * x - sin * z, y, sin * x + cos * z])


def hand_trajectories(
    frames: Iterable[tuple[float, Sequence[Hand]]],
    region: Region,
    features: MovementFeatures,
    mirror: bool = False,
) -> list[Trajectory]:
    """Of the raised hand that moves most, then of its mirror image if wanted. Empty if none."""
    runs: dict[int, list[tuple[float, Hand]]] = {}
    for stamp, hands in frames:
        for hand in hands:
            if hand.patch is not None:
                runs.setdefault(hand.id, []).append((stamp, hand))

    def trajectory_of(run: list[tuple[float, Hand]], way: int = 1) -> Trajectory:
        follower, parts = HandFollower(), []
        for stamp, hand in run:
            patch = np.ascontiguousarray(np.asarray(hand.patch)[:, ::way])
            parts.append(
                follower.add(stamp, hand, features.shape(region.h3df.describe(patch), patch))
            )
        trajectory = Trajectory.joined(parts)
        return Trajectory(trajectory.geometry * np.array([way, 1, 1], np.float32), trajectory.shape)

    longest = max(map(len, runs.values()), default=0)
    found = [(trajectory_of(run), run) for run in runs.values() if len(run) > longest / 2]
    found = [one for one in found if len(one[0]) >= _FEWEST_ROWS]
    if not found:
        return []
    trajectory, run = max(found, key=lambda one: features.effort(one[0]).sum())
    return [trajectory, trajectory_of(run, -1)] if mirror else [trajectory]


def body_trajectories(
    frames: Iterable[tuple[float, Sequence[Body]]],
    describer: BodyDescriber | None,
    features: MovementFeatures | None,
    mirror: bool = False,
) -> list[Trajectory]:
    """Of the person who moves most, then of their mirror image if wanted. Empty if nobody."""
    runs: dict[int, _Run] = {}
    for stamp, bodies in frames:
        present = {body.skeleton.track_id for body in bodies}
        for body in bodies:
            skeleton, patches = describer.look(body) if describer else (body.skeleton, np.empty(0))
            # A track can break in a deep bend.
            for old in set(runs) - present if skeleton.track_id not in runs else ():
                if math.dist(runs[old][-1][1].trunk, skeleton.trunk) < _SAME_PLACE:
                    runs[skeleton.track_id] = runs.pop(old)
                    break
            if usable(skeleton.joints):
                runs.setdefault(skeleton.track_id, []).append((stamp, skeleton, patches))

    def trajectory_of(run: _Run, flip: bool = False) -> Trajectory:
        follower, parts = BodyFollower(), []
        for stamp, skeleton, patches in run:
            shape = []
            if describer and features:
                if flip:
                    order = MIRRORED_JOINTS if describer.region.name == JOINTS else [0]
                    patches = np.ascontiguousarray(patches[order, :, ::-1])
                shape = [features.shape(describer.region.describe(patches), None)]
            parts.append(follower.add(stamp, skeleton, *shape))
        trajectory = Trajectory.joined(parts)
        return Trajectory(mirrored(trajectory.geometry), trajectory.shape) if flip else trajectory

    found = [(trajectory_of(run), run) for run in runs.values()]
    found = [one for one in found if len(one[0]) >= _FEWEST_ROWS]
    if not found:
        return []
    trajectory, run = max(found, key=lambda one: _stir(one[0]))
    return [trajectory, trajectory_of(run, flip=True)] if mirror else [trajectory]


def _stir(trajectory: Trajectory) -> float:
    points = trajectory.geometry[:, PLACES].reshape(len(trajectory), -1, 3)
    return float(lengths(points - np.median(points, axis=0)).max(axis=1).sum())
