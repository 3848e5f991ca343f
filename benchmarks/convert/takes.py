"""One converted recording, and the steps from a Kinect's conventions to ours."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from depth_recognition.recordings.clips import write_clip
from depth_recognition.sensing.frames import DepthFrame, Intrinsics
from depth_recognition.storage import written_atomically

_MARGIN = 6
_FOCAL = 575.0  # a first Kinect's at 640x480; no set records its own


@dataclass(frozen=True, eq=False)
class Take:
    """`depth` is (T, H, W) millimetres, and `joints` (T, J, 3) metres in the optical frame."""

    label: str
    group: str
    number: int
    rate: float
    depth: np.ndarray | None = None
    camera: Intrinsics | None = None
    joints: np.ndarray | None = None
    joint_names: Sequence[str] = ()

    def write(self, folder: Path) -> None:
        path = folder / self.label / f"{self.group}_{self.number}.npz"
        skeleton: dict[str, Any] = {}
        if self.joints is not None:
            skeleton = {"joints": self.joints, "joint_names": self.joint_names}
        if self.depth is None:
            with written_atomically(path) as file:
                stamps = np.arange(len(skeleton["joints"])) / self.rate
                np.savez_compressed(file, stamps=stamps, **skeleton)
            return
        _, height, width = self.depth.shape
        camera = self.camera or Intrinsics(_FOCAL, _FOCAL, (width - 1) / 2, (height - 1) / 2)
        frames = [DepthFrame(one, camera, i / self.rate) for i, one in enumerate(self.depth)]
        write_clip(path, frames, **skeleton)


def optical(joints: np.ndarray, frames: int | None = None) -> np.ndarray:
    """From the Kinect's axes (x left, y up), cut or padded to `frames`. A lost joint is NaN."""
    turned = np.where(joints[..., 2:] > 0, joints * (-1, -1, 1), np.nan)[:frames]
    missing = (frames or len(turned)) - len(turned)
    return np.pad(turned, ((0, missing), (0, 0), (0, 0)), constant_values=np.nan).astype(np.float32)


def on_one_canvas(crops: Sequence[np.ndarray]) -> np.ndarray:
    """Crops of any sizes, each in the middle of the same empty image."""
    size = np.max([crop.shape for crop in crops], axis=0) + 2 * _MARGIN
    canvas = np.zeros((len(crops), *size), np.uint16)
    for image, crop in zip(canvas, crops, strict=True):
        top, left = (size - crop.shape) // 2
        image[top : top + crop.shape[0], left : left + crop.shape[1]] = crop
    return canvas


def trimmed(depth: np.ndarray) -> np.ndarray:
    """To the box that holds everything in any frame, which keeps a hand's path."""
    rows, columns = np.nonzero(depth.any(axis=0))
    return depth[:, rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
