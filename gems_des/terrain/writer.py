"""Saving one value for each cell of a map, for spreadsheets and GIS programs."""

import csv
from pathlib import Path

from gems_des.errors import GemsError
from gems_des.physics.compiled import Floats
from gems_des.terrain.grid import Terrain


def write_grid(terrain: Terrain, values_north_first: Floats, path: Path, suffix: str) -> None:
    """Write to `path`, whatever its name, in the format of `suffix`."""
    match suffix.lower():
        case ".csv":
            with path.open("w", encoding="utf-8", newline="") as file:
                rows = (row.tolist() for row in values_north_first)
                csv.writer(file, lineterminator="\n").writerows(rows)
        case ".tif" | ".tiff":
            path.write_bytes(_geotiff(terrain, values_north_first))
        case _:
            raise GemsError(f"a grid cannot be saved as '{suffix}'; use .tif or .csv")


def _geotiff(terrain: Terrain, values: Floats) -> bytes:
    """Made in memory, because GDAL can fail to report a full disk."""
    from rasterio import MemoryFile  # Slow to import, and CSV does without.
    from rasterio.transform import Affine

    rows, columns = values.shape
    west_m, south_m = terrain.origin_m
    cell_m = terrain.cell_m
    with MemoryFile() as memory:
        with memory.open(
            driver="GTiff",
            height=rows,
            width=columns,
            count=1,
            dtype="float64",
            crs=terrain.crs,
            transform=Affine(cell_m, 0, west_m, 0, -cell_m, south_m + rows * cell_m),
            compress="deflate",
        ) as image:
            image.write(values, 1)
        return bytes(memory.read())
