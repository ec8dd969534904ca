"""The state of the ground at any time, as tables of intervals, a window of time at a time.

A row holds from its `start_s` up to, but not at, its `end_s`. Units and words are given by their
place in a list, so every column is a number.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import polars as pl

from gems_des.physics.compiled import INSTANT_S
from gems_des.physics.radio import LINK_STATES, UNIT_TYPES
from gems_des.replay.replay import Replay
from gems_des.replay.state_sightings import last_fixes, sightings
from gems_des.replay.viewpoint import SideReplay

BANDWIDTHS = ("narrow", "medium", "wide")
WINDOW_ROWS = 40_000
_FOREVER = float("inf")


class GroundState:
    def __init__(self, replay: Replay) -> None:
        self.replay = replay
        self.names = sorted(replay.scenario.units)
        is_side = isinstance(replay, SideReplay)
        found = replay.sightings if isinstance(replay, SideReplay) else sightings(replay)
        fixes = last_fixes(found if is_side else found.clear())
        self.contacts: list[str] = fixes["emitter"].unique(maintain_order=True).to_list()
        """The labels of the emitters that a side has confirmed. The truth has units instead."""
        self._lasting = {
            "units": self._units(),
            "links": self._links(),
            "queues": self._queues(),
            "sightings": found.select(
                self._code("sensor"), "start_s", "end_s", "x_km", "y_km", "bearing_deg"
            ),
            "fixes": fixes.select(
                _code("emitter", self.contacts),
                _code("type", UNIT_TYPES),
                *("start_s", "heard_until_s", "x_km", "y_km", "frequency_mhz"),
                pl.col("end_s").fill_null(_FOREVER),
            ),
        }

    @cached_property
    def starts_s(self) -> list[float]:
        """When each window starts. About `WINDOW_ROWS` rows begin in each."""
        frames = (*self._lasting.values(), *self.replay.chunks("hops", "start_s"))
        times_s = np.sort(np.concatenate([frame["start_s"].to_numpy() for frame in frames]))
        return sorted({0.0, *times_s[WINDOW_ROWS::WINDOW_ROWS].tolist()})

    @cached_property
    def physics_changes_s(self) -> list[float]:
        chunks = self.replay.chunks("changes", "time_s", "name")
        return sorted({t for chunk in chunks for t in chunk.filter(name="physics")["time_s"]})

    def window(self, index: int) -> dict[str, pl.DataFrame]:
        """The rows that hold at any time from this window's start to the next one's."""
        start_s, end_s = [*self.starts_s, _FOREVER][index : index + 2]
        touches = (pl.col("start_s") <= end_s + INSTANT_S) & (pl.col("end_s") >= start_s)
        hops = pl.concat(self.replay.chunks("hops", start_s=start_s, end_s=end_s)).select(
            *("message", self._code("sender"), self._code("receiver"), "start_s", "end_s"),
            failed=pl.col("receiver").is_not_null() & ~pl.col("outcome").is_in(["ok", "pending"]),
        )
        return {name: rows.filter(touches) for name, rows in self._lasting.items()} | {"hops": hops}

    def _code(self, column: str) -> pl.Expr:
        return _code(column, self.names)

    def _units(self) -> pl.DataFrame:
        """Also cut where the physics changes, since a unit's reach then does."""
        states = self.replay.table("unit_states")
        cuts = pl.DataFrame({"time_s": self.physics_changes_s}, {"time_s": pl.Float64})
        repeats = cuts.join(pl.DataFrame({"unit": self.names}), how="cross")
        states = pl.concat([states, repeats], how="diagonal").sort("time_s", maintain_order=True)
        states = states.with_columns(pl.exclude("unit").forward_fill().over("unit"))
        coded = states.with_columns(self._code("unit"), _code("bandwidth", BANDWIDTHS))
        return _until_the_next(coded, "unit")

    def _links(self) -> pl.DataFrame:
        codes = self._code("sender"), self._code("receiver"), _code("state", LINK_STATES)
        changes = pl.concat(c.with_columns(codes) for c in self.replay.chunks("link_changes"))
        return _until_the_next(changes, "sender", "receiver")

    def _queues(self) -> pl.DataFrame:
        """How many messages each transceiver holds that are not on the air."""
        waits = pl.concat(self._waits()).filter(pl.col("end_s") > pl.col("start_s") + INSTANT_S)
        edges = (
            waits.select("unit", time_s=edge, count=pl.lit(step))
            for edge, step in (("start_s", 1), ("end_s", -1))
        )
        counts = (
            pl.concat(edges)
            .sort("time_s")
            .with_columns(pl.col("count").cum_sum().over("unit"))
            .filter(pl.col("time_s") < _FOREVER)
        )
        return _until_the_next(counts, "unit").filter(pl.col("count") > 0)

    def _waits(self) -> Iterator[pl.DataFrame]:
        """`unit`, `start_s` and `end_s` of each spell that a message spent at a transceiver."""
        message = pl.col("message")

        def read(table: str, *columns: str | pl.Expr) -> pl.DataFrame:
            return pl.concat(c.select("message", *columns) for c in self.replay.chunks(table))

        sender = self._code("sender").alias("unit")
        hops = read("hops", sender, "start_s", "end_s", pl.col("receiver").is_null())
        handovers = read(
            "handovers", sender, *(pl.col("time_s").alias(c) for c in hops.columns[2:4])
        )
        messages = read(
            *("messages", "created_s", pl.col("finished_s").fill_null(_FOREVER)),
            *(self._code("source"), self._code("last_at")),
        )
        floods = hops.filter("receiver")
        moves = pl.concat([handovers, hops.filter(~pl.col("receiver")).drop("receiver")])
        # A routed message waits from the end of one move, or its creation, to the next move.
        routed = messages.join(floods, "message", how="anti")
        births = routed.select("message", unit="source", start_s=-_FOREVER, end_s="created_s")
        ends = routed.select("message", unit="last_at", start_s="finished_s", end_s=_FOREVER)
        steps = pl.concat([births, moves, ends]).sort("message", "start_s", maintain_order=True)
        since_s = pl.when(message == message.shift()).then(pl.col("end_s").shift())
        yield steps.select("unit", start_s=since_s, end_s="start_s")
        # A flood's copy waits from its arrival to its one transmission.
        arrivals = [
            read("receptions", self._code("receiver").alias("unit"), "time_s"),
            messages.select("message", unit="source", time_s="created_s"),
        ]
        copies = pl.concat(arrivals).join(floods, "message", how="semi")
        sent = copies.join(floods, ["message", "unit"])
        yield sent.select("unit", start_s="time_s", end_s="start_s")
        # One that was never sent waited to the end, unless it had gone as far as it was meant to.
        limited = [name for name, flow in self.replay.scenario.traffic.items() if flow.hop_limit]
        is_cut_off = pl.col("outcome").is_in(["expired", "pending"]) & ~pl.col("flow").is_in(
            limited
        )
        cut_off = read("messages", is_cut_off.alias("cut")).filter("cut").join(messages, "message")
        unsent = copies.join(floods, ["message", "unit"], how="anti").join(cut_off, "message")
        yield unsent.select("unit", start_s="time_s", end_s="finished_s")


def _code(column: str, words: Sequence[str]) -> pl.Expr:
    return pl.col(column).cast(pl.Enum(words)).to_physical().cast(pl.Int32)


def _until_the_next(changes: pl.DataFrame, *subject: str) -> pl.DataFrame:
    """Rows at `time_s` as intervals, each of which lasts until its subject's next row."""
    return (
        changes.rename({"time_s": "start_s"})
        .sort("start_s", maintain_order=True)
        .with_columns(end_s=pl.col("start_s").shift(-1).over(subject).fill_null(_FOREVER))
        .filter(pl.col("end_s") > pl.col("start_s"))
    )
