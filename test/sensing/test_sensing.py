import struct
from contextlib import suppress
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from helpers import image
from hypothesis import given, strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from depth_recognition.errors import InputError
from depth_recognition.sensing.encodings import decode_depth
from depth_recognition.sensing.frames import DepthFrame, Intrinsics
from depth_recognition.sensing.sampling import Window, from_window, to_window
from depth_recognition.sensing.stamps import join_stamp, split_stamp

depths = arrays(
    np.uint16, array_shapes(min_dims=2, max_dims=2, max_side=12), elements=st.integers(0, 20000)
)


def compressed(kind, payload, header=bytes(12)):
    return SimpleNamespace(format=kind, data=header + payload)


def png(pixels):
    return cv2.imencode(".png", pixels)[1].tobytes()


@given(
    depths, st.sampled_from("<>"), st.integers(0, 5), st.sampled_from(["16UC1", "mono16", "32FC1"])
)
def test_raw_images_of_any_layout(depth, order, padding, encoding):
    pixels = (
        (depth / 1000).astype(order + "f4") if encoding == "32FC1" else depth.astype(order + "u2")
    )
    np.testing.assert_array_equal(decode_depth(image(pixels, encoding, padding)), depth)


def test_floats_that_are_not_depth_become_holes_and_far_ones_stay_far():
    pixels = np.array([[np.nan, np.inf, -np.inf, -1, 70, 1.5]], np.float32)
    assert decode_depth(image(pixels, "32FC1")).tolist() == [[0, 0, 0, 0, 65534, 1500]]


@given(depths)
def test_compressed_png(depth):
    np.testing.assert_array_equal(
        decode_depth(compressed("16UC1; compressedDepth", png(depth))), depth
    )
    np.testing.assert_array_equal(
        decode_depth(compressed("16UC1; png compressed", png(depth), b"")), depth
    )


def test_compressed_floats_are_inverse_depth():
    samples = np.array([[0, 10100 / 2 - 1009]], np.uint16)
    message = compressed(
        "32FC1; compressedDepth png", png(samples), struct.pack("<iff", 0, 10100, -1009)
    )
    assert decode_depth(message).tolist() == [[0, 2000]]


def test_rvl():
    payload = struct.pack("<II", 6, 1) + bytes.fromhex("23f38a2300000010")
    assert decode_depth(compressed("16UC1; compressedDepth rvl", payload)).tolist() == [
        [0, 0, 1000, 1001, 999, 0]
    ]


@given(st.binary(max_size=64))
def test_any_rvl_stream_decodes_or_is_refused(stream):
    with suppress(InputError):
        assert decode_depth(
            compressed("16UC1; compressedDepth rvl", struct.pack("<II", 4, 3) + stream)
        ).shape == (3, 4)


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (image(np.zeros((2, 2, 3), np.uint8), "rgb8"), "rgb8, a colour"),
        (image(np.zeros((2, 2), np.uint8), "16UC1"), "too few"),
        (compressed("rgb8; jpeg compressed", b"\xff\xd8"), "compressedDepth"),
        (compressed("16UC1; compressedDepth", png(np.ones((9, 9), np.uint16))[:40]), "damaged"),
        (compressed("16UC1; compressedDepth rvl", struct.pack("<III", 10**6, 10**6, 0)), "4096"),
    ],
)
def test_bad_images_are_refused_by_cause(message, cause):
    with pytest.raises(InputError, match=cause):
        decode_depth(message)


@pytest.mark.parametrize(("focal", "distance"), [(575, 0.6), (575, 2.0), (300, 1.0)])
def test_a_window_shows_metric_size_at_any_distance(focal, distance):
    camera, half = Intrinsics(focal, focal, 319.5, 239.5), round(0.05 * focal / distance)
    depth = np.full((480, 640), 65535, np.uint16)
    depth[240 - half : 240 + half, 320 - half : 320 + half] = distance * 1000
    for frame in (DepthFrame(depth, camera), DepthFrame(depth, camera).coarse):
        patch = Window(0.2, 100).sample(frame, np.array([0, 0, distance]))
        assert np.isfinite(patch).sum() ** 0.5 == pytest.approx(50, abs=7)
        assert np.nanmax(abs(patch)) < 1e-6


@given(arrays(float, (2, 3), elements=st.floats(-0.9, 0.9)), st.floats(-3, 3))
def test_window_coordinates_round_trip(offsets, roll):
    point, centre = offsets + np.array([0, 0, 2])
    np.testing.assert_allclose(
        from_window(to_window(point, centre, roll), centre, roll), point, atol=1e-9
    )


@given(st.floats(0, 2e9))
def test_a_stamp_survives_the_wire(seconds):
    once = join_stamp(*split_stamp(seconds))
    assert join_stamp(*split_stamp(once)) == once == pytest.approx(seconds, abs=1e-6)
