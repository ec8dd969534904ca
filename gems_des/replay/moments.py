"""The moments of a run that matter, each as a sentence.

No sentence tells of anything later than its own time, so a side's view can show it from then on.
"""

from collections.abc import Iterator
from json import loads
from typing import Any, Literal, NamedTuple

import polars as pl

from gems_des.replay.replay import Replay
from gems_des.replay.state_sightings import FAINT_CONTACT

MOST_OF_A_KIND = 250
"""Past this, repeats make way for first times, so that a rare event is never crowded out."""

_LOSSES = {
    "jammed": "jammed",
    "blocked": "blocked by terrain",
    "weak": "too weak to use",
    "bandwidth_penalty": "lost to the bandwidth penalty",
    "out_of_range": "out of range",
    "off_frequency": "off frequency",
    "inactive": "switched off",
}
_CAUSES = {
    "no_route": "it had no route",
    "queued": "it was still in the queue",
    "on_air": "it was still on the air",
    "queue_full": "the queue was full",
    "flood_died_out": "the flood died out",
    "retuned": "the sender retuned",
} | {state: f"its link was {words}" for state, words in _LOSSES.items()}
_SETTINGS = {
    "frequency": "retunes to {:g} MHz",
    "power": "sets its power to {:g}",
    "mast": "sets its mast to {:g} m",
    "sensitivity": "sets its sensitivity to {:g}",
    "bandwidth": "changes to {} bandwidth",
    "heading": "turns to {:g}°",
    "speed": "sets its speed to {:g}",
}


class Moment(NamedTuple):
    time_s: float
    kind: Literal[
        "note", "annotation", "change", "jamming", "lost", "restored", "contact", "failed"
    ]
    text: str


def moments(replay: Replay) -> list[Moment]:
    """In order of time, with the scenario's notes but not the trainer's."""
    finders = (_changes, _links, _contacts, _first_blips, _failures, _notes)
    return sorted((m for find in finders for m in find(replay)), key=lambda m: m.time_s)


def _rarest(events: pl.DataFrame, subject: list[str], *together: str) -> list[dict[str, Any]]:
    """One row for the events of an instant that are alike in `together`, with their `count`.

    `last` is the subject of the last of them.
    """
    repeat = pl.int_range(pl.len()).over(subject)
    return (
        events.sort("time_s", maintain_order=True)
        .with_columns(repeat=repeat)
        .sort("repeat", "time_s", maintain_order=True)
        .group_by("time_s", *together, maintain_order=True)
        .agg(pl.all().first(), count=pl.len(), last=pl.struct(subject).last())
        .head(MOST_OF_A_KIND)
        .to_dicts()
    )


def _others(row: dict[str, Any]) -> str:
    return f" (and {row['count'] - 1} more like it)" if row["count"] > 1 else ""


def _notes(replay: Replay) -> Iterator[Moment]:
    for row in _rarest(replay.table("notes"), ["text"], "text"):
        yield Moment(row["time_s"], "note", row["text"])


def _changes(replay: Replay) -> Iterator[Moment]:
    units = replay.scenario.units
    jammers = [name for name, unit in units.items() if unit.type == "jammer"]
    for name in [name for name in jammers if units[name].active][:MOST_OF_A_KIND]:
        yield Moment(0.0, "jamming", f"{name} is switched on as a jammer from the start.")
    is_told = pl.col("field").is_in([*_SETTINGS, "active"]) | pl.col("field").str.ends_with(
        "output"
    )
    sweepers = [name for name in jammers if units[name].sweep]
    is_sweep = pl.col("name").is_in(sweepers) & (pl.col("field") == "frequency")
    changes = pl.concat(chunk.filter(is_told, ~is_sweep) for chunk in replay.chunks("changes"))
    changes = changes.filter(~pl.col("name").is_in(["physics", "space"]), pl.col("value") != "null")
    changes = changes.with_columns(jams=pl.col("name").is_in(jammers))
    for row in _rarest(changes, ["name", "field"], "field", "value", "jams"):
        field, value = row["field"], loads(row["value"])
        if field == "active" and row["jams"]:
            deed = "starts jamming" if value else "stops jamming"
        elif field == "active":
            deed = "is switched on" if value else "is switched off"
        elif field in _SETTINGS:
            deed = _SETTINGS[field].format(value)
        else:
            setting = field.removeprefix("systems.").replace(".", " ")
            deed = f"sets {setting} to {row['value'].removesuffix('.0')}"
        text = f"{row['name']} {deed}{_others(row)}."
        yield Moment(row["time_s"], "jamming" if row["jams"] else "change", text)


def _links(replay: Replay) -> Iterator[Moment]:
    link, time_s = ["sender", "receiver"], pl.col("time_s")
    is_ok = pl.col("state") == "ok"
    turns = (
        replay.table("link_changes")
        .filter(is_ok != is_ok.shift(fill_value=False).over(link))
        .with_columns(down_s=time_s - time_s.shift().over(link))
    )

    def sentence(row: dict[str, Any], news: str) -> str:
        ends = row["sender"], row["receiver"]
        if row["count"] == 2 and (row["last"]["receiver"], row["last"]["sender"]) == ends:
            return f"Link {' ↔ '.join(ends)} {news}."
        return f"Link {' → '.join(ends)} {news}{_others(row)}."

    for row in _rarest(turns.filter(~is_ok), link, "state"):
        yield Moment(row["time_s"], "lost", sentence(row, f"is {_LOSSES[row['state']]}"))
    for row in _rarest(turns.filter(is_ok, time_s > 0), link, "down_s"):
        news = (
            "comes up" if row["down_s"] is None else f"is back after {round(row['down_s'], 3):,g} s"
        )
        yield Moment(row["time_s"], "restored", sentence(row, news))


def _contacts(replay: Replay) -> Iterator[Moment]:
    sides = {name: unit.side for name, unit in replay.scenario.units.items()}
    pair = ["sensor", "emitter", "tier"]
    firsts = (
        pl.concat(
            c.group_by(pair).agg(time_s=pl.min("start_s")) for c in replay.chunks("detections")
        )
        .sort("time_s", *pair)
        .unique(pair, keep="first", maintain_order=True)
    )
    foreign = [sides[sensor] != sides.get(emitter) for sensor, emitter, *_ in firsts.iter_rows()]
    for row in _rarest(firsts.filter(pl.Series(foreign, dtype=pl.Boolean)), ["sensor"], "tier"):
        if row["tier"] == "confirmed":
            deed = f"first confirms {row['emitter']}"
        elif row["emitter"] == FAINT_CONTACT:
            deed = "hears its first faint contact"
        else:
            deed = f"first hears {row['emitter']} faintly"
        yield Moment(row["time_s"], "contact", f"{row['sensor']} {deed}{_others(row)}.")


def _first_blips(replay: Replay) -> Iterator[Moment]:
    pair = ["observer", "source"]
    chunks = replay.chunks("blips", "time_s", "origin", "band", *pair)
    firsts = pl.concat(c.filter(origin="vessel").unique(pair, keep="first") for c in chunks)
    firsts = firsts.sort("time_s", *pair).unique(pair, keep="first", maintain_order=True)
    for row in _rarest(firsts, ["observer"], *pair):
        text = f"{row['observer']} first shows {row['source']}, in the {row['band']} band."
        yield Moment(row["time_s"], "contact", text)


def _failures(replay: Replay) -> Iterator[Moment]:
    chunks = replay.chunks(
        "messages", "flow", "number", "finished_s", "outcome", "cause", "last_at"
    )
    failed = pl.concat(c.filter(pl.col("outcome").is_in(["expired", "dropped"])) for c in chunks)
    failed = failed.rename({"finished_s": "time_s"})
    for row in _rarest(failed, ["flow", "outcome"], "outcome", "cause"):
        fate = "expires" if row["outcome"] == "expired" else "is dropped"
        reason = f": {_CAUSES[row['cause']]}" if row["cause"] in _CAUSES else ""
        text = f"Message {row['number']} of {row['flow']} {fate} at {row['last_at']}{reason}"
        yield Moment(row["time_s"], "failed", f"{text}{_others(row)}.")
