"""The body tracker on SIMULATED people: `python -m benchmarks.simulated_bodies [--mocap FOLDER]`.

Training saw neither these people nor this actor's captured motion.
"""

import argparse
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice
from pathlib import Path

import numpy as np

from benchmarks.joints import NOBODY, SCORED, nearest
from depth_recognition.bodies.crops import person_masks
from depth_recognition.bodies.tracker import BodyTracker
from depth_recognition.sensing.floor import find_floor
from depth_recognition.sensing.frames import COARSE_FOCAL
from depth_recognition.sensing.optics import without_pinholes
from depth_recognition.sensing.skeleton import POSTURES, Skeleton
from depth_recognition.sensing.transforms import UPRIGHT, RigidTransform
from simulation import stories
from simulation.decoys import DECOYS, dummy
from simulation.motions import capture_files, captured
from simulation.people import HELD_OUT_SEEDS
from simulation.render import Camera
from simulation.scenes import Shot, furniture_stock, random_figure, random_scene, shoot
from simulation.sensors import SENSORS, Sensor

KINDS = list(SENSORS)
_FRAMES = 300


@dataclass(frozen=True)
class Sight:
    """How one person in a cluttered room is seen. They are turned any way."""

    posture: str | None = None
    distances: tuple[float, float] = (1, 4.5)
    cropped: bool = False
    flawed: bool = False
    people: int = 1
    dummies: bool = True

    def shots(
        self, rng: np.random.Generator, captures: Sequence[Path]
    ) -> Iterator[tuple[Shot, Camera]]:
        """Those with the neck in sight or, if they are cropped, a third to two of the trunk."""
        stock = furniture_stock(
            rng, 200, [one for one in DECOYS if self.dummies or one is not dummy]
        )
        for _ in count():
            posture = self.posture or str(rng.choice(POSTURES[:2], p=(0.75, 0.25)))
            figures = [
                random_figure(HELD_OUT_SEEDS, rng, posture, captures) for _ in range(self.people)
            ]
            if self.flawed:
                figures = [one.darkened(*rng.uniform(0, 0.8, 3)) for one in figures]
            distance, sensor = rng.uniform(*self.distances), Sensor.flawed(rng)
            scene = random_scene(
                figures, stock, distance, COARSE_FOCAL, (160, 120), rng, self.cropped
            )
            shot = shoot(*scene, sensor if self.flawed else Sensor.random(rng), rng)
            if not figures or (
                1 / 3 <= shot.trunks()[1][0] <= 2 / 3 if self.cropped else shot.in_sight[0, 1]
            ):
                yield replace(shot, frame=without_pinholes(shot.frame)), scene[2]


SIGHTS = {posture: Sight(posture) for posture in POSTURES} | {
    "0.5 to 1 m": Sight(distances=(0.5, 1)),
    "half out of the picture": Sight(cropped=True),
    "dark clothes and flawed cameras": Sight(flawed=True),
}


def _found(skeletons: list[Skeleton], truth: np.ndarray) -> Skeleton | None:
    skeleton = nearest(skeletons, truth)
    return skeleton if np.linalg.norm(skeleton.joints - truth, axis=1)[:4].min() < 0.4 else None


def _degrees(a: np.ndarray, b: np.ndarray) -> float:
    return float(np.degrees(np.arccos(np.clip(a @ b, -1, 1))))


def joints(rng: np.random.Generator, captures: Sequence[Path]) -> None:
    """Single frames. All but the first figure are of the people who were found."""
    tracker = BodyTracker()
    for name, sight in SIGHTS.items():
        close, named, overlaps, turns = [], [], [], []
        for shot, _ in islice(sight.shots(rng, captures), _FRAMES):
            tracker.reset()
            if skeleton := _found(tracker.track(shot.frame), truth := shot.joints[0]):
                errors = np.linalg.norm(skeleton.joints - truth, axis=1)
                close += (errors[SCORED] < 0.1)[shot.in_sight[0, SCORED]].tolist()
                named.append(skeleton.posture == shot.postures[0])
                ours = person_masks(shot.frame, [skeleton]) > 0
                theirs = (shot.owners == 0) & (shot.frame.depth > 0)
                overlaps.append((ours & theirs).sum() / (ours | theirs).sum())
                turns.append(_degrees(skeleton.facing, replace(NOBODY, joints=truth).facing))
        print(
            f"{name}: found {len(named) / _FRAMES:.1%}; joints within 10 cm {np.mean(close):.1%},"
            f" posture right {np.mean(named):.0%}, mask IoU {np.mean(overlaps):.3f},"
            f" facing off by {np.median(turns):.0f} degrees at the median",
            flush=True,
        )


def empty(rng: np.random.Generator, captures: Sequence[Path]) -> None:
    tracker = BodyTracker()
    for name, dummies in (("without", False), ("with", True)):
        haunted = 0
        for shot, _ in islice(Sight(people=0, dummies=dummies).shots(rng, captures), 500):
            tracker.reset()
            haunted += bool(tracker.track(shot.frame))
        print(f"someone is found in {haunted} of 500 cluttered rooms {name} dummies")


def floor(rng: np.random.Generator, captures: Sequence[Path]) -> None:
    rows = []
    for shot, camera in islice(Sight().shots(rng, captures), 1000):
        up, depth = camera.axes[2], shot.frame.depth
        points = camera.intrinsics.unproject(np.indices(depth.shape[::-1]).T, depth / 1000)
        in_view = ((np.abs(points @ up + camera.position[2]) < 0.05) & (depth > 0)).mean()
        found = find_floor(shot.frame)
        errors = (abs(found.height - camera.position[2]), _degrees(found.up, up)) if found else ()
        rows.append((in_view, *(errors or (np.nan, np.nan))))
    shares, metres, degrees = np.array(rows).T
    for low, high in ((0, 0.01), (0.01, 0.2), (0.2, 1)):
        chosen = (low <= shares) & (shares < high)
        height, tilt = metres[chosen], degrees[chosen]
        print(
            f"floor on {low:.0%} to {high:.0%} of the picture, {chosen.sum()} frames: unknown"
            f" {np.isnan(height).mean():.0%}, within 3 cm and 1.5 degrees"
            f" {((height < 0.03) & (tilt < 1.5)).mean():.0%}, over 10 cm or 5 degrees off"
            f" {((height > 0.1) | (tilt > 5)).mean():.1%}"
        )
    print(
        f"median errors: {100 * np.nanmedian(metres):.1f} cm, {np.nanmedian(degrees):.2f} degrees"
    )


def velocity(rng: np.random.Generator, captures: Sequence[Path]) -> None:
    """At 30 Hz, from half a second into a track, against the trunk's way in the 0.2 s around."""
    walks = [path for path in captures if "Walk" in path.stem and "Run" not in path.stem]
    plots = {
        "scripted walks": [stories.crossing(Sensor(KINDS[run % 3]), rng) for run in range(6)],
        "captured walks": [
            stories.staged(captured(path), Sensor.random(rng), rng) for path in walks
        ],
    }
    for name, some in plots.items():
        errors = []
        for story in some:
            tracker, ages = BodyTracker(), Counter[int]()
            shots = [shot for shot, _ in story.coarse().shots(30, rng)]
            path = np.array([[replace(NOBODY, joints=j).trunk for j in s.joints] for s in shots])
            for index, shot in enumerate(shots[:-3]):
                skeletons = tracker.track(shot.frame)
                ages.update(one.track_id for one in skeletons)
                for who in np.flatnonzero(shot.in_sight[:, :4].all(axis=1)):
                    if (one := _found(skeletons, shot.joints[who])) and ages[one.track_id] > 15:
                        truth = (path[index + 3, who] - path[index - 3, who]) / 0.2
                        errors.append(np.linalg.norm(one.velocity - truth))
        if errors:
            print(
                f"{name}: off by {np.median(errors):.2f} m/s at the median; within 0.15 m/s in"
                f" {np.mean(np.array(errors) < 0.15):.0%} of {len(errors)} skeletons"
            )


def switches(rng: np.random.Generator, captures: Sequence[Path]) -> None:
    for make in (stories.crossing, stories.moving_base):
        changes, seen, people = Counter[str](), Counter[str](), 0
        for run in range(12):
            story = make(Sensor(KINDS[run % 3]), rng).coarse()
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
                        shot.frame,
                        RigidTransform(camera.axes, camera.position) if fixed else UPRIGHT,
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


def main() -> None:
    parts = {part.__name__: part for part in (joints, empty, floor, velocity, switches)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mocap", type=Path, help="a folder of the ACCAD BVH files")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    captures = capture_files(options.mocap, held_out=True) if options.mocap else []
    for name in options.only:
        print(f"simulated {name}:", flush=True)
        parts[name](np.random.default_rng(options.seed), captures)


if __name__ == "__main__":
    main()
