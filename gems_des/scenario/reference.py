"""The reference page: every field, unit, default and metric, read from the models."""

from collections.abc import Iterator, Mapping
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeAliasType, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from gems_des.scenario import limits, metric_names
from gems_des.scenario.ground import Bandwidth
from gems_des.scenario.model import Scenario
from gems_des.scenario.quantities import LONGEST_RUN_S, Quantity
from gems_des.scenario.schema import EXTENDS
from gems_des.scenario.space_levels import Profile
from gems_des.scenario.writing import inline, shorthand
from gems_des.terrain.grid import MAX_CELLS

_HEAD = """# Scenario reference

Every key of a scenario, with its unit and default. [scenarios.md](scenarios.md) is the guide.
This page is generated: `gems schema --format markdown -o docs/reference.md --force` renews it.
"""
_WORDS = {bool: "true or false", str: "text", float: "number", Any: "value"}
_UNBOUNDED = 1e9
_METRICS = {
    "`FLOW.METRIC`, where replies count as the flow `FLOW.reply`": metric_names.FLOW_METRICS,
    "`FLOW.METRIC`, for a flow with `reply: true`": metric_names.REPLY_METRICS,
    "`SENSOR.METRIC` for all emitters of other sides, or `SENSOR.EMITTER.METRIC` for one": (
        metric_names.SENSOR_METRICS
    ),
    "`OBSERVER.METRIC`, for a vessel with EMDAR": metric_names.OBSERVER_METRICS,
    "`OBSERVER.TARGET.METRIC`, for one vessel as another sees it": metric_names.CONTACT_METRICS,
}


def reference_page() -> str:
    return "\n".join(_Page().lines())


class _Page:
    def __init__(self) -> None:
        self._models: list[type[BaseModel]] = [Scenario]
        """Grows as the tables mention more of them."""
        self._scales: dict[str, Mapping[str, object]] = {}

    def lines(self) -> Iterator[str]:
        yield _HEAD
        for model in self._models:
            yield from (f"## {model.__name__}\n", f"{(model.__doc__ or '').splitlines()[0]}\n")
            rows = [self._row(model, name) for name in model.model_fields]
            if model is Scenario:
                rows += [("`extends`", "text", "", EXTENDS)]
                rows += [("`x-...`", "anything", "", "Ignored: a place for YAML anchors.")]
            yield from _table(("Key", "Value", "Default", "Meaning"), rows)
        yield "## Units of measure\n"
        spellings = (
            (unit, "; ".join(", ".join(f"`{word}`" for word in name.split()) for name in scales))
            for unit, scales in self._scales.items()
        )
        yield from _table(("A bare number is in", "Units that may follow it"), list(spellings))
        yield "## Metrics\n"
        for heading, metrics in _METRICS.items():
            yield f"{heading}:\n"
            yield from _table(("Metric", "Meaning"), [(f"`{k}`", v) for k, v in metrics.items()])
        yield "## Limits\n"
        yield from _table(("What", "At most"), [(k, f"{most:,}") for k, most in _limits().items()])

    def _row(self, model: type[BaseModel], name: str) -> tuple[str, ...]:
        field = model.model_fields[name]
        default = _default(field, is_filled_in=model in (Bandwidth, Profile))
        kind = self._kind(field.annotation, field.metadata)
        return f"`{field.alias or name}`", kind, default, field.description or ""

    def _kind(self, annotation: Any, metadata: list[Any]) -> str:
        origin, arguments = get_origin(annotation), get_args(annotation)
        if quantity := next((m for m in metadata if isinstance(m, Quantity)), None):
            return self._quantity(quantity)
        if isinstance(annotation, TypeAliasType):
            return self._kind(annotation.__value__, [])
        if origin is Annotated:
            return self._kind(arguments[0], list(arguments[1:]))
        if origin is Literal:
            return ", ".join(f"`{word}`" for word in arguments)
        parts = [self._kind(part, []) for part in arguments if part not in (NoneType, ...)]
        if origin in (Union, UnionType):
            return " or ".join(parts)
        if origin is dict:
            return f"mapping of {'name' if parts[0] == 'text' else parts[0]} to {parts[1]}"
        if origin is tuple:
            if ... in arguments:
                return f"list of {parts[0]}"
            noun, _, span = (parts[0], "", "") if "[" in parts[0] else parts[0].partition(", ")
            return f"[{', '.join([noun] * len(parts))}]{span and f', each {span}'}"
        if annotation in _WORDS:
            return _WORDS[annotation]
        if annotation not in self._models:
            self._models.append(annotation)
        return f"[{annotation.__name__}](#{annotation.__name__.lower()})"

    def _quantity(self, quantity: Quantity) -> str:
        if len(quantity.scales) > 1:
            self._scales.setdefault(quantity.unit, quantity.scales)
        if quantity.unit == "s":
            return "s, above 0" if quantity.low else "s"
        noun = quantity.unit or ("whole number" if quantity.whole else "number")
        low, high = (f"{end:,.6f}".rstrip("0").rstrip(".") for end in (quantity.low, quantity.high))
        if quantity.high < _UNBOUNDED:
            return f"{noun}, {low} to {high}"
        if quantity.low > 0 and low == "0":
            return f"{noun}, above 0"
        return f"{noun}, from {low}" if quantity.low > -_UNBOUNDED else noun


def _default(field: FieldInfo, *, is_filled_in: bool) -> str:
    if field.is_required():
        return "" if is_filled_in else "required"
    is_own_table = isinstance(field.default, BaseModel) and not isinstance(field.default, Bandwidth)
    plain = shorthand(field.default)
    if is_own_table and plain:
        return "<br>".join(f"`{key}: {inline(value)}`" for key, value in plain.items())
    return "" if plain in (None, [], {}) else f"`{inline(plain)}`"


def _limits() -> dict[str, int]:
    return {
        "Bytes in a file": limits.LARGEST_FILE_BYTES,
        "Seconds in any time": round(LONGEST_RUN_S),
        "Cells in a map": MAX_CELLS,
        "Levels of nesting": limits.DEEPEST_NESTING,
        "Values that aliases expand to": limits.MOST_ALIASED_VALUES,
        "Files in a chain of `extends`": limits.LONGEST_EXTENDS_CHAIN,
        **{f"Entries in `{'.'.join(map(str, at))}`": n for at, n in limits.MOST_ENTRIES.items()},
        "Paths in all `set`s, a group's once for each member": limits.MOST_SCRIPTED_CHANGES,
        "Scheduled messages, steps, pulses, scans and cycles": limits.MOST_SCHEDULED_EVENTS,
    }


def _table(headers: tuple[str, ...], rows: list[tuple[str, ...]]) -> Iterator[str]:
    yield from (f"| {' | '.join(row)} |" for row in (headers, ("---",) * len(headers), *rows))
    yield ""
