"""The cumulated observation model of a face, and the one surface made from it: sections 2 and 3."""

from __future__ import annotations

import math
from typing import Any

import cv2
import numpy as np
from scipy.spatial import KDTree

from depth_recognition.errors import InputError
from depth_recognition.identity.evidence import Viewpoint
from depth_recognition.identity.face.alignment import Face, MeanFace, face_points
from depth_recognition.sensing.frames import DepthFrame

_FACE_RADIUS, _PAIRING = 0.095, 0.008
_WARP_RANGES = (0.015, 0.008, 0.006)  # the delta of Eq. 4, shrinking as the mesh settles
_BLURRING_SPEED = 0.5  # metres a second that halve a view's confidence


class FaceViews:
    """The best view from each cell of distance, azimuth and yaw, as points in face axes."""

    def __init__(self) -> None:
        self.views: dict[tuple[int, ...], tuple[float, np.ndarray]] = {}
        self._last = (-math.inf, np.zeros(3))

    def add(self, frame: DepthFrame, face: Face) -> None:
        elapsed, position = frame.stamp - self._last[0], face.transform.position
        speed = math.dist(position, self._last[1]) / elapsed if elapsed > 0 else 0.0
        self._last = frame.stamp, position
        cell, confidence = Viewpoint.of_face(face).cell[:3], view_confidence(face, speed)
        if confidence > self.views.get(cell, (0.0,))[0]:
            points = face.transform.apply_inverse(face_points(frame, face.transform))
            near = np.linalg.norm(points - (0, 0, 0.02), axis=1) < _FACE_RADIUS
            self.views[cell] = confidence, points[near]

    def super_resolved(self, mean_face: MeanFace) -> np.ndarray:
        """The mean face's (N, 3) vertices, moved onto the registered views."""
        best, *others = (points for _, points in sorted(self.views.values(), key=lambda v: -v[0]))
        cloud = best
        for points in others:
            cloud = np.vstack([cloud, _registered(points, cloud[:: len(cloud) // len(best)])])
        vertices = mean_face.vertices[np.isfinite(mean_face.heights)]
        return warped(vertices, _registered(cloud, vertices))


def view_confidence(face: Face, speed: float) -> float:
    """Depth has no focus to judge by, so holes, noise, resolution and motion stand in."""
    seen = face.cover > 0
    noise = np.median(np.abs(face.relief - cv2.medianBlur(face.relief, 3))[seen]) + 2e-4
    return float(seen.mean() / (noise * face.pixel) / (1 + speed / _BLURRING_SPEED))


def warped(vertices: np.ndarray, cloud: np.ndarray) -> np.ndarray:
    """Eq. 4 and 5. Weights are Gaussian, and three times as wide in depth as across."""
    tree = KDTree(cloud)
    for reach in _WARP_RANGES:
        distances, nearest = tree.query(vertices, 48, distance_upper_bound=reach)
        points = cloud[nearest.clip(max=len(cloud) - 1)]
        offsets = (points - vertices[:, None]) / (reach * np.array([1 / 3, 1 / 3, 1]))
        weights = np.isfinite(distances) * np.exp(-0.5 * (offsets * offsets).sum(axis=2))
        totals = weights.sum(axis=1, keepdims=True)
        moved = (weights[..., None] * points).sum(axis=1) / (totals + 1e-12)
        vertices = np.where(totals > 1e-6, moved, vertices)
    return vertices


def _registered(points: np.ndarray, target: np.ndarray) -> np.ndarray:
    open3d = _open3d()
    moving, fixed = (
        open3d.geometry.PointCloud(open3d.utility.Vector3dVector(one))
        for one in (points[:: len(points) // 1500 + 1].copy(), target.copy())
    )
    fixed.estimate_normals(open3d.geometry.KDTreeSearchParamKNN(20))
    registration = open3d.pipelines.registration
    method = registration.TransformationEstimationPointToPlane()
    rounds = registration.ICPConvergenceCriteria(max_iteration=15)
    motion = registration.registration_icp(moving, fixed, _PAIRING, np.eye(4), method, rounds)
    return points @ motion.transformation[:3, :3].T + motion.transformation[:3, 3]


def _open3d() -> Any:
    try:
        import open3d
    except (ImportError, OSError) as error:
        raise InputError(
            f"the paper's method needs Open3D, which does not load ({error}); see docs/install.md"
        ) from None
    open3d.utility.set_verbosity_level(open3d.utility.VerbosityLevel.Error)
    return open3d
