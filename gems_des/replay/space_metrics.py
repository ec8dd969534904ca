"""EMDAR's metrics, from the totals in `contacts`."""

from itertools import chain, product
from typing import TYPE_CHECKING

import polars as pl

from gems_des.scenario.metric_names import CONTACT_METRICS, OBSERVER_METRICS, observers_of

if TYPE_CHECKING:
    from gems_des.replay.replay import Metrics, Replay


def emdar_metrics(replay: Replay, most_pairs: int) -> Metrics:
    """Each observer's metrics, and each pair's. Past `most_pairs`, just the expected pairs'."""
    scenario = replay.scenario
    if scenario.space is None:
        return {}
    totals = _with_idle_observers(replay)
    alarms, cycles = pl.col("false_alarms"), pl.col("cycles")
    totals = totals.with_columns(
        subject=pl.concat_str("observer", "target", separator=".", ignore_nulls=True),
        shown_share=pl.col("shown_cycles") / cycles,
        false_alarms_per_cycle=alarms / cycles,
        false_alarm_share=alarms / (alarms + pl.col("blips")),
    ).fill_nan(None)
    wholes, pairs = totals.filter(pl.col("target").is_null()), totals.drop_nulls("target")
    if len(pairs) > most_pairs:
        expected = [name.rpartition(".")[0] for name in scenario.expect]
        pairs = pairs.filter(pl.col("subject").is_in(expected))
    return _named(wholes, list(OBSERVER_METRICS)) | _named(pairs, list(CONTACT_METRICS))


def _named(totals: pl.DataFrame, metrics: list[str]) -> Metrics:
    names = map(".".join, product(totals["subject"].to_list(), metrics))
    return dict(zip(names, chain.from_iterable(totals[metrics].rows()), strict=True))


def _with_idle_observers(replay: Replay) -> pl.DataFrame:
    """An EMDAR that was never on in a cycle has no totals, but its counts are 0."""
    totals, space = replay.table("contacts"), replay.scenario.space
    idle = sorted(set(observers_of(replay.scenario)) - set(totals["observer"].unique()))
    if not (idle and space):
        return totals
    pairs = [(o, None if t == o else t) for o in idle for t in sorted(space.vessels)]
    rows = pl.DataFrame(pairs, dict.fromkeys(("observer", "target"), pl.String), orient="row")
    return pl.concat([totals, rows], how="diagonal").with_columns(pl.col(pl.Int64).fill_null(0))
