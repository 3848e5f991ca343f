"""Examples, batches and losses for the action network."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from depth_recognition.bodies.tracker import BodyTracker
from simulation.people import TRAINING_SEEDS, person
from simulation.sensors import Sensor
from simulation.stories import driving, routine, stage
from simulation.training.shards import Example
from simulation.vocabulary import ACTIONS

RATE = 15
LABELS = list(ACTIONS)
_FRAMES, _MOST_PERFORMANCES = 24 * RATE, 16


def routines(rng: np.random.Generator) -> Iterator[Example]:
    """One person's joints over time, both true and as the body tracker reports them."""
    tracker = BodyTracker()
    for _ in range(5):
        story = stage(person(int(rng.choice(TRAINING_SEEDS))), Sensor.random(rng), rng)
        actor = routine(story.actors[0], _FRAMES / RATE, meant=0.45)
        if rng.random() < 0.3:
            story = replace(story, scenery=[])
        story = (driving(story) if rng.random() < 0.25 else story).coarse()
        truth, tracked = np.zeros((2, _FRAMES, 20, 4), np.float32)
        for index, (shot, _) in zip(range(_FRAMES), story.shots(RATE, rng), strict=False):
            truth[index] = np.c_[shot.joints[0], shot.in_sight[0]]
            for found in tracker.track(shot.frame):
                if np.linalg.norm(found["neck"] - truth[index, 1, :3]) < 0.4:
                    tracked[index] = np.c_[found.joints, found.confidence]
        performances = np.full((_MOST_PERFORMANCES, 5), np.inf)
        for row, one in zip(performances, actor.performances, strict=False):
            row[:] = one.start, one.clear, one.end, LABELS.index(one.label), one.side
        yield {"truth": truth, "tracked": tracked, "performances": performances}
