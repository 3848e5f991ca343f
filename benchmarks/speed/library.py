"""CPU time of the library beside MediaPipe's, in interleaved rounds."""

import json
import subprocess
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.speed import kernels
from benchmarks.speed.inputs import ENROLLED, VGA, Inputs
from benchmarks.speed.kernels import Job, at_30_hz
from depth_recognition.gestures.catalogue import open_model
from depth_recognition.identity.gallery.registry import GallerySettings, Registry
from depth_recognition.identity.reidentifier import Reidentifier
from depth_recognition.pipeline import Pipeline
from depth_recognition.recordings.recording import Moment

_ROUNDS, _BOTH = 5, "MediaPipe Hands and Pose"


def pipeline_job(
    inputs: Inputs, people: int = 1, size: tuple[int, int] = VGA, enrolled: int = 1, labels: int = 0
) -> Job:
    models = (
        {f"{task}_model": open_model(task, path) for task, path in inputs.models(labels).items()}
        if labels
        else {}
    )
    registry = Registry(GallerySettings(str(inputs.gallery(enrolled)), read_only=True))
    pipeline = Pipeline(identity=Reidentifier(registry), **models)  # type: ignore[arg-type]
    step, frames = (
        at_30_hz(lambda frame: pipeline.process(Moment(frame.stamp, frame))),
        inputs.scene(people, size),
    )
    results = [step(frame) for frame in frames]
    assert np.median([len(one.skeletons) for one in results]) == people, "everyone must be tracked"
    if people == 1:
        assert np.mean([any(pose.label for pose in one.poses) for one in results]) > 0.9, (
            "the hand must be read"
        )
        assert size != VGA or any(
            who.person == ENROLLED for one in results for who in one.people
        ), "and they must be named"
    return step, frames


def measure(inputs: Inputs) -> None:
    cases: dict[str, dict] = {"one enrolled person showing a hand": {}}
    cases |= {"{}x{}".format(*size): {"size": size} for size in ((320, 240), (1280, 720))}
    cases |= {f"{count} people": {"people": count} for count in (0, 2, 6)}
    cases |= {f"{count} enrolled": {"enrolled": count} for count in (10, 1000)}
    cases |= {f"{count} taught labels a task": {"labels": count} for count in (5, 100)}
    jobs = {f"pipeline, {name}": pipeline_job(inputs, **options) for name, options in cases.items()}
    ratios = [*((name, _BOTH) for name in jobs), *kernels.RATIOS]
    medians = _timed(jobs | kernels.jobs(inputs), inputs)
    for name, seconds in medians.items():
        print(f"{name}: {seconds * 1000:.3f} ms")
    for ours, theirs in ratios:
        print(f"{ours} / {theirs}: {medians[ours] / medians[theirs]:.3f}")


def _timed(jobs: dict[str, Job], inputs: Inputs) -> dict[str, float]:
    times = defaultdict(list)
    line = [inputs.mediapipe, str(Path(__file__).with_name("mediapipe_peer.py")), str(inputs.data)]
    with subprocess.Popen(
        line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as peer:
        assert peer.stdin
        assert peer.stdout
        for _ in range(_ROUNDS):  # in turns, so that a busy spell slows all alike
            print(file=peer.stdin, flush=True)
            for name, (seconds, found) in json.loads(peer.stdout.readline()).items():
                assert found > 0.8, f"{name} must find what it is timed on"
                times[name].append(seconds)
            times[_BOTH].append(times["MediaPipe Hands"][-1] + times["MediaPipe Pose"][-1])
            for name, (work, items) in jobs.items():
                start = time.process_time()
                for item in items:
                    work(item)
                times[name].append((time.process_time() - start) / len(items))
    return {name: float(np.median(seconds)) for name, seconds in times.items()}
