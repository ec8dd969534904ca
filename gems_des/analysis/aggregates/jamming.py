"""Which links were jammed in a run, and by whom."""

import polars as pl

from gems_des.analysis.unit_records import unit_records
from gems_des.physics.field import jamming_parts
from gems_des.radio.field import constants_of
from gems_des.replay.replay import Replay
from gems_des.scenario.model import Scenario


def jammed_links(replay: Replay) -> pl.DataFrame:
    """`sender`, `receiver`, `first_s` and `total_s` of each link ever jammed, longest first."""
    link = "sender", "receiver"
    jammed = [chunk.filter(state="jammed").select(link) for chunk in replay.chunks("link_changes")]
    ever = pl.concat(jammed).unique()
    changes = [
        chunk.join(ever, link, maintain_order="left") for chunk in replay.chunks("link_changes")
    ]
    until_s = pl.col("time_s").shift(-1).over(link).fill_null(replay.end_s)
    return (
        pl.concat(changes)
        .with_columns(lasted_s=until_s - pl.col("time_s"))
        .filter(state="jammed")
        .group_by(link)
        .agg(first_s=pl.min("time_s"), total_s=pl.sum("lasted_s"))
        .sort(-pl.col("total_s"), *link)
    )


def interference_parts(scenario: Scenario, receiver: str, time_s: float = 0.0) -> dict[str, float]:
    """What each jammer adds to the interference at a unit. `time_s` tunes one that scans."""
    jammers = sorted(name for name, unit in scenario.units.items() if unit.type == "jammer")
    units = unit_records(scenario, (receiver, *jammers), time_s)
    parts = jamming_parts(units, constants_of(scenario), scenario.grid.elevation_m)
    return dict(zip(jammers, parts.tolist(), strict=True))


def jammers_at(replay: Replay, receiver: str, time_s: float) -> list[str]:
    """The jammers that reached a unit at a time, strongest first."""
    parts = interference_parts(replay.scenario_at(time_s), receiver, time_s)
    return sorted((name for name in parts if parts[name] > 0), key=lambda name: -parts[name])
