"""Coordinate systems: reading them safely, and moving points between them."""

import os
import re

import numpy as np
from numpy.typing import ArrayLike
from rasterio._err import CPLE_BaseError
from rasterio.crs import CRS
from rasterio.errors import CRSError
from rasterio.warp import transform

from gems_des.errors import GemsError
from gems_des.physics.compiled import Floats

# Conda turns this on, and PROJ then downloads datum grids. rasterio has no other switch for it.
os.environ["PROJ_NETWORK"] = "OFF"

WGS84 = "EPSG:4326"

_CODE = re.compile(r"(?:\+init=)?(?:(EPSG|ESRI)[: ]*)?([0-9]{4,6})", re.IGNORECASE)
_NAMES_A_FILE = re.compile(
    r'PARAMETERFILE|grids"|(?:grids|file|init|model)\s*=(?!@null(?![^\s"]))', re.IGNORECASE
)


def parse_crs(text: str) -> CRS:
    """An EPSG code, a PROJ string or WKT. GDAL's own parser would also open paths and URLs."""
    text = text.strip()
    way_out = "give `crs` as a code, such as EPSG:4326 for degrees of longitude and latitude"
    try:
        if re.fullmatch(r"WGS[ -]?84", text, re.IGNORECASE):
            return CRS.from_epsg(4326)
        if code := _CODE.fullmatch(text):
            return CRS.from_authority((code[1] or "EPSG").upper(), code[2])
        if _NAMES_A_FILE.search(text):
            raise GemsError(f"the coordinate system refers to another file; {way_out}")
        return CRS.from_proj4(text) if text.startswith("+") else CRS.from_wkt(text)
    except (CRSError, UnicodeError) as error:
        raise GemsError(f"{text[:40]!r} is not a known coordinate system; {way_out}") from error


def convert(source: CRS | str, target: CRS | str, x: ArrayLike, y: ArrayLike) -> Floats:
    """The x and the y of points in another system, or NaN where it does not reach them."""
    x, y = np.atleast_1d(x, y)
    try:
        points = np.array(transform(source, target, x, y))
    except CPLE_BaseError, CRSError:
        return np.full((2, len(x)), np.nan)
    return np.where(np.isfinite(points), points, np.nan)
