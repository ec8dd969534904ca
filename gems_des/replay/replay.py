"""A recorded run."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import pairwise
from json import loads
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from gems_des.files import user_path
from gems_des.physics.compiled import INSTANT_S
from gems_des.replay.chunks import Chunk
from gems_des.replay.manifest import Annotation, Header
from gems_des.replay.metrics import measure
from gems_des.replay.tables import TABLES, table_named
from gems_des.replay.writer import replay_writer
from gems_des.scenario.changes import changed, path_of
from gems_des.scenario.events import Bounds
from gems_des.scenario.model import Scenario

type Metrics = dict[str, int | float | None]

_SORTED_ROWS = 250_000
_SAMPLES_A_PIECE = 100


class Expectation(NamedTuple):
    metric: str
    bounds: Bounds
    value: float | None
    met: bool


class Replay:
    """A run's scenario, tables and metrics. Each table is an attribute: `replay.messages`."""

    def __init__(
        self,
        header: Header,
        scenario: Callable[[], Scenario],
        chunks: Mapping[str, Sequence[Chunk]],
        metrics: Callable[[], Metrics] | None = None,
        path: Path | None = None,
    ) -> None:
        self.header, self.path = header, path
        self._scenario, self._chunks, self._metrics = scenario, chunks, metrics

    def __repr__(self) -> str:
        return f"<Replay {self.header.name!r}, seed {self.header.seed}, 0 to {self.end_s:g} s>"

    def __dir__(self) -> Iterable[str]:
        return [*super().__dir__(), *TABLES]

    def __getattr__(self, name: str) -> pl.DataFrame:
        if name not in TABLES:
            raise AttributeError(f"a replay has no '{name}'", name=name, obj=self)
        return self.table(name)

    def __getstate__(self) -> dict[str, Any]:
        """The scenario and the metrics go in place of the functions that would give them."""
        loaded = {"scenario": self.scenario, "metrics": self.metrics}
        return vars(self) | loaded | {"_scenario": None, "_metrics": None}

    @property
    def end_s(self) -> float:
        """The scenario's duration, unless the run was cut short or is still going."""
        return self.header.end_s

    @cached_property
    def scenario(self) -> Scenario:
        """The scenario as it was before the run."""
        return self._scenario()

    @cached_property
    def metrics(self) -> Metrics:
        """Each metric by name, such as `sitrep.latency_p95_s`. None where there is no value."""
        return self._metrics() if self._metrics else measure(self)

    @property
    def expectations(self) -> list[Expectation]:
        values = {metric: self.metrics.get(metric) for metric in self.scenario.expect}
        return [
            Expectation(metric, bounds, values[metric], bounds.met_by(metric, values[metric]))
            for metric, bounds in self.scenario.expect.items()
        ]

    def row_count(self, name: str) -> int:
        table_named(name)
        return sum(chunk.rows for chunk in self._chunks.get(name, ()))

    def table(self, name: str, start_s: float = 0.0, end_s: float = float("inf")) -> pl.DataFrame:
        """A table, or just its rows that touch the time from `start_s` to `end_s`."""
        table = table_named(name)
        frame = pl.concat(self.chunks(name, start_s=start_s, end_s=end_s))
        return frame.sort(table.order, maintain_order=True) if table.order else frame

    def chunks(
        self, name: str, *columns: str, start_s: float = 0.0, end_s: float = float("inf")
    ) -> Iterator[pl.DataFrame]:
        """A table of any size in pieces, unsorted. There is always one, if only an empty one."""
        table = table_named(name)
        schema: Any = {column: table.schema[column] for column in columns or table.schema}
        start_s, end_s = start_s - INSTANT_S, end_s + INSTANT_S
        chunks = [
            chunk
            for chunk in self._chunks.get(name, ())
            if chunk.start_s <= end_s and (chunk.end_s is None or chunk.end_s >= start_s)
        ]
        if not chunks:
            yield pl.DataFrame(schema=schema)
        begins, ends = table.span
        touches = (pl.col(begins) <= end_s) & (pl.col(ends) >= start_s).fill_null(value=True)
        for chunk in chunks:
            if start_s < 0 and end_s >= self.end_s:
                frame = chunk.load(list(schema))
            else:
                frame = chunk.load([*schema | dict.fromkeys(table.span)]).filter(touches)
            yield frame.select(*schema).cast(schema)

    def sorted_pieces(self, name: str, rows: int = _SORTED_ROWS) -> Iterator[pl.DataFrame]:
        """The rows of `table(name)` in its order, about `rows` at a time, and at least once."""
        table, chunks = table_named(name), self._chunks.get(name, ())
        if self.row_count(name) <= rows:
            yield self.table(name)
            return
        # Every table's order follows the time at which its rows begin, so pieces are cut by that.
        begins, every = table.span[0], max(1, rows // _SAMPLES_A_PIECE)
        spans_s, samples_s = [], []
        for chunk in chunks:
            times_s = np.sort(chunk.load([begins])[begins].to_numpy())
            spans_s.append((times_s[0], times_s[-1]))
            samples_s.append(times_s[::every].copy())
        edges_s = np.unique(np.sort(np.concatenate(samples_s))[:: rows // every])
        for start_s, end_s in pairwise([*edges_s, np.inf]):
            within = pl.col(begins).is_between(start_s, end_s, closed="left")
            frame = pl.concat(
                chunk.load(table.schema.names()).filter(within).cast(table.schema)
                for chunk, (first_s, last_s) in zip(chunks, spans_s, strict=True)
                if first_s < end_s and last_s >= start_s
            )
            yield frame.sort(table.order, maintain_order=True) if table.order else frame

    def stored_chunks(self, name: str, *columns: str) -> Iterator[pl.DataFrame]:
        """As `chunks`, but quicker: text may come as Enum, and an empty table has no chunk."""
        return (chunk.load(columns) for chunk in self._chunks.get(name, ()))

    def scenario_at(self, time_s: float) -> Scenario:
        """The settings as they stood once the instant at `time_s` was over."""
        changes = self.table("changes", end_s=time_s)
        latest = changes.unique(("name", "field"), keep="last", maintain_order=True)
        scenario, values, apply = self.scenario, {}, partial(changed, is_history=True)
        for name, field, value in latest.select("name", "field", "value").iter_rows():
            if field:
                values[path_of(name, field)] = loads(value)
            else:  # A new injection must be there before a path can name it.
                values = {p: v for p, v in values.items() if not p.startswith(f"{name}.")}
                if value != "null" or name in scenario.context.kinds:
                    scenario, _ = apply(scenario, {path_of(name, field): loads(value)})
        return apply(scenario, values)[0]

    def with_annotations(self, annotations: Iterable[Annotation]) -> Replay:
        """The same run with these trainer's notes in place of those it has."""
        ordered = tuple(sorted(annotations, key=lambda note: note.time_s))
        header = self.header.model_copy(update={"annotations": ordered})
        return Replay(header, lambda: self.scenario, self._chunks, lambda: self.metrics, self.path)

    def is_kept_at(self, path: str | os.PathLike[str]) -> bool:
        """Whether `path` leads to the file that this replay reads its rows from."""
        return self.path is not None and user_path(path).resolve() == self.path.resolve()

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write a replay file. One that exists is only replaced with `force`."""
        with replay_writer(path, force=force) as writer:
            for name, table in TABLES.items():
                for chunk in self._chunks.get(name, ()):
                    writer.add(name, chunk.load(table.schema.names()))
            writer.finish(self.header, self.scenario, self.metrics)
        if self.is_kept_at(path):
            from gems_des.replay.reader import open_replay  # The reader imports this module.

            # The file that the chunks were read from is gone.
            vars(self).update(vars(open_replay(path)))
