"""Files that were mailed or damaged: no network, and no error but our own."""

import io
import os
import subprocess
import sys
import threading
import zipfile
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from rasterio.transform import Affine

from gems_des.errors import GemsError
from gems_des.terrain.reader import read

GROUND = np.arange(400, dtype=np.uint16).reshape(20, 20)
VIRTUAL = """<VRTDataset rasterXSize="20" rasterYSize="20">
<Metadata><MDI key="INTERNAL_MASK_FLAGS_1">2</MDI></Metadata>
<VRTRasterBand dataType="Byte" band="1"><SimpleSource>
<SourceFilename>/vsicurl/{}/a.tif</SourceFilename></SimpleSource></VRTRasterBand></VRTDataset>"""
READ_EACH = """
import sys, pathlib, rasterio.warp
rasterio.warp.transform("EPSG:4326", "EPSG:3857", [0], [0])  # PROJ has read its settings.
from gems_des.errors import GemsError
from gems_des.terrain.reader import read
for path, crs in zip(sys.argv[1::2], sys.argv[2::2]):
    try:
        read(pathlib.Path(path), crs=crs or None, cell_m=500)
        print("read")
    except GemsError:
        print("refused")
"""


@pytest.fixture
def server():
    """The address of a server on this machine, and the requests that reach it."""
    requests = []

    class Recorder(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

        do_HEAD = do_GET

    with HTTPServer(("127.0.0.1", 0), Recorder) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{http.server_port}", requests
        http.shutdown()


def test_nothing_reaches_the_network(tmp_path, write, server):
    url, requests = server
    refused = [(f"{url}/a.tif", ""), (f"/vsicurl/{url}/a.tif", "")]
    for suffix in ("vrt", "tif", "png", "dt1", "asc", "hgt", "zip"):
        (tmp_path / f"virtual.{suffix}").write_text(VIRTUAL.format(url))
        refused.append((tmp_path / f"virtual.{suffix}", ""))

    def remote_overview(image):
        image.update_tags(ns="OVERVIEWS", OVERVIEW_FILE=f"/vsicurl/{url}/a.ovr")

    path = write(GROUND, change=remote_overview)
    for side_car in ("ovr", "msk"):
        Path(f"{path}.{side_car}").write_text(VIRTUAL.format(url))
    grids = f"+proj=utm +zone=19 +ellps=clrk66 +nadgrids={url}/grid.tif"
    refused += [(path, url), (path, f"/vsicurl/{url}/a.prj"), (path, grids)]
    # The best shift from NAD27 is a grid that PROJ would download.
    accepted = [(path, ""), (path, "EPSG:26719")]
    arguments = [str(word) for case in refused + accepted for word in case]
    online = {"PROJ_NETWORK": "ON", "PROJ_NETWORK_ENDPOINT": url, "no_proxy": "127.0.0.1"}
    online["PROJ_USER_WRITABLE_DIRECTORY"] = str(tmp_path)
    command = [sys.executable, "-c", READ_EACH, *arguments]
    output = subprocess.check_output(command, env=os.environ | online, text=True, timeout=60)
    assert output.split() == ["refused"] * len(refused) + ["read"] * len(accepted)
    assert requests == []


def test_a_crs_is_never_read_from_a_path(tmp_path, write):
    (tmp_path / "system.txt").write_text("EPSG:32619")
    for crs in (str(tmp_path / "system.txt"), f"+init={tmp_path}/system.txt:a"):
        with pytest.raises(GemsError, match="coordinate system"):
            read(write(GROUND), crs=crs)


def zipped(**members):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, size in members.items():
            archive.writestr(f"{name}.hgt", bytes(size))
    return content.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("N44W072.hgt", bytes(5000), "not the size of a whole SRTM tile"),
        ("hills.hgt", bytes(2 * 1201**2), "name it after its south-west corner"),
        ("a.zip", zipped(N44W072=30_000_000), "not the size of a whole SRTM tile"),
        ("a.zip", zipped(N44W072=1, N44W073=1), "2 .hgt tiles"),
        ("a.zip", zipped(N44W072=1)[:-9], "damaged"),
        ("a.jpg", b"", "read only from"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_file_is_named(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(GemsError, match=f"{name}: .*{cause}"):
        read(tmp_path / name)


@pytest.mark.parametrize("name", ["cut.tif", "cut.png"])
def test_a_file_cut_short_is_refused(write, name):
    path = write(np.random.default_rng(1).integers(0, 255, (80, 80), np.uint8), name)
    path.write_bytes(path.read_bytes()[:-2000])
    with pytest.raises(GemsError, match="not a whole"):
        read(path, size_km=(8, 8), height_range_m=(0, 500))


def test_a_geotiff_with_a_damaged_coordinate_system_does_not_pass_for_whole(write):
    path = write(GROUND)
    whole = path.read_bytes()
    keys = whole.index(np.array([1024, 0, 1, 1], "<u2").tobytes())
    for index in range(keys + 2, keys + 56, 8):
        path.write_bytes(whole[:index] + b"\7" + whole[index + 1 :])
        with suppress(GemsError):
            terrain = read(path)
            assert terrain.crs or "no readable coordinate system" in terrain.warnings[0]


@settings(
    deadline=None,
    derandomize=True,
    max_examples=100,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@pytest.mark.parametrize("suffix", ["tif", "png", "zip", "asc", "csv"])
@given(
    st.lists(
        st.tuples(st.integers(0, 9999), st.sampled_from(b'\0\1\x7f\xff\n ,;".-e19n')), max_size=4
    )
)
def test_a_damaged_file_gives_a_map_or_our_error(tmp_path, write, suffix, damage):
    original = tmp_path / f"original.{suffix}"
    if not original.exists():
        write(GROUND[:4, :4], "original.tif")
        write(GROUND[:4, :4], "original.png", crs=None, transform=Affine.identity())
        (tmp_path / "original.zip").write_bytes(zipped(N44W072=2 * 1201**2))
        (tmp_path / "original.csv").write_text("a,b,c\n10,20.5,30\n40,50,60\n")
        header = "ncols 2\nnrows 2\nxllcorner 5000\nyllcorner 7000\ncellsize 100\n"
        (tmp_path / "original.asc").write_text(header + "10 20.5\n30 40\n")
    content = bytearray(original.read_bytes())
    for index, byte in damage:
        content[index % len(content)] = byte
    (path := tmp_path / f"damaged.{suffix}").write_bytes(content)
    options = {"png": {"cell_m": 100, "height_range_m": (0, 9)}, "zip": {"size_km": (1, 1)}}
    with suppress(GemsError):
        assert np.isfinite(read(path, **options.get(suffix, {})).elevation_m).all()
