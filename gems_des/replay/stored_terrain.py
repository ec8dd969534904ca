"""A scenario's ground as replays and studies keep it: an entry, and one column of cells."""

from typing import Any

import polars as pl

from gems_des.replay.manifest import TerrainEntry
from gems_des.terrain.grid import Terrain


def terrain_entry(grid: Terrain) -> TerrainEntry:
    rows, columns = grid.elevation_m.shape
    return TerrainEntry.model_validate({"rows": rows, "columns": columns} | vars(grid))


def terrain_cells(grid: Terrain) -> pl.DataFrame:
    """Row by row from the north-west corner."""
    return pl.DataFrame({"elevation_m": grid.elevation_m[::-1].ravel()})


def restored_terrain(entry: TerrainEntry, cells: pl.DataFrame) -> Terrain:
    elevation_m = cells["elevation_m"].to_numpy().reshape(entry.rows, entry.columns)[::-1]
    return Terrain(elevation_m, **entry.model_dump(exclude={"rows", "columns"}))


def without_folders(data: dict[str, Any]) -> dict[str, Any]:
    """A scenario's data. The grid travels with it, so the author's folders need not."""
    if not (file := data.get("terrain", {}).get("file")):
        return data
    name = file.replace("\\", "/").rpartition("/")[2]
    return data | {"terrain": data["terrain"] | {"file": name}}
