"""depth, camera_info -> skeletons, bodies, masks, floor."""

from dataclasses import dataclass, replace

from sensor_msgs.msg import Image

import depth_recognition.msg as msg
from depth_recognition.bodies.crops import bodies_in, person_masks
from depth_recognition.bodies.tracker import BodyTracker, TrackerSettings
from depth_recognition.checking.people import Rereader
from depth_recognition.nodes.base.handover import Handover
from depth_recognition.nodes.base.running import run_node
from depth_recognition.nodes.base.stage import LATEST, StageNode
from depth_recognition.nodes.inputs.depth import DepthInput, InputCheck
from depth_recognition.nodes.inputs.skeletons import OutsideSkeletons
from depth_recognition.nodes.inputs.subscription import Stamped
from depth_recognition.nodes.messages.images import bodies_message
from depth_recognition.nodes.messages.skeletons import (
    floor_message,
    masks_message,
    skeletons_message,
)
from depth_recognition.sensing.skeleton import Skeleton
from depth_recognition.sensing.transforms import RigidTransform, roll_of
from depth_recognition.settings import Settings, setting


@dataclass(frozen=True)
class SourceSettings(Settings):
    skeletons: str = setting(
        "", "Another tracker's topic, to use in place of ours; /tf for OpenNI."
    )
    fixed_frame: str = setting(
        "", "A TF frame with z up, such as odom, for a moving or rolled camera."
    )


class BodyTrackerNode(StageNode):
    def __init__(self) -> None:
        super().__init__("body_tracker")
        source, settings = (
            self.read_settings(SourceSettings),
            self.read_settings(TrackerSettings, self._tune),
        )
        self._fixed_frame, self._last_stamp, self._located = source.fixed_frame, 0.0, False
        self._transforms = None
        if source.skeletons or source.fixed_frame:
            from depth_recognition.nodes.inputs.tf import Transforms  # tf2 is slow to load

            self._transforms = Transforms(self)
        self._handover = Handover(self)
        self._tracker, self._outside = BodyTracker(settings, self._handover.first_id), None
        self._check = InputCheck(self, None if source.skeletons else Rereader())
        if self._transforms and source.skeletons:
            self._outside = OutsideSkeletons(self, source.skeletons, self._transforms, self._adopt)
        else:
            self._tracker.warm_up()
        self._skeletons = self.create_publisher(msg.Skeletons, "skeletons", LATEST)
        self._bodies = self.create_publisher(msg.Bodies, "bodies", LATEST)
        self._masks = self.create_publisher(Image, "masks", LATEST)
        self._floor = self.create_publisher(msg.Floor, "floor", LATEST)
        DepthInput(self, self._on_depth, shares=True)

    def _tune(self, settings: TrackerSettings) -> None:
        self._tracker.settings = settings

    def _reset(self) -> None:
        self._tracker.reset()
        if self._outside:
            self._outside.reset()

    def _on_depth(self, depth: Stamped) -> None:
        stamp = depth.content.stamp
        if stamp < self._last_stamp:
            self._reset()
            if self._transforms:
                self._transforms.clear()
        self._last_stamp = stamp
        self.count_frame(stamp)
        if camera := self._camera(depth):
            depth = Stamped(depth.header, replace(depth.content, roll=roll_of(camera.down)))
        if self._outside:
            self._outside.add(depth)
        else:
            skeletons = self._tracker.track(depth.content, camera)
            self._handover.use_id(max((one.track_id for one in skeletons), default=0))
            self._publish(depth, skeletons)

    def _adopt(self, depth: Stamped, skeletons: list[Skeleton]) -> None:
        frame = depth.content
        self._publish(
            depth, self._tracker.adopt(frame.stamp, frame, skeletons, self._camera(depth))
        )

    def _camera(self, depth: Stamped) -> RigidTransform | None:
        if not (self._transforms and self._fixed_frame):
            return None
        found = self._transforms.find(self._fixed_frame, depth.header.frame_id, depth.header.stamp)
        if not found:
            self.warn(
                "tf",
                f"no TF from {depth.header.frame_id} to {self._fixed_frame}; assuming a still"
                " camera",
            )
        if self._located != bool(found):  # the tracks are in the other frame of reference
            self._located = bool(found)
            self._reset()
        return found

    def _publish(self, depth: Stamped, skeletons: list[Skeleton]) -> None:
        self._check.see(depth, skeletons)
        message = skeletons_message(depth.header, skeletons, depth.content.roll)
        self._skeletons.publish(message)
        if self._bodies.get_subscription_count():
            self._bodies.publish(bodies_message(message, bodies_in(depth.content, skeletons)))
        if self._masks.get_subscription_count():
            self._masks.publish(masks_message(depth.header, person_masks(depth.content, skeletons)))
        if self._floor.get_subscription_count():
            self._floor.publish(floor_message(depth.header, self._tracker.floor))


def main() -> int:
    return run_node(BodyTrackerNode)
