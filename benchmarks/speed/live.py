"""Latency, CPU and memory of the live graph, and of teaching it."""

import os
import tempfile
import time
from functools import partial
from itertools import cycle
from typing import Any

from rclpy.action import ActionClient

import depth_recognition.msg as msg
from benchmarks.speed.inputs import VGA, Inputs
from benchmarks.speed.rig import RATE, as_messages, in_new_process, launched
from depth_recognition.action import Teach
from depth_recognition.gestures.taught_folder import TaughtFolder

_SECONDS = 20


def time_graph(
    name: str,
    inputs: Inputs,
    people: int = 1,
    size: tuple[int, int] = VGA,
    compressed: bool = False,
    **arguments: Any,
) -> None:
    messages = as_messages(inputs.scene(people, size), compressed)
    frames, start = cycle(messages), time.monotonic()
    arguments.setdefault("gallery", inputs.gallery(1))
    with launched(type(messages[0][0]), **arguments) as rig:
        rig.first_result(frames)
        first = time.monotonic() - start
        rig.settle(frames)
        print(
            f"{name}: {rig.measure(frames, _SECONDS)}; first result after {first:.1f} s", flush=True
        )


def time_teaching(inputs: Inputs, earlier: int) -> None:
    """Each task in turn. The person holds one hand shape, or plays the same three seconds."""
    print(f"with {earlier} labels of each task taught before:")
    os.environ["XDG_DATA_HOME"] = tempfile.mkdtemp(dir=inputs.folder)
    if earlier:
        inputs.teach(earlier)
    scene = as_messages(inputs.scene(1))
    action = as_messages(inputs.crowd(1))
    with launched() as rig:
        client, labels = ActionClient(rig.node, Teach, "teach"), []
        for topic in ("gestures", "actions"):
            rig.node.create_subscription(
                msg.Gesture, topic, lambda event: labels.append(event.label), 100
            )
        rig.settle(cycle(scene))
        for task, shown in (("pose", scene[40:44]), ("motion", scene[30:90]), ("action", action)):
            _teach(rig, client, task, shown, labels)


def _teach(rig: Any, client: Any, task: str, shown: list, labels: list[str]) -> None:
    phases: list[tuple[str, float]] = [("", 0.0)]
    sent, before, dropped = 0, len(rig.delays), rig.dropped()

    def send(frames: list, until: Any) -> None:
        nonlocal sent
        for index in range(120 * RATE):
            if until():
                return
            rig.send(iter([frames[min(index, len(frames) - 1)]]), 1)
            sent += 1
        raise AssertionError(f"the {task} was not learned")

    def note(news: Any) -> None:
        if news.feedback.phase != phases[-1][0]:
            phases.append((news.feedback.phase, time.monotonic()))

    accepted = client.send_goal_async(Teach.Goal(label=f"my {task}", task=task), note)
    send(shown[:1], accepted.done)
    ended, old = accepted.result().get_result_async(), TaughtFolder().revision()
    installed: list[float] = []

    def interrupted(count: int) -> bool:
        if not installed and TaughtFolder().revision() != old:
            installed.append(time.monotonic() - phases[-1][1])
        return ended.done() or len(phases) > count

    while not ended.done():
        showing, count = phases[-1][0] == Teach.Feedback.SHOW, len(phases)
        send(shown if showing else shown[:1], partial(interrupted, count))
    answered = time.monotonic() - phases[-1][1]
    assert ended.result().result.success, ended.result().result.message
    send(shown[:1] * RATE + shown, lambda: f"my {task}" in labels)
    done = min(len(rig.delays) - before, sent - max((rig.dropped() - dropped).values(), default=0))
    print(
        f"  {task}: in use {installed[0]:.1f} s after the last take, and done after"
        f" {answered:.1f} s; {done} of {sent} frames",
        flush=True,
    )


def measure(inputs: Inputs) -> None:
    inputs.gallery(1)
    cases: dict[str, dict] = {
        "one enrolled person showing a hand": {},
        "nobody": {"people": 0},
        "six people": {"people": 6},
        "one process": {"one_process": True},
        "a driver with Fast DDS's defaults": {"tuned": False},
        "compressedDepth": {"compressed": True},
        "320x240": {"size": (320, 240)},
        "1280x720": {"size": (1280, 720)},
        "1,000 enrolled, 100 taught labels a task": {
            "gallery": inputs.gallery(1000),
            "model": ",".join(map(str, inputs.models(100).values())),
        },
    }
    for name, options in cases.items():
        in_new_process(time_graph, name, inputs, **options)
    for earlier in (0, 5, 20):
        in_new_process(time_teaching, inputs, earlier)
