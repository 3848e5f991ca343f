"""Hand poses of SIMULATED people whom training never saw: `python -m benchmarks.simulated`."""

import argparse
from collections import Counter

import numpy as np

from depth_recognition.gestures.gesture import POINT
from depth_recognition.gestures.poses.model import PoseModel
from depth_recognition.gestures.recognizer import GestureRecognizer, GestureSettings
from depth_recognition.hands.segmentation import HandSegmenter, HandSettings
from depth_recognition.pipeline import Pipeline
from depth_recognition.recordings.recording import Moment
from simulation import stories
from simulation.close_ups import close_up
from simulation.geometry import unit
from simulation.hand_shapes import OTHER, POSES
from simulation.people import HELD_OUT_SEEDS, person
from simulation.sensors import SENSORS, Sensor

DISTANCES = (0.6, 1.0, 1.5, 1.8, 2.2)
KINDS = list(SENSORS)


def reach(rng: np.random.Generator) -> None:
    """Single frames, with the distance limits lifted so that they can be chosen."""
    segmenter = HandSegmenter(HandSettings(max_range=3.0))
    recognizer = GestureRecognizer(
        PoseModel.load(), GestureSettings(max_distance=5.0, max_pixel=0.05)
    )
    print("% of poses missed / misnamed / of other shapes accepted, at", *DISTANCES, "m")
    for kind in SENSORS:
        cells = []
        for distance in DISTANCES:
            tally = Counter[str]()
            for label in POSES * 20 + (OTHER,) * 80:
                shown = close_up(
                    person(int(rng.choice(HELD_OUT_SEEDS))), label, distance, Sensor(kind), 0.5, rng
                )
                hands = [
                    h
                    for h in segmenter.segment(shown.frame)
                    if np.linalg.norm(h.position - shown.palm) < 0.1
                ]
                prediction = recognizer.judge(hands[0] if hands else None)
                if label == OTHER:
                    tally["other"] += prediction.accepted
                else:
                    tally[
                        "missed"
                        if not prediction.accepted
                        else "right"
                        if prediction.label == label
                        else "misnamed"
                    ] += 1
            cells.append(
                f"{tally['missed'] / 1.6:.0f} / {tally['misnamed'] / 1.6:.0f} /"
                f" {tally['other'] / 0.8:.0f}"
            )
        print(f"{kind}:", " | ".join(cells), flush=True)


def pointing(rng: np.random.Generator) -> None:
    """Single frames within 1.5 m, against the line from the index finger's knuckle to its tip."""
    segmenter, recognizer, errors = HandSegmenter(), GestureRecognizer(PoseModel.load()), []
    for run in range(150):
        who, sensor = person(int(rng.choice(HELD_OUT_SEEDS))), Sensor(KINDS[run % 3])
        shown = close_up(who, POINT, rng.uniform(0.6, 1.5), sensor, 0.5, rng)
        for hand in segmenter.segment(shown.frame)[:1]:
            if recognizer.judge(hand)[::2] == (POINT, True):
                errors.append(np.arccos(hand.direction @ unit(shown.points[8] - shown.points[5])))
    median, worst = np.degrees(np.percentile(errors, [50, 90]))
    print(f"{len(errors)} rays: median error {median:.0f} degrees, 90th percentile {worst:.0f}")


def events(story: stories.Story, fps: float, rng: np.random.Generator) -> list[tuple[str, float]]:
    moments = (Moment(shot.frame.stamp, shot.frame) for shot, _ in story.shots(fps, rng))
    return [
        (g.label, r.stamp) for r in Pipeline().run(moments) for g in r.gestures if not g.released
    ]


def delay(rng: np.random.Generator) -> None:
    """From when a raised palm comes to rest, at 30 Hz. Missed palms are counted apart."""
    delays, extra = [], 0
    for run in range(42):
        story = stories.pose(Sensor(KINDS[run % 3]), rng, "open_palm")
        found = events(story, 30, rng)
        stamps = [stamp for label, stamp in found if label == "open_palm"]
        delays.append(min(stamps, default=np.inf) - story.actors[0].performances[0].start)
        extra += len(found) - bool(stamps)
    waits = np.array(delays)
    print(
        f"{len(waits)} palms: median {np.median(waits):.2f} s, {(waits <= 0.4).sum()} within 0.4 s,"
        f" {np.isinf(waits).sum()} missed, {extra} extra events"
    )


def idle(rng: np.random.Generator) -> None:
    found = [events(stories.idle(Sensor(KINDS[run % 3]), rng), 10, rng) for run in range(60)]
    print(
        f"{len(found)} idle or carrying people: events"
        f" {[label for one in found for label, _ in one]}"
    )


def main() -> None:
    parts = {part.__name__: part for part in (reach, pointing, delay, idle)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for name in options.only:
        print(f"simulated {name}:", flush=True)
        parts[name](np.random.default_rng(options.seed))


if __name__ == "__main__":
    main()
