"""The building blocks of every model of settings."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ValidationInfo,
    WithJsonSchema,
)
from pydantic_core import core_schema

from gems_des.errors import suggest
from gems_des.physics.radio import UNIT_TYPES
from gems_des.scenario.quantities import INTERVAL, TIME, describe
from gems_des.terrain.grid import Terrain

TOP_LEVEL_KEYS = (
    *("name", "description", "extends", "duration", "seed", "physics", "terrain"),
    *("units", "traffic", "space", "timeline", "triggers", "expect", "mission"),
)
LONGEST_NAME = 64


def key_of(attribute: str) -> str:
    """The YAML key of an attribute: its name without the unit."""
    return re.sub(r"_(mhz|kmh|km|m|s|deg)$", "", attribute)


class Settings(BaseModel):
    """Immutable, and strict about its keys."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", alias_generator=key_of, serialize_by_alias=True
    )


@dataclass(frozen=True)
class Context:
    """What one part of a scenario must know of the others in order to be validated."""

    kinds: Mapping[str, str] = field(default_factory=dict)
    """Every name, with what it is: a unit's type, `group`, `flow`, `vessel` and so on."""
    groups: Mapping[str, list[str]] = field(default_factory=dict)
    grid: Terrain | None = None
    """None if the terrain is itself at fault."""
    folder: Path | None = None
    """Where relative file names start. None in a replay, which may read no other file."""


def as_text(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise ValueError(f"expected text, not {describe(value)}; put it in quotes")
    text = str(value)
    text.encode()  # A lone surrogate could not be saved.
    return text


def as_name(value: object) -> str:
    name = as_text(value)
    if not name.strip() or len(name) > LONGEST_NAME:
        raise ValueError(f"a name has 1 to {LONGEST_NAME} characters")
    if not name.isprintable() or "=" in name:
        raise ValueError(f"{name!r} cannot be a name: use printable text without '='")
    return name


def _as_flag(value: object) -> bool:
    word = str(value).strip().lower()
    if word not in ("true", "yes", "on", "1", "false", "no", "off", "0"):
        raise ValueError(f"expected true or false, not {describe(value)}")
    return word in ("true", "yes", "on", "1")


def listed(value: object) -> object:
    """Let one item stand for a list of one."""
    return value if isinstance(value, list | tuple) else [] if value is None else [value]


def one_or_many(item: Any) -> BeforeValidator:
    """Annotates a tuple of `item`s, which may be typed as just one."""
    return BeforeValidator(listed, json_schema_input_type=item | list[item])


class AnyCase:
    """Annotates a `Literal` of words, so that they match in any letter case."""

    def __init__(self, **synonyms: str) -> None:
        self.synonyms = synonyms
        self.words: tuple[str, ...] = ()

    def parse(self, value: object) -> str:
        word = re.sub(r"[ -]", "_", str(value).strip().lower())
        word = self.synonyms.get(word, word)
        if word not in self.words:
            raise ValueError(f"{describe(value)} is not a choice; {suggest(word, self.words)}")
        return word

    def __get_pydantic_core_schema__(self, literal: Any, _: object) -> core_schema.CoreSchema:
        self.words = get_args(literal)
        return core_schema.no_info_plain_validator_function(self.parse)

    def __get_pydantic_json_schema__(self, *_: object) -> dict[str, Any]:
        spellings = "|".join(
            "".join("[_ -]" if c == "_" else f"[{c}{c.upper()}]" for c in word)
            for word in (*self.words, *self.synonyms)
        )
        other_case = {"type": ["string", "integer"], "pattern": f"^({spellings})$"}
        return {"anyOf": [{"enum": list(self.words)}, other_case]}


def refer(name: str, kinds: tuple[str, ...], context: Context) -> str:
    """Check that `name` is of one of the `kinds`. Raises ValueError with the way out."""
    found = context.kinds.get(name)
    # A bare "unit" has a faulty type, which is reported where it stands.
    if found in kinds or found == "unit":
        return name
    wanted = "unit" if kinds == UNIT_TYPES else " or ".join(kinds)
    if found:
        raise ValueError(f"'{name}' is a {found}, but a {wanted} is needed here")
    options = (other for other, kind in context.kinds.items() if kind in kinds)
    noun = "unit" if kinds[0] in UNIT_TYPES else wanted
    raise ValueError(f"no such {noun} as '{name}'; {suggest(name, options)}")


def naming(*kinds: str) -> AfterValidator:
    """Annotates a `Name` that must belong to something of one of the `kinds`."""

    def check(name: str, info: ValidationInfo) -> str:
        return refer(name, kinds, info.context) if info.context else name

    return AfterValidator(check)


_SCALAR = WithJsonSchema({"type": ["string", "number", "boolean"]})

Text = Annotated[str, BeforeValidator(as_text), _SCALAR]
Name = Annotated[str, BeforeValidator(as_name), _SCALAR]
Flag = Annotated[
    bool, BeforeValidator(_as_flag), WithJsonSchema({"type": ["boolean", "string", "integer"]})
]
Time = Annotated[float, TIME]
Interval = Annotated[float, INTERVAL]
TransceiverName = Annotated[Name, naming("transceiver")]
VesselName = Annotated[Name, naming("vessel")]
