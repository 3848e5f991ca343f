"""The trace of whoever performs in a short recording."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

import numpy as np

from depth_recognition.bodies.crops import Body
from depth_recognition.gestures.movements.body_frame import PLACES, mirrored, usable
from depth_recognition.gestures.movements.describing import BodyDescriber
from depth_recognition.gestures.movements.following import BodyFollower, HandFollower
from depth_recognition.gestures.movements.traces import MovementFeatures, Trace, lengths
from depth_recognition.h3df.regions import JOINTS, Region
from depth_recognition.hands.hand import Hand
from depth_recognition.sensing.skeleton import MIRRORED_JOINTS, Skeleton

_Run = list[tuple[float, Skeleton, np.ndarray]]
_FEWEST_ROWS = 4
_SAME_PLACE = 0.8  # metres within which someone who appears is the one who had just vanished


def hand_traces(
    frames: Iterable[tuple[float, Sequence[Hand]]],
    region: Region,
    features: MovementFeatures,
    mirror: bool = False,
) -> list[Trace]:
    """Of the raised hand that moves most, then of its mirror image if wanted. Empty if none."""
    runs: dict[int, list[tuple[float, Hand]]] = {}
    for stamp, hands in frames:
        for hand in hands:
            if hand.patch is not None:
                runs.setdefault(hand.id, []).append((stamp, hand))

    def traced(run: list[tuple[float, Hand]], way: int = 1) -> Trace:
        follower, parts = HandFollower(), []
        for stamp, hand in run:
            patch = np.ascontiguousarray(np.asarray(hand.patch)[:, ::way])
            parts.append(
                follower.add(stamp, hand, features.shape(region.h3df.describe(patch), patch))
            )
        trace = Trace.joined(parts)
        return Trace(trace.geometry * np.array([way, 1, 1], np.float32), trace.shape)

    longest = max(map(len, runs.values()), default=0)
    found = [(traced(run), run) for run in runs.values() if len(run) > longest / 2]
    found = [one for one in found if len(one[0]) >= _FEWEST_ROWS]
    if not found:
        return []
    trace, run = max(found, key=lambda one: features.effort(one[0]).sum())
    return [trace, traced(run, -1)] if mirror else [trace]


def body_traces(
    frames: Iterable[tuple[float, Sequence[Body]]],
    describer: BodyDescriber | None,
    features: MovementFeatures | None,
    mirror: bool = False,
) -> list[Trace]:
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

    def traced(run: _Run, flip: bool = False) -> Trace:
        follower, parts = BodyFollower(), []
        for stamp, skeleton, patches in run:
            shape = []
            if describer and features:
                if flip:
                    order = MIRRORED_JOINTS if describer.region.name == JOINTS else [0]
                    patches = np.ascontiguousarray(patches[order, :, ::-1])
                shape = [features.shape(describer.region.describe(patches), None)]
            parts.append(follower.add(stamp, skeleton, *shape))
        trace = Trace.joined(parts)
        return Trace(mirrored(trace.geometry), trace.shape) if flip else trace

    found = [(traced(run), run) for run in runs.values()]
    found = [one for one in found if len(one[0]) >= _FEWEST_ROWS]
    if not found:
        return []
    trace, run = max(found, key=lambda one: _stir(one[0]))
    return [trace, traced(run, flip=True)] if mirror else [trace]


def _stir(trace: Trace) -> float:
    points = trace.geometry[:, PLACES].reshape(len(trace), -1, 3)
    return float(lengths(points - np.median(points, axis=0)).max(axis=1).sum())
