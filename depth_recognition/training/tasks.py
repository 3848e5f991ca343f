"""What differs between the tasks: an example, a model made from examples, and its prediction."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from depth_recognition.bodies.crops import Body, bodies_in
from depth_recognition.errors import InputError
from depth_recognition.gestures.catalogue import Model, open_model
from depth_recognition.gestures.gesture import ACTION, MOTION, POSE
from depth_recognition.gestures.movements import training as movement_training
from depth_recognition.gestures.movements.actions import ActionSettings
from depth_recognition.gestures.movements.body_descriptors import BodyDescriber
from depth_recognition.gestures.movements.following import body_trajectories, hand_trajectories
from depth_recognition.gestures.movements.model import METHODS, MovementModel
from depth_recognition.gestures.poses import model as pose_model, training as pose_training
from depth_recognition.gestures.poses.model import PoseModel
from depth_recognition.gestures.recognizer import GestureRecognizer, GestureSettings
from depth_recognition.models.calibration import Progress, no_progress
from depth_recognition.models.classifiers import Prediction
from depth_recognition.pipeline import Perception
from depth_recognition.recordings.recording import Moment
from depth_recognition.sensing.skeleton import Skeleton


class Example(NamedTuple):
    """`content` is a hand or a list of trajectories; it is empty if nothing was found to describe.

    In an example with no label, nothing is meant.
    """

    label: str | None
    group: str
    content: Any


@dataclass(frozen=True)
class TrainingOptions:
    method: str = "default"
    extend: bool = False
    either_hand: bool = False


class Task(ABC):
    """Examples are described for the `options` or, if one is given, for the trained `model`."""

    name: str
    unit: str
    subject: str

    def __init__(self, options: TrainingOptions, model: Model | None = None) -> None:
        methods = pose_model.METHODS if self.name == POSE else METHODS[self.name]
        if options.method not in methods:
            raise InputError(
                f"{self.name} has no method {options.method}; choose among {', '.join(methods)}"
            )
        self.options, self.model, self._perception = options, model, Perception()

    @abstractmethod
    def contents(self, moments: Iterable[Moment]) -> Iterable[Any]:
        """The examples in one short recording."""

    @abstractmethod
    def judge(self, model: Any, contents: Iterable[Any]) -> Iterable[Prediction]: ...

    @abstractmethod
    def _teach(self, found: Sequence[Example], progress: Progress) -> Model: ...

    def train(self, examples: Sequence[Example], progress: Progress = no_progress) -> Any:
        """A `Model` of this task's kind."""
        found = [one for one in examples if one.content]
        wanted, shown = ({one.label for one in some if one.label} for some in (examples, found))
        if unseen := wanted - shown:
            raise InputError(
                f"no {self.subject} was found for {', '.join(sorted(unseen))}; "
                "look at a recording with `depth-recognition run --video`, and check its intrinsics"
            )
        if not shown:
            raise InputError(f"nothing is labelled for {self.name}; mark some performances")
        return self._teach(found, progress)


class PoseTask(Task):
    name, unit, subject = POSE, "frames", "raised hand"

    def contents(self, moments: Iterable[Moment]) -> Iterable[Any]:
        return map(self._perception.shown_hand, moments)

    def judge(self, model: PoseModel, contents: Iterable[Any]) -> Iterable[Prediction]:
        return map(GestureRecognizer(model).judge, contents)

    def _teach(self, found: Sequence[Example], progress: Progress) -> Model:
        patches, labels = [one.content.patch for one in found], [str(one.label) for one in found]
        return pose_training.teach(patches, labels, **vars(self.options), progress=progress)


class _MovementTask(Task):
    unit, threshold = "recordings", 0.0

    def __init__(self, options: TrainingOptions, model: Any = None) -> None:
        super().__init__(options, model)
        method = METHODS[self.name][options.method]
        taught = model and model.taught
        self._region: Any = (taught and taught.region) if model else method.region
        self._features: Any = (taught and taught.features) if model else method.features()

    def judge(self, model: MovementModel, contents: Iterable[Any]) -> Iterable[Prediction]:
        return (
            model.judge(trajectories[0] if trajectories else None, self.threshold)
            for trajectories in contents
        )

    def _teach(self, found: Sequence[Example], progress: Progress) -> Model:
        return movement_training.teach(
            self.name,
            [one.content for one in found if one.label],
            [one.label for one in found if one.label],
            [one.group for one in found if one.label],
            [one.content[0] for one in found if not one.label],
            self.options.method,
            self.options.extend,
            progress,
        )


class MotionTask(_MovementTask):
    name, subject, threshold = MOTION, "raised hand", GestureSettings().min_confidence

    def contents(self, moments: Iterable[Moment]) -> Iterable[Any]:
        self._perception.reset()
        frames = ((moment.stamp, self._perception.see(moment)[1]) for moment in moments)
        return [hand_trajectories(frames, self._region, self._features, self.options.either_hand)]


class ActionTask(_MovementTask):
    name, subject, threshold = ACTION, "person", ActionSettings().min_confidence

    @cached_property
    def _describer(self) -> BodyDescriber | None:
        return self._region and BodyDescriber(self._region)

    def contents(self, moments: Iterable[Moment]) -> Iterable[Any]:
        frames = self._bodies(moments)
        return [
            body_trajectories(frames, self._describer, self._features, self.options.either_hand)
        ]

    def _bodies(self, moments: Iterable[Moment]) -> Iterator[tuple[float, list[Body]]]:
        """Where recorded joints drop out, the last ones say where to look in the depth."""
        self._perception.reset()
        last: list[Skeleton] = []
        for moment in moments:
            skeletons = self._perception.skeletons(moment)
            last = skeletons or [one for one in last if one.is_foreign and moment.frame]
            yield moment.stamp, bodies_in(moment.frame, last)


TASKS: dict[str, Any] = {task.name: task for task in (PoseTask, MotionTask, ActionTask)}


def load_model(task: str, path: str = "") -> Model:
    """The shipped one if there is no path."""
    if task == MOTION and not path:
        raise InputError(
            "no motions are shipped: waves and swipes are actions. Use `action`, or train your own"
        )
    return open_model(task, path)
