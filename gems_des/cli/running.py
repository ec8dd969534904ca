"""`gems run` and `gems examples`."""

import re
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from secrets import token_hex
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from gems_des.cli.options import (
    Force,
    Format,
    ScenarioName,
    Sets,
    load_scenario,
    output_file,
)

if TYPE_CHECKING:
    from gems_des.replay.replay import Replay
    from gems_des.simulation import Simulation

Output = Annotated[Path | None, output_file("The replay; by default a new file in replays/.")]


def run(
    scenario: ScenarioName,
    /,
    *,
    output: Output = None,
    seed: Annotated[str | None, Parameter(help="In place of the scenario's own.")] = None,
    sets: Sets = (),
    format: Format = "table",
    force: Force = False,
) -> int:
    """Run a scenario, write its replay and print a summary.

    Ctrl-C keeps the run so far. With --format csv or json, the metrics are printed instead.
    """
    from gems_des.simulation import Simulation

    settings = load_scenario(scenario, sets if seed is None else (*sets, f"seed={seed}"))
    simulation = Simulation(settings, output or new_replay_path(settings.name), force=force)
    return conclude(run_with_progress(simulation), format)


def examples(*, format: Format = "table") -> None:
    """List the bundled scenarios, which any command takes by name."""
    import polars as pl

    from gems_des.cli.output import say
    from gems_des.cli.tables import show
    from gems_des.scenario.bundled import bundled_scenarios, course
    from gems_des.scenario.document import read_document

    steps = {name: step for step, name in enumerate(course(), 1)}
    rows = [
        (name, read_document(path, []).get("description"), steps.get(name))
        for name, path in bundled_scenarios().items()
    ]
    table = pl.DataFrame(rows, ["name", "description", "course_step"], orient="row")
    if format != "table":
        show(table, format)
        return
    others, in_course = (
        table.filter(pl.col("name").is_in(steps) == kept) for kept in (False, True)
    )
    show(others.drop("course_step"), format)
    say("\nThe course, in order. Start it with: gems view " + next(iter(steps)))
    show(in_course.drop("course_step"), format)


def new_replay_path(title: str) -> Path:
    """A name that no other run has, and that is safe on any system."""
    encoding = sys.getfilesystemencoding()
    spelt = title.lower().encode(encoding, "ignore").decode(encoding)
    slug = re.sub(r"[\W_]+", "-", spelt)[:40].strip("-") or "run"
    return Path("replays", f"{slug}-{datetime.now():%Y%m%d-%H%M%S}-{token_hex(2)}.gems")


def run_with_progress(simulation: Simulation) -> Replay:
    from gems_des.cli.output import progress_bar

    with _outliving_signals(), progress_bar("Running", simulation.scenario.duration_s) as advance:
        return simulation.run(progress=advance)


def conclude(replay: Replay, format: str = "table") -> int:
    """Print what a run found, and return the exit status."""
    from gems_des.cli.summary import print_metrics, print_summary

    if format == "table":
        print_summary(replay)
    else:
        print_metrics(replay, format)
    if replay.header.cut_short:
        return 130
    return 0 if all(expectation.met for expectation in replay.expectations) else 1


@contextmanager
def _outliving_signals() -> Iterator[None]:
    """A signal cuts the run short, and the summary still follows."""
    from gems_des.simulation.signals import STOP_SIGNALS

    handlers = [signal.signal(number, lambda *_: None) for number in STOP_SIGNALS]
    try:
        yield
    finally:
        for number, handler in zip(STOP_SIGNALS, handlers, strict=True):
            signal.signal(number, handler)
