"""A camera in the world, and exact depth images of triangle meshes. World z is up."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np
from numba import njit

from depth_recognition.sensing.frames import Intrinsics
from simulation.geometry import Z, basis, cross, rotation

SCENERY, FURNISHING, DECOY = -1, -2, -3  # the owners that are not people
FAR = 50.0


@dataclass(frozen=True, eq=False)
class Mesh:
    """`darkness` is the share of infrared that is lost: one number, or one for each face."""

    vertices: np.ndarray
    faces: np.ndarray
    owner: int = SCENERY
    darkness: np.ndarray = field(default_factory=lambda: np.zeros(1, np.float32))

    def placed(self, turn: np.ndarray, position: np.ndarray) -> Mesh:
        return replace(self, vertices=self.vertices @ turn.T + position)


@dataclass(frozen=True, eq=False)
class Camera:
    """The columns of `axes` are the optical frame's x, y and z in the world."""

    position: np.ndarray
    axes: np.ndarray
    intrinsics: Intrinsics
    width: int
    height: int

    @classmethod
    def looking(
        cls,
        position: np.ndarray,
        forward: np.ndarray,
        roll: float,
        focal: float,
        size: tuple[int, int],
    ) -> Camera:
        level = basis(forward, cross(forward, Z))[:, [1, 2, 0]]
        intrinsics = Intrinsics(focal, focal, (size[0] - 1) / 2, (size[1] - 1) / 2)
        return cls(position, level @ rotation(Z * roll), intrinsics, *size)

    def optical(self, points: np.ndarray) -> np.ndarray:
        return (points - self.position) @ self.axes


def render(meshes: Iterable[Mesh], camera: Camera) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Depth in metres (`FAR` where nothing is), and the owner and darkness of each pixel."""
    depth = np.full((camera.height, camera.width), FAR, np.float32)
    owners, darkness = np.full(depth.shape, SCENERY, np.int8), np.zeros_like(depth)
    to_image = camera.axes @ camera.intrinsics.matrix.T
    for mesh in meshes:
        points = (mesh.vertices - camera.position) @ to_image
        _rasterise(points, mesh.faces, mesh.owner, mesh.darkness, depth, owners, darkness)
    return depth, owners, darkness


@njit(cache=True, fastmath=True)
def _rasterise(
    points: np.ndarray,
    faces: np.ndarray,
    owner: int,
    shades: np.ndarray,
    depth: np.ndarray,
    owners: np.ndarray,
    darkness: np.ndarray,
) -> None:
    """Edge functions in homogeneous pixels, so triangles that pass the camera need no clipping."""
    height, width = depth.shape
    u, v = points[:, 0] / (points[:, 2] + 1e-12), points[:, 1] / (points[:, 2] + 1e-12)
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        az, bz, cz = points[a, 2], points[b, 2], points[c, 2]
        if max(az, bz, cz) < 0.05:
            continue
        left, right, top, bottom = 0, width - 1, 0, height - 1
        if min(az, bz, cz) > 0.01:
            left = max(left, math.ceil(min(u[a], u[b], u[c])))
            right = min(right, math.floor(max(u[a], u[b], u[c])))
            top = max(top, math.ceil(min(v[a], v[b], v[c])))
            bottom = min(bottom, math.floor(max(v[a], v[b], v[c])))
            if left > right or top > bottom:
                continue
        ax, ay, bx, by = points[a, 0], points[a, 1], points[b, 0], points[b, 1]
        cx, cy = points[c, 0], points[c, 1]
        p = (by * cz - bz * cy, bz * cx - bx * cz, bx * cy - by * cx)
        q = (cy * az - cz * ay, cz * ax - cx * az, cx * ay - cy * ax)
        r = (ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx)
        volume = ax * p[0] + ay * p[1] + az * p[2]
        if volume >= 0:  # seen from behind
            continue
        for y in range(top, bottom + 1):
            for x in range(left, right + 1):
                e = p[0] * x + p[1] * y + p[2]
                f = q[0] * x + q[1] * y + q[2]
                g = r[0] * x + r[1] * y + r[2]
                if max(e, f, g) <= 0:
                    z = volume / (e + f + g - 1e-18)
                    if z < depth[y, x]:
                        depth[y, x], owners[y, x] = z, owner
                        darkness[y, x] = shades[min(face, len(shades) - 1)]
