"""What the two classifier nodes share: models, reporting events, and the end of a stream."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

import numpy as np
from rclpy.serialization import deserialize_message
from std_msgs.msg import Header
from std_srvs.srv import Trigger

import depth_recognition.msg as msg
from depth_recognition.errors import InputError
from depth_recognition.events import Arbiter
from depth_recognition.gestures.catalogue import LabelSettings, ModelSettings, label_owners
from depth_recognition.gestures.gesture import POSE, Gesture
from depth_recognition.gestures.poses.spotting import CAMERA_LOST
from depth_recognition.h3df.regions import Described, Region
from depth_recognition.nodes.base.handover import Handover, OwedEvents
from depth_recognition.nodes.base.stage import EVENTS_KEPT, RECENT, StageNode, WatchdogSettings
from depth_recognition.nodes.base.status import Peers, StatusOutput
from depth_recognition.nodes.inputs.taught_labels import watch_taught_labels
from depth_recognition.nodes.messages.events import gesture_message
from depth_recognition.sensing.stamps import header_seconds


class ClassifierNode(StageNode):
    def __init__(self, name: str, topic: str) -> None:
        super().__init__(name)
        self.models, self.header = self.read_settings(ModelSettings), Header()
        self._headers, self.watchdog = self.models.headers(), self.read_settings(WatchdogSettings)
        self.arbiter = Arbiter(label_owners(self._headers, {}))
        self._people: deque[bytes] = deque(maxlen=2 * RECENT.depth)
        self._events = self.create_publisher(msg.Gesture, topic, EVENTS_KEPT)
        self._owed, self.stamp = OwedEvents(self, Handover(self), self._events), 0.0
        self.peers = Peers(self, lambda: self._output.publish())
        self._output: StatusOutput = StatusOutput(self, self.peers)
        self.create_subscription(msg.People, "people", self._on_people, RECENT, raw=True)

    def start(
        self,
        end: str,
        finish: Callable[[], list[Gesture]],
        learn: Callable[[Collection[str]], None],
    ) -> None:
        """`finish` is called by the service `end`, and when the frames stop.

        `learn` gets the tasks that have labels taught live, now and whenever those change.
        """

        def on_call(_: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
            self.announce(finish())
            response.success = True
            return response

        def watch_camera() -> None:
            if self.is_silent_for(self.watchdog.camera_timeout):
                self.announce(finish())

        def follow_labels(user: dict[str, dict]) -> None:
            self.arbiter.owners = label_owners(self._headers, user)
            learn(user)

        def want(settings: LabelSettings) -> None:
            self.arbiter.want(settings.labels)

        watch_taught_labels(self, self.models, follow_labels)
        want(self.read_settings(LabelSettings, want))
        self.create_service(Trigger, end, on_call)
        self.on_tick(watch_camera)
        self.on_stop.append(lambda: self.announce(finish()))

    def take_frame(self, header: Header) -> float:
        self.header, self.stamp = header, self.count_frame(header_seconds(header))
        return self.stamp

    def _on_people(self, data: bytes) -> None:
        self._people.append(data)  # it comes every frame, but only an event needs it read

    def announce(self, events: list[Gesture]) -> None:
        while events and self._people:
            heard = deserialize_message(self._people.popleft(), msg.People)
            self.arbiter.hear_people(header_seconds(heard.header), heard.people)
        for event in self.arbiter.settle(self.stamp, events, self.peers.doubt_the_input):
            key = event.label, event.side, event.track_id, event.start
            if event.task == POSE and not event.released:
                release = replace(event, release_reason=CAMERA_LOST)
                self._owed.owe(key, gesture_message(self.header, release))
            self._events.publish(gesture_message(self.header, event))
            if event.released:
                self._owed.settle(key)
            self.get_logger().info(str(event))

    def read_descriptors(
        self,
        messages: Sequence[msg.Descriptor],
        indices: Sequence[int],
        regions: Sequence[Region],
        needed: Sequence[Region],
    ) -> Described:
        """Each region for each index. Other settings are refused, never misread."""
        sent = {(one.index, one.region, one.settings): one for one in messages}
        described = {}
        for index in indices:
            for region in regions:
                if one := sent.get((index, region.name, region.settings.tag)):
                    values = np.frombuffer(one.values, np.float32)
                    described[index, region] = values.reshape(-1, one.columns)
                elif region in needed:
                    others = (
                        " and ".join(sorted({f"{key[1]} {key[2]}" for key in sent})) or "nothing"
                    )
                    raise InputError(
                        f"h3df sends {others} but the model needs {region.name}"
                        f" {region.settings.tag}; give both nodes the same pose_model, motion_model"
                        " and action_model"
                    )
                else:
                    self.warn("taught", "h3df has not yet sent what the labels taught live need")
        return described
