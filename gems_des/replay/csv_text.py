"""Tables as CSV that a spreadsheet cannot take for formulas."""

from collections.abc import Iterable, Iterator

import polars as pl


def csv_text(frame: pl.DataFrame, *, header: bool = True) -> str:
    """Text that starts like a formula, and is not just a number, gets an apostrophe in front."""
    names = _defused(pl.lit(pl.Series(frame.columns, dtype=pl.String)))
    safe = frame.with_columns(_defused(pl.col(pl.String)))
    safe.columns = pl.select(names).to_series().to_list()
    return safe.write_csv(include_header=header)


def csv_pieces(pieces: Iterable[pl.DataFrame]) -> Iterator[str]:
    """One table's text, a piece at a time."""
    return (csv_text(piece, header=number == 0) for number, piece in enumerate(pieces))


def _defused(text: pl.Expr) -> pl.Expr:
    is_formula = text.str.contains(r"^(\s*[=+\-@]|[\t\r])") & ~text.str.contains(r"^-[\d.]+$")
    return pl.when(is_formula).then(text.str.replace(r"^", "'")).otherwise(text)
