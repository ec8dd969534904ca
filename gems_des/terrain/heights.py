"""What a file's values mean in metres."""

import re
from collections.abc import Callable
from typing import Literal

import numpy as np
from rasterio.crs import CRS

from gems_des.errors import GemsError
from gems_des.physics.compiled import Floats
from gems_des.terrain.raster import Raster
from gems_des.terrain.summits import Region

type ElevationUnit = Literal["m", "ft"]

_FEET = re.compile(r"(?<![a-z])(?:f(?:ee|oo)?t|ftus|usft)(?![a-z])", re.IGNORECASE)
_METRES_BY_UNIT = {
    r"m|met(?:er|re)s?": 1.0,
    r"dm|decimet(?:er|re)s?": 0.1,
    r"cm|centimet(?:er|re)s?": 0.01,
    rf".*{_FEET.pattern}.*": 0.3048,
}
_NO_DATA = (-999_999, -99_999, -32_768, -32_767, -9999, 32_767, 65_535)
"""What programs write for a missing height, often without declaring it."""
_ASK = "set `elevation_unit` to ft or m, whichever its heights are in"


def in_metres(
    raster: Raster,
    name: str,
    crs: CRS | None,
    region: Region,
    unit: ElevationUnit | None,
    height_range_m: tuple[float, float] | None,
) -> Callable[[slice, slice], Floats]:
    """`raster.read`, giving metres. Refuses to guess where there are signs of feet."""
    if height_range_m:
        return _from_greys(raster, unit, *height_range_m)
    declared = _metres_in(unit or raster.unit or "") or _vertical_metres(crs)
    if not declared:
        _refuse_signs_of_feet(raster, name, crs)

    def read_m(rows: slice, columns: slice) -> Floats:
        values = raster.read(rows, columns)
        missing = np.isin(values, _NO_DATA) | ~(np.abs(values) < 1e30)
        heights_m = np.where(missing, np.nan, values * (declared or 1))
        if not declared and (heights_m > region.ceiling_m).any():
            raise GemsError(
                f"its heights reach {np.nanmax(heights_m):g}, which in metres is above any "
                f"mountain {region.name}; {_ASK}, or `height_range` if it is a heightmap"
            )
        return heights_m

    return read_m


def _from_greys(
    raster: Raster, unit: ElevationUnit | None, black_m: float, white_m: float
) -> Callable[[slice, slice], Floats]:
    if not (white := raster.white):
        raise GemsError("it holds heights, not shades of grey; remove `height_range`")
    if unit == "ft":
        raise GemsError("`height_range` is in metres; convert it, and remove `elevation_unit`")
    if not -np.inf < black_m < white_m < np.inf:
        raise GemsError("`height_range` must give the height of black, then a greater one of white")
    return lambda *part: black_m + raster.read(*part) * (white_m - black_m) / white


def _metres_in(unit: str) -> float | None:
    known = _METRES_BY_UNIT.items()
    return next((m for names, m in known if re.fullmatch(names, unit.strip(), re.IGNORECASE)), None)


def _vertical_metres(crs: CRS | None) -> float | None:
    """The unit of a coordinate system's vertical part, if it has one."""
    wkt = crs.to_wkt(version="WKT2_2019") if crs else ""
    unit = re.search(r'VERTCRS\[.*?LENGTHUNIT\["([^"]*)"', wkt)
    return _metres_in(unit[1]) if unit else None


def _refuse_signs_of_feet(raster: Raster, name: str, crs: CRS | None) -> None:
    signs = {
        "name": name,
        "description": raster.remarks,
        "coordinate system": crs.linear_units if crs else "",
    }
    for where, text in signs.items():
        if _FEET.search(text):
            raise GemsError(f"it declares no unit of height, and its {where} suggests feet; {_ASK}")
