"""Where the vessels of a replay were at any time."""

import polars as pl

from gems_des.replay.replay import Replay


def vessels_at(replay: Replay, time_s: float) -> pl.DataFrame:
    """Each vessel's row of `tracks`, carried forward to `time_s`, in order of name."""
    latest = replay.table("tracks", end_s=time_s).unique("vessel", keep="last").sort("vessel")
    since_s = time_s - pl.col("time_s")
    moved = (pl.col(axis) + pl.col(f"v{axis}") * since_s for axis in "xyz")
    return latest.with_columns(*moved, time_s=pl.lit(time_s, pl.Float64))
