"""Opening any recording by its content, and folders of labelled recordings."""

import unicodedata
from dataclasses import dataclass
from pathlib import Path

from depth_recognition.errors import InputError
from depth_recognition.recordings import bag_files
from depth_recognition.recordings.bags import Ros1Bag, Ros2Bag
from depth_recognition.recordings.clips import Clip
from depth_recognition.recordings.picture_folders import (
    PictureFolder,
    picture_files,
    visible_entries,
)
from depth_recognition.recordings.recording import ReadSettings, Recording
from depth_recognition.sensing.encodings import PICTURE_SIGNATURES, ZSTD_SIGNATURE

_SIGNATURES: dict[bytes | tuple[bytes, ...], type[Recording]] = {
    b"PK\x03\x04": Clip,
    b"#ROSBAG": Ros1Bag,
    (bag_files.MCAP_SIGNATURE, bag_files.SQLITE_SIGNATURE, ZSTD_SIGNATURE): Ros2Bag,
    PICTURE_SIGNATURES: PictureFolder,
}
_ENDINGS = (".npz", ".bag", ".mcap", ".db3", ".zstd")
_KINDS = "a ROS bag, a clip or a folder of 16-bit PNG, TIFF or PGM pictures"
_CONVERSIONS = {
    ".mkv": "if it is an Azure Kinect's, run `ffmpeg -i FILE -map 0:1 -vsync 0 %06d.png` in an"
    " empty folder and give that with --intrinsics, or play it with the driver's"
    " `recording_file` and record the depth topic",
    ".oni": "play it in OpenNI 2, save each depth frame as a 16-bit PNG, and give that folder"
    " with --intrinsics",
    ".pcd": "if the clouds are organised, publish them with pcl_ros's `pcd_to_pointcloud` and"
    " record that topic, or save the z of each as a float TIFF and give that folder with"
    " --intrinsics",
}


@dataclass(frozen=True)
class Labelled:
    """A recording in DATA/<label>/<group>_<take>."""

    path: Path
    label: str
    group: str


def open_recording(path: Path | str, settings: ReadSettings | None = None) -> Recording:
    path = Path(path).expanduser()
    if not path.exists():
        raise InputError(f"{path} does not exist; check the path")
    if kind := _kind_of(path):
        return kind(path, settings or ReadSettings())
    for one in visible_entries(path) if path.is_dir() else [path]:
        if remedy := _CONVERSIONS.get(one.suffix.lower()):
            raise InputError(f"{one} must be converted first; {remedy}")
    cause = (
        "is an empty folder"
        if path.is_dir() and not visible_entries(path)
        else "is not a depth recording"
    )
    raise InputError(f"{path} {cause}; give {_KINDS}")


def labelled_recordings(data: Path) -> list[Labelled]:
    """The recordings in a folder that has one folder a label. Stray files are passed over."""
    remedy = (
        f"give a folder with one folder a label, each holding recordings ({_KINDS}), or a recording"
        " with a CSV of the same name beside it"
    )
    if not data.is_dir():
        raise InputError(f"{data} is not a folder; {remedy}")
    found = []
    for folder in filter(Path.is_dir, visible_entries(data)):
        paths = [path for path in visible_entries(folder) if is_recording(path)]
        if (folder / bag_files.METADATA).is_file() or (not paths and _kind_of(folder)):
            paths = [folder]
        if not paths:
            raise InputError(f"{folder} holds no recordings; add some or remove the folder")
        for path in paths:
            name = path.name if path.is_dir() else path.stem
            found.append(
                Labelled(path, unicodedata.normalize("NFC", folder.name), name.rsplit("_", 1)[0])
            )
    if not found:
        raise InputError(f"{data} has no label folders; {remedy}")
    return found


def is_recording(path: Path) -> bool:
    if path.is_dir():
        return _kind_of(path) is not None
    # A damaged recording is reported when it is opened; a spreadsheet is a zip too, but no clip.
    return path.suffix.lower() in _ENDINGS or (not path.suffix and _kind_of(path) is not None)


def _kind_of(path: Path) -> type[Recording] | None:
    if path.is_dir():
        if (path / bag_files.METADATA).is_file() or bag_files.storage_files(path):
            return Ros2Bag
        return PictureFolder if picture_files(path) else None
    with path.open("rb") as file:
        start = file.read(16)
    return next(
        (kind for signature, kind in _SIGNATURES.items() if start.startswith(signature)), None
    )
