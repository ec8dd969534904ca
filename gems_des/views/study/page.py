"""The page of a study. The browser says what it wants to see, and Python answers."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, ClassVar

import panel as pn
import param
import polars as pl
from bokeh.models import FixedTicker
from panel.custom import JSComponent
from panel.viewable import Children

from gems_des.analysis.studies.study import MET, Study, estimate_text
from gems_des.views.charts.drawing import filling, refillable
from gems_des.views.charts.marks import Chart
from gems_des.views.study.charts import MOST_LINES, Slice, levels
from gems_des.views.style import SERIES_COLOURS, SHEET, as_label, asset
from gems_des.views.transport import script

_MOST_VARIANTS_LISTED = 500
_PAGE_ROWS = 100


class StudyBoard(JSComponent):
    figures = Children()
    outline = param.Dict(doc="What there is to choose from.")
    choice = param.Dict(doc="What the user has chosen.")
    shown = param.Dict(doc="The charts and tables for that choice.")

    _esm = script("results/charts.js", "study/page.js")
    _stylesheets: ClassVar = [SHEET, asset("results/page.css"), asset("study/page.css")]

    def __init__(self, study: Study) -> None:
        """The study must have a run that did not fail."""
        self._study = study
        self._summary: Callable[..., pl.DataFrame] = lru_cache(8)(study.summary)
        choice = _first_choice(study)
        figures = [refillable(self._slice(choice).chart()) for _ in range(2)]
        for figure in figures:
            figure.xaxis.ticker = FixedTicker()
            figure.xgrid.visible = False
        results, chief = study.results, study.headlines
        outline = {
            "chief": chief,
            "others": [name for name in study.metrics if name not in chief],
            "levels": [[path, levels(study, path)] for path in study.paths],
            "reps": len(study.design.seeds),
            "variants": len(study.design.variants),
            "ended": len(results),
            "failed": len(study.failures),
            "has_expect": MET in study.metrics,
            "page_rows": _PAGE_ROWS,
        }
        super().__init__(  # type: ignore[no-untyped-call]
            figures=[pn.pane.Bokeh(figure) for figure in figures],
            outline=outline,
            choice=choice,
            shown=self._answer(choice),
            sizing_mode="stretch_both",
            margin=0,
        )
        self.param.watch(lambda event: self.param.update(shown=self._answer(event.new)), "choice")

    def _slice(self, choice: dict[str, Any]) -> Slice:
        free = choice["across"], choice["lines"]
        held = dict(zip(self._study.paths, choice["held"], strict=True))
        summary = self._summary(choice["metric"], baseline=choice["baseline"])
        held = {path: text for path, text in held.items() if path not in free}
        return Slice(self._study, choice["metric"], choice["baseline"], summary, *free, held)

    def _answer(self, choice: dict[str, Any]) -> dict[str, Any]:
        study, part = self._study, self._slice(choice)
        variants = [
            {
                "variant": row["variant"],
                "values": [text for path, text in row["texts"].items() if path not in part.held],
                "colour": SERIES_COLOURS[row["line"]] if row["line"] < MOST_LINES else None,
                "n": row["n"],
                "mean": estimate_text(row),
                "difference": estimate_text(row, is_difference=True),
                "is_clear": (row["difference_low"] or 0) > 0 or (row["difference_high"] or 0) < 0,
            }
            for row in part.rows[:_MOST_VARIANTS_LISTED]
        ]
        too_many = part.lines is not None and len(levels(study, part.lines)) > MOST_LINES
        cut = f" (the first {MOST_LINES} values of {part.lines})" * too_many
        means = _filled(part, part.chart(), part.metric + cut)
        title = f"Difference from {study.label(choice['baseline'])}"
        differences = _filled(part, part.chart(is_difference=True), title)
        if not any(row["n"] for row in part.rows):
            means = {"empty": "No run here has a value for this metric. Pick another."}
        if not any(row["pairs"] for row in part.rows):
            lone = "Give `gems sweep` a `--vary`, and the differences between variants show here."
            unpaired = "No seed has a value both in the baseline and in another of these variants."
            differences = {"empty": unpaired if len(study.design.variants) > 1 else lone}
        return {
            "choice": choice,
            "means": means,
            "differences": differences,
            "variants": variants,
            "unlisted": len(part.rows) - len(variants),
        } | self._runs(choice, part)

    def _runs(self, choice: dict[str, Any], part: Slice) -> dict[str, Any]:
        picked = choice["variant"]
        wanted = [row["variant"] for row in part.rows] if picked is None else [picked]
        rows = self._study.results.select(
            "run",
            "variant",
            pl.col("seed").cast(pl.String),  # JavaScript would round a large one.
            MET,
            "error",
            value=pl.col(part.metric).cast(pl.Float64),
        ).filter(pl.col("variant").is_in(wanted))
        by = ["run"] if choice["order"] is None else [pl.col("error").is_null(), "value"]
        is_descending = [False, choice["order"] == "descending"][: len(by)]
        rows = rows.sort(by, descending=is_descending, nulls_last=True, maintain_order=True)
        page = rows.slice(choice["page"] * _PAGE_ROWS, _PAGE_ROWS).to_dicts()
        labelled = [row | {"label": self._study.label(row["variant"])} for row in page]
        return {"runs": labelled, "run_count": len(rows)}


def _first_choice(study: Study) -> dict[str, Any]:
    """A metric that the varied paths move, across the path with the most values."""
    names = [name for name in study.headlines if name != MET] or study.metrics[:1]
    values = pl.col(names).cast(pl.Float64)
    moved = study.results.select(values.mean().over("variant").var() > values.var() / 2 + 1e-12)
    metric = next((name for name in names if moved[name].item()), names[0])
    across, lines, *_ = *sorted(study.paths, key=lambda p: -len(levels(study, p))), None, None
    held = [levels(study, path)[0] for path in study.paths]
    charts = {"metric": metric, "across": across, "lines": lines, "held": held, "baseline": 0}
    return charts | {"variant": None, "order": None, "page": 0}


def _filled(part: Slice, chart: Chart, title: str) -> dict[str, Any]:
    ticks = [[place, as_label(text)] for place, text in part.ticks]
    labels = [as_label(chart.x.label), as_label(chart.y.label)]
    return filling(chart._replace(title=title)) | {"ticks": ticks, "labels": labels}
