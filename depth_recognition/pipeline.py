"""The stages joined in one process."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from depth_recognition.bodies.crops import bodies_in
from depth_recognition.bodies.masks import person_masks
from depth_recognition.bodies.tracker import BodyTracker, TrackerSettings
from depth_recognition.checking.judge import InputJudge
from depth_recognition.checking.people import Rereader
from depth_recognition.drawing import overlay
from depth_recognition.errors import InputError
from depth_recognition.events import Names, Referee, Reporter, awaiting_motions
from depth_recognition.gestures.gesture import ACTION, MOTION, POSE, Gesture
from depth_recognition.gestures.model_set import label_owners
from depth_recognition.gestures.models import UserModels
from depth_recognition.gestures.movements.actions import ActionRecognizer, ActionSettings
from depth_recognition.gestures.movements.model import MovementModel
from depth_recognition.gestures.pose_model import PoseModel
from depth_recognition.gestures.recognizer import GestureRecognizer, GestureSettings
from depth_recognition.gestures.verdict import Verdict
from depth_recognition.hands.hand import Hand
from depth_recognition.hands.segmentation import HandSegmenter, HandSettings
from depth_recognition.identity.reidentifier import IdentityEvent, Presence, Reidentifier
from depth_recognition.recordings.recording import Moment
from depth_recognition.sensing.doubts import Doubt
from depth_recognition.sensing.floor import Floor
from depth_recognition.sensing.frames import BLANK, DepthFrame
from depth_recognition.sensing.holes import without_pinholes
from depth_recognition.sensing.skeleton import Skeleton
from depth_recognition.sensing.stamps import Continuity


@dataclass(frozen=True, eq=False)
class Result:
    """All that was found at one moment. `poses` has a verdict for each hand.

    With a `doubt` about the input, the only events are `stop`, `open_palm` and releases.
    """

    stamp: float
    frame: DepthFrame | None
    skeletons: list[Skeleton]
    hands: list[Hand]
    poses: list[Verdict]
    gestures: list[Gesture]
    actions: list[Gesture] = field(default_factory=list)
    identity_events: list[IdentityEvent] = field(default_factory=list)
    people: list[Presence] = field(default_factory=list)
    floor: Floor | None = None
    doubt: Doubt | None = None

    @cached_property
    def masks(self) -> np.ndarray | None:
        """As the frame: 1 at the pixels of the first skeleton, 2 at the second's, and so on."""
        return person_masks(self.frame, self.skeletons) if self.frame else None

    def picture(self, caption: str = "") -> np.ndarray:
        """The frame with all this drawn on it, as BGR."""
        hands = [(hand.position, pose) for hand, pose in zip(self.hands, self.poses, strict=True)]
        names = {one.track_id: one.person for one in self.people}
        return overlay(self.frame or BLANK, self.skeletons, hands, caption, names)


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
    """With `labels`, only events that have one of them are reported.

    By default, `taught` has the labels that the user taught live, and `identity` names people from
    their gallery. It changes neither.
    """

    def __init__(
        self,
        pose_model: PoseModel | None = None,
        bodies: TrackerSettings | None = None,
        hands: HandSettings | None = None,
        gestures: GestureSettings | None = None,
        *,
        motion_model: MovementModel | None = None,
        action_model: MovementModel | None = None,
        actions: ActionSettings | None = None,
        labels: Collection[str] = (),
        identity: Reidentifier | None = None,
        taught: UserModels | None = None,
        check_input: bool = True,
    ) -> None:
        pose = pose_model or PoseModel.load()
        motion, action = (
            motion_model or MovementModel(MOTION),
            action_model or MovementModel.load(ACTION),
        )
        headers = {POSE: pose.header, MOTION: motion.header, ACTION: action.header}
        taught = taught or UserModels.load()
        owners = label_owners(headers, taught.headers)
        self.label_tasks = owners
        self._reporter, self._referee = Reporter(owners, labels), Referee()
        self._perception, self._stamp, self._time = Perception(bodies, hands), 0.0, Continuity()
        self._check_input, self._rereader = check_input, Rereader()
        self._judge: InputJudge | None = None
        self._gestures = GestureRecognizer(pose, gestures, motion)
        self._actions = ActionRecognizer(action, actions)
        self._gestures.add(taught)
        self._actions.add(taught.action, awaiting_motions(owners))
        self.identity = identity or Reidentifier()

    def process(self, moment: Moment) -> Result:
        """The next moment of a stream."""
        given, frame = moment.stamp, moment.frame
        stamp = self._stamp = self._time.steady(given)
        if frame:
            frame = without_pinholes(frame if stamp == given else replace(frame, stamp=stamp))
        moment = Moment(stamp, frame, moment.skeletons)
        if self._time.went_back:
            self._referee = Referee()
        skeletons, hands = self._perception.see(moment)
        doubt = self._doubt(given, moment, skeletons)
        self._reporter.cautious = bool(doubt)
        poses, gestures = self._gestures.update(stamp, hands)
        bodies = bodies_in(moment.frame, skeletons)
        events = self._settled(gestures, self._actions.update(stamp, bodies))
        identity_events, people = self.identity.update(stamp, bodies)
        self._reporter.names.hear(stamp, people)
        found = skeletons, hands, poses, *events, identity_events, people
        return Result(given, frame, *found, self._perception.floor, doubt)

    def _doubt(self, stamp: float, moment: Moment, skeletons: list[Skeleton]) -> Doubt | None:
        if self._check_input and not self._judge:
            self._judge = InputJudge(self._rereader if moment.skeletons is None else None)
        return self._judge.check(stamp, moment.frame, skeletons) if self._judge else None

    def finish(self) -> list[Gesture]:
        """End the stream, closing open movements and releasing whatever is held."""
        self._perception.reset()
        # Actions first: the poses that they are checked against are about to be released.
        actions = self._settled([], self._actions.finish())[1]
        gestures = self._settled(self._gestures.finish(), [])[0]
        self._referee, self._reporter.names = Referee(), Names()
        self._time, self._judge = Continuity(), None
        self.identity.finish()
        return gestures + actions

    def run(self, moments: Iterable[Moment]) -> Iterator[Result]:
        """A whole stream. The last result also carries the events of `finish`."""
        last = None
        try:
            for moment in moments:
                if last:
                    yield last
                last = self.process(moment)
        except InputError:
            # What came before the damage still counts, and no pose is left held.
            if last:
                yield self._finished(last)
            raise
        if last:
            yield self._finished(last)

    def _finished(self, last: Result) -> Result:
        doubt = self._judge.finish() if self._judge else None
        departures, events = self.identity.finish(), self.finish()
        return replace(
            last,
            gestures=last.gestures + [one for one in events if one.task != ACTION],
            actions=last.actions + [one for one in events if one.task == ACTION],
            identity_events=last.identity_events + departures,
            doubt=doubt,
        )

    def _settled(
        self, gestures: list[Gesture], actions: list[Gesture]
    ) -> tuple[list[Gesture], list[Gesture]]:
        gestures, actions = (
            self._reporter.report(self._stamp, some) for some in (gestures, actions)
        )
        actions = [one for one in actions if self._referee.allows(self._stamp, one)]
        self._referee.hear(self._stamp, gestures)
        return gestures, actions
