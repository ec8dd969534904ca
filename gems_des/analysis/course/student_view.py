"""A mission with all that is hidden taken out."""

from collections.abc import Iterator

from gems_des.errors import GemsError
from gems_des.scenario.builder import build
from gems_des.scenario.events import Actions, Trigger
from gems_des.scenario.metric_names import flows_of
from gems_des.scenario.mission import Mission
from gems_des.scenario.model import Scenario
from gems_des.scenario.paths import resolve
from gems_des.scenario.relations import members


def task_of(scenario: Scenario) -> Mission:
    if scenario.mission is None:
        raise GemsError(f"'{scenario.name}' is not a mission: it has no `mission` section")
    return scenario.mission


def hidden_units(mission: Scenario) -> set[str]:
    return set(members(mission, task_of(mission).hidden))


def student_view(mission: Scenario) -> Scenario:
    """The scenario without its `mission` section, its hidden units and all that mentions them.

    Where anything is hidden, notes go too, since they are free text.
    """
    hidden = hidden_units(mission)
    secrets = hidden | {n for n, flow in flows_of(mission).items() if hidden & set(flow.chain)}
    data = mission.to_data(defaults=False)
    del data["mission"]
    for section in ("units", "traffic"):
        data[section] = {n: thing for n, thing in data.get(section, {}).items() if n not in secrets}
    for section in ("timeline", "triggers") if hidden else ():
        pairs = zip(getattr(mission, section), data.get(section, ()), strict=True)
        data[section] = [
            raw | {"note": None}
            for actions, raw in pairs
            if (actions.set or actions.send) and secrets.isdisjoint(_mentions(mission, actions))
        ]
    data["expect"] = {
        metric: bounds
        for metric, bounds in data.get("expect", {}).items()
        if not any(f".{secret}." in f".{metric}" for secret in secrets)
    }
    if not data["units"]:
        raise GemsError("everything in this mission is hidden; give the student a unit to start")
    return build(data, mission.context.folder, mission.grid)


def _mentions(scenario: Scenario, actions: Actions) -> Iterator[object]:
    for path in actions.set:
        yield from (name for place in resolve(path, scenario.context) for name in place[1:2])
    for send in actions.send:
        yield from (send,) if isinstance(send, str) else send.chain
    if isinstance(actions, Trigger):
        when = actions.when
        yield from (*(when.link or ()), when.sensor, when.emitter, when.flow)
