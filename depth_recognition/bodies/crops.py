"""Each person's own part of the depth frame."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from depth_recognition.sensing.frames import MAX_SIDE, MILLIMETRE, NO_RETURN, DepthFrame
from depth_recognition.sensing.placement import UPRIGHT, rolled
from depth_recognition.sensing.skeleton import Skeleton

_MARGIN, _FOREIGN_MARGIN = 0.2, 0.5  # another tracker may have lost an arm
_LEVEL = 0.1  # radians of roll that do no harm


@dataclass(frozen=True, eq=False)
class Body:
    """One person at one moment. There is no `crop` if only joints were recorded."""

    skeleton: Skeleton
    crop: DepthFrame | None = None

    def upright(self) -> "Body":
        """As a camera with no roll would have seen it."""
        if not (crop := self.crop) or abs(crop.roll) < _LEVEL:
            return self
        turn, (height, width) = UPRIGHT.rotation.T @ rolled(crop.roll).rotation, crop.depth.shape
        warp = (crop.intrinsics.matrix @ turn @ np.linalg.inv(crop.intrinsics.matrix))[:2]
        corners = np.array([(0, 0, 1), (width, 0, 1), (0, height, 1), (width, height, 1)]) @ warp.T
        left, top = origin = corners.min(axis=0)
        warp[:, 2] -= origin
        size = np.ptp(corners, axis=0).clip(1, MAX_SIDE).astype(int).tolist()
        depth = cv2.warpAffine(crop.depth, warp, size, flags=cv2.INTER_NEAREST)
        camera = replace(crop.intrinsics, cx=crop.intrinsics.cx - left, cy=crop.intrinsics.cy - top)
        skeleton = replace(self.skeleton, joints=self.skeleton.joints @ turn.T)
        return Body(skeleton, DepthFrame(depth, camera, crop.stamp))


def bodies_in(frame: DepthFrame | None, skeletons: Sequence[Skeleton]) -> list[Body]:
    return [Body(skeleton, frame and body_crop(frame, skeleton)) for skeleton in skeletons]


def body_crop(frame: DepthFrame, skeleton: Skeleton) -> DepthFrame | None:
    """The box around a skeleton at full resolution, blank outside it; None if it is out of view."""
    margin = _FOREIGN_MARGIN if skeleton.is_foreign else _MARGIN
    return crop_around(frame, skeleton.joints, margin)


def crop_around(frame: DepthFrame, points: np.ndarray, margin: float) -> DepthFrame | None:
    joints, camera = points[points[:, 2] > _MARGIN], frame.intrinsics
    if not len(joints):
        return None
    pixels, margins = camera.project(joints), margin * camera.fx / joints[:, 2:]
    left, top = np.maximum((pixels - margins).min(axis=0), 0).astype(int).tolist()
    right, bottom = np.maximum((pixels + margins).max(axis=0), 0).astype(int).tolist()
    depth = frame.depth[top:bottom, left:right]
    if not depth.size:
        return None
    near, far = (
        (joints[:, 2].min() - margin) / MILLIMETRE,
        (joints[:, 2].max() + margin) / MILLIMETRE,
    )
    depth = cv2.threshold(depth, max(int(near), 0), 0, cv2.THRESH_TOZERO)[1]
    cv2.threshold(depth, min(int(far), NO_RETURN) - 1, 0, cv2.THRESH_TOZERO_INV, depth)
    return replace(
        frame, depth=depth, intrinsics=replace(camera, cx=camera.cx - left, cy=camera.cy - top)
    )
