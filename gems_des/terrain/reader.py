"""Turning an elevation file into a map of square cells in ground metres, north up."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path

import numpy as np
import rasterio
from rasterio.transform import Affine

from gems_des.errors import GemsError
from gems_des.physics.compiled import Floats
from gems_des.terrain.binary_grids import open_image, read_srtm, read_zipped_srtm
from gems_des.terrain.grid import STANDARD_CELL_M, Terrain, shape_of
from gems_des.terrain.heights import ElevationUnit, in_metres
from gems_des.terrain.holes import fill
from gems_des.terrain.placing import Frame, place
from gems_des.terrain.projection import WGS84, convert, parse_crs
from gems_des.terrain.raster import Raster
from gems_des.terrain.resampling import resample
from gems_des.terrain.summits import EARTH, lowest_region
from gems_des.terrain.text_grids import read_ascii_grid, read_csv, read_lines
from gems_des.terrain.world_files import world_transform

_DRIVERS = {".tif": "GTiff", ".tiff": "GTiff", ".png": "PNG"} | {f".dt{n}": "DTED" for n in "012"}
_READERS = {".hgt": read_srtm, ".zip": read_zipped_srtm, ".asc": read_ascii_grid, ".csv": read_csv}
_FAR_FROM_ORIGIN_M = 100_000
_SLIVER_SHARE = 0.02
"""Of a map that may lie beyond its file unremarked: a tile in degrees is not a rectangle."""


def read(
    path: Path,
    *,
    center: tuple[float, float] | None = None,
    size_km: tuple[float, float] | None = None,
    cell_m: float | None = None,
    crs: str | None = None,
    elevation_unit: ElevationUnit | None = None,
    height_range_m: tuple[float, float] | None = None,
    datum_m: float | None = None,
) -> Terrain:
    """Read a local file; `center` is a latitude and longitude. See docs/terrain.md."""
    try:
        with rasterio.Env(), _open(path) as raster:
            if path.suffix.lower() == ".png" and not height_range_m:
                raise GemsError(
                    "a heightmap holds shades of grey; give the heights of black and white "
                    "as `height_range: [0, 500]`, and the ground it covers as `size: [15, 15]`"
                )
            transform = raster.transform or world_transform(path)
            if transform is None:
                file, area = _stretched(raster, path, size_km, cell_m, bool(center or crs))
            else:
                file = _located(raster, transform, path, crs)
                area = place(file, center, size_km, STANDARD_CELL_M if cell_m is None else cell_m)
            region = (
                lowest_region(*convert(area.crs, WGS84, *area.outline())) if area.crs else EARTH
            )
            read_m = in_metres(raster, path.stem, file.crs, region, elevation_unit, height_range_m)
            heights_m, holes, cells = resample(read_m, file, area)
        warnings = _beyond_file(heights_m, bool(center or size_km)) if transform else []
        if not file.crs and abs(file.transform.c) > _FAR_FROM_ORIGIN_M:
            warnings.append(
                "it has a projection's coordinates but no readable coordinate system, "
                "so they were taken as ground metres; set `crs` to the one that it was made in"
            )
        if holes:
            warnings.append(
                f"{holes:,} of the {cells:,} cells read had no height, "
                "and were filled from the ground around them"
            )
        named = tuple(f"{path.name}: {warning}" for warning in warnings)
        return _terrain(fill(heights_m)[::-1], area, datum_m, named)
    except OSError as error:
        raise GemsError(f"cannot read {path}: {error.strerror or error}") from error
    except GemsError as error:
        (problem,) = error.problems
        where = f"{path.name}, line {problem.line}" if problem.line else path.name
        raise GemsError(f"{where}: {problem.message}") from error


def _open(path: Path) -> AbstractContextManager[Raster]:
    if not path.is_file() or path.absolute().as_posix().startswith("/vsi"):
        raise GemsError(
            f"there is no file at {path}; check the path. Only local files are read, "
            "so download one that is at a URL"
        )
    suffix = path.suffix.lower()
    if suffix in _DRIVERS:
        return open_image(path, _DRIVERS[suffix])
    if suffix in _READERS:
        return nullcontext(_READERS[suffix](path))
    raise GemsError(
        f"terrain is read only from {', '.join(sorted(_DRIVERS | _READERS))} files; "
        "export it as a GeoTIFF"
    )


def _located(raster: Raster, transform: Affine, path: Path, crs: str | None) -> Frame:
    """The frame of a file that has coordinates."""
    beside = [file for file in map(path.with_suffix, (".prj", ".PRJ")) if file.is_file()]
    text = crs or raster.crs or ("".join(read_lines(beside[0])) if beside else None)
    system = parse_crs(text) if text else None
    if not np.isfinite(transform[:6]).all() or not 1e-20 < abs(transform.determinant) < 1e20:
        raise GemsError("its cells have no usable size; export it again")
    frame = Frame(raster.shape, transform, system)
    if system and system.is_geographic:
        return frame
    x, y = np.abs(frame.outline()).max(axis=1)
    if x <= 361 and y <= 91 and abs(transform.determinant) < 0.1:
        raise GemsError(
            f"its cells are {abs(transform.a):.3g} wide, which looks like degrees, but it does not "
            "say so; set `crs: EPSG:4326` if it is in longitude and latitude"
        )
    if system and not system.is_projected:
        if not system.to_wkt().startswith("LOCAL_CS"):
            raise GemsError("its coordinate system is not a map's; set `crs` to a horizontal one")
        return replace(frame, transform=Affine.scale(system.units_factor[1]) @ transform, crs=None)
    return frame


def _stretched(
    raster: Raster,
    path: Path,
    size_km: tuple[float, float] | None,
    cell_m: float | None,
    placed: bool,
) -> tuple[Frame, Frame]:
    """The frames of a file without coordinates and of its map."""
    if placed:
        raise GemsError("it has no coordinates, so `center` and `crs` do not apply; remove them")
    if cell_m is None:
        if size_km is None and path.suffix.lower() != ".csv":
            raise GemsError(
                "it does not say how much ground it covers; "
                "set `size` to its width and height in km, or `cell` to a pixel's width in metres"
            )
        cell_m = STANDARD_CELL_M
    rows, columns = raster.shape
    width_km, height_km = size_km or (columns * cell_m / 1000, rows * cell_m / 1000)
    shape = shape_of((width_km, height_km), cell_m)
    # A size that is not a whole number of cells is rounded up, and the file with it.
    transform = Affine.scale(cell_m, -cell_m) @ Affine.translation(1, 1)
    stretch = Affine.scale(shape[1] / columns, shape[0] / rows)
    return Frame(raster.shape, transform @ stretch, None), Frame(shape, transform, None)


def _beyond_file(heights_m: Floats, chosen: bool) -> list[str]:
    share = np.isnan(heights_m).mean()
    if share <= _SLIVER_SHARE:
        return []
    if chosen or share == 1:
        raise GemsError(
            f"{share:.0%} of the map would lie beyond the file; "
            "set a smaller `size`, or move `center` toward the file's middle"
        )
    return [
        f"turned north up, it leaves {share:.0%} of the map bare at the edges, where the nearest "
        "ground was continued; set `size` to keep to the ground that it covers"
    ]


def _terrain(
    elevation_m: Floats, area: Frame, datum_m: float | None, warnings: tuple[str, ...]
) -> Terrain:
    cell_m = area.transform.a
    if area.crs is None:
        return Terrain(elevation_m, cell_m, datum_m=datum_m or 0.0, warnings=warnings)
    return Terrain(
        elevation_m,
        cell_m,
        sea_level_m=0.0,
        datum_m=elevation_m.min() if datum_m is None else datum_m,
        crs=area.crs,
        origin_m=area.transform @ (0, area.shape[0]),
        warnings=warnings,
    )
