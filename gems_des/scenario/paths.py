"""Paths such as `hq.power`: what they point at, and data with a new value there."""

from collections.abc import Iterator, Mapping, Sized
from copy import copy
from typing import Any

from pydantic import BaseModel

from gems_des.errors import GemsError, Location, suggest
from gems_des.scenario.fields import LONGEST_NAME, TOP_LEVEL_KEYS, Context, Settings
from gems_des.scenario.space import Body, Injection, Radiation, Vessel
from gems_des.scenario.space_words import respelled
from gems_des.scenario.traffic import Flow
from gems_des.scenario.units import Unit
from gems_des.scenario.validation import keys_of

SECTIONS: dict[Location, type[Settings]] = {
    ("units",): Unit,
    ("traffic",): Flow,
    ("space", "vessels"): Vessel,
    ("space", "bodies"): Body,
    ("space", "radiation"): Radiation,
    ("space", "injections"): Injection,
}
"""Where the named things of a scenario stand, and what they are."""

_SECTION_OF = {model.__name__.lower(): section for section, model in SECTIONS.items()}
_PREFIXES = {".".join(map(str, section)) + ".": section for section in SECTIONS}
_MOST_FIELDS = 8


def resolve(path: str, context: Context) -> list[Location]:
    """The places that a path means: one, or one for each member of a group."""
    path = str(path).strip()
    for prefix, section in _PREFIXES.items():
        if path.startswith(prefix):
            rest = path.removeprefix(prefix)
            name, fields = split_name(rest, context.kinds) or (rest, ())
            return [respelled((*section, name, *fields))]
    if found := split_name(path, context.kinds):
        name, fields = found
        if not fields:
            raise GemsError(f"'{name}' needs a field after it, as in {name}.active")
        section = _SECTION_OF.get(context.kinds[name], ("units",))
        members = context.groups.get(name, [name])
        is_system = context.kinds[name] == "vessel" and fields[0] not in keys_of(Vessel)
        between = ("systems",) if is_system else ()
        return [respelled((*section, member, *between, *fields)) for member in members]
    head, _, rest = path.partition(".")
    if head == "expect" and rest:
        metric, _, bound = rest.rpartition(".")
        return [(head, metric, bound) if bound in ("min", "max") else (head, rest)]
    if head in ("timeline", "triggers") and rest.split(".")[1:2] == ["set"]:
        return [tuple(path.split(".", 3))]  # What follows `set` is itself a path, and one key.
    if head in TOP_LEVEL_KEYS:
        return [respelled(tuple(path.split(".", _MOST_FIELDS)))]
    raise GemsError(
        f"nothing is named '{head}'; {suggest(head, [*context.kinds, *TOP_LEVEL_KEYS])}"
    )


def split_name(path: str, names: Mapping[str, object]) -> tuple[str, tuple[str, ...]] | None:
    """The longest of `names` that starts the path, and the fields after it."""
    if path in names:
        return path, ()
    end = LONGEST_NAME + 1
    while (end := path.rfind(".", 0, end)) > 0:
        if path[:end] in names:
            return path[:end], tuple(path[end + 1 :].split(".", _MOST_FIELDS))
    return None


def patched(data: Any, location: Location, value: object, *, is_known: bool = False) -> Any:
    """A copy of `data` with `value` at `location`.

    None takes a key away. One that is absent is put in, for validation to find, unless it
    `is_known` to be a field that was left at its default.
    """
    if not location:
        return value
    if isinstance(data, BaseModel):
        data = shallow(data)
    if isinstance(data, list | tuple):
        index = str(location[0])
        if not _is_index(index, data):
            raise GemsError(f"'{index}' is not a place in a list of {len(data)}; count from 0")
        items = list(data)
        items[int(index)] = patched(items[int(index)], location[1:], value, is_known=is_known)
        return items
    data = copy(data) if isinstance(data, dict) else {}
    key, rest = _step(data, location)
    if value is None and not rest and (is_known or key in data):
        data.pop(key, None)
    else:
        data[key] = patched(data.get(key), rest, value, is_known=is_known)
    return data


def value_at(data: Any, location: Location) -> Any:
    """What stands at `location` in settings or plain data; None if nothing does."""
    while location and data is not None:
        if isinstance(data, BaseModel):
            attribute = keys_of(type(data)).get(str(location[0]))
            data, location = attribute and getattr(data, attribute), location[1:]
        elif isinstance(data, Mapping):
            key, location = _step(data, location)
            data = data.get(key)
        elif isinstance(data, list | tuple) and _is_index(location[0], data):
            data, location = data[int(location[0])], location[1:]
        else:
            return None
    return data


def shallow(settings: BaseModel) -> dict[str, Any]:
    """The given fields under their YAML keys, with nested settings left as they are."""
    given = settings.model_fields_set
    keys = keys_of(type(settings)).items()
    return {key: getattr(settings, attribute) for key, attribute in keys if attribute in given}


def _is_index(key: str | int, items: Sized) -> bool:
    return str(key).isdecimal() and len(str(key)) < 9 and int(key) < len(items)


def _step(data: Mapping[Any, Any], location: Location) -> tuple[Any, Location]:
    """The next key. One that holds dots, as a system's name or a path may, is taken whole."""
    for key, rest in _joins(location):
        if key in data:
            return key, rest
    return location[0], location[1:]


def _joins(location: Location) -> Iterator[tuple[str, Location]]:
    for count in range(len(location), 1, -1):
        yield ".".join(map(str, location[:count])), location[count:]
