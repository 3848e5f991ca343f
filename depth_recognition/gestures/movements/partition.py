"""The paper's motions (section 4.1): H3DF pooled over the best partition of the frames."""

from __future__ import annotations

import math
from collections.abc import Sequence

import cv2
import numpy as np

from depth_recognition.gestures.classifiers import unit_rows
from depth_recognition.gestures.movements.hand_features import HandEffort
from depth_recognition.gestures.movements.traces import Span, Trace
from depth_recognition.h3df.facets import filled

_IMAGE_SIDE = 24


def partition(frames: np.ndarray, parts: int) -> np.ndarray:
    """The `parts` + 1 bounds that minimise equation 5, the scatter within the parts.

    This is Algorithm 1 with its cache filled from the bottom up. Every part has a frame.
    """
    count, centred = len(frames), frames - frames.mean(axis=0, dtype=float)
    sums = np.vstack([np.zeros(frames.shape[1]), centred.cumsum(axis=0)])
    squares, gram = np.r_[0, (centred**2).sum(axis=1).cumsum()], sums @ sums.T
    first, last = np.triu_indices(count + 1, 1)
    scatter = np.full((count + 1, count + 1), np.inf)
    squared_sum = gram[last, last] - 2 * gram[first, last] + gram[first, first]
    scatter[first, last] = squares[last] - squares[first] - squared_sum / (last - first)
    costs = [scatter[0]]
    for _ in range(parts - 2):
        costs.append((costs[-1][:, None] + scatter).min(axis=0))
    bounds = [count]
    for cost in reversed(costs[: parts - 1]):
        bounds.append(int((cost + scatter[:, bounds[-1]]).argmin()))
    return np.array([0, *reversed(bounds)])


class PartitionedH3DF(HandEffort):
    """A row of shape is a small depth image, which the partition is found on, and then H3DF."""

    def __init__(self, parts: int = 5, even: bool = False) -> None:
        self.parts, self.even = parts, even

    def shape(self, descriptor: np.ndarray, patch: np.ndarray | None) -> np.ndarray:
        depth = filled(np.asarray(patch), 0)
        image = cv2.resize(depth, (_IMAGE_SIDE, _IMAGE_SIDE), interpolation=cv2.INTER_AREA)
        return np.concatenate([image.ravel(), descriptor.ravel()])

    @staticmethod
    def images(trace: Trace) -> np.ndarray:
        return trace.shape[:, : _IMAGE_SIDE**2].reshape(-1, _IMAGE_SIDE, _IMAGE_SIDE)

    def bounds(self, images: np.ndarray) -> np.ndarray:
        if self.even:
            return np.arange(self.parts + 1) * len(images) // self.parts
        return partition(images.reshape(len(images), -1), self.parts)

    def vectors(self, trace: Trace, spans: Sequence[Span]) -> np.ndarray:
        rows = []
        for first, last in spans:
            # Frames are repeated until every part can have one.
            span = trace[np.arange(first, last).repeat(math.ceil(self.parts / (last - first)))]
            codes, bounds = span.shape[:, _IMAGE_SIDE**2 :], self.bounds(self.images(span))
            pooled = np.abs(np.maximum.reduceat(codes, bounds[:-1]))
            rows.append(unit_rows(np.sqrt(pooled)).ravel())
        return np.array(rows)
