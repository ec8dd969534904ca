"""Level profiles: how well each band places a contact of each strength."""

import re
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from gems_des.errors import GemsError, Problem
from gems_des.scenario.document import Source, locate, parse_document
from gems_des.scenario.fields import Context, Settings
from gems_des.scenario.local_files import local_file, read_limited
from gems_des.scenario.space_words import Distance, Intensity, by_band
from gems_des.scenario.validation import validated

_LEVELS = ("level1", "level2", "level3", "level4", "level5")
_DETECT = (1, 2, 4, 8, 100)
_MODIFY_AND_CUTOFF = {
    "ionising": ((70, 215), (45, 185), (24, 118), (10, 58), (3, 22)),
    "visible": ((40, 120), (24, 105), (12, 63), (4, 25), (1, 8)),
    "ir": ((50, 170), (32, 140), (16, 82), (6, 37), (1.5, 11)),
    "radio": ((80, 300), (55, 250), (30, 160), (12, 76), (4, 29)),
    "magnetic": ((90, 250), (60, 230), (32, 150), (14, 80), (5, 36)),
}
_EXPLANATION = re.compile(rb"(?:^[ \t]*Defines the |//)[^\r\n]*", re.MULTILINE)
"""The lines with which EMDAR's description explains its sample, and JavaScript's comments."""
_TIGHT_COLON = re.compile(rb"\b(level\d|detect|modify|cutoff|floor):(?=\S)")
"""After a bare key, JavaScript needs no space, but YAML does."""


class LevelRule(Settings):
    """One of a band's five detection levels."""

    detect: Intensity = Field(description="The greatest intensity that has this level.")
    modify: Distance = Field(description="x and y are each off by up to 5 times this.")
    cutoff: Distance = Field(description="A longer offset corrupts the detection.")


class Profile(Settings):
    """A band's detection levels. Written inline, what is left out keeps the band's default."""

    floor: Intensity = Field(0.0, description="Nothing shows at or below this intensity.")
    level1: LevelRule = Field(description="The weakest level.")
    level2: LevelRule = Field(description="The second level.")
    level3: LevelRule = Field(description="The third level.")
    level4: LevelRule = Field(description="The fourth level.")
    level5: LevelRule = Field(description="The strongest, which also takes all above its `detect`.")

    @property
    def levels(self) -> list[LevelRule]:
        return [getattr(self, level) for level in _LEVELS]

    @field_validator(*_LEVELS[1:])
    @classmethod
    def _rises(cls, rule: LevelRule, info: ValidationInfo) -> LevelRule:
        before = _LEVELS[_LEVELS.index(str(info.field_name)) - 1]
        if (lower := info.data.get(before)) and rule.detect <= lower.detect:
            raise ValueError(
                f"`detect` must rise from level to level, but {rule.detect:g} is not above "
                f"{before}'s {lower.detect:g}"
            )
        return rule


def read_profile(name: str, context: Context | None) -> Profile:
    """The profile in a JSON or YAML file. Its problems name that file and line."""
    if context is None or context.folder is None:
        raise GemsError("a profile file is read only when a scenario loads; give the levels here")
    path, problems = local_file(name, context.folder), list[Problem]()
    if not path.is_file():
        raise GemsError(f"there is no file {path}; name one, or give level1 to level5 here")
    content = _TIGHT_COLON.sub(rb"\1: ", _EXPLANATION.sub(b"", read_limited(path)))
    data = parse_document(Source(str(path), content), problems)
    try:
        profile = validated(Profile, data, context, ())
    except GemsError as error:
        unplaced = (Problem(p.message, p.location, str(path)) for p in error.problems)
        placed = (locate(problem, data) for problem in error.problems)
        problems += [p if p.file else q for p, q in zip(placed, unplaced, strict=True)]
    if problems:
        raise GemsError(*problems)
    return profile


def _default(band: str) -> Profile:
    rules = zip(_LEVELS, _DETECT, _MODIFY_AND_CUTOFF[band], strict=True)
    return Profile.model_validate(
        {level: {"detect": d, "modify": m, "cutoff": c} for level, d, (m, c) in rules}
    )


def _completed(value: object, info: ValidationInfo) -> object:
    if isinstance(value, str):
        return read_profile(value, info.context)
    if not isinstance(value, Mapping):
        return value
    default = _default(str(info.field_name)).model_dump()
    return default | {
        key: default[key] | dict(given) if key in _LEVELS and isinstance(given, Mapping) else given
        for key, given in value.items()
    }


_Given = Annotated[
    Profile, BeforeValidator(_completed, json_schema_input_type=Profile | str | dict[str, Any])
]


class Profiles(Settings):
    """Each band's level profile: inline, or the name of a JSON or YAML file."""

    ionising: _Given = Field(_default("ionising"), description="Band 1.")
    visible: _Given = Field(_default("visible"), description="Band 2.")
    ir: _Given = Field(_default("ir"), description="Band 3.")
    radio: _Given = Field(_default("radio"), description="Band 4.")
    magnetic: _Given = Field(_default("magnetic"), description="Band 5.")

    @model_validator(mode="before")
    @classmethod
    def _in_any_spelling(cls, data: object) -> object:
        return by_band(data) if isinstance(data, Mapping) else data
