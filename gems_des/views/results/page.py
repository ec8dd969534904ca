"""The analysis page.

HoloViews draws each kind of chart once, and the browser refills it with Python's answer to a
question such as `["flow", "sitrep"]`. A server answers when asked; an exported file holds the
answers already.
"""

import json
from functools import cache, lru_cache
from typing import Any, ClassVar

import panel as pn
import param
import polars as pl
from panel.custom import JSComponent
from panel.viewable import Children

from gems_des.analysis.aggregates.latency import flow_names, flow_totals, slowest_messages
from gems_des.errors import GemsError
from gems_des.replay.csv_text import csv_text
from gems_des.replay.replay import Replay
from gems_des.views.charts.drawing import filling, refillable
from gems_des.views.charts.marks import Chart, NothingToPlot
from gems_des.views.charts.plots import chart_of
from gems_des.views.page import Context, Page
from gems_des.views.results.tables import listings, selected, sheet
from gems_des.views.style import SHEET, asset
from gems_des.views.transport import script

type Answer = dict[str, Any]

_FLOW_CHARTS = ("latency", "latency-time", "time-spent")
_GROUND_CHARTS = ("availability", "load", "exposure")
_SPACE_CHARTS = ("emdar-error", "emdar-contacts")
_LISTED = 8
"""How many of a flow's slowest messages are listed, and as many that never arrived."""
_MOST_EXPORTED_FLOWS, _MOST_EXPORTED_SEQUENCES = 24, 120
_EXPORTED_ROW_READS = 20_000_000
"""Each sequence reads through the hops, so a huge run's export holds fewer of them."""


class Board(JSComponent):
    figures = Children()
    outline = param.Dict(doc="The names of the figures, flows and tables.")
    answers = param.Dict(doc="By question, as JSON.")
    is_served = param.Boolean()

    _esm = script("results/charts.js", "results/tables.js", "results/page.js")
    _stylesheets: ClassVar = [SHEET, asset("results/page.css")]

    def __init__(self, context: Context) -> None:
        replay = context.replay
        analyst = Analyst(replay)
        charts = {
            name: analyst.chart(name, None) for name in ("sequence", *_FLOW_CHARTS, *analyst.whole)
        }
        drawable = {name: chart for name, chart in charts.items() if isinstance(chart, Chart)}
        outline = {
            "figures": list(drawable),
            "flows": flow_names(replay),
            "tables": [[name, listing.about] for name, listing in analyst.tables.items()],
            "has_ground": bool(replay.scenario.units) or not replay.scenario.space,
            "has_space": bool(replay.scenario.space),
        }
        questions = analyst.opening() if context.is_served else analyst.foreseen()
        super().__init__(  # type: ignore[no-untyped-call]
            figures=[pn.pane.Bokeh(refillable(chart)) for chart in drawable.values()],
            outline=outline,
            answers={_key(question): analyst.answer(*question) for question in questions},
            is_served=context.is_served,
            sizing_mode="stretch_both",
            margin=0,
        )
        self._analyst = analyst

    def _handle_msg(self, data: Any) -> None:
        try:
            answer = self._analyst.answer(*json.loads(data))
        except GemsError as error:
            answer = {"empty": str(error)}
        self._send_msg({"question": data, "answer": answer})


class Analyst:
    """Answers the page's questions about one replay."""

    def __init__(self, replay: Replay) -> None:
        self._replay, self.tables = replay, listings(replay)
        self.chart, self._table = cache(self._chart), lru_cache(1)(self._read)
        self._listed = cache(lambda flow: slowest_messages(replay, flow, _LISTED))
        scenario = replay.scenario
        self.whole = _GROUND_CHARTS * bool(scenario.units) + _SPACE_CHARTS * bool(scenario.space)

    def opening(self) -> list[tuple[Any, ...]]:
        """What the page asks as it opens."""
        slowest = self._listed(None)["message"].head(1)
        return [("whole",), ("flow", None), *(("message", message) for message in slowest)]

    def foreseen(self) -> list[tuple[Any, ...]]:
        """What an exported file can answer: the listed messages first, then others while few."""
        replay = self._replay
        flows = [None, *flow_names(replay)[:_MOST_EXPORTED_FLOWS]]
        listed = pl.concat(self._listed(flow).with_row_index("rank") for flow in flows)
        messages = listed.sort("rank", maintain_order=True)["message"]
        if replay.row_count("messages") <= _MOST_EXPORTED_SEQUENCES:
            messages = replay.table("messages")["message"]
        most = min(_MOST_EXPORTED_SEQUENCES, _EXPORTED_ROW_READS // (replay.row_count("hops") + 1))
        return [
            ("whole",),
            *(("flow", flow) for flow in flows),
            *(("message", m) for m in messages.unique(maintain_order=True).head(max(1, most))),
            *(("table", name, [], "", False) for name in self.tables),
        ]

    def answer(self, kind: str, *about: Any) -> Answer:
        match kind, about:
            case "whole", ():
                return {name: filling(self.chart(name, None)) for name in self.whole}
            case "flow", (flow,):
                charts = {name: filling(self.chart(name, flow)) for name in _FLOW_CHARTS}
                listed = self._listed(flow).to_dicts()
                return charts | {"totals": flow_totals(self._replay, flow), "listed": listed}
            case "message", (message,):
                return filling(chart_of(self._replay, "sequence", message=message))
            case "table", (name, words, by, descending):
                return sheet(selected(self._table(name), words, by, descending))
            case "csv", (name, words, by, descending):
                return {"csv": csv_text(selected(self._table(name), words, by, descending))}
        raise GemsError(f"the analysis page has no answer to '{kind}'")

    def _chart(self, name: str, flow: str | None) -> Chart | NothingToPlot:
        try:
            return chart_of(self._replay, name, flow)
        except NothingToPlot as nothing:
            return nothing

    def _read(self, name: str) -> pl.DataFrame:
        return self.tables[name].read()


def _key(question: tuple[Any, ...]) -> str:
    """As JavaScript's `JSON.stringify` writes it."""
    return json.dumps(question, separators=(",", ":"), ensure_ascii=False)


ANALYSIS = Page("Analysis", lambda _, viewpoint: viewpoint.is_truth, Board, plays=False)
"""It sums up the whole run, future included, so it belongs to the truth alone."""
