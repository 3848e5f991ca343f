"""bodies -> identity_events, people, for one camera or several; and the gallery's services."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.exceptions import InvalidTopicNameException
from rclpy.node import Node
from rclpy.task import Future
from rclpy.validate_topic_name import validate_topic_name
from std_msgs.msg import Header
from std_srvs.srv import Trigger

import depth_recognition.msg as msg
from depth_recognition.action import Enrol
from depth_recognition.errors import InputError
from depth_recognition.identity.enrolment import Enrolment
from depth_recognition.identity.gallery.registry import GallerySettings, Registry
from depth_recognition.identity.presence import LEFT
from depth_recognition.identity.reidentifier import IdentityEvent, IdentitySettings, Reidentifier
from depth_recognition.nodes.base.handover import Handover, OwedEvents
from depth_recognition.nodes.base.running import run_node
from depth_recognition.nodes.base.stage import (
    EVENTS_KEPT,
    LATEST,
    WATCHDOG_PERIOD,
    StageNode,
    WatchdogSettings,
)
from depth_recognition.nodes.messages.events import identity_event_message, people_message
from depth_recognition.nodes.messages.images import read_bodies
from depth_recognition.sensing.stamps import Continuity, header_seconds
from depth_recognition.settings import Settings, setting
from depth_recognition.srv import EnrolPerson, ForgetPerson, ListPeople, RenamePerson

_FIRST_FRAME_WAIT = 5.0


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


@dataclass(frozen=True)
class ServedSettings(Settings):
    cameras: tuple[str, ...] = setting((), "Namespaces of more cameras to serve.")


class _Camera:
    """The topics and the tracks of one namespace."""

    def __init__(
        self, node: StageNode, prefix: str, stage: Reidentifier, timeout: float, handover: Handover
    ) -> None:
        self._handover, self._time = handover, Continuity()
        self._node, self._stage, self._timeout, self._is_own = node, stage, timeout, not prefix
        self._header, self._patience, self._in_view = Header(), timeout, False
        self._events = node.create_publisher(
            msg.IdentityEvent, f"{prefix}identity_events", EVENTS_KEPT
        )
        self._people = node.create_publisher(msg.People, f"{prefix}people", LATEST)
        self._enrolments = EnrolmentServer(node, prefix, stage, self._await_frames)
        node.take(msg.Bodies, f"{prefix}bodies", self._on_bodies)
        node.create_service(Trigger, f"{prefix}end_of_people", self._on_end)
        self._owed = OwedEvents(node, handover, self._events)
        node.on_tick(self._watch)
        node.on_stop.append(self._end)

    def _on_bodies(self, message: msg.Bodies) -> None:
        self._header, self._patience = message.header, self._timeout
        stamp = header_seconds(message.header)
        if self._is_own:
            self._node.count_frame(stamp)
        else:  # its stamps would read as drops among the first camera's
            self._node.silent_ticks = 0
        events, people = self._stage.update(self._time.steady(stamp), read_bodies(message))
        self._handover.use_id(max((one.stranger_id for one in people), default=0))
        self._announce(events)
        self._people.publish(people_message(message.header, people))
        self._in_view = bool(people)

    def _await_frames(self) -> None:
        self._patience = max(self._patience, _FIRST_FRAME_WAIT)

    def _watch(self) -> None:
        self._patience -= WATCHDOG_PERIOD
        if self._patience < 0:
            if self._in_view:  # or late subscribers would be told that they are still there
                self._people.publish(people_message(self._header, []))
            self._end()
        self._enrolments.report()
        problem, self._stage.problem = self._stage.problem, ""
        if problem:
            raise InputError(problem)

    def _on_end(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self._end()
        response.success = True
        return response

    def _end(self) -> None:
        self._announce(self._stage.finish())
        self._in_view = False

    def _announce(self, events: list[IdentityEvent]) -> None:
        for event in events:
            if event.event != LEFT:
                leaving = replace(event, event=LEFT, previous="")
                self._owed.owe(event.track_id, identity_event_message(self._header, leaving))
            self._events.publish(identity_event_message(self._header, event))
            if event.event == LEFT:
                self._owed.settle(event.track_id)
            self._node.get_logger().info(str(event))


class ReidentificationNode(StageNode):
    def __init__(self) -> None:
        super().__init__("reidentification")
        self._registry = registry = Registry(self.read_settings(GallerySettings), tolerant=True)
        self.faults.append(lambda: registry.damage)
        registry.strangers.count_from((handover := Handover(self)).first_id)
        if not registry.settings.read_only and (refusal := registry.refusal()):
            self.get_logger().warning(f"only recognising: {refusal}")
        registry.model.warm_up()
        settings = self.read_settings(IdentitySettings, self._tune)
        timeout = self.read_settings(WatchdogSettings).camera_timeout
        prefixes = self._prefixes(self.read_settings(ServedSettings).cameras)
        self._stages = {prefix: Reidentifier(registry, settings) for prefix in prefixes}
        self._cameras = [
            _Camera(self, *served, timeout, handover) for served in self._stages.items()
        ]
        self.on_tick(registry.refresh)
        self.create_service(ListPeople, "list_people", self._on_list)
        self._offer(RenamePerson, "rename_person", lambda r: registry.rename(r.name, r.new_name))
        self._offer(ForgetPerson, "forget_person", lambda r: registry.forget(r.name))

    def _tune(self, settings: IdentitySettings) -> None:
        for stage in self._stages.values():
            stage.settings = settings

    def _prefixes(self, cameras: tuple[str, ...]) -> list[str]:
        names = {name.strip("/") for name in cameras}
        prefixes = [f"/{name}/" for name in sorted(names - {"", self.get_namespace().strip("/")})]
        for prefix in prefixes:
            try:
                validate_topic_name(f"{prefix}bodies")
            except InvalidTopicNameException:
                raise InputError(f"cameras has {prefix[1:-1]!r}; give ROS namespaces") from None
        return ["", *prefixes]

    def _on_list(self, _: ListPeople.Request, response: Any) -> ListPeople.Response:
        self._registry.refresh()
        response.success, response.message = not self._registry.damage, self._registry.damage
        entries = self._registry.contents.entries()
        response.people = [msg.GalleryEntry(**entry._asdict()) for entry in entries]
        return response

    def _offer(self, kind: type, name: str, change: Callable[[Any], None]) -> None:
        def answer(request: Any, response: Any) -> Any:
            try:
                change(request)
                response.success = True
            except InputError as error:
                response.message = str(error)
            return response

        self.create_service(kind, name, answer)


def main() -> int:
    return run_node(ReidentificationNode)
