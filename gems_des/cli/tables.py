"""Tables on stdout: for people, or as CSV or JSON."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import polars as pl
from rich import box
from rich.cells import cell_len
from rich.table import Table
from rich.text import Text

from gems_des.cli.output import console, emit, plain, say
from gems_des.replay.csv_text import csv_pieces

MOST_ROWS_SHOWN = 500
MOST_SECTION_ROWS = 25


def cell(value: object) -> str:
    """A value as a table shows it."""
    match value:
        case None:
            return "-"
        case float():
            return f"{value:,.0f}" if abs(value) >= 1e5 else f"{value:.5g}"
        case bool():
            return "yes" if value else "no"
    return str(value)


def grid(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print rows, numbers to the right. Too many columns for the terminal go in several blocks."""
    values = list(rows)
    cells = [[v if isinstance(v, Text) else plain(cell(v)) for v in row] for row in values]
    is_number = [
        any(type(row[index]) in (int, float) for row in values) for index in range(len(headers))
    ]
    out = console()
    widths = [
        min(out.width // 2, max([cell_len(header), *(row[i].cell_len for row in cells)])) + 2
        for i, header in enumerate(headers)
    ]
    for number, columns in enumerate(_blocks(widths, is_number, out.width + 2)):
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
        for index in columns:
            justify: Any = "right" if is_number[index] else "left"
            table.add_column(plain(headers[index]), justify=justify, overflow="fold")
        for row in cells:
            table.add_row(*(row[index] for index in columns))
        out.print(*([""] if number else []), table)


def _blocks(widths: list[int], is_number: list[bool], room: int) -> Iterator[list[int]]:
    """Each block repeats the first column, and the second if that is a name too."""
    keys = [0, 1] if is_number[1:2] == [False] and sum(widths[:2]) < room // 2 else [0]
    block = list(keys)
    for index in range(len(keys), len(widths)):
        if block != keys and sum(widths[i] for i in (*block, index)) > room:
            yield block
            block = list(keys)
        block.append(index)
    yield block


def titled_table(
    title: str,
    headers: Sequence[str],
    rows: Iterable[Sequence[object]],
    most: int | None = MOST_SECTION_ROWS,
) -> None:
    """Nothing is printed if there are no rows."""
    if found := list(rows):
        say()
        say(title, "bold cyan")
        grid(headers, found[:most])
        if most and len(found) > most:
            say(f"... and {len(found) - most:,} more; see `gems table REPLAY metrics`.", "dim")


def show(frame: pl.DataFrame, format: str) -> None:
    """Print a table for people, or alone on stdout as UTF-8 CSV or JSON."""
    show_pieces(iter([frame]), len(frame), format)


def show_pieces(pieces: Iterator[pl.DataFrame], rows: int, format: str) -> None:
    """As `show`, for a table of `rows` rows that is too big to hold."""

    if format != "table":
        emit(csv_pieces(pieces) if format == "csv" else _json_pieces(pieces))
        return
    first = next(pieces).head(MOST_ROWS_SHOWN)
    grid(first.columns, first.iter_rows())
    if not rows:
        say("No rows.", "dim")
    elif more := rows - len(first):
        say(f"... and {more:,} more rows; --format csv prints them all.", "dim")


def _json_pieces(pieces: Iterable[pl.DataFrame]) -> Iterator[str]:
    yield "["
    for number, piece in enumerate(pieces):
        yield ("," if number else "") + piece.write_json()[1:-1]
    yield "]\n"
