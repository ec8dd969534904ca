"""A chart as a HoloViews overlay, for Bokeh or for matplotlib."""

from functools import partial
from importlib import import_module
from typing import Any

import holoviews as hv
from bokeh.models import HoverTool

from gems_des.views.charts.marks import GREY, Chart, Mark, NothingToPlot
from gems_des.views.ground.terrain_plot import Backend
from gems_des.views.style import as_label

_ELEMENTS = {
    "boxes": (hv.Rectangles, 4),
    "strokes": (hv.Segments, 4),
    "line": (hv.Curve, 1),
    "dots": (hv.Scatter, 1),
}
"""And how many of a mark's columns are its key dimensions."""
_MATPLOTLIB_MARKERS = {"circle": "o", "x": "X", "diamond": "D", "square": "s", "triangle": "^"}


def drawn(chart: Chart, backend: Backend) -> hv.Overlay:
    """With its title and legend."""
    marks = [mark for mark in chart.marks if len(mark.frame)]
    overlay = _overlay(chart._replace(marks=marks), backend)
    title = as_plain(chart.title, backend).replace("{", "{{").replace("}", "}}")
    if backend == "bokeh":
        return overlay.opts(backend=backend, title=title, legend_position="bottom", height=420)
    return overlay.opts(backend=backend, title=title, aspect=2.1, fig_inches=9)


def refillable(chart: Chart) -> Any:
    """A bare Bokeh figure that fills its parent, with a renderer for each mark, in order."""
    overlay = _overlay(chart, "bokeh").opts(backend="bokeh", title="", show_legend=False)
    figure = hv.render(overlay, backend="bokeh")
    figure.update(sizing_mode="stretch_both", title=None, toolbar_location=None, min_border_top=6)
    sources = (renderer.data_source for renderer in figure.renderers)
    for refilled in (
        *sources,
        figure.x_range,
        figure.y_range,
        figure.left[0],
        figure.left[0].ticker,
    ):
        refilled.syncable = False
    return figure


def as_plain(text: str, backend: Backend) -> str:
    """Users' text in a form that the backend will not typeset as mathematics."""
    return as_label(text) if backend == "bokeh" else text.replace("$", r"\$")


def _overlay(chart: Chart, backend: Backend) -> hv.Overlay:
    import_module(f"holoviews.plotting.{'mpl' if backend == 'matplotlib' else backend}")
    x, y = chart.x, chart.y
    options = {"xlabel": x.label, "xlim": x.span, "ylabel": y.label, "ylim": y.span}
    extra: dict[str, Any] = {"show_grid": True}
    if y.rows:
        extra["yticks"] = [(-place, as_plain(row, backend)) for place, row in enumerate(y.rows)]
    if backend == "bokeh":
        extra |= {"responsive": True, "shared_axes": False, "active_tools": ["box_zoom"]}
    finish = _finish_bokeh if backend == "bokeh" else _finish_matplotlib
    overlay = hv.Overlay([_element(mark, backend) for mark in chart.marks])
    return overlay.opts(backend=backend, hooks=[partial(finish, chart)], **options, **extra)


def _element(mark: Mark, backend: Backend) -> Any:
    kind, keys = _ELEMENTS[mark.kind]
    names = mark.frame.columns
    columns = {name: mark.frame[name].to_numpy(writable=True) for name in names}
    style = _bokeh_style(mark) if backend == "bokeh" else _matplotlib_style(mark)
    element = kind(columns, names[:keys], names[keys:], label=mark.label)
    return element.opts(backend=backend, show_legend=bool(mark.label), alpha=mark.alpha, **style)


def _bokeh_style(mark: Mark) -> dict[str, Any]:
    if mark.kind == "boxes":
        return {"fill_color": mark.colour, "line_color": None}
    if mark.kind == "dots":
        outline = 2 if mark.pattern == "x" else 0
        shape = {"marker": mark.pattern, "size": mark.size, "line_width": outline}
        return {"color": mark.colour} | shape
    return {"color": mark.colour, "line_width": mark.size, "line_dash": mark.pattern or "solid"}


def _matplotlib_style(mark: Mark) -> dict[str, Any]:
    points = 0.75 * mark.size
    if mark.kind == "boxes":
        hatch = {"hatch": 3 * mark.pattern, "edgecolor": "white", "linewidth": 0}
        return {"facecolor": mark.colour} | hatch
    if mark.kind == "dots":
        shape = {"marker": _MATPLOTLIB_MARKERS[mark.pattern], "s": points**2}
        return {"color": mark.colour, "linewidth": 0} | shape
    return {"color": mark.colour, "linewidth": points, "linestyle": mark.pattern or "solid"}


def _finish_bokeh(chart: Chart, plot: Any, _: object) -> None:
    figure, tipped = plot.state, []
    for renderer, mark in zip(figure.renderers, chart.marks, strict=True):
        if mark.kind == "boxes" and mark.pattern:
            hatch = {
                "hatch_color": "white",
                "hatch_alpha": 0.45 * mark.alpha**0.5,
                "hatch_scale": 9,
            }
            renderer.glyph.update(hatch_pattern=mark.pattern, **hatch)
        if "tip" in mark.frame.columns:
            renderer.data_source.data["tip"] = mark.frame["tip"].to_list()
            tipped.append(renderer)
    hover = HoverTool(renderers=tipped, tooltips="@tip", line_policy="interp", visible=False)
    figure.add_tools(hover)
    figure.toolbar.update(logo=None, active_scroll=None)
    figure.update(output_backend="canvas", outline_line_color=None, min_border_right=16)
    for axis in figure.axis:
        axis.update(axis_label_text_font_style="normal", minor_tick_line_color=None)
        axis.update(axis_label_text_font_size="12px", major_label_text_font_size="12px")
    figure.grid.grid_line_alpha = 0.6
    figure.ygrid.visible = not chart.y.rows
    for legend in figure.legend:
        legend.update(
            orientation="horizontal", location="center", spacing=14, border_line_color=None
        )


def _finish_matplotlib(chart: Chart, plot: Any, _: object) -> None:
    from matplotlib.lines import Line2D
    from matplotlib.patches import Patch

    axes = plot.handles["axis"]
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(visible=False)
    axes.grid(visible=True, axis="x" if chart.y.rows else "both", color=GREY, alpha=0.2)
    axes.set_axisbelow(True)
    axes.set_title("")
    axes.set_title(as_plain(chart.title, "matplotlib"), loc="left", fontweight="bold", pad=10)
    keys: list[Any] = []
    for mark in (mark for mark in chart.marks if mark.label):
        style: dict[str, Any] = _matplotlib_style(mark)
        style |= {"label": mark.label, "alpha": mark.alpha}
        if mark.kind == "dots":
            style |= {"markersize": style.pop("s") ** 0.5, "linestyle": "none", "mew": 0}
        keys.append(Patch(**style) if mark.kind == "boxes" else Line2D([], [], **style))
    axes.legend(
        handles=keys, loc="upper center", bbox_to_anchor=(0.5, -0.14), ncols=6, columnspacing=1.4
    )
    axes.get_legend().set_frame_on(False)


def filling(chart: Chart | NothingToPlot) -> dict[str, Any]:
    """What the browser puts into a `refillable` figure."""
    if isinstance(chart, NothingToPlot):
        return {"empty": str(chart)}
    marks: list[dict[str, Any]] = [
        mark._asdict() | {"frame": mark.frame.to_dict(as_series=False)}
        if len(mark.frame)
        else {"frame": {column: [] for column in mark.frame.columns}}
        for mark in chart.marks
    ]
    spans = {"x": list(chart.x.span), "y": list(chart.y.span)}
    return spans | {"title": chart.title, "rows": list(map(as_label, chart.y.rows)), "marks": marks}
