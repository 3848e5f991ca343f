"""Several nodes in one process: `one_process [STAGE ...]`."""

import sys
from importlib import import_module
from typing import Any

from rclpy.utilities import remove_ros_args

from depth_recognition.nodes.base.running import run_nodes
from depth_recognition.nodes.launching.executables import NODES, chosen_nodes


def _nodes() -> list[Any]:
    names = chosen_nodes(tuple(remove_ros_args(sys.argv)[1:]))
    return [getattr(import_module(f"{__package__}.{name}"), NODES[name])() for name in names]


def main() -> int:
    return run_nodes(_nodes)
