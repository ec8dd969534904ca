"""Writes settings as the YAML that a person would have typed."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import yaml
from pydantic import BaseModel

from gems_des.scenario.events import Bounds
from gems_des.scenario.ground import LatLon

_WIDTH = 100
_WIDEST_ALIGNED_KEY = 24
_ONE_OR_MANY = frozenset(("send", "state", "outcome"))
_FIRST = ("at", "when", "after", "repeat")
"""An entry reads best with its cause before its actions."""
_LISTINGS = frozenset(
    ("units", "traffic", "timeline", "triggers", "expect"),
) | {"space", "vessels", "bodies", "radiation", "injections", "systems", "mission"}
_PLAIN = re.compile(r"(?:[^\W\d]|\d[\d.]* [a-z])[\w ./'()%;+-]*(?<! )")
_NOT_TEXT = frozenset(("null", "true", "false"))


def shorthand(value: Any, typed: Any = None, *, defaults: bool = False) -> Any:
    """Settings as plain data in their shortest form.

    `typed` is the data that they came from, which knows if a position was a latitude and longitude.
    """
    match value:
        case Bounds(min=least, max=most) if least == most:
            return least
        case BaseModel():
            return _fields(value, typed if isinstance(typed, Mapping) else {}, defaults=defaults)
        case Mapping():
            given = typed if isinstance(typed, Mapping) else {}
            return {k: shorthand(v, given.get(k), defaults=defaults) for k, v in value.items()}
        case tuple() if isinstance(typed, Mapping) and "lat" in typed:
            return shorthand(LatLon.model_validate(typed))
        case list() | tuple():
            is_same = isinstance(typed, list | tuple) and len(typed) == len(value)
            pairs = zip(value, typed if is_same else [None] * len(value), strict=True)
            return [shorthand(item, origin, defaults=defaults) for item, origin in pairs]
    return value


def _fields(settings: BaseModel, typed: Mapping[str, Any], *, defaults: bool) -> Any:
    data: dict[str, Any] = {}
    for attribute, field in type(settings).model_fields.items():
        key, value = field.alias or attribute, getattr(settings, attribute)
        is_default = value == field.default
        if value is None or (is_default and not (defaults and value not in ((), {}))):
            continue
        if attribute.endswith("_s"):
            data[key] = _time(value)
        elif attribute.endswith("_kmh"):
            data[key] = f"{inline(value)} km/h"
        else:
            origin = typed if key == "position" and "lat" in typed else typed.get(key)
            short = shorthand(value, origin, defaults=defaults)
            data[key] = short[0] if key in _ONE_OR_MANY and len(short) == 1 else short
    if list(data) == ["position"] and "pause_s" in type(settings).model_fields:
        return data["position"]
    return {key: data[key] for key in _FIRST if key in data} | data


def _time(time_s: float) -> str | int:
    for unit, length_s in (("h", 3600), ("min", 60)):
        if time_s and time_s % length_s == 0:
            return f"{time_s / length_s:.0f} {unit}"
    return f"{inline(time_s)} s" if time_s else 0


def yaml_text(data: Mapping[str, Any]) -> str:
    """Each thing on a line of its own if it fits, and a blank line before each section."""
    lines: list[str] = []
    for key, value in data.items():
        section = list(_block({key: value}, 0))
        lines += ["", *section] if lines and len(section) > 1 else section
    return "\n".join(lines) + "\n"


def _block(data: Mapping[str, Any] | list[Any], indent: int) -> Iterator[str]:
    is_list = isinstance(data, list)
    items = [("", item) for item in data] if isinstance(data, list) else list(data.items())
    heads = ["-" if is_list else f"{inline(key)}:" for key, _ in items]
    are_things = all(isinstance(value, Mapping) for _, value in items)
    column = min(max(map(len, heads)), _WIDEST_ALIGNED_KEY) if are_things else 0
    for head, (key, value) in zip(heads, items, strict=True):
        line = f"{' ' * indent}{head:{column}} {inline(value)}"
        if not (isinstance(value, Mapping | list) and value) or (
            key not in _LISTINGS and (len(line) <= _WIDTH or _is_flat(value))
        ):
            yield line
        elif is_list:
            first, *rest = _block(value, indent + 2)
            yield from (f"{' ' * indent}- {first.lstrip(' ')}", *rest)
        else:
            yield from (" " * indent + head, *_block(value, indent + 2))


def _is_flat(value: Mapping[str, Any] | list[Any]) -> bool:
    """A row of numbers, or a unit with no behaviour, is easier to read in one long line."""
    if isinstance(value, list):
        return not any(isinstance(item, Mapping | list) for item in value)
    return "type" in value and not value.keys() & {"waypoints", "duty", "sweep", "follow"}


def inline(value: Any) -> str:
    match value:
        case Mapping():
            return f"{{{', '.join(f'{inline(k)}: {inline(v)}' for k, v in value.items())}}}"
        case list():
            return f"[{', '.join(map(inline, value))}]"
        case None:
            return "null"
        case bool():
            return str(value).lower()
        case float() | int():
            return repr(value).removesuffix(".0")
        case str() if _PLAIN.fullmatch(value) and value.lower() not in _NOT_TEXT:
            return value
    quoted = yaml.dump(
        value, Dumper=yaml.CSafeDumper, default_style='"', allow_unicode=True, width=2**30
    )
    return quoted.rstrip("\n")
