"""Shipped actions by SIMULATED people whom training never saw:
`python -m benchmarks.simulated_actions`. Frames are rendered at the tracker's resolution, at 15 Hz.
"""

import argparse
from collections import Counter, defaultdict

import numpy as np

from depth_recognition.bodies.crops import Body
from depth_recognition.bodies.tracker import BodyTracker
from depth_recognition.gestures.gesture import ACTION, Gesture
from depth_recognition.gestures.movements.actions import ActionRecognizer
from depth_recognition.gestures.movements.model import MovementModel
from depth_recognition.recordings.annotations import Annotation
from depth_recognition.training.streams import EventScores
from simulation import stories
from simulation.people import HELD_OUT_SEEDS, person
from simulation.sensors import Sensor
from simulation.vocabulary import perform


def events_of(story: stories.Story, rng: np.random.Generator) -> list[tuple[float, Gesture]]:
    """The tracker is not told how the camera moves."""
    tracker, recognizer, events = BodyTracker(), ActionRecognizer(MovementModel.load(ACTION)), []
    for shot, _ in story.coarse().shots(15, rng):
        stamp, bodies = shot.frame.stamp, [Body(one) for one in tracker.track(shot.frame)]
        events += [(stamp, event) for event in recognizer.update(stamp, bodies)]
    return events + [(stamp, event) for event in recognizer.finish()]


def routines(count: int, rng: np.random.Generator) -> None:
    scores: dict[str, EventScores] = defaultdict(EventScores)
    for index in range(count):
        distance = 1.0 + index % 4
        story = stories.actions(Sensor.random(rng), rng, distance)
        actor = story.actors[0]
        annotations = [Annotation(one.start, one.end, one.label, "") for one in actor.performances]
        scores["moving base"].add(annotations, events_of(stories.driving(story), rng))
        events, manner = events_of(story, rng), actor.manner
        groups = {
            "still base": True,
            f"still base, {distance:.0f} m": True,
            "still base, slow, small or trembling": (
                manner.slowness > 1.3 or manner.size < 0.8 or manner.tremor
            ),
            "still base, seated at first": actor.posture == "sitting",
        }
        for name in filter(groups.get, groups):
            scores[name].add(annotations, events)
    for name, score in sorted(scores.items()):
        summary = score.summary()
        print(
            f"{name}: F1 {summary['f1']:.3f}; {summary['found']} found, missed"
            f" {dict(score.missed)}, false {dict(score.false)}; 95 % by {summary['delay_95']:+.2f}"
            " s from the end",
            flush=True,
        )


def stops(count: int, rng: np.random.Generator) -> None:
    heard: Counter = Counter()
    for index in range(count):
        story = stories.stage(person(int(rng.choice(HELD_OUT_SEEDS))), Sensor.random(rng), rng)
        perform(story.actors[0].wait(0.5), "stop").wait(0.3)
        events = events_of(stories.driving(story) if index % 2 else story, rng)
        heard["+".join(event.label for _, event in events) or "none"] += 1
    print(f"{count} stops, half from a moving base: {dict(heard)}", flush=True)


def fidgeting(count: int, rng: np.random.Generator) -> None:
    false: Counter = Counter()
    minutes = 0.0
    for index in range(count):
        story = stories.fidgeting(Sensor.random(rng), rng)
        events = events_of(stories.driving(story) if index % 4 == 3 else story, rng)
        false.update(event.label for _, event in events)
        minutes += story.actors[0].time / 60
    print(
        f"fidgeting: {10 * false.total() / minutes:.2f} events in 10 min; {dict(false)} in"
        f" {minutes:.0f} min"
    )


def main() -> None:
    parts = {"routines": (routines, 32), "stops": (stops, 150), "fidgeting": (fidgeting, 56)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for name in options.only:
        measure, count = parts[name]
        measure(count, np.random.default_rng(options.seed))


if __name__ == "__main__":
    main()
