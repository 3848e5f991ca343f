"""What a node that dies leaves to the one that is started in its place."""

from __future__ import annotations

import json
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rclpy.serialization import deserialize_message, serialize_message

from depth_recognition.nodes.base.stage import StageNode
from depth_recognition.settings import Settings, setting

_DISCOVERY = 4.0  # seconds that a new process may need to find a running subscriber


@dataclass(frozen=True)
class HandoverSettings(Settings):
    handover: str = setting("", "A folder in which a node leaves its state for after a respawn.")


class Handover:
    """It need not outlast a power cut, so it is never synced, and takes no time from a frame."""

    def __init__(self, node: StageNode) -> None:
        folder = node.read_settings(HandoverSettings).handover
        self._path = Path(folder, f"{node.get_name()}.json") if folder else None
        self.state: dict[str, Any] = {}
        with suppress(OSError, ValueError):
            self.state = json.loads(self._path.read_text()) if self._path else {}

    @property
    def first_id(self) -> int:
        return self.state.get("last_id", 0) + 1

    def use_id(self, number: int) -> None:
        """Call before the id is published."""
        if number >= self.first_id:
            self.state["last_id"] = number
            self.save()

    def save(self) -> None:
        if self._path:
            with suppress(OSError):  # a full disk must not stop the events
                (partial := self._path.with_suffix(".part")).write_text(json.dumps(self.state))
                partial.replace(self._path)


class OwedEvents:
    """The closing event of each thing that was announced, such as the release of a held pose.

    A respawned node takes no frame until it has found its subscribers again, or it would look
    ready while its events reach nobody. It then sends what is still owed.
    """

    def __init__(self, node: StageNode, handover: Handover, publisher: Any) -> None:
        self._handover, self._publisher = handover, publisher
        self._state = handover.state.setdefault(publisher.topic_name, {"listeners": 0, "owed": {}})
        node.on_start.append(self._resume)
        node.on_tick(self._count_listeners)

    def owe(self, key: object, message: Any) -> None:
        """Call before the opening event is published."""
        self._state["owed"][str(key)] = serialize_message(message).hex()
        self._handover.save()

    def settle(self, key: object) -> None:
        """Call after the closing event is published."""
        self._state["owed"].pop(str(key), None)
        self._handover.save()

    def _count_listeners(self) -> None:
        if (count := self._publisher.get_subscription_count()) != self._state["listeners"]:
            self._state["listeners"] = count
            self._handover.save()

    def _resume(self) -> None:
        owed, deadline = self._state["owed"], time.monotonic() + _DISCOVERY
        while self._publisher.get_subscription_count() < self._state["listeners"]:
            if time.monotonic() > deadline:
                break
            time.sleep(0.02)
        for key, data in list(owed.items()):
            self._publisher.publish(
                deserialize_message(bytes.fromhex(data), self._publisher.msg_type)
            )
            self.settle(key)
