"""Finding a face in depth alone: near a head joint, or anywhere in a frame."""

from __future__ import annotations

import cv2
import numpy as np

from depth_recognition.identity.face_alignment import Face, MeanFace
from depth_recognition.identity.head_views import NEAREST, head_input, looking_at
from depth_recognition.models.network import Network
from depth_recognition.sensing.frames import MILLIMETRE, DepthFrame
from depth_recognition.sensing.placement import Placement

COARSEST = 0.0075  # metres between samples, beyond which a face has no features
_HEAD_TO_FACE = 0.07
_CANDIDATES, _MOST_POINTS = 10, 1200
_WORTH_A_SECOND_LOOK, _SURE = 0.0, 5.5  # logits; the back of a head can reach 5
_LEAST_COVER = 0.3
_CIRCLE = np.array([(np.cos(a), np.sin(a)) for a in np.arange(8) * np.pi / 4])


class FaceFinder:
    def __init__(self, locator: np.ndarray, mean_face: np.ndarray) -> None:
        self._locator, self.mean_face = Network(locator), MeanFace(mean_face)
        self._area = np.isfinite(mean_face).sum()

    def near(self, frame: DepthFrame, head: np.ndarray) -> Face | None:
        """`head` is a skeleton's joint, inside the skull."""
        if not NEAREST + _HEAD_TO_FACE < head[2] < COARSEST * frame.intrinsics.fx:
            return None
        return self._best(frame, [head * (1 - _HEAD_TO_FACE / np.linalg.norm(head))])

    def anywhere(self, frame: DepthFrame) -> Face | None:
        """The clearest face in a scene or a crop."""
        candidates = _head_sized_things(frame)
        return self._best(frame, candidates) if candidates else None

    def _best(self, frame: DepthFrame, centres: list[np.ndarray]) -> Face | None:
        for least in (_WORTH_A_SECOND_LOOK, _SURE):
            logits, origins, axes = self._locator(np.array([head_input(frame, c) for c in centres]))
            best = logits.argmax()
            view = looking_at(centres[best])
            guess = Placement(view.rotation @ _rotation(axes[best]), view.outward(origins[best]))
            centres = [guess.outward(np.array([0, 0, 0.03]))]
            if logits[best] < least or centres[0][2] < NEAREST:
                return None
        face = self.mean_face.align(frame, guess)
        return face if np.count_nonzero(face.cover) > _LEAST_COVER * self._area else None


def _rotation(axes: np.ndarray) -> np.ndarray:
    """The rotation nearest to a rough x and y axis."""
    left, _, right = np.linalg.svd(axes.reshape(2, 3).astype(float), full_matrices=False)
    x, y = left @ right
    return np.column_stack([x, y, np.cross(x, y)])


def _head_sized_things(frame: DepthFrame) -> list[np.ndarray]:
    """Points with surface all around them at 4 cm and mostly nothing so near at 16 cm."""
    coarse = frame.coarse
    depth = cv2.medianBlur(coarse.depth, 3) * MILLIMETRE
    rows, columns = np.nonzero((depth > NEAREST) & (depth < COARSEST * frame.intrinsics.fx))
    step = max(len(rows) // _MOST_POINTS, 3)
    pixels, z = np.column_stack([columns, rows])[::step], depth[rows, columns][::step]
    padded = np.pad(np.where(depth > 0, depth, np.inf), 1, constant_values=np.inf)

    def behind(radius: float) -> np.ndarray:
        around = pixels[:, None] + _CIRCLE * (radius * coarse.intrinsics.fx / z)[:, None, None]
        u, v = np.clip(around + 1.5, 0, np.array(padded.shape[::-1]) - 1).astype(int).T
        return padded[v, u] - z

    solid = (np.abs(behind(0.04)) < 0.05).mean(axis=0)
    scores = solid * (0.2 + (behind(0.16) > 0.09).mean(axis=0)) - 0.03 * z
    points, found = coarse.intrinsics.unproject(pixels, z), list[np.ndarray]()
    while len(found) < _CANDIDATES and scores.max(initial=0) > 0.4:
        found.append(points[scores.argmax()])
        scores = scores * (((points - found[-1]) ** 2).sum(axis=1) > 0.08**2)
    return found
