"""A flow's messages, summed up so that a plot of any number of them stays small."""

from typing import Any

import polars as pl

from gems_des.errors import GemsError, suggest
from gems_des.replay.replay import Replay
from gems_des.scenario.metric_names import FLOW_METRICS

PARTS = ("airtime_s", "lost_s", "waiting_s", "queued_s")
"""What a latency is made of."""


def flow_names(replay: Replay) -> list[str]:
    """The flows that sent anything."""
    counts = ((name.rpartition("."), value) for name, value in replay.metrics.items())
    return [flow for (flow, _, metric), value in counts if metric == "sent" and value]


def flow_table(replay: Replay) -> pl.DataFrame:
    """A row of metrics for each flow that sent anything."""
    rows = [
        {"flow": flow} | {metric: replay.metrics[f"{flow}.{metric}"] for metric in FLOW_METRICS}
        for flow in flow_names(replay)
    ]
    return pl.DataFrame(rows, infer_schema_length=None)


def flow_totals(replay: Replay, flow: str | None) -> dict[str, Any]:
    """How many messages were sent, how many met each outcome, and their latency's spread."""
    latency_s = pl.col("latency_s")
    outcomes = ("delivered", "expired", "dropped", "pending")
    totals = messages_of(replay, flow, "outcome", "latency_s").select(
        *((pl.col("outcome") == outcome).sum().alias(outcome) for outcome in outcomes),
        sent=pl.len(),
        p50_s=latency_s.quantile(0.5, "linear"),
        p95_s=latency_s.quantile(0.95, "linear"),
        max_s=latency_s.max(),
    )
    return totals.row(0, named=True)


def messages_of(replay: Replay, flow: str | None, *columns: str) -> pl.DataFrame:
    """Some columns of one flow's messages, or of every message, in no particular order."""
    if flow is None:
        return pl.concat(replay.chunks("messages", *columns))
    if f"{flow}.sent" not in replay.metrics:
        raise GemsError(f"this run has no flow '{flow}'; {suggest(flow, flow_names(replay))}")
    chunks = replay.chunks("messages", *dict.fromkeys(("flow", *columns)))
    return pl.concat(chunk.filter(flow=flow).select(columns) for chunk in chunks)


def slowest_messages(replay: Replay, flow: str | None, count: int) -> pl.DataFrame:
    """The slowest deliveries, and after them the earliest messages that never arrived."""
    columns = ("message", "flow", "number", "outcome", "created_s", "latency_s")
    messages = messages_of(replay, flow, *columns)
    messages = messages.with_columns(pl.col("latency_s").round(9))
    slowest = messages.drop_nulls("latency_s").top_k(
        count, by=("latency_s", "message"), reverse=(False, True)
    )
    lost = messages.filter(pl.col("latency_s").is_null()).bottom_k(count, by="message")
    ordered = slowest.sort("latency_s", "message", descending=(True, False))
    return pl.concat([ordered, lost.sort("message")])


def latency_by_period(messages: pl.DataFrame, period_s: float) -> pl.DataFrame:
    """The spread of latency, and the losses, among the messages created in each period."""
    latency_s = pl.col("latency_s")
    return (
        messages.group_by(time_s=((pl.col("created_s") / period_s).floor() + 0.5) * period_s)
        .agg(
            least_s=latency_s.min(),
            p50_s=latency_s.quantile(0.5, "linear"),
            p95_s=latency_s.quantile(0.95, "linear"),
            most_s=latency_s.max(),
            delivered=latency_s.count(),
            lost=pl.col("outcome").is_in(("expired", "dropped")).sum(),
        )
        .sort("time_s")
    )


def time_spent(replay: Replay, flow: str | None) -> pl.DataFrame:
    """The mean of each part of a delivery's latency, for several `group`s of deliveries.

    The groups are the flows, slowest first; or within one flow, its quick and its slow messages.
    """
    arrived = messages_of(replay, flow, "flow", "latency_s", *PARTS).drop_nulls("latency_s")
    means = (pl.len().alias("messages"), pl.mean("latency_s", *PARTS))
    if flow is None or arrived.is_empty():
        by_flow = arrived.group_by(group="flow").agg(means)
        return by_flow.sort("latency_s", "group", descending=(True, False))
    arrived, count = arrived.sort("latency_s"), len(arrived)
    groups = {
        "Quicker half": arrived.head(count // 2),
        "All": arrived,
        "Slowest 5%": arrived.tail(count // 20 if count >= 40 else 0),
        "Slowest": arrived.tail(1 if count > 1 else 0),
    }
    return pl.concat(
        part.select(pl.lit(name).alias("group"), *means)
        for name, part in groups.items()
        if len(part)
    )
