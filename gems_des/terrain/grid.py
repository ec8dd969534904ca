"""The ground: a grid of flat square cells, and where positions fall on it."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gems_des.errors import GemsError
from gems_des.physics.compiled import Flags, Floats

MAX_CELLS = 25_000_000
MAX_SIDE_CELLS = 100_000
MAX_HEIGHT_M = 100_000
STANDARD_SIZE_KM = (15.0, 15.0)
STANDARD_CELL_M = 100.0
LAT_LON_ADVICE = "check their order, and that south and west are negative"

_SLACK_CELLS = 1e-9  # 0.3 km is on a boundary as typed, whatever 0.3 / 0.1 gives.
_LOCAL_CRS = "+proj=tmerc +lat_0={} +lon_0={} +datum=WGS84 +units=m"
_LOCAL_CRS_PATTERN = re.escape(_LOCAL_CRS).replace(r"\{\}", r"-?[0-9]{1,3}(?:\.[0-9]{1,20})?")


@dataclass(frozen=True, eq=False)
class Terrain:
    """Elevations by `[row, column]`, row 0 the southernmost. The other fields are JSON data."""

    elevation_m: Floats
    cell_m: float
    sea_level_m: float = 100.0
    datum_m: float = 0.0
    crs: str | None = None
    """A projection from `local_crs`, if the terrain is georeferenced."""
    origin_m: tuple[float, float] = (0.0, 0.0)
    """The south-west corner in `crs`."""
    warnings: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        given = np.asarray(self.elevation_m)
        if given.ndim != 2 or given.size == 0 or given.dtype.kind not in "fiu":
            raise GemsError("terrain must be a grid of numbers with at least one row and column")
        check_shape(*given.shape)
        # A view, so that the caller's own array stays writable.
        elevation_m = np.ascontiguousarray(given, dtype=np.float64).view()
        elevation_m.flags.writeable = False
        # One type for each field, or kernels would compile again for another.
        vars(self).update(
            elevation_m=elevation_m,
            cell_m=_positive("cell", self.cell_m),
            sea_level_m=float(self.sea_level_m),
            datum_m=float(self.datum_m),
            origin_m=tuple(map(float, self.origin_m)),
            warnings=tuple(self.warnings),
        )
        self._check_place()
        self._check_heights()

    def _check_place(self) -> None:
        # PROJ strings can name files and URLs, and this one may come from a mailed replay.
        if self.crs is not None and not re.fullmatch(_LOCAL_CRS_PATTERN, self.crs):
            raise GemsError(f"a terrain's crs must read '{_LOCAL_CRS.format('LAT', 'LON')}'")
        if len(self.origin_m) != 2 or not all(map(math.isfinite, self.origin_m)):
            raise GemsError("a terrain's origin must be two finite numbers")

    def _check_heights(self) -> None:
        lowest_m = float(self.elevation_m.min())
        for height_m in (lowest_m, self.peak_m, self.datum_m, self.sea_level_m):
            if not abs(height_m) <= MAX_HEIGHT_M:
                raise GemsError(
                    f"the terrain has a height of {height_m:g} m; "
                    f"heights must be finite and within {MAX_HEIGHT_M:,} m of 0"
                )
        if lowest_m < self.datum_m:
            raise GemsError(
                f"the lowest cell, at {lowest_m:g} m, is below the datum of {self.datum_m:g} m "
                f"that antenna heights count from; set `datum: {math.floor(lowest_m)}` or lower"
            )

    @property
    def width_km(self) -> float:
        return int(self.elevation_m.shape[1]) * self.cell_m / 1000

    @property
    def height_km(self) -> float:
        return int(self.elevation_m.shape[0]) * self.cell_m / 1000

    @cached_property
    def peak_m(self) -> float:
        return float(self.elevation_m.max())

    @property
    def water(self) -> Flags:
        """The cells drawn as water. Real elevation data has the sea's surface, not its bed."""
        if self.crs is None:
            return self.elevation_m < self.sea_level_m
        return self.elevation_m <= self.sea_level_m

    def contains(self, x_km: float, y_km: float) -> bool:
        """Whether a position is on the map, edges included."""
        rows, columns = self.elevation_m.shape
        cells_per_km = 1000 / self.cell_m
        return bool(
            -_SLACK_CELLS <= x_km * cells_per_km <= columns + _SLACK_CELLS
            and -_SLACK_CELLS <= y_km * cells_per_km <= rows + _SLACK_CELLS
        )

    def cell_of(self, x_km: float, y_km: float) -> tuple[int, int]:
        """The column and row of a position. A boundary belongs to the cell east or north of it."""
        if not self.contains(x_km, y_km):
            raise GemsError(
                f"[{x_km:g}, {y_km:g}] is outside the map, which reaches "
                f"{self.width_km:g} km east and {self.height_km:g} km north of [0, 0]"
            )
        rows, columns = self.elevation_m.shape
        cells_per_km = 1000 / self.cell_m
        column = int(x_km * cells_per_km + _SLACK_CELLS)
        row = int(y_km * cells_per_km + _SLACK_CELLS)
        return (column if column < columns else columns - 1, row if row < rows else rows - 1)

    def position_km(self, lat: float, lon: float) -> tuple[float, float]:
        """As `to_km`, for a place that must be on the map."""
        from gems_des.terrain.projection import WGS84, convert

        if self.contains(*(found := self.to_km(lat, lon))):
            return found
        corners_m = np.add(self.origin_m, [(0, 0), (self.width_km * 1000, self.height_km * 1000)])
        (west, east), (south, north) = convert(self.crs, WGS84, *corners_m.T)
        raise GemsError(
            f"lat {lat:g}, lon {lon:g} is off the map, which runs from lat {south:.3f}, lon "
            f"{west:.3f} to lat {north:.3f}, lon {east:.3f}; {LAT_LON_ADVICE}"
        )

    def to_km(self, lat: float, lon: float) -> tuple[float, float]:
        """The position of a WGS 84 latitude and longitude, which may be off the map."""
        if self.crs is None:
            raise GemsError(
                "lat and lon need a terrain file with a coordinate system; "
                "give the position as [x, y] in km from the south-west corner"
            )
        from gems_des.terrain.projection import WGS84, convert  # rasterio is slow to import.

        x_m, y_m = map(float, convert(WGS84, self.crs, lon, lat).flat)
        if math.isnan(x_m + y_m):
            raise GemsError(f"lat {lat:g}, lon {lon:g} is nowhere near the map; {LAT_LON_ADVICE}")
        return (x_m - self.origin_m[0]) / 1000, (y_m - self.origin_m[1]) / 1000


def local_crs(lat: float, lon: float) -> str:
    """The projection about a point in which north is up and metres are ground metres."""
    return _LOCAL_CRS.format(f"{lat:.8f}", f"{lon:.8f}")


def fits(rows: float, columns: float) -> bool:
    """Whether a grid is within the limits."""
    return rows * columns <= MAX_CELLS and max(rows, columns) <= MAX_SIDE_CELLS


def check_shape(rows: float, columns: float) -> None:
    """Refuse a map that is past the limits."""
    if not fits(rows, columns):
        raise GemsError(
            f"a map of {columns:,.10g} x {rows:,.10g} cells is past the limit of {MAX_CELLS:,} "
            f"cells and {MAX_SIDE_CELLS:,} a side; use a smaller `size` or a larger `cell`"
        )


def shape_of(size_km: tuple[float, float], cell_m: float) -> tuple[int, int]:
    """The fewest rows and columns that cover a width and a height."""
    cell_m = _positive("cell", cell_m)
    columns, rows = (
        max(1.0, float(np.ceil(_positive("size", side_km) * 1000 / cell_m - _SLACK_CELLS)))
        for side_km in size_km
    )
    check_shape(rows, columns)
    return int(rows), int(columns)


def flat(
    elevation_m: float,
    size_km: tuple[float, float] = STANDARD_SIZE_KM,
    cell_m: float = STANDARD_CELL_M,
    *,
    datum_m: float = 0.0,
) -> Terrain:
    """Level ground."""
    level = np.full(shape_of(size_km, cell_m), elevation_m, dtype=np.float64)
    return Terrain(level, cell_m, datum_m=datum_m)


def from_rows(
    rows_north_first: Sequence[Sequence[float]],
    cell_m: float = STANDARD_CELL_M,
    *,
    datum_m: float = 0.0,
) -> Terrain:
    """Ground given cell by cell, laid out as on a map."""
    if len(rows_north_first) == 0 or len(rows_north_first[0]) == 0:
        raise GemsError("the terrain has no cells; give rows of heights, such as [[0, 110, 0]]")
    columns = len(rows_north_first[0])
    check_shape(len(rows_north_first), columns)
    for number, row in enumerate(rows_north_first, start=1):
        if len(row) != columns:
            raise GemsError(
                f"row {number} has {len(row)} heights but row 1 has {columns}; "
                "make every row the same length"
            )
    return Terrain(np.array(rows_north_first, dtype=np.float64)[::-1], cell_m, datum_m=datum_m)


def _positive(name: str, length: float) -> float:
    if not 0 < length < math.inf:
        raise GemsError(f"the terrain's `{name}` must be finite and above 0, not {length:g}")
    return float(length)
