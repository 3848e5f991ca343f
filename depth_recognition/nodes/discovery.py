"""Finding the camera's depth topic on the graph."""

from __future__ import annotations

from rclpy.node import Node

from depth_recognition.recordings.message_types import IMAGE_TYPES
from depth_recognition.sensing.cameras import CameraSettings, main_topics, named_as_depth

DECODED_TOPIC = "_decoded"  # hidden, so that `ros2 bag record -a` leaves it out
_STEADY_LOOKS = 3  # discovery shows topics one by one


class DepthFinder:
    def __init__(self, node: Node, settings: CameraSettings) -> None:
        self._node, self._settings, self._looks = node, settings, 0
        self._candidates: list[str] = []

    def look(self) -> str:
        """The topic once it is beyond doubt, and until then nothing."""
        images, own = self._images(), self._node.resolve_topic_name("depth")
        if own in images:
            return own
        if self._settings.preset:
            found = self._settings.own_topics(images)
        else:
            found = main_topics([one for one in named_as_depth(images) if not self._is_replay(one)])
            found = list(filter(self._is_taken_here, found)) or found
        self._looks, self._candidates = (self._looks + 1) * (found == self._candidates), found
        return found[0] if len(found) == 1 and self._looks >= _STEADY_LOOKS else ""

    def awaited(self) -> str:
        if len(self._candidates) > 1:
            return f"a choice of depth topic; give depth:= one of {', '.join(self._candidates)}"
        preset = self._settings.preset
        return f"depth on {preset.depth if preset else 'any topic'} ({self.seen()})"

    def seen(self) -> str:
        return f"image topics: {', '.join(self._images()) or 'none'}"

    def _images(self) -> list[str]:
        node = self._node
        return [
            name
            for name, kinds in node.get_topic_names_and_types()
            if kinds[0] in IMAGE_TYPES
            and not name.endswith(("/debug_image", f"/{DECODED_TOPIC}"))
            and node.count_publishers(name)
        ]

    def _is_replay(self, topic: str) -> bool:
        """A robot must not act on a recording that was played for another namespace."""
        publishers = self._node.get_publishers_info_by_topic(topic)
        return topic.endswith("/depth") and any(one.node_name == "player" for one in publishers)

    def _is_taken_here(self, topic: str) -> bool:
        """A node that starts late follows the others, even if a second camera has come."""
        return any(
            one.node_namespace == self._node.get_namespace()
            and one.node_name in ("body_tracker", "hand_segmentation")
            for one in self._node.get_subscriptions_info_by_topic(topic)
        )
