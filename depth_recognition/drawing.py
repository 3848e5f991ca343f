"""Results drawn over the depth image."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from depth_recognition.errors import InputError
from depth_recognition.models.classifiers import Prediction
from depth_recognition.sensing.frames import NO_RETURN, DepthFrame
from depth_recognition.sensing.skeleton import BONES, Skeleton
from depth_recognition.storage import VIDEO, check_output, partial_beside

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
_HAND_BOX = 0.25  # metres
ACCEPTED_COLOUR, UNKNOWN_COLOUR = (90, 240, 90), (220, 220, 220)
_CODECS = {".mp4": "mp4v", ".avi": "MJPG"}


def track_colour(track_id: int) -> tuple[int, ...]:
    """Blue, green and red, like the other colours here."""
    return _TRACK_COLOURS[track_id % len(_TRACK_COLOURS)]


def track_title(track_id: int, names: Mapping[int, str]) -> str:
    """The only number that is shown is the one that `--track` takes."""
    return f"track {track_id} {names.get(track_id, '')}".strip()


@cache
def _greys() -> np.ndarray:
    """For each depth in millimetres: the nearer, the brighter."""
    depths = np.arange(NO_RETURN + 1).clip(_NEAREST_MM, _FARTHEST_MM)
    greys = 30 + 215 * np.log(_FARTHEST_MM / depths) / np.log(_FARTHEST_MM / _NEAREST_MM)
    greys[[0, NO_RETURN]] = 0
    return greys.astype(np.uint8)


def overlay(
    frame: DepthFrame,
    skeletons: Sequence[Skeleton],
    hands: Sequence[tuple[np.ndarray, Prediction]],
    caption: str,
    names: Mapping[int, str],
) -> np.ndarray:
    """A BGR picture of the depth with what was found in it. Doubtful bones are thin."""
    grey = _greys().take(frame.depth)
    zoom = max(_LEAST_SIDE // max(grey.shape) + (max(grey.shape) < _LEAST_SIDE), 1)
    image = cv2.cvtColor(
        cv2.resize(grey, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_NEAREST),
        cv2.COLOR_GRAY2BGR,
    )
    camera = frame.intrinsics.scaled(zoom, zoom)
    texts: list[tuple[str, Sequence[int], tuple[int, ...]]] = [(caption, (6, 24), ACCEPTED_COLOUR)]
    for skeleton in skeletons:
        colour = track_colour(skeleton.track_id)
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
                f"{track_title(skeleton.track_id, names)} {skeleton.posture}",
                pixels[drawn.argmax()] - (30, 20),
                colour,
            )
        )
    for palm, pose in hands:
        centre = camera.project(palm).astype(int)
        colour = ACCEPTED_COLOUR if pose.accepted else UNKNOWN_COLOUR
        cv2.circle(image, centre.tolist(), 4, colour, -1, cv2.LINE_AA)
        if pose.label is not None:
            half = round(_HAND_BOX / 2 * camera.fx / palm[2])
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
        check_output(path, VIDEO)
        self._path, self._size, self._due = path, (0, 0), 0.0
        self._writer: Any = None
        self._open = ExitStack()

    def add(self, image: np.ndarray, stamp: float) -> None:
        if self._writer is None:
            _, partial = self._open.enter_context(partial_beside(self._path))
            self._size = (image.shape[1] + 1) // 2 * 2, (image.shape[0] + 1) // 2 * 2
            codec = cv2.VideoWriter.fourcc(*_CODECS[self._path.suffix.lower()])
            self._writer, self._due = (
                cv2.VideoWriter(str(partial), codec, self.FPS, self._size),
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
            if not self._writer.isOpened():
                self._open.__exit__(OSError, OSError(), None)  # the earlier file stays
            self._writer.release()
        self._open.close()
