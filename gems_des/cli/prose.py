"""How explanations and plans are laid out in a terminal: short sections that wrap at words."""

from collections.abc import Collection, Iterable, Sequence

from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from gems_des.cli.output import console, plain, say

_WIDEST_PROSE = 100


def headline(title: str, state: str, colour: str) -> None:
    console().print(plain(f"{title}: ", "bold") + plain(state, f"bold {colour}"))


def section(title: str = "") -> None:
    say()
    if title:
        paragraph(title, style="bold")


def paragraph(text: object, indent: int = 0, style: str = "") -> None:
    out = console()
    for line in plain(text, style).wrap(out, max(20, min(out.width, _WIDEST_PROSE) - indent)):
        line.rstrip()
        out.print(Text(" " * indent) + line, soft_wrap=True)


def columns(
    rows: Iterable[Sequence[object]],
    *,
    headers: Sequence[str] = (),
    right: Collection[int] = (),
    dim: Collection[int] = (),
    bold_rows: Collection[int] = (),
) -> None:
    """An indented table without rules. The last column gives way when there is no room."""
    cells = [[v if isinstance(v, Text) else plain(v) for v in row] for row in rows]
    table = Table(box=None, show_header=bool(headers), header_style="dim", pad_edge=False)
    for index in range(len(cells[0])):
        table.add_column(
            plain(headers[index] if headers else ""),
            justify="right" if index in right else "left",
            style="dim" if index in dim else "",
            overflow="fold",
            no_wrap=index in right,
        )
    for number, row in enumerate(cells):
        table.add_row(*row, style="bold" if number in bold_rows else "")
    console().print(Padding(table, (0, 0, 0, 2), expand=False))
