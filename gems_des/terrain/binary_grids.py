"""GeoTIFF, DTED, PNG and SRTM files."""

import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import rasterio
from rasterio._err import CPLE_BaseError
from rasterio.enums import ColorInterp
from rasterio.errors import CRSError, NotGeoreferencedWarning, RasterioError
from rasterio.transform import Affine

from gems_des.errors import GemsError
from gems_des.physics.compiled import Floats
from gems_des.terrain.projection import WGS84
from gems_des.terrain.raster import Raster

_MAX_BLOCK_BYTES = 2**29
_SRTM_SHAPES = {2 * r * c: (r, c) for r, c in ((1201, 1201), (3601, 1801), (3601, 3601))}
"""By the size of the file."""


@contextmanager
def open_image(path: Path, driver: str) -> Iterator[Raster]:
    """Open a file with one GDAL driver, blind to the files beside it.

    Side-cars and overviews can be virtual rasters that name URLs, so none is ever asked for.
    """
    blind = rasterio.Env(
        GDAL_DISABLE_READDIR_ON_OPEN="EMPTY_DIR",
        GDAL_PAM_ENABLED=False,
        GDAL_CACHEMAX=2**27,
        GDAL_PNG_WHOLE_IMAGE_OPTIM=False,  # It reads a file that is cut short without a word.
    )
    try:
        with (
            warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning),
            blind,
            rasterio.open(path.absolute(), driver=driver) as image,
        ):
            yield _describe(image)
    except (RasterioError, CPLE_BaseError, CRSError, UnicodeError) as error:
        raise GemsError(
            f"this is not a whole {driver.replace('GTiff', 'GeoTIFF')} file; download or export "
            "it again. A virtual raster is not read: export its heights as a GeoTIFF"
        ) from error


def _describe(image: rasterio.DatasetReader) -> Raster:
    if "complex" in image.dtypes[0]:
        raise GemsError("it holds complex numbers, not heights; use an elevation file")
    kind = np.dtype(image.dtypes[0])
    rows, columns = image.block_shapes[0]
    if rows * columns * image.count * kind.itemsize > _MAX_BLOCK_BYTES:
        raise GemsError(
            f"it is stored in blocks past the limit of {_MAX_BLOCK_BYTES >> 20} MB; "
            "export it as a tiled GeoTIFF"
        )
    bits = int(image.tags(1, "IMAGE_STRUCTURE").get("NBITS", 8 * kind.itemsize))
    if image.colorinterp[0] == ColorInterp.palette:
        bits = 8
    tags = image.tags() | image.tags(1)
    return Raster(
        image.shape,
        partial(_read_image, image),
        None if image.transform.is_identity else image.transform,
        image.crs.to_wkt() if image.crs else None,
        image.units[0],
        " ".join([image.descriptions[0] or "", *tags.values()]),
        2**bits - 1 if kind.kind == "u" else None,
    )


def _read_image(image: rasterio.DatasetReader, rows: slice, columns: slice) -> Floats:
    window = ((rows.start, rows.stop), (columns.start, columns.stop))
    bands = image.read([1, 2, 3] if image.count >= 3 else [1], window=window)
    if image.colorinterp[0] == ColorInterp.palette:
        bands = np.array(list(image.colormap(1).values()), np.uint8).T[:3, bands[0]]
    present = image.read_masks(1, window=window) > 0
    if len(bands) > 1 and (bands != bands[0]).any(axis=0)[present].any():
        raise GemsError(
            "it is a colour picture, whose colours are not heights; "
            "use a greyscale heightmap or an elevation file with one band"
        )
    values: Floats = bands[0].astype(np.float64) * image.scales[0] + image.offsets[0]
    values[~present] = np.nan
    return values


def read_srtm(path: Path) -> Raster:
    """A bare `.hgt` tile."""
    shape = _srtm_shape(path.stat().st_size)
    return _srtm(path.name, shape, path.read_bytes())


def read_zipped_srtm(path: Path) -> Raster:
    """The one `.hgt` tile in a zip."""
    try:
        with zipfile.ZipFile(path) as archive:
            tiles = [
                member
                for member in archive.infolist()
                if member.filename.lower().endswith(".hgt") and "__MACOSX" not in member.filename
            ]
            if len(tiles) != 1:
                raise GemsError(
                    f"it holds {len(tiles)} .hgt tiles, not one; unpack it and name the file to use"
                )
            shape = _srtm_shape(tiles[0].file_size)
            with archive.open(tiles[0]) as tile:
                content = tile.read(tiles[0].file_size)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeError) as error:
        raise GemsError("this zip is damaged or locked; download it again, or unpack it") from error
    _srtm_shape(len(content))
    return _srtm(f"{Path(tiles[0].filename).name} {path.name}", shape, content)


def _srtm_shape(size: int) -> tuple[int, int]:
    if size not in _SRTM_SHAPES:
        raise GemsError(f"{size:,} bytes is not the size of a whole SRTM tile; download it again")
    return _SRTM_SHAPES[size]


def _srtm(name: str, shape: tuple[int, int], content: bytes) -> Raster:
    """GDAL reads tiles too, but only under their exact names, which browsers change."""
    corner = re.search(r"([NS])([0-9]{2})_?([EW])([0-9]{3})", name.upper())
    if not corner:
        raise GemsError(
            "only its name says where an SRTM tile lies; "
            "name it after its south-west corner again, such as N44W072.hgt"
        )
    south = int(corner[2]) * (1 if corner[1] == "N" else -1)
    west = int(corner[4]) * (1 if corner[3] == "E" else -1)
    dy, dx = (1 / (posts - 1) for posts in shape)
    transform = Affine(dx, 0, west - dx / 2, 0, -dy, south + 1 + dy / 2)
    heights_m = np.frombuffer(content, ">i2").reshape(shape)
    return Raster(shape, lambda *part: heights_m[part].astype(np.float64), transform, WGS84, "m")
