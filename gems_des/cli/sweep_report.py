"""What `gems sweep` prints."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gems_des.analysis.studies.folder import RESULTS
from gems_des.analysis.studies.study import MET, Study, estimate_text
from gems_des.analysis.studies.values import value_text
from gems_des.cli.output import say, warn
from gems_des.cli.tables import titled_table

_MOST_METRICS_SHOWN = 8
_MOST_ROWS_SHOWN = 60
_MOST_FAILURES_SHOWN = 10


def print_study(study: Study, metrics: Sequence[str], confidence: float, baseline: int) -> None:

    design, results = study.design, study.results
    summary = study.summary(*(metrics or study.headlines), confidence=confidence, baseline=baseline)
    say(design.name, "bold")
    say(f"Variants: {len(design.variants):,}. Runs of each: {len(design.seeds):,}.", "dim")
    if len(design.seeds) == 1:
        say("One run says nothing about chance; --reps 30 gives intervals.", "dim")
    else:
        say(f"Intervals are at {100 * confidence:g}% confidence.", "dim")
    if len(design.variants) > 1:
        say(f"Differences are from variant {baseline}, seed by seed.", "dim")
    names = summary["metric"].unique(maintain_order=True).to_list()
    constant = [] if metrics else [name for name in names if results[name].n_unique() == 1]
    changing = [name for name in names if name not in constant]
    for name in changing[: None if metrics else _MOST_METRICS_SHOWN]:
        _print_metric(study, name, summary.filter(metric=name).to_dicts())
    rows = ((name, results[name][0]) for name in constant[:_MOST_ROWS_SHOWN])
    titled_table("The same in every run", ("metric", "value"), rows, None)
    say()
    say(f"There are {len(study.metrics):,} metrics; --metric NAME picks others.", "dim")
    if aside := study.set_aside:
        say(f"The folder also keeps {aside:,} earlier runs that are not in this grid.", "dim")
    say(f"Results: {Path(study.path or '', RESULTS)}")
    say(f"Next:    gems view {shlex.quote(str(study.path))}")


def _print_metric(study: Study, name: str, rows: list[dict[str, Any]]) -> None:

    design, shown = study.design, rows[:_MOST_ROWS_SHOWN]
    columns: dict[str, list[object]] = {"#": [row["variant"] for row in shown]}
    for index, path in enumerate(study.paths):
        columns[path] = [value_text(design.variants[row["variant"]].values[index]) for row in shown]
    if any(row["n"] < len(design.seeds) for row in shown):
        columns["n"] = [row["n"] for row in shown]
    columns["mean"] = [estimate_text(row) or None for row in shown]
    if len(rows) > 1:
        columns["difference"] = [estimate_text(row, is_difference=True) for row in shown]
    title = "met: the share of runs that met every `expect`" if name == MET else name
    titled_table(title, list(columns), zip(*columns.values(), strict=True), None)
    if "n" in columns:
        say("Each mean is of only the n runs that have a value.", "dim")
    if more := len(rows) - len(shown):
        say(f"... and {more:,} more variants; --format csv prints them all.", "dim")


def report_failures(study: Study) -> None:

    failures = study.failures
    for row in failures.head(_MOST_FAILURES_SHOWN).iter_rows(named=True):
        what = f"{study.label(row['variant'])}, seed {row['seed']}"
        warn(f"run {row['run']} ({what}) failed: {row['error']}")
    if len(failures):
        warn(f"{len(failures):,} of {study.design.size:,} runs failed; a repeat tries them again.")
