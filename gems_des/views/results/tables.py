"""The tables that the analysis page lists, filtered and sorted."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import polars as pl

from gems_des.analysis.aggregates.accuracy import blip_errors, error_by_range
from gems_des.analysis.aggregates.latency import flow_table
from gems_des.analysis.aggregates.usage import emitter_exposure, link_availability, radio_load
from gems_des.replay.csv_text import csv_text
from gems_des.replay.replay import Replay
from gems_des.replay.tables import TABLES

MOST_ROWS = 2_000
"""How many of a table's rows a browser is sent at once."""


class Listing(NamedTuple):
    about: str
    read: Callable[[], pl.DataFrame]


def listings(replay: Replay) -> dict[str, Listing]:
    """The summaries and then the replay's own tables, less those with no rows."""
    summaries: dict[str, tuple[str, str, Callable[[Replay], pl.DataFrame]]] = {
        "flows": ("messages", "Each flow's metrics.", flow_table),
        "availability": ("link_changes", "Each link's time in each state.", link_availability),
        "load": ("hops", "Each transceiver's time on the air.", radio_load),
        "exposure": (
            "detections",
            "For how long other sides heard each emitter.",
            emitter_exposure,
        ),
        "emdar_error": ("blips", "Position error by band and true range, in grids.", _errors),
    }
    return {
        name: Listing(about, partial(read, replay))
        for name, (source, about, read) in summaries.items()
        if replay.row_count(source)
    } | {
        name: Listing(table.about, partial(replay.table, name))
        for name, table in TABLES.items()
        if replay.row_count(name)
    }


def _errors(replay: Replay) -> pl.DataFrame:
    return error_by_range(blip_errors(replay))


def selected(frame: pl.DataFrame, words: list[str], by: str, descending: bool) -> pl.DataFrame:
    """The rows in which each word is part of some text or is a whole number, sorted by a column."""
    for word in words:
        texts = pl.col(pl.String).str.to_lowercase().str.contains(word, literal=True)
        numbers = pl.selectors.integer().cast(pl.String) == word
        frame = frame.filter(pl.any_horizontal(texts, numbers))
    if by in frame.columns:
        return frame.sort(by, descending=descending, nulls_last=True, maintain_order=True)
    return frame


def sheet(frame: pl.DataFrame) -> dict[str, Any]:
    """The first rows, each with its line of CSV, so that a page can offer them with no server."""
    head = frame.head(MOST_ROWS)
    kinds = [
        "text" if kind == pl.String else "whole" if kind.is_integer() else "other"
        for kind in frame.dtypes
    ]
    header, *lines = _records(csv_text(head))
    rows = head.fill_nan(None).rows()
    parts = {"columns": frame.columns, "kinds": kinds, "header": header, "lines": lines}
    return parts | {"rows": [list(row) for row in rows], "total": len(frame)}


def _records(csv: str) -> list[str]:
    """A quoted cell may hold a line break."""
    records: list[str] = []
    for line in csv.removesuffix("\n").split("\n"):
        if records and records[-1].count('"') % 2:
            records[-1] += f"\n{line}"
        else:
            records.append(line)
    return records
