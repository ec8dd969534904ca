"""What the terminal shows. Users' text is never markup, and never holds a control code."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from time import monotonic
from typing import IO, TYPE_CHECKING, Any, override

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from gems_des.errors import GemsError

if TYPE_CHECKING:
    import polars as pl

MOST_ROWS_SHOWN = 500
_PROGRESS_AFTER_S = 1.0


class _Console(Console):
    @override
    def on_broken_pipe(self) -> None:
        _mute(self.file)  # Rich would exit with 1, which says that an expectation failed.


def console(*, stderr: bool = False) -> Console:
    return _Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def emit(texts: Iterable[str]) -> None:
    """Write a file's content to stdout as UTF-8, whatever the terminal's encoding."""
    try:
        sys.stdout.flush()
        for text in texts:
            sys.stdout.buffer.write(text.encode())
        sys.stdout.flush()
    except BrokenPipeError:
        _mute(sys.stdout)


def _mute(stream: IO[str]) -> None:
    """The reader has had enough, as `head` does. The command still ends with its own status."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def plain(text: object, style: str = "") -> Text:
    """Text with each control code, and whatever the terminal cannot encode, spelt out."""
    shown = "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in str(text))
    encoding = sys.stdout.encoding or "utf-8"
    return Text(shown.encode(encoding, "backslashreplace").decode(encoding), style)


def say(text: object = "", style: str = "") -> None:
    """Print a line. The terminal wraps it, so that paths and commands can be copied whole."""
    console().print(plain(text, style), soft_wrap=True)


def note(text: object) -> None:
    """Print an aside, which stays out of a pipe."""
    console(stderr=True).print(plain(text, "dim"), soft_wrap=True)


def warn(text: object) -> None:
    console(stderr=True).print(Text("warning: ", "yellow") + plain(text), soft_wrap=True)


def report(error: GemsError) -> None:
    for problem in error.problems:
        console(stderr=True).print(Text("error: ", "bold red") + plain(problem), soft_wrap=True)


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


def show(frame: pl.DataFrame, format: str) -> None:
    """Print a table for people, or alone on stdout as UTF-8 CSV or JSON."""
    show_pieces(iter([frame]), len(frame), format)


def show_pieces(pieces: Iterator[pl.DataFrame], rows: int, format: str) -> None:
    """As `show`, for a table of `rows` rows that is too big to hold."""
    from gems_des.replay.csv_text import csv_pieces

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


@contextmanager
def progress_bar(label: str, total: float) -> Iterator[Callable[[float], None]]:
    """Yields a function to call with how much is done. Quick work shows no bar."""
    from rich.progress import Progress

    out = console(stderr=True)
    bar = Progress(console=out, transient=True, auto_refresh=False, disable=not out.is_terminal)
    task, next_s = bar.add_task(label, total=total), monotonic() + _PROGRESS_AFTER_S

    def advance(done: float) -> None:
        nonlocal next_s
        if monotonic() >= next_s:
            next_s = monotonic() + 0.1
            bar.start()
            bar.update(task, completed=done, refresh=True)

    try:
        yield advance
    finally:
        if bar.live.is_started:
            bar.stop()


@cache
def announce_compiling() -> None:
    """Say so, once, if numba finds a kernel missing from its cache."""
    from numba.core import event

    class Announcer(event.Listener):
        has_spoken = False

        def on_start(self, _: object) -> None:
            if not self.has_spoken:
                self.has_spoken = True
                note("Compiling the physics; this happens once.")

        def on_end(self, _: object) -> None:
            pass

    event.register("numba:compile", Announcer())
