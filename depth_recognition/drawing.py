"""Results drawn over the depth image."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from depth_recognition.errors import InputError
from depth_recognition.gestures.verdict import Verdict
from depth_recognition.hands.hand import Hand
from depth_recognition.hands.patches import PATCH
from depth_recognition.identity.reidentifier import Presence
from depth_recognition.sensing.frames import NO_RETURN, DepthFrame
from depth_recognition.sensing.skeleton import BONES, Skeleton

_LEAST_SIDE = 480
_NEAREST_MM, _FARTHEST_MM = 400, 6000
_TRACK_COLOURS = (
    (0, 170, 255),
    (255, 190, 60),
    (200, 100, 255),
    (0, 230, 230),
    (255, 120, 160),
    (120, 120, 255),
)
_ACCEPTED, _UNKNOWN = (90, 240, 90), (220, 220, 220)
_CODECS = {".mp4": "mp4v", ".avi": "MJPG"}


def overlay(
    frame: DepthFrame,
    skeletons: Sequence[Skeleton],
    hands: Sequence[Hand],
    poses: Sequence[Verdict],
    caption: str = "",
    people: Sequence[Presence] = (),
) -> np.ndarray:
    """A BGR picture of the depth with what was found in it. Doubtful bones are thin."""
    nearness = np.log(_FARTHEST_MM / frame.depth.clip(_NEAREST_MM, _FARTHEST_MM)) / np.log(
        _FARTHEST_MM / _NEAREST_MM
    )
    grey = np.where((frame.depth > 0) & (frame.depth < NO_RETURN), 30 + 215 * nearness, 0).astype(
        np.uint8
    )
    zoom = max(_LEAST_SIDE // max(grey.shape) + (max(grey.shape) < _LEAST_SIDE), 1)
    image = cv2.cvtColor(grey.repeat(zoom, axis=0).repeat(zoom, axis=1), cv2.COLOR_GRAY2BGR)
    camera = frame.intrinsics.scaled(zoom, zoom)
    texts: list[tuple[str, Sequence[int], tuple[int, ...]]] = [(caption, (6, 24), _ACCEPTED)]
    names = {one.track_id: one.title for one in people}
    for skeleton in skeletons:
        colour = _TRACK_COLOURS[skeleton.track_id % len(_TRACK_COLOURS)]
        drawn = skeleton.joints[:, 2] > 0.1
        pixels = camera.project(np.where(drawn[:, None], skeleton.joints, 1)).astype(int)
        for a, b in BONES:
            if drawn[a] and drawn[b]:
                thickness = 3 if skeleton.confidence[[a, b]].min() > 0.5 else 1
                cv2.line(
                    image, pixels[a].tolist(), pixels[b].tolist(), colour, thickness, cv2.LINE_AA
                )
        texts.append(
            (
                f"{names.get(skeleton.track_id) or skeleton.track_id} {skeleton.posture}",
                pixels[drawn.argmax()] - (30, 20),
                colour,
            )
        )
    for hand, pose in zip(hands, poses, strict=True):
        centre = camera.project(hand.position).astype(int)
        colour = _ACCEPTED if pose.accepted else _UNKNOWN
        cv2.circle(image, centre.tolist(), 4, colour, -1, cv2.LINE_AA)
        if hand.patch is not None:
            half = round(PATCH.width / 2 * camera.fx / hand.position[2])
            cv2.rectangle(image, (centre - half).tolist(), (centre + half).tolist(), colour, 2)
            name = f"{pose.label} {pose.confidence:.2f}" if pose.accepted else "?"
            texts.append((name, centre + np.array([-half, half + 20]), colour))
    return _lettered(image, texts)


def _lettered(
    image: np.ndarray, texts: Sequence[tuple[str, Sequence[int], tuple[int, ...]]]
) -> np.ndarray:
    """Pillow, because OpenCV's fonts turn accented labels into question marks."""
    from PIL import Image, ImageDraw

    canvas = Image.fromarray(image)
    for text, (x, y), colour in texts:
        place = (min(max(x, 2), canvas.width - 40), min(max(y, 18), canvas.height - 4) - 18)
        ImageDraw.Draw(canvas).text(place, text, colour, _font(), stroke_width=2, stroke_fill=0)
    return np.asarray(canvas)


@cache
def _font() -> Any:
    from matplotlib import get_data_path
    from PIL import ImageFont

    return ImageFont.truetype(str(Path(get_data_path()) / "fonts/ttf/DejaVuSans.ttf"), 16)


class VideoFile:
    """Pictures go in at their stamps, so the video keeps the recording's pace."""

    FPS, _LONGEST_PAUSE = 30, 1.0

    def __init__(self, path: Path) -> None:
        if path.suffix.lower() not in _CODECS:
            raise InputError(
                f"cannot write a video named {path.name}; end it with {' or '.join(_CODECS)}"
            )
        self._path, self._size, self._due = path, (0, 0), 0.0
        self._writer: Any = None

    def add(self, image: np.ndarray, stamp: float) -> None:
        if self._writer is None:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._size = (image.shape[1] + 1) // 2 * 2, (image.shape[0] + 1) // 2 * 2
            codec = cv2.VideoWriter.fourcc(*_CODECS[self._path.suffix.lower()])
            self._writer, self._due = (
                cv2.VideoWriter(str(self._path), codec, self.FPS, self._size),
                stamp,
            )
            if not self._writer.isOpened():
                raise InputError(
                    f"cannot write {self._path}; choose a folder that you may write to"
                )
        if abs(stamp - self._due) > self._LONGEST_PAUSE:
            self._due = stamp
        while self._due <= stamp + 0.5 / self.FPS:
            self._writer.write(cv2.resize(image, self._size))
            self._due += 1 / self.FPS

    def close(self) -> None:
        if self._writer is not None:
            self._writer.release()
