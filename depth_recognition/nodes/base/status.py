"""What one node knows of the others, and the `status` that it makes of that for a robot."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from depth_recognition.checking.doubts import CAUSES
from depth_recognition.msg import Status
from depth_recognition.nodes.base.stage import OWN_STATUS, StageNode
from depth_recognition.nodes.launching.executables import chosen_nodes
from depth_recognition.settings import Settings, setting

_UNHEARD = 0.7  # seconds, in which nearly three of a node's reports are due
_JUDGES = ("body_tracker", "hand_segmentation")


@dataclass(frozen=True)
class StatusSettings(Settings):
    status_of: tuple[str, ...] = setting((), "The nodes that `status` speaks for; empty for none.")


class Peers:
    """`changed` is called when a node that is followed gives a new reason."""

    def __init__(self, node: StageNode, changed: Callable[[], None]) -> None:
        self._node, self._changed = node, changed
        self._heard: dict[str, tuple[float, Status]] = {}
        self._doubting: set[str] = set()
        self.follow(_JUDGES)

    @property
    def doubt_the_input(self) -> bool:
        return bool(self._doubting)

    def follow(self, names: Iterable[str]) -> None:
        for name in set(names) - {*self._heard, self._node.get_name()}:
            self._heard[name] = -math.inf, Status()
            topic = f"{name}/{OWN_STATUS}"
            self._node.create_subscription(Status, topic, partial(self._on_status, name), 1)

    def is_alive(self, name: str, patience: float = _UNHEARD) -> bool:
        return time.monotonic() - self._heard[name][0] <= patience

    def status(self, name: str) -> Status:
        if name == self._node.get_name():
            return self._node.status()
        if self.is_alive(name):
            return self._heard[name][1]
        return Status(reason=Status.NODE_DOWN, message=f"{name} is not running; see its log")

    def _on_status(self, name: str, status: Status) -> None:
        before, self._heard[name] = self._heard[name][1], (time.monotonic(), status)
        if status.reason in CAUSES:
            self._doubting.add(name)
        elif status.ready:  # a pause in the frames mends nothing
            self._doubting.discard(name)
        if status.reason != before.reason:
            self._changed()


class StatusOutput:
    """The first fault along the pipeline is the one that is told, since it causes the others."""

    def __init__(self, node: StageNode, peers: Peers) -> None:
        names = node.read_settings(StatusSettings).status_of
        self._node, self._peers, self._names = node, peers, chosen_nodes(names) if names else []
        if self._names:
            peers.follow(self._names)
            self._publisher = node.create_publisher(Status, "status", 1)
            node.on_tick(self.publish)

    def publish(self) -> None:
        if self._names:
            faults = (one for one in map(self._peers.status, self._names) if not one.ready)
            status = next(faults, None) or Status(ready=True)
            status.header.stamp = self._node.get_clock().now().to_msg()
            self._publisher.publish(status)
