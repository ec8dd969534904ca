"""Whether a run met each objective of its mission, and why, with nothing that places an enemy."""

from typing import NamedTuple

import polars as pl

from gems_des.analysis.course.student_view import hidden_units, task_of
from gems_des.analysis.survey import exposure_table, link_table
from gems_des.analysis.wording import number
from gems_des.physics.radio import in_band
from gems_des.radio.field import Field
from gems_des.replay.replay import Expectation, Replay
from gems_des.scenario.metric_names import SENSOR_METRICS, flows_of
from gems_des.scenario.paths import split_name
from gems_des.scenario.traffic import REPLY_SUFFIX

_CURES = {
    "inactive": "one end is switched off",
    "off_frequency": "the two are not on one frequency: tune them alike, or widen one",
    "out_of_range": "it is too far: raise the power, lower the frequency or shorten the hop",
    "blocked": "the ground blocks it, and no power helps: go over the obstacle, or round it",
    "weak": "the ground takes too much of it: find a clearer line, or a stronger signal",
    "bandwidth_penalty": "the power is spread too thinly: narrow the bandwidth",
    "jammed": "a jammer drowns it: leave its frequency, outshout it or put a hill in its way",
}


class Objective(NamedTuple):
    sentence: str
    met: bool
    why: str


def objectives(replay: Replay) -> list[Objective]:
    """The objectives of a whole run of a mission, in the order of `expect`."""
    sentences = task_of(replay.scenario).objectives
    return [
        Objective(sentences.get(found.metric, found.metric), found.met, _why(replay, found))
        for found in replay.expectations
    ]


def _why(replay: Replay, found: Expectation) -> str:
    scenario, (subject, _, metric) = replay.scenario, found.metric.rpartition(".")
    if flow := flows_of(scenario).get(subject):
        if scenario.units[flow.source].side != task_of(scenario).side:
            return _enemy_traffic(replay, subject, met=found.met)
        if "latency" in metric or "round_trip" in metric:
            return _speed(replay, subject, found)
        if metric.startswith("delivered"):
            return _arrivals(replay, subject) + (
                "" if found.met else f" {_obstacle(replay, subject)}"
            )
    elif metric in SENSOR_METRICS and (named := split_name(subject, scenario.units)):
        return _hearing(replay, named[0], ".".join(named[1]), found)
    value = "no value" if found.value is None else number(found.value)
    return f"The run gave {value} for {metric.replace('_', ' ')}."


def _arrivals(replay: Replay, name: str) -> str:
    delivered, sent = (replay.metrics[f"{name}.{count}"] for count in ("delivered", "sent"))
    return f"{delivered} of {sent} messages arrived." if sent else "No message got under way."


def _obstacle(replay: Replay, name: str) -> str:
    """The link that came nearest to carrying on the first message, or reply, that was lost."""
    asking = name.removesuffix(REPLY_SUFFIX)
    is_its = pl.col("flow").is_in([asking, asking + REPLY_SUFFIX])
    lost = replay.messages.filter(is_its, pl.col("outcome") != "delivered")
    if lost.is_empty():
        return "None was lost on the way."
    first = lost.row(0, named=True)
    links = link_table(replay.scenario_at(first["created_s"]))
    reached = {first["source"]}
    while True:
        onward = links.filter(pl.col("sender").is_in(reached), ~pl.col("receiver").is_in(reached))
        if not (joined := set(onward.filter(state="ok")["receiver"])):
            break
        reached |= joined
    if first["destination"] in reached or onward.is_empty():
        return "There was a way through, but it was too slow, too busy or broken on the way."
    best = onward.sort("distance_km").row(0, named=True)
    return f"From {best['sender']} to {best['receiver']}, {_CURES[best['state']]}."


def _speed(replay: Replay, name: str, found: Expectation) -> str:
    if found.value is None:
        return f"Nothing arrived to be timed. {_obstacle(replay, name)}"
    arrived = replay.messages.filter(flow=name, outcome="delivered")
    slowest = arrived.sort("latency_s").row(-1, named=True)
    hops = replay.hops.filter(message=slowest["message"], outcome="ok")
    tunings = " and ".join(f"{mhz:g}" for mhz in hops["frequency_mhz"].unique().sort())
    told = f"It took {number(found.value)} s"
    if hops.is_empty():
        return f"{told}."
    told += f", with {len(hops)} hop{'s' * (len(hops) > 1)} at {tunings} MHz"
    told += " on the way out" * ("round_trip" in found.metric)
    if (held_s := slowest["latency_s"] - slowest["airtime_s"]) > 1e-6:
        told += f" and {number(held_s)} s of waiting and trying again"
    return f"{told}." + ("" if found.met else " A hop is quicker at a higher frequency.")


def _hearing(replay: Replay, sensor: str, emitter: str, found: Expectation) -> str:
    units, side = replay.scenario.units, task_of(replay.scenario).side
    verb = "confirmed" if "confirmed" in found.metric.rpartition(".")[2] else "heard"
    others = [emitter] if emitter else [n for n in units if units[n].side != units[sensor].side]
    spells = replay.detections.filter(pl.col("emitter").is_in(others), sensor=sensor)
    enough = spells.filter(tier="confirmed") if verb == "confirmed" else spells
    hidden = hidden_units(replay.scenario)
    listener = "The enemy" if sensor in hidden else sensor
    if enough.is_empty():
        whom = "them" if hidden.intersection(others) else emitter or "anyone"
        told = f"{listener} never {verb} {'you' if units[sensor].side != side else whom}."
        if found.met or units[sensor].side != side:
            return told
        return f"{told} {_deafness(replay, sensor, others, is_faint=not spells.is_empty())}"
    names = {"the enemy" if name in hidden else name for name in enough["emitter"]}
    first_s = number(enough["start_s"][0])
    told = f"{listener} {verb} {' and '.join(sorted(names))}, first at {first_s} s."
    if found.met:
        return told
    if units[sensor].side == side:
        return f"{told} A sensor that stays on the frequency catches more than one that scans."
    return f"{told} Lower power, a higher frequency or a hill in the way makes a sender quieter."


def _deafness(replay: Replay, sensor: str, others: list[str], *, is_faint: bool) -> str:
    if is_faint and _own_jamming(replay, sensor):
        return (
            "It heard something faintly, through your own jamming: "
            "move it away from your jammer, or closer to them."
        )
    if is_faint:
        return "It heard something faintly: move closer or higher, or raise the sensitivity."
    unit = replay.scenario.units[sensor]
    pairs = exposure_table(replay.scenario).filter(pl.col("emitter").is_in(others), sensor=sensor)
    if not unit.active:
        return "It is switched off."
    if unit.scan_mhz or pairs["received"].is_null().all():
        return "It was not on their frequency as they spoke: look for a peak on its spectrum."
    return "It is on their frequency, but too far away or behind a hill."


def _own_jamming(replay: Replay, sensor: str) -> bool:
    """Whether a jammer of the sensor's side reaches it on its frequency."""
    units = replay.scenario.units
    own = [n for n, u in units.items() if (u.type, u.side) == ("jammer", units[sensor].side)]
    return not replay.detections.filter(pl.col("emitter").is_in(own), sensor=sensor).is_empty()


def _enemy_traffic(replay: Replay, name: str, *, met: bool) -> str:
    told = f"Of the enemy's traffic, {_arrivals(replay, name)}"
    arrived = replay.messages.filter(flow=name, outcome="delivered")
    if met or arrived.is_empty():
        return told
    return f"{told} {_weak_jamming(replay, arrived['message'][-1])}"


def _weak_jamming(replay: Replay, message: int) -> str:
    """Why the student's jammers let the last hop of a message through."""
    hops = replay.hops.filter(message=message, outcome="ok").drop_nulls("receiver")
    if hops.is_empty():
        return "A flood stops only when every way on is jammed."
    hop = hops.row(-1, named=True)
    field = Field.of(scenario := replay.scenario_at(hop["start_s"]))
    own = [n for n, u in scenario.units.items() if u.side == task_of(replay.scenario).side]
    jammers = [field.units[field.index[n]] for n in own if scenario.units[n].type == "jammer"]
    if not (active := [jammer for jammer in jammers if jammer["active"]]):
        return "No jammer of yours was on."
    receiver = field.units[field.index[hop["receiver"]]]
    if not any(in_band(jammer, receiver) for jammer in active):
        return f"At {number(hop['start_s'])} s, no jammer of yours covered their frequency."
    return (
        "You were on their frequency, but too weak at the radio that was listening. "
        "Jamming works on the receiver: get closer to it, or spread your power less."
    )
