"""The stages joined in one process."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from depth_recognition.bodies.tracker import BodyTracker, TrackerSettings
from depth_recognition.errors import InputError
from depth_recognition.gestures.pose_model import PoseModel
from depth_recognition.gestures.recognizer import GestureRecognizer, GestureSettings
from depth_recognition.gestures.spotting import Gesture
from depth_recognition.gestures.verdict import Verdict
from depth_recognition.hands.hand import Hand
from depth_recognition.hands.segmentation import HandSegmenter, HandSettings
from depth_recognition.recordings.recording import Moment
from depth_recognition.sensing.frames import DepthFrame
from depth_recognition.sensing.skeleton import Skeleton


@dataclass(frozen=True, eq=False)
class Result:
    """All that was found at one moment. `poses` has a verdict for each hand."""

    stamp: float
    frame: DepthFrame | None
    skeletons: list[Skeleton]
    hands: list[Hand]
    poses: list[Verdict]
    gestures: list[Gesture]


class Pipeline:
    def __init__(
        self,
        pose_model: PoseModel | None = None,
        bodies: TrackerSettings | None = None,
        hands: HandSettings | None = None,
        gestures: GestureSettings | None = None,
    ) -> None:
        self._tracker, self._segmenter = BodyTracker(bodies), HandSegmenter(hands)
        self._recognizer = GestureRecognizer(pose_model or PoseModel.load(), gestures)

    def process(self, moment: Moment) -> Result:
        """The next moment of a stream. Its joints, if it has any, replace the body tracker."""
        skeletons, hands = self._perceive(moment)
        poses, gestures = self._recognizer.update(moment.stamp, hands)
        return Result(moment.stamp, moment.frame, skeletons, hands, poses, gestures)

    def finish(self) -> list[Gesture]:
        """End the stream, releasing whatever is held."""
        self._tracker.reset()
        return self._recognizer.finish()

    def run(self, moments: Iterable[Moment]) -> Iterator[Result]:
        """A whole stream. The last result also carries the releases of `finish`."""
        last = None
        try:
            for moment in moments:
                if last:
                    yield last
                last = self.process(moment)
        except InputError:
            # What came before the damage still counts, and no pose is left held.
            if last:
                yield replace(last, gestures=last.gestures + self.finish())
            raise
        if last:
            yield replace(last, gestures=last.gestures + self.finish())

    def shown_hand(self, moment: Moment) -> Hand | None:
        """The nearest raised hand of one moment, judged with no memory of any other."""
        self._tracker.reset()
        return next((hand for hand in self._perceive(moment)[1] if hand.patch is not None), None)

    def judge(self, moment: Moment) -> Verdict:
        return self._recognizer.judge(self.shown_hand(moment))

    def _perceive(self, moment: Moment) -> tuple[list[Skeleton], list[Hand]]:
        if moment.frame is None:
            return moment.skeletons or [], []
        skeletons = (
            self._tracker.track(moment.frame) if moment.skeletons is None else moment.skeletons
        )
        return skeletons, self._segmenter.segment(moment.frame, skeletons)
