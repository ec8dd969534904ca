"""The grid, and the ways to make one without a file."""

import json
import subprocess
import sys
from dataclasses import fields, replace

import numpy as np
import pytest

from gems_des.errors import GemsError
from gems_des.terrain.generator import generate
from gems_des.terrain.grid import Terrain, flat, from_rows, local_crs


def test_a_boundary_as_typed_belongs_to_the_cell_east_or_north():
    terrain = flat(100)
    for cell in range(150):
        typed = float(f"{cell / 10:.1f}")
        assert terrain.cell_of(typed, typed) == (cell, cell)
    assert terrain.cell_of(0.29999, 15) == (2, 149)
    assert flat(0, (0.21, 0.09), 30).cell_of(0.21, 0.06) == (6, 2)


@pytest.mark.parametrize("position", [(-0.001, 1), (1, 15.001), (np.nan, 1), (1, np.inf)])
def test_outside_the_map_is_an_error(position):
    assert not flat(100).contains(*position)
    with pytest.raises(GemsError, match="outside the map"):
        flat(100).cell_of(*position)


def test_rows_are_given_north_first_and_kept_south_first():
    terrain = from_rows([[1, 2, 3], [4, 5, 6]], 50)
    assert terrain.elevation_m.tolist() == [[4, 5, 6], [1, 2, 3]]
    assert (terrain.width_km, terrain.height_km, terrain.peak_m) == (0.15, 0.1, 6)
    assert terrain.elevation_m.flags.c_contiguous
    assert not terrain.elevation_m.flags.writeable


def test_a_size_is_rounded_up_to_whole_cells():
    assert flat(0, (1.1, 0.25)).elevation_m.shape == (3, 11)


def test_water_is_below_sea_level_or_also_at_it_on_real_ground():
    terrain = from_rows([[99, 100, 101]])
    assert terrain.water.tolist() == [[True, False, False]]
    assert replace(terrain, crs=local_crs(1, 2)).water.tolist() == [[True, True, False]]


def test_ground_below_zero_needs_a_datum():
    with pytest.raises(GemsError, match="datum: -21"):
        flat(-20.5)
    assert from_rows([[-20.5]], datum_m=-21).datum_m == -21


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: from_rows([]), "no cells"),
        (lambda: from_rows([[]]), "no cells"),
        (lambda: from_rows([[1, 2], [3]]), "row 2 has 1"),
        (lambda: from_rows([[1, np.nan]]), "finite"),
        (lambda: flat(np.inf), "finite"),
        (lambda: flat(0, cell_m=0), "`cell`"),
        (lambda: flat(0, (np.nan, 1)), "`size`"),
        (lambda: flat(0, (1e300, 1e300), 1e-300), "limit"),
        (lambda: generate(1, (5000, 5000), 1), "limit"),
        (lambda: Terrain(np.broadcast_to(0, (90_000, 90_000)), 1), "limit"),
        (lambda: Terrain(np.zeros(3), 1), "grid of numbers"),
        (lambda: Terrain(np.zeros((1, 1)), 1, crs="some/file.wkt"), "crs must read"),
        (lambda: Terrain(np.zeros((1, 1)), 1, crs=local_crs(0, 0) + " +nadgrids=a"), "must read"),
        (lambda: flat(0).to_km(44, -71), "coordinate system"),
        (lambda: replace(flat(0), crs=local_crs(0, 0)).to_km(95, 0), "nowhere near"),
    ],
)
def test_bad_ground_is_refused(make, cause):
    with pytest.raises(GemsError, match=cause):
        make()


def test_all_but_the_grid_survives_json():
    terrain = Terrain(np.ones((2, 2)), 30, 0, np.float32(1), local_crs(-33.5, 151), (-3, 4), ("a",))
    data = {field.name: getattr(terrain, field.name) for field in fields(Terrain)[1:]}
    again = Terrain(terrain.elevation_m, **json.loads(json.dumps(data)))
    assert {name: getattr(again, name) for name in data} == data
    assert again.to_km(-33.5, 151) == pytest.approx((0.003, -0.004))


def test_ground_without_a_file_does_not_import_rasterio():
    code = "import sys, gems_des.terrain.generator; sys.exit('rasterio' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("seed", range(5))
def test_generated_country_has_lakes_and_connected_relief(seed):
    terrain = generate(seed)
    ground_m = terrain.elevation_m
    assert (ground_m.shape, ground_m.min(), ground_m.max()) == ((150, 150), 0, 500)
    assert terrain.water.mean() == pytest.approx(0.08, abs=0.005)
    assert np.corrcoef(ground_m[1:].ravel(), ground_m[:-1].ravel())[0, 1] > 0.95
    assert (ground_m == generate(seed).elevation_m).all()
    assert np.abs(ground_m - generate(seed + 1).elevation_m).mean() > 30


def test_finer_cells_show_the_same_country():
    fine_m = generate(42, cell_m=20).elevation_m[2::5, 2::5]
    assert fine_m == pytest.approx(generate(42).elevation_m, abs=10)


@pytest.mark.parametrize("size_km", [(0.1, 0.1), (0.2, 0.1), (0.1, 30), (2000, 0.3)])
def test_any_shape_can_be_generated(size_km):
    terrain = generate(1, size_km)
    assert (terrain.width_km, terrain.height_km) == pytest.approx(size_km)
    assert 0 <= terrain.elevation_m.min() <= terrain.peak_m <= 500
