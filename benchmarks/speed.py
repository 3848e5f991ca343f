"""CPU time beside yardsticks: `python -m benchmarks.speed DATA --mediapipe PYTHON`."""

import argparse
import json
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.numpy_h3df import numpy_h3df
from depth_recognition.bodies.tracker import BodyTracker, TrackerSettings
from depth_recognition.gestures.pose_model import PoseModel
from depth_recognition.gestures.recognizer import GestureRecognizer
from depth_recognition.h3df.descriptor import H3DF, H3DFSettings
from depth_recognition.h3df.facets import filled
from depth_recognition.h3df.orientation import warped
from depth_recognition.hands.patches import PATCH
from depth_recognition.hands.segmentation import HandSegmenter
from depth_recognition.pipeline import Pipeline
from depth_recognition.recordings.opening import open_recording
from depth_recognition.recordings.recording import Moment
from depth_recognition.sensing.frames import DepthFrame, Intrinsics
from depth_recognition.training.examples import read_examples
from depth_recognition.training.tasks import Lesson, PoseTask

Job = tuple[Callable[[Any], object], Sequence]
ROUNDS = 9
RATIOS = (
    ("H3DF, hand", "NumPy H3DF, hand"),
    ("H3DF, hand", "OpenCV HOG"),
    ("H3DF, no background", "NumPy H3DF, no background"),
    ("H3DF, no background", "OpenCV HOG"),
    ("frame to shipped label", "MediaPipe Hands"),
    ("frame to shipped label", "MediaPipe Hands, told to expect one"),
    ("frame to taught label", "MediaPipe Hands"),
    ("frame to taught label", "MediaPipe Hands, told to expect one"),
    ("tracker, 1", "MediaPipe Pose"),
    ("tracker, 6", "tracker, 1"),
    ("tracker, 6, all measured each frame", "tracker, 1"),
)


def frames_of(path: Path) -> list[DepthFrame]:
    return [moment.frame for moment in open_recording(path) if moment.frame]


def with_hands(rooms: list[DepthFrame], crops: list[DepthFrame]) -> list[DepthFrame]:
    """Real hands held in front of a real room: no real 640x480 recording shows both."""
    frames = []
    for room, crop in zip(rooms, crops, strict=False):
        depth, (height, width) = room.depth.copy(), crop.depth.shape
        hand = (crop.depth > 0) & (crop.depth < 1000)
        depth[150 : 150 + height, 120 : 120 + width][hand] = crop.depth[hand]
        frames.append(DepthFrame(depth, room.intrinsics))
    return frames


def crowd(person: list[DepthFrame], people: int) -> list[DepthFrame]:
    """Copies of one real person side by side, in a 640x480 frame."""
    frames = []
    for frame in person:
        depth = np.zeros((480, 640), np.uint16)
        for place in (0, 1, -1, 2, -2, 3)[:people]:
            shifted = np.roll(
                frame.depth.repeat(2, axis=0).repeat(2, axis=1), 100 * place - 50, axis=1
            )
            depth = np.where(depth > 0, depth, shifted)
        frames.append(DepthFrame(depth, frame.intrinsics.scaled(2, 2)))
    return frames


def descriptor_jobs(patches: list[np.ndarray]) -> dict[str, Job]:
    h3df = H3DF(H3DFSettings(size=100, oriented=False), PATCH.width)
    hands = [
        warped(patch, 100, zoom=1.5) for patch in patches
    ]  # about as tight as the paper's crops
    solid = [cv2.GaussianBlur(filled(patch, 0), (0, 0), 3) for patch in hands]
    hog = cv2.HOGDescriptor((96, 96), (16, 16), (8, 8), (8, 8), 9)
    jobs: dict[str, Job] = {
        "OpenCV HOG": (hog.compute, [(p[:96, :96] * 800 + 80).astype(np.uint8) for p in solid])
    }
    for name, inputs in (("hand", hands), ("no background", solid)):
        np.testing.assert_allclose(
            h3df.describe(inputs[0]), numpy_h3df(inputs[0], h3df.pixel), atol=1e-3
        )
        jobs[f"H3DF, {name}"] = h3df.describe, inputs
        jobs[f"NumPy H3DF, {name}"] = lambda patch: numpy_h3df(patch, h3df.pixel), inputs
    return jobs


def label_job(model: PoseModel, frames: list[DepthFrame]) -> Job:
    segmenter, recognizer = HandSegmenter(), GestureRecognizer(model)

    def labels(frame: DepthFrame) -> list[str | None]:
        return [recognizer.judge(hand).label for hand in segmenter.segment(frame)]

    assert np.mean([any(labels(frame)) for frame in frames]) > 0.9, (
        "the timed frames must give labels"
    )
    return labels, frames


def at_30_hz(step: Callable[[DepthFrame], Any]) -> Callable[[DepthFrame], Any]:
    clock = count()
    return lambda frame: step(replace(frame, stamp=next(clock) / 30))


def tracker_job(frames: list[DepthFrame], people: int, settings: TrackerSettings) -> Job:
    track = at_30_hz(BodyTracker(settings).track)
    assert np.median([len(track(frame)) for frame in frames]) == people, "everyone must be tracked"
    return track, frames


def pipeline_job(frames: list[DepthFrame], size: tuple[int, int]) -> Job:
    pipeline, scale = Pipeline(), size[1] / 480

    def resized(frame: DepthFrame) -> DepthFrame:
        depth = cv2.resize(frame.depth, None, fx=scale, fy=scale, interpolation=cv2.INTER_NEAREST)
        margin, focal = (size[0] - depth.shape[1]) // 2, frame.intrinsics.fx * scale
        return DepthFrame(
            np.pad(depth, ((0, 0), (margin, margin)), "edge"),
            Intrinsics(focal, focal, size[0] / 2, size[1] / 2),
        )

    return at_30_hz(lambda frame: pipeline.process(Moment(frame.stamp, frame))), [
        resized(one) for one in frames
    ]


def all_jobs(data: Path) -> dict[str, Job]:
    letters = read_examples(PoseTask(Lesson()), data / "asl_letters")
    jobs = descriptor_jobs(
        [
            one.content.patch
            for one in letters[::30]
            if one.content and one.content.patch is not None
        ]
    )
    shown = with_hands(
        frames_of(data / "scenes/two_people_realsense.npz")
        + frames_of(data / "scenes/classroom.npz")[::3],
        frames_of(data / "asl_letters/v/b1_1.npz"),
    )
    jobs["frame to shipped label"] = label_job(PoseModel.load(), shown)
    jobs["frame to taught label"] = label_job(PoseTask(Lesson()).train(letters), shown)
    person, default = frames_of(data / "utd_mhad/arm_curl/s03_1.npz"), TrackerSettings()
    jobs["tracker, 1"] = tracker_job(crowd(person, 1), 1, default)
    jobs["tracker, 6"] = tracker_job(crowd(person, 6), 6, default)
    jobs["tracker, 6, all measured each frame"] = tracker_job(
        crowd(person, 6), 6, TrackerSettings(measured_per_frame=6)
    )
    for size in ((320, 240), (640, 480), (1280, 720)):
        jobs[f"pipeline, demo, {size[0]}x{size[1]}"] = pipeline_job(
            frames_of(Path(__file__).parents[1] / "demo/simulated")[40:80], size
        )
    return jobs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "--mediapipe", required=True, metavar="PYTHON", help="one with mediapipe==0.10.21"
    )
    options = parser.parse_args()
    cv2.setNumThreads(1)
    threadpool_limits(1)
    jobs, times = all_jobs(options.data), defaultdict(list)
    line = [options.mediapipe, Path(__file__).with_name("mediapipe_peer.py"), options.data]
    with subprocess.Popen(
        line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as peer:
        assert peer.stdin
        assert peer.stdout
        for _ in range(ROUNDS):  # in turns, so that a busy spell slows all alike
            print(file=peer.stdin, flush=True)
            for name, (seconds, found) in json.loads(peer.stdout.readline()).items():
                assert found > 0.8, f"{name} must find what it is timed on"
                times[name].append(seconds)
            for name, (work, inputs) in jobs.items():
                start = time.process_time()
                for item in inputs:
                    work(item)
                times[name].append((time.process_time() - start) / len(inputs))
    medians = {name: np.median(seconds) for name, seconds in times.items()}
    for name, seconds in medians.items():
        print(f"{name}: {seconds * 1000:.3f} ms")
    for ours, theirs in RATIOS:
        print(f"{ours} / {theirs}: {medians[ours] / medians[theirs]:.3f}")


if __name__ == "__main__":
    main()
