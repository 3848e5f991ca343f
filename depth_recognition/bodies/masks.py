"""Which pixels of a depth frame show which person."""

from collections.abc import Sequence

import numpy as np

from depth_recognition.bodies.crops import body_crop
from depth_recognition.sensing.frames import DepthFrame
from depth_recognition.sensing.skeleton import Skeleton


def person_masks(frame: DepthFrame, skeletons: Sequence[Skeleton]) -> np.ndarray:
    """(H, W) uint8: 1 at the pixels of the first skeleton, 2 at the second's, and so on."""
    masks = np.zeros(frame.depth.shape, np.uint8)
    for number, skeleton in enumerate(skeletons[:255], 1):
        if crop := body_crop(frame, skeleton):
            left = round(frame.intrinsics.cx - crop.intrinsics.cx)
            top = round(frame.intrinsics.cy - crop.intrinsics.cy)
            height, width = crop.depth.shape
            masks[top : top + height, left : left + width][crop.depth > 0] = number
    return masks
