"""Furniture, clutter, clothes that hang and mobility aids, from three primitives."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import ConvexHull

from depth_recognition.sensing.skeleton import JOINT
from simulation.geometry import X, Y, Z, basis, rotation, vec
from simulation.people import Person
from simulation.render import Mesh
from simulation.rig import Posed


def hull(points: ArrayLike) -> Mesh:
    convex = ConvexHull(points)
    faces, corners = convex.simplices.astype(np.int32), convex.points[convex.simplices]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    inward = (normals * convex.equations[:, :3]).sum(axis=1) < 0
    faces[inward] = faces[inward, ::-1]
    return Mesh(convex.points, faces)


_CIRCLE = np.array([(math.cos(a), math.sin(a), 0) for a in np.arange(14) * math.tau / 14])
_BOX = hull([(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])
_CYLINDER = hull(np.vstack([_CIRCLE - Z, _CIRCLE + Z]) / 2)
_BALL = hull(
    np.vstack([_CIRCLE * math.cos(a) + Z * math.sin(a) for a in np.linspace(-1.45, 1.45, 9)]) / 2
)
_LEVEL = np.eye(3)


def _solid(shape: Mesh, centre: ArrayLike, size: ArrayLike, turn: np.ndarray = _LEVEL) -> Mesh:
    return shape.placed(turn * np.asarray(size), np.asarray(centre))


def box(centre: ArrayLike, size: ArrayLike, turn: np.ndarray = _LEVEL) -> Mesh:
    return _solid(_BOX, centre, size, turn)


def ball(centre: ArrayLike, size: ArrayLike, turn: np.ndarray = _LEVEL) -> Mesh:
    return _solid(_BALL, centre, size, turn)


def rod(start: np.ndarray, end: np.ndarray, thickness: float) -> Mesh:
    turn = basis(end - start, vec(0.3, 0.8, 0.51))[:, [1, 2, 0]]
    return _solid(_CYLINDER, (start + end) / 2, (thickness, thickness, math.dist(start, end)), turn)


def joined(parts: Sequence[Mesh]) -> Mesh:
    starts = np.cumsum([0] + [len(part.vertices) for part in parts[:-1]], dtype=np.int32)
    faces = [part.faces + start for part, start in zip(parts, starts, strict=True)]
    return Mesh(np.vstack([part.vertices for part in parts]), np.vstack(faces))


def _legs(width: float, depth: float, height: float, thickness: float) -> list[Mesh]:
    return [
        box((x * width, y * depth, height / 2), (thickness, thickness, height))
        for x in (-0.45, 0.45)
        for y in (-0.45, 0.45)
    ]


def thing(rng: np.random.Generator, centre: np.ndarray, size: float) -> Mesh:
    """A cup, a ball, a lamp, a toy: up to three small solids stuck together."""
    return joined(
        [
            _solid(
                (_BOX, _CYLINDER, _BALL)[rng.integers(3)],
                centre + rng.normal(0, 0.3 * size, 3) * (part > 0),
                size * rng.uniform(0.25, 1.3, 3),
                rotation(rng.normal(0, 1, 3) * (1 if rng.random() < 0.4 else Z)),
            )
            for part in range(rng.integers(1, 4))
        ]
    )


def chair(rng: np.random.Generator, seat: float = 0.45) -> Mesh:
    width, back = rng.uniform(0.38, 0.55), rng.uniform(0.3, 0.7)
    parts = [box((0, 0, seat - 0.03), (width, 0.45, 0.06)), *_legs(width, 0.45, seat, 0.035)]
    slats = rng.integers(1, 5)
    for slat in range(slats):
        size = (width, rng.uniform(0.02, 0.07), back / slats * rng.uniform(0.45, 1))
        parts.append(box((0, 0.25, seat + back * (slat + 0.6) / slats), size))
    arms = rng.random() < 0.35
    for side in (-0.5, 0.5):
        parts.append(box((side * width, 0.25, seat + back / 2), (0.04, 0.04, back * 1.1)))
        if arms:
            parts.append(box((side * (width + 0.06), 0.03, seat + 0.22), (0.06, 0.42, 0.04)))
    return joined(parts)


def sofa(rng: np.random.Generator, seat: float = 0.42) -> Mesh:
    width, shift = rng.uniform(0.9, 2.2), rng.uniform(-0.5, 0.5)
    x = shift * (width - 0.9)
    parts = [
        box((x, 0.05, seat / 2), (width, 0.7, seat)),
        box((x, 0.36, seat), (width, 0.25, rng.uniform(0.6, 1.1)), rotation(X * -0.2)),
        *(
            box((x + side * width, 0.05, seat * 0.7), (0.2, 0.75, seat * 1.4))
            for side in (-0.5, 0.5)
        ),
        ball((x + rng.uniform(-0.4, 0.4) * width, 0.2, seat + 0.15), (0.45, 0.2, 0.4)),
    ]
    return joined(parts)


def table(rng: np.random.Generator) -> Mesh:
    width, depth, height = rng.uniform((0.6, 0.5, 0.45), (1.8, 0.9, 1.0))
    parts = [box((0, 0, height), (width, depth, 0.04)), *_legs(width, depth, height, 0.05)]
    for size in rng.uniform(0.06, 0.35, rng.integers(0, 6)):
        x, y = rng.uniform(-0.45, 0.45, 2)
        parts.append(thing(rng, vec(x * width, y * depth, height + size * 0.4), size))
    return joined(parts)


def bed(rng: np.random.Generator, height: float = 0.5) -> Mesh:
    return box((0, 0, height / 2), (rng.uniform(0.8, 1.8), 2.1, height))


def couch(rng: np.random.Generator, seat: float = 0.42) -> Mesh:
    """A sofa that is long enough to lie on, along y."""
    side, length, back = rng.choice([-1, 1]), rng.uniform(1.9, 2.3), rng.uniform(0.3, 0.5)
    parts = [
        box((0, 0, seat / 2), (0.8, length, seat)),
        box((0.52 * side, 0, (seat + back) / 2), (0.22, length, seat + back)),
        *(box((0, end * length, 0.7 * seat), (0.85, 0.2, 1.4 * seat)) for end in (-0.53, 0.53)),
    ]
    return joined(parts)


def _shelves(rng: np.random.Generator) -> Mesh:
    width, depth, height = rng.uniform((0.4, 0.25, 0.6), (1.6, 0.6, 2.1))
    if rng.random() < 0.5:
        return box((0, 0, height / 2), (width, depth, height))
    parts = _legs(width, depth, height, 0.04)
    for level in np.arange(height, 0, -0.4):
        parts.append(box((0, 0, level), (width, depth, 0.03)))
        parts.append(thing(rng, vec(rng.uniform(-0.4, 0.4) * width, 0, level + 0.1), 0.25))
    return joined(parts)


def _stand(rng: np.random.Generator) -> Mesh:
    """A lamp, a plant, a coat stand or a tripod: the things most like a person or a hand."""
    top = np.r_[rng.normal(0, 0.1, 2), rng.uniform(0.5, 1.8)]
    parts = [
        rod(np.zeros(3), top, rng.uniform(0.02, 0.12)),
        thing(rng, top, rng.uniform(0.08, 0.5)),
    ]
    for _ in range(rng.integers(0, 7)):
        start = top * rng.uniform(0.4, 1)
        end = start + rng.normal(0, 0.22, 3)
        parts += [rod(start, end, rng.uniform(0.01, 0.05)), thing(rng, end, rng.uniform(0.04, 0.3))]
    return joined(parts)


def _heap(rng: np.random.Generator) -> Mesh:
    centres = rng.uniform(
        (-0.3, -0.3, 0), (0.3, 0.3, rng.uniform(0.2, 1.3)), (rng.integers(1, 6), 3)
    )
    return joined([thing(rng, centre, rng.uniform(0.2, 0.65)) for centre in centres])


def wheelchair(rng: np.random.Generator, seat: float = 0.5) -> Mesh:
    parts = [chair(rng, seat), box((0, -0.45, 0.04), (0.4, 0.2, 0.03))]
    for side in (-0.33, 0.33):
        rim = vec(side, 0.1, 0.3) + 0.3 * _CIRCLE[:, [2, 0, 1]]
        parts += [rod(a, b, 0.04) for a, b in zip(rim, np.roll(rim, 1, axis=0), strict=True)]
        parts += [rod(rim[spoke], rim[spoke + 7], 0.012) for spoke in (0, 2, 5)]
        parts.append(
            rod(vec(side * 0.7, 0.25, seat + 0.45), vec(side * 0.7, 0.42, seat + 0.45), 0.035)
        )
    return joined(parts)


def walker(left_grip: np.ndarray, right_grip: np.ndarray) -> Mesh:
    parts = [rod(left_grip - 0.25 * Y, right_grip - 0.25 * Y, 0.03)]
    for grip in (left_grip, right_grip):
        front, back = grip - 0.25 * Y, grip + 0.08 * Y
        parts.append(rod(front, back, 0.035))
        parts += [rod(top, top * (1.1, 1.1, 0), 0.03) for top in (front, back)]
    return joined(parts)


def worn(person: Person, posed: Posed) -> list[Mesh]:
    """What hangs free of the skin: long hair, a backpack, the skirt of a coat or dress."""
    at = {name: posed.joints[index] for name, index in JOINT.items()}
    scale, behind = person.height / 1.7, posed.chest @ Y
    parts = []
    if person.long_hair:
        centre = 0.5 * at["head"] + 0.5 * at["neck"] + 0.04 * behind
        parts.append(ball(centre, scale * vec(0.22, 0.17, 0.36), posed.chest))
    if person.backpack:
        centre = (at["neck"] + at["spine"]) / 2 + 0.18 * behind
        parts.append(ball(centre, scale * vec(0.36, 0.28, 0.5), posed.chest))
    if person.hem:
        rings = []
        for side in ("left", "right"):
            hip, knee, ankle = (at[f"{side}_{joint}"] for joint in ("hip", "knee", "ankle"))
            hem = hip + min(person.hem, 1) * (knee - hip) + max(person.hem - 1, 0) * (ankle - knee)
            rings += [point + 0.21 * scale * _BALL.vertices[::5] for point in (hip, hem)]
        parts.append(hull(np.vstack(rings)))
    return parts


FURNITURE: tuple[Callable[[np.random.Generator], Mesh], ...] = (
    *(chair, chair, sofa, couch, table, table, bed),
    *(_shelves, _shelves, _stand, _stand, _heap, wheelchair),
)
