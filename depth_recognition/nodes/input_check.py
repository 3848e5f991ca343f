"""The judge of the input, on a node that takes whole frames."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from depth_recognition.checking.judge import InputJudge
from depth_recognition.nodes.matched import Stamped
from depth_recognition.nodes.stage import StageNode
from depth_recognition.sensing.cameras import CameraSettings
from depth_recognition.sensing.skeleton import Skeleton
from depth_recognition.sensing.stamps import header_seconds

if TYPE_CHECKING:
    from depth_recognition.checking.people import Rereader


class InputCheck:
    def __init__(self, node: StageNode, rereader: Rereader | None = None) -> None:
        self._node, self._judge = node, InputJudge(rereader)
        self._wanted = node.read_settings(CameraSettings).check_input

    def see(self, depth: Stamped, skeletons: Sequence[Skeleton]) -> None:
        """Call before the frame's results are published, so that no event overtakes a doubt."""
        if self._wanted:
            stamp = header_seconds(depth.header)
            self._node.set_doubt(self._judge.check(stamp, depth.content, skeletons))
