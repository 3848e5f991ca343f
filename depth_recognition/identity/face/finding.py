"""Finding a face in depth alone: near a head joint, or anywhere in a frame.

Galleries keep their own face locator, so what it is shown must not change.
"""

from __future__ import annotations

import math

import cv2
import numpy as np

from depth_recognition.identity.face.alignment import Face, MeanFace
from depth_recognition.models.network import Network
from depth_recognition.sensing.frames import MILLIMETRE, NO_RETURN, DepthFrame, Intrinsics
from depth_recognition.sensing.sampling import surface_channels
from depth_recognition.sensing.transforms import RigidTransform

HEAD_SIZE, HEAD_PIXEL, HEAD_REACH = (48, 48), 0.008, 0.16
NEAREST = 0.3
COARSEST = 0.0075  # metres between samples, beyond which a face has no features
_HEAD_TO_FACE = 0.07
_CANDIDATES, _MOST_POINTS = 10, 1200
_WORTH_A_SECOND_LOOK, _SURE = 0.0, 5.5  # logits; the back of a head can reach 5
_LEAST_COVER = 0.3
_CIRCLE = np.array([(np.cos(a), np.sin(a)) for a in np.arange(8) * np.pi / 4])


def looking_at(point: np.ndarray) -> RigidTransform:
    """A frame at `point` whose z runs along the line of sight and whose x stays level."""
    x, y, z = (point / math.sqrt(point @ point)).tolist()
    level = math.hypot(x, z)
    axes = [[z / level, -x * y / level, x], [0, level, y], [-x / level, -y * z / level, z]]
    return RigidTransform(np.array(axes), point)


def facing_view(
    frame: DepthFrame, centre: np.ndarray, size: tuple[int, int], pixel: float
) -> np.ndarray:
    """Depth relative to `centre`, as if the camera had turned to it; NaN where there is none."""
    (width, height), distance = size, math.sqrt(centre @ centre)
    turned = Intrinsics(distance / pixel, distance / pixel, (width - 1) / 2, (height - 1) / 2)
    rays = looking_at(centre).rotation @ np.linalg.inv(turned.matrix)
    flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    depth = cv2.warpPerspective(frame.depth, frame.intrinsics.matrix @ rays, size, flags=flags)
    forward = rays[2, 0] * np.arange(width) + (rays[2, 1] * np.arange(height) + rays[2, 2])[:, None]
    seen = (depth > 0) & (depth < NO_RETURN) & (forward > 0.1)
    along = depth * MILLIMETRE / np.maximum(forward, 0.1)
    return np.where(seen, along - distance, np.nan).astype(np.float32)


def head_input(frame: DepthFrame, centre: np.ndarray) -> np.ndarray:
    """(4, 48, 48), around a point that may be on a head."""
    view = facing_view(frame, centre, HEAD_SIZE, HEAD_PIXEL)
    return surface_channels(view[None], HEAD_REACH, 0.025)[0]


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
            guess = RigidTransform(view.rotation @ _rotation(axes[best]), view.apply(origins[best]))
            centres = [guess.apply(np.array([0, 0, 0.03]))]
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
