"""Where the things in a replay's space were at any time."""

import polars as pl

from gems_des.replay.replay import Replay
from gems_des.scenario.space import Space

_SPHERES = pl.Schema(
    {"name": pl.String(), "kind": pl.String()}
    | dict.fromkeys(("x", "y", "z", "radius"), pl.Float64())
    | {"band": pl.String(), "intensity": pl.Float64()}
)


def vessels_at(replay: Replay, time_s: float) -> pl.DataFrame:
    """Each vessel's row of `tracks`, carried forward to `time_s`, in order of name."""
    latest = replay.table("tracks", end_s=time_s).unique("vessel", keep="last").sort("vessel")
    since_s = time_s - pl.col("time_s")
    moved = (pl.col(axis) + pl.col(f"v{axis}") * since_s for axis in "xyz")
    return latest.with_columns(*moved, time_s=pl.lit(time_s, pl.Float64))


def spheres_at(replay: Replay, time_s: float) -> pl.DataFrame:
    """The bodies and radiation areas as they stood at `time_s`, in order of name.

    `kind` is `body` or `radiation`; only the second has a `band` and an `intensity`.
    """
    space = replay.scenario_at(time_s).space or Space()
    rows: list[tuple[object, ...]] = [
        *((name, "body", *b.position, b.radius, None, None) for name, b in space.bodies.items()),
        *(
            (name, "radiation", *area.position, area.reach, area.band, area.intensity)
            for name, area in space.radiation.items()
        ),
    ]
    return pl.DataFrame(rows, _SPHERES, orient="row").sort("name")
