"""Elevation files become true ground, or are refused with the way out."""

import zipfile
from pathlib import Path

import numpy as np
import pytest
import rasterio
import rasterio.shutil
from rasterio.transform import Affine
from rasterio.warp import transform

from gems_des.errors import GemsError
from gems_des.terrain import resampling
from gems_des.terrain.grid import from_rows
from gems_des.terrain.reader import read
from gems_des.terrain.writer import write_grid

JACKSBORO = Path(__file__).parents[2] / "scenarios" / "jacksboro.tif"
LEVEL = np.full((20, 20), 1000, np.int16)
PLAIN = {"crs": None, "transform": None}
# On WGS 84 at 60 degrees, as tabulated: the km in a degree of latitude and of longitude.
NORTH_KM, EAST_KM = 111.412, 55.800


def ramp(write, crs, pixel, lon=15.0, turn_deg=0, side=300):
    """Ground about 60 N that rises 10 m a km to the east and 20 m a km to the north."""
    (x,), (y,) = transform("EPSG:4326", crs, [lon], [60])
    grid = Affine.translation(x, y) @ Affine.rotation(turn_deg) @ Affine.scale(*pixel)
    grid @= Affine.translation(-side / 2, -side / 2)
    columns, rows = np.mgrid[:side, :side][::-1].reshape(2, -1) + 0.5
    lons, lats = np.array(transform(crs, "EPSG:4326", *(grid @ (columns, rows))))
    east_km = ((lons - lon + 180) % 360 - 180) * EAST_KM
    heights = 500 + 10 * east_km + 20 * (lats - 60) * NORTH_KM
    return write(heights.reshape(side, side), crs=crs, transform=grid)


@pytest.mark.parametrize(
    ("crs", "pixel", "options"),
    [
        ("EPSG:4326", (0.0008, -0.0008), {}),
        ("EPSG:4326", (0.0008, 0.0008), {}),
        ("EPSG:4326", (0.0008, -0.0008), {"lon": 180}),
        ("EPSG:3857", (60, -60), {}),
        ("EPSG:32632", (25, -25), {}),
        ("EPSG:32633", (90, -90), {"turn_deg": 30}),
        ("EPSG:3413", (200, -200), {}),
        ("+proj=utm +zone=33 +datum=WGS84 +units=us-ft", (100, -100), {}),
    ],
)
def test_any_projection_becomes_ground_metres_north_up(write, crs, pixel, options):
    terrain = read(ramp(write, crs, pixel, **options), size_km=(4, 3), elevation_unit="m")
    north_km, east_km = (np.mgrid[:30, :40] + 0.5) / 10 - [[[1.5]], [[2]]]
    # Meridians converge by about a metre across the map.
    assert terrain.elevation_m == pytest.approx(500 + 10 * east_km + 20 * north_km, abs=0.05)
    place_km = terrain.to_km(60.01, options.get("lon", 15) - 0.02)
    assert place_km == pytest.approx((2 - 0.02 * EAST_KM, 1.5 + 0.01 * NORTH_KM), abs=0.001)
    assert (terrain.sea_level_m, terrain.datum_m) == (0, terrain.elevation_m.min())
    assert terrain.warnings == ()


def test_web_mercator_metres_are_half_a_ground_metre_at_60_degrees(write):
    terrain = read(ramp(write, "EPSG:3857", (60, -60)))
    assert (terrain.width_km, terrain.height_km) == pytest.approx((9, 9), abs=0.1)


def test_center_and_size_choose_a_part_within_the_file(write):
    path = ramp(write, "EPSG:4326", (0.002, -0.001))
    terrain = read(path, center=(60.05, 15), cell_m=200, datum_m=0)
    assert (terrain.elevation_m.shape, terrain.datum_m) == ((75, 75), 0)
    assert terrain.elevation_m[37, 37] == pytest.approx(500 + 20 * 0.05 * NORTH_KM, abs=0.01)
    with pytest.raises(GemsError, match=r"spans lat 59\.850 to 60\.150"):
        read(path, center=(15, 60))
    with pytest.raises(GemsError, match="beyond the file"):
        read(path, center=(60.14, 15))


def test_the_bare_corners_of_a_turned_file_are_reported(write):
    (warning,) = read(ramp(write, "EPSG:32633", (90, -90), turn_deg=45, side=100)).warnings
    assert "50% of the map" in warning


def test_a_fine_file_is_averaged_strip_by_strip(write, monkeypatch):
    monkeypatch.setattr(resampling, "_STRIP_CELLS", 500)
    heights = np.random.default_rng(1).random((40, 60)) * 100
    path = write(heights, crs=None, transform=Affine(10, 0, 1000, 0, -10, 1000))
    assert read(path).elevation_m[::-1] == pytest.approx(heights.reshape(4, 10, 6, 10).mean((1, 3)))


@pytest.fixture
def tile():
    """One degree from 44 N, 72 W, with a hill at 44.25 N, 71.25 W and a hole."""
    heights = np.full((1201, 1201), 100, ">i2")
    heights[898:903, 898:903] = 900
    heights[100:103, 100:104] = -32768
    return heights


@pytest.mark.parametrize("name", ["N44W072.hgt", "n44w072 (1).HGT", "download.zip", "w072.dt1"])
def test_srtm_and_dted_tiles(tmp_path, tile, name):
    path = tmp_path / name
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("tiles/N44W072.hgt", tile.tobytes())
            archive.writestr("__MACOSX/._N44W072.hgt", b"")
    elif path.suffix == ".dt1":
        tile.tofile(tmp_path / "N44W072.hgt")
        rasterio.shutil.copy(tmp_path / "N44W072.hgt", path, driver="DTED")
    else:
        tile.tofile(path)
    terrain = read(path)
    assert (terrain.width_km, terrain.height_km) == pytest.approx((80.3, 111.3), abs=0.15)
    rows, columns = np.nonzero(terrain.elevation_m > 500)
    hill_km = ((columns.mean() + 0.5) / 10, (rows.mean() + 0.5) / 10)
    assert terrain.to_km(44.25, -71.25) == pytest.approx(hill_km, abs=0.05)
    assert (terrain.datum_m, terrain.peak_m) == (100, 900)
    (warning,) = terrain.warnings
    assert "12 of the 1,442,401 cells" in warning


@pytest.mark.parametrize(
    ("kind", "hole", "declared"),
    [
        ("int16", 7, 7),
        ("int16", -9999, None),
        ("uint16", 65535, None),
        ("float32", np.nan, None),
        ("float32", -3.4e38, None),
    ],
)
def test_holes_are_filled_from_their_rim_and_counted(write, kind, hole, declared):
    slope = np.tile(100 + 10 * np.arange(20), (20, 1)).astype(kind)
    holed = slope.copy()
    holed[5:9, 7:12] = hole
    terrain = read(write(holed, nodata=declared))
    assert terrain.elevation_m == pytest.approx(slope, abs=3)
    assert "20 of the 400 cells" in terrain.warnings[0]


def test_scale_and_offset_are_applied(write):
    def scale(image):
        image.scales, image.offsets = (0.1,), (-30,)

    assert read(write(np.full((9, 9), 19_000, np.uint16), change=scale)).peak_m == 1870


@pytest.mark.parametrize(
    "declaration",
    [
        {"change": lambda image: image.set_band_unit(1, "US survey foot")},
        {"crs": "EPSG:26919+6360"},
    ],
)
def test_declared_feet_are_converted(write, declaration):
    assert read(write(LEVEL, **declaration)).peak_m == pytest.approx(304.8, abs=0.001)


@pytest.mark.parametrize(
    ("height", "sign"),
    [
        (1000, {"name": "county_feet.tif"}),
        (1000, {"name": "dem10ft.tif"}),
        (1000, {"change": lambda image: image.update_tags(note="Elevation (ft)")}),
        (1000, {"crs": "EPSG:2232"}),
        (14_000, {}),
    ],
)
def test_signs_of_feet_need_the_unit_stated(write, height, sign):
    path = write(np.full((20, 20), height, np.int16), **sign)
    with pytest.raises(GemsError, match="elevation_unit"):
        read(path)
    assert read(path, elevation_unit="ft").peak_m == pytest.approx(height * 0.3048)
    assert read(path, elevation_unit="m").peak_m == height


def test_ft_inside_a_word_is_no_sign_of_feet(write):
    assert read(write(LEVEL, "rift_foothills.tif")).peak_m == 1000


@pytest.mark.parametrize(("kind", "bands"), [("uint8", 1), ("uint16", 1), ("uint8", 3)])
def test_a_heightmap_spans_its_range_from_black_to_white(write, kind, bands):
    greys = np.array([[0, 1], [2, 5]], kind) * (np.iinfo(kind).max // 5)
    path = write([greys] * bands, "map.png", **PLAIN)
    terrain = read(path, size_km=(0.2, 0.2), height_range_m=(100, 600))
    assert terrain.elevation_m.tolist() == [[300, 600], [100, 200]]
    assert (terrain.crs, terrain.sea_level_m, terrain.datum_m) == (None, 100, 0)
    stretched = read(path, size_km=(3, 2), height_range_m=(100, 600)).elevation_m
    assert (stretched.shape, stretched[0, -1], stretched[-1, 0]) == ((20, 30), 600, 100)


def test_a_heightmap_with_a_palette_is_read_by_its_greys(write):
    def palette(image):
        image.write_colormap(1, {0: (255, 255, 255), 1: (51, 51, 51)})

    path = write(np.array([[0, 1]], np.uint8), "map.png", palette, **PLAIN)
    assert read(path, cell_m=30, height_range_m=(0, 500)).elevation_m.tolist() == [[500, 100]]


GREY = np.zeros((4, 4), np.uint8)
SIZED = {"size_km": (1, 1), "height_range_m": (0, 500)}


@pytest.mark.parametrize(
    ("values", "file", "options", "cause"),
    [
        (GREY, {"name": "a.png", **PLAIN}, {}, "height_range"),
        (GREY, {"name": "a.png", **PLAIN}, {"height_range_m": (0, 9)}, "`size`"),
        (GREY, {"name": "a.png", **PLAIN}, SIZED | {"height_range_m": (9, 0)}, "black, then"),
        (GREY, {"name": "a.png", **PLAIN}, SIZED | {"center": (1, 2)}, "no coordinates"),
        ([GREY, GREY + 9, GREY], {"name": "a.png", **PLAIN}, SIZED, "colour picture"),
        (LEVEL, {}, {"height_range_m": (0, 9)}, "remove `height_range`"),
        (LEVEL, {"nodata": 1000}, {}, "no heights"),
        (LEVEL, {"crs": None}, {"center": (1, 2)}, "set `crs`"),
        (LEVEL, {}, {"crs": "EPSG:4326"}, "not a place on Earth"),
        (LEVEL, {}, {"crs": "EPSG:99999"}, "not a known coordinate system"),
        (LEVEL, {}, {"crs": "EPSG:5703"}, "horizontal"),
        (LEVEL, {}, {"cell_m": 0.01}, "limit"),
        (LEVEL, {}, {"cell_m": 0}, "`cell`"),
        (LEVEL, {}, {"datum_m": 1001}, "below the datum"),
        (LEVEL, {"crs": "EPSG:4326", "transform": Affine(18, 0, -180, 0, -9, 90)}, {}, "1,000 km"),
    ],
)
def test_what_cannot_be_a_map_is_refused(write, values, file, options, cause):
    with pytest.raises(GemsError, match=cause):
        read(write(values, **file), **options)


def test_a_file_past_the_limit_is_read_only_in_part(tmp_path):
    grid = {"crs": "EPSG:32619", "transform": Affine(1, 0, 480_000, 0, -1, 4_900_000)}
    shape = {"width": 40_000, "height": 40_000, "count": 1, "dtype": "int16"}
    rasterio.open(tmp_path / "big.tif", "w", **grid, **shape, tiled=True, sparse_ok=True).close()
    with pytest.raises(GemsError, match="500,000,000"):
        read(tmp_path / "big.tif")
    assert read(tmp_path / "big.tif", size_km=(1, 1)).elevation_m.shape == (10, 10)


def test_the_bundled_ground_is_the_right_way_up():
    terrain = read(JACKSBORO)
    assert (terrain.elevation_m.shape, terrain.warnings) == ((150, 150), ())

    def height_m(lat, lon):
        return terrain.elevation_m[terrain.cell_of(*terrain.to_km(lat, lon))[::-1]]

    # The town of Jacksboro lies on the valley floor, under Cumberland Mountain to its north-west.
    assert 300 < height_m(36.330, -84.184) < 380
    assert height_m(36.352, -84.195) > 500


def test_a_written_geotiff_lies_where_the_terrain_does(tmp_path):
    terrain = read(JACKSBORO, size_km=(6, 4))
    write_grid(terrain, terrain.elevation_m[::-1], tmp_path / "scratch", ".TIF")
    again = read((tmp_path / "scratch").rename(tmp_path / "again.tif"))
    assert again.elevation_m == pytest.approx(terrain.elevation_m, abs=0.002)
    assert again.to_km(36.32, -84.22) == pytest.approx(terrain.to_km(36.32, -84.22), abs=1e-5)


@pytest.mark.parametrize("suffix", [".csv", ".tiff"])
def test_a_plain_grid_is_written_at_full_precision(tmp_path, suffix):
    terrain = from_rows([[1 / 3, 200.0], [1e-9, 0.1 + 0.2]])
    write_grid(terrain, terrain.elevation_m[::-1], tmp_path / f"grid{suffix}", suffix)
    assert (read(tmp_path / f"grid{suffix}").elevation_m == terrain.elevation_m).all()
