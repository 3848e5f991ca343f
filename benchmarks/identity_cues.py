"""Each cue and their fusion, on simulated people: `python -m benchmarks.identity_cues`."""

import argparse
import math
from itertools import islice

import numpy as np

from benchmarks.identity import fusion_figures
from depth_recognition.identity.evidence import Evidence, Viewpoint
from depth_recognition.identity.model import IdentityModel
from depth_recognition.recordings.recording import Moment
from depth_recognition.training.probes import ProbeReader
from simulation import household
from simulation.geometry import vec
from simulation.scripts import Actor
from simulation.sensors import SENSORS, Sensor
from simulation.stories import Story

PEOPLE, VISITS, FPS = range(30_000, 30_020), 4, 4.0


def short_visits(model: IdentityModel, sensor: Sensor, rng: np.random.Generator) -> None:
    """A second each, 1 to 3 m away, in other clothes and hair than at the enrolment."""
    reader = ProbeReader(model)

    def seen(story: Story) -> Evidence:
        moments = (Moment(shot.frame.stamp, shot.frame) for shot, _ in story.shots(FPS, rng))
        return reader.read(moments).evidence(model)

    people = {s: seen(household.enrolment(household.dressed(s, 0), sensor, rng)) for s in PEOPLE}
    probes = []
    for seed in PEOPLE:
        for day in range(1, VISITS + 1):
            place, heading = vec(0, rng.uniform(1, 3), 0), rng.normal(0, 0.4)
            actor = Actor(household.dressed(seed, day), place, rng, heading=heading).wait(0.95)
            probes.append((seed, seen(household.staged([actor], sensor, rng))))
    print(f"{sensor.kind}: {fusion_figures(model, people, probes)}", flush=True)


def turned_faces(model: IdentityModel, sensor: Sensor, rng: np.random.Generator) -> None:
    """From 1.1 m away and 1 m high, so adults are seen from some 30 degrees below."""
    figures = []
    for degrees in (0, 30, 60, 180):
        found = 0
        for seed in PEOPLE:
            heading = math.radians(degrees) * rng.choice([-1, 1])
            actor = Actor(household.dressed(seed, 0), vec(0, 1.1, 0), rng, heading=heading)
            ((shot, _),) = islice(household.staged([actor], sensor, rng).shots(FPS, rng), 1)
            if face := model.faces.anywhere(shot.frame):
                is_near = math.dist(face.transform.position, shot.joints[0, 0]) < 0.2
                found += degrees == 180 or (
                    is_near and abs(Viewpoint.of_face(face).yaw - heading) < 0.35
                )
        figures.append(f"{found} at {degrees} degrees")
    print(f"{sensor.kind}: of {len(PEOPLE)} faces, found {', '.join(figures)}", flush=True)


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    model, rng = IdentityModel.shipped(), np.random.default_rng(0)
    for kind in SENSORS:
        turned_faces(model, Sensor(kind), rng)
        short_visits(model, Sensor(kind), rng)


if __name__ == "__main__":
    main()
