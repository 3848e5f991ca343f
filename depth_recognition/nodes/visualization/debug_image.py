"""The depth image with the results drawn on it."""

from __future__ import annotations

from sensor_msgs.msg import Image

from depth_recognition.drawing import overlay
from depth_recognition.errors import InputError
from depth_recognition.models.classifiers import Prediction
from depth_recognition.nodes.base.stage import StageNode
from depth_recognition.nodes.inputs.depth import DepthInput
from depth_recognition.nodes.inputs.subscription import Stamped
from depth_recognition.nodes.messages.events import read_gesture, read_names
from depth_recognition.nodes.messages.skeletons import read_skeleton
from depth_recognition.nodes.visualization.scene import Scene
from depth_recognition.sensing.transforms import xyz

_PERIOD = 0.06  # seconds between pictures, at least


class DebugImage:
    """A frame is drawn when the next one comes, since its results are in by then."""

    def __init__(self, node: StageNode, scene: Scene) -> None:
        self._scene, self._publisher = scene, node.create_publisher(Image, "debug_image", 1)
        self._input = DepthInput(node, self._on_depth, wanted=False)
        self._last: Stamped | None = None
        self._drawn = 0.0

    def wanted(self) -> bool:
        self._input.wanted = self._publisher.get_subscription_count() > 0
        self._last = self._last if self._input.wanted else None
        return self._input.wanted

    def _on_depth(self, depth: Stamped) -> None:
        last, self._last = self._last, depth
        if last and abs(last.content.stamp - self._drawn) >= _PERIOD:
            self._drawn = last.content.stamp
            self._draw(last)

    def _draw(self, depth: Stamped) -> None:
        try:
            from cv_bridge import CvBridge
        except ImportError as error:
            raise InputError(
                f"debug_image needs cv_bridge ({error}); install it, and keep the NumPy that it was"
                " built with"
            ) from None
        scene, header = self._scene, depth.header
        poses = scene.at("poses", header).poses
        picture = overlay(
            depth.content,
            [read_skeleton(one) for one in scene.at("skeletons", header).skeletons],
            [
                (xyz(one.position), Prediction(one.label or None, one.confidence, one.accepted))
                for one in poses
            ],
            "".join(str(read_gesture(one)) for one in scene.events(header)[-1:]),
            read_names(scene.at("people", header)),
        )
        # To check an encoding, cv_bridge uses its own OpenCV's type numbers, which 5.0 changed.
        image = CvBridge().cv2_to_imgmsg(picture, "passthrough")
        image.header, image.encoding = header, "bgr8"
        self._publisher.publish(image)
