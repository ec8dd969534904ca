"""A run of rows of one table, wherever it is kept."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import polars as pl

from gems_des.replay.tables import TABLES


@dataclass(frozen=True)
class Chunk:
    rows: int
    start_s: float
    end_s: float | None
    """None if a row is still open."""
    load: Callable[[Sequence[str]], pl.DataFrame]
    """Reads some columns. Text may come as Enum."""


def held_chunk(table: str, frame: pl.DataFrame) -> Chunk:
    """A chunk in memory."""
    starts, ends = (frame[column] for column in TABLES[table].span)
    start_s = float(starts.to_numpy().min())
    end_s = None if ends.has_nulls() else float(ends.to_numpy().max())
    return Chunk(len(frame), start_s, end_s, partial(_columns_of, frame))


def _columns_of(frame: pl.DataFrame, columns: Sequence[str]) -> pl.DataFrame:
    return frame[list(columns)]
