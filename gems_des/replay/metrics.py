"""The metrics of a run, worked out from its tables a chunk at a time."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import polars as pl

from gems_des.replay.space_metrics import emdar_metrics
from gems_des.scenario.metric_names import FLOW_METRICS, REPLY_METRICS, SENSOR_METRICS, flows_of
from gems_des.scenario.traffic import REPLY_SUFFIX

if TYPE_CHECKING:
    from gems_des.replay.replay import Metrics, Replay

MOST_LISTED_PAIRS = 10_000
"""Past this, a pair in which nothing was heard is listed only if it is expected."""

_OUTCOMES = ("delivered", "expired", "dropped", "pending")
_PARTS = ("airtime", "lost", "waiting", "queued")


def measure(replay: Replay) -> Metrics:
    ground = _flow_metrics(replay) | _sensor_metrics(replay)
    return ground | emdar_metrics(replay, MOST_LISTED_PAIRS)


def _spread(column: str, name: str) -> list[pl.Expr]:
    times = pl.col(column)
    return [
        times.mean().alias(f"{name}_mean_s"),
        times.quantile(0.5, "linear").alias(f"{name}_p50_s"),
        times.quantile(0.95, "linear").alias(f"{name}_p95_s"),
        times.max().alias(f"{name}_max_s"),
    ]


def _flow_metrics(replay: Replay) -> Metrics:
    flows = flows_of(replay.scenario)
    found: dict[str, Metrics] = {name: {} for name in flows}
    if replay.row_count("messages"):
        for row in _flow_rows(replay):
            found.setdefault(str(row.pop("flow")), {}).update(row)
    metrics: Metrics = {}
    for name, values in found.items():
        has_replies = name + REPLY_SUFFIX in found
        for metric in FLOW_METRICS | (REPLY_METRICS if has_replies else {}):
            is_count = metric in ("sent", "replied", *_OUTCOMES)
            metrics[f"{name}.{metric}"] = values.get(metric, 0 if is_count else None)
    return metrics


def _flow_rows(replay: Replay) -> Iterator[Metrics]:
    arrived = pl.col("outcome") == "delivered"
    means = {"hops_mean": "hops"} | {f"{part}_mean_s": f"{part}_s" for part in _PARTS}
    sums, latencies, pending, has_replies = [], [], [], False
    columns = ("flow", "outcome", "created_s", "latency_s", *means.values())
    for chunk in replay.chunks("messages", *columns):
        rows = chunk.lazy().with_columns(pl.col("flow").cast(pl.Categorical))
        counts = [(pl.col("outcome") == outcome).sum().alias(outcome) for outcome in _OUTCOMES]
        totals = [(pl.col(column) * arrived).sum().alias(name) for name, column in means.items()]
        sums.append(rows.group_by("flow").agg(*counts, *totals, sent=pl.len()).collect())
        latencies.append(rows.filter(arrived).select("flow", "latency_s").collect())
        waits = rows.filter(pl.col("outcome") == "pending")
        pending.append(waits.select("flow", age_s=replay.end_s - pl.col("created_s")).collect())
        has_replies |= sums[-1]["flow"].cast(pl.String).str.ends_with(REPLY_SUFFIX).any()
    spread = pl.concat(latencies).lazy().group_by("flow").agg(_spread("latency_s", "latency"))
    no_fair_chance = (
        pl.concat(pending)
        .lazy()
        .join(spread, on="flow")
        .group_by("flow")
        .agg(young=(pl.col("age_s") < pl.col("latency_max_s")).sum())
    )
    yield from (
        pl.concat(sums)
        .lazy()
        .group_by("flow")
        .sum()
        .join(spread, on="flow", how="left")
        .join(no_fair_chance, on="flow", how="left")
        .with_columns(
            (pl.col(*means) / pl.col("delivered")).fill_nan(None),
            delivered_share=pl.col("delivered") / (pl.col("sent") - pl.col("young").fill_null(0)),
        )
        .sort(pl.col("flow").cast(pl.String))
        .collect()
        .iter_rows(named=True)
    )
    if has_replies:
        trips = round_trips(replay).group_by("flow")
        yield from trips.agg(*_spread("round_trip_s", "round_trip"), replied=pl.len()).to_dicts()


def round_trips(replay: Replay) -> pl.DataFrame:
    """`flow`, `number` and `round_trip_s` of each message whose reply arrived."""
    chunks = replay.chunks("messages", "flow", "number", "latency_s")
    arrived = pl.concat(chunk.drop_nulls() for chunk in chunks)
    replies = arrived.filter(pl.col("flow").str.ends_with(REPLY_SUFFIX))
    answers = replies.with_columns(pl.col("flow").str.strip_suffix(REPLY_SUFFIX))
    return arrived.join(answers, on=("flow", "number")).select(
        "flow", "number", round_trip_s=pl.col("latency_s") + pl.col("latency_s_right")
    )


def _sensor_metrics(replay: Replay) -> Metrics:
    units = replay.scenario.units
    sensors = [name for name, unit in units.items() if unit.type == "sensor"]
    emitters = [name for name, unit in units.items() if unit.type != "sensor"]
    subjects = list(sensors)
    if len(sensors) * len(emitters) <= MOST_LISTED_PAIRS:
        subjects += [f"{sensor}.{emitter}" for sensor in sensors for emitter in emitters]
    else:
        expected = (name.rpartition(".") for name in replay.scenario.expect)
        subjects += [subject for subject, _, metric in expected if metric in SENSOR_METRICS]
    found: dict[str, Metrics] = {subject: {} for subject in subjects}
    if replay.row_count("detections"):
        for row in _sensor_rows(replay):
            found.setdefault(str(row.pop("subject")), {}).update(row)
    return {
        f"{subject}.{metric}": values.get(metric, None if metric.startswith("first_") else 0.0)
        for subject, values in found.items()
        for metric in SENSOR_METRICS
    }


def _sensor_rows(replay: Replay) -> Iterator[Metrics]:
    sides = {name: unit.side for name, unit in replay.scenario.units.items()}
    names = pl.Enum(list(sides))
    side_codes = pl.Series(list(sides.values())).rank("dense")
    sensor_side, emitter_side = (
        pl.lit(side_codes).gather(pl.col(column).to_physical()) for column in ("sensor", "emitter")
    )
    tiers = {"heard": pl.lit(value=True), "confirmed": pl.col("tier") == "confirmed"}
    pairs: dict[str, list[pl.DataFrame]] = {word: [] for word in tiers}
    unions: dict[str, list[pl.DataFrame]] = {word: [] for word in tiers}
    total = {"total_s": (pl.col("end_s") - pl.col("start_s")).sum(), "first_s": pl.min("start_s")}
    for chunk in replay.chunks("detections"):
        coded = chunk.cast({"sensor": names, "emitter": names})
        for word, is_tier in tiers.items():
            spells = coded.lazy().filter(is_tier)
            pairs[word].append(spells.group_by("sensor", "emitter").agg(**total).collect())
            unions[word].append(_union(spells.filter(sensor_side != emitter_side)).collect())
    for word in tiers:
        by_pair = (
            pl.concat(pairs[word]).lazy().group_by(subject=pl.format("{}.{}", "sensor", "emitter"))
        )
        by_sensor = _union(pl.concat(unions[word]).lazy()).group_by(
            subject=pl.col("sensor").cast(pl.String)
        )
        both = pl.concat(
            [by_sensor.agg(**total), by_pair.agg(pl.sum("total_s"), pl.min("first_s"))]
        )
        named = both.rename({"total_s": f"{word}_s", "first_s": f"first_{word}_s"})
        yield from named.sort("subject").collect().iter_rows(named=True)


def _union(spells: pl.LazyFrame) -> pl.LazyFrame:
    """Each sensor's spells with the overlapping ones joined."""
    reached_s = pl.col("end_s").cum_max().shift().over("sensor")
    opens = (pl.col("start_s") > reached_s).fill_null(value=True)
    return (
        spells.select("sensor", "start_s", "end_s")
        .sort("sensor", "start_s")
        .group_by(spell=opens.cum_sum())
        .agg(pl.first("sensor"), pl.min("start_s"), pl.max("end_s"))
        .drop("spell")
    )
