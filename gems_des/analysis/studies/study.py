"""A study's results: a row for each run, and what they say together."""

import math
import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import batched
from pathlib import Path
from typing import Any

import polars as pl

from gems_des.analysis.studies.design import Design
from gems_des.analysis.studies.folder import OUTCOME_SCHEMA, StudyFolder
from gems_des.analysis.studies.statistics import (
    mean_intervals,
    share_change_intervals,
    share_intervals,
)
from gems_des.analysis.studies.values import described, value_text
from gems_des.analysis.verifying import TOLERANCE, is_alike
from gems_des.errors import GemsError, suggest
from gems_des.replay.replay import Replay
from gems_des.scenario.metric_names import flows_of
from gems_des.scenario.model import Scenario
from gems_des.simulation import Simulation

MET = "met"
"""Whether a run met all of its scenario's `expect`. Its mean is the share of runs that did."""
_HEADLINES = (
    *("delivered_share", "latency_mean_s", "latency_p95_s", "round_trip_mean_s", "confirmed_s"),
    *("shown_share", "first_contact_s", "false_alarms_per_cycle"),
)
_MOST_VALUES_AT_ONCE = 2_000_000


def open_study(path: str | os.PathLike[str]) -> Study:
    """Read a folder that `sweep` wrote, or is still writing."""
    folder = StudyFolder(path)
    return Study(folder.design(), folder.outcomes(), folder.path)


class Study:
    def __init__(self, design: Design, outcomes: pl.DataFrame, path: Path | None = None) -> None:
        self.design, self.path, self._outcomes = design, path, outcomes

    def __repr__(self) -> str:
        return f"<Study {self.design.name!r}, {len(self.results):,} of {self.design.size:,} runs>"

    @property
    def paths(self) -> tuple[str, ...]:
        """What was varied."""
        return self.design.paths

    @cached_property
    def variants(self) -> pl.DataFrame:
        """`variant`, counting from 0, and its value of each path."""
        variants = self.design.variants
        columns = (_column(p, [v.values[i] for v in variants]) for i, p in enumerate(self.paths))
        return pl.DataFrame([pl.Series("variant", range(len(variants))), *columns])

    @cached_property
    def results(self) -> pl.DataFrame:
        """A row for each run that has ended: `run`, `variant`, each path, `seed`, each metric,
        `met` and `error`."""
        keys = pl.Series("key", [variant.key for variant in self.design.variants])
        seeds = pl.DataFrame({"seed": self.design.seeds}, {"seed": pl.Int64})
        planned = self.variants.with_columns(keys).join(
            seeds, how="cross", maintain_order="left_right"
        )
        rows = planned.select(pl.int_range(pl.len()).alias("run"), pl.all()).join(
            self._outcomes, on=("key", "seed"), maintain_order="left"
        )
        metrics = sorted(set(self._outcomes.columns) - set(OUTCOME_SCHEMA))
        return rows.select("run", *self.variants.columns, "seed", *metrics, MET, "error")

    @property
    def failures(self) -> pl.DataFrame:
        failed = self.results.filter(pl.col("error").is_not_null())
        return failed.select("run", "variant", *self.paths, "seed", "error")

    @property
    def set_aside(self) -> int:
        """How many runs the folder keeps for variants and seeds that are not in this grid."""
        keys = [variant.key for variant in self.design.variants]
        is_used = pl.col("key").is_in(keys) & pl.col("seed").is_in(self.design.seeds)
        return len(self._outcomes.select("key", "seed").filter(~is_used))

    @cached_property
    def metrics(self) -> list[str]:
        """The names that `summary` takes. `met` leads, if the scenario has an `expect`."""
        names = self.results.columns[len(self.paths) + 3 : -2]
        return [MET, *names] if self.results[MET].count() else names

    @cached_property
    def headlines(self) -> list[str]:
        """The metrics to look at first: those in `expect`, and the chief ones of each thing."""
        scenario, known = self.design.scenario(0), set(self.metrics)
        things = [*flows_of(scenario), *scenario.context.kinds]
        chief = (f"{thing}.{name}" for thing in things for name in _HEADLINES)
        return [name for name in dict.fromkeys((MET, *chief, *scenario.expect)) if name in known]

    def label(self, variant: int) -> str:
        values = dict(zip(self.paths, self.design.variants[variant].values, strict=True))
        return described(values) or self.design.name

    def summary(self, *metrics: str, confidence: float = 0.95, baseline: int = 0) -> pl.DataFrame:
        """A row for each of the named metrics, or every one, in each variant.

        `mean`, `low` and `high` are of the `n` runs that have a value. `difference`, with
        `difference_low` and `difference_high`, is the mean excess over the `baseline` variant,
        in the `pairs` of runs that share a seed and both have a value.
        """
        names = list(dict.fromkeys(metrics)) or self.metrics
        for name in set(names) - set(self.metrics):
            raise GemsError(f"the study has no metric '{name}'; {suggest(name, self.metrics)}")
        if baseline not in range(count := len(self.design.variants)):
            raise GemsError(f"there is no variant {baseline}; they count from 0 to {count - 1}")
        step = max(1, _MOST_VALUES_AT_ONCE // max(1, len(self.results)))
        groups = [[MET]] if MET in names else []
        groups += map(list, batched((name for name in names if name != MET), step, strict=False))
        rows = pl.concat(self._summary(group, confidence, baseline) for group in groups or [[]])
        return rows.join(self.variants, on="variant", maintain_order="left").select(
            "metric", *self.variants.columns, *rows.columns[2:]
        )

    def _summary(self, metrics: list[str], confidence: float, baseline: int) -> pl.DataFrame:
        by, value = ["metric", "variant"], pl.col("value")
        of_means = share_intervals if metrics == [MET] else mean_intervals
        of_changes = share_change_intervals if metrics == [MET] else mean_intervals
        wide = self.results.select("variant", "seed", pl.col(metrics).cast(pl.Float64))
        samples = wide.unpivot(index=["variant", "seed"], variable_name="metric")
        samples = samples.cast({"value": pl.Float64})
        # No metric is below 0 and no share is above 1, so trimming there loses no coverage.
        ceiling = pl.when(pl.col("metric").str.ends_with("_share")).then(1).otherwise(math.inf)
        means = of_means(samples, by, confidence).with_columns(
            pl.col("low").clip(0), pl.col("high").clip(None, ceiling)
        )
        base = samples.filter(variant=baseline).select("metric", "seed", base=value)
        pairs = samples.filter(pl.col("variant") != baseline).join(
            base, on=("metric", "seed"), maintain_order="left"
        )
        differences = of_changes(pairs.with_columns(value - pl.col("base")), by, confidence)
        differences.columns = [*by, "pairs", "difference", "difference_low", "difference_high"]
        return means.join(differences, on=by, how="left", maintain_order="left")

    def scenario(self, run: int) -> Scenario:
        """The scenario of the row with this `run`, seed included."""
        if run not in range(self.design.size):
            raise GemsError(f"there is no run {run}; they count from 0 to {self.design.size - 1}")
        variant, rep = divmod(int(run), len(self.design.seeds))
        scenario = self.design.scenario(variant)
        return scenario.bound(scenario.context, seed=self.design.seeds[rep])

    def replay(
        self, run: int, path: str | os.PathLike[str] | None = None, *, force: bool = False
    ) -> Replay:
        """Run a row again, in full: in memory, or into a replay file."""
        replay = Simulation(self.scenario(run), path, force=force).run()
        self.check(run, replay)
        return replay

    def check(self, run: int, replay: Replay) -> None:
        """Raise GemsError if a replay's metrics are not those of the row."""
        for row in self.results.filter(pl.col("error").is_null(), run=run).iter_rows(named=True):
            for name, value in replay.metrics.items():
                if name in row and not is_alike(row[name], value):
                    raise GemsError(
                        f"run {run} does not come out as it did under gems_des "
                        f"{self.design.version}: {name} was {row[name]}, and is now {value}"
                    )


def estimate_text(row: Mapping[str, Any], *, is_difference: bool = False) -> str:
    """The mean or the difference of a summary's row, with its interval, in a few characters."""
    prefix, sign = ("difference_", "+") if is_difference else ("", "")
    middle = row["difference" if is_difference else "mean"]
    low, high = row[prefix + "low"], row[prefix + "high"]
    if middle is None:
        return ""
    if row["metric"] == MET and low is not None:
        return f"{middle:{sign}.1%} ({100 * low:.1f} to {100 * high:.1f})".replace(".0", "")
    half = 0 if low is None else max(high - middle, middle - low)
    if half <= TOLERANCE * max(1, abs(middle)):
        return f"{middle:{sign}.6g}" if round(middle, 9) else "0"
    decimals = max(0, 1 - math.floor(math.log10(half)))
    return f"{middle:{sign}.{decimals}f} \N{PLUS-MINUS SIGN} {half:.{decimals}f}"


def _column(name: str, values: Sequence[Any]) -> pl.Series:
    """Numbers and switches keep their type; anything else is text."""
    kinds = {type(value) for value in values if value is not None}
    for allowed, dtype in (({bool}, pl.Boolean), ({int}, pl.Int64), ({int, float}, pl.Float64)):
        if kinds and kinds <= allowed:
            return pl.Series(name, values, dtype)
    return pl.Series(name, [None if v is None else value_text(v) for v in values], pl.String)
