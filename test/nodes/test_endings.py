"""Nodes that are killed, and launches that are interrupted, at seeded random moments."""

import os
import signal
from collections import Counter
from itertools import cycle

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="no ROS 2 is sourced; scripts/test sets one up")

import psutil
from depth_forms import halved
from graph import Driver
from helpers import DEMO, performances
from puppet import Puppet

from depth_recognition import msg
from depth_recognition.nodes.base.stage import RECENT
from depth_recognition.nodes.launching.executables import USUAL
from depth_recognition.nodes.messages.skeletons import skeletons_message
from depth_recognition.sensing.skeleton import Skeleton

WITH_STATE = ["gesture_classifier", "body_tracker", "reidentification"]


def unclosed(events, key, closes):
    """Events may be missed by a subscriber that a new process has yet to find, so sets are used."""
    still_open = set()
    for event in events:
        (still_open.discard if closes(event) else still_open.add)(key(event))
    return still_open


class Show:
    """The demo's `victory` and wave, over and over; and a puppet who asks to stop."""

    def __init__(self, graph, demo):
        self.graph, self.driver = graph, Driver(graph)
        start, end = float(performances()[1]["start"]), float(performances("action")[0]["end"])
        frames = [halved(one.frame) for one in demo if start <= one.stamp <= end]
        self.victory, self.frames = frames[7], cycle(frames)
        self.puppet = graph.node.create_publisher(msg.Skeletons, "skeletons", RECENT)

    def go_on(self, until):
        self.graph.until(until, meanwhile=lambda: self.driver.send(next(self.frames)))

    def held(self):
        return unclosed(
            self.graph.heard["gestures"],
            lambda one: (one.label, one.track_id, one.side),
            lambda one: one.released,
        )

    def ask_to_stop(self, track_id):
        puppet, actions = Puppet().do("stop", pause=0.3), self.graph.heard["actions"]
        joints, count = cycle(puppet.joints(puppet.stamps(15))), len(actions)

        def send():
            self.driver.stamp += 1 / 15
            skeleton = Skeleton(track_id, next(joints), np.ones(20))
            self.puppet.publish(skeletons_message(self.driver.header("puppet"), [skeleton]))

        self.graph.until(
            lambda: any(
                e.label == "stop" and e.header.frame_id == "puppet" for e in actions[count:]
            ),
            timeout=60,
            meanwhile=send,
        )


def test_nodes_are_killed_while_people_gesture(graph, demo, pytestconfig):
    rng, show, heard = np.random.default_rng(0), Show(graph, demo), graph.heard
    victims = WITH_STATE
    if pytestconfig.getoption("thorough"):
        victims = [*victims, *rng.permutation([*USUAL, *USUAL, *WITH_STATE]).tolist()]
    statuses, owners = graph.listen("status", msg.Status), {}
    graph.launch("camera.launch.py", depth=show.driver.topic, one_process="false")

    def ids(node):
        if node == "reidentification":
            return {one.stranger_id for frame in heard["people"] for one in frame.people} - {0}
        frames = (one for one in heard["skeletons"] if one.header.frame_id != "puppet")
        return {one.track_id for frame in frames for one in frame.skeletons}

    def recover():
        """Each id must come from one process only."""
        for topic in (statuses, heard["people"], heard["skeletons"]):
            topic.clear()
        show.go_on(lambda: statuses and statuses[-1].ready and ids("reidentification"))
        note_ids()

    def note_ids():
        for node in WITH_STATE[1:]:
            for number in ids(node):
                assert owners.setdefault((node, number), graph.pid(node)) == graph.pid(node)

    graph.until(lambda: "[visualizer-" in graph.log)
    recover()
    while_held = Counter()
    for victim in victims:
        left = iter(range(rng.integers(40), -1, -1))
        show.go_on(lambda: not next(left))  # noqa: B023
        if victim == "gesture_classifier" or rng.random() < 0.5:
            show.driver.show(show.victory, lambda: any(one[0] == "victory" for one in show.held()))
        while_held[bool(show.held())] += 1
        track_id = max((one[1] for one in show.held()), default=1)
        note_ids()
        os.kill(killed := graph.pid(victim), signal.SIGKILL)
        show.go_on(lambda: graph.pid(victim) != killed)  # noqa: B023
        # The gesture classifier publishes the status, so its death is told by silence.
        if victim not in ("reidentification", "visualizer", "gesture_classifier"):
            show.go_on(lambda: any(one.reason == "node_down" for one in statuses))
        recover()
        graph.until(lambda: not show.held(), timeout=60)  # since the frames have stopped
        graph.until(
            lambda: (
                not unclosed(
                    heard["identity_events"], lambda e: e.track_id, lambda e: e.event == "left"
                )
            ),
            timeout=60,
        )
        show.ask_to_stop(track_id)
    print(f"{len(victims)} kills, {while_held[True]} while a pose was held, {len(owners)} ids")


def test_ctrl_c_ends_a_replay_quietly(graph, pytestconfig):
    """Each moment is some way past one of the steps of a start."""
    rng, runs = np.random.default_rng(0), 20 if pytestconfig.getoption("thorough") else 4
    steps = [
        (lambda: True, 1.0),
        (lambda: "process started" in graph.log, 0.3),
        (lambda: "process started" in graph.log, 5.0),
        (lambda: graph.heard["poses"], 3.0),
    ]
    for run, (reached, longest) in zip(range(runs), cycle(steps), strict=False):
        graph.heard["poses"].clear()
        together = str(run // len(steps) % 3 == 1)
        graph.launch("replay.launch.py", recording=DEMO, loop="true", one_process=together)
        launch = psutil.Process(graph.process.pid)
        # Until its first line, Python itself answers Ctrl-C with a traceback.
        graph.until(lambda: any("yaml" in one.path for one in launch.memory_maps()))  # noqa: B023
        graph.until(reached)
        graph.spin(rng.uniform(0, longest))
        os.killpg(launch.pid, signal.SIGINT)  # as a terminal does
        assert graph.finish() in (0, -signal.SIGINT), graph.log
        assert not any(word in graph.log for word in ("Traceback", "FATAL", "escalating")), (
            graph.log
        )
        with pytest.raises(ProcessLookupError):
            os.killpg(launch.pid, 0)
