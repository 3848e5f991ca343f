"""TF look-ups as rigid transforms."""

from builtin_interfaces.msg import Time as TimeMessage
from rclpy.node import Node
from rclpy.time import Time
from scipy.spatial.transform import Rotation
from tf2_ros import Buffer, TransformException, TransformListener

from depth_recognition.sensing.transforms import RigidTransform, xyz


class Transforms:
    def __init__(self, node: Node) -> None:
        self._buffer = Buffer()
        self._listener = TransformListener(self._buffer, node)

    def clear(self) -> None:
        self._buffer.clear()

    def find(self, outer: str, inner: str, stamp: TimeMessage) -> RigidTransform | None:
        """At that stamp or, when TF lags the camera, at its latest. Never waits."""
        for time in (Time.from_msg(stamp), Time()):
            try:
                found = self._buffer.lookup_transform(
                    outer.lstrip("/"), inner.lstrip("/"), time
                ).transform
            except TransformException:
                continue
            turn = found.rotation
            rotation = Rotation.from_quat([turn.x, turn.y, turn.z, turn.w]).as_matrix()
            return RigidTransform(rotation, xyz(found.translation))
        return None
