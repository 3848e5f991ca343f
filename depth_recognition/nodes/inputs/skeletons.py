"""Another tracker's skeletons, paired with depth frames."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from message_filters import ApproximateTimeSynchronizer, SimpleFilter
from std_msgs.msg import Header

from depth_recognition.bodies import outside
from depth_recognition.nodes.base.stage import StageNode
from depth_recognition.nodes.inputs.subscription import TF_TYPE, MatchedSubscription, Stamped
from depth_recognition.nodes.messages.skeletons import read_skeleton
from depth_recognition.sensing.skeleton import Skeleton
from depth_recognition.sensing.stamps import header_seconds
from depth_recognition.sensing.transforms import UPRIGHT, RigidTransform

if TYPE_CHECKING:
    from depth_recognition.nodes.inputs.tf import Transforms

_AZURE, _OURS = "visualization_msgs/msg/MarkerArray", "depth_recognition/msg/Skeletons"
_ZED = ("zed_msgs/msg/ObjectsStamped", "zed_interfaces/msg/ObjectsStamped")
_SLOP, _FRAMES_KEPT, _STALE, _UNHEARD = 0.05, 20, 0.6, 3.0
_SAME = RigidTransform(np.eye(3), np.zeros(3))
_FROM_BODY_AXES = RigidTransform(UPRIGHT.rotation.T, np.zeros(3))


class OutsideSkeletons:
    """Publishes for every depth frame: when its skeletons come, or else when the next frame does.

    A frame with none of its own gets the last ones, while they are fresh.
    """

    def __init__(
        self,
        node: StageNode,
        topic: str,
        transforms: Transforms,
        publish: Callable[[Stamped, list[Skeleton]], None],
    ) -> None:
        self._transforms, self._publish, self._tf_people = transforms, publish, outside.TfPeople()
        self._source = MatchedSubscription(
            node,
            topic,
            (_AZURE, *_ZED, TF_TYPE, _OURS),
            self._on_message,
            expected=TF_TYPE if topic.endswith("/tf") else _AZURE,
        )
        self._waiting: Stamped | None = None
        self._node = node
        self.reset()
        node.on_tick(self._on_tick)

    def reset(self) -> None:
        self._depths, self._people = SimpleFilter(), SimpleFilter()
        self._people.registerCallback(self._note_gap)
        self._first, self._heard, self._count, self._gap = math.inf, 0.0, 0, 0.0
        pairs = ApproximateTimeSynchronizer([self._depths, self._people], _FRAMES_KEPT, _SLOP)
        pairs.registerCallback(self._on_pair)
        self._latest: tuple[float, list[Skeleton]] = (0.0, [])

    def add(self, depth: Stamped) -> None:
        self._flush()
        self._waiting, self._first = depth, min(self._first, depth.content.stamp)
        self._depths.signalMessage(depth)

    def _on_tick(self) -> None:
        if self._node.silent_ticks > 2:
            self._flush()
        self._source.match()
        if self._node.meter.stamp - max(self._heard, self._first) > _UNHEARD:
            state = (
                f"{self._count} messages so far, the last {self._gap:+.2f} s from the depth"
                if self._count
                else "no message yet"
            )
            self._node.warn(
                "skeletons", f"no skeletons from {self._source.topic} fit the depth ({state})"
            )

    def _flush(self) -> None:
        if depth := self._waiting:
            self._waiting, (stamp, skeletons) = None, self._latest
            self._publish(depth, skeletons if depth.content.stamp - stamp < _STALE else [])

    def _on_message(self, message: Any) -> None:
        kind, self._count = self._source.type, self._count + 1
        if kind == _OURS:
            self._people.signalMessage(
                Stamped(message.header, [read_skeleton(one) for one in message.skeletons])
            )
        elif kind == TF_TYPE:
            for transform in message.transforms:
                if people := self._tf_people.add(transform):
                    self._people.signalMessage(Stamped(transform.header, people))
        elif kind in _ZED:
            self._people.signalMessage(Stamped(message.header, outside.zed_people(message)))
        elif message.markers:
            self._people.signalMessage(
                Stamped(message.markers[0].header, outside.azure_people(message))
            )
        else:  # with nobody in view, Azure sends no stamp to pair on
            self._latest, self._heard = (0.0, []), self._node.meter.stamp
            self._flush()

    def _note_gap(self, people: Stamped) -> None:
        self._gap = header_seconds(people.header) - self._node.meter.stamp

    def _on_pair(self, depth: Stamped, people: Stamped) -> None:
        skeletons = people.content
        if self._source.type != _OURS:
            source = self._transform(people.header, depth.header)
            skeletons = [
                outside.checked_against(
                    depth.content,
                    outside.as_skeleton(
                        body,
                        {name: source.apply(point) for name, point in joints.items()},
                        self._source.type == TF_TYPE,
                    ),
                )
                for body, joints in people.content.items()
            ]
        self._latest, self._heard = (depth.content.stamp, skeletons), depth.content.stamp
        if depth is self._waiting:
            self._flush()

    def _transform(self, source: Header, depth: Header) -> RigidTransform:
        """By TF where there is one, and otherwise by the driver's convention."""
        if source.frame_id == depth.frame_id:
            return _SAME
        found = self._transforms.find(depth.frame_id, source.frame_id, depth.stamp)
        return found or (_SAME if self._source.type == _AZURE else _FROM_BODY_AXES)
