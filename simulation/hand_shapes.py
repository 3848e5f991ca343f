"""Hand shapes as people vary them, and an arm that shows one to a viewer."""

import math
from itertools import product

import numpy as np

from simulation.geometry import X, Y, Z, cross, rotation, square_to, unit, vec
from simulation.rig import Arm, Fingers, blend

POSES = ("open_palm", "fist", "point", "victory", "thumb_up", "thumb_down", "ok", "call_me")
OTHER = "other"

_THUMBS = {
    "out": [(0.5, 0.8, 0.28), (0.45, 0.88, 0.12), (0.28, 0.95, 0)],
    "aslant": [(0.6, 0.7, 0.35), (0.7, 0.7, 0.1), (0.6, 0.8, -0.1)],
    "beside": [(0.8, 0.42, 0.42), (0.95, 0, 0.28), (1, -0.15, 0.1)],
    "across": [(0.7, 0.1, 0.7), (0.55, -0.75, 0.3), (0.2, -1, 0)],
    "over": [(0.65, 0.15, 0.72), (0.68, -0.45, 0.55), (0.25, -0.95, 0)],
    "pinch": [(0.62, 0.3, 0.72), (0.75, -0.05, 0.65), (0.93, -0.25, 0.2)],
    "opposed": [(0.4, 0.4, 0.82), (0.3, 0.15, 0.93), (0.55, 0, 0.8)],
}
# Degrees at the knuckle and at the middle joint.
_BENDS = {
    "|": ((-8, 16), (0, 12)),  # straight
    "o": ((62, 92), (85, 108)),  # closed
    "r": ((35, 60), (52, 78)),  # a ring with the thumb
    "c": ((15, 42), (32, 55)),  # curved
    "h": ((-5, 25), (70, 100)),  # hooked
    "f": ((55, 85), (0, 20)),  # folded at the knuckle
    "~": ((12, 35), (18, 42)),  # relaxed
}
_FAN = np.radians([13, 0, -12, -28])
_CLOSED = np.radians([-4, 0, 4, 8])
_ANY_THUMB = tuple(_THUMBS)
# Fingers from the index, the thumb's places, and how far the fingers fan out.
_Recipe = tuple[str, tuple[str, ...], tuple[float, float]]
_RECIPES: dict[str, list[_Recipe]] = {
    "open_palm": [
        ("||||", ("out", "aslant", "beside"), (0, 1.3)),
        ("||||", ("across", "beside"), (0, 0.3)),
    ],
    "fist": [("oooo", ("over", "beside"), (0, 0.1))],
    "point": [("|ooo", ("over", "beside"), (0, 0.6)), ("|rrr", ("pinch", "over"), (0, 0.5))],
    "victory": [("||oo", ("over", "across"), (0.65, 2.0)), ("||rr", ("over",), (0.65, 2.0))],
    "thumb_up": [("oooo", ("out",), (0, 0.1))],
    "thumb_down": [("oooo", ("out",), (0, 0.1))],
    "ok": [("r|||", ("pinch",), (0.3, 1.3))],
    "call_me": [("ooo|", ("out", "aslant"), (0.3, 1.7))],
}
_ALMOST_POINTING: list[_Recipe] = [
    ("|foo", ("pinch", "beside", "opposed"), (0, 0.8)),
    ("|frr", ("pinch", "opposed"), (0, 0.8)),
    ("hooo", ("over", "pinch", "opposed"), (0, 0.3)),
    ("cooo", ("opposed",), (0, 0.3)),
]
_NEAR_MISSES: list[_Recipe] = [
    ("ooo|", ("over", "across"), (0, 1.3)),
    ("ooo|", ("over",), (0, 1.0)),
    ("|||o", ("over", "across"), (0.6, 1.6)),
    ("|||r", ("over", "across"), (0.6, 1.6)),
    ("cccc", ("opposed",), (0, 0.4)),
    ("cccc", ("opposed", "out", "pinch"), (0, 1.2)),
    ("rrrr", ("pinch", "opposed"), (0, 0.3)),
    ("hhhh", ("out", "across"), (0, 1.2)),
    ("ffff", _ANY_THUMB, (0, 0.3)),
    ("||oo", ("out",), (0, 1.8)),
    ("|oo|", _ANY_THUMB, (0.3, 1.3)),
    ("~~~~", ("opposed",), (0, 0.3)),
    *_ALMOST_POINTING,
]
_ODD_ONES: list[_Recipe] = [
    (pattern, _ANY_THUMB, (0, 1.3))
    for pattern in map("".join, product("|o", repeat=4))
    if pattern not in ("||||", "oooo", "|ooo", "||oo", "o|||", "ooo|")
]


def _fingers(recipe: _Recipe, rng: np.random.Generator) -> Fingers:
    pattern, thumbs, fan = recipe
    together, fanned = rng.random(2), rng.uniform(*fan)
    bends = np.empty((4, 3))
    for finger, state in enumerate(pattern):
        low, high = np.radians(_BENDS[state]).T
        bends[finger, 1:] = low + (high - low) * (0.65 * together + 0.35 * rng.random(2))
        opened = 0.0 if state == "o" else fanned
        bends[finger, 0] = (
            _CLOSED[finger] + (_FAN - _CLOSED)[finger] * opened + rng.normal(0, 0.025)
        )
    if pattern[:2] == "||" and pattern[2] != "|":
        bends[:2, 0] -= 0.3 * (bends[0, 0] - bends[1, 0])
    thumb = (
        np.array(_THUMBS[rng.choice(thumbs)]) + rng.normal(0, 0.08, 3) + rng.normal(0, 0.06, (3, 3))
    )
    return Fingers(thumb, bends)


def _pick(recipes: list[_Recipe], rng: np.random.Generator) -> Fingers:
    return _fingers(recipes[rng.integers(len(recipes))], rng)


def relaxed_fingers(rng: np.random.Generator) -> Fingers:
    return _fingers(("~~~~", ("beside", "pinch"), (0, 0.6)), rng)


def any_fingers(rng: np.random.Generator) -> Fingers:
    """Something between two shapes: mostly none that has a name."""
    first, second = (_pick(_RECIPES[rng.choice(POSES)] + _NEAR_MISSES[::4], rng) for _ in range(2))
    return blend(first, second, rng.random())


def showing(label: str, viewer: np.ndarray, rng: np.random.Generator, sloppy: float = 1.0) -> Arm:
    """A raised arm that shows one of `POSES`, or `OTHER`, to a viewer in that direction."""
    drooping = label == OTHER and rng.random() < 0.2
    level = label == OTHER and not drooping and rng.random() < 0.2
    if label != OTHER:
        fingers = _pick(_RECIPES[label], rng)
    elif drooping:
        fingers = _pick(_RECIPES[rng.choice(POSES[:4])] + _ALMOST_POINTING[:2], rng)
    elif level:
        fingers = _pick(_ALMOST_POINTING if rng.random() < 0.7 else _NEAR_MISSES, rng)
    else:
        fingers = _pick(_NEAR_MISSES if rng.random() < 0.75 else _ODD_ONES, rng)
    toward = unit(viewer)
    up = square_to(Z, toward)
    inward = cross(toward, up)
    reach = vec(rng.uniform(-0.3, 0.45), rng.uniform(-0.9, -0.38), rng.uniform(-0.35, 0.3))
    bend = vec(rng.uniform(0, 0.8), 0, -1)
    # A forearm at ease turns the palm a little inwards.
    aim, palm, turn = up, toward + 0.3 * inward, vec(0.4, 0.3, 0.52)
    if drooping:
        aim, palm = unit(toward * rng.uniform(0, 0.7) - up), -toward
        reach[2], bend, turn = (
            rng.uniform(-0.6, 0.1),
            vec(1, 0.3, rng.uniform(-0.5, 0.7)),
            turn * 0.7,
        )
        fingers.bends[:, 1] = np.maximum(fingers.bends[:, 1], rng.uniform(0.3, 0.9))
    elif level:  # palm down, fingers towards the viewer or across the body
        aim, palm = (
            rotation(up * rng.uniform(-1.5, 0.1)) @ toward,
            -up - toward * rng.uniform(0, 0.8),
        )
        reach[2], bend = rng.uniform(-0.5, 0.1), vec(1, 0, rng.uniform(-0.8, 0.2))
    elif label in ("thumb_up", "thumb_down"):
        aim = rotation(up * rng.uniform(-1.5, 0.2)) @ toward
        reach[1:] = rng.uniform((-0.9, -0.5), (-0.5, 0.05))
        palm = cross(aim, up if label == "thumb_up" else -up)
        turn = vec(0.2, 0.2, 0.2)
        if label == "thumb_down":
            reach[1], bend = rng.uniform(-0.9, -0.55), vec(1, 0, rng.uniform(0, 0.7))
    elif label == "point" and rng.random() < 0.35:
        aim = unit(X * rng.choice([-1, 1]) - Y * rng.uniform(0, 0.9) + Z * rng.uniform(0, 0.8))
        reach, palm, turn = unit(aim - 0.5 * Y) * rng.uniform(0.7, 0.98), toward - Z, turn * 0.4
    elif label == "call_me" and rng.random() < 0.3:
        aim, palm = unit(inward + up * rng.uniform(0, 1)), -toward
    elif rng.random() < 0.2:
        reach = vec(rng.uniform(0.3, 0.7), rng.uniform(-0.4, 0), rng.uniform(0, 0.6))
    wobble = rotation(
        np.clip(rng.normal(0, sloppy, 3), -2, 2) * turn @ np.array([inward, toward, up])
    )
    return Arm(reach, bend, fingers, 12 * wobble @ aim, 12 * wobble @ palm)


def shows(label: str, hand: np.ndarray) -> bool:
    """Whether a hand's 21 points, with z up, point the way that `label` needs.

    The wrist's limits can stop an arm from turning the hand as it was asked to.
    """
    along, thumb = unit(hand[9] - hand[0]), unit(hand[4] - hand[2])
    if label in ("thumb_up", "thumb_down"):
        return bool(thumb[2] * (1 if label == "thumb_up" else -1) > math.cos(math.radians(50)))
    return label == OTHER or bool(along[2] > (-0.2 if label in ("point", "call_me") else 0.3))
