"""Changes to a scenario in mid-run, at a cost that does not grow with the scenario."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from gems_des.errors import GemsError, Location, Problem, suggest
from gems_des.scenario.fields import TOP_LEVEL_KEYS, Context, Settings, as_name
from gems_des.scenario.ground import Physics
from gems_des.scenario.limits import MOST_PROBLEMS
from gems_des.scenario.model import Scenario
from gems_des.scenario.paths import SECTIONS, patched, resolve, value_at
from gems_des.scenario.relations import relation_problems
from gems_des.scenario.space import HELM_ORDERS, Injection, Space
from gems_des.scenario.validation import validated

_FIXED_FIELDS = ("type", "side", "group")
_VESSELS = ("space", "vessels")
_WHOLES: dict[Location, type[Settings]] = {("physics",): Physics, ("space",): Space}
_ANYTHING = TypeAdapter[Any](Any)


class Change(NamedTuple):
    """One value that a path changed. `name` is a thing's name, `physics` or `space`."""

    name: str
    fields: Location
    value: Any

    @property
    def field(self) -> str:
        """`fields` as a replay records them."""
        return ".".join(map(str, self.fields))


def changed(
    scenario: Scenario, values: Mapping[str, object], *, is_history: bool = False
) -> tuple[Scenario, list[Change]]:
    """The scenario after all of `values` together, and those that made a difference.

    Each problem's location is the path that caused it. A history has been checked step by step,
    so the rules between things are not applied to it as a whole.
    """
    context = scenario.context
    drafts: dict[Location, Any] = {}
    touched: dict[Location, dict[Location, str]] = {}
    problems: list[Problem] = []
    for path, value in values.items():
        try:
            for location in resolve(path, context):
                owner, fields = _owner(scenario, location)
                draft = drafts[owner] if owner in drafts else value_at(scenario, owner)
                is_known = value is None and value_at(scenario, location) is not None
                drafts[owner] = patched(draft, fields, value, is_known=is_known)
                touched.setdefault(owner, {})[fields] = path
        except GemsError as error:
            problems += [Problem(problem.message, (path,)) for problem in error.problems]
            if len(problems) > MOST_PROBLEMS:
                break

    changes = []
    renewed: dict[Location, dict[str, Settings | None]] = {}
    # Space's own settings go first, since their draft holds the things in it as they were.
    for owner in sorted(drafts, key=len):
        name, before = str(owner[-1]), value_at(scenario, owner)
        try:
            settings = _settings(owner, drafts[owner], context)
        except GemsError as error:
            problems += [_blame(problem, touched[owner]) for problem in error.problems]
            continue
        if before is None:
            context = replace(context, kinds={**context.kinds, name: "injection"})
        renewed.setdefault(owner[:-1], {})[name] = settings
        for fields in touched[owner]:
            is_order = owner[:-1] == _VESSELS and fields[0] in HELM_ORDERS
            if (value := value_at(settings, fields)) != value_at(before, fields) or is_order:
                changes.append(Change(name, fields, value))
    after = scenario.bound(context, **_parts(scenario, renewed)) if renewed else scenario
    for owner, paths in () if is_history else touched.items():
        # What was so before, such as a body on a vessel's old start, is not this change's fault.
        for found in relation_problems(after, name := str(owner[-1])):
            if found not in relation_problems(scenario, name):
                problems.append(_blame(found, paths))
    if problems:
        raise GemsError(*dict.fromkeys(problems))
    return after, changes


def as_understood(after: Scenario, values: Mapping[str, object]) -> dict[str, object]:
    """The `values` that led to `after` as plain data: 2400.0 where `2.4 GHz` was typed."""
    understood = {}
    for path, value in values.items():
        first, *others = (value_at(after, place) for place in resolve(path, after.context))
        # A group's members differ only if another path overrides this one for some of them.
        is_known = value is not None and all(other == first for other in others)
        understood[path] = _ANYTHING.dump_python(
            first if is_known else value,
            mode="json",
            exclude_unset=True,
            exclude_none=True,
            fallback=str,
        )
    return understood


def as_values(changes: Iterable[Change]) -> dict[str, object]:
    """The paths and values that make these changes again."""
    return {path_of(change.name, change.field): change.value for change in changes}


def scripted(scenario: Scenario) -> Iterator[tuple[Scenario, set[str]]]:
    """The settings after each timeline entry and then each trigger, and the names it changed."""
    for actions in (*scenario.timeline_in_order, *scenario.triggers):
        scenario, changes = changed(scenario, actions.set)
        yield scenario, {change.name for change in changes}


def path_of(name: str, field: str) -> str:
    """The path that repeats a recorded change. Only a whole injection has no field."""
    return f"{name}.{field}" if field else f"space.injections.{name}"


def _settings(owner: Location, draft: object, context: Context) -> Settings | None:
    """None for an injection that is taken away."""
    if draft is None:
        known = (name for name, kind in context.kinds.items() if kind == "injection")
        if (name := str(owner[-1])) not in context.kinds:
            raise GemsError(f"no such injection as '{name}'; {suggest(name, known)}")
        return None
    if owner == ("space",):
        context = replace(context, folder=None)  # A replay could not read a profile's file again.
    return validated(_WHOLES.get(owner) or SECTIONS[owner[:-1]], draft, context, ())


def _owner(scenario: Scenario, location: Location) -> tuple[Location, Location]:
    """Split a place into the settings that hold it and the fields within those."""
    if location[0] == "space" and scenario.space is None:
        raise GemsError("this scenario has no `space`")
    for section, model in SECTIONS.items():
        if location[: len(section)] != section:
            continue
        owner, fields = location[: len(section) + 1], location[len(section) + 1 :]
        if owner != section and model is Injection and not fields:
            _check_injection_name(str(owner[-1]), scenario.context)
        elif model is Injection and fields and value_at(scenario, owner) is None:
            raise GemsError(f"'{owner[-1]}' is not there now; set space.injections.{owner[-1]}")
        elif not fields or value_at(scenario, owner) is None:
            raise GemsError("things cannot be added or removed in mid-run; switch `active`")
        elif section == ("units",) and fields[0] in _FIXED_FIELDS:
            raise GemsError(f"a unit's {fields[0]} cannot change in mid-run")
        elif section == _VESSELS and fields[0] == "systems":
            value_at(scenario, owner).check_system_change(fields[1:])
        return owner, fields
    if location[:1] not in _WHOLES or len(location) == 1:
        raise GemsError(f"`{location[0]}` cannot change in mid-run")
    return location[:1], location[1:]


def _check_injection_name(name: str, context: Context) -> None:
    try:
        as_name(name)
    except ValueError as error:
        raise GemsError(str(error)) from None
    if context.kinds.get(name, "injection") != "injection" or name in TOP_LEVEL_KEYS:
        raise GemsError(f"the name '{name}' is taken; choose another")


def _parts(
    scenario: Scenario, renewed: Mapping[Location, Mapping[str, Settings | None]]
) -> dict[str, Any]:
    """The scenario's top-level parts with new things in them. Each section is copied only once."""
    parts: dict[str, Any] = {}
    for section, things in renewed.items():
        match section:
            case ():
                parts |= things
            case (str(key),):
                parts[key] = getattr(scenario, key) | things
            case (_, str(key)):
                space: Any = parts.get("space", scenario.space)
                kept = {n: thing for n, thing in (getattr(space, key) | things).items() if thing}
                parts["space"] = space.model_copy(update={key: kept})
    return parts


def _blame(problem: Problem, paths: Mapping[Location, str]) -> Problem:
    """Move a problem to the path that is most likely behind it."""
    alike = (path for fields, path in paths.items() if fields[:1] == problem.location[:1])
    return Problem(problem.message, (next(alike, next(iter(paths.values()))),))
