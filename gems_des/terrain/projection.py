"""Latitudes and longitudes in a map's own projection."""

from rasterio._err import CPLE_BaseError
from rasterio.errors import CRSError
from rasterio.warp import transform

from gems_des.errors import GemsError

WGS84 = "EPSG:4326"


def project(lat: float, lon: float, crs: str) -> tuple[float, float]:
    """Metres east and north in `crs`, which comes from `local_crs`."""
    try:
        (x_m,), (y_m,) = transform(WGS84, crs, [lon], [lat])
    except (CPLE_BaseError, CRSError) as error:
        raise GemsError(
            f"lat {lat:g}, lon {lon:g} is nowhere near the map; "
            "check their order, and that south and west are negative"
        ) from error
    return x_m, y_m
