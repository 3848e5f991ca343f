"""An output replaces only a file of its own kind, which is read from that file's content."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path

from depth_recognition.errors import InputError
from depth_recognition.recordings.archives import opened_archive, read_member

CLIP, PICTURE, VIDEO = "clip", "picture", "video"
LONGEST_HEADER = 1 << 22
_SIGNATURES = {
    rb"SQLite format 3": "gallery or other database",
    rb"\x89MCAP|#ROSBAG": "bag",
    rb"\x89PNG.{20}\x10": "depth image",
    rb"\x89PNG|\xff\xd8\xff|%PDF|%!PS|RIFF.{4}WEBP|<\?xml.*<svg": PICTURE,
    rb".{4}ftyp|RIFF.{4}AVI ": VIDEO,
}


def model_kind(task: str) -> str:
    return f"model for {task}"


def file_kind(path: Path) -> str:
    with path.open("rb") as file:
        start = file.read(512)
    for signature, kind in _SIGNATURES.items():
        if re.match(signature, start, re.DOTALL):
            return kind
    with suppress(InputError), opened_archive(path, "", "") as archive:
        if "stamps.npy" in archive.namelist():
            return CLIP
        header = json.loads(read_member(archive, "header", LONGEST_HEADER).tobytes())
        return model_kind(header["task"])
    return "damaged file, or one of another kind"


def check_output(path: Path, kind: str = "") -> None:
    """Without a `kind`, only the place is checked."""
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if (path.exists() and not path.is_file()) or not (
        folder.is_dir() and os.access(folder, os.W_OK)
    ):
        raise InputError(
            f"cannot write a file at {path}; give a file name in a folder that you may write to"
        )
    if kind and path.exists() and path.stat().st_size and (found := file_kind(path)) != kind:
        raise InputError(
            f"{path} is a {found}, which a {kind} will not replace; give another name, or delete"
            " that file first"
        )
