"""The line-of-sight walk and the heatmap, against the rule written plainly."""

import math
import os
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from gems_des.physics import heatmap
from gems_des.physics.sight import profile, survival
from gems_des.terrain.generator import generate
from gems_des.terrain.grid import Terrain, flat, from_rows

seeded = settings(deadline=None, derandomize=True, max_examples=200)
masts = st.sampled_from([0.0, 5.0, 10.0]) | st.floats(0, 10)


def plain_cells(c0, r0, c1, r1):
    n = max(abs(c1 - c0), abs(r1 - r0))
    half = Fraction(1, 2)
    return [
        (
            math.floor(c0 + Fraction(k * (c1 - c0), n) + half),
            math.floor(r0 + Fraction(k * (r1 - r0), n) + half),
        )
        for k in range(1, n)
    ]


def plain_survival(terrain, c0, r0, z0, c1, r1, z1):
    cells = plain_cells(c0, r0, c1, r1)
    intrusion = 0.0
    for k, (column, row) in enumerate(cells, start=1):
        line = z0 + (z1 - z0) * k / (len(cells) + 1)
        intrusion += max(0, terrain.elevation_m[row, column] - line) * terrain.cell_m / 100
    share = max(0, 1 - intrusion / 500)
    return share if share >= 0.01 else 0.0


def antenna(terrain, column, row, mast_m):
    return column, row, terrain.elevation_m[row, column] + mast_m


def walk(terrain, *ends):
    return survival(terrain.elevation_m, terrain.cell_m, terrain.peak_m, *ends)


def sweep(terrain, source, mast_m):
    return heatmap.survival_map(
        terrain.elevation_m, terrain.cell_m, terrain.peak_m, *source, mast_m
    )


def cell_by_cell(rule, terrain, source, mast_m):
    rows, columns = terrain.elevation_m.shape
    return np.array(
        [
            [
                rule(terrain, *source, *antenna(terrain, column, row, mast_m))
                for column in range(columns)
            ]
            for row in range(rows)
        ]
    )


@st.composite
def scenes(draw, side=40):
    """Ground that is spiky, stepped or rolling, and two antennas on it."""
    shape = draw(st.tuples(st.integers(1, side), st.integers(1, side)))
    noise = np.random.default_rng(draw(st.integers(0, 2**32))).random(shape)
    rolling = (noise - 0.5).cumsum(axis=0).cumsum(axis=1)
    ground = draw(
        st.sampled_from([noise * 30, noise * 500, (noise * 3).round() * 55, rolling * 20])
        | arrays(np.float64, shape, elements=st.floats(0, 600))
    )
    terrain = Terrain(ground, draw(st.sampled_from([7.5, 30, 100, 1000])), datum_m=-10_000)
    ends = st.tuples(st.integers(0, shape[1] - 1), st.integers(0, shape[0] - 1), masts)
    return terrain, antenna(terrain, *draw(ends)), antenna(terrain, *draw(ends))


@pytest.mark.parametrize(
    ("ridge_m", "cell_m", "expected"),
    [
        (10, 100, 1),
        (110, 100, 0.8),
        (110, 50, 0.9),
        (460, 100, 0.1),
        (505, 100, 0.01),
        (505.1, 100, 0),
    ],
)
def test_a_ridge_takes_a_share_for_each_metre_above_the_ray(ridge_m, cell_m, expected):
    terrain = from_rows([[0, ridge_m, 0]], cell_m)
    assert walk(terrain, 0, 0, 10.0, 2, 0, 10.0) == pytest.approx(expected, rel=1e-12, abs=0)


def test_the_cells_under_the_antennas_do_not_intrude():
    terrain = from_rows([[500, 0, 500]])
    assert walk(terrain, 0, 0, 1.0, 2, 0, 1.0) == walk(terrain, 0, 0, 1.0, 0, 0, 9.0) == 1


def test_a_ray_that_grazes_an_even_slope_is_clear():
    terrain = from_rows([[8000.1 + 0.7 * column for column in range(50)]])
    assert walk(terrain, *antenna(terrain, 0, 0, 0.0), *antenna(terrain, 49, 0, 0.0)) == 1


@seeded
@given(scenes())
def test_the_walk_follows_the_rule_and_is_the_same_both_ways(scene):
    terrain, a, b = scene
    assert walk(terrain, *a, *b) == pytest.approx(plain_survival(terrain, *a, *b), abs=1e-11)
    assert walk(terrain, *a, *b) == walk(terrain, *b, *a)


@seeded
@given(scenes())
def test_the_profile_is_the_same_walk(scene):
    terrain, a, b = scene
    columns, rows, ground_m, ray_m = profile(terrain.elevation_m, *a, *b)
    assert list(zip(columns, rows, strict=True)) == [a[:2], *plain_cells(*a[:2], *b[:2]), b[:2]]
    assert (ground_m == terrain.elevation_m[rows, columns]).all()
    assert ray_m == pytest.approx(np.linspace(a[2], b[2], len(ray_m)), abs=1e-9)


def test_the_longest_walk_meets_the_exact_cells():
    elevation_m = flat(0, (10_000, 0.8)).elevation_m
    columns, rows, _, _ = profile(elevation_m, 99_998, 7, 0.0, 0, 0, 0.0)
    assert (rows == (2 * 7 * columns + 99_998) // (2 * 99_998)).all()


@seeded
@given(scenes(), masts)
def test_the_heatmap_equals_the_walk_to_the_bit(scene, mast_m):
    terrain, source, _ = scene
    assert (sweep(terrain, source, mast_m) == cell_by_cell(walk, terrain, source, mast_m)).all()


@settings(seeded, max_examples=60)
@given(scenes(side=14), masts)
def test_the_heatmap_follows_the_rule(scene, mast_m):
    terrain, source, _ = scene
    expected = cell_by_cell(plain_survival, terrain, source, mast_m)
    assert sweep(terrain, source, mast_m) == pytest.approx(expected, abs=1e-11)


@pytest.mark.parametrize(("column", "row"), [(0, 0), (200, 140), (419, 31)])
def test_a_large_heatmap_equals_the_walk_with_any_number_of_threads(monkeypatch, column, row):
    terrain = generate(3, (42, 30))
    source = antenna(terrain, column, row, 10.0)
    expected = cell_by_cell(walk, terrain, source, 5.0)
    assert {0, 1} < set(expected.flat)
    for threads in (1, 2, 3):
        monkeypatch.setattr(os, "process_cpu_count", lambda count=threads: count)
        assert (sweep(terrain, source, 5.0) == expected).all()
