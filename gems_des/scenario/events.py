"""Settings of the timeline, of triggers and of expectations."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from gems_des.scenario.fields import (
    AnyCase,
    Flag,
    Name,
    Settings,
    Text,
    Time,
    TransceiverName,
    VesselName,
    as_name,
    naming,
    one_or_many,
    refer,
)
from gems_des.scenario.quantities import NUMBER
from gems_des.scenario.space_words import Band, Level
from gems_des.scenario.traffic import Send

LinkState = Annotated[
    Literal[
        "inactive",
        "off_frequency",
        "out_of_range",
        "blocked",
        "weak",
        "bandwidth_penalty",
        "jammed",
        "ok",
        "down",
    ],
    AnyCase(),
]
Outcome = Annotated[Literal["delivered", "expired", "dropped"], AnyCase()]


def _as_send(value: object, info: ValidationInfo) -> Send | str:
    if isinstance(value, Mapping | Send):
        return Send.model_validate(value, context=info.context)
    return refer(as_name(value), ("flow",), info.context) if info.context else as_name(value)


_Sent = Annotated[Send | str, BeforeValidator(_as_send)]


class Actions(Settings):
    """What a timeline entry or a trigger does, in this order."""

    set: dict[str, Any] = Field({}, description="Paths and their new values.")
    send: Annotated[tuple[_Sent, ...], one_or_many(_Sent)] = Field(
        (), description="A message, or a flow's name for one more of its own; or a list."
    )
    note: Text | None = Field(None, description="A sentence for the replay.")

    @model_validator(mode="after")
    def _does_something(self) -> Self:
        if not (self.set or self.send or self.note):
            raise ValueError("this does nothing; give it a `set`, a `send` or a `note`")
        return self


class Entry(Actions):
    """Something that happens at a set time."""

    at_s: Time = Field(description="When.")


_SUBJECT_OF = {
    "state": "link",
    "emitter": "sensor",
    "tier": "sensor",
    "outcome": "flow",
    "target": "observer",
    "band": "observer",
    "level": "observer",
}


class Condition(Settings):
    """What a trigger waits for: one of `link`, `sensor`, `flow` and `observer`."""

    link: tuple[TransceiverName, TransceiverName] | None = Field(
        None, description="[sender, receiver]."
    )
    state: Annotated[tuple[LinkState, ...], one_or_many(LinkState)] = Field(
        (), description="The link's state, or a list. `down`, the default, is any but `ok`."
    )
    sensor: Annotated[Name, naming("sensor")] | None = Field(
        None, description="A sensor that hears something."
    )
    emitter: Annotated[Name, naming("transceiver", "jammer")] | None = Field(
        None, description="Whom it hears; by default anyone of another side."
    )
    tier: Annotated[Literal["faint", "confirmed"], AnyCase()] | None = Field(
        None, description="At least how well; `confirmed` by default."
    )
    flow: Annotated[Name, naming("flow")] | None = Field(
        None, description="A flow, one of whose messages ends."
    )
    outcome: Annotated[tuple[Outcome, ...], one_or_many(Outcome)] = Field(
        (), description="How it ends, or a list; `delivered` by default."
    )
    observer: VesselName | None = Field(None, description="A vessel whose EMDAR shows a contact.")
    target: VesselName | None = Field(None, description="The vessel shown; by default any.")
    band: Band | None = Field(None, description="The band that shows it; by default any.")
    level: Level | None = Field(None, description="The least level of the blip; 1 by default.")
    for_s: Time = Field(0.0, description="How long the condition must hold without a break.")

    @model_validator(mode="after")
    def _has_one_subject(self) -> Self:
        if sum(getattr(self, subject) is not None for subject in set(_SUBJECT_OF.values())) != 1:
            raise ValueError("give exactly one of `link`, `sensor`, `flow` and `observer`")
        for detail, subject in _SUBJECT_OF.items():
            if getattr(self, detail) and getattr(self, subject) is None:
                raise ValueError(f"`{detail}` goes with `{subject}`")
        if self.flow and self.for_s:
            raise ValueError("a message's outcome does not last; use `after` instead of `for`")
        if self.link and self.link[0] == self.link[1]:
            raise ValueError("a link joins two different transceivers")
        return self


class Trigger(Actions):
    """Something that happens when a condition comes to hold."""

    when: Condition = Field(description="The condition.")
    after_s: Time = Field(0.0, description="The delay from the condition to the actions.")
    repeat: Flag = Field(False, description="Fire each time that it comes to hold, not just once.")


class Bounds(Settings):
    """The range in which a metric must lie, ends included. A bare value must be met exactly."""

    min: float | None = Field(None, description="The least value.")
    max: float | None = Field(None, description="The greatest value.")

    @field_validator("min", "max", mode="before", json_schema_input_type=float | str | None)
    @classmethod
    def _is_finite(cls, value: object) -> float | None:
        return None if value is None else NUMBER.parse(value)

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("give a `min`, a `max` or both")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("`min` is above `max`, so nothing can meet this")
        return self

    def met_by(self, metric: str, value: float | None) -> bool:
        if value is None:
            return self.max is None and metric.rpartition(".")[2].startswith("first_")
        rounding = 1e-9
        return (self.min is None or value >= self.min - rounding) and (
            self.max is None or value <= self.max + rounding
        )
