"""Running a replay again, and finding where two runs differ."""

import math
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import polars as pl
from pydantic_core import from_json

from gems_des.replay.replay import Replay
from gems_des.replay.subjects import ReplayLike, as_replay
from gems_des.replay.tables import TABLES
from gems_des.simulation import Simulation
from gems_des.simulation.stepping import Progress

TOLERANCE = 1e-9
_WINDOW_ROWS = 500_000


class Difference(NamedTuple):
    """The first row of a table in which two runs differ. A run that lacks the row has None."""

    time_s: float
    table: str
    column: str | None
    first: dict[str, Any] | None
    second: dict[str, Any] | None


def verify(replay: ReplayLike, progress: Progress | None = None) -> Difference | None:
    """Run a replay's scenario and inputs again. None if everything comes out the same."""
    replay = as_replay(replay)
    with TemporaryDirectory() as folder:
        simulation = Simulation(replay.scenario, Path(folder, "again.gems"), inputs=replay.inputs)
        again = simulation.run(replay.end_s, progress)
        return first_difference(replay, again) or _metric_difference(replay, again)


def first_difference(first: Replay, second: Replay, *tables: str) -> Difference | None:
    """The earliest difference in the named tables, or in any."""
    found = (_table_difference(first, second, name) for name in tables or TABLES)
    return min(filter(None, found), key=lambda difference: difference.time_s, default=None)


def _table_difference(first: Replay, second: Replay, name: str) -> Difference | None:
    if not (first.row_count(name) or second.row_count(name)):
        return None
    begins = TABLES[name].span[0]
    for ours, theirs in _windows(first, second, name):
        if ours.equals(theirs):
            continue
        common = min(len(ours), len(theirs))
        unequal = pl.DataFrame(
            {c: _unequal(ours[c].head(common), theirs[c].head(common)) for c in ours.columns}
        )
        rows = unequal.select(pl.any_horizontal(pl.all())).to_series().arg_true()
        if len(rows) or len(ours) != len(theirs):
            index = rows[0] if len(rows) else common
            a, b = (f.row(index, named=True) if index < len(f) else None for f in (ours, theirs))
            column = next((c for c in ours.columns if index < common and unequal[c][index]), None)
            return Difference(min(row[begins] for row in (a, b) if row), name, column, a, b)
    return None


def _windows(first: Replay, second: Replay, name: str) -> Iterator[tuple[pl.DataFrame, ...]]:
    """The rows of both runs, by when they begin, in spans of time small enough to hold."""
    count = 1 + max(first.row_count(name), second.row_count(name)) // _WINDOW_ROWS
    span_s = max(first.end_s, second.end_s) / count
    # Off any round time, so that rounding cannot put the same row on different sides of an edge.
    edges_s = [-1.0, *(span_s * (step + 1 / math.tau) for step in range(1, count)), math.inf]
    begins = pl.col(TABLES[name].span[0])
    for start_s, end_s in pairwise(edges_s):
        within = (begins >= start_s) & (begins < end_s)
        yield tuple(run.table(name, start_s, end_s).filter(within) for run in (first, second))


def _unequal(ours: pl.Series, theirs: pl.Series) -> pl.Series:
    if not ours.dtype.is_float():
        unequal = ours.ne_missing(theirs)
        if ours.name == "value":  # A change's value is JSON, whose floats get the same tolerance.
            for row in unequal.arg_true():
                if not is_alike(from_json(ours[row]), from_json(theirs[row])):
                    break
                unequal[row] = False
        return unequal
    is_far = ~ours.is_close(theirs, abs_tol=TOLERANCE, rel_tol=1e-13)
    return is_far.fill_null(value=False) | (ours.is_null() != theirs.is_null())


def is_alike(ours: Any, theirs: Any) -> bool:
    """Equal, but for the rounding of floats."""
    match ours, theirs:
        case float(), float():
            return math.isclose(ours, theirs, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
        case list(), list():
            return len(ours) == len(theirs) and all(map(is_alike, ours, theirs, strict=True))
    return bool(ours == theirs)


def _metric_difference(recorded: Replay, again: Replay) -> Difference | None:
    for name, value in recorded.metrics.items():
        other = again.metrics.get(name)
        if not is_alike(value, other):
            return Difference(recorded.end_s, "metrics", name, {name: value}, {name: other})
    return None
