"""Each person's own part of the depth frame."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from depth_recognition.sensing.frames import MILLIMETRE, DepthFrame
from depth_recognition.sensing.skeleton import Skeleton

_MARGIN, _FOREIGN_MARGIN = 0.2, 0.5  # another tracker may have lost an arm


@dataclass(frozen=True, eq=False)
class Body:
    """One person at one moment. There is no `crop` if only joints were recorded."""

    skeleton: Skeleton
    crop: DepthFrame | None = None


def bodies_in(frame: DepthFrame | None, skeletons: Sequence[Skeleton]) -> list[Body]:
    return [Body(skeleton, frame and body_crop(frame, skeleton)) for skeleton in skeletons]


def body_crop(frame: DepthFrame, skeleton: Skeleton) -> DepthFrame | None:
    """The box around a skeleton at full resolution, blank outside it; None if it is out of view."""
    margin = _FOREIGN_MARGIN if skeleton.is_foreign else _MARGIN
    joints, camera = skeleton.joints[skeleton.joints[:, 2] > _MARGIN], frame.intrinsics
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
    depth = depth * ((depth > max(int(near), 0)) & (depth < min(int(far), 65535)))
    return DepthFrame(depth, replace(camera, cx=camera.cx - left, cy=camera.cy - top), frame.stamp)
