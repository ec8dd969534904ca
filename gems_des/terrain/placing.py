"""Where a map's square cells lie on a file's grid."""

from dataclasses import dataclass

import numpy as np
from rasterio.crs import CRS
from rasterio.transform import Affine

from gems_des.errors import GemsError
from gems_des.physics.compiled import Floats
from gems_des.terrain.grid import LAT_LON_ADVICE, STANDARD_SIZE_KM, local_crs, shape_of
from gems_des.terrain.projection import WGS84, convert

MAX_SIDE_KM = 1000
"""Of a georeferenced map. At its east and west edges the projection then stretches by 0.3%."""


@dataclass(frozen=True)
class Frame:
    """A grid of cells in some coordinates. With no `crs` they are metres on a plane."""

    shape: tuple[int, int]
    transform: Affine
    crs: CRS | str | None

    def at(self, across: Floats, down: Floats) -> Floats:
        """The coordinates of points given as shares of the width and the height."""
        return np.array(self.transform @ (across * self.shape[1], down * self.shape[0]))

    def outline(self) -> Floats:
        along = np.linspace(0, 1, 33)
        near, far = np.zeros_like(along), np.ones_like(along)
        return self.at(np.r_[along, along, near, far], np.r_[near, far, along, along])

    def middle(self) -> Floats:
        return self.at(np.array([0.5]), np.array([0.5]))

    def pixels(self, points: Floats, crs: CRS | str | None) -> Floats:
        """The columns and rows here of points in `crs`."""
        x, y = convert(crs, self.crs, *points) if crs and self.crs else points
        if isinstance(self.crs, CRS) and self.crs.is_geographic:
            # A file's longitudes may run past 180.
            x = x - 360 * np.round((x - self.middle()[0]) / 360)
        return np.array(~self.transform @ (x, y))


def place(
    file: Frame,
    center: tuple[float, float] | None,
    size_km: tuple[float, float] | None,
    cell_m: float,
) -> Frame:
    """The map's frame: `size_km` about `center` or the file's middle, or else the whole file."""
    crs = None
    if file.crs:
        crs = local_crs(*_checked_center(file, center))
    elif center:
        raise GemsError("`center` needs a file with a coordinate system; set `crs`, or remove it")
    if size_km or center:
        x_m, y_m = (0.0, 0.0) if crs else file.middle()[:, 0]
        rows, columns = shape_of(size_km or STANDARD_SIZE_KM, cell_m)
        _check_span(np.array([columns, rows]) * cell_m, crs)
    else:
        outline = convert(file.crs, crs, *file.outline()) if crs else file.outline()
        x_m, y_m = (outline.min(axis=1) + outline.max(axis=1)) / 2
        span_m = np.ptp(outline, axis=1)
        _check_span(span_m, crs)
        width_km, height_km = np.maximum(span_m - cell_m / 2, span_m / 2) / 1000
        rows, columns = shape_of((width_km, height_km), cell_m)
    west_m, north_m = x_m - columns * cell_m / 2, y_m + rows * cell_m / 2
    return Frame((rows, columns), Affine(cell_m, 0, west_m, 0, -cell_m, north_m), crs)


def _checked_center(file: Frame, center: tuple[float, float] | None) -> tuple[float, float]:
    lon, lat = convert(file.crs, WGS84, *file.middle())[:, 0]
    if not abs(lat) <= 90 or not abs(lon) <= 360:
        raise GemsError(
            "its coordinates are not a place on Earth in its coordinate system; "
            "set `crs` to the one that it was made in"
        )
    if center is None:
        return lat, lon
    column, row = file.pixels(np.array([[center[1]], [center[0]]]), WGS84)[:, 0]
    if not (0 <= row <= file.shape[0] and 0 <= column <= file.shape[1] and abs(center[1]) <= 360):
        lons, lats = convert(file.crs, WGS84, *file.outline())
        raise GemsError(
            f"`center` at lat {center[0]:g}, lon {center[1]:g} is outside the file, which spans "
            f"lat {lats.min():.3f} to {lats.max():.3f} and lon {lons.min():.3f} to "
            f"{lons.max():.3f}; {LAT_LON_ADVICE}"
        )
    return center


def _check_span(span_m: Floats, crs: str | None) -> None:
    if crs and not span_m.max() <= MAX_SIDE_KM * 1000:
        raise GemsError(
            f"the map would be past the limit of {MAX_SIDE_KM:,} km a side; "
            "choose a part of the file with `center` and `size`"
        )
