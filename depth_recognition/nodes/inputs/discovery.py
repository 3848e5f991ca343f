"""Finding the camera's depth topic on the graph, by each topic's type and encoding."""

from __future__ import annotations

from functools import partial

from std_msgs.msg import String

from depth_recognition.nodes.base.stage import LATEST, StageNode
from depth_recognition.nodes.inputs.subscription import MatchedSubscription
from depth_recognition.recordings.message_types import (
    CLOUD_TYPE,
    COMPRESSED_TYPE,
    DEPTH_TYPES,
    IMAGE_TYPE,
    message_types,
)
from depth_recognition.sensing.cameras import (
    CameraSettings,
    best_transports,
    depth_topics,
    is_transport,
)
from depth_recognition.sensing.encodings import depth_encoding

DECODED_TOPIC = "_decoded"  # hidden, so that `ros2 bag record -a` leaves it out
_CHOICE_TOPIC = "_depth_topic"
_OURS = ("/debug_image", f"/{DECODED_TOPIC}", "/masks", "/cropped")
# In looks. Discovery shows topics one by one; a second camera may be slow to send; and the one
# image that was sampled may have been damaged.
_STEADY, _SILENT, _SAMPLE_AGAIN = 3, 12, 60


def expected_type(topic: str) -> str:
    """By the usual names, for as long as no publisher shows the true one."""
    if is_transport(topic):
        return COMPRESSED_TYPE
    return CLOUD_TYPE if "points" in topic.rpartition("/")[2] else IMAGE_TYPE


class DepthFinder:
    """It takes one message from each image topic. A node that starts late follows the others."""

    def __init__(self, node: StageNode, settings: CameraSettings) -> None:
        self._node, self._settings, self._looks, self._choice = node, settings, 0, ""
        self._candidates: list[str] = []
        self._encodings: dict[str, str] = {}
        self._samplers: dict[str, MatchedSubscription] = {}
        self._announcer = node.create_publisher(String, _CHOICE_TOPIC, LATEST)
        node.create_subscription(String, _CHOICE_TOPIC, self._on_choice, LATEST)

    def look(self) -> str:
        """The topic once it is beyond doubt, and until then nothing."""
        if topic := self._choice or self._search():
            self._sample([])
            self._announcer.publish(String(data=topic))
        return topic

    def awaited(self) -> str:
        if len(self._candidates) > 1:
            return f"a choice of depth topic; give depth:= one of {', '.join(self._candidates)}"
        preset = self._settings.preset
        return f"depth on {' or '.join(preset.topics) if preset else 'any topic'} ({self.seen()})"

    def seen(self) -> str:
        return f"image topics: {', '.join(self._published()) or 'none'}"

    def _on_choice(self, message: String) -> None:
        self._choice = message.data

    def _search(self) -> str:
        published, own = self._published(), self._node.resolve_topic_name("depth")
        if own in published:
            return own
        if preset := self._settings.preset:
            self._sample(list(preset.topics))
            found, patience = self._settings.own_topics(published), _STEADY
        else:
            found, patience = self._by_encoding(published)
        self._looks, self._candidates = (self._looks + 1) * (found == self._candidates), found
        return found[0] if len(found) == 1 and self._looks >= patience else ""

    def _by_encoding(self, published: dict[str, str]) -> tuple[list[str], int]:
        """The candidates, and for how many looks they must stay the same."""
        topics = best_transports([one for one in published if not self._is_replay(one)])
        if not self._candidates and self._looks % _SAMPLE_AGAIN == _SAMPLE_AGAIN - 1:
            self._encodings.clear()
        known = {topic: self._encodings[topic] for topic in topics if topic in self._encodings}
        found = depth_topics(known, certain=True)
        # A driver does much work for a cloud, so none is asked for while an image may be depth.
        clouds = [topic for topic in topics if published[topic] == CLOUD_TYPE]
        silent = [topic for topic in topics if topic not in known and topic not in clouds]
        wants_clouds = set(found) <= set(clouds) and (found or not silent or self._looks >= _SILENT)
        self._sample(silent + [topic for topic in clouds if wants_clouds and topic not in known])
        settled = depth_topics(known | dict.fromkeys(silent, "16UC1"), certain=True) == found
        return found, _STEADY if settled else _SILENT

    def _sample(self, topics: list[str]) -> None:
        for topic in set(self._samplers) - set(topics):
            self._samplers.pop(topic).close()
        for topic in topics:
            if topic not in self._samplers:
                self._samplers[topic] = MatchedSubscription(
                    self._node,
                    topic,
                    DEPTH_TYPES,
                    partial(self._on_sample, topic),
                    raw=True,
                    expected=expected_type(topic),
                    quiet=True,
                )
            self._samplers[topic].match()

    def _on_sample(self, topic: str, data: bytes) -> None:
        if topic in self._samplers and topic not in self._encodings:
            message = message_types().deserialize_cdr(data, self._samplers[topic].type)
            self._encodings[topic] = depth_encoding(message)

    def _published(self) -> dict[str, str]:
        """The type of each topic that may hold depth."""
        node = self._node
        return {
            name: kinds[0]
            for name, kinds in node.get_topic_names_and_types()
            if kinds[0] in DEPTH_TYPES and not name.endswith(_OURS) and node.count_publishers(name)
        }

    def _is_replay(self, topic: str) -> bool:
        """A robot must not act on a recording that was played for another namespace."""
        publishers = self._node.get_publishers_info_by_topic(topic)
        return topic.endswith("/depth") and any(one.node_name == "player" for one in publishers)
