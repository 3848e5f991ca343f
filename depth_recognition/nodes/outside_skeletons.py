"""Another tracker's skeletons, paired with depth frames."""

from collections.abc import Callable
from typing import Any

import numpy as np
from message_filters import ApproximateTimeSynchronizer, SimpleFilter
from std_msgs.msg import Header

from depth_recognition.bodies import outside
from depth_recognition.nodes.conversions import read_skeleton
from depth_recognition.nodes.depth_input import TF_TYPE, MatchedSubscription, Stamped
from depth_recognition.nodes.stage import StageNode
from depth_recognition.nodes.transforms import Transforms
from depth_recognition.sensing.placement import UPRIGHT, Placement
from depth_recognition.sensing.skeleton import Skeleton

_AZURE, _OURS = "visualization_msgs/msg/MarkerArray", "depth_recognition/msg/Skeletons"
_ZED = ("zed_msgs/msg/ObjectsStamped", "zed_interfaces/msg/ObjectsStamped")
_SLOP, _FRAMES_KEPT, _STALE = 0.05, 20, 0.6
_SAME = Placement(np.eye(3), np.zeros(3))
_FROM_BODY_AXES = Placement(UPRIGHT.rotation.T, np.zeros(3))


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
            node, topic, (_AZURE, *_ZED, TF_TYPE, _OURS), self._on_message
        )
        self._waiting: Stamped | None = None
        self._node = node
        self.reset()
        node.on_tick(self._on_tick)

    def reset(self) -> None:
        self._depths, self._people = SimpleFilter(), SimpleFilter()
        pairs = ApproximateTimeSynchronizer([self._depths, self._people], _FRAMES_KEPT, _SLOP)
        pairs.registerCallback(self._on_pair)
        self._latest: tuple[float, list[Skeleton]] = (0.0, [])

    def add(self, depth: Stamped) -> None:
        self._flush()
        self._waiting = depth
        self._depths.signalMessage(depth)

    def _on_tick(self) -> None:
        if self._node.silent_ticks > 2:
            self._flush()

    def _flush(self) -> None:
        if depth := self._waiting:
            self._waiting, (stamp, skeletons) = None, self._latest
            self._publish(depth, skeletons if depth.content.stamp - stamp < _STALE else [])

    def _on_message(self, message: Any) -> None:
        kind = self._source.type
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
            self._latest = (0.0, [])
            self._flush()

    def _on_pair(self, depth: Stamped, people: Stamped) -> None:
        skeletons = people.content
        if self._source.type != _OURS:
            source = self._placement(people.header, depth.header)
            skeletons = [
                outside.checked_against(
                    depth.content,
                    outside.as_skeleton(
                        body,
                        {name: source.outward(point) for name, point in joints.items()},
                        self._source.type == TF_TYPE,
                    ),
                )
                for body, joints in people.content.items()
            ]
        self._latest = (depth.content.stamp, skeletons)
        if depth is self._waiting:
            self._flush()

    def _placement(self, source: Header, depth: Header) -> Placement:
        """By TF where there is one, and otherwise by the driver's convention."""
        if source.frame_id == depth.frame_id:
            return _SAME
        found = self._transforms.find(depth.frame_id, source.frame_id, depth.stamp)
        return found or (_SAME if self._source.type == _AZURE else _FROM_BODY_AXES)
