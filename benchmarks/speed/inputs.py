"""What is timed: real scenes at any size, and models and galleries of any size."""

from __future__ import annotations

import shutil
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from pathlib import Path

import cv2
import numpy as np

from depth_recognition.gestures.gesture import ACTION, MOTION, POSE
from depth_recognition.gestures.taught_folder import TaughtFolder
from depth_recognition.identity.evidence import gaussian
from depth_recognition.identity.gallery.store import Gallery, Visit
from depth_recognition.identity.model import IdentityModel
from depth_recognition.recordings.clips import write_clip
from depth_recognition.recordings.opening import labelled_recordings, open_recording
from depth_recognition.sensing.frames import DepthFrame, Intrinsics
from depth_recognition.training.live.learner import retrain
from depth_recognition.training.probes import ProbeReader
from depth_recognition.training.tasks import TASKS, Example, TrainingOptions

VGA, ENROLLED = (640, 480), "enrolled"
_SCENES = {
    0: "scenes/empty_kitchen.npz",
    1: "scenes/hand_kinect2.npz",
    2: "scenes/two_people_realsense.npz",
}
_TAUGHT_FROM = {POSE: "asl_letters", MOTION: "msr_gesture3d", ACTION: "msr_action3d"}
_FOCAL_PER_ROW = 0.9


@cache
def frames_of(path: Path) -> list[DepthFrame]:
    return [moment.frame for moment in open_recording(path) if moment.frame]


def resized(frame: DepthFrame, size: tuple[int, int]) -> DepthFrame:
    """Through a camera of that size, with at least the usual focal length."""
    focal = max(_FOCAL_PER_ROW, frame.intrinsics.fy / len(frame.depth)) * size[1]
    camera = Intrinsics(focal, focal, size[0] / 2, size[1] / 2)
    warp = (camera.matrix @ np.linalg.inv(frame.intrinsics.matrix))[:2]
    depth = cv2.warpAffine(
        frame.depth, warp, size, flags=cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE
    )
    return DepthFrame(depth, camera)


@dataclass(frozen=True)
class Inputs:
    data: Path
    folder: Path
    mediapipe: str

    def scene(self, people: int, size: tuple[int, int] = VGA) -> list[DepthFrame]:
        """Forwards and back, so that it loops. The one person is near, and shows hand shapes."""
        frames = frames_of(self.data / _SCENES[people]) if people in _SCENES else self.crowd(people)
        frames = [resized(frame, size) for frame in frames]
        return frames + frames[::-1]

    def crowd(self, people: int) -> list[DepthFrame]:
        """Copies of one real person side by side, in a 640x480 frame."""
        frames = []
        for frame in frames_of(self.data / "utd_mhad/arm_curl/s03_1.npz"):
            depth, person = (
                np.zeros(VGA[::-1], np.uint16),
                frame.depth.repeat(2, axis=0).repeat(2, axis=1),
            )
            for place in (0, 1, -1, 2, -2, 3)[:people]:
                depth = np.where(depth > 0, depth, np.roll(person, 100 * place - 50, axis=1))
            frames.append(DepthFrame(depth, frame.intrinsics.scaled(2, 2)))
        return frames

    def gallery(self, people: int) -> Path:
        """The person of the one-person scene, and others with random traits."""
        if not (path := self.folder / f"{people}.gallery").exists():
            model, rng = IdentityModel.shipped(), np.random.default_rng(0)
            seen = ProbeReader(model).read(open_recording(self.data / _SCENES[1])).evidence(model)
            others = [
                Visit(
                    str(n),
                    {
                        cue: gaussian(rng.normal(0, 1, sure.shape), sure)
                        for cue, (sure, _) in seen.items()
                    },
                )
                for n in range(people - 1)
            ]
            Gallery(path).add(model, [Visit(ENROLLED, seen), *others])
        return path

    def teach(self, labels: int) -> None:
        """Fill the data folder as if that many labels of each task had been taught live."""
        if not (kept := self.folder / f"{labels}.taught").exists():
            for task, label in product(TASKS, range(labels)):
                clips = self._clips(task)
                for take in range(3):
                    frames = frames_of(clips[label % len(clips)])
                    shown = frames[take::3][:10] if task == POSE else frames[take:]
                    write_clip(
                        kept / task / f"{task} {label}/{take}.npz",
                        [replace(resized(one, VGA), stamp=n / 15) for n, one in enumerate(shown)],
                    )
        shutil.copytree(kept, TaughtFolder().folder, dirs_exist_ok=True)
        retrain()

    def models(self, labels: int) -> dict[str, Path]:
        """For each task, that many taught labels, of one clip each, beside the shipped ones."""
        paths = {task: self.folder / f"{labels}.{task}" for task in TASKS}
        for name, path in paths.items():
            if not path.exists():
                task = TASKS[name](TrainingOptions(extend=True))
                clips = self._clips(name)
                examples = []
                for label in range(labels):
                    moments = list(open_recording(clips[label % len(clips)]))
                    shown = moments[label // len(clips) :: 3] if name == POSE else moments
                    examples += [
                        Example(f"{name} {label}", "", one) for one in task.contents(shown)
                    ]
                task.train(examples).save(path)
        return paths

    def _clips(self, task: str) -> list[Path]:
        """One of each of the set's labels, and then the next of each."""
        found = labelled_recordings(self.data / _TAUGHT_FROM[task])
        return [one.path for one in sorted(found, key=lambda one: (one.path.name, one.label))]
