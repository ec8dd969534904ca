"""The plans for a chain, as a panel."""

from functools import partial
from pathlib import Path
from typing import Any

import holoviews as hv
import panel as pn
from bokeh.models import DataRange1d
from panel.viewable import Viewable

from gems_des.analysis.plans.chain import Plan
from gems_des.analysis.plans.planning import Plans
from gems_des.analysis.plans.threats import hearing_text
from gems_des.analysis.wording import number
from gems_des.views.ground.terrain_plot import terrain_plot
from gems_des.views.why.card import (
    PLOT_OPTIONS,
    Apply,
    Markup,
    MarkupCard,
    joined,
    plot_frame,
    table,
    tag,
)
from gems_des.views.why.plan_plots import frequency_plots, plan_marks

_WHOLE_MAP_KM = 25
"""A larger map opens on the chain."""


class PlansPanel:
    """The map, the trade-offs and the frequencies. With `apply`, the chosen plan has a button."""

    def __init__(self, plans: Plans | None = None, apply: Apply | None = None) -> None:
        self._apply, self._choice = apply, 0
        self._card, self._map = MarkupCard(self._choose), plot_frame()
        self._charts = plot_frame(), plot_frame()
        self._side = pn.Column(*self._charts, sizing_mode="stretch_both", styles={"flex": "3 1 0"})
        self._map.styles = self._map.styles | {"flex": "5.5 1 0"}
        self._card.styles = {"flex": "4 1 0"}
        self.layout = pn.Row(self._map, self._card, self._side, sizing_mode="stretch_both")
        if plans is not None:
            self.show(plans)

    def __panel__(self) -> Viewable:
        return self.layout

    def show(self, plans: Plans) -> None:
        self._plans, self._choice = plans, 0
        self._ground = terrain_plot(plans.request.moment.settings.grid)
        self._side.visible = len(plans.by_frequency) > 1
        if self._side.visible:
            for frame, plot in zip(self._charts, frequency_plots(plans), strict=True):
                frame.object = plot.opts(**PLOT_OPTIONS)
        self._draw()

    def _draw(self) -> None:
        plans = self._plans
        chosen = plans[self._choice] if plans else None
        self._card.markup = joined(self._described(chosen) if chosen else self._obstacles())
        overlay: hv.Overlay = self._ground * plan_marks(plans, chosen)
        grid = plans.request.moment.settings.grid
        is_vast = bool(chosen) and max(grid.width_km, grid.height_km) > _WHOLE_MAP_KM
        hook = partial(_keep_square, fitted=len(self._ground) if is_vast else 0)
        self._map.object = overlay.opts(**PLOT_OPTIONS, hooks=[hook])

    def _choose(self, name: str, value: str) -> None:
        if name == "plan":
            self._choice = int(value)
            self._draw()
        elif name == "save":
            anywhere = Path(Path.cwd().anchor)  # So that a terrain file is named in full.
            text = self._plans[self._choice].scenario.to_yaml(folder=anywhere)
            self._card.download("plan.yaml", text)
        elif self._apply:
            self._apply(self._plans[self._choice].scenario)

    def _obstacles(self) -> list[Markup]:
        return [
            tag("h2", tag("span", self._plans.title), tag("span.badge", "no plan")),
            tag("h3", "What stands in the way"),
            tag("ul", *(tag("li", obstacle) for obstacle in self._plans.obstacles)),
        ]

    def _described(self, chosen: Plan) -> list[Markup]:
        def button(place: int) -> Markup:
            pressed = str(place == self._choice).lower()
            return tag("button.row", place + 1, name="plan", value=place, aria_pressed=pressed)

        rows = [
            (button(i), number(p.latency_s), p.relays, p.heard, f"{p.frequency_mhz:g}")
            for i, p in enumerate(self._plans)
        ]
        actions = [tag("button.primary", "Apply", name="apply")] if self._apply else []
        actions.append(tag("button", "Save as a scenario", name="save"))
        outlooks = {loss.relay: loss.outlook for loss in chosen.losses}
        hops = [
            (
                *(hop.sender, "[{:g},\N{NO-BREAK SPACE}{:g}]".format(*hop.position_km)),
                *(f"{hop.power:g}", outlooks.get(hop.sender, "")),
            )
            for hop in chosen.hops
        ]
        heard = hearing_text(chosen.hearing) if chosen.hearing else "Nobody hears it"
        parts = [
            tag("h2", self._plans.title),
            table(rows, ("Plan", "Latency (s)", "Relays", "Heard", "MHz"), numbers=range(1, 5)),
            tag("h3", f"Plan {self._choice + 1}", *actions),
            tag("p", f"{heard}. The weakest hop has a margin of {number(chosen.margin)}."),
            table(hops, ("Sender", "At (km)", "Power", "If lost, at best"), numbers=[2], notes=[3]),
        ]
        if chosen.losses:
            parts.append(tag("p", f"The loss of {chosen.losses[0].relay} would hurt most."))
        return parts


def _keep_square(plot: Any, _: object, fitted: int) -> None:
    """Fit one layer, with a kilometre as long either way, whatever the frame's shape."""
    figure = plot.state
    fit: dict[str, Any] = {
        "renderers": [figure.renderers[fitted]],
        "range_padding": 0.6 if fitted else 0,
    }
    figure.update(x_range=DataRange1d(**fit), y_range=DataRange1d(**fit), match_aspect=True)
