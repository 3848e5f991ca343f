"""SIFT keypoints of a face surface, and the facial curves between them: section 4."""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np
from scipy.cluster.hierarchy import fclusterdata
from scipy.interpolate import griddata
from scipy.ndimage import map_coordinates
from scipy.spatial.distance import cdist

from depth_recognition.identity.face.alignment import CELL, COLUMNS, LEFT, ROWS, TOP

NO_MATCH = 0.01  # metres; farther than any two faces with curves in common
_PIXEL = CELL / 2
_MOST_KEYPOINTS, _SAMPLES = 40, 16
_ONE_CLUSTER, _SAME_PLACE, _INLIER = 0.008, 0.015, 0.004  # metres


class FaceCurves(NamedTuple):
    """(K, 2) places in metres, (K, 128) descriptors, and (K, K, samples) depths between them."""

    places: np.ndarray
    descriptors: np.ndarray
    curves: np.ndarray


def depth_image(vertices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The surface from the front, continued beyond its edge, and which pixels lie on it."""
    y, x = np.mgrid[: 2 * ROWS, : 2 * COLUMNS] * _PIXEL
    nearest, linear = (
        griddata(vertices[:, :2], vertices[:, 2], (x + LEFT, y + TOP), method)
        for method in ("nearest", "linear")
    )
    return np.where(np.isfinite(linear), linear, nearest), np.isfinite(linear)


def describe(vertices: np.ndarray) -> FaceCurves:
    depth, inside = depth_image(vertices)
    depth = cv2.GaussianBlur(depth, (0, 0), 1.0)
    relief = 128 + (cv2.GaussianBlur(depth, (0, 0), 8) - depth) / 0.0001
    image = relief.clip(0, 255).astype(np.uint8)
    mask = cv2.erode(inside.astype(np.uint8), np.ones((13, 13), np.uint8))
    sift = cv2.SIFT_create(contrastThreshold=0.005, edgeThreshold=20)
    # The face is upright already, so keypoints need no orientation of their own.
    found = [cv2.KeyPoint(*k.pt, k.size, 0, k.response, k.octave) for k in sift.detect(image, mask)]
    if len(found) < 2:
        return FaceCurves(np.zeros((0, 2)), np.zeros((0, 128)), np.zeros((0, 0, _SAMPLES)))
    found, descriptors = sift.compute(image, found)
    pixels, descriptors = np.array([k.pt for k in found]), descriptors / 512
    kept = _representatives(pixels * _PIXEL, descriptors, np.array([k.response for k in found]))
    pixels, share = pixels[kept], np.linspace(0, 1, _SAMPLES)[:, None]
    paths = pixels[:, None, None] * (1 - share) + pixels[None, :, None] * share
    curves = map_coordinates(depth, [paths[..., 1], paths[..., 0]], order=1)
    return FaceCurves(pixels * _PIXEL, descriptors[kept], curves.astype(np.float32))


def _representatives(
    places: np.ndarray, descriptors: np.ndarray, strength: np.ndarray
) -> list[int]:
    """The strongest keypoint of each cluster of like place and descriptor."""
    joint = np.hstack([places / _ONE_CLUSTER, descriptors])
    clusters = fclusterdata(joint, 1.0, "distance", method="average")
    order = np.argsort(-strength)
    firsts = np.unique(clusters[order], return_index=True)[1]
    return order[np.sort(firsts)][:_MOST_KEYPOINTS].tolist()


def distance(probe: FaceCurves, known: FaceCurves) -> float:
    """The mean difference of the curves between inlier matches, over the root of their number."""
    if min(len(probe.places), len(known.places)) < 3:
        return NO_MATCH
    unlike = cdist(probe.descriptors, known.descriptors)
    unlike[cdist(probe.places, known.places) > _SAME_PLACE] = np.inf
    ours, theirs = np.arange(len(unlike)), unlike.argmin(axis=1)
    mutual = (unlike.argmin(axis=0)[theirs] == ours) & np.isfinite(unlike[ours, theirs])
    ours, theirs = ours[mutual], theirs[mutual]
    if len(ours) < 3:
        return NO_MATCH
    _, inliers = cv2.estimateAffinePartial2D(
        probe.places[ours] * 1000, known.places[theirs] * 1000, ransacReprojThreshold=_INLIER * 1000
    )
    ours, theirs = ours[inliers.ravel() > 0], theirs[inliers.ravel() > 0]
    if len(ours) < 3:
        return NO_MATCH
    first, second = np.triu_indices(len(ours), 1)
    gaps = probe.curves[ours[first], ours[second]] - known.curves[theirs[first], theirs[second]]
    return min(float(gaps.std(axis=1).mean() / len(ours) ** 0.5), NO_MATCH)
