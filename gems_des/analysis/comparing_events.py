"""A replay's tables as events, each at one time, and each in words.

A row that spans time is two events. Otherwise a message that is lost late would seem to differ
from the moment at which it was made.
"""

import json
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import polars as pl

from gems_des.analysis.studies.values import value_text
from gems_des.physics.compiled import INSTANT_S
from gems_des.replay.replay import Replay
from gems_des.replay.tables import TABLES


class Kind(NamedTuple):
    table: str
    time: str
    columns: tuple[str, ...]
    wording: str = ""

    @property
    def is_cause(self) -> bool:
        """True for what was done to the world, as against what came of it."""
        return self.table in ("changes", "notes", "tracks") or self.table.endswith("_states")

    def sentence(self, row: Mapping[str, Any]) -> str:
        shown = {name: _shown(value) for name, value in row.items()}
        if self.table == "changes":
            shown["value"] = value_text(json.loads(row["value"]))
        if self.wording:
            return self.wording.format_map(shown)
        fields = (f"{name} {shown[name]}" for name, value in row.items() if value is not None)
        return f"{self.table.replace('_', ' ')}: {', '.join(fields)}"


def _shown(value: object) -> str:
    return "all" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)


def _kind(table: str, time: str, columns: str, wording: str) -> Kind:
    return Kind(table, time, tuple(columns.split()), wording)


_HOP = "{flow} {number}'s hop from {sender} to {receiver}"
_WORDED = (
    _kind("changes", "time_s", "name field value", "{name}.{field} becomes {value}"),
    _kind("notes", "time_s", "text", "note: {text}"),
    _kind("link_changes", "time_s", "sender receiver state", "{sender} > {receiver} is {state}"),
    _kind("hops", "end_s", "message sender receiver outcome", _HOP + " ends: {outcome}"),
    _kind(
        "receptions", "time_s", "message sender receiver",
        "{receiver} gets {flow} {number} from {sender}",
    ),
    _kind("messages", "finished_s", "flow number outcome", "{flow} {number} is {outcome}"),
    _kind(
        "messages", "created_s", "flow number source destination priority",
        "{flow} {number} is sent from {source} to {destination} with priority {priority}",
    ),
    _kind(
        "handovers", "time_s", "message sender receiver",
        "{sender} hands {flow} {number} over to {receiver}",
    ),
    _kind(
        "hops", "start_s", "message sender receiver frequency_mhz",
        _HOP + " starts on {frequency_mhz} MHz",
    ),
    _kind("detections", "end_s", "sensor emitter tier", "{sensor} loses {emitter} ({tier})"),
    _kind("detections", "start_s", "sensor emitter tier", "{sensor} hears {emitter} ({tier})"),
    _kind(
        "blips", "time_s", "observer array band range level origin source",
        "{observer} shows {band} at level {level}, {range} grids {array}: {source} ({origin})",
    ),
    _kind(
        "unseen", "time_s", "observer source band reason",
        "{observer} misses {source} in {band} ({reason})",
    ),
    _kind(
        "tracks", "time_s", "vessel x y z heading_deg vx vy vz",
        "{vessel} is at [{x}, {y}, {z}], heading {heading_deg}, velocity [{vx}, {vy}, {vz}]",
    ),
)  # fmt: skip


def kinds() -> Iterator[Kind]:
    """Every kind of event. A table with no wording of its own is compared row by row."""
    yield from _WORDED
    # Inputs show as what they caused, and contacts are totals that only mark where a run ends.
    passed_over = {"inputs", "contacts", *(kind.table for kind in _WORDED)}
    for name, table in TABLES.items():
        if name not in passed_over:
            columns = tuple(column for column in table.schema if column not in table.span)
            yield from (Kind(name, time, columns) for time in dict.fromkeys(table.span))


def events(replay: Replay, kind: Kind, start_s: float, end_s: float) -> pl.DataFrame:
    """`time_s` and the kind's columns, with each message known by its flow and number."""
    rows = pl.concat(replay.chunks(kind.table, start_s=start_s, end_s=end_s))
    time_s = pl.col(kind.time)
    rows = rows.filter(time_s.is_between(start_s, end_s))
    if kind.time == "end_s" and kind.table != "hops":
        rows = rows.filter(time_s < replay.end_s - INSTANT_S)  # The run ended, not the spell.
    if kind.table.endswith("_states"):
        rows = rows.filter(time_s > 0)  # How things stand at the start is a matter of settings.
    rows = rows.select(*kind.columns, time_s=time_s)
    if "message" not in kind.columns:
        return rows
    needed = pl.col("message").is_between(rows["message"].min() or 0, rows["message"].max() or 0)
    chunks = replay.chunks("messages", "message", "flow", "number")
    names = pl.concat(chunk.filter(needed) for chunk in chunks)
    return rows.join(names, on="message").drop("message")
