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
    "delivered_share": "Delivered out of sent, less those pending for under the slowest latency.",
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
OBSERVER_METRICS = {
    "cycles": "System cycles for which its EMDAR was on.",
    "first_contact_s": "When it first showed any vessel.",
    "shown_share": "The share of its cycles that showed any vessel.",
    "false_alarms": "Cosmic, held and injected blips.",
    "false_alarms_per_cycle": "Their mean number in a cycle, on the four arrays together.",
    "false_alarm_share": "Their share of all its blips.",
}
CONTACT_METRICS = {
    "first_contact_s": "When the observer first showed the target.",
    "shown_cycles": "Cycles that showed it in at least one band.",
    "shown_share": "Their share of the observer's cycles.",
    "error_mean": "The mean distance from its blips to its true x and y, in grids.",
    "error_max": "The greatest such distance.",
    "silent_cycles": "Cycles lost because it emitted nothing toward the observer.",
    "out_of_range_cycles": "Cycles lost because it was beyond 5000 grids.",
    "masked_cycles": "Cycles lost behind a body.",
    "background_cycles": "Cycles lost because radiation areas drowned every band.",
    "faint_cycles": "Cycles lost because what was left did not clear its band's `floor`.",
    "corrupted_cycles": "Cycles lost because every offset passed its cutoff.",
}


def flows_of(scenario: Scenario) -> dict[str, Send]:
    """Every flow that a scenario's messages can be counted under, replies included."""
    sends: dict[str, Send] = dict(scenario.traffic)
    for actions in (*scenario.timeline, *scenario.triggers):
        for send in actions.send:
            if isinstance(send, Send) and (send.reply or send.label not in sends):
                sends[send.label] = send
    replies = {name + REPLY_SUFFIX: send.answer() for name, send in sends.items() if send.reply}
    return sends | replies


def observers_of(scenario: Scenario) -> list[str]:
    """The vessels that have EMDAR at the start, or whose `emdar` the scenario sets later."""
    vessels = scenario.space.vessels if scenario.space else {}
    paths = {
        path.strip().removeprefix("space.vessels.")
        for actions in (*scenario.timeline, *scenario.triggers)
        for path in actions.set
    }
    return [name for name, vessel in vessels.items() if vessel.emdar or f"{name}.emdar" in paths]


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
    for name in observers_of(scenario):
        yield from (f"{name}.{metric}" for metric in OBSERVER_METRICS)
        if near.startswith(f"{name}."):
            targets = (other for other in vessels if other != name)
            yield from (f"{name}.{other}.{m}" for other in targets for m in CONTACT_METRICS)
