"""Rules that hold between the named things of a scenario."""

from collections.abc import Iterable, Iterator

from gems_des.errors import Location, Problem
from gems_des.scenario.model import Scenario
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
