"""CSV and ESRI ASCII grids, however they were saved."""

import pytest
from rasterio.crs import CRS

from gems_des.errors import GemsError
from gems_des.terrain.reader import read

SOUTH_FIRST = [[40, 50, 60], [110, 1220.5, 130]]
HEADER = "ncols 3\nnrows 2\nxllcorner 5000\nyllcorner 7000\ncellsize 100\n"
DEGREES = "ncols 3\nnrows 2\nxllcorner 15\nyllcorner 60\ncellsize 0.01\n1 2 3\n4 5 6\n"


@pytest.fixture
def load(tmp_path):
    def load(name, text, **options):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return read(tmp_path / name, **options)

    return load


@pytest.mark.parametrize(
    "text",
    [
        "110,1220.5,130\n40,50,60",
        "\ufeff110, 1220.5, 130\r\n\r\n40, 50, 60\r\n",
        "110;1220,5;130\r40;50;60\r",
        "110;1.220,5;130\n40;50;60\n",
        "110;1\u00a0220,5;130\n40;50;60\n",
        '"110","1,220.5","130"\n40,50,60\n',
        "110\t1220.5\t130\n40\t50\t60\n",
        "# heights\n 1.1e2  1220.5 130\n40 50 60\n",
        "Survey of 2024,,,\n,,,\n110,1220.5,130,\n40,50,60,\n,,,\n",
        "V1,V2,V3\n110,1220.5,130\n40,50,60\n",
        ",0,1,2\n0,110,1220.5,130\n1,40,50,60\n",
        '"","V1","V2","V3"\n"1",110,1220.5,130\n"2",40,50,60\n',
        "Höhe\n110,1220.5,130\n40,50,60\n".encode("cp1252"),
    ],
)
def test_a_csv_grid_as_people_save_it(load, text):
    terrain = load("grid.csv", text)
    assert (terrain.elevation_m.tolist(), terrain.cell_m) == (SOUTH_FIRST, 100)
    assert terrain.warnings == ()


def test_cell_is_the_width_of_a_csv_value_unless_size_is_given(load):
    assert load("grid.csv", "1,2\n3,4", cell_m=30).width_km == 0.06
    assert load("grid.csv", "1,2\n3,4", cell_m=30, size_km=(3, 1.5)).elevation_m.shape == (50, 100)


def test_an_even_ramp_is_not_taken_for_numbering(load):
    assert load("grid.csv", "0,1,2\n3,4,5\n6,7,8").elevation_m.shape == (3, 3)


def test_an_edge_of_unknown_heights_is_kept_but_a_blank_margin_is_not(load):
    assert load("grid.csv", ",NaN,7,\n,NaN,7,\n").elevation_m.tolist() == [[7, 7], [7, 7]]


def test_blank_cells_are_holes(load):
    terrain = load("grid.csv", "7,,7\nNaN,7,n/a\n")
    assert (terrain.elevation_m == 7).all()
    assert "3 of the 6 cells" in terrain.warnings[0]


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "110 1220.5 130\n40 50 60\n",
        HEADER.upper().replace(" ", "\t") + "NODATA_value -1\r\n110 1220,5\r\n130 40 50 60",
        HEADER.replace("corner", "center") + "110 1220.5 130 40 50 60\n",
    ],
)
def test_an_ascii_grid_as_programs_write_it(load, text):
    assert load("grid.asc", text).elevation_m.tolist() == SOUTH_FIRST


def test_an_ascii_grid_in_degrees_needs_a_coordinate_system(load, tmp_path):
    with pytest.raises(GemsError, match="crs: EPSG:4326"):
        load("grid.asc", DEGREES)
    for crs in ("EPSG:4326", "epsg:4326", "4326", "WGS 84", "+proj=longlat +datum=WGS84"):
        terrain = load("grid.asc", DEGREES, crs=crs)
        assert (terrain.width_km, terrain.height_km) == pytest.approx((1.7, 2.2))
    (tmp_path / "grid.prj").write_text(CRS.from_epsg(4326).to_wkt(version="WKT1_ESRI"))
    assert load("grid.asc", DEGREES).to_km(60.01, 15.015) == pytest.approx((0.85, 1.1), abs=0.001)
    centred = load("grid.asc", DEGREES.replace("corner", "center"))
    assert centred.to_km(60.005, 15.01) == pytest.approx((0.85, 1.1), abs=0.001)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "", "no heights"),
        ("a.csv", "1,2,3\n4,5\n", "line 2: this row has 2 cells"),
        ("a.csv", "1,2\n,\n4,5\n", "line 2: this row is empty"),
        ("a.csv", "1,2\n\n4,5O\n", "line 3: '5O' is not a plain number"),
        ("a.csv", "1,200;300\n400;500\n", "thousands or decimals"),
        ("a.csv", "1.200;300\n400;500\n", "thousands or decimals"),
        ("a.csv", "x,y,z\n0,0,100\n0,1,120\n", "list of x, y and height"),
        ("a.csv", "0,1,2\n300,310,320\n305,311,330\n", "first row looks like numbering"),
        ("a.csv", "Heights in feet\n100,200\n", "elevation_unit"),
        ("a.csv", "1,2\n3,4".encode("utf-16"), "UTF-8"),
        pytest.param("a.csv", "1," * 200_000, "limit", id="wide"),
        pytest.param("a.csv", "1," * 3_000_000, "limit", id="long line"),
        ("a.csv", "-5,2", "datum: -5"),
        ("a.asc", HEADER + "1 2 3\n4 5\n", "holds 5"),
        ("a.asc", HEADER + "1 2 3\n4 five 6\n", "line 7: 'five'"),
        ("a.asc", HEADER.replace("cellsize 100\n", "1 2 3 4 5 6"), "no cellsize"),
        ("a.asc", HEADER.replace("ncols 3", "ncols 3000000000"), "limit"),
    ],
)
def test_a_doubtful_grid_is_refused_with_the_cause(load, name, text, cause):
    with pytest.raises(GemsError, match=f"{name}.*{cause}"):
        load(name, text)
