"""The JSON Schema with which editors complete and check a scenario.

It accepts all that the loader does. What only the loader can tell, such as whether a name exists,
it lets pass.
"""

from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from gems_des.scenario.model import Scenario
from gems_des.scenario.paths import SECTIONS
from gems_des.scenario.space_words import Band

type Schema = dict[str, Any]

EXTENDS = "A base scenario: a file, relative to this one, or a bundled scenario's name."
_NULL = {"type": "null"}
_IN_LISTS = frozenset(("Entry", "Trigger", "Condition", "Send", "Waypoint", "SpaceWaypoint"))
"""Lists are never merged, so their items are always whole."""


class _Untitled(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        return False


def json_schema() -> Schema:
    schema = Scenario.model_json_schema(schema_generator=_Untitled)
    schema["description"] = "A gems_des scenario."
    schema["properties"]["extends"] = {"type": "string", "description": EXTENDS}
    schema["properties"]["$schema"] = {"type": "string"}
    schema["patternProperties"] = {"^x-": {"description": "Ignored: a place for YAML anchors."}}
    bounds = schema["properties"]["expect"]["additionalProperties"]
    schema["properties"]["expect"]["additionalProperties"] = {
        "anyOf": [bounds, {"type": ["number", "string"]}]
    }
    profiles = schema["$defs"]["Profiles"]
    profiles["propertyNames"] = TypeAdapter[str](Band).json_schema()
    profiles["additionalProperties"] = {"anyOf": profiles["properties"]["ir"]["anyOf"]}
    schema |= {"if": {"required": ["extends"]}, "else": _whole(schema)}
    # An heir gives only what differs from its base, and `null` takes a key away.
    for name, model in (("Scenario", schema), *schema["$defs"].items()):
        if name not in _IN_LISTS:
            model.pop("required", None)
            model["type"] = ["object", "null"]
            for field in model["properties"].values():
                _allow_null(field)
    return {"$schema": _Untitled.schema_dialect} | schema


def _whole(schema: Schema) -> Schema:
    """The keys that must be there when there is no base to supply them."""
    whole: Schema = {"required": schema["required"]}
    for section, model in SECTIONS.items():
        place = whole
        for key in section:
            place = place.setdefault("properties", {}).setdefault(key, {})
        place["additionalProperties"] = {"required": schema["$defs"][model.__name__]["required"]}
    return whole


def _allow_null(field: Schema) -> None:
    """With no choice of schemas if it can be helped, since that makes an editor's message vague."""
    if isinstance(field.get("additionalProperties"), dict):
        _allow_null(field["additionalProperties"])
    choices = [choice for choice in field.get("anyOf", ()) if choice != _NULL]
    if len(choices) == 1:
        del field["anyOf"]
        field |= choices[0]
        _allow_null(field)
    elif choices:
        field["anyOf"] = [*choices, _NULL]
    elif kinds := field.get("type"):
        field["type"] = sorted({*([kinds] if isinstance(kinds, str) else kinds), "null"})
