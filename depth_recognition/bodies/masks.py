"""Which pixels of a depth frame show which person."""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from depth_recognition.bodies.crops import crop_around
from depth_recognition.bodies.estimation import BodyEstimator
from depth_recognition.bodies.inputs import BODY_REACH, MASK_WINDOW
from depth_recognition.sensing.frames import MILLIMETRE, DepthFrame
from depth_recognition.sensing.skeleton import Silhouette, Skeleton

_MARGIN = 0.3  # metres beyond the joints
_STEPS_A_LOGIT = 16
_estimator = cache(BodyEstimator)


def person_masks(frame: DepthFrame, skeletons: Sequence[Skeleton]) -> np.ndarray:
    """(H, W) uint8: 1 at the pixels of the first skeleton, 2 at the second's, and so on.

    A pixel that two people claim goes to the surer. Other trackers' people are looked at anew.
    """
    masks, best = np.zeros((2, *frame.depth.shape), np.uint8)
    for number, skeleton in enumerate(skeletons[:255], 1):
        silhouette, joints = skeleton.silhouette, skeleton.joints
        if not silhouette and (found := _estimator().reread(frame.coarse, skeleton)):
            silhouette, joints = found.silhouette, found.joints
        if silhouette and (crop := crop_around(frame, joints, _MARGIN)):
            left = round(frame.intrinsics.cx - crop.intrinsics.cx)
            top = round(frame.intrinsics.cy - crop.intrinsics.cy)
            box = np.s_[top : top + crop.depth.shape[0], left : left + crop.depth.shape[1]]
            claim = _claim(crop, silhouette)
            np.copyto(masks[box], number, where=claim > best[box])
            np.maximum(best[box], claim, out=best[box])
    return masks


def _claim(crop: DepthFrame, silhouette: Silhouette) -> np.ndarray:
    """How surely each pixel is this person's, as uint8; 0 if it is probably not."""
    logits, centre, roll = silhouette
    raised = (logits * _STEPS_A_LOGIT + 128).clip(0, 255).astype(np.uint8)
    warp = MASK_WINDOW.to_image(crop.intrinsics, centre, roll)
    claim = cv2.subtract(cv2.warpAffine(raised, warp, crop.depth.shape[::-1]), 128)
    near, far = ((centre[2] + reach) / MILLIMETRE for reach in (-BODY_REACH, BODY_REACH))
    return claim & cv2.inRange(crop.depth, max(near, 1), far)
