"""Two runs side by side: their settings, their metrics, and where they part."""

import json
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import polars as pl

from gems_des.analysis.comparing_events import Kind, events, kinds
from gems_des.analysis.verifying import TOLERANCE
from gems_des.physics.compiled import INSTANT_S
from gems_des.replay.replay import Replay
from gems_des.replay.subjects import ReplayLike, as_replay
from gems_des.scenario.model import Scenario

_WINDOW_ROWS = 500_000
_MOST_SENTENCES = 100
_SAME_S = 2 * INSTANT_S  # Recorded times are rounded, and one may have been rounded the other way.


class Parting(NamedTuple):
    """An instant, and in words what happens in it in only the first run, or only the second."""

    time_s: float
    first: tuple[str, ...]
    second: tuple[str, ...]


@dataclass(frozen=True)
class Comparison:
    first: Replay
    second: Replay
    settings: pl.DataFrame
    """`path`, `first` and `second` for each setting that differs before the runs start."""
    metrics: pl.DataFrame
    """`metric`, `first`, `second` and `difference`, which is second less first."""
    parting: Parting | None
    """The first event that only one run has. None if they agree for as long as both last."""
    effect: Parting | None
    """The same, but passing over changes of settings: the first thing that comes of them."""

    @property
    def shared_s(self) -> float:
        """The time that both runs cover."""
        return min(self.first.end_s, self.second.end_s)

    @property
    def changed_metrics(self) -> pl.DataFrame:
        is_lone = pl.col("first").is_null() != pl.col("second").is_null()
        return self.metrics.filter(is_lone | (pl.col("difference") != 0))


def compare(first: ReplayLike, second: ReplayLike) -> Comparison:
    """Compare two replays, or replay files. Messages are matched by flow and number."""
    a, b = as_replay(first), as_replay(second)
    found = _partings(a, b, min(a.end_s, b.end_s) + INSTANT_S)
    return Comparison(
        a,
        b,
        _settings(a.scenario, b.scenario),
        _metrics(a, b),
        _earliest(list(found.values())),
        _earliest([parting for kind, parting in found.items() if not kind.is_cause]),
    )


def first_parting(first: Replay, second: Replay, until_s: float) -> Parting | None:
    return _earliest(list(_partings(first, second, until_s).values()))


def _partings(first: Replay, second: Replay, until_s: float) -> dict[Kind, Parting]:
    found = {}
    for kind in kinds():
        if parting := _parting(first, second, kind, until_s):
            found[kind] = parting
            if not kind.is_cause:
                until_s = min(until_s, parting.time_s + _SAME_S)
    return found


def _earliest(partings: list[Parting]) -> Parting | None:
    if not partings:
        return None
    time_s = min(parting.time_s for parting in partings)
    at_once = [parting for parting in partings if parting.time_s <= time_s + _SAME_S]
    return Parting(
        time_s,
        tuple(sentence for parting in at_once for sentence in parting.first),
        tuple(sentence for parting in at_once for sentence in parting.second),
    )


def _parting(first: Replay, second: Replay, kind: Kind, until_s: float) -> Parting | None:
    rows = max(first.row_count(kind.table), second.row_count(kind.table))
    if kind.table == "tracks":  # A run's last rows only mark where it ends.
        until_s = min(until_s, min(first.end_s, second.end_s) - _SAME_S)
    if not rows or until_s < 0:
        return None
    count = 1 + rows // _WINDOW_ROWS
    step_s = max(first.end_s, second.end_s) / count
    edges_s = [step * step_s for step in range(1, count) if step * step_s < until_s]
    for start_s, end_s in pairwise([0.0, *edges_s, until_s]):
        # The margin lets an event at the window's edge find its match.
        ours, theirs = (
            events(run, kind, start_s - _SAME_S, end_s + _SAME_S) for run in (first, second)
        )
        lone = _unmatched(ours, theirs).filter(pl.col("time_s").is_between(start_s, end_s))
        if len(lone):
            time_s = lone.select(pl.min("time_s")).item()
            now = lone.filter(pl.col("time_s") <= time_s + _SAME_S).drop("time_s")
            return Parting(time_s, _sentences(kind, now, 1), _sentences(kind, now, -1))
    return None


def _unmatched(ours: pl.DataFrame, theirs: pl.DataFrame) -> pl.DataFrame:
    """The events that one run has more of. `sign` is 1 for ours and -1 for theirs."""
    keys = [column for column in ours.columns if column != "time_s"]
    is_new = pl.any_horizontal(
        pl.col(keys).ne_missing(pl.col(keys).shift()), pl.col("time_s").diff() > _SAME_S
    )
    surplus = pl.col("sign").sum().over("event")
    return (
        pl.concat([ours.with_columns(sign=1), theirs.with_columns(sign=-1)])
        .with_columns(pl.col(pl.Float64).round(9))
        .sort(*keys, "time_s")
        .with_columns(event=is_new.fill_null(value=True).cum_sum())
        .filter(surplus * pl.col("sign") > 0)
        .drop("event")
    )


def _sentences(kind: Kind, lone: pl.DataFrame, sign: int) -> tuple[str, ...]:
    rows = lone.filter(sign=sign).drop("sign").head(_MOST_SENTENCES)
    return tuple(map(kind.sentence, rows.iter_rows(named=True)))


def _metrics(first: Replay, second: Replay) -> pl.DataFrame:
    def difference(a: float | None, b: float | None) -> float | None:
        if a is None or b is None:
            return None
        return 0.0 if math.isclose(a, b, rel_tol=0, abs_tol=TOLERANCE) else b - a

    pairs = {
        n: (first.metrics.get(n), second.metrics.get(n)) for n in first.metrics | second.metrics
    }
    schema = {"metric": pl.String} | dict.fromkeys(("first", "second", "difference"), pl.Float64)
    rows = [(name, *pair, difference(*pair)) for name, pair in pairs.items()]
    return pl.DataFrame(rows, schema, orient="row")


def _settings(first: Scenario, second: Scenario) -> pl.DataFrame:
    rows = list(_differences(first.to_data(), second.to_data(), ()))
    a, b = first.grid.elevation_m, second.grid.elevation_m
    if first.terrain == second.terrain and (a.shape != b.shape or (a != b).any()):
        rows.append(("terrain", "its own elevations", "other elevations"))
    return pl.DataFrame(rows, dict.fromkeys(("path", "first", "second"), pl.String), orient="row")


def _differences(a: Any, b: Any, at: tuple[str, ...]) -> Iterator[tuple[str | None, ...]]:
    if a == b or at in (("name",), ("description",)):
        return
    if at in (("timeline",), ("triggers",)):
        a, b = ({str(index): item for index, item in enumerate(items or ())} for items in (a, b))
    if isinstance(a, Mapping) and isinstance(b, Mapping):
        for key in {**a, **b}:
            yield from _differences(a.get(key), b.get(key), (*at, key))
    else:
        is_named = len(at) > 2 and at[0] in ("units", "traffic")
        yield ".".join(at[is_named:]), _brief(a), _brief(b)


def _brief(value: object) -> str | None:
    if value is None:
        return None
    if isinstance(value, float):
        return f"{value:.10g}"
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 80 else text[:77] + "..."
