"""One message's way through the net, and what its links were doing meanwhile."""

from typing import Any, NamedTuple

import polars as pl

from gems_des.errors import GemsError
from gems_des.physics.compiled import INSTANT_S
from gems_des.replay.replay import Replay

_LINK = ["sender", "receiver"]
_LEG = [*_LINK, "start_s", "end_s", "outcome"]
_MOST_WAYS_OUT = 4


class Passage(NamedTuple):
    message: dict[str, Any]
    """Its row of `messages`."""
    until_s: float
    """When it and its last hop were over, or else the run was."""
    legs: pl.DataFrame
    """`sender receiver start_s end_s outcome held_from_s` of each move, in order.

    A flood has one for each first copy. A move within a site has the outcome `handover`.
    The sender had the message, or its last try was over, at `held_from_s`.
    """
    is_flood: bool


def passage(replay: Replay, message: int) -> Passage:
    found = _rows_of(replay, "messages", message)
    if found.is_empty():
        numbers = pl.concat(replay.chunks("messages", "message"))["message"].to_numpy()
        known = (
            f"they go from {numbers.min()} to {numbers.max()}" if len(numbers) else "it has none"
        )
        raise GemsError(f"this run has no message {message}; {known}")
    row = found.row(0, named=True)
    hops = _rows_of(replay, "hops", message, row["created_s"])
    if is_flood := hops["receiver"].has_nulls():
        legs = _flooded(hops, _rows_of(replay, "receptions", message, row["created_s"]))
    else:
        legs = _routed(hops, _rows_of(replay, "handovers", message, row["created_s"]))
    legs = legs.with_columns(pl.col("held_from_s").fill_null(row["created_s"]))
    finished_s = replay.end_s if row["finished_s"] is None else row["finished_s"]
    return Passage(row, max([finished_s, *legs["end_s"]]), legs, is_flood)


def _rows_of(replay: Replay, table: str, message: int, start_s: float = 0.0) -> pl.DataFrame:
    chunks = replay.chunks(table, start_s=start_s)
    return pl.concat(chunk.filter(pl.col("message") == float(message)) for chunk in chunks)


def _routed(hops: pl.DataFrame, handovers: pl.DataFrame) -> pl.DataFrame:
    at_once = handovers.select(*_LINK, start_s="time_s", end_s="time_s", outcome=pl.lit("handover"))
    legs = pl.concat([hops.select(_LEG), at_once]).sort("start_s", "end_s", maintain_order=True)
    return legs.with_columns(held_from_s=pl.col("end_s").shift())


def _flooded(hops: pl.DataFrame, receptions: pl.DataFrame) -> pl.DataFrame:
    sent = hops.select("sender", "start_s", "end_s", "outcome")
    by_air = (pl.col("time_s") - pl.col("end_s")).abs() <= INSTANT_S
    copies = receptions.join(sent, on="sender", how="left").select(
        *_LINK,
        start_s=pl.when(by_air).then("start_s").otherwise("time_s"),
        end_s="time_s",
        outcome=pl.when(by_air).then(pl.lit("ok")).otherwise(pl.lit("handover")),
    )
    arrivals = receptions.select(sender="receiver", held_from_s="time_s").unique("sender")
    legs = copies if len(copies) else hops.select(_LEG)
    return legs.join(arrivals, on="sender", how="left").sort("start_s", "end_s", *_LINK)


def link_spells(replay: Replay, links: pl.DataFrame, start_s: float, end_s: float) -> pl.DataFrame:
    """`sender receiver state start_s end_s` of each spell of these links within a time."""
    changes = pl.concat(
        chunk.join(links, on=_LINK, how="semi", maintain_order="left")
        for chunk in replay.chunks("link_changes", end_s=end_s)
    )
    since_s = pl.col("time_s").clip(start_s, end_s)
    return (
        changes.sort("time_s", maintain_order=True)
        .select(*_LINK, "state", start_s=since_s)
        .with_columns(end_s=pl.col("start_s").shift(-1).over(_LINK).fill_null(end_s))
        .filter(pl.col("end_s") > pl.col("start_s"))
    )


def ways_out(replay: Replay, radio: str, until_s: float) -> pl.DataFrame:
    """The links from a radio that were last usable, which tell why a message stayed there."""
    changes = pl.concat(
        chunk.filter(sender=radio) for chunk in replay.chunks("link_changes", end_s=until_s)
    )
    last_ok_s = pl.col("time_s").filter(state="ok").max()
    ranked = changes.group_by(_LINK).agg(last_ok_s=last_ok_s)
    ordered = ranked.sort("last_ok_s", "receiver", descending=(True, False), nulls_last=True)
    return ordered.select(_LINK).head(_MOST_WAYS_OUT)
