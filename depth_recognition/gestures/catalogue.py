"""The models of all tasks together: their files, and which task reports each label."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from depth_recognition.errors import InputError
from depth_recognition.gestures.gesture import MOTION, POSE, TASKS
from depth_recognition.gestures.movements.model import MovementModel
from depth_recognition.gestures.poses.model import PoseModel
from depth_recognition.gestures.taught_folder import TaughtFolder, to_retrain
from depth_recognition.models.files import ModelFile
from depth_recognition.settings import Settings, setting

Header = Mapping[str, Any]
_FROM_TRAIN = "A file from `depth-recognition train"
Model = PoseModel | MovementModel


@dataclass(frozen=True)
class ModelSettings(Settings):
    pose_model: str = setting("", f"{_FROM_TRAIN} pose`; empty for the shipped one.")
    motion_model: str = setting("", f"{_FROM_TRAIN} motion`; empty for no motions.")
    action_model: str = setting("", f"{_FROM_TRAIN} action`; empty for the shipped one.")
    taught: bool = setting(True, "Add the labels that were taught live.")

    @classmethod
    def of(cls, paths: Iterable[str]) -> ModelSettings:
        """Each file under the task that it says it is for."""
        found: dict[str, str] = {}
        for path in paths:
            task = ModelFile.load(Path(path).expanduser(), arrays=False).task
            if task not in TASKS:
                raise InputError(f"{path} is a model for {task}; give one for {', '.join(TASKS)}")
            if found.setdefault(f"{task}_model", path) != path:
                raise InputError(f"there is more than one model for {task}; give one")
        return cls(**found)  # type: ignore[arg-type]

    def headers(self) -> dict[str, Header]:
        paths = {task: getattr(self, f"{task}_model") for task in TASKS}
        return {
            task: ModelFile.named(path, task, arrays=False).header if path or task != MOTION else {}
            for task, path in paths.items()
        }

    def user_headers(self) -> dict[str, dict]:
        return TaughtFolder().headers() if self.taught else {}


@dataclass(frozen=True)
class LabelSettings(Settings):
    labels: tuple[str, ...] = setting((), "Report only these labels; empty for all.")


def label_owners(headers: Mapping[str, Header], user: Mapping[str, Header]) -> dict[str, str]:
    """The task of each label. One that is taught leaves its shipped task."""
    owners = {
        label: task for task, header in headers.items() for label in header.get("base_labels", ())
    }
    taught: dict[str, str] = {}
    for task, header in headers.items():
        for label in header.get("labels", ()):
            if taught.setdefault(label, task) != task:
                raise InputError(
                    f"{label} is taught as both {taught[label]} and {task}; rename one of them"
                )
    return owners | taught | {label: task for task in user for label in user[task]["labels"]}


def check_labels(wanted: Collection[str], owners: Collection[str]) -> None:
    if unknown := set(wanted) - set(owners):
        raise InputError(
            f"no model has the label {min(unknown)}; choose among {', '.join(sorted(owners))}"
        )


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
        paths = TaughtFolder().model_paths()
        try:
            return cls(**{task: open_model(task, paths[task]) for task in tasks if task in paths})  # type: ignore[arg-type]
        except InputError as error:
            raise to_retrain(error) from None

    @property
    def headers(self) -> dict[str, dict]:
        return {task: model.header for task, model in vars(self).items() if model}
