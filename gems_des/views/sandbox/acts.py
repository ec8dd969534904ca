"""The edits that a browser may ask for. Each becomes a scenario, which the draft then judges."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from gems_des.analysis.course import missions
from gems_des.analysis.plans.chain import FLOW
from gems_des.errors import GemsError
from gems_des.physics.radio import UNIT_TYPES
from gems_des.scenario.model import Scenario
from gems_des.views.sandbox import edits
from gems_des.views.sandbox.draft import Draft

_UNIT_FIELDS = (
    *("position", "active", "power", "mast", "frequency"),
    *("bandwidth", "sensitivity", "scan", "emission", "side"),
)
_FLOW_FIELDS = ("every", "start", "ttl", "route", "arrivals", "reply")
_SETTINGS = ("name", "duration", "terrain.generate.seed")
"""A browser names no other path, so it cannot make the server read a file."""
_FLOW_EVERY = "10 s"


class Edit(NamedTuple):
    label: str
    scenario: Scenario
    selection: list[str] | None = None
    """What to select afterwards, if not the same as before."""
    news: str = ""


def edit_for(draft: Draft, act: Mapping[str, Any]) -> Edit:
    scenario = draft.scenario
    match act:
        case {"do": "set", "name": str(name), "values": dict(values)}:
            verb = "moving" if "position" in values else "changing"
            return Edit(f"{verb} {name}", scenario.with_values(paths_of(scenario, name, values)))
        case {"do": "add", "type": str(kind), "position": [x_km, y_km]} if kind in UNIT_TYPES:
            return _added(draft, kind, (float(x_km), float(y_km)))
        case {"do": "flow", "from": str(source), "to": str(destination)}:
            name = edits.free_name(scenario, "flow")
            flow = {"from": source, "to": destination, "every": _FLOW_EVERY}
            return Edit(f"adding {name}", scenario.with_values({f"traffic.{name}": flow}), [name])
        case {"do": "delete", "name": str(name)}:
            after, lost = edits.without(scenario, scenario.named(name, *UNIT_TYPES, "flow"))
            too = f", and with it {', '.join(dict.fromkeys(lost))}" if lost else ""
            return Edit(f"deleting {name}", after, [], f"Deleted {name}{too}.")
        case {"do": "rename", "name": str(name), "to": str(new)} if not draft.opened.mission:
            after = edits.renamed(scenario, scenario.named(name, *UNIT_TYPES, "flow"), new)
            return Edit(f"renaming {name}", after, [new.strip()])
        case {"do": "tune", "name": str(name)}:
            values = edits.retuned_net(scenario, scenario.named(name, "transceiver"))
            return Edit("retuning the net", scenario.with_values(values))
        case {"do": "setting", "path": str(path), "value": str(value)} if path in _SETTINGS:
            return Edit(f"changing the {path.split('.')[0]}", scenario.with_values({path: value}))
        case {"do": "reset"}:
            return Edit("starting again", draft.start, [])
    raise GemsError("the page asked for something that is not here; reload it")


def paths_of(scenario: Scenario, name: str, values: Mapping[str, Any]) -> edits.Values:
    is_unit = scenario.named(name, *UNIT_TYPES, "flow") in scenario.units
    section, fields = ("units", _UNIT_FIELDS) if is_unit else ("traffic", _FLOW_FIELDS)
    if strangers := [field for field in values if field not in fields]:
        raise GemsError(f"`{strangers[0]}` can be changed only in the file")
    return {f"{section}.{name}.{field}": value for field, value in values.items()}


def adopted(draft: Draft, proposal: Scenario) -> Scenario:
    """A fix or a plan, less its own expectations. In a mission it only places and tunes units."""
    parts = ("units",) if draft.opened.mission else ("units", "traffic", "duration")
    found = edits.differences(draft.scenario, proposal)
    if (planned := proposal.traffic.get(FLOW)) and FLOW not in draft.scenario.traffic:
        # A flow that is already drawn, and free to choose its way, finds the relays by itself.
        ends = planned.source, planned.destination
        if any(flow.chain == ends and flow.via is None for flow in draft.scenario.traffic.values()):
            del found["traffic", FLOW]
    return draft.scenario.with_values(
        edits.as_values({at: value for at, value in found.items() if at[0] in parts})
    )


def _added(draft: Draft, kind: str, position_km: tuple[float, float]) -> Edit:
    scenario, name = draft.scenario, edits.free_name(draft.scenario, kind)
    if draft.opened.mission:
        settings = missions.new_unit(draft.opened, kind, position_km)
        # A relay starts on its neighbour's frequency, if the mission lets it.
        tuned = settings | {
            "frequency": edits.fitting_unit(scenario, kind, position_km)["frequency"]
        }
        if kind == "transceiver" and draft.allows(scenario.with_values({f"units.{name}": tuned})):
            settings = tuned
    else:
        settings = edits.fitting_unit(scenario, kind, position_km)
    return Edit(f"adding {name}", scenario.with_values({f"units.{name}": settings}), [name])
