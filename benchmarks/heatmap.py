"""The exact heatmap beside two viewsheds, which say only whether each cell is in plain sight.

The ground is Matplotlib's real Jacksboro grid, 344 x 403 posts about 80 m apart. The 150 grid is
its corner; larger ones continue it by mirroring, which keeps its slopes and leaves no seams. The
antenna stands in the middle, or on the highest cell of the middle half, which sees farthest and
so takes us longest. Times are by the wall clock, as both we and GDAL use several threads.
"""

import ctypes
import importlib.util
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np
import rasterio._base
from matplotlib.cbook import get_sample_data
from rasterio.transform import Affine

from benchmarks.measuring import Result, best_s
from gems_des.physics.heatmap import survival_map
from gems_des.terrain.grid import Terrain

MAST_M = 5.0

type Viewshed = Callable[[int, int], object]
"""Of a column and a row."""


def measure() -> Iterator[Result]:
    real_m = get_sample_data("jacksboro_fault_dem.npz")["elevation"]
    for side in (150, 400, 1201):
        yield from compare(Terrain(np.pad(real_m, (0, side), "symmetric")[:side, :side], 80))


def compare(terrain: Terrain) -> Iterator[Result]:
    ground_m = terrain.elevation_m
    side, rim = len(ground_m), len(ground_m) // 4
    inner_m = ground_m[rim:-rim, rim:-rim]
    top_row, top_column = divmod(int(inner_m.argmax()), inner_m.shape[1])
    sites = {"middle": (side // 2, side // 2), "summit": (rim + top_column, rim + top_row)}
    with _gdal(terrain) as gdal:
        peers = [
            ("xarray-spatial viewshed", _xarray_spatial(terrain), 20, 2),
            ("GDAL approximate viewshed", gdal, 1 / 5, 15),
        ]
        for site, (column, row) in sites.items():
            antenna = (column, row, ground_m[row, column] + MAST_M)
            ours = partial(survival_map, ground_m, terrain.cell_m, terrain.peak_m, *antenna, MAST_M)
            for name, peer, target, repeats in peers:
                works = [ours] * 3 + ([partial(peer, column, row)] if peer else [])
                times_ms = [1000 * taken_s for taken_s in best_s(*works, repeats=repeats)]
                work = f"Heatmap, {side} x {side}, from the {site}"
                theirs_ms = times_ms[3] if peer else None
                yield Result(work, min(times_ms[:3]), "ms", name, theirs_ms, target)


def _xarray_spatial(terrain: Terrain) -> Viewshed | None:
    if not importlib.util.find_spec("xrspatial"):
        return None
    import xarray
    from xrspatial import viewshed

    axis_m = np.arange(len(terrain.elevation_m)) * terrain.cell_m
    ground = xarray.DataArray(terrain.elevation_m.copy(), {"y": axis_m, "x": axis_m}, ("y", "x"))
    return lambda column, row: viewshed(ground, axis_m[column], axis_m[row], MAST_M, MAST_M)


@contextmanager
def _gdal(terrain: Terrain) -> Iterator[Viewshed | None]:
    """From the GDAL that rasterio has loaded, memory to memory, with no curvature."""
    gdal = ctypes.CDLL(rasterio._base.__file__)
    if not hasattr(gdal, "GDALViewshedGenerate"):
        yield None
        return
    pointer, text, real, whole = ctypes.c_void_p, ctypes.c_char_p, ctypes.c_double, ctypes.c_int
    gdal.GDALOpen.restype = gdal.GDALGetRasterBand.restype = pointer
    generate = gdal.GDALViewshedGenerate
    generate.restype = pointer
    generate.argtypes = [pointer, text, text, pointer, *[real] * 9, whole, real]
    generate.argtypes += [pointer, pointer, whole, pointer]
    ground_m, cell_m, side = terrain.elevation_m, terrain.cell_m, len(terrain.elevation_m)
    placement = "/".join(map(str, Affine(cell_m, 0, 0, 0, -cell_m, 0).to_gdal()))
    layout = f"PIXELS={side},LINES={side},DATATYPE=Float64,GEOTRANSFORM={placement}"
    with rasterio.Env(GDAL_MEM_ENABLE_OPEN=True):
        source = pointer(
            gdal.GDALOpen(f"MEM:::DATAPOINTER={ground_m.ctypes.data},{layout}".encode(), 0)
        )
    band = gdal.GDALGetRasterBand(source, 1)

    def viewshed(column: int, row: int) -> None:
        antennas = ((column + 0.5) * cell_m, -(row + 0.5) * cell_m, MAST_M, MAST_M)
        seen, hidden, out_of_range, no_data, curvature = 255, 0, 0, -1, 0
        edge_mode, any_distance, yes_or_no = 2, 0, 1
        rules = (seen, hidden, out_of_range, no_data, curvature, edge_mode, any_distance)
        result = generate(band, b"MEM", b"", None, *antennas, *rules, None, None, yes_or_no, None)
        if not result:
            raise RuntimeError("GDAL made no viewshed")
        gdal.GDALClose(pointer(result))

    try:
        yield viewshed
    finally:
        gdal.GDALClose(source)
