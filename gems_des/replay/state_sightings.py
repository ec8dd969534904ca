"""What sensors made of other sides' emitters: a position if confirmed, else only a bearing."""

from collections.abc import Collection

import polars as pl

from gems_des.replay.replay import Replay

SECTOR_DEG = 10
"""A bearing is rounded to this, and drawn as a cone that reaches this far to either side."""
FAINT_CONTACT = "Faint contact"

_LEARNT = ("x_km", "y_km", "frequency_mhz", "bearing_deg")


def sightings(replay: Replay, sensors: Collection[str] | None = None) -> pl.DataFrame:
    """The spells of `detections` between sides, cut wherever what is learnt changes.

    `spell` numbers the uncut spells. A confirmed one has `type`, `x_km`, `y_km` and
    `frequency_mhz`, and a faint one `bearing_deg`.
    """
    units = replay.scenario.units
    sides = {name: unit.side for name, unit in units.items()}
    sensor_side, emitter_side = (
        pl.col(end).replace_strict(sides, return_dtype=pl.String) for end in ("sensor", "emitter")
    )
    wanted = (sensor_side != emitter_side) & pl.col("sensor").is_in(list(sensors or units))
    spells = pl.concat(chunk.filter(wanted) for chunk in replay.chunks("detections"))
    states = replay.table("unit_states").select("unit", "time_s", "x_km", "y_km", "frequency_mhz")
    origins = states.select("unit", "time_s", from_x="x_km", from_y="y_km")
    pieces = _cut(_cut(spells.with_row_index("spell"), "emitter", states), "sensor", origins)
    east, north = pl.col("x_km") - pl.col("from_x"), pl.col("y_km") - pl.col("from_y")
    bearing_deg = (pl.arctan2(east, north).degrees() / SECTOR_DEG).round() * SECTOR_DEG
    types = {name: unit.type for name, unit in units.items()}
    is_confirmed = pl.col("tier") == "confirmed"
    is_news = pl.any_horizontal(
        pl.col(c).ne_missing(pl.col(c).shift()) for c in ("spell", *_LEARNT)
    )
    return (
        pieces.with_columns(
            pl.when(is_confirmed).then(pl.col("x_km", "y_km", "frequency_mhz")),
            bearing_deg=pl.when(~is_confirmed).then((bearing_deg + 360) % 360),
            type=pl.when(is_confirmed).then(
                pl.col("emitter").replace_strict(types, return_dtype=pl.String)
            ),
        )
        .sort("spell", "start_s")
        .group_by(piece=is_news.cum_sum(), maintain_order=True)
        .agg(
            pl.first("spell", "sensor", "emitter", "tier", "type", "start_s", *_LEARNT),
            pl.max("end_s"),
        )
        .drop("piece")
    )


def anonymous(found: pl.DataFrame, taken: Collection[str]) -> pl.DataFrame:
    """With each emitter numbered in the order of its confirming, and the faint ones all alike."""
    found = found.sort("start_s", "sensor", "tier", *_LEARNT, "end_s")
    emitters = found.filter(tier="confirmed")["emitter"].unique(maintain_order=True)
    labels = (f"Contact {number}" for number in range(1, len(emitters) + len(taken) + 1))
    aliases = dict(zip(emitters, (label for label in labels if label not in taken), strict=False))
    alias = pl.col("emitter").replace(aliases)
    return found.with_columns(
        emitter=pl.when(tier="confirmed").then(alias).otherwise(pl.lit(FAINT_CONTACT))
    )


def last_fixes(found: pl.DataFrame) -> pl.DataFrame:
    """Each emitter's position as last confirmed, from `start_s` until there is a newer one."""
    return (
        found.filter(tier="confirmed")
        .sort("start_s", maintain_order=True)
        .with_columns(
            heard_until_s=pl.col("end_s").cum_max().over("emitter"),
            end_s=pl.col("start_s").shift(-1).over("emitter"),
        )
    )


def _cut(spells: pl.DataFrame, end: str, states: pl.DataFrame) -> pl.DataFrame:
    """One row for each state that the unit in the column `end` had during a spell."""
    states = states.sort("unit", "time_s", maintain_order=True).with_columns(
        row=pl.int_range(pl.len()), until_s=pl.col("time_s").shift(-1).over("unit")
    )
    rows = states.select(pl.col("unit").alias(end), "time_s", "row").sort("time_s", "row")
    for edge, row in (("start_s", "first"), ("end_s", "last")):
        spells = spells.sort(edge).join_asof(
            rows.rename({"time_s": edge, "row": row}), on=edge, by=end, check_sortedness=False
        )
    return (
        spells.with_columns(row=pl.int_ranges("first", pl.col("last") + 1))
        .explode("row")
        .join(states.drop("unit"), on="row")
        .with_columns(
            start_s=pl.max_horizontal("start_s", "time_s"),
            end_s=pl.min_horizontal("end_s", "until_s"),
        )
        .filter(pl.col("end_s") > pl.col("start_s"))
        .drop("first", "last", "row", "time_s", "until_s")
    )
