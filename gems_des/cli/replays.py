"""`gems table` and `gems verify`."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated

from cyclopts import Parameter

from gems_des.cli.options import Force, Format, ReplayPath, output_file
from gems_des.errors import GemsError

if TYPE_CHECKING:
    import polars as pl


def table(
    replay: ReplayPath,
    name: Annotated[str | None, Parameter(help="The table, or `metrics`. None lists them.")] = None,
    /,
    *,
    output: Annotated[Path | None, output_file("A .csv or .parquet file.")] = None,
    format: Format = "table",
    force: Force = False,
) -> None:
    """Print one table of a replay, or write it to a file."""
    import polars as pl

    from gems_des.cli.output import say
    from gems_des.cli.summary import metrics_frame
    from gems_des.cli.tables import show_pieces
    from gems_des.files import whole_file
    from gems_des.replay.csv_text import csv_pieces
    from gems_des.replay.reader import open_replay
    from gems_des.replay.tables import TABLES

    if output and output.suffix.lower() not in (".csv", ".parquet"):
        raise GemsError(f"{output}: the name must end in .csv or .parquet")
    run = open_replay(replay)
    if name is None:
        listed = [(key, run.row_count(key), found.about) for key, found in TABLES.items()]
        frame = pl.DataFrame(listed, ["table", "rows", "holds"], orient="row")
        pieces, rows = iter([frame]), len(frame)
    elif name == "metrics":
        pieces, rows = iter([metrics_frame(run)]), len(run.metrics)
    else:
        pieces, rows = run.sorted_pieces(name), run.row_count(name)
    if output is None:
        show_pieces(pieces, rows, format)
        return
    with whole_file(output, force=force) as scratch, scratch.open("wb") as file:
        if output.suffix.lower() == ".parquet":
            _write_parquet(pieces, file)
        else:
            file.writelines(text.encode() for text in csv_pieces(pieces))
    say(f"Wrote {rows:,} rows to {output}")


def _write_parquet(pieces: Iterator[pl.DataFrame], file: IO[bytes]) -> None:
    from polars.exceptions import ComputeError
    from polars.io.plugins import register_io_source

    first = next(pieces)
    source = register_io_source(lambda *_: chain([first], pieces), schema=first.schema)
    try:
        source.sink_parquet(file)
    except ComputeError as error:  # How Polars reports a full disk.
        raise OSError(str(error).rpartition("IO error: ")[2]) from error


def verify(replay: ReplayPath, /) -> int:
    """Run a replay again, and name the first difference."""
    from gems_des.analysis import verifying
    from gems_des.cli.output import announce_compiling, progress_bar, say
    from gems_des.cli.summary import print_difference
    from gems_des.replay.reader import open_replay

    announce_compiling()
    run = open_replay(replay)
    with progress_bar("Running again", run.end_s) as advance:
        difference = verifying.verify(run, advance)
    if difference:
        say(f"{replay}, written by version {run.header.version}, does not verify.", "bold red")
        print_difference(difference, "recorded", "run again")
        return 1
    until = f", up to where it was cut short at {run.end_s:g} s" if run.header.cut_short else ""
    say(f"Verified: running {replay} again gives the same tables and metrics{until}.", "green")
    return 0
