"""Signs that a valid scenario cannot do what its author meant, found without running it."""

from collections.abc import Iterator
from itertools import islice

from gems_des.analysis.checks.traffic import overloads, stranded_flows
from gems_des.analysis.checks.units import in_water, off_everyones_frequency, scattered_sites
from gems_des.analysis.course.missions import solution_problems, solved, with_hidden
from gems_des.analysis.course.student_view import task_of
from gems_des.errors import GemsError, Problem
from gems_des.physics.compiled import INSTANT_S
from gems_des.replay.subjects import ScenarioLike, as_scenario
from gems_des.scenario.loader import find_scenario
from gems_des.scenario.local_files import local_file
from gems_des.scenario.metric_names import observers_of
from gems_des.scenario.model import Scenario
from gems_des.scenario.space import no_emdar

MOST_OF_A_KIND = 20


def check(scenario: ScenarioLike) -> list[Problem]:
    """The warnings about a scenario, or about what `load` takes. Errors raise GemsError."""
    scenario = as_scenario(scenario)
    warnings = [Problem(warning, ("terrain",)) for warning in scenario.grid.warnings]
    warnings += _nothing_next(scenario)
    warnings += (unsolved := list(solution_problems(scenario)))
    is_solved = scenario.mission and scenario.mission.solution and not unsolved
    working = _as_won(scenario) if is_solved else scenario
    kinds = stranded_flows, overloads, off_everyones_frequency, in_water, _never_due, _unobserved
    for find in (*kinds, scattered_sites):
        found = list(islice(find(working), MOST_OF_A_KIND + 1))
        warnings += found[:MOST_OF_A_KIND]
        for last in found[MOST_OF_A_KIND:]:
            warnings.append(Problem(f"{last.message} (the last of its kind shown)", last.location))
    return sorted(map(scenario.located, warnings), key=lambda p: (p.file or "", p.line or 0))


def _as_won(mission: Scenario) -> Scenario:
    """A mission starts broken, so it is the solution that must work, and for the student only."""
    won, side = with_hidden(mission, solved(mission)), task_of(mission).side
    own = {name: flow for name, flow in won.traffic.items() if won.units[flow.source].side == side}
    return won.bound(won.context, traffic=own)


def _nothing_next(scenario: Scenario) -> Iterator[Problem]:
    if scenario.mission and (name := scenario.mission.next) and scenario.context.folder:
        try:
            find_scenario(name, local_file(name, scenario.context.folder))
        except GemsError as error:
            yield Problem(str(error), ("mission", "next"))


def _never_due(scenario: Scenario) -> Iterator[Problem]:
    end_s = scenario.duration_s + INSTANT_S
    late = f"after the run ends at {scenario.duration_s:g} s; lengthen `duration`"
    sent = {send for actions in (*scenario.timeline, *scenario.triggers) for send in actions.send}
    for name, flow in scenario.traffic.items():
        if flow.start_s > end_s and name not in sent:
            yield Problem(f"it starts at {flow.start_s:g} s, {late}", ("traffic", name, "start"))
    for index, entry in enumerate(scenario.timeline):
        if entry.at_s > end_s:
            yield Problem(f"{entry.at_s:g} s is {late}", ("timeline", index, "at"))
    for index, trigger in enumerate(scenario.triggers):
        if (soonest_s := trigger.when.for_s + trigger.after_s) > end_s:
            yield Problem(f"it cannot act before {soonest_s:g} s, {late}", ("triggers", index))


def _unobserved(scenario: Scenario) -> Iterator[Problem]:
    observers = observers_of(scenario)
    if scenario.space and not observers:
        yield Problem("no vessel has `emdar: true`, so nothing in space is observed", ("space",))
    for index, trigger in enumerate(scenario.triggers):
        if (observer := trigger.when.observer) and observer not in observers:
            message = f"it can never fire: {no_emdar(observer)}"
            yield Problem(message, ("triggers", index, "when", "observer"))
