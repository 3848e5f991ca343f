"""Counting down, and cutting each take out of the stream."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from depth_recognition.bodies.crops import crop_around
from depth_recognition.errors import InputError
from depth_recognition.gestures.catalogue import ModelSettings, label_owners
from depth_recognition.gestures.gesture import ACTION, MOTION, POSE, TASKS
from depth_recognition.gestures.taught_folder import TaughtFolder
from depth_recognition.hands.hand import Hand
from depth_recognition.sensing.frames import DepthFrame, Intrinsics
from depth_recognition.sensing.skeleton import NO_TRACK, Skeleton
from depth_recognition.sensing.stamps import Continuity
from depth_recognition.settings import Settings, setting
from depth_recognition.storage import checked_name

GET_READY, SHOW, LEARNING = "get_ready", "show", "learning"
_FIRST_COUNTDOWN, _COUNTDOWN = 3.0, 2.0
_SECONDS = {POSE: 1.5, MOTION: 3.0, ACTION: 3.5}
BETWEEN_TAKES = _COUNTDOWN + min(_SECONDS.values())  # from one's end to the next one's, at least
_POSE_FRAMES, _MOVEMENT_STEP = 10, 0.06  # frames kept of a take; seconds between them
_LEAST_SHARE = {POSE: 0.5, MOTION: 0.25, ACTION: 0.7}  # of frames that must show the performer
_LEAST_FRAMES, _LEAST_STIR, _MARGIN = 4, 0.15, 0.35
_FARTHEST_POSE = 1.5
_RETRIES = 3
_ADVICE = {
    POSE: "hold the pose clear of your body, and turn it a little",
    MOTION: "make the motion once, with the hand clear of your body",
    ACTION: "do the action once, from rest to rest",
}


@dataclass(frozen=True)
class Request(Settings):
    label: str = setting("", "What its events will be called.")
    task: str = setting(POSE, "What is shown.", among=TASKS)
    takes: int = setting(3, "How many times it is shown.", (1, 10))
    seconds: float = setting(0.0, "The length of a take; 0 suits the task.", (0.0, 15.0))
    either_hand: bool = setting(False, "Learn the mirror image too.")
    track_id: int = setting(NO_TRACK, "Who shows it; 0 for the nearest.")


def checked_request(
    models: ModelSettings, label: str, task: str, takes: int, **more: Any
) -> Request:
    """An empty task is the label's own, if it exists; no takes is the usual number."""
    label, headers, user = checked_name(label), models.headers(), models.user_headers()
    task = task or label_owners(headers, user).get(label, POSE)
    request = Request(label, task, takes or Request.takes, **more)
    TaughtFolder().label_folder(task, label)
    for other, header in (*headers.items(), *user.items()):
        if other != task and label in header.get("labels", ()):
            raise InputError(
                f"{label} is already taught as a {other}; remove it, or choose another label"
            )
    return request


class TakeFrame(NamedTuple):
    """The performer's part of a frame, and the whole frame's camera and shape."""

    crop: DepthFrame
    camera: Intrinsics
    shape: tuple[int, ...]

    def frame(self) -> DepthFrame:
        """Blank but for the performer, so that neither the room nor bystanders are stored."""
        crop, depth = self.crop, np.zeros(self.shape, np.uint16)
        left, top = (
            round(self.camera.cx - crop.intrinsics.cx),
            round(self.camera.cy - crop.intrinsics.cy),
        )
        depth[top : top + len(crop.depth), left : left + crop.depth.shape[1]] = crop.depth
        return DepthFrame(depth, self.camera, crop.stamp, crop.roll)


@dataclass
class _Take:
    start: float
    track_id: int
    frames: int = 0
    shown: int = 0
    kept: list[TakeFrame] = field(default_factory=list)
    joints: list[np.ndarray] = field(default_factory=list)


class Session:
    """`phase`, `taken`, `seconds_left` and `hint` say what the performer should do now."""

    def __init__(self, request: Request) -> None:
        self.request, self._seconds = request, request.seconds or _SECONDS[request.task]
        self.phase, self.taken, self.seconds_left = GET_READY, 0, _FIRST_COUNTDOWN
        self.hint = _ADVICE[request.task]
        self._take, self._time, self._failures = _Take(math.inf, NO_TRACK), Continuity(), 0

    def update(
        self, frame: DepthFrame, skeletons: Sequence[Skeleton], hands: Sequence[Hand]
    ) -> list[TakeFrame]:
        """The take that this frame completes, if any."""
        if self.phase == LEARNING:
            return []
        earlier = self._take.kept[:1]
        resized = earlier and (earlier[0].camera, earlier[0].shape) != (
            frame.intrinsics,
            frame.depth.shape,
        )
        if self._time.breaks_at(frame.stamp) or resized:
            self._take = _Take(frame.stamp + _FIRST_COUNTDOWN, self.request.track_id)
        elapsed = frame.stamp - self._take.start
        if elapsed < 0:
            self.phase, self.seconds_left = GET_READY, -elapsed
        elif elapsed < self._seconds:
            self.phase, self.seconds_left = SHOW, self._seconds - elapsed
            self._record(frame, skeletons, hands)
        else:
            return self._end_take(frame.stamp)
        return []

    def _record(
        self, frame: DepthFrame, skeletons: Sequence[Skeleton], hands: Sequence[Hand]
    ) -> None:
        take, task = self._take, self.request.task
        people = [one for one in skeletons if take.track_id in (NO_TRACK, one.track_id)]
        raised = [
            hand
            for hand in hands
            if hand.patch is not None
            and (take.track_id == NO_TRACK or hand.track_id == take.track_id)
            and (task != POSE or hand.position[2] <= _FARTHEST_POSE)
        ]
        points: list[np.ndarray]
        if task == ACTION:
            person, points = min(people, key=lambda one: one.trunk[2], default=None), []
        else:
            person, points = (raised[0].skeleton, [raised[0].position]) if raised else (None, [])
        if person:
            take.track_id, points = person.track_id, [*points, *person.joints]
            take.joints.append(person.joints)
        take.frames, take.shown = take.frames + 1, take.shown + bool(points)
        step = self._seconds / _POSE_FRAMES if task == POSE else _MOVEMENT_STEP
        due = not take.kept or frame.stamp - take.kept[-1].crop.stamp >= step
        if points and due and (crop := crop_around(frame, np.array(points), _MARGIN)):
            take.kept.append(TakeFrame(crop, frame.intrinsics, frame.depth.shape))

    def _end_take(self, stamp: float) -> list[TakeFrame]:
        take, self._take = self._take, _Take(stamp + _COUNTDOWN, self.request.track_id)
        self.phase, self.seconds_left = GET_READY, _COUNTDOWN
        if fault := self._fault(take):
            self._failures += 1
            if self._failures > _RETRIES:
                raise InputError(f"{fault}. Nothing was stored")
            self.hint = f"again: {fault}"
            return []
        self.taken, self.hint = self.taken + 1, _ADVICE[self.request.task]
        if self.taken == self.request.takes:
            self.phase, self.seconds_left, self.hint = LEARNING, 0.0, ""
        return take.kept

    def _fault(self, take: _Take) -> str:
        task = self.request.task
        if len(take.kept) < _LEAST_FRAMES or take.shown < _LEAST_SHARE[task] * take.frames:
            if task == ACTION:
                return "nobody stayed in view; stand 1 to 4 m away, with your arms in the picture"
            return "no raised hand was seen; hold it up, clear of your body, within 1.5 m"
        if task == ACTION:
            reach = np.fmax.reduce(take.joints) - np.fmin.reduce(take.joints)
            if np.fmax.reduce(reach, axis=None) < _LEAST_STIR:
                return "nobody moved; start from rest when the countdown ends"
        return ""
