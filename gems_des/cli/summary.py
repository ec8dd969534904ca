"""What a run found, in the terminal."""

import shlex
from collections.abc import Iterator

import polars as pl
from rich.text import Text

from gems_des.analysis.aggregates.jamming import jammed_links, jammers_at
from gems_des.analysis.verifying import Difference
from gems_des.cli.output import note, plain, say, warn
from gems_des.cli.space_summary import space_sections
from gems_des.cli.tables import MOST_SECTION_ROWS, cell, show, titled_table
from gems_des.replay.replay import Expectation, Replay
from gems_des.replay.routes import usual_routes

_CURVES = {"inverse": "300 / f", "linear": "(3030 - f) / 300"}
_PARTS = ("airtime", "lost", "waiting", "queued")


def print_summary(replay: Replay) -> None:
    scenario, header = replay.scenario, replay.header
    say(scenario.name, "bold")
    delay = scenario.physics.delay
    curve = f"; a hop takes {_CURVES[delay]} s ({delay} curve)" if scenario.units else ""
    say(f"{replay.end_s:g} s with seed {header.seed}{curve}", "dim")
    if header.cut_short:
        say(f"Cut short: the scenario goes on to {scenario.duration_s:g} s.", "yellow")
    _print_flows(replay)
    titled_table(
        "Jamming", ("link", "first jammed by", "from s", "in all s"), _jamming_rows(replay)
    )
    titled_table(
        "Sensors",
        ("sensor", "emitter", "first heard s", "heard s", "first confirmed s", "confirmed s"),
        _sensor_rows(replay),
    )
    for title, headers, rows in space_sections(replay):
        titled_table(title, headers, rows)
    titled_table("Expectations", ("metric", "wanted", "value", ""), _expectation_rows(replay), None)
    path = shlex.quote(str(replay.path))
    say()
    say(f"Replay: {replay.path}")
    say(f"Next:   gems view {path}")


def metrics_frame(replay: Replay) -> pl.DataFrame:
    schema = {"metric": pl.String, "value": pl.Float64}
    return pl.DataFrame(list(replay.metrics.items()), schema, orient="row")


def print_metrics(replay: Replay, format: str) -> None:
    show(metrics_frame(replay), format)
    for failed in (expectation for expectation in replay.expectations if not expectation.met):
        warn(f"{failed.metric} is {cell(failed.value)}, but should be {_wanted(failed)}")
    note(f"Replay: {replay.path}")


def print_difference(difference: Difference, first: str, second: str) -> None:
    column = f", column {difference.column}" if difference.column else ""
    say(f"The first difference is at {difference.time_s:g} s, in {difference.table}{column}:")
    for label, row in ((first, difference.first), (second, difference.second)):
        fields = ", ".join(f"{k}={v}" for k, v in (row or {}).items() if v is not None)
        say(f"  {label}: {fields or 'no such row'}")


def _print_flows(replay: Replay) -> None:
    metrics = replay.metrics
    flows = [name.removesuffix(".sent") for name in metrics if name.endswith(".sent")]

    def values(flow: str, *names: str) -> list[float | None]:
        return [metrics.get(f"{flow}.{name}") for name in names]

    def rounded(flow: str, *names: str) -> list[float | None]:
        return [value and round(value, 3) for value in values(flow, *names)]

    delivery = (
        (
            flow,
            *values(flow, "sent", "delivered"),
            None
            if (share := metrics[f"{flow}.delivered_share"]) is None
            else round(100.0 * share, 1),
            *values(flow, "pending"),
            *rounded(flow, "latency_mean_s", "latency_p50_s", "latency_p95_s", "latency_max_s"),
        )
        for flow in flows
    )
    headers = ("flow", "sent", "delivered", "%", "pending", "mean s", "p50 s", "p95 s", "max s")
    titled_table("Delivery and latency", headers, delivery)
    routes = usual_routes(replay) if flows else {}
    parts = (
        (
            flow,
            *rounded(flow, *(f"{part}_mean_s" for part in _PARTS)),
            f"{' > '.join(route.stops)} ({route.share:.0%})"
            if (route := routes.get(flow))
            else f"{(hops := metrics[f'{flow}.hops_mean']):.3g} hop{'s' * (hops != 1)} on average",
        )
        for flow in flows
        if metrics[f"{flow}.delivered"]
    )
    titled_table("Where the time went (mean s)", ("flow", *_PARTS, "usual route"), parts)
    trips = ("round_trip_mean_s", "round_trip_p50_s", "round_trip_p95_s")
    titled_table(
        "Round trips",
        ("flow", "replied", "mean s", "p50 s", "p95 s"),
        (
            (f, *values(f, "replied"), *rounded(f, *trips))
            for f in flows
            if f"{f}.replied" in metrics
        ),
    )
    titled_table(
        "Not delivered", ("flow", "outcome", "cause", "at", "messages"), _loss_rows(replay)
    )


def _loss_rows(replay: Replay) -> Iterator[tuple[object, ...]]:
    keys = "flow", "outcome", "cause", "last_at"
    counts = [
        chunk.filter(pl.col("cause").is_not_null()).group_by(keys).len()
        for chunk in replay.chunks("messages", *keys)
    ]
    totals = pl.concat(counts).group_by(keys).sum().sort(keys)
    return totals.sort("len", descending=True, maintain_order=True).iter_rows()


def _jamming_rows(replay: Replay) -> Iterator[tuple[object, ...]]:
    links = jammed_links(replay)
    for index, (sender, receiver, first_s, total_s) in enumerate(links.iter_rows()):
        culprits = jammers_at(replay, receiver, first_s) if index < MOST_SECTION_ROWS else ()
        yield f"{sender} > {receiver}", ", ".join(culprits), round(first_s, 3), round(total_s, 3)


def _sensor_rows(replay: Replay) -> Iterator[tuple[object, ...]]:
    units, metrics = replay.scenario.units, replay.metrics
    names = ("first_heard_s", "heard_s", "first_confirmed_s", "confirmed_s")
    for sensor in (name for name, unit in units.items() if unit.type == "sensor"):
        others = (name for name, unit in units.items() if unit.side != units[sensor].side)
        heard = [name for name in others if metrics.get(f"{sensor}.{name}.heard_s")]
        for emitter in heard:
            found = (metrics[f"{sensor}.{emitter}.{name}"] for name in names)
            yield sensor, emitter, *(value and round(value, 3) for value in found)
        if not heard:
            yield sensor, "no one of another side", None, 0.0, None, 0.0


def _expectation_rows(replay: Replay) -> Iterator[tuple[object, ...]]:
    for expectation in replay.expectations:
        verdict = Text("met", "green") if expectation.met else Text("FAILED", "bold red")
        yield plain(expectation.metric), _wanted(expectation), expectation.value, verdict


def _wanted(expectation: Expectation) -> str:
    least, most = expectation.bounds.min, expectation.bounds.max
    if least is None or most is None:
        return f"at most {most:g}" if least is None else f"at least {least:g}"
    return f"{least:g}" if least == most else f"{least:g} to {most:g}"
