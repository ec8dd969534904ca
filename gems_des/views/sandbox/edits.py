"""What each act in the sandbox means, as paths and values for `Scenario.with_values`."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import Any

from gems_des.errors import GemsError, Location
from gems_des.scenario.fields import as_name
from gems_des.scenario.model import Scenario
from gems_des.scenario.paths import value_at
from gems_des.scenario.units import Unit

type Values = dict[str, Any]

_STEMS = {"transceiver": "radio", "jammer": "jammer", "sensor": "sensor"}
_SECTIONS = ("units", "traffic")


def free_name(scenario: Scenario, kind: str) -> str:
    names = (f"{_STEMS.get(kind, kind)}{number}" for number in count(1))
    return next(name for name in names if name not in scenario.context.kinds)


def fitting_unit(scenario: Scenario, kind: str, position_km: Sequence[float]) -> Values:
    """A transceiver joins the net of the nearest one; a jammer or a sensor is set against it."""
    settings: Values = {"type": kind, "position": list(position_km)}
    radios = [unit for unit in scenario.units.values() if unit.type == "transceiver"]
    if not radios:
        return settings | {"frequency": Unit.model_fields["frequency_mhz"].default}
    near = min(radios, key=lambda unit: math.dist(unit.position_km, position_km))
    settings["frequency"] = near.frequency_mhz
    if kind == "transceiver":
        return settings | {"side": near.side, "power": near.power, "bandwidth": near.bandwidth}
    sides = [*(unit.side for unit in scenario.units.values()), "red", "blue"]
    return settings | {"side": next(side for side in sides if side != near.side)}


def retuned_net(scenario: Scenario, name: str) -> Values:
    """Gives every transceiver of a unit's side its frequency and bandwidth."""
    model = scenario.units[name]
    return {
        f"units.{other}.{key}": value
        for other, unit in scenario.units.items()
        if (unit.type, unit.side) == (model.type, model.side)
        for key, value in (("frequency", model.frequency_mhz), ("bandwidth", model.bandwidth))
    }


def renamed(scenario: Scenario, old: str, new: str) -> Scenario:
    """Flows follow a unit's new name. The script and `expect` are not rewritten."""
    try:
        new = as_name(new.strip())
    except ValueError as error:
        raise GemsError(str(error)) from None
    if new == old:
        return scenario
    if new in scenario.context.kinds:
        raise GemsError(f"'{new}' is already the name of a {scenario.context.kinds[new]}")
    data = scenario.to_data(defaults=False)
    section = "units" if old in scenario.units else "traffic"
    data[section] = {new if name == old else name: thing for name, thing in data[section].items()}
    for flow in data.get("traffic", {}).values():
        flow |= {end: new for end in ("from", "to") if flow.get(end) == old}
        if "via" in flow:
            flow["via"] = [new if relay == old else relay for relay in flow["via"]]
    try:
        return scenario.with_values({key: data.get(key) for key in _SECTIONS})
    except GemsError as error:
        if (user := error.problems[0].location[:1]) in (("units",), ("traffic",), ()):
            raise
        raise GemsError(f"`{user[0]}` mentions '{old}'; rename it in the file") from None


def without(scenario: Scenario, name: str) -> tuple[Scenario, list[str]]:
    """The scenario less a unit or a flow and all that depended on it, and what else that was."""
    if list(scenario.units) == [name]:
        raise GemsError("a map needs at least one unit; add another before deleting this one")
    values: Values = {f"{'units' if name in scenario.units else 'traffic'}.{name}": None}
    for flow_name, flow in scenario.traffic.items():
        if name in (flow.via or ()):
            values[f"traffic.{flow_name}.via"] = [r for r in flow.via or () if r != name] or None
    data, lost = scenario.to_data(defaults=False), list[str]()
    while True:
        try:
            return scenario.with_values(values), lost
        except GemsError as error:
            # From the last, so that taking one out of a list does not move the next.
            places = sorted({_dependant(p.location) for p in error.problems}, key=_order)[::-1]
            if not all(place[1:] and value_at(data, place[:-1]) for place in places):
                raise
        for place in places:
            del value_at(data, place[:-1])[place[-1]]
            if place[0] == "traffic":
                values = {p: v for p, v in values.items() if p != f"traffic.{place[1]}.via"}
                values[f"traffic.{place[1]}"] = None
                lost.append(f"the flow {place[1]}")
            else:
                values[str(place[0])] = data[str(place[0])]
                lost.append(f"part of `{place[0]}`")


def _dependant(location: Location) -> Location:
    """One path of a `set` goes alone; otherwise the whole flow, entry or expectation does."""
    return location[:4] if location[2:3] == ("set",) else location[:2]


def _order(place: Location) -> list[str]:
    return [str(key).zfill(9) for key in place]


def differences(before: Scenario, after: Scenario) -> dict[Location, Any]:
    """What is new in `after`, down to the fields of units and flows. None is for what has gone."""
    return dict(_differences(before.to_data(defaults=False), after.to_data(defaults=False), ()))


def _differences(old: Any, new: Any, at: Location) -> Iterator[tuple[Location, Any]]:
    if len(at) == 1 and at[0] in _SECTIONS:
        old, new = old or {}, new or {}
    is_split = not at or (at[0] in _SECTIONS and len(at) < 3)
    if is_split and isinstance(old, Mapping) and isinstance(new, Mapping):
        for key in {**old, **new}:
            yield from _differences(old.get(key), new.get(key), (*at, key))
    elif old != new:
        yield at, new


def as_values(found: Mapping[Location, Any]) -> Values:
    return {".".join(map(str, location)): value for location, value in found.items()}


def carried_over(old: Scenario, edited: Scenario, new: Scenario) -> Scenario:
    """The edits to `old`, made to `new`. Where both changed the same thing, `new` has its way."""
    theirs = differences(old, new)
    kept = {
        at: value
        for at, value in differences(old, edited).items()
        if not any(at[: len(other)] == other[: len(at)] for other in theirs)
    }
    return new.with_values(as_values(kept)) if kept else new
