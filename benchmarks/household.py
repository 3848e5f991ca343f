"""Names in a simulated household, through the whole pipeline: `python -m benchmarks.household`."""

import argparse
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from depth_recognition.identity.gallery.registry import GallerySettings, Registry
from depth_recognition.identity.reidentifier import Reidentifier
from depth_recognition.pipeline import Pipeline, Result
from depth_recognition.recordings.recording import Moment
from simulation import household
from simulation.sensors import SENSORS, Sensor
from simulation.stories import Story

FPS, ENROLLED, STRANGERS, VISITS = 15.0, 3, 4, 30
_FIRST_SEED = 20_000


@dataclass
class Tally:
    counts: Counter = field(default_factory=Counter)
    waits: list[float] = field(default_factory=list)

    def report(self) -> str:
        n, (median, slow) = self.counts, np.percentile(self.waits or [np.nan], [50, 90])
        return (
            f"{n['named']} of {n['visits']} visits by the enrolled were named, after a median"
            f" {median:.1f} s (90th percentile {slow:.1f} s); {n['wrong']} of {n['events']} events"
            f" ({n['named events']} with a name) carried a wrong name; {n['strangers named']} of"
            f" {n['strangers']} strangers' visits got a name; {n['same id']} of {n['returns']}"
            f" returning strangers got their earlier id, and {n['wrong id']} another's"
        )


def play(
    story: Story, pipeline: Pipeline, rng: np.random.Generator
) -> Iterator[tuple[Result, dict]]:
    """Each result, with the actor whom each track is nearest to."""
    shots = [shot for shot, _ in story.shots(FPS, rng)]
    actor_of: dict[int, int] = {}
    results = pipeline.run(Moment(shot.frame.stamp, shot.frame) for shot in shots)
    for shot, result in zip([*shots, shots[-1]], results, strict=False):
        for skeleton in result.skeletons:
            gaps = np.linalg.norm(shot.joints[:, :4].mean(axis=1) - skeleton.trunk, axis=1)
            actor_of[skeleton.track_id] = int(gaps.argmin()) if gaps.min() < 0.6 else -1
        yield result, actor_of


def one_household(seed: int, sensor: Sensor, gallery: Path, tally: Tally) -> None:
    rng, first = np.random.default_rng(seed), _FIRST_SEED + 10 * seed
    stage = Reidentifier(Registry(GallerySettings(str(gallery))))
    pipeline, ids = Pipeline(identity=stage), dict[int, set[int]]()
    for who in range(ENROLLED):
        story = household.enrolment(household.dressed(first + who, 0), sensor, rng)
        enrolment = stage.enrol(str(who), seconds=story.actors[0].time - 0.5)
        list(play(story, pipeline, rng))
        print(f"  {enrolment.message}", flush=True)
    for day in range(1, VISITS + 1):
        probabilities = np.repeat([0.7 / ENROLLED, 0.3 / STRANGERS], [ENROLLED, STRANGERS])
        cast = rng.choice(
            len(probabilities), 1 + (day % 3 == 0), replace=False, p=probabilities
        ).tolist()
        story = household.visit([household.dressed(first + who, day) for who in cast], sensor, rng)
        score_visit(play(story, pipeline, rng), cast, ids, tally)
    stage.registry.close()


def score_visit(played: Iterator, cast: list[int], ids: dict[int, set[int]], tally: Tally) -> None:
    """`ids` gathers the anonymous ids that each stranger has had."""
    seen, named, last_id, n = {}, {}, {}, tally.counts  # type: ignore[var-annotated]
    for result, actor_of in played:
        who_is = {track: cast[actor] for track, actor in actor_of.items() if actor >= 0}
        for one in result.people:
            who = who_is.get(one.track_id, -1)
            seen.setdefault(who, result.stamp)
            if one.person and (one.person == str(who) or who >= ENROLLED):
                named.setdefault(who, result.stamp)
            if one.stranger_id:
                last_id[who] = one.stranger_id
        for event in [*result.identity_events, *result.gestures, *result.actions]:
            n["events"] += 1
            n["named events"] += bool(event.person)
            n["wrong"] += event.person not in ("", str(who_is.get(event.track_id)))
    for who in cast:
        if who < ENROLLED:
            n["visits"] += 1
            n["named"] += who in named
            tally.waits += [named[who] - seen[who]] if who in named else []
            continue
        n["strangers"] += 1
        n["strangers named"] += who in named
        n["returns"] += who in ids
        n["same id"] += last_id.get(who) in ids.get(who, ())
        n["wrong id"] += any(last_id.get(who) in had for other, had in ids.items() if other != who)
        if who in last_id:
            ids.setdefault(who, set()).add(last_id[who])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0], help="one household each")
    parser.add_argument("--sensor", choices=SENSORS, default="stereo")
    options, tally = parser.parse_args(), Tally()
    for seed in options.seeds:
        with tempfile.TemporaryDirectory() as folder:
            one_household(seed, Sensor(options.sensor), Path(folder) / "gallery.db", tally)
        print(f"up to household {seed}: {tally.report()}", flush=True)


if __name__ == "__main__":
    main()
