"""How far EMDAR's blips fell from the vessels that made them."""

import polars as pl

from gems_des.replay.replay import Replay

_COLUMNS = ("time_s", "observer", "source", "band", "level", "origin", "x", "y")
_TRUTH = ("true_x", "true_y", "true_z")


def blip_errors(replay: Replay) -> pl.DataFrame:
    """Each vessel's blip with its `true_range` in three dimensions and its `error`, in grids."""
    chunks = replay.chunks("blips", *_COLUMNS, *_TRUTH)
    blips = pl.concat(chunk.filter(origin="vessel") for chunk in chunks).sort("time_s")
    error = ((pl.col("x") - pl.col("true_x")) ** 2 + (pl.col("y") - pl.col("true_y")) ** 2).sqrt()
    placed = with_position(blips, replay, "observer", "own")
    gaps = ((pl.col(f"true_{axis}") - pl.col(f"own_{axis}")) ** 2 for axis in "xyz")
    return placed.select(*_COLUMNS[:5], true_range=pl.sum_horizontal(gaps).sqrt(), error=error)


def with_position(rows: pl.DataFrame, replay: Replay, vessel: str, prefix: str) -> pl.DataFrame:
    """Rows in order of `time_s`, plus where the vessel in a column was then.

    The new columns are `PREFIX_x`, `_y`, `_z` and `_heading_deg`.
    """
    legs = replay.table("tracks").select(
        pl.col("vessel").alias(vessel), "time_s", leg=pl.struct(pl.exclude("vessel"))
    )
    leg = pl.col("leg").struct
    since_s = pl.col("time_s") - leg["time_s"]
    place = {f"{prefix}_{axis}": leg[axis] + leg[f"v{axis}"] * since_s for axis in "xyz"}
    return (
        rows.join_asof(legs, on="time_s", by=vessel, check_sortedness=False)
        .with_columns(leg["heading_deg"].alias(f"{prefix}_heading_deg"), **place)
        .drop("leg")
    )


def error_by_range(errors: pl.DataFrame, step: float = 250) -> pl.DataFrame:
    """The count, mean and 95th percentile of the errors in each `step` of range, by band."""
    start = (pl.col("true_range") / step).floor() * step
    return (
        errors.group_by("band", range_from=start)
        .agg(
            range_mean=pl.mean("true_range"),
            blips=pl.len(),
            error_mean=pl.mean("error"),
            error_p95=pl.col("error").quantile(0.95, "linear"),
        )
        .sort("band", "range_from")
    )
