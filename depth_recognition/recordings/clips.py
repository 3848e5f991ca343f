"""Clips: zips of `stamps`, `depth` with `intrinsics`, and `joints` with `joint_names`."""

import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np

from depth_recognition.errors import InputError
from depth_recognition.recordings.recording import Moment, ReadSettings, Recording
from depth_recognition.sensing.encodings import to_millimetres
from depth_recognition.sensing.frames import DepthFrame, Intrinsics, check_image_size
from depth_recognition.sensing.skeleton import Skeleton
from depth_recognition.storage import (
    CLIP,
    array_header,
    check_output,
    opened_archive,
    read_member,
    written_atomically,
)

_REMEDY = "docs/recordings.md gives the format"
_MOST_STAMP_BYTES, _SMALL = 1 << 24, 1 << 20


class Clip(Recording):
    kind = "clip"

    def __init__(self, path: Path, settings: ReadSettings) -> None:
        super().__init__(path, settings)
        with opened_archive(path, "clip", _REMEDY) as archive:
            names = {name.removesuffix(".npy") for name in archive.namelist()}
            self.has_depth, self.has_joints = "depth" in names, {"joints", "joint_names"} <= names
            if "stamps" not in names or not (self.has_depth or self.has_joints):
                raise InputError(
                    f"{path} is not a clip: it needs stamps, and depth or joints; {_REMEDY}"
                )
            self._stamps = read_member(archive, "stamps", _MOST_STAMP_BYTES).astype(float)
            if self._stamps.ndim != 1 or not (np.abs(self._stamps) < 2**31).all():
                raise InputError(f"{path} has stamps that are not a row of seconds; {_REMEDY}")
            self.length = len(self._stamps)
            self.has_joints &= not (settings.ignore_joints and self.has_depth)
            if self.has_joints:
                self._names = (
                    read_member(archive, "joint_names", _SMALL).astype(str).ravel().tolist()
                )
                self._joints = read_member(archive, "joints").astype(float)
                if self._joints.shape != (self.length, len(self._names), 3):
                    raise InputError(
                        f"{path} has joints that do not match its stamps and names; {_REMEDY}"
                    )
            if not self._intrinsics and "intrinsics" in names:
                fx, fy, cx, cy = (
                    read_member(archive, "intrinsics", _SMALL).astype(float).ravel().tolist()
                )
                self._intrinsics = Intrinsics(fx, fy, cx, cy)
            self._roll = float(read_member(archive, "roll", _SMALL)) if "roll" in names else 0.0
            if not abs(self._roll) < 7:
                raise InputError(f"{path} has a roll that is not in radians; {_REMEDY}")

    def _moments(self) -> Iterator[Moment]:
        frames = self._frames() if self.has_depth else [None] * self.length
        for index, frame in enumerate(frames):
            skeletons = None
            if self.has_joints:
                skeleton = Skeleton.from_named(1, self._names, self._joints[index])
                skeletons = [skeleton] if skeleton.confidence.any() else []
            yield Moment(float(self._stamps[index]), frame, skeletons)

    def _frames(self) -> Iterator[DepthFrame]:
        with (
            opened_archive(self.path, "clip", _REMEDY) as archive,
            archive.open("depth.npy") as file,
        ):
            for depth in self._images(archive, file):
                if not self._intrinsics:
                    raise self._no_intrinsics()
                yield DepthFrame(
                    to_millimetres(depth, self.settings.depth_unit),
                    self._intrinsics,
                    roll=self._roll,
                )

    def _images(self, archive: zipfile.ZipFile, file: IO[bytes]) -> Iterator[np.ndarray]:
        """One at a time, so that a long clip needs no more memory than a short one."""
        shape, column_major, pixel = array_header(file)
        if len(shape) != 3 or shape[0] != self.length or pixel.str[1:] != "u2":
            raise InputError(
                f"{self.path} has depth of {pixel} {shape}; give uint16 millimetres, one"
                f" single-channel image for each of its {self.length} stamps"
            )
        check_image_size(shape[2], shape[1])
        if column_major:
            yield from read_member(archive, "depth")
        else:
            for _ in range(self.length):
                yield np.frombuffer(file.read(2 * shape[1] * shape[2]), pixel).reshape(shape[1:])


def write_clip(path: Path | str, frames: Sequence[DepthFrame], **extra: Any) -> None:
    """`extra` may hold `joints` and `joint_names`; readers ignore other arrays."""
    if not frames:
        raise InputError(f"there are no frames for {path}; give at least one")
    path, camera = Path(path), frames[0].intrinsics
    check_output(path, CLIP)
    with written_atomically(path) as file:
        np.savez_compressed(
            file,
            stamps=[frame.stamp for frame in frames],
            depth=[frame.depth for frame in frames],
            intrinsics=[camera.fx, camera.fy, camera.cx, camera.cy],
            roll=frames[0].roll,
            **extra,
        )
