"""Turns pydantic's findings into problems that name the field and the way out."""

from collections.abc import Iterator
from functools import cache
from typing import Any, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from gems_des.errors import GemsError, Location, Problem, suggest
from gems_des.scenario.fields import Context
from gems_des.scenario.limits import MOST_PROBLEMS
from gems_des.scenario.quantities import COMMA, describe


def validated[M: BaseModel](model: type[M], data: object, context: Context, at: Location) -> M:
    """`data` as a `model`. Raises GemsError with every problem, located under `at`."""
    try:
        return model.model_validate(data, context=context)
    except ValidationError as error:
        raise GemsError(*_problems(model, error, at)) from None


@cache
def keys_of(model: type[BaseModel]) -> dict[str, str]:
    """The attribute behind each YAML key."""
    return {field.alias or attribute: attribute for attribute, field in model.model_fields.items()}


def _problems(model: type[BaseModel], error: ValidationError, at: Location) -> Iterator[Problem]:
    details = error.errors(include_url=False)[: MOST_PROBLEMS + 1]
    messages = [_message(model, detail) for detail in details]
    for detail, message in zip(details, messages, strict=True):
        location = detail["loc"]
        cause = detail.get("ctx", {}).get("error")
        if isinstance(cause, GemsError) and cause.problems[0].file:
            yield from cause.problems  # They are in a file that this value names.
        # A misspelt key is one mistake, not an unknown key and a missing one.
        elif detail["type"] != "missing" or not any(
            f"mean '{location[-1]}'" in m for m in messages
        ):
            yield Problem(message, (*at, *(key for key in location if key != "[key]")))


def _message(model: type[BaseModel], detail: ErrorDetails) -> str:
    value, location = detail["input"], detail["loc"]
    match detail["type"]:
        case "value_error":
            return str(detail["ctx"]["error"])
        case "extra_forbidden":
            key = str(location[-1])
            if value is None and ":" in key:
                return "put a space after the colon"
            unquoted = "; text that holds a comma needs quotes" if value is None else ""
            return f"unknown key; {suggest(key, _keys_at(model, location[:-1]))}{unquoted}"
        case "missing":
            return "the list is too short" if isinstance(location[-1], int) else "this is required"
        case "model_type" | "dict_type":
            return f"expected a mapping of keys to values, not {describe(value)}"
        case "tuple_type" | "list_type":
            return f"expected a list, such as [a, b], not {describe(value)}"
        case "too_long":
            return f"expected {detail['ctx']['max_length']} items, not {describe(value)}{COMMA}"
    return detail["msg"]


def _keys_at(model: type[BaseModel], location: Location) -> list[str]:
    """The keys that the mapping at `location` may have."""
    for key in location:
        if attribute := keys_of(model).get(str(key)):
            model = next(_models_in(model.model_fields[attribute].annotation), model)
    return list(keys_of(model))


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    is_class = isinstance(annotation, type) and not get_origin(annotation)
    if is_class and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)
