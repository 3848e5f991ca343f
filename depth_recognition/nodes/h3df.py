"""hands -> descriptors."""

import numpy as np

import depth_recognition.msg as msg
from depth_recognition.gestures.pose_model import ModelSettings, descriptor_of
from depth_recognition.h3df.descriptor import H3DF
from depth_recognition.hands.patches import PATCH
from depth_recognition.nodes.conversions import floats, read_patch
from depth_recognition.nodes.stage import LATEST, StageNode, run_node
from depth_recognition.sensing.stamps import header_seconds


class H3DFNode(StageNode):
    def __init__(self) -> None:
        super().__init__("h3df")
        self._h3df = H3DF(descriptor_of(self.read_settings(ModelSettings).pose_model), PATCH.width)
        self._h3df.describe(
            np.zeros((PATCH.size, PATCH.size), np.float32)
        )  # compile before the first frame
        self._output = self.create_publisher(msg.Descriptors, "descriptors", LATEST)
        self.create_subscription(msg.Hands, "hands", self.guarded(self._on_hands), LATEST)

    def _on_hands(self, hands: msg.Hands) -> None:
        self.count_frame(header_seconds(hands.header))
        descriptors = []
        for index, hand in enumerate(hands.hands):
            if (patch := read_patch(hand)) is not None:
                values = self._h3df.describe(patch)
                descriptors.append(
                    msg.Descriptor(
                        region="hand", index=index, columns=values.shape[-1], values=floats(values)
                    )
                )
        self._output.publish(
            msg.Descriptors(
                header=hands.header,
                settings=self._h3df.settings.tag,
                hands=hands.hands,
                descriptors=descriptors,
            )
        )


def main() -> int:
    return run_node(H3DFNode)
