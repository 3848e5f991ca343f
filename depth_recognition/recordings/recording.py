"""What every kind of recording offers."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from depth_recognition.errors import InputError
from depth_recognition.sensing.cameras import CameraSettings
from depth_recognition.sensing.frames import DepthFrame, Intrinsics
from depth_recognition.sensing.optics import as_mounted
from depth_recognition.sensing.skeleton import Skeleton
from depth_recognition.sensing.stamps import Continuity, join_stamp, split_stamp
from depth_recognition.settings import setting


@dataclass(frozen=True)
class ReadSettings(CameraSettings):
    depth_topic: str = setting("", "The depth topic of a bag that has several.")
    start: float = setting(0.0, "Seconds to skip from the first frame.", (0.0, 1e9))
    end: float = setting(0.0, "Seconds from the first frame to stop at; 0 reads all.", (0.0, 1e9))
    fps: float = setting(30.0, "Frame rate of a folder of pictures.", (0.1, 1000.0))
    ignore_joints: bool = setting(False, "Use the body tracker even if joints were recorded.")


@dataclass(frozen=True, eq=False)
class Moment:
    """One instant of a recording. `skeletons` is None if the recording has no joints.

    `stamp` is as it was recorded, and the frame's is free of jitter.
    """

    stamp: float
    frame: DepthFrame | None
    skeletons: list[Skeleton] | None = None


class Recording(ABC):
    """Iterating streams its moments from `start` to `end`."""

    kind: str
    has_depth = True
    has_joints = False
    frame_id = "camera_depth_optical_frame"
    length: int  # moments in the whole recording

    def __init__(self, path: Path, settings: ReadSettings) -> None:
        self.path, self.settings = path, settings
        self._intrinsics = Intrinsics.parse(settings.intrinsics) if settings.intrinsics else None
        self.damage: list[str] = []  # what could not be read, where the rest can

    def __iter__(self) -> Iterator[Moment]:
        settings, first, found = self.settings, None, False
        time = Continuity()
        for moment in self._moments():
            first = moment.stamp if first is None else first
            elapsed = round(moment.stamp - first, 6)
            if settings.end and elapsed > settings.end:
                break
            if not settings.start or elapsed >= settings.start:
                found = True
                yield self._corrected(moment, time)
        if not found:
            advice = "record it again" if first is None else "check the start and end times"
            raise InputError(f"{self.path} has no frames to read; {advice}")

    def _corrected(self, moment: Moment, time: Continuity) -> Moment:
        stamp, frame, skeletons = (
            join_stamp(*split_stamp(moment.stamp)),
            moment.frame,
            moment.skeletons,
        )
        if skeletons and self.settings.is_mirrored:
            skeletons = [replace(one, joints=one.joints * (-1, 1, 1)) for one in skeletons]
        return Moment(
            stamp,
            frame and as_mounted(replace(frame, stamp=time.steady(stamp)), self.settings),
            skeletons,
        )

    @property
    def is_cut(self) -> bool:
        return bool(self.settings.start or self.settings.end)

    def with_depth(self) -> Recording:
        if not self.has_depth:
            raise InputError(
                f"{self.path} has joints but no depth; give a recording with depth images"
            )
        return self

    def notes(self) -> dict[str, str]:
        """What is particular to this recording, for `inspect`."""
        return {}

    @abstractmethod
    def _moments(self) -> Iterator[Moment]: ...

    def _no_intrinsics(self) -> InputError:
        return InputError(
            f"{self.path} has no intrinsics for its depth; give --intrinsics fx,fy,cx,cy "
            "(intrinsics:= in a launch)"
        )
