"""The ground as HoloViews elements, for the Bokeh and the matplotlib backend alike.

Axes are `EAST` and `NORTH`, in km. A huge map is averaged down to `MOST_PIXELS` a side.
"""

from importlib import import_module
from typing import Literal

import holoviews as hv
import numpy as np
from contourpy import contour_generator
from matplotlib.colors import LinearSegmentedColormap
from numpy.typing import NDArray
from scipy import ndimage

from gems_des.physics.compiled import Floats
from gems_des.terrain.grid import Terrain

type Backend = Literal["bokeh", "matplotlib"]

EAST, NORTH = (
    hv.Dimension("x", label="East", unit="km"),
    hv.Dimension("y", label="North", unit="km"),
)
MOST_PIXELS = 750
WATER_COLOUR = "#4a8fcb"
LAND_STOPS = (
    *((0.0, "#27573a"), (0.2, "#447445"), (0.4, "#8a9560")),
    *((0.6, "#c2ab7c"), (0.8, "#dbcdb0"), (1.0, "#ffffff")),
)
"""Valleys, hills and peaks, by share of `land_range_m`."""

_MOST_CONTOUR_CELLS = 300
_MOST_PEAKS = 7
_CONTOUR_COLOUR, _PEAK_COLOUR = "#2b2112", "#2b2112"


def terrain_plot(grid: Terrain, backend: Backend = "bokeh") -> hv.Overlay:
    """Relief and water, contours, peaks and their heights, in that order, styled for `backend`."""
    import_module(f"holoviews.plotting.{'mpl' if backend == 'matplotlib' else backend}")
    relief = hv.RGB(
        relief_pixels(grid), [EAST, NORTH], bounds=(0, 0, grid.width_km, grid.height_km)
    )
    contours = hv.Path([contour_lines(grid)], [EAST, NORTH])
    x_km, y_km, heights_m = peaks(grid)
    summits = hv.Points((x_km, y_km), [EAST, NORTH])
    indent = "" if backend == "bokeh" else "    "
    texts = [f"{indent}{height_m:,.0f} m" for height_m in heights_m]
    heights = hv.Labels({"x": x_km, "y": y_km, "text": texts}, [EAST, NORTH], "text")
    styles: tuple[dict[str, object], ...]
    if backend == "bokeh":
        styles = (
            {},
            {"color": _CONTOUR_COLOUR, "alpha": 0.28, "line_width": 0.8},
            {"color": _PEAK_COLOUR, "marker": "triangle", "size": 6},
            {"text_color": _PEAK_COLOUR, "text_font_size": "11px", "text_align": "left"}
            # A height must read on dark green as well as on white.
            | {"background_fill_color": "white", "background_fill_alpha": 0.55, "padding": 1}
            | {"border_radius": 3, "backend_opts": {"glyph.x_offset": 7}},
        )
    else:
        styles = (
            {"interpolation": "bilinear"},
            {"color": _CONTOUR_COLOUR, "alpha": 0.3, "linewidth": 0.5},
            {"color": _PEAK_COLOUR, "marker": "^", "s": 12},
            {"color": _PEAK_COLOUR, "size": 7, "horizontalalignment": "left"},
        )
    parts = zip((relief, contours, summits, heights), styles, strict=True)
    return hv.Overlay([part.opts(backend=backend, **style) for part, style in parts])


def land_range_m(grid: Terrain) -> tuple[float, float]:
    """The heights of the darkest green and of white: 100 and 500 m on the standard map."""
    lowest_m = max(grid.sea_level_m, grid.datum_m)
    return lowest_m, max(grid.peak_m, lowest_m + 400)


def contour_step_m(grid: Terrain) -> int:
    """50 m, unless that would give more than 30 lines."""
    span_m = grid.peak_m - float(grid.elevation_m.min())
    return next((step for step in (50, 100, 200, 500, 1000) if span_m / step <= 30), 10_000)


def relief_pixels(grid: Terrain) -> NDArray[np.uint8]:
    """Red, green and blue, north row first, lit from the north-west."""
    heights_m = _averaged(grid.elevation_m, MOST_PIXELS)
    wet = _averaged(grid.water, MOST_PIXELS)
    if (zoom := MOST_PIXELS // max(heights_m.shape)) > 1:
        order: Literal[0, 3] = 3 if _is_smooth(grid) else 0
        heights_m, wet = (
            ndimage.zoom(cells, zoom, order=order, mode="nearest", grid_mode=True)
            for cells in (heights_m, ndimage.gaussian_filter(wet, 0.5) if order else wet)
        )
    low_m, high_m = land_range_m(grid)
    colours = LinearSegmentedColormap.from_list("land", list(LAND_STOPS))
    land = colours((heights_m - low_m) / (high_m - low_m))[..., :3]
    if _is_smooth(grid):
        north, east = np.gradient(heights_m, grid.width_km * 1000 / heights_m.shape[1])
        light = np.tanh(2.2 * (east - north))[..., None]
        land = np.where(light > 0, land + (1 - land) * 0.22 * light, land * (1 + 0.38 * light))
    water = np.array(list(bytes.fromhex(WATER_COLOUR[1:]))) / 255
    share = np.clip((wet[..., None] - 0.5) * 5 + 0.5, 0, 1)
    pixels: NDArray[np.uint8] = ((land + (water - land) * share)[::-1] * 255).astype(np.uint8)
    return pixels


def contour_lines(grid: Terrain) -> Floats:
    """Rows of east and north in km, with a row of NaN between one line and the next."""
    heights_m, step_m = _averaged(grid.elevation_m, _MOST_CONTOUR_CELLS), contour_step_m(grid)
    lines = [np.full((1, 2), np.nan)]
    if _is_smooth(grid) and min(heights_m.shape) > 1:
        tracer = contour_generator(*_centres_km(grid, heights_m), heights_m, line_type="Separate")
        lowest_m = max(float(heights_m.min()), grid.sea_level_m)
        for level_m in np.arange((lowest_m // step_m + 1) * step_m, grid.peak_m, step_m):
            for line in tracer.lines(level_m):
                lines += [np.asarray(line), lines[0]]
    return np.concatenate(lines).astype(np.float32).astype(float)


def peaks(grid: Terrain) -> tuple[Floats, Floats, Floats]:
    """East, north and height of the highest summits that stand well apart."""
    cells_m = grid.elevation_m
    block = -(-max(cells_m.shape) // _MOST_CONTOUR_CELLS)
    starts = [np.arange(0, count, block) for count in cells_m.shape]
    tops_m = np.maximum.reduceat(np.maximum.reduceat(cells_m, starts[0]), starts[1], axis=1)
    reach = max(3, max(tops_m.shape) // 5)
    is_top = tops_m == ndimage.maximum_filter(tops_m, reach)
    is_top &= tops_m > np.maximum(ndimage.minimum_filter(tops_m, reach) + 30, grid.sea_level_m)
    if _is_smooth(grid):  # The highest cell of a slope that leaves the map is no summit.
        is_top[[0, -1]] = is_top[:, [0, -1]] = False
    found: list[tuple[int, int]] = []
    for row, column in sorted(np.argwhere(is_top).tolist(), key=lambda at: -tops_m[*at]):
        if all(max(abs(row - r), abs(column - c)) > reach // 2 for r, c in found):
            found.append((row, column))
        if len(found) == _MOST_PEAKS:
            break
    rows, columns = np.array(found, int).reshape(-1, 2).T
    x_km, y_km = _centres_km(grid, tops_m)
    return x_km[columns], y_km[rows], tops_m[rows, columns]


def _is_smooth(grid: Terrain) -> bool:
    """A map of a few cells is drawn as the blocks that it is."""
    return bool(min(grid.elevation_m.shape) >= 20)


def _centres_km(grid: Terrain, cells: Floats) -> tuple[Floats, Floats]:
    rows, columns = cells.shape
    return (
        (np.arange(columns) + 0.5) * grid.width_km / columns,
        (np.arange(rows) + 0.5) * grid.height_km / rows,
    )


def _averaged(cells: NDArray[np.float64 | np.bool_], most: int) -> Floats:
    """The means of near-equal blocks, at most `most` along the longer side."""
    scale = min(1.0, most / max(cells.shape))
    for axis, count in enumerate(cells.shape):
        edges = np.linspace(0, count, max(1, round(count * scale)) + 1).round().astype(int)
        sizes = np.expand_dims(np.diff(edges), 1 - axis)
        cells = np.add.reduceat(cells, edges[:-1], axis, dtype=float) / sizes
    return np.asarray(cells, float)
