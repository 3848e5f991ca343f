"""The stages joined in one process."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real
from os import PathLike, fspath
from typing import Any

import numpy as np

from depth_recognition.bodies.crops import bodies_in, person_masks
from depth_recognition.bodies.tracker import BodyTracker, TrackerSettings
from depth_recognition.checking.doubts import Doubt
from depth_recognition.checking.judge import InputJudge
from depth_recognition.checking.people import Rereader
from depth_recognition.drawing import overlay
from depth_recognition.errors import InputError
from depth_recognition.events import Arbiter, awaiting_motions
from depth_recognition.gestures.catalogue import (
    LabelSettings,
    ModelSettings,
    UserModels,
    label_owners,
    open_model,
)
from depth_recognition.gestures.gesture import ACTION, MOTION, POSE, TASKS, Gesture
from depth_recognition.gestures.movements.actions import ActionRecognizer, ActionSettings
from depth_recognition.gestures.movements.model import MovementModel
from depth_recognition.gestures.poses.model import PoseModel
from depth_recognition.gestures.recognizer import GestureRecognizer, GestureSettings
from depth_recognition.hands.hand import Hand
from depth_recognition.hands.segmentation import HandSegmenter, HandSettings
from depth_recognition.identity.gallery.registry import GallerySettings, Registry
from depth_recognition.identity.gallery.store import split_off_gallery
from depth_recognition.identity.reidentifier import IdentityEvent, Presence, Reidentifier
from depth_recognition.models.classifiers import Prediction
from depth_recognition.recordings.recording import Moment
from depth_recognition.sensing.encodings import to_millimetres
from depth_recognition.sensing.floor import Floor
from depth_recognition.sensing.frames import BLANK, DepthFrame, Intrinsics
from depth_recognition.sensing.optics import without_pinholes
from depth_recognition.sensing.skeleton import Skeleton
from depth_recognition.sensing.stamps import Continuity

File = str | PathLike


@dataclass(frozen=True, eq=False)
class Result:
    """All that was found at one moment. `poses` has a prediction for each hand.

    With a `doubt` about the input, the only events are `stop`, `open_palm` and releases.
    A `closing` result repeats the last moment, with the events that the end of the stream caused.
    """

    stamp: float
    frame: DepthFrame | None
    skeletons: list[Skeleton]
    hands: list[Hand]
    poses: list[Prediction]
    gestures: list[Gesture]
    actions: list[Gesture] = field(default_factory=list)
    identity_events: list[IdentityEvent] = field(default_factory=list)
    people: list[Presence] = field(default_factory=list)
    floor: Floor | None = None
    doubt: Doubt | None = None
    closing: bool = False

    @cached_property
    def masks(self) -> np.ndarray | None:
        """As the frame: 1 at the pixels of the first skeleton, 2 at the second's, and so on."""
        return person_masks(self.frame, self.skeletons) if self.frame else None

    def picture(self, caption: str = "") -> np.ndarray:
        """The frame with all this drawn on it, as BGR."""
        hands = [(hand.position, pose) for hand, pose in zip(self.hands, self.poses, strict=True)]
        names = {one.track_id: one.person for one in self.people}
        return overlay(self.frame or BLANK, self.skeletons, hands, caption, names)


class ClosingEvents(list[Gesture]):
    """The `gestures` and then the `actions` that the end of a stream caused, and who has left."""

    def __init__(self, events: list[Gesture], identity_events: list[IdentityEvent]) -> None:
        self.gestures, self.actions = _by_topic(events)
        self.identity_events = identity_events
        super().__init__(self.gestures + self.actions)


def _by_topic(events: list[Gesture]) -> tuple[list[Gesture], list[Gesture]]:
    return [e for e in events if e.task != ACTION], [e for e in events if e.task == ACTION]


class Perception:
    """People and hands. A moment's own joints, if it has any, replace the body tracker."""

    def __init__(
        self, bodies: TrackerSettings | None = None, hands: HandSettings | None = None
    ) -> None:
        self._tracker, self._segmenter = BodyTracker(bodies), HandSegmenter(hands)

    def reset(self) -> None:
        self._tracker.reset()
        self._segmenter.reset()

    def skeletons(self, moment: Moment) -> list[Skeleton]:
        if moment.frame and moment.skeletons is None:
            return self._tracker.track(moment.frame)
        return self._tracker.adopt(moment.stamp, moment.frame, moment.skeletons or [])

    @property
    def floor(self) -> Floor | None:
        return self._tracker.floor

    def see(self, moment: Moment) -> tuple[list[Skeleton], list[Hand]]:
        skeletons = self.skeletons(moment)
        return skeletons, self._segmenter.follow(moment.frame, skeletons) if moment.frame else []

    def shown_hand(self, moment: Moment) -> Hand | None:
        """The nearest raised hand of one moment, found with no memory of any other."""
        self.reset()
        return next((hand for hand in self.see(moment)[1] if hand.patch is not None), None)


class Pipeline:
    """`models` are files from `train`, of any tasks. With `labels`, only those are reported.

    By default it adds the labels that the user `taught` live, and names people from their
    `gallery`. It changes neither.
    """

    def __init__(
        self,
        pose_model: PoseModel | File | None = None,
        bodies: TrackerSettings | None = None,
        hands: HandSettings | None = None,
        gestures: GestureSettings | None = None,
        *,
        models: Iterable[File] | File = (),
        gallery: File | None = None,
        motion_model: MovementModel | File | None = None,
        action_model: MovementModel | File | None = None,
        actions: ActionSettings | None = None,
        labels: Collection[str] = (),
        identity: Reidentifier | None = None,
        taught: UserModels | bool | None = None,
        check_input: bool = True,
    ) -> None:
        _expect(TrackerSettings, bodies=bodies)
        _expect(HandSettings, hands=hands)
        _expect(GestureSettings, gestures=gestures)
        _expect(ActionSettings, actions=actions)
        _expect(Reidentifier, identity=identity)
        _expect(UserModels | bool, taught=taught)
        gallery_file, files = split_off_gallery(
            _paths("models", models), *_paths("gallery", gallery)
        )
        if identity and gallery_file:
            raise InputError("identity has a gallery of its own; give only one of the two")
        opened = _opened(files, pose=pose_model, motion=motion_model, action=action_model)
        if not isinstance(taught, UserModels):
            taught = UserModels() if taught is False else UserModels.load()
        headers = {task: model.header for task, model in opened.items()}
        self.label_tasks = label_owners(headers, taught.headers)
        self._time, self._perception = Continuity(), Perception(bodies, hands)
        self._check_input, self._rereader = check_input, Rereader()
        self._judge: InputJudge | None = None
        self._gestures = GestureRecognizer(opened[POSE], gestures, opened[MOTION])
        self._gestures.add(taught)
        self._actions = ActionRecognizer(opened[ACTION], actions)
        self._actions.add(taught.action, awaiting_motions(self.label_tasks))
        self.identity = identity or Reidentifier(Registry(GallerySettings(gallery_file, True)))
        self._arbiter = Arbiter(self.label_tasks, LabelSettings(_as_given(labels)).labels)

    def process(
        self,
        depth: np.ndarray | Moment,
        intrinsics: Intrinsics | None = None,
        stamp: float | None = None,
    ) -> Result:
        """The next image of a stream, in uint16 millimetres or float metres, or a `Moment`."""
        given = depth if isinstance(depth, Moment) else _moment(depth, intrinsics, stamp)
        moment = self._steadied(given)
        stamp, frame = moment.stamp, moment.frame
        skeletons, hands = self._perception.see(moment)
        doubt = self._doubt(given.stamp, moment, skeletons)
        bodies = bodies_in(frame, skeletons)
        poses, gestures = self._gestures.update(stamp, hands)
        actions = self._actions.update(stamp, bodies)
        identity_events, people = self.identity.update(stamp, bodies)
        events = self._arbiter.settle(stamp, gestures + actions, bool(doubt))
        self._arbiter.hear_people(stamp, people)
        found = skeletons, hands, poses, *_by_topic(events), identity_events, people
        return Result(given.stamp, frame, *found, self._perception.floor, doubt)

    def finish(self) -> ClosingEvents:
        """End the stream: close open movements, release what is held, and let everyone leave."""
        events = self._gestures.finish() + self._actions.finish()
        events = self._arbiter.settle(
            self._time.latest, events, bool(self._judge and self._judge.doubt)
        )
        self._perception.reset()
        self._arbiter.reset()
        self._time, self._judge = Continuity(), None
        return ClosingEvents(events, self.identity.finish())

    def run(self, moments: Iterable[Moment] | File) -> Iterator[Result]:
        """A whole stream or recording: a result for each moment, and then any `closing` one."""
        if isinstance(moments, File):
            from depth_recognition.recordings.opening import open_recording  # slow to load

            moments = open_recording(fspath(moments))
        last = None
        try:
            for moment in moments:
                yield (last := self.process(moment))
        except InputError:
            # What came before the damage still counts, and no pose is left held.
            yield from self._closing(last)
            raise
        yield from self._closing(last)

    def _closing(self, last: Result | None) -> Iterator[Result]:
        doubt = self._judge.finish() if self._judge else None
        events = self.finish()
        if last and (events or events.identity_events or doubt != last.doubt):
            yield replace(last, **vars(events), doubt=doubt, closing=True)

    def _steadied(self, moment: Moment) -> Moment:
        stamp, frame = self._time.steady(moment.stamp), moment.frame
        if frame:
            frame = without_pinholes(frame if stamp == frame.stamp else replace(frame, stamp=stamp))
        return Moment(stamp, frame, moment.skeletons)

    def _doubt(self, stamp: float, moment: Moment, skeletons: list[Skeleton]) -> Doubt | None:
        if self._check_input and not self._judge:
            self._judge = InputJudge(self._rereader if moment.skeletons is None else None)
        return self._judge.check(stamp, moment.frame, skeletons) if self._judge else None


def _expect(kind: Any, **argument: Any) -> None:
    ((name, value),) = argument.items()
    if value is not None and not isinstance(value, kind):
        kinds = " or ".join(one.__name__ for one in getattr(kind, "__args__", [kind]))
        raise InputError(f"{name} is {value!r:.60}; give a {kinds}")


def _as_given(names: Any) -> Any:
    return list(names) if isinstance(names, Iterable) and not isinstance(names, str) else names


def _paths(name: str, given: Any) -> list[str]:
    paths = [] if given is None else _as_given(given)
    paths = paths if isinstance(paths, list) else [paths]
    for path in paths:
        _expect(File, **{name: path})
    return [fspath(path) for path in paths]


def _opened(files: list[str], **given: Any) -> dict[str, Any]:
    """Each task's model: the one given, the one among the files, or else the shipped one."""
    paths, models = ModelSettings.of(files), {}
    for task in TASKS:
        name, model = f"{task}_model", given[task]
        _expect((PoseModel if task == POSE else MovementModel) | File, **{name: model})
        if (model and getattr(paths, name)) or getattr(model, "task", task) != task:
            raise InputError(f"{name} must be the one model for {task}; give it once")
        path = getattr(paths, name) if model is None else model
        models[task] = open_model(task, fspath(path)) if isinstance(path, File) else path
    return models


def _moment(depth: Any, intrinsics: Any, stamp: Any) -> Moment:
    if not isinstance(depth, np.ndarray):
        raise InputError(f"the depth is a {type(depth).__name__}; give a NumPy array, or a Moment")
    if not (isinstance(stamp, Real) and math.isfinite(stamp)):
        raise InputError(f"the stamp is {stamp!r:.60}; give the frame's time in seconds")
    pixels = to_millimetres(depth) if depth.dtype.kind == "f" else depth
    return Moment(float(stamp), DepthFrame(pixels, intrinsics, float(stamp)))
