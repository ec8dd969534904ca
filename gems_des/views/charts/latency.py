"""How long a flow's messages took, when, and on what."""

import numpy as np
import polars as pl

from gems_des.analysis.aggregates.latency import PARTS, latency_by_period, messages_of, time_spent
from gems_des.replay.replay import Replay
from gems_des.views.charts.marks import (
    AMBER,
    BLUE,
    GREY,
    RED,
    VIOLET,
    Axis,
    Chart,
    Mark,
    NothingToPlot,
    bars,
    figures,
    first_rows,
    rows_axis,
    time_axis,
)

MOST_DOTS = 2_000
"""Past this many messages, latency through time is drawn by period."""
NO_MESSAGES = "No messages were sent. Add a flow under `traffic` in the scenario."
_NONE_ARRIVED = "No message arrived. The sequence chart shows what stopped each one."
_PERIODS, _BINS, _CURVE_STEPS, _MOST_NOTES = 120, 36, 400, 20
_PART_FILLS = (
    ("On air", BLUE, ""),
    ("Failed hops", RED, "x"),
    ("No route", AMBER, "/"),
    ("Queued", VIOLET, "."),
)
_OUTCOME_DOTS = {
    "delivered": (BLUE, "circle", 6, 0.8),
    "expired": (RED, "x", 7, 1.0),
    "dropped": (RED, "diamond", 10, 0.8),
    "pending": (GREY, "square", 7, 0.8),
}


def _messages(replay: Replay, flow: str | None, *columns: str) -> pl.DataFrame:
    messages = messages_of(replay, flow, *columns)
    if messages.is_empty():
        raise NothingToPlot(f"'{flow}' sent nothing before the run ended." if flow else NO_MESSAGES)
    return messages


def _of(flow: str | None) -> str:
    return f": {flow}" if flow else ""


def latency_distribution(replay: Replay, flow: str | None = None) -> Chart:
    """How many deliveries took how long, with the median and the 95th percentile."""
    arrived = _messages(replay, flow, "latency_s")["latency_s"].drop_nulls()
    if arrived.is_empty():
        raise NothingToPlot(_NONE_ARRIVED)
    latencies_s = arrived.round(9).sort().to_numpy()
    right_s = 1.07 * float(latencies_s[-1]) or 1.0
    counts, edges_s = np.histogram(latencies_s, _BINS, (0, right_s))
    tip = pl.format("{} took {} to {} s", "count", *(figures(pl.col(c)) for c in ("left", "right")))
    bins = (
        pl.DataFrame({"left": edges_s[:-1], "right": edges_s[1:], "count": counts})
        .filter(pl.col("count") > 0)
        .select(
            "left",
            bottom=0.0,
            right=pl.col("right") - right_s / _BINS / 12,
            top=100 * pl.col("count") / len(latencies_s),
            tip=tip,
        )
    )
    picked = np.linspace(0, len(latencies_s) - 1, _CURVE_STEPS).round().astype(int)
    steps_s = np.unique(latencies_s[picked])
    reached = 100 * np.searchsorted(latencies_s, steps_s, "right") / len(latencies_s)
    stairs = {"x": np.r_[0, steps_s.repeat(2), right_s], "y": np.r_[0, 0, reached.repeat(2)]}
    marks = [
        Mark("boxes", bins, "Share", BLUE),
        Mark("line", pl.DataFrame(stairs), "Cumulative", GREY),
    ]
    for percentile, colour, dash in ((50, VIOLET, "dotted"), (95, AMBER, "dashed")):
        at_s = float(np.percentile(latencies_s, percentile))
        rule = pl.DataFrame({"x0": at_s, "y0": 0.0, "x1": at_s, "y1": 104.0})
        marks.append(Mark("strokes", rule, f"p{percentile} {at_s:.3g} s", colour, dash))
    x, y = Axis("Latency (s)", (0, right_s)), Axis("Deliveries (%)", (0, 104))
    return Chart(f"Latency distribution{_of(flow)}", x, y, marks)


def latency_through_time(replay: Replay, flow: str | None = None) -> Chart:
    """Each message's latency against when it was sent. Those undelivered stand along the top."""
    messages = _messages(replay, flow, "message", "created_s", "latency_s", "outcome")
    slowest_s = messages.select(pl.max("latency_s")).item() or 1.0
    shelf_s, top_s = 1.13 * slowest_s, 1.2 * slowest_s
    notes = replay.table("notes").head(_MOST_NOTES)
    rules = notes.with_columns(x0="time_s", y0=0.0, x1="time_s", y1=top_s, tip="text")
    x, y = time_axis("Sent at", 0, replay.end_s), Axis("Latency (s)", (-0.03 * top_s, top_s))
    edges = {"left": x.span[0], "bottom": 2 * shelf_s - top_s, "right": x.span[1], "top": top_s}
    few, many = messages, messages.clear()
    if len(messages) > MOST_DOTS:
        few, many = many, few
    is_used = few["latency_s"].has_nulls() or many["outcome"].is_in(("expired", "dropped")).any()
    shelf = pl.DataFrame(edges).head(int(is_used))
    marks = [
        Mark("boxes", shelf, "Never arrived", GREY, alpha=0.15),
        Mark("strokes", rules.select("x0", "y0", "x1", "y1", "tip"), "Note", GREY, "dashed", 1.5),
        *_each_message(few, shelf_s),
        *_each_period(many, replay.end_s / _PERIODS or 1.0, shelf_s),
    ]
    return Chart(f"Latency through time{_of(flow)}", x, y, marks)


def _each_message(messages: pl.DataFrame, shelf_s: float) -> list[Mark]:
    how = pl.coalesce(figures(pl.col("latency_s")) + " s", "outcome")
    points = messages.with_columns(
        x="created_s",
        y=pl.col("latency_s").fill_null(shelf_s),
        tip=pl.format("Message {}: {}", "message", how),
    )
    columns = ("x", "y", "tip", "message")
    return [
        Mark("dots", points.filter(outcome=outcome).select(columns), outcome.capitalize(), *style)
        for outcome, style in _OUTCOME_DOTS.items()
    ]


def _each_period(messages: pl.DataFrame, period_s: float, shelf_s: float) -> list[Mark]:
    periods, middle_s = latency_by_period(messages, period_s), pl.col("time_s")
    spread = periods.drop_nulls("most_s").select(
        left=middle_s - period_s / 2,
        bottom="least_s",
        right=middle_s + period_s / 2,
        top="most_s",
        tip=pl.format("{} delivered, the slowest in {} s", "delivered", figures(pl.col("most_s"))),
    )
    losses = periods.filter(pl.col("lost") > 0).select(
        x=middle_s, y=shelf_s, tip=pl.format("{} expired or dropped", "lost")
    )
    return [
        Mark("boxes", spread, "Least to most", BLUE, alpha=0.25),
        Mark("line", periods.select(x=middle_s, y="p95_s"), "p95", AMBER, "dashed"),
        Mark("line", periods.select(x=middle_s, y="p50_s"), "p50", BLUE),
        Mark("dots", losses, "Some lost", RED, "x", 7),
    ]


def where_time_went(replay: Replay, flow: str | None = None) -> Chart:
    """Mean latency split into time on air, in failed hops, with no route and queued."""
    _messages(replay, flow, "number")
    table, title = first_rows(time_spent(replay, flow), f"Where the time went{_of(flow)}")
    if table.is_empty():
        raise NothingToPlot(_NONE_ARRIVED)
    marks = bars(table, dict(zip(PARTS, _PART_FILLS, strict=True)), " s")
    x = Axis("Mean time (s)", (0, 1.03 * max(table["latency_s"]) or 1.0))
    return Chart(title, x, rows_axis(table["group"], 3), marks)
