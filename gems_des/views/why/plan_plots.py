"""A plan on the map, and latency and relays against frequency."""

import holoviews as hv
import numpy as np
import polars as pl
from bokeh.models import BasicTicker

from gems_des.analysis.plans.chain import Plan
from gems_des.analysis.plans.planning import Plans
from gems_des.views.ground.terrain_plot import EAST, NORTH
from gems_des.views.style import (
    LINK_STROKES,
    SERIES_COLOURS,
    TIER_COLOURS,
    UNIT_MARKERS,
    as_label,
    side_colours,
)

_FREQUENCY = hv.Dimension("frequency_mhz", label="Frequency", unit="MHz")
_LATENCY = hv.Dimension("latency_s", label="Latency", unit="s")
_RELAYS = hv.Dimension("relays", label="Relays")
_WORST_LOSS_COLOUR = "#ffe11a"
_LATENCY_TICKS_S = [0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200]
_MOST_LABELS = 60


def plan_marks(plans: Plans, plan: Plan | None) -> hv.Overlay:
    """What goes over `terrain_plot`: the chain, the threats, and who would hear whom."""
    request, units = plans.request, plans.request.moment.settings.units
    threats = {name: unit for name, unit in units.items() if unit.type != "transceiver"}
    chain = {hop.sender: hop.position_km for hop in plan.hops} if plan else {}
    chain |= {name: units[name].position_km for name in (request.source, request.destination)}
    places = chain | {name: unit.position_km for name, unit in threats.items()}
    colours = side_colours([unit.side for unit in units.values()])
    own = colours[units[request.source].side]

    def lines(pairs: list[tuple[str, str]], label: str, **style: object) -> hv.Segments:
        ends = np.array([(*places[a], *places[b]) for a, b in pairs]).reshape(-1, 4)
        return hv.Segments(ends, [EAST, NORTH, "x1", "y1"], label=label).opts(
            backend="bokeh", **style
        )

    def points(names: list[str], label: str, **style: object) -> hv.Points:
        fills = [colours[threats[name].side] if name in threats else own for name in names]
        x_km, y_km = np.array([places[name] for name in names]).reshape(-1, 2).T
        marks = hv.Points((x_km, y_km, fills), [EAST, NORTH], "fill", label=label)
        return marks.opts(
            backend="bokeh", **{"fill_color": "fill", "line_color": "white", "size": 13} | style
        )

    hops = [hop[:2] for hop in plan.hops] if plan else []
    parts = [
        lines(hops, "", color="#0d1218", line_width=6, alpha=0.6),
        lines(hops, "Hop", color=LINK_STROKES["ok"].colour, line_width=3),
    ]
    for tier, dash in (("confirmed", "dashed"), ("faint", "dotted")):
        if heard := [h[:2] for h in (plan.hearing if plan else ()) if h.tier == tier]:
            style = {"color": TIER_COLOURS[tier], "line_dash": dash, "line_width": 3}
            parts.append(lines(heard, tier.capitalize(), **style))
    parts.append(points([request.source, request.destination], "End", marker="square"))
    relays = [sender for sender, _ in hops[1:]]
    if plan and relays:
        ring = {"size": 27, "fill_alpha": 0, "line_color": _WORST_LOSS_COLOUR, "line_width": 3}
        parts.append(points(relays, "Relay", size=18))
        parts.append(points([plan.losses[0].relay], "Worst loss", **ring))
    for kind in ("jammer", "sensor"):
        if names := [name for name, unit in threats.items() if unit.type == kind]:
            parts.append(points(names, kind.capitalize(), marker=UNIT_MARKERS[kind], size=17))
    # Relays stand too close together for their whole names.
    numbered = [(*places[name], name.rpartition("-")[2]) for name in relays]
    numbers = hv.Labels(numbered, [EAST, NORTH], "text")
    parts.append(
        numbers.opts(
            backend="bokeh", text_color="white", text_font_size="11px", text_font_style="bold"
        )
    )
    named = [(*place, as_label(name)) for name, place in places.items() if name not in relays]
    labels = hv.Labels(named[:_MOST_LABELS], [EAST, NORTH], "text").opts(
        backend="bokeh",
        text_color="white",
        text_font_size="11px",
        text_align="left",
        background_fill_color="#0d1218",
        background_fill_alpha=0.7,
        padding=2,
        backend_opts={"glyph.x_offset": 14},
    )
    return hv.Overlay([*parts, labels])


def frequency_plots(plans: Plans) -> tuple[hv.Overlay, hv.Overlay]:
    """Latency, and the fewest relays, against frequency. The listed plans are marked on both."""
    curve = plans.by_frequency
    gaps = curve.filter(pl.col("frequency_mhz").diff() > 1).select(pl.col("frequency_mhz") - 0.5)
    broken = pl.concat([curve, gaps], how="diagonal").sort("frequency_mhz")
    listed = plans.table

    def plot(measure: hv.Dimension) -> hv.Overlay:
        line, marks = (
            tuple(frame[key].cast(float).to_numpy() for key in (_FREQUENCY.name, measure.name))
            for frame in (broken, listed)
        )
        fewest = hv.Curve(line, _FREQUENCY, measure, label="Fewest relays")
        points = hv.Scatter(marks, _FREQUENCY, measure, label="Plan")
        fewest.opts(backend="bokeh", color=SERIES_COLOURS[0], tools=["hover"])
        points.opts(backend="bokeh", color=SERIES_COLOURS[1], size=7)
        overlay: hv.Overlay = fewest * points
        return overlay.opts(backend="bokeh", show_grid=True, padding=(0.03, 0.12))

    whole = BasicTicker(min_interval=1, num_minor_ticks=0)
    latency = plot(_LATENCY).opts(
        backend="bokeh", logy=True, yticks=_LATENCY_TICKS_S, yformatter="%g"
    )
    return latency, plot(_RELAYS).opts(
        backend="bokeh", show_legend=False, ylim=(-0.5, None), yticks=whole
    )
