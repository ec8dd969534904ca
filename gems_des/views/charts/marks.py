"""A chart as plain data: marks on two axes. `plots_drawing` turns one into HoloViews.

A kind of chart always has the same marks in the same order, though some may be empty. So a page
draws it once, and shows another flow or message by refilling it.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import polars as pl

from gems_des.errors import GemsError
from gems_des.views.style import LINK_STROKES, SERIES_COLOURS

type Span = tuple[float, float]
type Fill = tuple[str, str, str]
"""A label, a colour and a hatch."""

BLUE, ORANGE, GREEN, MAGENTA, _, CYAN, RED, VIOLET = SERIES_COLOURS
AMBER, GREY = "#e09a12", "#8792a2"
MOST_ROWS = 16
LINK_FILLS: dict[str, Fill] = {
    state: (LINK_STROKES[state].label, colour, hatch)
    for state, colour, hatch in (
        ("ok", GREEN, ""),
        ("jammed", RED, "x"),
        ("bandwidth_penalty", MAGENTA, "+"),
        ("weak", VIOLET, "\\"),
        ("blocked", "#414b59", "/"),
        ("out_of_range", ORANGE, "."),
        ("off_frequency", CYAN, "-"),
        ("inactive", GREY, "|"),
    )
}
"""The map's hues, toned down for large areas."""
_LONGEST_LABEL = 30


class NothingToPlot(GemsError):
    """The run has no data for a chart. The message says what would give it some."""


class Mark(NamedTuple):
    kind: Literal["boxes", "strokes", "line", "dots"]
    frame: pl.DataFrame
    """First the coordinates: `left bottom right top`, `x0 y0 x1 y1`, or else `x y`.
    A `tip` column is the tooltip, and a `message` column is what a click opens."""
    label: str
    """In the legend, unless empty."""
    colour: str
    pattern: str = ""
    """The hatch of boxes, the dash of strokes and lines, or the marker of dots."""
    size: float = 2
    """In pixels."""
    alpha: float = 1


class Axis(NamedTuple):
    label: str
    span: Span
    rows: Sequence[str] = ()
    """Names that stand at 0, -1, -2 and so on, in place of numbers."""


class Chart(NamedTuple):
    title: str
    x: Axis
    y: Axis
    marks: Sequence[Mark]


def rows_axis(names: pl.Series, fewest: int = 4) -> Axis:
    """A row for each name, with blank ones below so that a lone bar is not a slab."""
    half = _LONGEST_LABEL // 2
    labels = [n if len(n) <= _LONGEST_LABEL else f"{n[:half]}…{n[1 - half :]}" for n in names]
    stride = -(-len(labels) // MOST_ROWS)  # More labels would run into each other.
    labels = ["" if place % stride else label for place, label in enumerate(labels)]
    count = max(len(labels), fewest)
    margin = 0.04 * count  # Room for a marker on the edge of a row.
    return Axis("", (0.5 - count - margin, 0.5 + margin), labels)


def time_axis(label: str, start_s: float, end_s: float, margin: float = 0.015) -> Axis:
    margin_s = margin * (end_s - start_s) or 0.5
    return Axis(f"{label} (s)", (start_s - margin_s, end_s + margin_s))


def bars(table: pl.DataFrame, parts: dict[str, Fill], unit: str) -> list[Mark]:
    """A stacked bar of the columns in `parts` for each row, which its first column names."""
    marks = []
    rows = table.with_columns(row=-pl.int_range(pl.len()), left=0.0)
    for column, (label, colour, hatch) in parts.items():
        size = pl.col(column)
        frame = rows.filter(size > 0).select(
            "left",
            bottom=pl.col("row") - 0.33,
            right=pl.col("left") + size,
            top=pl.col("row") + 0.33,
            tip=pl.format(f"{{}}: {label}, {{}}{unit}", pl.first(), figures(size)),
        )
        marks.append(Mark("boxes", frame, label, colour, hatch))
        rows = rows.with_columns(pl.col("left") + size)
    return marks


def figures(value: pl.Expr) -> pl.Expr:
    """A number as text, to three significant figures."""
    return value.cast(pl.Float64).round_sig_figs(3).cast(pl.String).str.strip_suffix(".0")


def link_name() -> pl.Expr:
    return pl.concat_str("sender", "receiver", separator=" → ", ignore_nulls=True).alias("link")


def first_rows(table: pl.DataFrame, title: str, most: int = MOST_ROWS) -> tuple[pl.DataFrame, str]:
    """As many rows as can be read, and a title that says if there are more."""
    more = f" ({most} of {len(table):,})" if len(table) > most else ""
    return table.head(most), title + more
