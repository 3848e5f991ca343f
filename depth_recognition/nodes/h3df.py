"""hands -> descriptors; bodies -> body_descriptors."""

import depth_recognition.msg as msg
from depth_recognition.gestures.catalogue import ModelSettings
from depth_recognition.gestures.movements.body_descriptors import describe_bodies
from depth_recognition.h3df.regions import HAND, Described, Region, describe_hands, region_of
from depth_recognition.nodes.base.running import NUMBA_BLAS, do_without, run_node
from depth_recognition.nodes.base.stage import LATEST, StageNode
from depth_recognition.nodes.inputs.taught_labels import watch_taught_labels
from depth_recognition.nodes.messages.basics import floats
from depth_recognition.nodes.messages.hands import read_patch
from depth_recognition.nodes.messages.images import read_bodies
from depth_recognition.nodes.messages.skeletons import skeleton_message
from depth_recognition.sensing.stamps import header_seconds


class H3DFNode(StageNode):
    def __init__(self) -> None:
        super().__init__("h3df")
        self._of_hands: list[Region] = []
        self._of_bodies: list[Region] = []
        self._hands = self.create_publisher(msg.Descriptors, "descriptors", LATEST)
        self._bodies = self.create_publisher(msg.BodyDescriptors, "body_descriptors", LATEST)
        self.take(msg.Hands, "hands", self._on_hands, self._hands.get_subscription_count)
        self._has_hands, self._takes_bodies = False, False
        self._add((models := self.read_settings(ModelSettings)).headers())
        watch_taught_labels(self, models, self._add)
        self.on_tick(self._serve_bodies)
        self._serve_bodies()

    def _serve_bodies(self) -> None:
        """Only once someone wants them: the shipped actions need joints alone."""
        if not self._takes_bodies and (self._of_bodies or self._bodies.get_subscription_count()):
            self._takes_bodies = True
            self.take(msg.Bodies, "bodies", self._on_bodies)

    def _add(self, headers: dict) -> None:
        """None is taken away, since a classifier may not yet have noticed a removal."""
        for region in filter(None, map(region_of, headers.values())):
            regions = self._of_hands if region.name == HAND else self._of_bodies
            if region not in regions:
                region.warm_up()
                regions.append(region)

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

    def _on_bodies(self, message: msg.Bodies) -> None:
        if not self._has_hands:
            self.count_frame(header_seconds(message.header))
        skeletons, described = describe_bodies(bodies := read_bodies(message), self._of_bodies)
        sent = [
            one.skeleton if skeleton is body.skeleton else skeleton_message(skeleton)
            for one, body, skeleton in zip(message.bodies, bodies, skeletons, strict=True)
        ]
        self._bodies.publish(
            msg.BodyDescriptors(
                header=message.header, skeletons=sent, descriptors=_descriptors(described)
            )
        )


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
    do_without(NUMBA_BLAS)
    return run_node(H3DFNode)
