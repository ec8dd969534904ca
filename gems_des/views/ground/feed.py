"""What the map's script is fed. Each piece has a key, by which a browser asks for it.

`window:N` is a window of the state, `sight:A` the heatmap from an antenna, and `profile:A:B:MHZ`
the ground between two. An antenna is `column,row,mast in mm`.
"""

import math
import zlib
from base64 import b64encode
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, lru_cache
from io import BytesIO
from itertools import chain, islice
from typing import Any

import numpy as np
import polars as pl
from matplotlib.colors import LinearSegmentedColormap
from PIL import Image

from gems_des.errors import GemsError
from gems_des.physics.heatmap import survival_map
from gems_des.physics.radio import UNIT, clear_power, threshold
from gems_des.radio.field import constants_of, unit_row
from gems_des.replay.replay import Replay
from gems_des.replay.state import BANDWIDTHS, GroundState
from gems_des.scenario.model import Scenario
from gems_des.scenario.units import Unit
from gems_des.terrain.grid import Terrain
from gems_des.views.ground.profile_plot import Antenna, link_profile

SIGHT_COLOURS = ("#120c33c4", "#6b2a9cab", "#d2508294", "#fbb0487a", "#fff9a824")
"""From blocked to clear. The ground shows through."""
REFERENCE_POWER = 5.0
"""A sensor's rings are for a narrowband emitter of this power."""
MOST_HELD_CELLS = 40_000_000
MOST_HELD_SIGHTS, MOST_HELD_PROFILES = 1500, 5000
_MOST_SIGHT_PIXELS, _MOST_PROFILE_POINTS = 600, 300
_SETTINGS = ("power", "mast_m", "frequency_mhz", "sensitivity")


class GroundFeed:
    """The pieces that need only the terrain."""

    def __init__(self, grid: Terrain) -> None:
        self._grid = grid

    def piece(self, key: str) -> Any:
        match key.split(":"):
            case ["sight", antenna]:
                return self._sight(self._antenna(antenna))
            case ["profile", a, b, mhz]:
                return self._profile(self._antenna(a), self._antenna(b), float(mhz))
        raise GemsError(f"the map has no '{key}'")

    def _antenna(self, text: str) -> Antenna:
        column, row, mast_mm = map(int, text.split(","))
        rows, columns = self._grid.elevation_m.shape
        if not (0 <= column < columns and 0 <= row < rows):
            raise GemsError(f"cell {column}, {row} is off the map")
        return Antenna(column, row, mast_mm / 1000)

    def _sight(self, antenna: Antenna) -> str:
        grid = self._grid
        place = antenna.column, antenna.row, antenna.z_m(grid)
        survival = survival_map(grid.elevation_m, grid.cell_m, grid.peak_m, *place, 5.0)
        picture = Image.fromarray(np.ceil(survival[::-1] * 31).astype(np.uint8))
        picture.thumbnail((_MOST_SIGHT_PIXELS, _MOST_SIGHT_PIXELS), Image.Resampling.BOX)
        colours = LinearSegmentedColormap.from_list("sight", SIGHT_COLOURS, 32)
        picture.putpalette(colours(np.arange(32), bytes=True).tobytes(), "RGBA")
        picture.save(png := BytesIO(), "PNG")
        return f"data:image/png;base64,{b64encode(png.getvalue()).decode()}"

    def _profile(self, a: Antenna, b: Antenna, frequency_mhz: float) -> dict[str, Any]:
        distance_km = math.dist(a[:2], b[:2]) * self._grid.cell_m / 1000
        found = link_profile(self._grid, a, b, distance_km, frequency_mhz)
        block = -(-len(found.ground_m) // _MOST_PROFILE_POINTS)
        tops_m = np.maximum.reduceat(found.ground_m, np.arange(0, len(found.ground_m), block))
        return {
            "ground_m": " ".join(f"{height_m:.1f}" for height_m in tops_m),
            "ray_m": found.ray_m[[0, -1]].tolist(),
            "fresnel_m": round(float(found.fresnel_m.max()), 1),
            "intrusion_m": found.intrusion_m,
            "survival": found.survival,
        }


class MapFeed(GroundFeed):
    def __init__(self, replay: Replay) -> None:
        super().__init__(replay.scenario.grid)
        self.state = GroundState(replay)
        self._scenario_at = cache(replay.scenario_at)
        self._reaches_km = lru_cache(2**16)(self._reaches)
        self._window = lru_cache(4)(self._placed_window)

    def piece(self, key: str) -> Any:
        match key.split(":"):
            case ["window", index]:
                return _packed(self._window(int(index)))
        return super().piece(key)

    def every_piece(self) -> dict[str, Any]:
        """For a file. Past the limits, the heatmaps and profiles of later times are left out."""
        pieces: dict[str, Any] = {}
        most_sights = min(MOST_HELD_SIGHTS, MOST_HELD_CELLS // self._grid.elevation_m.size)
        sights: dict[str, None] = {}
        profiles: dict[str, None] = {}
        for index in range(len(self.state.starts_s)):
            pieces[f"window:{index}"] = self.piece(f"window:{index}")
            units = self._window(index)["units"].with_columns(
                antenna=pl.format("{},{},{}", "column", "row", "mast_mm")
            )
            sights |= dict.fromkeys("sight:" + units["antenna"])
            if len(profiles) < MOST_HELD_PROFILES:
                profiles |= dict.fromkeys(_profile_keys(units, self._window(index)["links"]))
        keys = chain(islice(sights, most_sights), islice(profiles, MOST_HELD_PROFILES))
        return pieces | {key: self.piece(key) for key in keys}

    def _placed_window(self, index: int) -> dict[str, pl.DataFrame]:
        """A window whose units also have their antenna, and the radii of two rings."""
        tables, grid, changes_s = self.state.window(index), self._grid, self.state.physics_changes_s
        units, rows = tables["units"], []
        for start_s, x_km, y_km, *settings in units.select(
            "start_s", "x_km", "y_km", "unit", "bandwidth", *_SETTINGS
        ).iter_rows():
            column, row = grid.cell_of(x_km, y_km)
            epoch = bisect_right(changes_s, start_s)
            rings_km = self._reaches_km(column, row, epoch, *settings)
            rows.append((column, row, float(grid.elevation_m[row, column]), *rings_km))
        columns = ["column", "row", "ground_m", "inner_km", "outer_km"]
        placed = units.hstack(pl.DataFrame(rows, columns, orient="row"))
        mast_mm = (pl.col("mast_m") * 1000).round().cast(pl.Int32)
        return tables | {"units": placed.with_columns(mast_mm=mast_mm)}

    def _reaches(
        self, column: int, row: int, epoch: int, unit: int, bandwidth: int, *settings: float
    ) -> tuple[float, float]:
        scenario = self.state.replay.scenario
        if epoch:
            scenario = self._scenario_at(self.state.physics_changes_s[epoch - 1])
        cell_km = self._grid.cell_m / 1000
        now = dict(zip(_SETTINGS, settings, strict=True)) | {
            "position_km": ((column + 0.5) * cell_km, (row + 0.5) * cell_km),
            "bandwidth": BANDWIDTHS[bandwidth],
        }
        return reaches_km(scenario.units[self.state.names[unit]].model_copy(update=now), scenario)


def reaches_km(unit: Unit, scenario: Scenario) -> tuple[float, float]:
    """A unit's two range rings, over a clear path to an antenna as high as its own.

    A transceiver's are its link and how far a sensor can hear it; a jammer's its interference and
    the same; a sensor's how far it confirms, and hears, an emitter of `REFERENCE_POWER`.
    """
    physics, constants = scenario.physics, constants_of(scenario)
    if unit.type == "sensor":
        unit = unit.model_copy(update={"power": REFERENCE_POWER})
    record = np.array([unit_row(unit, scenario)], UNIT)[0]
    least = {
        "transceiver": physics.noise_floor / physics.link_gain / record["share"],
        "jammer": physics.noise_floor / physics.jammer_gain,
        "sensor": threshold(record, constants) / physics.sensor_gain,
    }
    nearest = clear_power(record, record, constants)
    inner_km, outer_km = (
        max(0.0, math.sqrt(nearest / power) - 1)
        for power in (least[unit.type], physics.noise_floor / physics.sensor_gain)
    )
    return inner_km, outer_km


def _profile_keys(units: pl.DataFrame, links: pl.DataFrame) -> Iterator[str]:
    """A link's profile runs from the unit that comes first, at that one's frequency."""
    by_unit: dict[int, list[tuple[float, str, float]]] = {}
    for unit, *state in units.select("unit", "start_s", "antenna", "frequency_mhz").iter_rows():
        spells = by_unit.setdefault(unit, [])
        if not spells or spells[-1][1:] != tuple(state[1:]):
            spells.append(tuple(state))
    pairs = sorted({tuple(sorted(ends)) for ends in links.select("sender", "receiver").iter_rows()})
    for ends in islice(pairs, MOST_HELD_PROFILES):
        a, b = (by_unit[end] for end in ends)
        for time_s in sorted({spell[0] for spell in a + b}):
            (_, near, mhz), (_, far, _) = (
                spells[max(0, bisect_right(spells, time_s, key=lambda s: s[0]) - 1)]
                for spells in (a, b)
            )
            yield f"profile:{near}:{far}:{int(mhz)}"


def _packed(tables: dict[str, pl.DataFrame]) -> dict[str, Any]:
    """Every column as 64-bit floats, one after another, deflated. An empty value is NaN."""
    columns = (c.cast(pl.Float64).to_numpy().tobytes() for rows in tables.values() for c in rows)
    return {
        "tables": [[name, len(rows), rows.columns] for name, rows in tables.items()],
        "bytes": b64encode(zlib.compress(b"".join(columns), 1)).decode(),
    }
