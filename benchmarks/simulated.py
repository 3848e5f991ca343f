"""SIMULATED people whom training never saw: `python -m benchmarks.simulated`."""

import argparse
from collections import Counter
from dataclasses import replace

import numpy as np

from benchmarks.joints import SCORED, nearest
from depth_recognition.bodies.tracker import BodyTracker
from depth_recognition.gestures.gesture import POINT
from depth_recognition.gestures.pose_model import PoseModel
from depth_recognition.gestures.recognizer import GestureRecognizer, GestureSettings
from depth_recognition.hands.segmentation import HandSegmenter, HandSettings
from depth_recognition.pipeline import Pipeline
from depth_recognition.recordings.recording import Moment
from depth_recognition.sensing.placement import UPRIGHT, Placement
from depth_recognition.sensing.sampling import COARSE_FOCAL
from depth_recognition.sensing.skeleton import POSTURES
from simulation import stories
from simulation.close_ups import close_up
from simulation.geometry import unit
from simulation.hand_shapes import OTHER, POSES
from simulation.people import HELD_OUT_SEEDS, person
from simulation.scenes import furniture_stock, random_figure, random_scene, shoot
from simulation.sensors import SENSORS, Sensor

DISTANCES = (0.6, 1.0, 1.5, 1.8, 2.2)
KINDS = list(SENSORS)


def coarse(story: stories.Story) -> stories.Story:
    """The tracker sees no more than this, and it renders much faster."""

    def camera(time: float) -> stories.Camera:
        full = story.camera(time)
        scale = COARSE_FOCAL / full.intrinsics.fx
        width, height = round(full.width * scale), round(full.height * scale)
        return replace(
            full, intrinsics=full.intrinsics.scaled(scale, scale), width=width, height=height
        )

    return replace(story, camera=camera)


def joints(rng: np.random.Generator) -> None:
    """Single frames of people 1 to 4.5 m away in clutter, turned any way, neck in sight."""
    tracker, stock = BodyTracker(), furniture_stock(rng, 120)
    for posture in POSTURES:
        found: list[bool] = []
        close, named = [], []
        while len(found) < 200:
            figures = [random_figure(HELD_OUT_SEEDS, rng, posture)]
            scene = random_scene(figures, stock, rng.uniform(1, 4.5), COARSE_FOCAL, (160, 120), rng)
            shot = shoot(*scene, Sensor.random(rng), rng)
            if not shot.in_sight[0, 1]:
                continue
            tracker.reset()
            skeleton = nearest(tracker.track(shot.frame), shot.joints[0])
            errors = np.linalg.norm(skeleton.joints - shot.joints[0], axis=1)
            found.append(errors[:4].min() < 0.4)
            if found[-1]:
                close += (errors[SCORED] < 0.1)[shot.in_sight[0, SCORED]].tolist()
                named.append(skeleton.posture == posture)
        print(
            f"{posture}: found {np.mean(found):.0%}; then joints within 10 cm {np.mean(close):.0%},"
            f" posture right {np.mean(named):.0%}"
        )


def empty(rng: np.random.Generator) -> None:
    tracker, stock, haunted = BodyTracker(), furniture_stock(rng, 120), 0
    for _ in range(500):
        scene = random_scene([], stock, rng.uniform(1, 4.5), COARSE_FOCAL, (160, 120), rng)
        tracker.reset()
        haunted += bool(tracker.track(shoot(*scene, Sensor.random(rng), rng).frame))
    print(f"someone is found in {haunted} of 500 empty rooms")


def switches(rng: np.random.Generator) -> None:
    for make in (stories.crossing, stories.moving_base):
        changes, seen, people = Counter[str](), Counter[str](), 0
        for run in range(12):
            story = coarse(make(Sensor(KINDS[run % 3]), rng))
            trackers = {"camera frame": BodyTracker(), "fixed frame": BodyTracker()}
            last: dict[tuple[str, int], int] = {}
            people += len(story.actors)
            for shot, camera in story.shots(15, rng):
                in_sight = np.flatnonzero(shot.in_sight[:, :4].sum(axis=1) >= 3)
                seen["all"] += len(in_sight)
                # Someone who leaves the picture rightly comes back with a new id.
                across = camera.intrinsics.project(shot.joints[:, 1])[:, 0]
                last = {key: old for key, old in last.items() if 0 <= across[key[1]] < camera.width}
                for name, tracker in trackers.items():
                    fixed = name == "fixed frame"
                    skeletons = tracker.track(
                        shot.frame, Placement(camera.axes, camera.position) if fixed else UPRIGHT
                    )
                    for who in in_sight:
                        match = nearest(skeletons, shot.joints[who])
                        if np.linalg.norm(match["neck"] - shot.joints[who, 1]) < 0.3:
                            seen[name] += 1
                            changes[name] += last.get((name, who), match.track_id) != match.track_id
                            last[name, who] = match.track_id
        for name in trackers:
            print(
                f"{make.__name__}, {name}: {changes[name]} id switches among {people} people;"
                f" tracked in {seen[name] / seen['all']:.0%} of the frames that show them"
            )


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
                verdict = recognizer.judge(hands[0] if hands else None)
                if label == OTHER:
                    tally["other"] += verdict.accepted
                else:
                    tally[
                        "missed"
                        if not verdict.accepted
                        else "right"
                        if verdict.label == label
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
    parts = {
        part.__name__: part for part in (joints, empty, switches, reach, pointing, delay, idle)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for name in options.only:
        print(f"simulated {name}:", flush=True)
        parts[name](np.random.default_rng(options.seed))


if __name__ == "__main__":
    main()
