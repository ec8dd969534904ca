"""How much each link was up, each radio was busy and each emitter was heard.

Each table is summed a chunk at a time, so a run of any length fits in memory.
"""

import polars as pl

from gems_des.physics.radio import LINK_STATES
from gems_des.replay.replay import Replay
from gems_des.replay.sensor_metrics import hearing_by
from gems_des.scenario.metric_names import SENSOR_METRICS

_LINK = ("sender", "receiver")


def link_availability(replay: Replay) -> pl.DataFrame:
    """Each link that was ever in range: its share of the run `ok`, and its time in each state.

    The times leave out the spell before a link first came in range, whose state is not recorded.
    """
    lasted_s = pl.col("time_s").shift(-1).over(_LINK) - pl.col("time_s")
    closed: list[pl.DataFrame] = []
    still_open: list[pl.DataFrame] = []
    for chunk in replay.chunks("link_changes"):
        changes = pl.concat([*still_open, chunk]).sort("time_s", maintain_order=True)
        spells = changes.with_columns(lasted_s=lasted_s)
        closed.append(spells.group_by(*_LINK, "state").agg(pl.sum("lasted_s")))
        still_open = [spells.filter(pl.col("lasted_s").is_null()).drop("lasted_s")]
    last = still_open[0].select(*_LINK, "state", lasted_s=replay.end_s - pl.col("time_s"))
    times_s = {
        f"{state}_s": pl.col("lasted_s").filter(state=state).sum() for state in LINK_STATES[::-1]
    }
    tried = pl.concat(
        chunk.group_by(_LINK).agg(hops=pl.len())
        for name in ("hops", "receptions")
        for chunk in replay.chunks(name, *_LINK)
    )
    return (
        pl.concat([*closed, last])
        .group_by(_LINK)
        .agg(**times_s)
        .join(tried.group_by(_LINK).sum(), on=_LINK, how="left")
        .select(
            *_LINK,
            _share("ok_s", replay).alias("availability"),
            pl.col("hops").fill_null(0).cast(pl.Int64),
            *times_s,
        )
        .sort(pl.col("hops") == 0, "availability", -pl.col("hops"), *_LINK)
    )


def radio_load(replay: Replay) -> pl.DataFrame:
    """Each transceiver's share of the run on the air, busiest first."""
    on_air_s = pl.col("end_s").clip(upper_bound=replay.end_s) - pl.col("start_s")
    failed = ~pl.col("outcome").is_in(("ok", "pending"))
    sums = pl.concat(
        chunk.group_by(radio="sender").agg(
            hops=pl.len().cast(pl.Int64),
            failed_hops=failed.sum().cast(pl.Int64),
            airtime_s=on_air_s.filter(~failed).sum(),
            lost_s=on_air_s.filter(failed).sum(),
        )
        for chunk in replay.chunks("hops", "sender", "start_s", "end_s", "outcome")
    )
    return (
        _units(replay)
        .filter(type="transceiver")
        .select(radio="unit", side="side")
        .join(sums.group_by("radio").sum(), on="radio", how="left")
        .fill_null(0)
        .insert_column(2, (_share("airtime_s", replay) + _share("lost_s", replay)).alias("load"))
        .sort("load", "radio", descending=(True, False))
    )


def emitter_exposure(replay: Replay) -> pl.DataFrame:
    """For how long other sides' sensors heard each emitter. Two at once count once."""
    found: dict[str, dict[str, object]] = {}
    for hearing in hearing_by(replay, "emitter", "sensor"):
        if len(hearing.units) == 1:
            found.setdefault(hearing.units[0], {"emitter": hearing.units[0]}).update(
                hearing.metrics
            )
    schema = pl.Schema({"emitter": pl.String} | dict.fromkeys(SENSOR_METRICS, pl.Float64))
    emitters = _units(replay).filter(pl.col("type") != "sensor").rename({"unit": "emitter"})
    table = emitters.join(pl.DataFrame(list(found.values()), schema), on="emitter", how="left")
    return table.with_columns(pl.col("confirmed_s", "heard_s").fill_null(0.0)).sort(
        "confirmed_s", "heard_s", "emitter", descending=(True, True, False)
    )


def _units(replay: Replay) -> pl.DataFrame:
    rows = [(name, unit.side, unit.type) for name, unit in replay.scenario.units.items()]
    return pl.DataFrame(rows, dict.fromkeys(("unit", "side", "type"), pl.String), orient="row")


def _share(column: str, replay: Replay) -> pl.Expr:
    return (pl.col(column) / replay.end_s).fill_nan(None)
