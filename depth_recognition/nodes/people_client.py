"""The `people` command's way to a running `reidentification` node."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import rclpy
from rclpy.action import ActionClient
from rclpy.exceptions import InvalidNamespaceException
from rclpy.signals import SignalHandlerOptions

from depth_recognition.action import Enrol
from depth_recognition.errors import InputError
from depth_recognition.identity.gallery import Entry
from depth_recognition.srv import ForgetPerson, ListPeople, RenamePerson

_PATIENCE = 10.0


class PeopleClient:
    def __init__(self, namespace: str) -> None:
        self._namespace = "/" + namespace.strip("/")
        # Ctrl-C must leave ROS running for long enough to cancel an enrolment.
        rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
        try:
            self._node = rclpy.create_node("people", namespace=self._namespace)
        except InvalidNamespaceException:
            raise InputError(f"{namespace!r} is not a ROS namespace; give the launch's") from None

    def entries(self) -> list[Entry]:
        people = self._call(ListPeople, "list_people").people
        return [Entry(one.name, one.enrolments, one.learned, list(one.cues)) for one in people]

    def rename(self, name: str, new_name: str) -> None:
        _checked(self._call(RenamePerson, "rename_person", name=name, new_name=new_name))

    def forget(self, name: str) -> None:
        _checked(self._call(ForgetPerson, "forget_person", name=name))

    def enrol(self, name: str, track_id: int, seconds: float, show: Callable[[Any], None]) -> Any:
        """`show` gets each Enrol.Feedback. Returns the Enrol.Result of a success."""
        client = ActionClient(self._node, Enrol, "enrol")
        if not client.wait_for_server(_PATIENCE):
            raise self._absent()
        goal = Enrol.Goal(name=name, track_id=track_id, seconds=seconds)
        handle = self._answer(client.send_goal_async(goal, lambda news: show(news.feedback)))
        ended = handle.get_result_async()
        try:
            while not ended.done():
                rclpy.spin_once(self._node, timeout_sec=0.2)
                if not ended.done() and not client.server_is_ready():
                    raise InputError("the node has stopped; `people list` shows who is enrolled")
        except KeyboardInterrupt:
            self._answer(handle.cancel_goal_async())
            raise
        return _checked(ended.result().result)

    def _call(self, kind: Any, service: str, **request: str) -> Any:
        client = self._node.create_client(kind, service)
        if not client.wait_for_service(_PATIENCE):
            raise self._absent()
        return self._answer(client.call_async(kind.Request(**request)))

    def _answer(self, future: Any) -> Any:
        rclpy.spin_until_future_complete(self._node, future, timeout_sec=3 * _PATIENCE)
        if not future.done():
            raise self._absent()
        return future.result()

    def _absent(self) -> InputError:
        return InputError(
            f"no reidentification node answers in {self._namespace}; launch camera.launch.py, "
            "or check --namespace and ROS_DOMAIN_ID"
        )


def _checked(response: Any) -> Any:
    if not response.success:
        raise InputError(response.message)
    return response
