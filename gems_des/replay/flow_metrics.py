"""Each flow's delivery and latency, worked out a chunk at a time."""

from collections import defaultdict
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from gems_des.replay.columns import Array, arrays, groups
from gems_des.scenario.metric_names import FLOW_METRICS, REPLY_METRICS, flows_of
from gems_des.scenario.traffic import REPLY_SUFFIX

if TYPE_CHECKING:
    from gems_des.replay.replay import Metrics, Replay

_OUTCOMES = ("delivered", "expired", "dropped", "pending")
_DELIVERED, _PENDING = 0, 3
_MEANS = {"hops": "hops_mean"} | {
    f"{part}_s": f"{part}_mean_s" for part in ("airtime", "lost", "waiting", "queued")
}


def flow_metrics(replay: Replay) -> Metrics:
    found = _measured(replay)
    if any(name.endswith(REPLY_SUFFIX) for name in found):
        trips = round_trips(replay).group_by("flow").agg("round_trip_s")
        for name, times_s in zip(trips["flow"], trips["round_trip_s"], strict=True):
            found[name] |= {"replied": len(times_s)} | _spread("round_trip", times_s.to_numpy())
    names = dict.fromkeys(flows_of(replay.scenario)) | dict.fromkeys(sorted(found))
    counts = dict.fromkeys(("sent", "replied", *_OUTCOMES), 0)
    return {
        f"{name}.{metric}": found.get(name, counts).get(metric, counts.get(metric))
        for name in names
        for metric in FLOW_METRICS | (REPLY_METRICS if name + REPLY_SUFFIX in names else {})
    }


def round_trips(replay: Replay) -> pl.DataFrame:
    """`flow`, `number` and `round_trip_s` of each message whose reply arrived."""
    chunks = replay.chunks("messages", "flow", "number", "latency_s")
    arrived = pl.concat(chunk.drop_nulls() for chunk in chunks)
    replies = arrived.filter(pl.col("flow").str.ends_with(REPLY_SUFFIX))
    answers = replies.with_columns(pl.col("flow").str.strip_suffix(REPLY_SUFFIX))
    return arrived.join(answers, on=("flow", "number")).select(
        "flow", "number", round_trip_s=pl.col("latency_s") + pl.col("latency_s_right")
    )


def _measured(replay: Replay) -> dict[str, Metrics]:
    """The flows that sent anything."""
    flows: dict[str, int] = {}
    codes = {"flow": flows, "outcome": {outcome: code for code, outcome in enumerate(_OUTCOMES)}}
    totals = np.zeros((len(_OUTCOMES) + len(_MEANS), 0))
    latencies_s, ages_s = defaultdict[int, list[Array]](list), defaultdict[int, list[Array]](list)
    columns = arrays(replay, "messages", codes, "created_s", "latency_s", *_MEANS)
    for flow, outcome, created_s, latency_s, *parts in columns:
        arrived, pending = outcome == _DELIVERED, outcome == _PENDING
        weights = [outcome == code for code in range(len(_OUTCOMES))] + [p * arrived for p in parts]
        earlier, totals = totals, np.array([np.bincount(flow, w, len(flows)) for w in weights])
        totals[:, : earlier.shape[1]] += earlier
        _keep(latencies_s, flow[arrived], latency_s[arrived])
        _keep(ages_s, flow[pending], replay.end_s - created_s[pending])
    return {
        name: _of_one_flow(sums, latencies_s[code], ages_s[code])
        for code, (name, sums) in enumerate(zip(flows, totals.T.tolist(), strict=True))
        if any(sums)
    }


def _keep(kept: defaultdict[int, list[Array]], flows: Array, values: Array) -> None:
    for flow, places in groups(flows):
        kept[flow].append(values[places])


def _of_one_flow(sums: list[float], latencies_s: list[Array], ages_s: list[Array]) -> Metrics:
    counts = {outcome: int(count) for outcome, count in zip(_OUTCOMES, sums, strict=False)}
    sent, delivered = sum(counts.values()), counts["delivered"]
    if not delivered:
        return {"sent": sent, **counts, "delivered_share": 0.0}
    spread = _spread("latency", np.concatenate(latencies_s))
    had_no_fair_chance = sum(int((ages < spread["latency_max_s"]).sum()) for ages in ages_s)
    means = zip(_MEANS.values(), sums[len(_OUTCOMES) :], strict=True)
    return {
        "sent": sent,
        "delivered_share": delivered / (sent - had_no_fair_chance),
        **counts | spread | {name: total / delivered for name, total in means},
    }


def _spread(name: str, times_s: Array) -> dict[str, float]:
    ordered, last = np.sort(times_s), len(times_s) - 1
    p50, p95 = np.interp([0.5 * last, 0.95 * last], np.arange(last + 1), ordered)
    figures = {"mean": ordered.mean(), "p50": p50, "p95": p95, "max": ordered[-1]}
    return {f"{name}_{figure}_s": float(value) for figure, value in figures.items()}
