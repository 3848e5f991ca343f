"""Finding and reading the sets' original files."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from scipy.io import loadmat
from scipy.io.matlab import MatReadError, matfile_version

from depth_recognition.errors import InputError
from depth_recognition.sensing.frames import NO_RETURN

JOINTS = 20
_HDF5 = 2  # the major version of a MATLAB 7.3 file


def find(source: Path, pattern: str, example: str) -> dict[tuple, Path]:
    """The files whose paths end in `pattern`, by its groups and in their order."""
    if not source.is_dir():
        raise InputError(f"{source} is not a folder; unpack the set and give its folder")
    found: dict[tuple, Path] = {}
    for path in sorted(source.absolute().rglob("*")):
        if match := re.search(f"/{pattern}$", path.as_posix(), re.IGNORECASE):
            key = tuple(int(part) if part.isdigit() else part.lower() for part in match.groups())
            if key in found:
                raise InputError(f"{path} repeats {found[key]}; give one copy of the set")
            found[key] = path
    if not found:
        raise InputError(f"{source} has no file named like {example}; check the set and its folder")
    return dict(sorted(found.items()))


@contextmanager
def reading(path: Path, kind: str) -> Iterator[None]:
    """Any failure becomes one error that names the file."""
    try:
        yield
    except InputError:
        raise
    except (ValueError, LookupError, OSError, TypeError, MatReadError) as error:
        raise InputError(f"{path} is not {kind} ({error}); unpack it again") from None


def millimetres(stored: np.ndarray, unit: int = 1) -> np.ndarray:
    if not (stored.min() >= 0 and float(stored.max()) * unit <= NO_RETURN):
        raise ValueError(f"its values run from {stored.min()} to {stored.max()}")
    return np.rint(stored * np.float32(unit)).astype(np.uint16)


def depth_bin(path: Path, unit: int) -> np.ndarray:
    """32-bit integers: the numbers of frames, columns and rows, and then the pixels."""
    with reading(path, "a file of depth frames"):
        values = np.fromfile(path, "<i4")
        frames, columns, rows = values[:3].tolist()
        return millimetres(values[3:].reshape(frames, rows, columns), unit)


def depth_mat(path: Path, name: str, unit: int = 1) -> np.ndarray:
    """A (rows, columns, frames) array as (frames, rows, columns). It may be empty."""
    with reading(path, f"a MATLAB file with the depth frames {name}"):
        stored = np.atleast_3d(_matlab_array(path, name)).transpose(2, 0, 1)
        return millimetres(stored, unit) if stored.size else stored


def depth_png(path: Path) -> np.ndarray:
    with reading(path, "a 16-bit depth image"):
        image = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
        if image is None or image.dtype != np.uint16 or image.ndim != 2:
            raise ValueError("it is damaged" if image is None else f"{image.dtype} {image.shape}")
        return image


def depth_text(path: Path, height: int, width: int) -> np.ndarray:
    """A line for each row, or for each column."""
    with reading(path, f"a table of {width}x{height} depths"):
        table = _table(path)
        table = table.T if table.shape == (width, height) else table
        return millimetres(table.reshape(height, width))


def joints_text(path: Path) -> np.ndarray:
    """A line for each joint of each frame: x, y, z and a confidence."""
    with reading(path, f"a table of {JOINTS} joints a frame"):
        if (table := _table(path)).shape[1] != 4:
            raise ValueError(f"it has {table.shape[1]} columns")
        return table.reshape(-1, JOINTS, 4)[..., :3]


def joints_mat(path: Path, name: str) -> np.ndarray:
    with reading(path, f"a MATLAB file with the joints {name}"):
        stored = np.atleast_3d(_matlab_array(path, name))
        if stored.shape[:2] != (JOINTS, 3):
            raise ValueError(f"their shape is {stored.shape}")
        return stored.transpose(2, 0, 1)


def named_joints_text(path: Path) -> tuple[list[str], np.ndarray]:
    """A line for each joint of each frame: name;x;y;z."""
    with reading(path, f"a list of {JOINTS} named joints a frame"):
        lines = [line.split(";") for line in path.read_text("utf-8-sig").split()]
        cells = np.array(lines).reshape(len(lines) // JOINTS or 1, JOINTS, 4)
        if (cells[..., 0] != cells[0, :, 0]).any():
            raise ValueError("their order changes")
        return cells[0, :, 0].tolist(), cells[..., 1:].astype(float)


def _table(path: Path) -> np.ndarray:
    if not (text := path.read_text("ascii").replace(",", " ").strip()):
        raise ValueError("it is empty")
    return np.loadtxt(text.splitlines(), ndmin=2)


def _matlab_array(path: Path, name: str) -> np.ndarray:
    if matfile_version(str(path))[0] != _HDF5:
        return loadmat(path)[name]
    try:
        import h5py
    except ImportError:
        raise InputError(f"{path} is a MATLAB 7.3 file; `pip install h5py` to read it") from None
    with h5py.File(path, "r") as file:
        return np.empty((0, 0)) if file[name].attrs.get("MATLAB_empty") else file[name][()].T
