"""Collects a run's rows into chunks, in memory or straight into a file."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import polars as pl

from gems_des.replay.buffers import CHUNK_ROWS, Packed, Rows
from gems_des.replay.chunks import Chunk, held_chunk
from gems_des.replay.manifest import VERSION, Header, Parent
from gems_des.replay.replay import Replay
from gems_des.replay.space_buffer import InPlace
from gems_des.replay.tables import TABLES
from gems_des.replay.writer import Writer
from gems_des.scenario.model import Scenario


class Recorder:
    def __init__(self, scenario: Scenario, writer: Writer | None, parent: Parent | None) -> None:
        self._scenario, self._writer, self._parent = scenario, writer, parent
        self._buffers: dict[str, Rows | Packed] = {}
        self._chunks: dict[str, list[Chunk]] = {}
        self.unfinished: list[Callable[[], None]] = []
        """Each adds, with `append` alone, the rows of whatever is still under way."""
        self.catch_ups: list[Callable[[], None]] = []
        """Each derives the rows that it has put off."""

    def rows(self, table: str) -> Rows:
        self._buffers[table] = buffer = Rows(table)
        return buffer

    def packed(
        self,
        table: str,
        dtype: Any,
        labels: Mapping[str, Sequence[str]],
        derive: Callable[[pl.DataFrame], pl.DataFrame] | None = None,
    ) -> Packed:
        self._buffers[table] = buffer = Packed(table, dtype, labels, derive, self._flush)
        return buffer

    def in_place(
        self,
        table: str,
        dtype: Any,
        labels: Mapping[str, Sequence[str]],
        derive: Callable[[pl.DataFrame], pl.DataFrame] | None = None,
    ) -> InPlace:
        self._buffers[table] = buffer = InPlace(table, dtype, labels, derive, self._flush)
        return buffer

    def flush_full(self) -> None:
        for buffer in self._buffers.values():
            if len(buffer) >= CHUNK_ROWS:
                self._flush(buffer)

    def snapshot(self, end_s: float) -> Replay:
        """The run so far, as if it ended now. The run can go on."""
        lengths = self._add_unfinished()
        chunks = {table: list(found) for table, found in self._chunks.items()}
        for table, buffer in self._buffers.items():
            if len(buffer):
                chunks.setdefault(table, []).append(held_chunk(table, buffer.frame()))
            buffer.keep(lengths[table])
        return self._replay(end_s, chunks)

    def rows_since(self, had: Mapping[str, int]) -> dict[str, tuple[pl.DataFrame, int]]:
        """Each table's rows beyond the number that one `had`, and how many of them are final."""
        lengths, found = self._add_unfinished(), {}
        for table, buffer in self._buffers.items():
            schema, skip, parts = TABLES[table].schema, had.get(table, 0), []
            for chunk in self._chunks.get(table, ()):
                if skip < chunk.rows:
                    parts.append(chunk.load(schema.names()).slice(skip))
                skip = max(0, skip - chunk.rows)
            if len(buffer) > skip:
                parts.append(buffer.frame(skip))
            if parts:
                rows = pl.concat(part.cast(schema) for part in parts)
                found[table] = rows, len(rows) - (len(buffer) - lengths[table])
            buffer.keep(lengths[table])
        return found

    def finish(self, end_s: float) -> Replay:
        self._add_unfinished()
        for buffer in self._buffers.values():
            self._flush(buffer)
        replay = self._replay(end_s, self._chunks)
        if self._writer:
            self._writer.finish(replay.header, self._scenario, replay.metrics)
        return replay

    def _add_unfinished(self) -> dict[str, int]:
        """Returns how many rows of each table were final before."""
        for catch_up in self.catch_ups:
            catch_up()
        lengths = {table: len(buffer) for table, buffer in self._buffers.items()}
        for add_rows in self.unfinished:
            add_rows()
        return lengths

    def _flush(self, buffer: Rows | Packed) -> None:
        if not len(buffer):
            return
        store = self._writer.add if self._writer else held_chunk
        for part in buffer.frame().iter_slices(2 * CHUNK_ROWS):
            self._chunks.setdefault(buffer.table, []).append(store(buffer.table, part))
        buffer.keep(0)

    def _replay(self, end_s: float, chunks: Mapping[str, Sequence[Chunk]]) -> Replay:
        scenario = self._scenario
        header = Header(
            version=VERSION,
            name=scenario.name,
            seed=scenario.seed,
            physics=scenario.physics.model_dump(mode="json"),
            end_s=end_s,
            cut_short=end_s < scenario.duration_s,
            parent=self._parent,
        )
        return Replay(header, lambda: scenario, chunks)
