"""What the two classifier nodes share: models, reporting events, and the end of a stream."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from std_msgs.msg import Header
from std_srvs.srv import Trigger

import depth_recognition.msg as msg
from depth_recognition.errors import InputError
from depth_recognition.events import Names
from depth_recognition.gestures.gesture import Gesture
from depth_recognition.gestures.model_set import LabelSettings, ModelSettings, reported_labels
from depth_recognition.h3df.regions import Described, Region
from depth_recognition.nodes.conversions import gesture_message
from depth_recognition.nodes.stage import LATEST, WATCHDOG_PERIOD, StageNode
from depth_recognition.sensing.stamps import header_seconds
from depth_recognition.settings import Settings, setting

EVENTS_KEPT = 100


@dataclass(frozen=True)
class WatchdogSettings(Settings):
    camera_timeout: float = setting(
        1.0, "Wall-clock seconds without frames that end the stream.", (0.25, 1e9)
    )


class ClassifierNode(StageNode):
    def __init__(self, name: str, topic: str) -> None:
        super().__init__(name)
        self.models, self.header = self.read_settings(ModelSettings), Header()
        wanted = self.read_settings(LabelSettings).labels
        self._reported = reported_labels(self.models.headers(), wanted)
        self._timeout = self.read_settings(WatchdogSettings).camera_timeout
        self._events = self.create_publisher(msg.Gesture, topic, EVENTS_KEPT)
        self._names = Names()
        self.create_subscription(msg.People, "people", self._on_people, LATEST)

    def finish_on(self, service: str, finish: Callable[[], list[Gesture]]) -> None:
        """Announce what `finish` gives when the service is called, and when the frames stop."""

        def on_call(_: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
            self.announce(finish())
            response.success = True
            return response

        def watch_camera() -> None:
            if self.silent_ticks * WATCHDOG_PERIOD > self._timeout:
                self.announce(finish())

        self.create_service(Trigger, service, on_call)
        self.on_tick(watch_camera)

    def take_frame(self, header: Header) -> float:
        self.header = header
        self.count_frame(stamp := header_seconds(header))
        return stamp

    def _on_people(self, message: msg.People) -> None:
        self._names.hear(header_seconds(message.header), message.people)

    def announce(self, events: list[Gesture]) -> None:
        for event in self._names.put_on(header_seconds(self.header), events):
            if event.label in self._reported[event.task]:
                self._events.publish(gesture_message(self.header, event))
                self.get_logger().info(str(event))


def read_descriptors(
    messages: Sequence[msg.Descriptor], indices: Sequence[int], regions: Sequence[Region]
) -> Described:
    """Each of the regions for each of the indices. Other settings are refused, never misread."""
    sent = {(one.index, one.region, one.settings): one for one in messages}
    described = {}
    for index in indices:
        for region in regions:
            if not (one := sent.get((index, region.name, region.settings.tag))):
                others = " and ".join(sorted({f"{key[1]} {key[2]}" for key in sent})) or "nothing"
                raise InputError(
                    f"h3df sends {others} but the model needs {region.name} {region.settings.tag};"
                    " give both nodes the same pose_model, motion_model and action_model"
                )
            described[index, region] = np.frombuffer(one.values, np.float32).reshape(
                -1, one.columns
            )
    return described
