"""hands -> descriptors; bodies -> body_descriptors."""

import numpy as np

import depth_recognition.msg as msg
from depth_recognition.gestures.gesture import TASKS
from depth_recognition.gestures.model_set import ModelSettings, region_of
from depth_recognition.gestures.movements.describing import BodyDescriber
from depth_recognition.h3df.regions import Region, describe_hands
from depth_recognition.nodes.conversions import floats, read_body, read_patch, skeleton_message
from depth_recognition.nodes.stage import LATEST, StageNode, run_node
from depth_recognition.sensing.stamps import header_seconds


class H3DFNode(StageNode):
    def __init__(self) -> None:
        super().__init__("h3df")
        headers = self.read_settings(ModelSettings).headers()
        *of_hands, of_bodies = (region_of(headers[task]) for task in TASKS)
        self._of_hands = [region for region in of_hands if region]
        for region in filter(None, (*of_hands, of_bodies)):
            region.example()
        self._hands = self.create_publisher(msg.Descriptors, "descriptors", LATEST)
        self._bodies = self.create_publisher(msg.BodyDescriptors, "body_descriptors", LATEST)
        self.create_subscription(msg.Hands, "hands", self.guarded(self._on_hands), LATEST)
        if of_bodies:
            self._describer = BodyDescriber(of_bodies)
            self.create_subscription(msg.Bodies, "bodies", self.guarded(self._on_bodies), LATEST)
        else:  # then nobody need cut out the crops
            self.create_subscription(msg.Skeletons, "skeletons", self._on_skeletons, LATEST)

    def _on_hands(self, hands: msg.Hands) -> None:
        self.count_frame(header_seconds(hands.header))
        described = describe_hands([read_patch(hand) for hand in hands.hands], self._of_hands)
        self._hands.publish(
            msg.Descriptors(
                header=hands.header,
                settings=self._of_hands[0].settings.tag,
                hands=hands.hands,
                descriptors=[_descriptor(*key, values) for key, values in described.items()],
            )
        )

    def _on_bodies(self, bodies: msg.Bodies) -> None:
        region, message = self._describer.region, msg.BodyDescriptors(header=bodies.header)
        for index, one in enumerate(bodies.bodies):
            skeleton, values = self._describer.describe(body := read_body(one))
            unchanged = skeleton is body.skeleton
            message.skeletons.append(one.skeleton if unchanged else skeleton_message(skeleton))
            message.descriptors.append(_descriptor(index, region, values))
        self._bodies.publish(message)

    def _on_skeletons(self, people: msg.Skeletons) -> None:
        self._bodies.publish(msg.BodyDescriptors(header=people.header, skeletons=people.skeletons))


def _descriptor(index: int, region: Region, values: np.ndarray) -> msg.Descriptor:
    return msg.Descriptor(
        region=region.name,
        settings=region.settings.tag,
        index=index,
        columns=values.shape[-1],
        values=floats(values),
    )


def main() -> int:
    return run_node(H3DFNode)
