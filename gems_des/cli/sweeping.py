"""`gems sweep` and `gems rerun`."""

import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated, Any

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
    from gems_des.cli.output import note
    from gems_des.cli.sweep_report import print_study, report_failures
    from gems_des.cli.tables import show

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
        print_study(study, metric, confidence, baseline)
    else:
        show(study.summary(*metric, confidence=confidence, baseline=baseline), format)
    report_failures(study)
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
