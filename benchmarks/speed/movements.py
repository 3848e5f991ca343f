"""CPU time of spotting and classifying.

The streams are those of `benchmarks.streams` at 30 Hz, in which someone moves most of the time.
"""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.speed.inputs import Inputs
from benchmarks.streams import action_clips, joined
from depth_recognition.bodies.crops import Body, bodies_in
from depth_recognition.gestures.gesture import ACTION
from depth_recognition.gestures.movements.actions import ActionRecognizer
from depth_recognition.gestures.movements.body_descriptors import BodyDescriber
from depth_recognition.gestures.movements.model import MovementModel
from depth_recognition.gestures.movements.motions import MotionSpotter
from depth_recognition.gestures.movements.trajectories import rows_at
from depth_recognition.pipeline import Perception
from depth_recognition.recordings.opening import labelled_recordings, open_recording
from depth_recognition.recordings.recording import ReadSettings
from depth_recognition.sensing.skeleton import Skeleton
from depth_recognition.training.examples import read_examples
from depth_recognition.training.tasks import ActionTask, MotionTask, TrainingOptions

_FRAMES = 9000  # five minutes


def timed(name: str, update: Callable[..., Any], frames: list[tuple]) -> None:
    marks = []
    for index in range(_FRAMES + 1):
        if index % (_FRAMES // 5) == 0:
            marks.append(time.process_time())
        update(index / 30, *frames[index % len(frames)])
    print(
        f"{name}: ms a frame in each minute {(np.diff(marks) * 5000 / _FRAMES).round(2)}",
        flush=True,
    )


def trained(task: Any, folder: Path) -> Any:
    """On the odd subjects."""
    examples = [one for one in read_examples(task, folder) if int(one.group[1:]) % 2]
    started = time.process_time()
    model = task.train(examples)
    print(f"{folder.name}: {time.process_time() - started:.0f} s to train on {len(examples)} clips")
    return model


def measure(inputs: Inputs) -> None:
    data = inputs.data
    both = trained(ActionTask(TrainingOptions(extend=True)), data / "msr_action3d")
    clips = list(action_clips(data / "msr_action3d", "s02"))[::3]
    streams = joined(clips, np.random.default_rng(0))[:2]
    places, looks = (rows_at(one, np.arange(0, len(one), 0.5)) for one in streams)
    people = [
        ([Body(Skeleton(1, p, np.ones(20)))], {(0, both.taught.region): look.astype(np.float32)})
        for p, look in zip(places, looks, strict=True)
    ]
    timed(
        "shipped actions",
        ActionRecognizer(MovementModel.load(ACTION)).update,
        [one[:1] for one in people],
    )
    timed("shipped and 20 taught actions", ActionRecognizer(both).update, people)
    describer, perception = BodyDescriber(both.taught.region), Perception()

    def describe(_: float, bodies: list[Body]) -> None:
        describer.describe(bodies[0])

    for source, ours in (("our joints", True), ("recorded joints", False)):
        moments = open_recording(data / "utd_mhad/wave/s01_1.npz", ReadSettings(ignore_joints=ours))
        frames = [(bodies_in(m.frame, perception.skeletons(m)),) for m in moments]
        timed(f"describing a body, {source}", describe, frames)
    signs, hands = trained(MotionTask(TrainingOptions()), data / "msr_gesture3d").taught, []
    for one in [one for one in labelled_recordings(data / "msr_gesture3d") if one.group == "s02"][
        ::3
    ]:
        for hand in filter(None, map(perception.shown_hand, open_recording(one.path))):
            hands += [([hand], {(0, signs.region): signs.region.h3df.describe(hand.patch)})] * 3
    timed("12 taught motions", MotionSpotter([signs], 0.6).update, hands)
