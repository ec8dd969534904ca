"""The map's figure: the ground, drawn once, under empty layers that the map's script fills."""

from functools import lru_cache
from typing import Any

import holoviews as hv
from bokeh.core.properties import field, value
from bokeh.models import ColumnDataSource, PanTool, Range1d, WheelZoomTool
from bokeh.models.annotations.legends import ScaleBar
from bokeh.plotting import figure

from gems_des.terrain.grid import Terrain
from gems_des.views.ground.terrain_plot import terrain_plot
from gems_des.views.style import LINK_STROKES, MESSAGE_COLOUR, TIER_COLOURS

JAMMING_COLOUR = "#ff5a3c"
_INK = "#10151c"
_ENDS = {name: field(name) for name in ("x0", "y0", "x1", "y1")}
_XY = {name: field(name) for name in ("x", "y")}
_FONT = {"text_font": value("system-ui"), "text_font_style": "bold", "anchor": value("center")}
_ground = lru_cache(2)(terrain_plot)


def map_figure(grid: Terrain) -> figure:
    """Each layer's renderers and source share a name. The ground's are `relief` and `contours`."""
    plot: figure = hv.render(_ground(grid), backend="bokeh")
    for renderer, name in zip(plot.renderers, ("relief", *["contours"] * 3), strict=True):
        renderer.name = name
    zoom = WheelZoomTool(zoom_on_axis=False, maintain_focus=False)
    plot.update(
        output_backend="canvas",  # WebGL crawls without a GPU.
        sizing_mode="stretch_both",
        width=None,
        height=None,
        title=None,
        toolbar_location=None,
        tools=[zoom, PanTool()],
        lod_threshold=None,
        x_range=Range1d(start=0, end=grid.width_km, syncable=False),
        y_range=Range1d(start=0, end=grid.height_km, syncable=False),
        min_border=4,
    )
    plot.toolbar.update(active_scroll=zoom, active_drag=plot.tools[1])
    plot.grid.visible = False
    for axis in plot.axis:
        axis.update(axis_label_text_font_style="normal", axis_label_standoff=0)
        axis.update(major_tick_in=0, major_tick_out=3, minor_tick_out=0)
    plot.add_layout(
        ScaleBar(range=plot.x_range, unit="km", location="bottom_left", bar_length=0.1, padding=3)
    )
    layers = _Layers(plot)
    _add_slow_layers(layers, grid)
    _add_units(layers)
    _add_fast_layers(layers)
    return plot


class _Layers:
    def __init__(self, plot: figure) -> None:
        self._plot = plot
        self._sources: dict[str, ColumnDataSource] = {}

    def add(self, name: str, glyph: str, **style: Any) -> None:
        # Unless told not to, the browser would upload every frame.
        source = self._sources.setdefault(name, ColumnDataSource(syncable=False))
        for spec in style.values():
            if column := getattr(spec, "field", None):
                source.data[column] = []
        renderer = getattr(self._plot, glyph)(source=source, name=name, **style)
        renderer.syncable = False


def _add_slow_layers(layers: _Layers, grid: Terrain) -> None:
    whole = {"x": 0, "y": grid.height_km, "w": grid.width_km, "h": grid.height_km}
    layers.add("sight", "image_url", url=field("url"), **whole)
    disc = _XY | {"radius": field("radius")}
    layers.add("glow", "circle", **disc, color=JAMMING_COLOUR, fill_alpha=0.09, line_alpha=0)
    edge = {"color": JAMMING_COLOUR, "fill_alpha": 0.035, "line_width": 3}
    layers.add("jamming", "circle", **disc, **edge, line_dash=value([3, 4]))
    for name, dash in (("inner_ring", []), ("outer_ring", [7, 6])):
        ring = disc | {"fill_color": None}
        layers.add(name, "circle", **ring, line_color=_INK, line_width=4, line_alpha=0.35)
        layers.add(name, "circle", **ring, line_color="white", line_width=2, line_dash=value(dash))
    layers.add("sites", "segment", **_ENDS, color=_INK, line_width=14, alpha=0.45)
    layers.add("chosen_link", "segment", **_ENDS, color="white", line_width=11, alpha=0.85)
    layers.add("casings", "segment", **_ENDS, color=field("colour"), line_width=6, alpha=0.55)
    for state, stroke in reversed(LINK_STROKES.items()):
        line = {"color": stroke.colour, "line_dash": value(list(stroke.dash))}
        layers.add(f"link_{state}", "segment", **_ENDS, **line, line_width=3)


def _add_units(layers: _Layers) -> None:
    marker = _XY | {"marker": field("marker"), "size": field("size")}
    layers.add(
        "chosen_unit", "scatter", **_XY, size=36, color="white", fill_alpha=0.35, line_width=2
    )
    colours = {"fill_color": field("fill"), "line_color": field("line")}
    layers.add("units", "scatter", **marker, **colours, line_width=field("width"))
    layers.add("fixes", "scatter", **marker, **colours, line_width=2.5)
    plate = {"background_fill_color": _INK, "background_fill_alpha": 0.78, "border_radius": 4}
    offsets = {"x_offset": field("dx"), "y_offset": field("dy")}
    text = _XY | _FONT | offsets | {"text": field("text"), "text_font_size": "13px"}
    layers.add("labels", "text", **text, **plate, text_color="white", padding=(5, 2))


def _add_fast_layers(layers: _Layers) -> None:
    """These are on a canvas of their own, so a frame need not paint the ground again."""
    top = _XY | {"level": "overlay"}
    confirmed, faint = TIER_COLOURS["confirmed"], TIER_COLOURS["faint"]
    angles = {name: field(name) for name in ("start_angle", "end_angle", "radius")}
    layers.add("cones", "wedge", **top, **angles, color=faint, fill_alpha=0.3)
    layers.add("confirmed", "segment", **_ENDS, level="overlay", color=confirmed, line_width=2)
    ends = {"x": field("x1"), "y": field("y1"), "level": "overlay", "fill_color": None}
    layers.add(
        "confirmed", "scatter", **ends, size=field("size"), line_color=confirmed, line_width=2.5
    )
    ripple = {"size": field("size"), "line_alpha": field("alpha"), "fill_color": None}
    layers.add("ripples", "scatter", **top, **ripple, line_color=MESSAGE_COLOUR, line_width=2.5)
    dot = {"size": field("size"), "fill_color": MESSAGE_COLOUR, "line_color": _INK}
    layers.add("messages", "scatter", **top, **dot, line_width=1.5)
    layers.add("failures", "scatter", **top, marker="x", size=14, color=_INK, line_width=6)
    layers.add(
        "failures", "scatter", **top, marker="x", size=12, color=MESSAGE_COLOUR, line_width=3
    )
    badge = {"background_fill_color": MESSAGE_COLOUR, "border_line_color": _INK, "border_radius": 5}
    text = top | _FONT | badge | {"text": field("text"), "text_font_size": "12px"}
    layers.add("queues", "text", **text, x_offset=15, y_offset=-14, text_color=_INK, padding=(4, 1))
