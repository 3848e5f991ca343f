"""The models of all tasks, opened."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from depth_recognition.errors import InputError
from depth_recognition.gestures.gesture import POSE, TASKS
from depth_recognition.gestures.movements.model import MovementModel
from depth_recognition.gestures.pose_model import PoseModel
from depth_recognition.gestures.user_labels import UserLabels, to_retrain

Model = PoseModel | MovementModel


def open_model(task: str, path: Path | str = "") -> Model:
    """The shipped one if there is no path."""
    return PoseModel.load(path) if task == POSE else MovementModel.load(task, path)


@dataclass(frozen=True)
class UserModels:
    """What was taught live. Each works beside its task's main model."""

    pose: PoseModel | None = None
    motion: MovementModel | None = None
    action: MovementModel | None = None

    @classmethod
    def load(cls, tasks: Collection[str] = TASKS) -> UserModels:
        """From the user's data folder."""
        paths = UserLabels().model_paths()
        try:
            return cls(**{task: open_model(task, paths[task]) for task in tasks if task in paths})  # type: ignore[arg-type]
        except InputError as error:
            raise to_retrain(error) from None

    @property
    def headers(self) -> dict[str, dict]:
        return {task: model.header for task, model in vars(self).items() if model}
