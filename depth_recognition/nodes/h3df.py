"""hands -> descriptors; skeletons or bodies -> body_descriptors."""

import math

import depth_recognition.msg as msg
from depth_recognition.gestures.model_set import ModelSettings
from depth_recognition.gestures.movements.describing import describe_bodies
from depth_recognition.h3df.regions import HAND, Described, Region, describe_hands, region_of
from depth_recognition.nodes.messages.basics import floats
from depth_recognition.nodes.messages.hands import read_patch
from depth_recognition.nodes.messages.images import read_bodies
from depth_recognition.nodes.messages.skeletons import skeleton_message
from depth_recognition.nodes.running import run_node
from depth_recognition.nodes.stage import LATEST, StageNode
from depth_recognition.nodes.watching import watch_user_labels
from depth_recognition.sensing.stamps import LONGEST_GAP, header_seconds


class H3DFNode(StageNode):
    def __init__(self) -> None:
        super().__init__("h3df")
        self._of_hands: list[Region] = []
        self._of_bodies: list[Region] = []
        self._hands = self.create_publisher(msg.Descriptors, "descriptors", LATEST)
        self._bodies = self.create_publisher(msg.BodyDescriptors, "body_descriptors", LATEST)
        self.take(msg.Hands, "hands", self._on_hands)
        self._has_hands = self._takes_crops = False
        self._described_up_to = -math.inf
        self._add((models := self.read_settings(ModelSettings)).headers())
        watch_user_labels(self, models, self._add)
        # Skeletons are enough until a model needs the depth.
        self._skeletons = (
            None if self._takes_crops else self.take(msg.Skeletons, "skeletons", self._on_skeletons)
        )

    def _add(self, headers: dict) -> None:
        """None is taken away, since a classifier may not yet have noticed a removal."""
        for region in filter(None, map(region_of, headers.values())):
            regions = self._of_hands if region.name == HAND else self._of_bodies
            if region not in regions:
                region.warm_up()
                regions.append(region)
        if self._of_bodies and not self._takes_crops:
            self._takes_crops = True
            self.take(msg.Bodies, "bodies", self._on_bodies)

    def _on_hands(self, hands: msg.Hands) -> None:
        self._has_hands = True
        self.count_frame(header_seconds(hands.header))
        described = describe_hands([read_patch(hand) for hand in hands.hands], self._of_hands)
        self._hands.publish(
            msg.Descriptors(
                header=hands.header,
                settings=self._of_hands[0].settings.tag,
                hands=hands.hands,
                descriptors=_descriptors(described),
            )
        )

    def _on_skeletons(self, message: msg.Skeletons) -> None:
        if self._skeletons:
            self._described_up_to = header_seconds(message.header)
            self._publish_people(
                msg.BodyDescriptors(header=message.header, skeletons=message.skeletons)
            )

    def _on_bodies(self, message: msg.Bodies) -> None:
        if self._skeletons:
            self.destroy_subscription(self._skeletons)
            self._skeletons = None
        if 0 <= self._described_up_to - header_seconds(message.header) < LONGEST_GAP:
            return  # this frame went out as skeletons
        self._described_up_to = -math.inf
        skeletons, described = describe_bodies(bodies := read_bodies(message), self._of_bodies)
        sent = [
            one.skeleton if skeleton is body.skeleton else skeleton_message(skeleton)
            for one, body, skeleton in zip(message.bodies, bodies, skeletons, strict=True)
        ]
        self._publish_people(
            msg.BodyDescriptors(
                header=message.header, skeletons=sent, descriptors=_descriptors(described)
            )
        )

    def _publish_people(self, message: msg.BodyDescriptors) -> None:
        if not self._has_hands:
            self.count_frame(header_seconds(message.header))
        self._bodies.publish(message)


def _descriptors(described: Described) -> list[msg.Descriptor]:
    return [
        msg.Descriptor(
            region=region.name,
            settings=region.settings.tag,
            index=index,
            columns=values.shape[-1],
            values=floats(values),
        )
        for (index, region), values in described.items()
    ]


def main() -> int:
    return run_node(H3DFNode)
