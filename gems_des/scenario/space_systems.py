"""A vessel's systems, and what they emit."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Annotated, Any, Literal, Self, get_args

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from gems_des.scenario.fields import AnyCase, Settings, listed
from gems_des.scenario.space_words import Band, Percent, Plane, by_band

type Curve = tuple[tuple[float, float], ...]

_ALL_ROUND = dict.fromkeys(get_args(get_args(Plane)[0]), 100.0)
READY_PROFILES: dict[str, dict[str, Any]] = {
    "engines": {
        "emits": {"ionising": 15, "visible": 30, "ir": 100, "magnetic": 60},
        "planes": dict.fromkeys(_ALL_ROUND, 40) | {"aft": 100, "forward": 15},
        "curve": ((0, 0), (50, 25), (80, 60), (100, 100)),
    },
    "generation": {"emits": {"ionising": 30, "ir": 15, "magnetic": 25}},
    "communications": {"emits": {"radio": 70}},
    "active_sensors": {
        "emits": {"radio": 100, "magnetic": 10},
        "planes": dict.fromkeys(_ALL_ROUND, 50) | {"forward": 100, "aft": 20},
    },
}
_READY_WORDS = AnyCase(comms="communications", sensors="active_sensors")
_Ready = Annotated[
    Literal["engines", "generation", "communications", "active_sensors"], _READY_WORDS
]


def _as_shares(value: object) -> object:
    if isinstance(value, Mapping):
        return value
    planes: Any = listed(value)
    return {str(plane): 100 for plane in planes}


def _rising(curve: Curve) -> Curve:
    if any(low[0] >= high[0] for low, high in pairwise(curve)):
        raise ValueError("a curve is [output, percent] points, with the outputs rising")
    return curve


class System(Settings):
    """Something aboard that emits, such as the engines."""

    profile: _Ready | None = Field(
        None,
        exclude=True,
        description="A ready profile, which supplies `emits`, `planes` and `curve`.",
    )
    output: Percent = Field(100.0, description="How hard it is working.")
    emits: dict[Band, Percent] = Field({}, description="Each band's emission at full output.")
    planes: Annotated[
        dict[Plane, Percent],
        BeforeValidator(
            _as_shares, json_schema_input_type=Plane | list[Plane] | dict[Plane, Percent]
        ),
    ] = Field(_ALL_ROUND, description="The planes that it emits on, or each one's percentage.")
    curve: Annotated[tuple[tuple[Percent, Percent], ...], AfterValidator(_rising)] = Field(
        (), description="[output, percent of `emits`] points. Without one, the two are equal."
    )

    @model_validator(mode="before")
    @classmethod
    def _spelled_out(cls, data: object) -> object:
        """A ready profile becomes plain values, so that a replay does not depend on it."""
        if not isinstance(data, Mapping):
            return data
        given = {"planes": _ALL_ROUND} | dict(data)
        if isinstance(emits := data.get("emits", {}), Mapping):
            given["emits"] = by_band(emits)
        try:
            ready = READY_PROFILES[_READY_WORDS.parse(data.get("profile"))]
        except ValueError:
            return given  # The field reports a wrong name, at its own line.
        del given["profile"]
        if isinstance(emits, Mapping):
            given["emits"] = ready["emits"] | given["emits"]
        return given | {key: value for key, value in ready.items() if key not in {*data, "emits"}}

    @model_validator(mode="after")
    def _emits_something(self) -> Self:
        if not self.emits:
            raise ValueError(f"a system needs `emits`, or a `profile`: {', '.join(READY_PROFILES)}")
        return self

    @property
    def percent(self) -> float:
        """How much of `emits` it gives at its present output."""
        if not self.curve:
            return self.output
        points = self.curve if self.curve[0][0] == 0 else ((0.0, 0.0), *self.curve)
        outputs, percents = zip(*points, strict=True)
        return float(np.interp(self.output, outputs, percents))
