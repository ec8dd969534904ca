"""One message, hop by hop, in front of the states of its links."""

import polars as pl

from gems_des.analysis.aggregates.latency import slowest_messages
from gems_des.analysis.aggregates.passage import Passage, link_spells, passage, ways_out
from gems_des.replay.replay import Replay
from gems_des.views.charts.latency import NO_MESSAGES
from gems_des.views.charts.marks import (
    AMBER,
    BLUE,
    LINK_FILLS,
    RED,
    VIOLET,
    Chart,
    Mark,
    NothingToPlot,
    Span,
    figures,
    first_rows,
    link_name,
    rows_axis,
    time_axis,
)

_LINK = ["sender", "receiver"]
_HALF_BAND = 0.46
_MOST_LINKS, _MOST_SPELLS = 64, 5_000


def sequence(replay: Replay, flow: str | None = None, message: int | None = None) -> Chart:
    """One message hop by hop, with its links' states behind it. By default, the slowest."""
    if message is None:
        slowest = slowest_messages(replay, flow, 1)
        if slowest.is_empty():
            raise NothingToPlot(NO_MESSAGES)
        message = slowest["message"][0]
    way = passage(replay, message)
    links, title = first_rows(_links(replay, way), _headline(way), _MOST_LINKS)
    links = links.with_columns(link_name(), row=-pl.int_range(pl.len()).cast(pl.Float64))
    x = time_axis("Time", way.message["created_s"], way.until_s, margin=0.04)
    legs = way.legs.join(links, on=_LINK, nulls_equal=True, maintain_order="left")
    marks = [*_states(replay, links, x.span), *_moves(way, legs, links)]
    return Chart(title, x, rows_axis(links["link"], 1), marks)


def _headline(way: Passage) -> str:
    row = way.message
    if row["outcome"] == "delivered":
        ending = f"delivered in {row['latency_s']:.4g} s"
    else:
        cause = f", {row['cause'].replace('_', ' ')}" if row["cause"] else ""
        ending = f"{row['outcome']} at {row['last_at']}{cause}"
    return f"Message {row['message']} of {row['flow']}: {ending}"


def _links(replay: Replay, way: Passage) -> pl.DataFrame:
    """The links that it tried, and then those that it waited for in vain."""
    links, last_at = way.legs.select(_LINK), way.message["last_at"]
    if way.is_flood and len(links):
        return _path_first(links, way.message["destination"])
    if way.message["outcome"] != "delivered" and last_at not in links["sender"]:
        onward = ways_out(replay, last_at, way.until_s)
        links = pl.concat([links, onward])
    if last_at not in links["sender"] and (links.is_empty() or way.message["latency_s"] is None):
        links = pl.concat([links, pl.DataFrame([(last_at, None)], links.schema, orient="row")])
    return links.unique(maintain_order=True)


def _path_first(links: pl.DataFrame, destination: str | None) -> pl.DataFrame:
    """A flood's links, led by those that brought it to its destination or its last receiver."""
    sender_to = dict(links.select("receiver", "sender").iter_rows())
    radio, path = destination if destination in sender_to else links["receiver"][-1], []
    while radio in sender_to:
        path.append(radio)
        radio = sender_to.pop(radio)
    return links.sort(~pl.col("receiver").is_in(path), maintain_order=True)


def _states(replay: Replay, links: pl.DataFrame, span_s: Span) -> list[Mark]:
    spells = link_spells(replay, links, span_s[0], min(span_s[1], replay.end_s))
    rows = spells.head(_MOST_SPELLS).join(links, on=_LINK)
    marks = []
    for state, (label, colour, hatch) in LINK_FILLS.items():
        bands = rows.filter(state=state).select(
            left="start_s",
            bottom=pl.col("row") - _HALF_BAND,
            right="end_s",
            top=pl.col("row") + _HALF_BAND,
            tip=pl.col("link") + f": {label}",
        )
        marks.append(Mark("boxes", bands, label, colour, hatch, alpha=0.35))
    return marks


def _moves(way: Passage, legs: pl.DataFrame, links: pl.DataFrame) -> list[Mark]:
    """A hop slants from the top of its link's band, the sender, to the bottom, the receiver."""
    top, outcome = pl.col("row") + 0.5, pl.col("outcome")
    arrived = outcome.is_in(("ok", "handover"))
    took = figures(pl.col("end_s") - pl.col("start_s"))
    hops = legs.with_columns(
        x0="start_s",
        y0=top,
        x1="end_s",
        y1=top - pl.when(arrived).then(1.0).otherwise(0.7),
        tip=pl.format("{}: {} s, {}", "link", took, outcome.str.replace_all("_", " ")),
    )
    ends, tips = ("x0", "y0", "x1", "y1", "tip"), {"x": "x1", "y": "y1", "tip": "tip"}
    failed = hops.filter(~arrived & (outcome != "pending"))
    holds = pl.concat([legs.select("sender", "held_from_s", "start_s", "row"), _stay(way, links)])
    held_s = pl.col("start_s") - pl.col("held_from_s")
    held = holds.filter(held_s > 0).select(
        x0="held_from_s",
        y0=top,
        x1="start_s",
        y1=top,
        tip=pl.format("Held at {} for {} s", "sender", figures(held_s)),
    )
    good, unfinished, handed = (hops.filter(outcome=o) for o in ("ok", "pending", "handover"))
    created = pl.DataFrame({"x": way.message["created_s"], "y": 0.5})
    return [
        Mark("strokes", held, "Held", AMBER, size=5),
        Mark("strokes", good.select(ends), "Hop", BLUE, size=3),
        Mark("strokes", unfinished.select(ends), "On air at the end", BLUE, "dotted", 3),
        Mark("strokes", handed.select(ends), "Within a site", VIOLET, "dotted", 3),
        Mark("strokes", failed.select(ends), "Failed hop", RED, "dashed", 3),
        Mark("dots", hops.filter(arrived).select(**tips), "", BLUE, "circle", 9),
        Mark("dots", failed.select(**tips), "", RED, "x", 11),
        Mark("dots", created, "Created", VIOLET, "diamond", 14),
    ]


def _stay(way: Passage, links: pl.DataFrame) -> pl.DataFrame:
    """The last wait of a message that never arrived."""
    row = way.message
    since_s = max([row["created_s"], *way.legs["end_s"]])
    stay = links.filter(sender=row["last_at"]).head(0 if row["outcome"] == "delivered" else 1)
    return stay.with_columns(held_from_s=pl.lit(since_s), start_s=pl.lit(way.until_s)).select(
        "sender", "held_from_s", "start_s", "row"
    )
