"""A study's means and differences against one varied path, a line for each value of another."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import polars as pl

from gems_des.analysis.studies.study import MET, Study, estimate_text
from gems_des.analysis.studies.values import value_text
from gems_des.scenario.fields import Settings, key_of
from gems_des.scenario.model import Scenario
from gems_des.scenario.paths import SECTIONS
from gems_des.scenario.space import Space
from gems_des.views.charts.marks import GREY, Axis, Chart, Mark, Span
from gems_des.views.style import SERIES_COLOURS

MOST_LINES = len(SERIES_COLOURS)
_MARKERS = ("circle", "square", "diamond", "triangle")
_MOST_DOTS = 3000
_MOST_TICKS = 12
_SYMBOLS = {"mhz": "MHz", "kmh": "km/h"}
_MODELS: list[type[Settings]] = [Scenario, Space, *SECTIONS.values()]
_UNITS = {
    key_of(name): _SYMBOLS.get(suffix := name.rpartition("_")[2], suffix)
    for model in _MODELS
    for name in model.model_fields
    if key_of(name) != name
}


def levels(study: Study, path: str) -> list[str]:
    """A path's values as text, in the order in which they were given."""
    place = study.paths.index(path)
    return list(dict.fromkeys(value_text(v.values[place]) for v in study.design.variants))


@dataclass(frozen=True)
class Slice:
    """The variants on show: any value of `across` and `lines`, and the `held` one of the rest."""

    study: Study
    metric: str
    baseline: int
    summary: pl.DataFrame
    across: str | None
    lines: str | None
    held: Mapping[str, str]

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        """The summary's rows, each with the `texts` of its values and the place of its `line`."""
        names = levels(self.study, self.lines) if self.lines else []
        rows = []
        for row in self.summary.iter_rows(named=True):
            values = self.study.design.variants[row["variant"]].values
            texts = dict(zip(self.study.paths, map(value_text, values), strict=True))
            if all(texts[path] == text for path, text in self.held.items()):
                line = names.index(texts[self.lines]) if self.lines else 0
                rows.append(row | {"texts": texts, "line": line})
        return rows

    @cached_property
    def _scale(self) -> tuple[dict[str, float], str]:
        """Where each value of `across` stands, and the axis's label."""
        if self.across is None:
            return {"": 0.0}, "Runs of the scenario as it is"
        names, column = levels(self.study, self.across), self.study.variants[self.across]
        unit = _UNITS.get(self.across.rpartition(".")[2])
        label = f"{self.across} ({unit})" if unit else self.across
        if not column.dtype.is_numeric() or column.has_nulls():
            return {name: float(place) for place, name in enumerate(names)}, label
        numbers = sorted(map(float, names))
        if numbers[0] > 0 and numbers[-1] >= 10 * numbers[0]:
            logs = list(map(math.log10, numbers))
            if _least_gap(logs) / (logs[-1] - logs[0]) > _least_gap(numbers) / numbers[-1] * 2:
                return {name: math.log10(float(name)) for name in names}, f"{label}, log scale"
        return {name: float(name) for name in names}, label

    @property
    def ticks(self) -> list[tuple[float, str]]:
        """As many of the values as have room."""
        places = sorted((x, name) for name, x in self._scale[0].items())
        room = (places[-1][0] - places[0][0]) / (_MOST_TICKS + 1)
        ticks = places[:1]
        for x, name in places[1:]:
            if x - ticks[-1][0] >= room:
                ticks.append((x, name))
        return ticks

    def chart(self, *, is_difference: bool = False) -> Chart:
        """Every chart has the same marks, some of them empty, so that one figure can show any."""
        places, label = self._scale
        gap = _least_gap(sorted(places.values()))
        count = min(MOST_LINES, 1 + max((row["line"] for row in self.rows), default=0))
        # Lines stand a little apart, so that their intervals do not hide one another.
        step = gap * min(0.08, 0.5 / count)
        points = self._points(is_difference=is_difference).with_columns(
            pl.col("x") + (pl.col("line") - (count - 1) / 2) * step
        )
        dots = self._dots(points.clear() if is_difference or self.metric == MET else points, step)
        x_span = min(places.values()) - gap / 2, max(places.values()) + gap / 2
        x_span = _padded(x_span, 0.02)
        zero = pl.DataFrame({"x": x_span, "y": 0.0}).head(2 * is_difference)
        marks = [Mark("line", zero, "", GREY, "dashed", 1.5)]
        names = levels(self.study, self.lines) if self.lines else []
        is_ordered = self.across is not None and self.study.variants[self.across].dtype.is_numeric()
        for line, colour in enumerate(SERIES_COLOURS):
            own, marker = points.filter(line=line).sort("x"), _MARKERS[line % len(_MARKERS)]
            name = f"{self.lines} = {names[line]}" if line < len(names) else ""
            bars = own.drop_nulls("low").select(x0="x", y0="low", x1="x", y1="high")
            marks += [
                Mark("dots", dots.filter(line=line).drop("line"), "", colour, marker, 5, 0.3),
                Mark("line", own.select("x", "y").head(len(own) * is_ordered), "", colour),
                Mark("strokes", bars, "", colour, size=3),
                Mark("dots", own.select("x", "y", "tip").drop_nulls(), name, colour, marker, 11),
            ]
        heights = pl.concat([points["y"], points["low"], points["high"], dots["y"], zero["y"]])
        least, most = pl.select(low=heights.min() or 0.0, high=heights.max() or 0.0).row(0)
        y = Axis(metric_label(self.metric), _padded((least, most), 0.07))
        return Chart("", Axis(label, x_span), y, marks)

    def _points(self, *, is_difference: bool) -> pl.DataFrame:
        names = ("mean", "low", "high")
        if is_difference:
            names = ("difference", "difference_low", "difference_high")
        origin: dict[str, Any] = {"difference": 0.0} if is_difference else {}
        shown = [row | origin if row["variant"] == self.baseline else row for row in self.rows]
        rows = [
            (
                *(row["variant"], row["line"], self._scale[0][row["texts"].get(self.across, "")]),
                *(row[name] for name in names),
                f"{self.study.label(row['variant'])}: "
                + estimate_text(row, is_difference=is_difference),
            )
            for row in shown
            if row["line"] < MOST_LINES
        ]
        schema = dict.fromkeys(("variant", "line"), pl.Int64)
        numbers = dict.fromkeys(("x", "y", "low", "high"), pl.Float64)
        return pl.DataFrame(rows, {**schema, **numbers, "tip": pl.String}, orient="row")

    def _dots(self, points: pl.DataFrame, step: float) -> pl.DataFrame:
        """The first runs of each variant, spread sideways. `message` is what a click opens."""
        value, rep = pl.col(self.metric).cast(pl.Float64), pl.col("run") % self._reps
        runs = self.study.results.filter(rep < max(1, _MOST_DOTS // max(1, len(points))))
        return (
            runs.select("run", "variant", "seed", y=value)
            .join(points.select("variant", "line", "x"), on="variant")
            .drop_nulls("y")
            .select(
                pl.col("x") + ((rep * 0.618 + 0.5) % 1 - 0.5) * 0.8 * step,
                "y",
                "line",
                message="run",
                tip=pl.format("Run {}, seed {}: {}", "run", "seed", pl.col("y").round_sig_figs(4)),
            )
        )

    @property
    def _reps(self) -> int:
        return len(self.study.design.seeds)


def metric_label(metric: str) -> str:
    if metric == MET:
        return "Share of runs that met every expectation"
    return f"{metric.removesuffix('_s')} (s)" if metric.endswith("_s") else metric


def _least_gap(ordered: Sequence[float]) -> float:
    return min((b - a for a, b in pairwise(ordered)), default=1.0) or 1.0


def _padded(span: Span, share: float) -> Span:
    start, end = span
    width = end - start
    margin = share * width if width > 1e-9 * abs(end) else abs(end) / 10 or 1.0
    return start - margin, end + margin
