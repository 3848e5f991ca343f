import math

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy import ndimage

from depth_recognition.h3df.dense import pooled_votes
from depth_recognition.h3df.descriptor import H3DF, H3DFSettings
from depth_recognition.h3df.facets import BACKDROP, bilinear_slopes, plane_fit_slopes
from depth_recognition.h3df.orientation import dominant_orientations, warped
from depth_recognition.h3df.pooling import interior_centre

seeds = st.integers(0, 2**32 - 1)


def blob(seed, size=24, cover=0.6):
    rng = np.random.default_rng(seed)
    depth, mask = (ndimage.gaussian_filter(rng.normal(size=(size, size)), 2) for _ in range(2))
    return np.where(mask <= np.quantile(mask, cover), 0.1 * depth, np.nan).astype(np.float32)


def literal_votes(angle, centres):
    """Equation 4."""
    offsets = [abs(math.remainder(angle - centre, math.tau)) for centre in centres]
    i, j = np.argsort(offsets)[:2]
    votes = np.zeros(len(centres))
    votes[i], votes[j] = math.sin(offsets[j]), math.sin(offsets[i])
    return votes / votes.sum()


def literal_normal(patch, row, column, pixel, settings):
    def point(r, c):
        z = patch[r, c] if 0 <= r < len(patch) and 0 <= c < len(patch) else np.nan
        middle = (len(patch) - 1) / 2
        return np.array(
            [
                (c - middle) * pixel,
                (r - middle) * pixel,
                1 + (BACKDROP if np.isnan(z) else float(z)),
            ]
        )

    if settings.normals == "bilinear":
        n = np.cross(
            point(row, column + 1) - point(row, column - 1),
            point(row + 1, column) - point(row - 1, column),
        )
    else:
        reach = max(settings.support // 2, 1)
        steps = [(r, c) for r in range(-reach, reach + 1) for c in range(-reach, reach + 1)]
        points = [point(row + r, column + c) for r, c in steps if settings.support > 1 or not r * c]
        n = np.linalg.lstsq(np.array(points), np.ones(len(points)), rcond=None)[0]
    return -n[0], -n[1], abs(n[2])


def literal_centre(patch):
    distances = ndimage.distance_transform_edt(np.pad(np.isfinite(patch), 1))[1:-1, 1:-1]
    return np.unravel_index(distances.argmax(), patch.shape)


def literal_h3df(patch, pixel, settings, centre, radius, reach=math.inf):
    cells = np.zeros((settings.rings, settings.sectors, 18))
    for row, column in np.argwhere(np.isfinite(patch)):
        down, across = row - centre[0], column - centre[1]
        if max(abs(down), abs(across)) > reach:
            continue
        x, y, z = literal_normal(patch, row, column, pixel, settings)
        ring = min(int(math.hypot(down, across) * settings.rings / radius), settings.rings - 1)
        sector = int(math.atan2(down, across) % math.tau / math.tau * settings.sectors + 1e-9)
        flat = abs(x) + abs(y) < 1e-6 * z
        code = [
            *(
                np.full(8, 1 / 8)
                if flat
                else literal_votes(math.atan2(y, x), np.arange(8) * math.pi / 4)
            ),
            *literal_votes(math.atan2(z, x), np.arange(5) * math.pi / 4),
            *literal_votes(math.atan2(z, y), np.arange(5) * math.pi / 4),
        ]
        area = (
            math.pi
            * ((ring + 1) ** 2 - ring**2)
            * (radius / settings.rings) ** 2
            / settings.sectors
        )
        cells[ring, sector] += np.array(code) / area
    return cells.ravel()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("normals", "support"), [("bilinear", 3), ("plane", 1), ("plane", 3), ("plane", 5)]
)
def test_matches_a_literal_reading_of_the_equations(seed, normals, support):
    settings = H3DFSettings(24, 1 + seed, 10 - seed, normals, support, oriented=False)
    patch = blob(seed)
    expected = literal_h3df(patch, 0.01, settings, literal_centre(patch), 12)
    np.testing.assert_allclose(H3DF(settings, 0.24).describe(patch), expected, atol=1e-3)


def test_dense_descriptors_are_local_h3df_at_three_scales():
    settings, patch = H3DFSettings(24, 2, 8, oriented=False, dense=True), blob(5)
    scales = H3DF(settings, 0.24).describe(patch).reshape(3, -1, 2 + 288)
    assert scales.shape[1] == np.isfinite(patch[::4, ::4]).sum()
    for rows, width in zip(scales, (8, 12, 16), strict=True):
        for row in rows[::7]:
            expected = literal_h3df(
                patch, 0.01, settings, np.rint(row[:2] * 24), width / 2, width / 2
            )
            np.testing.assert_allclose(row[2:], expected, atol=1e-3)


def test_dense_codes_keep_the_strongest_vote_of_each_grid_cell():
    rows = np.c_[[[0, 0], [0.01, 0.01], [0.9, 0.9]], np.eye(6)[[2, 2, 4]]]
    pooled = pooled_votes(rows, np.eye(6)).reshape(16, 6)
    assert np.argwhere(pooled > 0.01).tolist() == [[0, 2], [15, 4]]
    assert pooled.max() == pytest.approx(1, abs=1e-3)


@given(seeds, st.integers(1, 60), st.floats(0.05, 1))
def test_the_interior_centre_is_the_peak_of_the_distance_transform(seed, size, cover):
    patch = blob(seed, size, cover)
    assert interior_centre(patch) == literal_centre(patch)


@given(st.floats(-3, 3), st.floats(-3, 3), st.sampled_from([0, 1, 3, 7]))
def test_slopes_of_a_plane(across, down, support):
    y, x = np.mgrid[-10:10, -10:10] * 0.004
    patch = (across * x + down * y).astype(np.float32)
    slopes = plane_fit_slopes(patch, 0.004, support) if support else bilinear_slopes(patch, 0.004)
    np.testing.assert_allclose(
        slopes[:, 4:-4, 4:-4].reshape(2, -1).T - (across, down), 0, atol=1e-3
    )


def test_slopes_of_a_sphere():
    y, x = np.mgrid[-30:31, -30:31] * 0.001
    z = -np.sqrt(0.06**2 - x * x - y * y)
    found = bilinear_slopes(z.astype(np.float32), 0.001)
    np.testing.assert_allclose(
        found[:, 1:-1, 1:-1], np.array([-x / z, -y / z])[:, 1:-1, 1:-1], atol=2e-3
    )


def test_a_facet_that_faces_the_camera_votes_for_no_direction():
    cells = H3DF(H3DFSettings(64, 2, 1, oriented=False), 0.2).describe(
        np.zeros((64, 64), np.float32)
    )
    np.testing.assert_allclose(cells[:18], [1 / 8] * 8 + [0, 0, 1, 0, 0] * 2, atol=0.02)


def triangle():
    y, x = np.mgrid[-32:32, -32:32]
    return np.where((x < 8) & (abs(y) < 1.4 * (x + 8)) & (y < 14), 0.001 * y, np.nan).astype(
        np.float32
    )


@pytest.mark.parametrize("roll", [0.5, 1.9, -2.6])
def test_orientation_normalisation_undoes_a_turn(roll):
    upright, turned = triangle(), warped(triangle(), 64, roll)
    change = dominant_orientations(turned)[0] - dominant_orientations(upright)[0]
    assert abs(math.remainder(change - roll, math.tau)) < 0.1

    def difference(oriented):
        return np.linalg.norm(
            np.subtract(
                *H3DF(H3DFSettings(64, 2, 4, oriented=oriented), 0.2).transform([upright, turned])
            )
        )

    assert difference(True) < 0.5 * difference(False)


def test_training_gets_a_view_for_each_strong_orientation():
    bar = np.full((64, 64), np.nan, np.float32)
    bar[26:38, 8:56] = 0
    assert sorted(np.degrees(dominant_orientations(bar)).round()) == [90, 270]
    assert len(H3DF(H3DFSettings(), 0.2).views(bar)) == 2


def test_an_empty_patch_gives_zeros():
    descriptor = H3DF(H3DFSettings(), 0.2).describe(np.full((96, 96), np.nan, np.float32))
    assert descriptor.tolist() == [0] * 720
