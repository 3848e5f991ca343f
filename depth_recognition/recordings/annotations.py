"""Long recordings whose performances are annotated in a CSV beside them."""

from __future__ import annotations

import csv
import math
import re
import unicodedata
from dataclasses import dataclass, replace
from pathlib import Path

from depth_recognition.errors import InputError
from depth_recognition.recordings.opening import is_recording
from depth_recognition.recordings.picture_folders import visible_entries

_NEEDED = ("start", "end", "label")
_REMEDY = "give it the columns start, end, label and person, with times in seconds"
_LARGEST = 10_000_000
_BEFORE_FIRST_FRAME = 0.5


@dataclass(frozen=True)
class Annotation:
    """`task` is empty unless the CSV has such a column."""

    start: float
    end: float
    label: str
    person: str
    task: str = ""


@dataclass(frozen=True)
class AnnotatedRecording:
    path: Path
    annotations: tuple[Annotation, ...]

    def stamped(self, first: float) -> list[Annotation]:
        """Times are the recording's stamps or, if any comes before its `first`, count from that."""
        if all(annotation.start >= first - _BEFORE_FIRST_FRAME for annotation in self.annotations):
            return list(self.annotations)
        return [
            replace(one, start=one.start + first, end=one.end + first) for one in self.annotations
        ]


def annotated_recordings(data: Path) -> list[AnnotatedRecording]:
    """`data` itself, or the recordings in that folder, that have a CSV of the same name."""
    data = data.expanduser().absolute()
    if not data.exists():
        return []
    beside = [one for one in _pairs(data.parent) if data in one]
    pairs = beside or (_pairs(data) if data.is_dir() else [])
    return [AnnotatedRecording(path, read_annotations(sheet, sheet.stem)) for path, sheet in pairs]


def _pairs(folder: Path) -> list[tuple[Path, Path]]:
    entries = visible_entries(folder)
    sheets = {path.stem: path for path in entries if path.suffix.lower() == ".csv"}
    return [
        (path, sheets[name])
        for path in entries
        if (name := path.name if path.is_dir() else path.stem) in sheets and is_recording(path)
    ]


def read_annotations(path: Path, person: str) -> tuple[Annotation, ...]:
    """`person` stands in where the sheet names nobody."""
    if path.stat().st_size > _LARGEST:
        raise InputError(f"{path} is over the limit of {_LARGEST // 10**6} MB; split the recording")
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines(keepends=True) or [""]
        # A spreadsheet may put a title, or its `sep=` line, above the header.
        top = next((n for n, line in enumerate(lines) if _is_header(line)), 0)
        rows = list(csv.reader(lines[top:], delimiter=max(",;\t", key=lines[top].count))) or [[]]
    except (UnicodeDecodeError, csv.Error):
        raise InputError(f"{path} is not UTF-8 text; save it as CSV UTF-8") from None
    columns = [name.strip().lower() for name in rows[0]]
    if missing := [name for name in _NEEDED if name not in columns]:
        raise InputError(f"{path} has no column {missing[0]} in its header; {_REMEDY}")
    annotations = []
    for number, row in enumerate(rows[1:], top + 2):
        texts = (unicodedata.normalize("NFC", cell.strip()) for cell in row)
        cells = dict.fromkeys([*_NEEDED, "person", "task"], "") | dict(
            zip(columns, texts, strict=False)
        )
        if not any(cells.values()):
            continue
        start, end = _seconds(cells["start"]), _seconds(cells["end"])
        if not (0 <= start < end < math.inf and cells["label"]):
            raise InputError(
                f"{path}, line {number}: needs a label, and a start before its end, in seconds"
                f" or m:ss; it has {cells['start']!r}, {cells['end']!r} and {cells['label']!r}"
            )
        annotations.append(
            Annotation(start, end, cells["label"], cells["person"] or person, cells["task"].lower())
        )
    return tuple(sorted(annotations, key=lambda annotation: annotation.start))


def _is_header(line: str) -> bool:
    return (
        len({cell.strip(' "\r\n') for cell in re.split("[,;\t]", line.lower())} & set(_NEEDED)) > 1
    )


def _seconds(text: str) -> float:
    try:
        parts = [float(part) for part in text.replace(",", ".").split(":")]
    except ValueError:
        return math.nan
    return sum(part * 60**power for power, part in enumerate(reversed(parts)))
