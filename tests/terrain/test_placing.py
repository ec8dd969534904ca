"""Where a file lies, and what that says about its heights."""

import os
import subprocess
import sys

import numpy as np
import pytest
from rasterio.transform import Affine

from gems_des import GemsError
from gems_des.terrain.reader import read
from tests.builders import scenario

SLOPE = np.arange(400, dtype=np.float32).reshape(20, 20)


def at(lat, lon):
    return {"crs": "EPSG:4326", "transform": Affine(0.001, 0, lon, 0, -0.001, lat)}


@pytest.mark.parametrize(
    ("lat", "lon", "feet"),
    [(40, -105.4, 7500), (44.3, -71.3, 5800), (36, -93, 2000), (56.8, -5, 4000)],
)
def test_heights_above_the_regions_summits_are_not_taken_as_metres(write, lat, lon, feet):
    path = write(SLOPE + feet, **at(lat, lon))
    with pytest.raises(GemsError, match=r"above any mountain in .* set `elevation_unit`"):
        read(path)
    assert read(path, elevation_unit="ft").peak_m == pytest.approx((feet + 400) * 0.3048, abs=15)


@pytest.mark.parametrize(
    ("lat", "lon", "summit_m"),
    [
        *[(27.99, 86.93, 8849), (-32.65, -70.01, 6961), (63.07, -151.01, 6190)],
        *[(19.03, -97.27, 5636), (36.58, -118.29, 4421), (35.76, -82.27, 2037)],
        *[(58.91, -137.53, 4671), (43.35, 42.44, 5642), (45.83, 6.86, 4806)],
        *[(-3.08, 37.35, 5895), (-36.46, 148.26, 2228), (-4.08, 137.16, 4884)],
    ],
)
def test_the_worlds_summits_are_taken_as_metres(write, lat, lon, summit_m):
    assert read(write(np.full((9, 9), summit_m, np.int16), **at(lat, lon))).peak_m == summit_m


@pytest.mark.parametrize("name", ["bare.tfw", "bare.TFW", "bare.wld"])
def test_a_world_file_places_a_tiff(write, name):
    whole = read(write(SLOPE))
    bare = write(SLOPE, "bare.tif", crs=None, transform=None)
    bare.with_name(name).write_text("100\r\n0\r\n0\r\n-100,0\r\n499050\r\n4899950\r\n")
    placed = read(bare, crs="EPSG:32619")
    assert (placed.crs, placed.origin_m) == (whole.crs, whole.origin_m)
    assert np.array_equal(placed.elevation_m, whole.elevation_m)
    assert "set `crs`" in read(bare).warnings[0]
    bare.with_name(name).write_text("100 0 0 -100")
    with pytest.raises(GemsError, match=f"(?i){name}, is not six numbers"):
        read(bare)


def test_a_place_off_the_map_is_named_as_typed(write):
    unit = {"type": "sensor", "position": {"lat": 44.29, "lon": 71.29}}
    terrain = {"file": str(write(SLOPE, **at(44.3, -71.3)))}
    with pytest.raises(GemsError, match=r"lat 44.29, lon 71.29 is off the map.* lon -71.300 to"):
        scenario({"ear": unit}, terrain=terrain)


def test_reading_leaves_the_environment_alone(write):
    code = (
        "import os, pathlib, sys; from gems_des.terrain.reader import read; "
        "read(pathlib.Path(sys.argv[1])); print(os.environ['PROJ_NETWORK'])"
    )
    command, env = [sys.executable, "-c", code, write(SLOPE)], os.environ | {"PROJ_NETWORK": "no"}
    assert subprocess.check_output(command, env=env, text=True).strip() == "no"
