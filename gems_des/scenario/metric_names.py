"""The vocabulary of metrics, shared by summaries, `expect`, sweeps and comparisons."""

from collections.abc import Iterator

from gems_des.scenario.model import Scenario
from gems_des.scenario.traffic import REPLY_SUFFIX, Send

FLOW_METRICS = {
    "sent": "Messages created.",
    "delivered": "Messages that arrived.",
    "expired": "Messages that outlived their `ttl`.",
    "dropped": "Messages out of retries, met by a full queue, or whose flood died out.",
    "pending": "Messages still under way at the end.",
    "delivered_share": "Delivered out of sent, less pending ones younger than the slowest delivery.",
    "latency_mean_s": "Mean latency of the delivered messages.",
    "latency_p50_s": "Their median latency.",
    "latency_p95_s": "Their 95th percentile, interpolated linearly.",
    "latency_max_s": "The slowest delivery.",
    "hops_mean": "Mean number of good hops in a delivery.",
    "airtime_mean_s": "Mean time that a delivery spent in good hops.",
    "lost_mean_s": "Mean time that it spent in failed hops.",
    "waiting_mean_s": "Mean time that it had no usable next hop.",
    "queued_mean_s": "Mean time that it stood behind other messages.",
}
REPLY_METRICS = {
    "replied": "Messages whose reply arrived.",
    "round_trip_mean_s": "Mean time from sending to the reply's arrival.",
    "round_trip_p50_s": "The median round trip.",
    "round_trip_p95_s": "The 95th percentile of the round trips.",
    "round_trip_max_s": "The slowest round trip.",
}
SENSOR_METRICS = {
    "confirmed_s": "Time for which it confirmed an emitter.",
    "first_confirmed_s": "When it first did.",
    "heard_s": "Time for which it heard one, faintly or better.",
    "first_heard_s": "When it first did.",
}
OBSERVER_METRICS: dict[str, str] = {}
CONTACT_METRICS: dict[str, str] = {}


def flows_of(scenario: Scenario) -> dict[str, Send]:
    """Every flow that a scenario's messages can be counted under, replies included."""
    sends: dict[str, Send] = dict(scenario.traffic)
    for actions in (*scenario.timeline, *scenario.triggers):
        for send in actions.send:
            if isinstance(send, Send) and (send.reply or send.label not in sends):
                sends[send.label] = send
    replies = {name + REPLY_SUFFIX: send.answer() for name, send in sends.items() if send.reply}
    return sends | replies


def metric_names(scenario: Scenario, near: str) -> Iterator[str]:
    """The scenario's metrics. Pairs are many, so only those whose first name starts `near`."""
    for name, send in flows_of(scenario).items():
        yield from (f"{name}.{m}" for m in FLOW_METRICS | (REPLY_METRICS if send.reply else {}))
    emitters = [name for name, unit in scenario.units.items() if unit.type != "sensor"]
    for name, unit in scenario.units.items():
        if unit.type == "sensor":
            yield from (f"{name}.{metric}" for metric in SENSOR_METRICS)
            if near.startswith(f"{name}."):
                yield from (f"{name}.{other}.{m}" for other in emitters for m in SENSOR_METRICS)
    vessels = scenario.space.vessels if scenario.space else {}
    for name in vessels:
        yield from (f"{name}.{metric}" for metric in OBSERVER_METRICS)
        if near.startswith(f"{name}."):
            targets = (other for other in vessels if other != name)
            yield from (f"{name}.{other}.{m}" for other in targets for m in CONTACT_METRICS)
