"""Rules that hold between the named things of a scenario."""

from collections.abc import Iterable, Iterator

from gems_des.errors import GemsError, Location, Problem, suggest
from gems_des.scenario.metric_names import observers_of
from gems_des.scenario.mission import Mission
from gems_des.scenario.model import Scenario
from gems_des.scenario.space import no_emdar
from gems_des.scenario.traffic import REPLY_SUFFIX


def relation_problems(scenario: Scenario, name: str) -> Iterator[Problem]:
    """What is wrong between `name` and the rest. Things that are faulty themselves are absent."""
    if flow := scenario.traffic.get(name):
        yield from side_problems(scenario, flow.chain, ("traffic", name))
        if flow.reply and name + REPLY_SUFFIX in scenario.traffic:
            message = f"its replies are counted as '{name}{REPLY_SUFFIX}'; rename that flow"
            yield Problem(message, ("traffic", name, "reply"))
    elif scenario.space and name not in scenario.units:
        yield from scenario.space.problems(name)


def side_problems(scenario: Scenario, names: Iterable[str], at: Location) -> Iterator[Problem]:
    sides = {scenario.units[name].side: name for name in names if name in scenario.units}
    if len(sides) > 1:
        found = " and ".join(f"'{name}' is {side}" for side, name in sides.items())
        yield Problem(f"links and messages stay within one side, but {found}", at)


def members(scenario: Scenario, names: Iterable[str]) -> list[str]:
    """The units that are named, themselves or by their group."""
    groups = scenario.context.groups
    return [unit for name in names for unit in groups.get(name, [name]) if unit in scenario.units]


def mission_problems(scenario: Scenario, mission: Mission) -> Iterator[Problem]:
    """What is wrong between a mission and a scenario that is otherwise sound."""
    sides = {name: unit.side for name, unit in scenario.units.items()}
    starts_with_none = mission.drill or (mission.place and not mission.change)
    if mission.side not in sides.values() and not starts_with_none:
        hint = suggest(mission.side, sorted(set(sides.values())))
        yield Problem(f"no unit is on the side '{mission.side}'; {hint}", ("side",))
        return
    for name in mission.change:
        for unit in members(scenario, [name]):
            if sides[unit] != mission.side:
                message = f"'{unit}' is {sides[unit]}, and the student commands {mission.side}"
                yield Problem(message, ("change", name))
    for index, name in enumerate(mission.hidden):
        for unit in members(scenario, [name]):
            if sides[unit] == mission.side:
                message = f"'{unit}' is on the student's own side, which cannot be hidden"
                yield Problem(message, ("hidden", index))
    for metric in mission.objectives:
        if metric not in scenario.expect:
            message = f"`expect` has no bounds for this; {suggest(metric, scenario.expect)}"
            yield Problem(message, ("objectives", metric))
    if mission.drill:
        if mission.drill.vessel not in observers_of(scenario):
            yield Problem(no_emdar(mission.drill.vessel), ("drill", "vessel"))
    elif not scenario.expect:
        yield Problem("a mission is won by meeting `expect`, and there is none", ("objectives",))
    elif mission.objectives.keys() <= scenario.expect.keys():
        for metric in scenario.expect:
            if metric not in mission.objectives:
                yield Problem(f"'{metric}' of `expect` needs a sentence here", ("objectives",))


def link_ends(scenario: Scenario, sender: str, receiver: str) -> tuple[str, str]:
    """The names, if a link can join them."""
    ends = scenario.named(sender, "transceiver"), scenario.named(receiver, "transceiver")
    if ends[0] == ends[1]:
        raise GemsError(f"'{sender}' is at both ends; name two different transceivers")
    if problems := list(side_problems(scenario, ends, ())):
        raise GemsError(*problems)
    return ends
