"""`gems sweep` and `gems rerun`."""

import shlex
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from gems_des.cli.options import (
    OUTPUT,
    Force,
    Format,
    ScenarioName,
    Sets,
    assignments,
    load_scenario,
)
from gems_des.cli.running import Output, conclude, new_replay_path, run_with_progress
from gems_des.errors import GemsError

if TYPE_CHECKING:
    from gems_des.analysis.studies.study import Study

_MOST_METRICS_SHOWN = 8
_MOST_ROWS_SHOWN = 60
_MOST_FAILURES_SHOWN = 10

_VARY = "PATH=A,B,.. or PATH=FIRST..LAST..STEP. May be repeated; every combination is run."
_METRIC = "A metric to summarise, in place of the chief ones. May be repeated."


def sweep(
    scenario: ScenarioName,
    /,
    *,
    output: Annotated[Path, Parameter(name=OUTPUT, help="The study's folder.")],
    vary: Annotated[tuple[str, ...], Parameter(help=_VARY, show_default=False)] = (),
    reps: Annotated[int, Parameter(help="Runs of each variant; all get the same seeds.")] = 1,
    sets: Sets = (),
    seed: Annotated[str | None, Parameter(help="The first seed; by default the file's.")] = None,
    metric: Annotated[tuple[str, ...], Parameter(help=_METRIC, show_default=False)] = (),
    baseline: Annotated[int, Parameter(help="The variant that others are compared with.")] = 0,
    confidence: Annotated[float, Parameter(help="Of the intervals.")] = 0.95,
    workers: Annotated[int | None, Parameter(help="Processes; by default one a core.")] = None,
    scheduler: Annotated[str | None, Parameter(help="A Dask scheduler's address.")] = None,
    format: Format = "table",
    force: Annotated[bool, Parameter(help="Discard the folder's earlier results.")] = False,
) -> int:
    """Run a scenario over a grid of values, many times each, and say how sure the means are.

    Ctrl-C keeps the runs so far; the same command then runs only what is missing.
    """
    from gems_des.analysis.studies import sweeping
    from gems_des.analysis.studies.statistics import checked_confidence
    from gems_des.analysis.studies.values import parse_values, value_text
    from gems_des.cli.output import note, show

    axes = assignments(vary, "--vary")
    sets = sets if seed is None else (*sets, f"seed={seed}")
    for path in axes.keys() & assignments(sets).keys():
        raise GemsError(f"{path} is both set and varied; keep one")
    checked_confidence(confidence)
    try:
        settings = load_scenario(scenario, sets)
    except GemsError:  # A set value may be valid only together with a varied one.
        firsts = (f"{path}={value_text(parse_values(text)[0])}" for path, text in axes.items())
        settings = load_scenario(scenario, (*sets, *firsts))
    where: dict[str, Any] = {"workers": workers, "scheduler": scheduler, "force": force}
    try:
        with _progress() as progress:
            study = sweeping.sweep(settings, axes, reps, output, progress=progress, **where)
    except KeyboardInterrupt:
        note(f"Interrupted. The runs so far are in {output}; repeat the command to do the rest.")
        return 130
    if format == "table":
        _print_study(study, metric, confidence, baseline)
    else:
        show(study.summary(*metric, confidence=confidence, baseline=baseline), format)
    _report_failures(study)
    return 1 if len(study.failures) else 0


def rerun(
    study: Annotated[Path, Parameter(help="A study's folder.")],
    run: Annotated[int, Parameter(help="The row's number, from the `run` column.")],
    /,
    *,
    output: Output = None,
    format: Format = "table",
    force: Force = False,
) -> int:
    """Turn one row of a study into a replay."""
    from gems_des.analysis.studies.study import open_study
    from gems_des.cli.output import announce_compiling
    from gems_des.simulation import Simulation

    announce_compiling()
    found = open_study(study)
    scenario = found.scenario(run)
    path = output or new_replay_path(f"{scenario.name} run {run}")
    replay = run_with_progress(Simulation(scenario, path, force=force))
    if not replay.header.cut_short:
        found.check(run, replay)
    return conclude(replay, format)


@contextmanager
def _progress() -> Iterator[Callable[[int, int], None]]:
    """Also makes a request to terminate as orderly as Ctrl-C."""
    from gems_des.cli.output import note, progress_bar

    with ExitStack() as stack:
        handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
        stack.callback(signal.signal, signal.SIGTERM, handler)
        advance, kept = None, 0

        def show(done: int, total: int) -> None:
            nonlocal advance, kept
            if advance is None:
                kept = done
                note(f"{total - kept:,} to run" + (f"; {kept:,} done before." if kept else "."))
                advance = stack.enter_context(progress_bar("Sweeping", total - kept))
            advance(done - kept)

        yield show


def _print_study(study: Study, metrics: Sequence[str], confidence: float, baseline: int) -> None:
    from gems_des.cli.output import say
    from gems_des.cli.summary import section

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
    section("The same in every run", ("metric", "value"), rows, None)
    say()
    say(f"There are {len(study.metrics):,} metrics; --metric NAME picks others.", "dim")
    if aside := study.set_aside:
        say(f"The folder also keeps {aside:,} earlier runs that are not in this grid.", "dim")
    say(f"Results: {Path(study.path or '', 'results.parquet')}")
    say(f"Next:    gems view {shlex.quote(str(study.path))}")


def _print_metric(study: Study, name: str, rows: list[dict[str, Any]]) -> None:
    from gems_des.analysis.studies.study import MET, estimate_text
    from gems_des.analysis.studies.values import value_text
    from gems_des.cli.output import say
    from gems_des.cli.summary import section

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
    section(title, list(columns), zip(*columns.values(), strict=True), None)
    if "n" in columns:
        say("Each mean is of only the n runs that have a value.", "dim")
    if more := len(rows) - len(shown):
        say(f"... and {more:,} more variants; --format csv prints them all.", "dim")


def _report_failures(study: Study) -> None:
    from gems_des.cli.output import warn

    failures = study.failures
    for row in failures.head(_MOST_FAILURES_SHOWN).iter_rows(named=True):
        what = f"{study.label(row['variant'])}, seed {row['seed']}"
        warn(f"run {row['run']} ({what}) failed: {row['error']}")
    if len(failures):
        warn(f"{len(failures):,} of {study.design.size:,} runs failed; a repeat tries them again.")
