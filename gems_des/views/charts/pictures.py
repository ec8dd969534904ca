"""Plots as picture files, drawn by matplotlib with no browser."""

import os
from pathlib import Path
from typing import Any

import holoviews as hv
import matplotlib as mpl
import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.patheffects import withStroke

from gems_des.errors import GemsError
from gems_des.files import whole_file
from gems_des.physics.compiled import Floats
from gems_des.physics.radio import UNIT_TYPES
from gems_des.replay.subjects import ReplayLike
from gems_des.scenario.model import Scenario
from gems_des.views.charts.drawing import as_plain, drawn
from gems_des.views.charts.plots import chart_of
from gems_des.views.ground.terrain_plot import EAST, MOST_PIXELS, NORTH, terrain_plot
from gems_des.views.style import side_colours

type PathName = str | os.PathLike[str]

_FORMATS = ("png", "svg", "pdf")
_UNIT_MARKERS = {"transceiver": "o", "jammer": "^", "sensor": "D"}
_MOST_NAMED_UNITS = 40
_SURVIVAL = LinearSegmentedColormap.from_list(
    "survival", ["#4a2a8acc", "#b5367acc", "#f0703ccc", "#fdb32fc4", "#fff05cb8"]
).with_extremes(under="#00000000")


def save_plot(
    replay: ReplayLike,
    name: str,
    path: PathName,
    *,
    flow: str | None = None,
    message: int | None = None,
    force: bool = False,
) -> None:
    """Write one of `plot`'s plots as PNG, SVG or PDF. A file is only replaced with `force`."""
    _save(drawn(chart_of(replay, name, flow, message), "matplotlib"), path, force)


def save_heatmap(
    scenario: Scenario, unit: str, survival: Floats, path: PathName, *, force: bool = False
) -> None:
    """Write the map under a unit's `survival`, given north row first, as PNG, SVG or PDF."""
    grid, unit = scenario.grid, scenario.named(unit, *UNIT_TYPES)
    relief, *lines = terrain_plot(grid, "matplotlib")
    stride = -(-max(survival.shape) // (2 * MOST_PIXELS))
    pixels = _SURVIVAL(np.where(survival > 0, survival, -1)[::stride, ::stride], bytes=True)
    greys = (105 + 0.58 * relief.data[..., :3].mean(axis=2, keepdims=True)).astype(np.uint8)
    bounds = (0, 0, grid.width_km, grid.height_km)
    ground, sight = (
        hv.RGB(image, [EAST, NORTH], bounds=bounds) for image in (greys.repeat(3, axis=2), pixels)
    )

    def finish(plot: Any, _: object) -> None:
        axes = plot.handles["axis"]
        axes.set_title(as_plain(f"Line of sight from {unit}", "matplotlib"), fontweight="bold")
        _add_units(axes, scenario, unit)
        scale = ScalarMappable(Normalize(0, 100), _SURVIVAL)
        bar = axes.inset_axes((1.03, 0, 0.035, 1), facecolor="#b4b4b4")
        label = "Signal that survives the terrain (%); grey is blocked"
        axes.figure.colorbar(scale, cax=bar, label=label)

    overlay = hv.Overlay([ground, sight, *lines]).opts(
        backend="matplotlib",
        hooks=[finish],
        title="",
        xlim=(0, grid.width_km),
        ylim=(0, grid.height_km),
        aspect=float(np.clip(grid.width_km / grid.height_km, 0.25, 4)),
        fig_inches=8,
        show_legend=False,
    )
    _save(overlay, path, force)


def _add_units(axes: Any, scenario: Scenario, chosen: str) -> None:
    colours = side_colours([unit.side for unit in scenario.units.values()])
    halo = [withStroke(linewidth=2.5, foreground="black")]
    for name, unit in scenario.units.items():
        marker, size = ("*", 260) if name == chosen else (_UNIT_MARKERS[unit.type], 45)
        look = {"marker": marker, "color": colours[unit.side], "edgecolors": "white"}
        axes.scatter(*unit.position_km, size, zorder=20, clip_on=False, **look)
        if name == chosen or len(scenario.units) <= _MOST_NAMED_UNITS:
            text = {"color": "white", "path_effects": halo, "ha": "center", "parse_math": False}
            above = {"xytext": (0, 9), "textcoords": "offset points"}
            axes.annotate(name, unit.position_km, fontsize=9, zorder=21, **above, **text)


def _save(overlay: hv.Overlay, path: PathName, force: bool) -> None:
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in _FORMATS:
        raise GemsError(f"{path}: the name must end in .png, .svg or .pdf")
    with (
        whole_file(path, force=force) as scratch,
        mpl.rc_context({"hatch.linewidth": 0.6, "svg.fonttype": "none"}),
    ):
        figure = hv.render(overlay, backend="matplotlib")
        figure.savefig(scratch, format=kind, dpi=130, bbox_inches="tight", facecolor="white")
