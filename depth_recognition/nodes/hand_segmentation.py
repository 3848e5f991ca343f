"""depth, camera_info, skeletons -> hands. The teacher shares its process."""

from dataclasses import dataclass, replace

from message_filters import SimpleFilter, TimeSynchronizer

import depth_recognition.msg as msg
from depth_recognition.hands.segmentation import HandSegmenter, HandSettings
from depth_recognition.nodes.base.running import NUMBA_BLAS, do_without, run_node
from depth_recognition.nodes.base.stage import LATEST, StageNode
from depth_recognition.nodes.inputs.depth import DepthInput, InputCheck
from depth_recognition.nodes.inputs.subscription import Stamped
from depth_recognition.nodes.messages.hands import hand_message
from depth_recognition.nodes.messages.skeletons import read_skeleton
from depth_recognition.nodes.teacher import TeacherNode
from depth_recognition.sensing.stamps import JITTER, header_seconds
from depth_recognition.settings import Settings, setting

_FRAMES_KEPT = 10


@dataclass(frozen=True)
class JoinSettings(Settings):
    skeleton_timeout: float = setting(
        0.3, "Seconds without skeletons after which hands are found without them.", (0.0, 1e9)
    )


class HandSegmentationNode(StageNode):
    def __init__(self) -> None:
        super().__init__("hand_segmentation")
        self._timeout = self.read_settings(JoinSettings).skeleton_timeout
        self._segmenter = HandSegmenter(self.read_settings(HandSettings, self._tune))
        self._segmenter.warm_up()
        self._join()
        self._hands = self.create_publisher(msg.Hands, "hands", LATEST)
        self.create_subscription(msg.Skeletons, "skeletons", self._on_skeletons, LATEST)
        DepthInput(self, self._on_depth)
        self._check = InputCheck(self)
        self.guests, self._skeleton_count = [TeacherNode(self)], 0
        self.inputs.append(self._awaited_skeletons)

    def _tune(self, settings: HandSettings) -> None:
        self._segmenter.settings = settings

    def _awaited_skeletons(self) -> str:
        if len(self._newest) < 2:
            return ""
        gap = self._newest["skeletons"] - self._newest["depth"]
        return (
            f"skeletons of the same stamp ({self._skeleton_count} have come, the last {gap:+.3f} s"
            " from the depth)"
        )

    def _join(self) -> None:
        self._newest: dict[str, float] = {}
        self._heard: float | None = None
        self._depths, self._skeletons = SimpleFilter(), SimpleFilter()
        TimeSynchronizer([self._depths, self._skeletons], _FRAMES_KEPT).registerCallback(
            self.guarded(self._segment)
        )

    def _on_skeletons(self, skeletons: msg.Skeletons) -> None:
        self._notice_jump("skeletons", stamp := header_seconds(skeletons.header))
        self._heard, self._skeleton_count = stamp, self._skeleton_count + 1
        self._skeletons.signalMessage(skeletons)

    def _on_depth(self, depth: Stamped) -> None:
        stamp = depth.content.stamp
        previous = min(self._newest.get("depth", stamp), stamp)
        self._notice_jump("depth", stamp)
        if self._heard is None:
            self._heard = stamp
        # Judged by the frame before, since this frame's skeletons cannot be here yet.
        if previous - self._timeout <= self._heard <= stamp + self._timeout:
            self._depths.signalMessage(depth)
        else:
            self._segment(depth, msg.Skeletons(roll=depth.content.roll))

    def _notice_jump(self, source: str, stamp: float) -> None:
        """When time goes back, the synchroniser would keep the old stamps and drop the new."""
        if stamp < self._newest.get(source, stamp) - JITTER:
            self._join()
        self._newest[source] = stamp

    def _segment(self, depth: Stamped, skeletons: msg.Skeletons) -> None:
        self.count_frame(depth.content.stamp)
        frame = (
            depth.content
            if depth.content.roll == skeletons.roll
            else replace(depth.content, roll=skeletons.roll)
        )
        people = [read_skeleton(one) for one in skeletons.skeletons]
        self._check.see(depth, people)
        hands = self._segmenter.follow(frame, people)
        owners = {one.track_id: one for one in skeletons.skeletons}
        self._hands.publish(
            msg.Hands(header=depth.header, hands=[hand_message(hand, owners) for hand in hands])
        )


def main() -> int:
    do_without(NUMBA_BLAS)
    return run_node(HandSegmentationNode)
