"""`gems plan`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Group, Parameter

from gems_des.cli.options import (
    At,
    Force,
    Format,
    Sets,
    SubjectName,
    load_subject,
    output_file,
    seconds,
)
from gems_des.errors import GemsError

if TYPE_CHECKING:
    from gems_des.analysis.plans.chain import Confirmation, Plan

_LIMITS = Group("Limits", sort_key=1)


def _limit(help: str) -> Parameter:
    return Parameter(help=help, group=_LIMITS)


def plan(
    scenario: SubjectName,
    source: Annotated[str, Parameter(name="FROM", help="The transceiver that sends.")],
    destination: Annotated[str, Parameter(name="TO", help="The one that receives.")],
    /,
    *,
    margin: Annotated[str, _limit("Every hop keeps more than this to spare.")] = "0.1",
    max_latency: Annotated[str | None, _limit("Such as 2 or '500 ms'.")] = None,
    max_relays: Annotated[str, _limit("Up to 40.")] = "12",
    max_heard: Annotated[str | None, _limit("Senders confirmed by a sensor; 0 is unheard.")] = None,
    count_faint: Annotated[bool, _limit("A faint contact counts as heard too.")] = False,
    frequency: Annotated[str | None, _limit("Only this frequency.")] = None,
    min_frequency: Annotated[str | None, _limit("By default 30 MHz.")] = None,
    max_frequency: Annotated[str | None, _limit("By default 3000 MHz.")] = None,
    power: Annotated[str | None, _limit("The most for any sender; by default FROM's.")] = None,
    mast: Annotated[str | None, _limit("The relays' mast; by default FROM's.")] = None,
    choose: Annotated[int, Parameter(help="The plan to detail and write; 1 is the fastest.")] = 1,
    output: Annotated[Path | None, output_file("A .yaml file for it.")] = None,
    at: At = "0",
    sets: Sets = (),
    format: Format = "table",
    table: Annotated[
        Literal["plans", "hops", "losses", "frequencies"],
        Parameter(help="Print just this table."),
    ] = "plans",
    force: Force = False,
) -> int:
    """Place relays, and choose the frequency and the least power.

    Prints the plans that trade off latency, relays and exposure. Exits with 1 if there is none.
    """
    from gems_des.analysis.plans import planning
    from gems_des.cli import plan_report
    from gems_des.cli.output import console

    if output and output.suffix.lower() not in (".yaml", ".yml"):
        raise GemsError(f"{output}: the name must end in .yaml")
    settings = load_subject(scenario, sets)
    with console(stderr=True).status("Planning") as status:
        plans = planning.plan(
            settings,
            source,
            destination,
            margin=margin,
            max_latency=max_latency,
            max_relays=max_relays,
            max_heard=max_heard,
            count_faint=count_faint,
            frequency=frequency,
            min_frequency=min_frequency,
            max_frequency=max_frequency,
            power=power,
            mast=mast,
            at_s=seconds(at),
        )
        status.update("Looking for what stands in the way")
        obstacles = plans.obstacles
    if obstacles:
        plan_report.print_obstacles(plans, format)
        return 1
    if not 1 <= choose <= len(plans):
        raise GemsError(f"--choose {choose}: the plans are numbered from 1 to {len(plans)}")
    confirmation = _write(plans[choose - 1], output, force) if output else None
    plan_report.print_plans(plans, choose, format, table)
    if not (output and confirmation):
        return 0
    plan_report.print_confirmation(plans[choose - 1], confirmation, output, format)
    return 0 if confirmation.agrees else 1


def _write(chosen: Plan, output: Path, force: bool) -> Confirmation:
    """What is run is the file itself."""
    from gems_des.files import whole_file
    from gems_des.scenario.loader import load

    with whole_file(output, force=force) as scratch:
        scratch.write_text(chosen.scenario.to_yaml(folder=output.parent), "utf-8")
        return chosen.confirm(load(scratch))
