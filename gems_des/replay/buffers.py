"""Where rows wait, cheaply, until there are enough for a chunk."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from struct import Struct
from typing import Any

import numpy as np
import polars as pl

from gems_des.physics.compiled import Records
from gems_des.replay.tables import TABLES

CHUNK_ROWS = 65_536
TIME_DECIMALS = 10
"""Finer than an instant, yet it takes off the rounding that makes eight hops 0.7999... s."""

_STRUCT_CODES = {"i1": "b", "i2": "h", "i4": "i", "i8": "q", "f8": "d", "b1": "?"}


class Rows:
    """Rows as tuples, for tables that hold free text."""

    def __init__(self, table: str) -> None:
        self.table = table
        self.data: list[tuple[Any, ...]] = []
        self.append = self.data.append

    def __len__(self) -> int:
        return len(self.data)

    def keep(self, rows: int) -> None:
        del self.data[rows:]

    def frame(self, first: int = 0) -> pl.DataFrame:
        frame = pl.DataFrame(self.data[first:], TABLES[self.table].schema, orient="row")
        if self.table == "inputs":  # Unrounded, or all that follows would shift in a second run.
            return frame
        return frame.replace_column(0, _rounded(frame["time_s"]))


class Packed:
    """Rows of numbers in one flat buffer: `append(pack(...))` for one, `extend` for many.

    A column with `labels` holds indices into them; the labels may grow as the run goes. A negative
    index and NaN both mean an empty value. `derive` works out further columns a chunk at a time.
    """

    def __init__(
        self,
        table: str,
        dtype: Any,
        labels: Mapping[str, Sequence[str]],
        derive: Callable[[pl.DataFrame], pl.DataFrame] | None,
        on_full: Callable[[Packed], None],
    ) -> None:
        self.table, self.dtype = table, np.dtype(dtype)
        codes = (_STRUCT_CODES[self.dtype[name].str[1:]] for name in self.dtype.names or ())
        self.pack = Struct("=" + "".join(codes)).pack
        self._data = bytearray()
        self.append = self._data.extend
        self._labels, self._derive, self._on_full = labels, derive, on_full

    def __len__(self) -> int:
        return len(self._data) // int(self.dtype.itemsize)

    def keep(self, rows: int) -> None:
        del self._data[rows * self.dtype.itemsize :]

    def extend(self, records: Records) -> None:
        for first in range(0, len(records), CHUNK_ROWS):
            self.append(records[first : first + CHUNK_ROWS].view(np.uint8).data)
            if len(self) >= CHUNK_ROWS:
                self._on_full(self)

    def _records(self) -> Records:
        # A profiler, such as a Dask worker's, can keep a view alive, and then no row fits.
        return np.frombuffer(bytes(self._data), self.dtype)

    def frame(self, first: int = 0) -> pl.DataFrame:
        records = self._records()[first:]
        frame = pl.DataFrame([self._series(name, records[name]) for name in self.dtype.names or ()])
        if self._derive:
            frame = self._derive(frame)
        columns = (frame[name] for name in TABLES[self.table].schema)
        return pl.DataFrame([_rounded(c) if c.name.endswith("_s") else c for c in columns])

    def _series(self, name: str, values: Any) -> pl.Series:
        if name not in self._labels:
            return pl.Series(name, values.copy(), nan_to_null=True)
        # Index -1 picks the empty value. Indexing by UInt32 is several times faster than `gather`.
        places = np.add(values, 1, dtype=np.int32, casting="unsafe").view(np.uint32)
        return _choices(name, tuple(self._labels[name]))[pl.Series(places)]


def _rounded(times_s: pl.Series) -> pl.Series:
    """By NumPy, which spares a short run the planning of a query."""
    return pl.Series(times_s.name, times_s.to_numpy().round(TIME_DECIMALS), nan_to_null=True)


@lru_cache(128)
def _choices(column: str, labels: tuple[str, ...]) -> pl.Series:
    return pl.Series(column, [None, *labels], pl.Enum(labels))
