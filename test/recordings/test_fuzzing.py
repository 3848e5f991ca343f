"""Damaged input gives a result or an InputError, never another error or a huge allocation."""

import gzip
import io
import json
import struct
import tracemalloc
import zipfile
from contextlib import suppress
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from helpers import CAMERA
from hypothesis import given, settings, strategies as st
from puppet import Puppet

from depth_recognition.errors import InputError
from depth_recognition.gestures.catalogue import ModelSettings, label_owners, open_model
from depth_recognition.h3df.regions import region_of
from depth_recognition.models.files import SHIPPED, ModelFile
from depth_recognition.recordings.opening import open_recording
from depth_recognition.sensing.encodings import decode_depth
from depth_recognition.sensing.skeleton import JOINT_NAMES

DEPTH = np.arange(1000, 1048, dtype=np.uint16).reshape(6, 8)
HEADER = struct.pack("<iff", 0, 10100, -1009)
PNG, TIFF = (cv2.imencode(ending, DEPTH)[1].tobytes() for ending in (".png", ".tiff"))
RVL = struct.pack("<II", 6, 1) + bytes.fromhex("23f38a2300000010")
IMAGES = {
    "16UC1; compressedDepth png": HEADER + PNG,
    "32FC1; compressedDepth": HEADER + PNG,
    "32FC1; compressedDepth rvl": HEADER + RVL,
    "16UC1; tiff compressed": TIFF,
    "zstd": struct.pack("<IIBII", 6, 8, 0, 16, 5)
    + b"16UC1"
    + gzip.compress(DEPTH.tobytes(), mtime=0),
}
CLIP = {
    "stamps": [0.0, 1.0],
    "depth": [DEPTH] * 2,
    "intrinsics": [CAMERA.fx, CAMERA.fy, 4, 3],
    "roll": 0.0,
}
CLIP |= {"joints": Puppet().joints(np.arange(2.0)), "joint_names": JOINT_NAMES}
EDITS = st.lists(
    st.tuples(st.integers(0, 10**6), st.binary(max_size=4), st.integers(0, 4)),
    min_size=1,
    max_size=3,
)
ODD = st.sampled_from(
    [None, -1, 2.5, 10**12, "x", [], [1], ["a"], {}, {"size": 1e9}, {"tail": 1}, True, np.nan]
)


def damaged(data, edits):
    for place, new, removed in edits:
        at = place % (len(data) + 1)
        data = data[:at] + new + data[at + removed :]
    return data


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in members.items():
            archive.writestr(f"{name}.npy", data)
    return path


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz") / "file"


def test_the_kinect_v2s_tiff_is_lossless():
    assert (
        decode_depth(SimpleNamespace(format="16UC1; tiff compressed", data=TIFF)) == DEPTH
    ).all()


@settings(max_examples=1000)
@given(st.sampled_from(sorted(IMAGES)), EDITS)
def test_compressed_depth(kind, edits):
    with suppress(InputError):
        depth = decode_depth(SimpleNamespace(format=kind, data=damaged(IMAGES[kind], edits)))
        assert (depth.dtype, depth.ndim) == (np.uint16, 2)


@settings(max_examples=400)
@given(st.sampled_from([*CLIP, "the zip"]), EDITS, st.none() | ODD)
def test_clips(file, name, edits, value):
    members = {key: npy(array) for key, array in CLIP.items()}
    if name in members:
        members[name] = damaged(members[name], edits) if value is None else npy(value)
    zipped(file, members)
    if name not in members:
        file.write_bytes(damaged(file.read_bytes(), edits))
    with suppress(InputError):
        assert all(np.isfinite(moment.stamp) for moment in open_recording(file))


@settings(max_examples=100)
@given(
    st.sampled_from(
        [
            "task",
            "format_version",
            "base_labels",
            "labels",
            "method",
            "descriptor",
            "region",
            "network",
            "header",
        ]
    ),
    EDITS,
    ODD,
)
def test_models(file, part, edits, value):
    shipped = ModelFile.load(SHIPPED / "action.npz")
    header = json.dumps(
        {"format_version": 1, "task": "action", **shipped.header, part: value}
    ).encode()
    members = {
        "header": npy(np.frombuffer(header, np.uint8)),
        "network": npy(shipped.arrays["network"]),
    }
    if part in members:
        members[part] = damaged(members[part], edits)
    zipped(file, members)
    with suppress(InputError):  # as the launch and the h3df node read it
        headers = ModelSettings.of([str(file)]).headers()
        assert all(isinstance(label, str) for label in label_owners(headers, {}))
        region_of(headers["action"])
    with suppress(InputError):
        assert all(isinstance(label, str) for label in open_model("action", file).labels)


def test_a_png_chunk_that_claims_gigabytes_never_reaches_opencv(monkeypatch):
    monkeypatch.delattr(cv2, "imdecode")
    with pytest.raises(InputError, match="damaged PNG"):
        decode_depth(SimpleNamespace(format="png", data=damaged(PNG, [(33, b"\x7f", 1)])))


@pytest.mark.parametrize("name", ["stamps", "joints", "depth", "header"])
@pytest.mark.parametrize("shape", [(10**8,), (2, 10**5, 10**5)])
def test_an_absurd_array_is_refused_before_it_is_allocated(file, name, shape):
    claim = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        claim, {"descr": "<u2", "fortran_order": False, "shape": shape}
    )
    zipped(file, {key: npy(array) for key, array in CLIP.items()} | {name: claim.getvalue()})
    tracemalloc.start()
    with pytest.raises(InputError, match=r"limit|cut short|4096|one single-channel"):
        open_model("pose", file) if name == "header" else list(open_recording(file))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10**7
