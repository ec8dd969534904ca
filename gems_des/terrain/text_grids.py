"""CSV and ESRI ASCII grids, as people and their spreadsheets save them."""

import csv
import math
import re
from contextlib import suppress
from pathlib import Path

import numpy as np
from rasterio.transform import Affine

from gems_des.errors import GemsError, Problem
from gems_des.physics.compiled import Floats
from gems_des.terrain.grid import MAX_CELLS, MAX_SIDE_CELLS, fits
from gems_des.terrain.raster import Raster

MAX_TEXT_BYTES = 400_000_000
MAX_LINES = 2_000_000
MAX_LINE_LENGTH = 4_000_000

_MOST_TITLES = 100
_MISSING = {"", "na", "n/a", "#n/a", "null", "none", "-"}
_ASCII_KEYS = re.compile(r"ncols|nrows|[xy]ll(?:corner|center)|cellsize|d[xy]|nodata_value")
_DOUBTFUL = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")
"""A number whose mark could set off either thousands or decimals."""
_THOUSANDS_MARK = re.compile(r"(?<=[0-9])[,'\u00a0\u202f](?=[0-9]{3}(?:[.,]|$))")
_SWAPPED_MARKS = str.maketrans(".,", ",.")

type _Line = tuple[int, str]
"""A line's number and its text."""


def read_lines(path: Path) -> list[str]:
    """The lines of a text file that is within the limits."""
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise _too_large(f"{MAX_TEXT_BYTES // 10**6} MB")
    lines: list[str] = []
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        while line := file.readline(MAX_LINE_LENGTH):
            if "\0" in line:
                raise GemsError(f"{path.name} is not UTF-8 text; save it as UTF-8")
            if len(line) == MAX_LINE_LENGTH or len(lines) == MAX_LINES:
                raise _too_large(f"{MAX_LINES:,} lines of {MAX_LINE_LENGTH:,} characters")
            lines.append(line.rstrip("\n").replace("\N{MINUS SIGN}", "-"))
    return lines


def read_ascii_grid(path: Path) -> Raster:
    """GDAL reads these too, but takes a mistyped height for 0 without a word."""
    lines = _lines(path)
    header: dict[str, float] = {}
    for number, text in lines[:10]:
        key, *value = text.lower().split(maxsplit=1)
        if not _ASCII_KEYS.fullmatch(key) or key in header:
            break
        header[key] = _number("".join(value).strip().replace(",", "."), number, ".")
    rows, columns, transform = _ascii_layout(header)
    body = lines[len(header) :]
    mark = _decimal_mark(body, " ")
    parts = [_numbers(text.split(), number, mark) for number, text in body]
    if (count := sum(map(len, parts))) != rows * columns:
        raise GemsError(
            f"its header promises {columns} x {rows} heights but it holds {count:,}; "
            "export it again, or correct ncols and nrows"
        )
    values = np.concatenate(parts).reshape(rows, columns)
    values[values == header.get("nodata_value", np.nan)] = np.nan
    return Raster.of(values, transform)


def _ascii_layout(header: dict[str, float]) -> tuple[int, int, Affine]:
    def needed(*keys: str) -> float:
        value = next((header[key] for key in keys if key in header), math.nan)
        if not math.isfinite(value):
            raise GemsError(
                f"its header has no {keys[0]}; an ESRI ASCII grid starts with ncols, nrows, "
                "xllcorner, yllcorner and cellsize, each on its own line with its number"
            )
        return value

    columns, rows = needed("ncols"), needed("nrows")
    dx, dy = needed("cellsize", "dx"), needed("cellsize", "dy")
    if min(columns, rows, dx, dy) <= 0 or columns % 1 or rows % 1:
        raise GemsError("its ncols and nrows must be whole and above 0, and its cellsize above 0")
    _check_cells(rows, columns)
    west = needed("xllcorner", "xllcenter") - ("xllcorner" not in header) * dx / 2
    south = needed("yllcorner", "yllcenter") - ("yllcorner" not in header) * dy / 2
    return int(rows), int(columns), Affine(dx, 0, west, 0, -dy, south + rows * dy)


def read_csv(path: Path) -> Raster:
    """Rows of heights, north first, with any titles and labels dropped."""
    lines = _lines(path)
    sample = "".join(text for _, text in lines[-3:])
    delimiter = next((mark for mark in "\t;|," if mark in sample), " ")
    filled = [index for index, (_, text) in enumerate(lines) if text.strip(f'{delimiter} "')]
    starts = (index for index in filled[:_MOST_TITLES] if _holds_heights(lines[index], delimiter))
    first = next(starts, None)
    if first is None:
        raise GemsError("it holds no heights; give rows of numbers, the northernmost first")
    titles = [lines[index] for index in filled if index < first]
    body = lines[first : filled[-1] + 1]
    _check_cells(len(body), len(_cells(body[0], delimiter)))
    header = _cells(titles[-1], delimiter) if titles else []
    values = _without_labels(_table(body, delimiter), header, body[0][0])
    return Raster.of(values, remarks=" ".join(text for _, text in titles))


def _lines(path: Path) -> list[_Line]:
    """Those that are neither blank nor comments."""
    numbered = enumerate(read_lines(path), start=1)
    return [(number, line) for number, line in numbered if line.strip() and line[:2] != "# "]


def _cells(line: _Line, delimiter: str) -> list[str]:
    number, text = line
    if delimiter == " ":
        return text.split()
    try:
        return next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
    except csv.Error as error:
        raise _refusal(number, "this is not a row of heights; save the grid as CSV") from error


def _holds_heights(line: _Line, delimiter: str) -> bool:
    """Whether it is past the titles. One number among words is a title's, such as its year."""
    cells = [cell for cell in map(str.strip, _cells(line, delimiter)[:100]) if cell]
    words = [cell for cell in cells if cell.lower() not in {*_MISSING, "nan"}]
    numbers = sum(bool(re.fullmatch(r"[-+.]*\d[-+.,'\dE\s]*[a-z]{0,2}\d*", w)) for w in words)
    return 2 * numbers >= len(words) and (numbers > 1 or len(words) <= 2)


def _table(body: list[_Line], delimiter: str) -> Floats:
    """The numbers, less any blank columns at either side."""
    mark = _decimal_mark(body, delimiter)
    rows: list[Floats] = []
    start, stop = MAX_SIDE_CELLS, 0
    for line in body:
        number, cells = line[0], _cells(line, delimiter)
        if not (used := [index for index, cell in enumerate(cells) if cell.strip()]):
            raise _refusal(number, "this row is empty; delete it, or fill it with NaN if unknown")
        start, stop = min(start, used[0]), max(stop, used[-1] + 1)
        rows.append(_numbers(cells, number, mark))
        if len(rows[-1]) != len(rows[0]):
            raise _refusal(
                number,
                f"this row has {len(rows[-1])} cells but line {body[0][0]} has {len(rows[0])}; "
                "make every row the same length",
            )
    return np.array(rows)[:, start:stop]


def _without_labels(values: Floats, header: list[str], first_line: int) -> Floats:
    """Drop the numbering that data-frame libraries add."""
    if np.isnan(values[0, 0]) and _counts(values[0, 1:]) and _counts(values[1:, 0]):
        values = values[1:, 1:]
    elif header and not header[0].strip() and values.shape[1] > 1 and _counts(values[:, 0]):
        values = values[:, 1:]
    names = {name.strip().lower() for name in header}
    if names & {"x", "lat", "latitude", "easting"} or (values.shape[1] == 3 and len(values) > 50):
        raise GemsError(
            "it looks like a list of x, y and height; "
            "give a grid with one height in each cell, or export a GeoTIFF"
        )
    for name, grid in (("row", values), ("column", values.T)):
        if len(grid) > 2 and _counts(grid[0]):
            jump, usual = np.nansum(np.abs(np.diff(grid[:3], axis=0)), axis=1)
            if jump > 3 * usual:
                raise _refusal(
                    first_line, f"the first {name} looks like numbering, not heights; delete it"
                )
    return values


def _counts(values: Floats) -> bool:
    """Whether they run 0, 1, 2... or 1, 2, 3..."""
    return len(values) > 1 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def _decimal_mark(body: list[_Line], delimiter: str) -> str:
    """A point or a comma, as the first number that leaves no doubt has it."""
    inside = '"' if delimiter == "," else ","
    if delimiter != ";" and not any(inside in text for _, text in body):
        return "."
    doubtful = None
    marked = (line for line in body if "." in line[1] or inside in line[1])
    for line in marked:
        for cell in map(str.strip, _cells(line, delimiter)):
            if _DOUBTFUL.fullmatch(cell):
                doubtful = doubtful or (line[0], cell)
            elif marks := re.findall("[.,]", cell):
                return str(marks[-1])
    if doubtful:
        raise _refusal(
            doubtful[0],
            f"the mark in {doubtful[1]} could set off thousands or decimals; "
            "save the grid with commas between cells, decimal points and no thousands marks",
        )
    return "."


def _numbers(cells: list[str], line: int, decimal_mark: str) -> Floats:
    if decimal_mark == ".":
        with suppress(ValueError):
            return np.array(cells, dtype=np.float64)
    return np.array([_number(cell.strip(), line, decimal_mark) for cell in cells])


def _number(cell: str, line: int, decimal_mark: str) -> float:
    if cell.lower() in _MISSING:
        return math.nan
    with suppress(ValueError):
        plain = cell if decimal_mark == "." else cell.translate(_SWAPPED_MARKS)
        return float(_THOUSANDS_MARK.sub("", plain))
    raise _refusal(
        line,
        f"{cell[:20]!r} is not a plain number; write heights such as 1234{decimal_mark}5, "
        "with no unit, and NaN where one is unknown",
    )


def _check_cells(rows: float, columns: float) -> None:
    if not fits(rows, columns):
        raise _too_large(f"{MAX_CELLS:,} cells and {MAX_SIDE_CELLS:,} a side")


def _too_large(limit: str) -> GemsError:
    return GemsError(f"it is past the limit for text of {limit}; export it as a GeoTIFF")


def _refusal(line: int, message: str) -> GemsError:
    return GemsError(Problem(message, line=line))
