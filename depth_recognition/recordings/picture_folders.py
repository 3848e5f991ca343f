"""Folders of depth pictures, which may have colour or infrared pictures beside them."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from pathlib import Path

from depth_recognition.errors import InputError
from depth_recognition.recordings.recording import Moment, ReadSettings, Recording
from depth_recognition.sensing.cameras import says_depth, says_otherwise
from depth_recognition.sensing.encodings import LARGEST_PICTURE, decode_picture, to_millimetres
from depth_recognition.sensing.frames import DepthFrame

_ENDINGS = (".png", ".tif", ".tiff", ".pgm")
_WHOLE, _DECIMAL = re.compile(r"([0-9]+)"), re.compile(r"([0-9]+(?:\.[0-9]+)?)")


def visible_entries(folder: Path) -> list[Path]:
    """In counting order, so `2.png` comes before `10.png`."""
    return sorted(
        (path for path in sorted(folder.iterdir()) if not path.name.startswith((".", "__"))),
        key=lambda path: _counted(path, _WHOLE),
    )


def _counted(path: Path, number: re.Pattern) -> tuple[str | Decimal, ...]:
    parts = number.split(path.name.casefold())
    return tuple(Decimal(part) if index % 2 else part for index, part in enumerate(parts))


def picture_files(folder: Path) -> list[Path]:
    """Those in its folder `depth`, as data sets have them, or else its own."""
    for place in filter(Path.is_dir, (folder / "depth", folder)):
        entries = visible_entries(place)
        if files := [one for one in entries if one.suffix.lower() in _ENDINGS and one.is_file()]:
            return files
    return []


def _depth_files(folder: Path) -> list[Path]:
    """Files whose names differ only in their numbers are one series."""
    series: dict[tuple, list[Path]] = {}
    for file in picture_files(folder):
        series.setdefault(_counted(file, _DECIMAL)[::2], []).append(file)
    chosen = list(series.values())
    for fits in (
        lambda file: not _is_colour(file),
        lambda file: not says_otherwise(file.name),
        lambda file: says_depth(file.name),
    ):
        chosen = [files for files in chosen if fits(files[0])] or chosen
    numbers = Counter(
        number for files in chosen for number in {_counted(one, _DECIMAL)[1::2] for one in files}
    )
    if sum(count > 1 for count in numbers.values()) > len(numbers) / 2 and len(chosen[0]) > 1:
        raise InputError(
            f"{folder} has several series of pictures that may be depth, such as"
            f" {chosen[0][0].name} and {chosen[1][0].name}; keep each in a folder of its own"
        )
    files = [file for files in chosen for file in files]
    # 1.25 comes before 1.3 if they are stamps. They are not, if there is both 1.1 and 1.10.
    decimal = len({_counted(file, _DECIMAL) for file in files}) == len(files)
    return sorted(files, key=lambda file: _counted(file, _DECIMAL if decimal else _WHOLE))


def _is_colour(file: Path) -> bool:
    from PIL import Image

    with suppress(Exception), Image.open(file) as picture:  # damage is reported when it is read
        return not picture.mode.startswith(("I", "F"))
    return False


class PictureFolder(Recording):
    kind = "picture folder"

    def __init__(self, path: Path, settings: ReadSettings) -> None:
        super().__init__(path, settings)
        self._files = _depth_files(path) if path.is_dir() else [path]
        self.length = len(self._files)

    def _moments(self) -> Iterator[Moment]:
        for index, file in enumerate(self._files):
            with file.open("rb") as opened:
                values = decode_picture(opened.read(LARGEST_PICTURE), str(file))
            if not self._intrinsics:
                raise self._no_intrinsics()
            depth = to_millimetres(values, self.settings.depth_unit)
            yield Moment(index / self.settings.fps, DepthFrame(depth, self._intrinsics))
