"""A file's heights on a map's cells."""

from collections.abc import Callable
from functools import partial

import numpy as np
from rasterio.transform import Affine
from rasterio.warp import Resampling, reproject

from gems_des.errors import GemsError
from gems_des.physics.compiled import Floats
from gems_des.terrain.grid import local_crs
from gems_des.terrain.holes import fill, shrink
from gems_des.terrain.placing import Frame
from gems_des.terrain.projection import offline

MAX_CELLS_READ = 500_000_000

_STRIP_CELLS = 4_000_000
_PLANE = local_crs(0, 0)
"""GDAL wants a coordinate system, and any will do when both sides have the same."""


def resample(
    read_m: Callable[[slice, slice], Floats], file: Frame, area: Frame
) -> tuple[Floats, int, int]:
    """Heights north first, NaN beyond the file; the holes filled; and the cells read."""
    rows, columns = _window(file, area)
    down, across = _block(file, area)
    strip_rows = max(1, _STRIP_CELLS // ((columns.stop - columns.start) * down)) * down
    strips, holes, cells = [], 0, 0
    for top in range(rows.start, rows.stop, strip_rows):
        strip = read_m(slice(top, min(top + strip_rows, rows.stop)), columns)
        holes += int(np.isnan(strip).sum())
        cells += strip.size
        strips.append(shrink(strip, down, across))
    if holes == cells:
        raise GemsError("it has no heights in this area; check `center`, or use another file")
    known_m = fill(np.concatenate(strips))
    del strips
    transform = file.transform @ Affine(across, 0, columns.start, 0, down, rows.start)
    if not file.crs and known_m.shape == area.shape and transform.almost_equals(area.transform):
        return known_m, holes, cells
    heights_m = np.empty(area.shape)
    warp = partial(
        reproject,
        known_m,
        heights_m,
        src_transform=transform,
        src_crs=file.crs or _PLANE,
        dst_transform=area.transform,
        dst_crs=area.crs or _PLANE,
        dst_nodata=np.nan,
        resampling=Resampling.bilinear,
        tolerance=0.001,
        # GDAL would otherwise blur by an amount that depends on the map's size, and lower crests.
        XSCALE=1,
        YSCALE=1,
    )
    offline(warp)
    return heights_m.round(3, out=heights_m), holes, cells


def _window(file: Frame, area: Frame) -> tuple[slice, slice]:
    """The file's rows and columns under the map, and one more all round."""
    pixels = file.pixels(np.c_[area.outline(), area.middle()], area.crs)[::-1]
    if np.isnan(pixels).any():
        raise GemsError("the map reaches beyond its coordinate system; use a smaller `size`")
    top, left = np.clip(np.floor(pixels.min(axis=1)) - 1, 0, file.shape).astype(int).tolist()
    bottom, right = np.clip(np.ceil(pixels.max(axis=1)) + 1, 0, file.shape).astype(int).tolist()
    if not 0 < (cells := (bottom - top) * (right - left)) <= MAX_CELLS_READ:
        raise GemsError(
            f"the map covers {cells:,} of its cells, and must cover 1 to {MAX_CELLS_READ:,}; "
            "choose a part of the file with `center` and `size`"
        )
    return slice(top, bottom), slice(left, right)


def _block(file: Frame, area: Frame) -> tuple[int, int]:
    """How many of the file's rows and columns fit in one of the map's cells."""
    cell_m = area.transform.a
    points = area.middle() + np.array([[0, cell_m, 0], [0, 0, cell_m]])
    pixels = file.pixels(points, area.crs)[::-1]
    spans = np.hypot(*(pixels[:, 1:] - pixels[:, :1]).T)
    down, across = np.clip(spans + 1e-6, 1, file.shape).astype(int).tolist()
    return down, across
