"""The routes that messages took."""

from typing import NamedTuple

import polars as pl

from gems_des.replay.replay import Replay


class UsualRoute(NamedTuple):
    stops: tuple[str, ...]
    share: float
    """Of the flow's delivered messages."""


def usual_routes(replay: Replay) -> dict[str, UsualRoute]:
    """The commonest route of each flow that has delivered a message, floods aside."""
    is_good = (pl.col("outcome") == "ok") & pl.col("receiver").is_not_null()
    # Summed hashes tell routes apart without holding every hop at once.
    mark = (pl.struct("sender", "receiver").hash() // 2**24).sum()
    marks = [
        chunk.filter(is_good).group_by("message").agg(mark=mark)
        for chunk in replay.chunks("hops", "message", "sender", "receiver", "outcome")
    ]
    delivered = [
        chunk.filter(outcome="delivered")
        for chunk in replay.chunks(
            "messages", "message", "flow", "outcome", "created_s", "finished_s"
        )
    ]
    examples = (
        pl.concat(delivered)
        .join(pl.concat(marks).group_by("message").sum(), on="message")
        .sort("message")
        .group_by("flow", "mark", maintain_order=True)
        .agg(pl.first("message", "created_s", "finished_s"), count=pl.len())
        .with_columns(share=pl.col("count") / pl.col("count").sum().over("flow"))
        .sort("count", descending=True, maintain_order=True)
        .unique("flow", keep="first")
    )
    if examples.is_empty():
        return {}
    wanted = is_good & pl.col("message").is_in(examples["message"].to_list())
    until_s = max(examples["finished_s"])
    hops = pl.concat(chunk.filter(wanted) for chunk in replay.chunks("hops", end_s=until_s))
    ends = hops.sort("start_s").group_by("message").agg("sender", "receiver")
    return {
        row["flow"]: UsualRoute(_stops(row["sender"], row["receiver"]), row["share"])
        for row in examples.join(ends, on="message").iter_rows(named=True)
    }


def _stops(senders: list[str], receivers: list[str]) -> tuple[str, ...]:
    """Where a message crossed a site, the receiver and the next sender differ; both are stops."""
    stops: list[str] = []
    for sender, receiver in zip(senders, receivers, strict=True):
        stops += [receiver] if stops[-1:] == [sender] else [sender, receiver]
    return tuple(stops)
