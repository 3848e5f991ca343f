"""The `teach` action and its services. It takes depth, skeletons and hands only in a session."""

from __future__ import annotations

import concurrent.futures
from dataclasses import dataclass, field, fields, replace
from typing import Any

from message_filters import SimpleFilter, TimeSynchronizer
from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future

import depth_recognition.msg as msg
from depth_recognition.action import Teach
from depth_recognition.errors import InputError
from depth_recognition.gestures.catalogue import ModelSettings
from depth_recognition.gestures.gesture import ACTION
from depth_recognition.gestures.taught_folder import TaughtFolder
from depth_recognition.nodes.base.running import run_node
from depth_recognition.nodes.base.stage import RECENT, WATCHDOG_PERIOD, SilenceSettings, StageNode
from depth_recognition.nodes.inputs.depth import DepthInput, InputSettings
from depth_recognition.nodes.inputs.subscription import Stamped
from depth_recognition.nodes.messages.hands import read_hand
from depth_recognition.nodes.messages.skeletons import read_skeleton
from depth_recognition.settings import Settings, setting
from depth_recognition.srv import ListLabels, RemoveLabel
from depth_recognition.training.live.session import LEARNING, Session, checked_request
from depth_recognition.training.live.worker import Worker

_FRAME_WAIT, _FRAMES_KEPT = 8.0, 10


@dataclass(frozen=True)
class TeachingSettings(Settings):
    read_only: bool = setting(False, "Refuse to teach or remove labels.")


@dataclass(eq=False)
class _Job:
    """It has ended once `calls` are done and there is no session, or its takes are all in."""

    ended: Future
    session: Session | None = None
    goal: Any = None
    worker: Worker = field(default_factory=Worker)
    calls: list[concurrent.futures.Future] = field(default_factory=list)
    patience: float = _FRAME_WAIT
    problem: str = ""

    def call(self, name: str, *arguments: Any) -> None:
        self.calls.append(self.worker.call(name, *arguments))

    @property
    def recording(self) -> Session | None:
        return (
            self.session
            if self.session and self.session.phase != LEARNING and not self.problem
            else None
        )


class TeacherNode(StageNode):
    """Callers wait as coroutines, and training runs in another process, so frames keep flowing.

    In the process of a `host`, it has that node's camera and models, and obeys its `read_only`.
    """

    def __init__(self, host: StageNode | None = None) -> None:
        super().__init__("teacher", **(_guest_options(host) if host else {}))
        self._models = self.read_settings(ModelSettings)
        self._read_only = any(
            node.read_settings(TeachingSettings).read_only for node in (self, host) if node
        )
        self._job: _Job | None = None
        if not self._read_only:
            TaughtFolder().tidy()
        self._frames, self._roll = SimpleFilter(), 0.0
        self._depth = DepthInput(self, lambda depth: self._frames.signalMessage(depth), False)
        self._session_inputs: list[Any] = []
        group = ReentrantCallbackGroup()
        self._action = ActionServer(
            self,
            Teach,
            "teach",
            self._on_goal,
            callback_group=group,
            cancel_callback=self._on_cancel,
        )
        self.create_service(ListLabels, "list_labels", self._on_list)
        self.create_service(RemoveLabel, "remove_label", self._on_remove, callback_group=group)
        self.on_tick(self._on_tick)

    def _listen(self, task: str) -> None:
        """An action is shown by a skeleton, and the other tasks by a hand."""
        self._frames, performers = SimpleFilter(), SimpleFilter()
        self._depth.wanted, self.silent_ticks = True, 0
        joined = TimeSynchronizer([self._frames, performers], _FRAMES_KEPT)
        joined.registerCallback(self.guarded(self._see))

        def on_skeletons(message: msg.Skeletons) -> None:
            self._roll = message.roll
            if task == ACTION:
                performers.signalMessage(message)

        inputs: list[tuple] = [(msg.Skeletons, "skeletons", on_skeletons)]
        inputs += [(msg.Hands, "hands", performers.signalMessage)] * (task != ACTION)
        self._session_inputs = [self.create_subscription(*one, RECENT) for one in inputs]

    def _see(self, depth: Stamped, performers: Any) -> None:
        self.count_frame(depth.content.stamp)
        if not ((job := self._job) and (session := job.recording)):
            return
        job.patience, before = _FRAME_WAIT, session.phase
        frame = replace(depth.content, roll=self._roll or depth.content.roll)
        skeletons = [read_skeleton(one) for one in getattr(performers, "skeletons", ())]
        hands = [read_hand(one) for one in getattr(performers, "hands", ())]
        try:
            if take := session.update(frame, skeletons, hands):
                job.call("add", take)
        except InputError as error:
            job.problem = str(error)
        if session.phase == LEARNING:
            job.call("keep")
        if session.phase != before:
            _tell(job.goal, session)

    def _on_tick(self) -> None:
        if not (job := self._job):
            return
        job.patience -= WATCHDOG_PERIOD
        if job.recording and job.patience < 0:
            job.problem = "no frames are arriving; check the camera. Nothing was stored"
        failures = [error for call in job.calls if call.done() and (error := call.exception())]
        if problem := job.problem or next(map(str, failures), ""):
            self._end(job, problem, "")
        elif not job.recording and job.calls[-1].done():
            self._end(job, "", job.calls[-1].result() or "")
        elif job.session:
            _tell(job.goal, job.session)

    def _end(self, job: _Job, problem: str, warning: str) -> None:
        self._job, self._depth.wanted = None, False
        while self._session_inputs:
            self.destroy_subscription(self._session_inputs.pop())
        job.worker.close()
        job.ended.set_result((problem, warning))

    def _begin(self, session: Session | None = None, goal: Any = None) -> _Job:
        if self._read_only or not self._models.taught:
            raise InputError(
                "this launch may not change what is taught; use camera.launch.py, with taught:=true"
            )
        if self._job:
            raise InputError("another label is being taught or removed; wait for that to end")
        self._job = _Job(Future(executor=self.executor), session, goal)
        if session:
            self._listen(session.request.task)
        return self._job

    def _on_cancel(self, goal: Any) -> CancelResponse:
        if (job := self._job) and job.goal and job.goal == goal:
            if not job.recording:
                return CancelResponse.REJECT  # the takes are being stored
            job.problem = "it was cancelled. Nothing was stored"
        return CancelResponse.ACCEPT

    async def _on_goal(self, goal: Any) -> Teach.Result:
        problem, warning, asked = "it was cancelled", "", goal.request
        try:
            request = checked_request(
                self._models,
                **{name: getattr(asked, name) for name in asked.get_fields_and_field_types()},
            )
            if not goal.is_cancel_requested:
                job = self._begin(Session(request), goal)
                job.call("Learner", request, self._models)
                job.call("prepare")
                problem, warning = await job.ended
        except InputError as error:
            problem = str(error)
        if problem:
            goal.canceled() if goal.is_cancel_requested else goal.abort()
            return Teach.Result(message=problem)
        goal.succeed()
        self.get_logger().info(message := f"learned the {request.task} {request.label}")
        return Teach.Result(success=True, message=message, task=request.task, warning=warning)

    def _on_list(self, _: Any, response: ListLabels.Response) -> ListLabels.Response:
        try:
            response.labels = [msg.TaughtLabel(**one._asdict()) for one in TaughtFolder().entries()]
            response.success = True
        except InputError as error:
            response.message = str(error)
        return response

    async def _on_remove(
        self, request: Any, response: RemoveLabel.Response
    ) -> RemoveLabel.Response:
        try:
            (job := self._begin()).call("remove", request.label)
            problem, warning = await job.ended
        except InputError as error:
            problem, warning = str(error), ""
        response.success, response.message = not problem, problem or warning
        return response


def _tell(goal: Any, session: Session) -> None:
    takes = session.request.takes
    goal.publish_feedback(
        Teach.Feedback(
            phase=session.phase,
            take=min(session.taken + 1, takes),
            takes=takes,
            seconds_left=session.seconds_left,
            hint=session.hint,
        )
    )


def _guest_options(host: StageNode) -> dict[str, Any]:
    shared = InputSettings, ModelSettings, SilenceSettings
    for kind in shared:
        host.read_settings(kind)
    return {
        "cli_args": ["--ros-args", "-r", "__node:=teacher"],  # even if the host is renamed
        "parameter_overrides": [host.get_parameter(f.name) for one in shared for f in fields(one)],
    }


def main() -> int:
    return run_node(TeacherNode)
