"""Folders of 16-bit PNGs, in millimetres."""

import re
from collections.abc import Iterator
from pathlib import Path

from depth_recognition.recordings.recording import Moment, ReadSettings, Recording
from depth_recognition.sensing.encodings import decode_png
from depth_recognition.sensing.frames import MAX_SIDE, DepthFrame

_LARGEST = 3 * MAX_SIDE**2  # bytes; no PNG of depth needs more


def visible_entries(folder: Path) -> list[Path]:
    """In counting order, so `2.png` comes before `10.png`."""

    def order(path: Path) -> list[str | int]:
        parts = re.split(r"([0-9]+)", path.name.casefold())
        return [int(part) if index % 2 else part for index, part in enumerate(parts)]

    return sorted(
        (path for path in sorted(folder.iterdir()) if not path.name.startswith((".", "__"))),
        key=order,
    )


def png_files(folder: Path) -> list[Path]:
    return [
        path for path in visible_entries(folder) if path.suffix.lower() == ".png" and path.is_file()
    ]


class PngFolder(Recording):
    kind = "PNG folder"

    def __init__(self, path: Path, settings: ReadSettings) -> None:
        super().__init__(path, settings)
        self._files = png_files(path) if path.is_dir() else [path]
        self.length = len(self._files)

    def _moments(self) -> Iterator[Moment]:
        for index, file in enumerate(self._files):
            with file.open("rb") as opened:
                depth = decode_png(opened.read(_LARGEST), str(file))
            if not self._intrinsics:
                raise self._no_intrinsics()
            yield Moment(index / self.settings.fps, DepthFrame(depth, self._intrinsics))
