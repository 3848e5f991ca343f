"""Reaching a running system, which is all that the command needs ROS for."""

from typing import Any

from depth_recognition.errors import InputError

_NAMESPACE = "depth_recognition"


def client(namespace: str, server: str, otherwise: str) -> Any:
    try:
        from depth_recognition.nodes.client import Client
    except ImportError:
        raise InputError(
            f"this needs ROS 2; source the workspace that runs the nodes, or {otherwise}"
        ) from None
    return Client(namespace or _NAMESPACE, server)
