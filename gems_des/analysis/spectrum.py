"""A sensor's spectrum analyser, which takes in the whole dial wherever the sensor is tuned."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from gems_des.analysis.moment import Moment
from gems_des.analysis.unit_records import unit_records
from gems_des.physics import radio
from gems_des.physics.compiled import Floats
from gems_des.physics.spectrum import PEAK, peak_changes, peaks
from gems_des.radio.field import constants_of
from gems_des.replay.replay import Replay
from gems_des.replay.subjects import ReplayLike, SubjectLike, as_replay
from gems_des.scenario.model import Scenario

LEAST_OF_FLOOR = 0.1
"""Signals down to this share of the noise floor are listed, to show how far they fall short."""


class Dial(NamedTuple):
    """How a sensor is set, from `time_s` on. It listens from `low_mhz` to `high_mhz`."""

    time_s: float
    active: bool
    scans: bool
    low_mhz: float
    high_mhz: float
    floor: float
    threshold: float


def spectrum(
    subject: SubjectLike, sensor: str, at_s: float | str = 0.0, *, side: str | None = None
) -> pl.DataFrame:
    """Each emitter that reaches a sensor, as if it were transmitting, by frequency.

    `threshold` and `tier` are those of the sensor once tuned to it. With a `side`, the emitters of
    other sides have no name, and are left out unless they clear the noise floor.
    """
    return spectrum_table(Moment.of(subject, at_s).settings, sensor, side)


def spectrum_table(scenario: Scenario, sensor: str, side: str | None = None) -> pl.DataFrame:
    """The spectrum under these very settings."""
    names = sorted(scenario.units)
    units = unit_records(scenario, names)
    place, unwalked = names.index(scenario.named(sensor, "sensor")), np.full(len(names), np.nan)
    rows = peaks(units, place, constants_of(scenario), scenario.grid.elevation_m, unwalked)
    found = _named(rows, np.arange(len(names)), names)
    least = LEAST_OF_FLOOR * scenario.physics.noise_floor
    return _as_known(found.filter(pl.col("received") > least), scenario, side).sort(PEAK[:4])


def waterfall(replay: ReplayLike, sensor: str, *, side: str | None = None) -> pl.DataFrame:
    """Each spell for which an emitter was on the air with one peak in a sensor's `spectrum`."""
    replay = as_replay(replay)
    replay.scenario.named(sensor, "sensor")
    changes = replay.table("changes")
    rules = changes.filter((pl.col("name") == "physics") | (pl.col("field") == "emission"))
    edges_s = [*sorted({0.0, *rules["time_s"]}), replay.end_s]
    states = replay.table("unit_states")
    spells = pl.concat(_spells(replay, sensor, states, *span) for span in pairwise(edges_s))
    on_air = pl.concat([spells.filter("continuous"), _while_sending(replay, spells)])
    lasting = on_air.filter(pl.col("end_s") > pl.col("start_s"))
    return _as_known(lasting, replay.scenario, side).sort("start_s", *PEAK[:4], "end_s")


def dial(scenario: Scenario, sensor: str, time_s: float = 0.0) -> Dial:
    unit = scenario.units[sensor]
    row = unit_records(scenario, [sensor])[0]
    low_mhz, high_mhz = unit.span_mhz
    reach_mhz = float(row["width_mhz"]) / 2
    return Dial(
        *(time_s, unit.active, unit.scan_mhz is not None),
        *(low_mhz - reach_mhz, high_mhz + reach_mhz),
        *(scenario.physics.noise_floor, radio.threshold(row, constants_of(scenario))),
    )


def dials(replay: Replay, sensor: str) -> list[Dial]:
    """A sensor's settings at the start, and after each change."""
    is_dial = pl.col("field").str.contains("^(active|frequency|bandwidth|sensitivity|scan)")
    matters = (pl.col("name") == "physics") | ((pl.col("name") == sensor) & is_dial)
    times_s = sorted({0.0, *replay.table("changes").filter(matters)["time_s"]})
    return [dial(replay.scenario_at(time_s), sensor, time_s) for time_s in times_s]


def _spells(
    replay: Replay, sensor: str, states: pl.DataFrame, start_s: float, end_s: float
) -> pl.DataFrame:
    """The peaks through a time in which the physics stays the same, on the air or not."""
    scenario = replay.scenario_at(start_s)
    names, grid = sorted(scenario.units), scenario.grid
    units = unit_records(scenario, names)
    later = states.filter(pl.col("time_s").is_between(start_s, end_s, closed="none"))
    owners = later["unit"].cast(pl.Enum(names)).to_physical().to_numpy().astype(np.int64)
    rows = units[owners]
    for field in ("x_km", "y_km", "active", "power", "frequency_mhz", "sensitivity"):
        rows[field] = later[field]
    cells = [grid.cell_of(*position) for position in later.select("x_km", "y_km").iter_rows()]
    rows["column"], rows["row"] = np.array(cells, np.int64).reshape(-1, 2).T
    rows["z_m"] = grid.elevation_m[rows["row"], rows["column"]] + later["mast_m"].to_numpy()
    for word in later["bandwidth"].unique():
        for field, value in getattr(scenario.physics, word):
            rows[field][(later["bandwidth"] == word).to_numpy()] = value
    # The first unit is its own first change, so that the start is worked out too.
    found = peak_changes(
        *(units.copy(), names.index(sensor), constants_of(scenario), grid.elevation_m),
        LEAST_OF_FLOOR * scenario.physics.noise_floor,
        np.append(start_s, later["time_s"].to_numpy()),
        np.append(0, owners),
        np.concatenate([units[:1], rows]).astype(radio.UNIT),
    )
    changes = _named(found[:, 2:], found[:, 1], names).with_columns(start_s=found[:, 0])
    until_s = pl.col("start_s").shift(-1).over("emitter").fill_null(end_s)
    return changes.with_columns(end_s=until_s).filter(pl.col("received") > 0)


def _while_sending(replay: Replay, spells: pl.DataFrame) -> pl.DataFrame:
    """The parts of the transceivers' spells for which they were sending."""
    spells = spells.filter(~pl.col("continuous")).sort("emitter", "start_s").with_row_index("row")
    is_heard = pl.col("sender").is_in(spells["emitter"].unique().to_list())
    chunks = replay.chunks("hops", "sender", "start_s", "end_s")
    hops = pl.concat(chunk.filter(is_heard) for chunk in chunks).select(
        emitter="sender", from_s="start_s", to_s=pl.col("end_s").fill_null(replay.end_s)
    )
    # The first spell to end after a hop starts, and the last to start before it ends.
    for own, edge, way in (("from_s", "end_s", "forward"), ("to_s", "start_s", "backward")):
        edges = spells.select("emitter", pl.col(edge).alias(own), pl.col("row").alias(way))
        hops = hops.sort(own).join_asof(
            edges.sort(own),
            on=own,
            by="emitter",
            strategy="forward" if way == "forward" else "backward",
            check_sortedness=False,
        )
    pairs = hops.select("from_s", "to_s", row=pl.int_ranges("forward", pl.col("backward") + 1))
    return (
        pairs.explode("row")
        .join(spells.cast({"row": pl.Int64}), on="row")
        .with_columns(
            start_s=pl.max_horizontal("start_s", "from_s"), end_s=pl.min_horizontal("end_s", "to_s")
        )
        .select(spells.drop("row").columns)
    )


def _named(rows: Floats, emitters: Floats | np.ndarray, names: list[str]) -> pl.DataFrame:
    table = pl.DataFrame(dict(zip(PEAK, rows.T, strict=True)))
    return table.select(
        pl.Series("emitter", names).gather(emitters.astype(np.int64)), *PEAK
    ).with_columns(
        pl.Series("tier", radio.TIERS).gather(table["tier"].cast(pl.Int64)),
        pl.col("continuous") > 0,
    )


def _as_known(found: pl.DataFrame, scenario: Scenario, side: str | None) -> pl.DataFrame:
    found = found.drop("continuous")
    if side is None:
        return found
    is_own = pl.col("emitter").is_in([n for n, unit in scenario.units.items() if unit.side == side])
    heard = found.filter(is_own | (pl.col("tier") != "none"))
    return heard.with_columns(emitter=pl.when(is_own).then("emitter"))
