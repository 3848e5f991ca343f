"""Filling the pinholes that interference and unfilled registration leave all over a frame."""

from dataclasses import replace

import cv2
import numpy as np

from depth_recognition.sensing.frames import NO_RETURN, DepthFrame

_PERFORATED = 0.04  # pinholes for each pixel with depth
_ROWS = 13  # every so many are counted; a prime, so that no grid of gaps hides between them
_SQUARE = np.ones((3, 3), np.uint8)


def without_pinholes(frame: DepthFrame) -> DepthFrame:
    """Holes up to two pixels wide take a neighbour's depth, if the frame is riddled with them.

    In any other frame such a hole is more likely the gap between two fingers.
    """
    rows = frame.depth[::_ROWS]
    seen = (rows > 0) & (rows < NO_RETURN)
    pinholes = seen[:, :-3] & ~seen[:, 1:-2] & (seen[:, 2:-1] | seen[:, 3:])
    if np.count_nonzero(pinholes) <= _PERFORATED * np.count_nonzero(seen) + len(rows):
        return frame
    depth = cv2.threshold(frame.depth, NO_RETURN - 1, 0, cv2.THRESH_TOZERO_INV)[1]
    closed = cv2.morphologyEx(depth, cv2.MORPH_CLOSE, _SQUARE)
    return replace(frame, depth=np.where(depth > 0, depth, closed))
