"""One camera's `enrol` action and `enrol_person` service."""

from collections.abc import Callable
from typing import Any

from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.task import Future

from depth_recognition.action import Enrol
from depth_recognition.errors import InputError
from depth_recognition.identity.enrolment import Enrolment
from depth_recognition.identity.reidentifier import Reidentifier
from depth_recognition.srv import EnrolPerson


class EnrolmentServer:
    """Callers wait as coroutines, so frames keep flowing. Call `report` as they do."""

    def __init__(self, node: Node, prefix: str, stage: Reidentifier, started: Callable) -> None:
        self._node, self._stage, self._started = node, stage, started
        self._waiting: list[tuple[Enrolment, Future, Any]] = []
        self._feedback = Enrol.Feedback()
        group = ReentrantCallbackGroup()
        self._action = ActionServer(
            node,
            Enrol,
            f"{prefix}enrol",
            self._on_goal,
            callback_group=group,
            cancel_callback=self._on_cancel,
        )
        node.create_service(EnrolPerson, f"{prefix}enrol_person", self._enrol, callback_group=group)

    def report(self) -> None:
        for enrolment, ended, goal in self._waiting:
            feedback = Enrol.Feedback(
                progress=enrolment.progress, missing=enrolment.missing, hint=enrolment.message
            )
            if enrolment.done:
                ended.set_result(None)
            elif goal and feedback != self._feedback:
                self._feedback = feedback
                goal.publish_feedback(feedback)
        self._waiting = [one for one in self._waiting if not one[0].done]

    def _on_cancel(self, goal: Any) -> CancelResponse:
        for enrolment, _, waiting in self._waiting:
            if waiting and waiting == goal and not enrolment.done:
                enrolment.fail("it was cancelled")
        return CancelResponse.ACCEPT

    async def _on_goal(self, goal: Any) -> Enrol.Result:
        if goal.is_cancel_requested:
            goal.canceled()
            return Enrol.Result(message="it was cancelled")
        result = await self._enrol(goal.request, Enrol.Result(), goal)
        if result.success:
            goal.succeed()
        elif goal.is_cancel_requested:
            goal.canceled()
        else:
            goal.abort()
        return result

    async def _enrol(self, request: Any, response: Any, goal: Any = None) -> Any:
        try:
            enrolment = self._stage.enrol(request.name, request.track_id, request.seconds)
        except InputError as error:
            response.message = str(error)
            return response
        self._started()
        self._feedback, ended = Enrol.Feedback(), Future(executor=self._node.executor)
        self._waiting.append((enrolment, ended, goal))
        await ended
        self._node.get_logger().info(enrolment.message)
        response.success, response.message = enrolment.success, enrolment.message
        response.missing = enrolment.missing
        return response
