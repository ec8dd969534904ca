"""What a mission lets a student place and change."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from gems_des.analysis.course.student_view import student_view, task_of
from gems_des.errors import GemsError, Problem
from gems_des.scenario.fields import key_of
from gems_des.scenario.mission import Limits, Span
from gems_des.scenario.model import Scenario
from gems_des.scenario.units import Unit

_LOCKED = Limits.model_validate({})
_DIALS = {"power": "", "mast_m": " m", "frequency_mhz": " MHz", "sensitivity": ""}
_FREE_PARTS = ("name", "description", "units")


def limits_of(mission: Scenario, attempt: Scenario, name: str) -> Limits:
    """What may be set on one unit. Its own entry in `change` goes before its group's."""
    task = task_of(mission)
    if given := mission.units.get(name):
        return task.change.get(name) or task.change.get(given.group or "") or _LOCKED
    return task.place.get(attempt.units[name].type) or _LOCKED


def new_unit(mission: Scenario, kind: str, position_km: Span) -> dict[str, Any]:
    """The settings of a unit to add: the defaults, as near as the limits allow."""
    task = task_of(mission)
    if kind not in (stocks := dict[str, Limits](task.place.items())):
        raise GemsError(_none_to_place(kind))
    stock = stocks[kind]
    settings: dict[str, Any] = {"type": kind, "side": task.side, "position": list(position_km)}
    for dial in _DIALS:
        if span := getattr(stock, dial):
            settings[key_of(dial)] = min(max(Unit.model_fields[dial].default, span[0]), span[1])
    return settings | ({"bandwidth": stock.bandwidth[0]} if stock.bandwidth else {})


def limit_problems(mission: Scenario, attempt: Scenario) -> list[Problem]:
    """Each way in which an attempt goes past what the mission allows, in a sentence."""
    start = student_view(mission)
    problems = [
        Problem(f"The mission's {key_of(part)} cannot be changed.", (key_of(part),))
        for part in Scenario.model_fields
        if part not in _FREE_PARTS and getattr(attempt, part) != getattr(start, part)
    ]
    for name, given in start.units.items():
        if unit := attempt.units.get(name):
            problems += _breaches(name, given, unit, limits_of(mission, attempt, name))
        else:
            problems.append(Problem(f"{name} is part of the mission, and stays.", ("units", name)))
    added = {name: unit for name, unit in attempt.units.items() if name not in start.units}
    return [*problems, *_placing_problems(mission, added)]


def _placing_problems(mission: Scenario, added: dict[str, Unit]) -> Iterator[Problem]:
    stocks, counts = task_of(mission).place, Counter[str]()
    for name, unit in added.items():
        at = "units", name
        counts[unit.type] += 1
        if name in mission.context.kinds:
            yield Problem(f"The name {name} is taken; choose another.", at)
        elif not (stock := stocks.get(unit.type)):
            yield Problem(_none_to_place(unit.type), at)
        elif counts[unit.type] > stock.most:
            plural = "s" if stock.most > 1 else ""
            yield Problem(f"You may add at most {stock.most} {unit.type}{plural}.", at)
        else:
            assert stock.position_km
            issued = Unit.model_validate(new_unit(mission, unit.type, stock.position_km[0]))
            yield from _breaches(name, issued, unit, stock)


def _none_to_place(kind: str) -> str:
    return f"This mission gives you no {kind} to add."


def _breaches(name: str, given: Unit, unit: Unit, limits: Limits) -> Iterator[Problem]:
    for field in Unit.model_fields:
        value, allowed = getattr(unit, field), getattr(limits, field, None)
        if value != getattr(given, field) and (rule := _broken_rule(field, value, allowed)):
            key = key_of(field)
            yield Problem(f"The {key} of {name} {rule}.", ("units", name, key))


def _broken_rule(field: str, value: Any, allowed: Any) -> str | None:
    if not allowed:
        return "cannot be changed in this mission"
    if field == "position_km":
        (west, south), (east, north) = allowed
        if not (west <= value[0] <= east and south <= value[1] <= north):
            return f"must be {west:g} to {east:g} km east and {south:g} to {north:g} km north"
    elif field == "bandwidth" and value not in allowed:
        return f"must be {' or '.join(allowed)}"
    elif field == "scan_mhz" and value and not allowed[0] <= value[0] <= value[1] <= allowed[1]:
        return f"must keep within {allowed[0]:g} to {allowed[1]:g} MHz"
    elif field in _DIALS and not allowed[0] <= value <= allowed[1]:
        low, high = allowed
        span = f"{low:g}" if low == high else f"from {low:g} to {high:g}"
        return f"must be {span}{_DIALS[field]}"
    return None
