"""Examples for the hand locator and the hand shape network."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from depth_recognition.hands.patches import (
    LOCATOR_WINDOW,
    cut_hand,
    packed,
)
from depth_recognition.hands.proposals import propose_hands
from depth_recognition.sensing.frames import DepthFrame
from depth_recognition.sensing.optics import without_pinholes
from depth_recognition.sensing.sampling import to_window
from simulation.close_ups import (
    ANY_WAY,
    HANDS,
    IDLE,
    UNNAMED,
    CloseUp,
    close_up,
    cropped,
    gesturing,
)
from simulation.geometry import Y, unit
from simulation.hand_shapes import OTHER, POSES
from simulation.people import TRAINING_SEEDS, person
from simulation.scenes import dressed_anyhow, furniture_stock, random_figure, random_scene, shoot
from simulation.sensors import Sensor
from simulation.training.shards import Example

LABELS = (*POSES, OTHER)
_KINDS = (*POSES, OTHER, IDLE, UNNAMED)
_KIND_SHARES = np.array([1.3, 1.3, 1.3, 1, 0.8, 0.8, 1, 1, 6, 0.8, 0.9]) / 16.2
UNLABELLED = -1
_FARTHEST = {"structured_light": 2.1, "time_of_flight": 2.1, "stereo": 1.9}


def _wrist_and_arm(hand: CloseUp, centre: np.ndarray, roll: float = 0.0) -> tuple[np.ndarray, ...]:
    palm, wrist, elbow = to_window(np.array([hand.palm, hand.points[0], hand.elbow]), centre, roll)
    return palm, wrist, unit(unit(wrist - palm) + unit(elbow - wrist))


def _random_close_up(rng: np.random.Generator) -> tuple[str, CloseUp]:
    kind, sensor = str(rng.choice(_KINDS, p=_KIND_SHARES)), Sensor.random(rng)
    distance = 0.45 + rng.beta(1.25, 2.4) * (_FARTHEST[sensor.kind] - 0.45)
    return kind, close_up(person(int(rng.choice(TRAINING_SEEDS))), kind, distance, sensor, 0.3, rng)


def shapes(rng: np.random.Generator) -> Iterator[Example]:
    """Each hand is cut out twice, with the errors that the locator makes."""
    for _ in range(2000):
        kind, whole = _random_close_up(rng)
        for _ in range(2):
            hand = cropped(whole, rng) if rng.random() < 0.25 else whole
            centre = hand.palm + rng.normal(0, 0.008, 3)
            _, wrist, arm = _wrist_and_arm(hand, centre)
            patch = cut_hand(
                hand.frame, centre, wrist + rng.normal(0, 0.01, 3), arm + rng.normal(0, 0.15, 3)
            )
            label = UNLABELLED if kind == UNNAMED else LABELS.index(OTHER if kind == IDLE else kind)
            points = to_window(hand.points, centre).astype(np.float32)
            yield {"patch": packed(patch), "label": np.array(label), "points": points}


def _sighting(
    frame: DepthFrame, centre: np.ndarray, hand: CloseUp | None, rng: np.random.Generator
) -> Example:
    roll, scale = rng.normal(0, 0.2), rng.uniform(0.88, 1.12)
    window = replace(LOCATOR_WINDOW, width=LOCATOR_WINDOW.width / scale).sample(frame, centre, roll)
    truth = np.zeros(11, np.float32)
    if hand:
        palm, wrist, arm = _wrist_and_arm(hand, centre, roll)
        truth[:] = [1, hand.side, *palm * scale, *wrist * scale, *arm]
    return {"window": packed(window * scale), "truth": truth}


def _any_close_up(rng: np.random.Generator) -> CloseUp:
    """From any sensor, as far away as hands are looked for, and often pointing any way."""
    kind = ANY_WAY if rng.random() < 0.35 else str(rng.choice(_KINDS, p=_KIND_SHARES))
    who, distance = person(int(rng.choice(TRAINING_SEEDS))), 0.45 + 2.25 * rng.beta(1.2, 1.5)
    hand = close_up(who, kind, distance, Sensor.flawed(rng), 0.5, rng)
    return replace(hand, frame=without_pinholes(hand.frame))


def _around(hand: CloseUp, rng: np.random.Generator) -> Iterator[Example]:
    for spread in (0.012, 0.025, 0.04):
        yield _sighting(hand.frame, hand.palm + rng.normal(0, spread, 3), hand, rng)


def sightings(rng: np.random.Generator) -> Iterator[Example]:
    """Hands, and all else that the proposal stage finds in a scene."""
    stock = furniture_stock(rng, 240)
    for _ in range(600):
        hand = _any_close_up(rng)
        for view in (hand, cropped(hand, rng)):
            yield from _around(view, rng)
            for centre in propose_hands(view.frame.coarse, 3.0, 1):
                if np.linalg.norm(centre - hand.palm) < 0.11:
                    yield _sighting(view.frame, centre, view, rng)
        figures = [
            random_figure(TRAINING_SEEDS, rng) for _ in range(rng.choice(3, p=(0.35, 0.45, 0.2)))
        ]
        if figures and rng.random() < 0.4:
            who = person(int(rng.choice(TRAINING_SEEDS)))
            figures[0] = gesturing(who, str(rng.choice(LABELS)), int(rng.integers(2)), -Y, rng)
        figures = [dressed_anyhow(figure, rng) for figure in figures]
        scene = random_scene(figures, stock, rng.uniform(0.7, 2.8), 240.0, (272, 204), rng)
        shot = shoot(*scene, Sensor.flawed(rng), rng)
        shot = replace(shot, frame=without_pinholes(shot.frame))
        hands = [CloseUp.of(shot, who, side) for who in range(len(shot.joints)) for side in (0, 1)]
        exposed = shot.exposed[:, HANDS].ravel()
        for hand, seen in zip(hands, exposed, strict=True):
            if seen and hand.palm[2] < 3:
                yield _sighting(shot.frame, hand.palm + rng.normal(0, 0.035, 3), hand, rng)
        body_parts = shot.joints[shot.in_sight]
        body_parts = rng.permutation(body_parts)[:2] + rng.normal(0, 0.03, 3) - (0, 0, 0.05)
        for centre in [*propose_hands(shot.frame.coarse, 3.0, 16), *body_parts]:
            distances = np.array([np.linalg.norm(centre - hand.palm) for hand in hands] + [np.inf])
            nearest = distances.argmin()
            if distances[nearest] > 0.17:
                yield _sighting(shot.frame, centre, None, rng)
            elif distances[nearest] < 0.12 and exposed[nearest]:
                yield _sighting(shot.frame, centre, hands[nearest], rng)
