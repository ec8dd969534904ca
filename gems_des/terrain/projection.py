"""Coordinate systems: reading them safely, and moving points between them."""

import os
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from rasterio._err import CPLE_BaseError
from rasterio.crs import CRS
from rasterio.errors import CRSError
from rasterio.warp import transform

from gems_des.errors import GemsError
from gems_des.physics.compiled import Floats

WGS84 = "EPSG:4326"

_CODE = re.compile(r"(?:\+init=)?(?:(EPSG|ESRI)[: ]*)?([0-9]{4,6})", re.IGNORECASE)
_NAMES_A_FILE = re.compile(
    r'PARAMETERFILE|grids"|(?:grids|file|init|model)\s*=(?!@null(?![^\s"]))', re.IGNORECASE
)


def offline[T](work: Callable[[], T]) -> T:
    """Do work in which PROJ might download a datum grid, as Conda has it do, where it cannot."""
    return _offline_thread(os.getpid()).submit(work).result()


@cache
def _offline_thread(_process: int) -> ThreadPoolExecutor:
    """rasterio has no switch but the environment, which PROJ reads once for each thread. So one
    thread reads it as off, and the program's other uses of PROJ keep their own setting."""
    thread, before = ThreadPoolExecutor(1, "gems-proj"), os.environ.get("PROJ_NETWORK")
    os.environ["PROJ_NETWORK"] = "OFF"
    try:
        thread.submit(transform, WGS84, "EPSG:3857", [0], [0]).result()
    finally:
        del os.environ["PROJ_NETWORK"]
        os.environ.update({} if before is None else {"PROJ_NETWORK": before})
    return thread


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
        points = np.array(offline(lambda: transform(source, target, x, y)))
    except CPLE_BaseError, CRSError:
        return np.full((2, len(x)), np.nan)
    return np.where(np.isfinite(points), points, np.nan)
