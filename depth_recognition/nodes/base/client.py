"""The command's way to a running system's services and actions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import rclpy
from rclpy.action import ActionClient
from rclpy.exceptions import InvalidNamespaceException
from rclpy.signals import SignalHandlerOptions

from depth_recognition import action, srv
from depth_recognition.errors import InputError

_PATIENCE = 10.0


class Client:
    """Of one node. An answer that reports a failure is raised."""

    def __init__(self, namespace: str, server: str) -> None:
        self._namespace, self._server = "/" + namespace.strip("/"), server
        # Ctrl-C must leave ROS running for long enough to cancel a goal.
        rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
        try:
            self._node = rclpy.create_node("command", namespace=self._namespace)
        except InvalidNamespaceException:
            raise InputError(f"{namespace!r} is not a ROS namespace; give the launch's") from None

    def call(self, kind: str, service: str, /, **request: Any) -> Any:
        client = self._node.create_client(getattr(srv, kind), service)
        if not client.wait_for_service(_PATIENCE):
            raise self._absent()
        future = client.call_async(client.srv_type.Request(**request))
        return _checked(self._answer(future, client.service_is_ready))

    def pursue(self, kind: str, name: str, show: Callable[[Any], None], /, **goal: Any) -> Any:
        """`show` gets each feedback message."""
        client = ActionClient(self._node, goal_type := getattr(action, kind), name)
        if not client.wait_for_server(_PATIENCE):
            raise self._absent()
        sent = client.send_goal_async(goal_type.Goal(**goal), lambda news: show(news.feedback))
        handle = self._answer(sent, client.server_is_ready)
        try:
            return _checked(self._answer(handle.get_result_async(), client.server_is_ready).result)
        except KeyboardInterrupt:
            rclpy.spin_until_future_complete(
                self._node, handle.cancel_goal_async(), timeout_sec=_PATIENCE
            )
            raise

    def _answer(self, future: Any, alive: Callable[[], bool]) -> Any:
        while not future.done():
            rclpy.spin_once(self._node, timeout_sec=0.2)
            if not future.done() and not alive():
                raise InputError(
                    f"{self._server} has stopped; list what it has kept, and try again"
                )
        return future.result()

    def _absent(self) -> InputError:
        return InputError(
            f"no {self._server} node answers in {self._namespace}; launch camera.launch.py, "
            "or check --namespace and ROS_DOMAIN_ID"
        )


def _checked(response: Any) -> Any:
    if not getattr(response, "success", True):
        raise InputError(response.message)
    return response
