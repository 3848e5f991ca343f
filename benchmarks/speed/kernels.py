"""Single stages, and the yardstick of each."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

import cv2
import numpy as np

from benchmarks.speed.inputs import Inputs, frames_of
from benchmarks.speed.numpy_h3df import numpy_h3df
from depth_recognition.bodies.crops import person_masks
from depth_recognition.bodies.tracker import BodyTracker, TrackerSettings
from depth_recognition.gestures.poses.model import PoseModel
from depth_recognition.gestures.recognizer import GestureRecognizer
from depth_recognition.h3df.descriptor import H3DF, H3DFSettings
from depth_recognition.h3df.facets import filled
from depth_recognition.h3df.orientation import warped
from depth_recognition.hands.patches import PATCH
from depth_recognition.hands.segmentation import HandSegmenter
from depth_recognition.recordings.recording import ReadSettings
from depth_recognition.sensing.frames import DepthFrame
from depth_recognition.sensing.skeleton import Skeleton
from depth_recognition.training.examples import read_examples
from depth_recognition.training.tasks import PoseTask, TrainingOptions

Job = tuple[Callable[[Any], object], Sequence]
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


def with_hands(rooms: list[DepthFrame], crops: list[DepthFrame]) -> list[DepthFrame]:
    """Real hands held in front of a real room: no real 640x480 recording shows both."""
    frames = []
    for room, crop in zip(rooms, crops, strict=False):
        depth, (height, width) = room.depth.copy(), crop.depth.shape
        hand = (crop.depth > 0) & (crop.depth < 1000)
        depth[150 : 150 + height, 120 : 120 + width][hand] = crop.depth[hand]
        frames.append(DepthFrame(depth, room.intrinsics))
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
    """With masks and the floor."""
    tracker = BodyTracker(settings)

    @at_30_hz
    def track(frame: DepthFrame) -> list[Skeleton]:
        person_masks(frame, skeletons := tracker.track(frame))
        return skeletons

    assert np.median([len(track(frame)) for frame in frames]) == people, "everyone must be tracked"
    return track, frames


def jobs(inputs: Inputs) -> dict[str, Job]:
    data = inputs.data
    letters = read_examples(
        PoseTask(TrainingOptions()), data / "asl_letters", ReadSettings(end=0.5)
    )
    jobs = descriptor_jobs(
        [one.content.patch for one in letters[::5] if one.content and one.content.patch is not None]
    )
    shown = with_hands(
        frames_of(data / "scenes/two_people_realsense.npz")
        + frames_of(data / "scenes/classroom.npz")[::3],
        frames_of(data / "asl_letters/v/b1_1.npz"),
    )
    jobs["frame to shipped label"] = label_job(PoseModel.load(), shown)
    jobs["frame to taught label"] = label_job(PoseTask(TrainingOptions()).train(letters), shown)
    default = TrackerSettings()
    jobs["tracker, 1"] = tracker_job(inputs.crowd(1), 1, default)
    jobs["tracker, 6"] = tracker_job(inputs.crowd(6), 6, default)
    jobs["tracker, 6, all measured each frame"] = tracker_job(
        inputs.crowd(6), 6, TrackerSettings(measured_per_frame=6)
    )
    return jobs
