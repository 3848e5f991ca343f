"""Each person's own part of the depth frame: their crop, and their mask."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np

from depth_recognition.bodies.estimation import BodyEstimator
from depth_recognition.bodies.inputs import BODY_REACH, BODY_WINDOW
from depth_recognition.sensing.frames import MAX_SIDE, MILLIMETRE, NO_RETURN, DepthFrame
from depth_recognition.sensing.skeleton import Silhouette, Skeleton
from depth_recognition.sensing.transforms import UPRIGHT, rolled

_MARGIN, _FOREIGN_MARGIN = 0.2, 0.5  # another tracker may have lost an arm
_LEVEL = 0.1  # radians of roll that do no harm
_MASK_MARGIN = 0.25  # metres beyond the joints
_STEPS_A_LOGIT, _FINE = 16, replace(BODY_WINDOW, size=192)
_estimator = cache(BodyEstimator)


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


def person_masks(frame: DepthFrame, skeletons: Sequence[Skeleton]) -> np.ndarray:
    """(H, W) uint8: 1 at the pixels of the first skeleton, 2 at the second's, and so on.

    A pixel that two people claim goes to the surer. Other trackers' people are looked at anew.
    """
    masks, best = np.zeros((2, *frame.depth.shape), np.uint8)
    for number, skeleton in enumerate(skeletons[:255], 1):
        silhouette, joints = skeleton.silhouette, skeleton.joints
        if not silhouette and (found := _estimator().reread(frame.coarse, skeleton)):
            silhouette, joints = found.silhouette, found.joints
        if silhouette and (crop := crop_around(frame, joints, _MASK_MARGIN)):
            left = round(frame.intrinsics.cx - crop.intrinsics.cx)
            top = round(frame.intrinsics.cy - crop.intrinsics.cy)
            box = np.s_[top : top + crop.depth.shape[0], left : left + crop.depth.shape[1]]
            claim = _claim(crop, silhouette)
            np.maximum(masks[box], (claim > best[box]) * np.uint8(number), out=masks[box])
            np.maximum(best[box], claim, out=best[box])
    return masks


def _claim(crop: DepthFrame, silhouette: Silhouette) -> np.ndarray:
    """How surely each pixel is this person's, as uint8; 0 if it is probably not."""
    logits, centre, roll = silhouette
    raised = (logits * _STEPS_A_LOGIT + 128).clip(0, 255).astype(np.uint8)
    # Smoothing while it is small costs less than a smooth warp.
    fine = cv2.subtract(cv2.resize(raised, (_FINE.size, _FINE.size)), 128)
    warp = _FINE.to_image(crop.intrinsics, centre, roll)
    claim = cv2.warpAffine(fine, warp, crop.depth.shape[::-1], flags=cv2.INTER_NEAREST)
    near, far = ((centre[2] + reach) / MILLIMETRE for reach in (-BODY_REACH, BODY_REACH))
    return claim & cv2.inRange(crop.depth, max(near, 1), far)
