"""Settings of a mission: what a student is told, may do and may not see."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo

from gems_des.physics.radio import UNIT_TYPES
from gems_des.scenario.fields import (
    Flag,
    Name,
    Settings,
    Text,
    VesselName,
    naming,
    one_or_many,
)
from gems_des.scenario.ground import Position
from gems_des.scenario.quantities import COUNT, NUMBER
from gems_des.scenario.units import Dial, Frequency, FrequencyRange, Mast, UnitType, Width

type Span = tuple[float, float]

_Units = Annotated[Name, naming(*UNIT_TYPES, "group")]


def _as_span(value: object) -> object:
    return value if isinstance(value, list | tuple) else (value, value)


def _ordered(span: Span) -> Span:
    if span[0] > span[1]:
        raise ValueError("write a range as [low, high], with the lower value first")
    return span


def _as_area(value: object, info: ValidationInfo) -> object:
    if not isinstance(value, str):
        return value
    if value.strip().lower() != "anywhere":
        raise ValueError("give two opposite corners, as in [[1, 2], [5, 6]], or `anywhere`")
    grid = info.context and info.context.grid
    return (0, 0), (grid.width_km, grid.height_km) if grid else (0, 0)


def _from_south_west(corners: tuple[Span, Span]) -> tuple[Span, Span]:
    (west, east), (south, north) = map(sorted, zip(*corners, strict=True))
    return (west, south), (east, north)


_Dials = Annotated[
    tuple[Dial, Dial],
    BeforeValidator(_as_span, json_schema_input_type=Dial | tuple[Dial, Dial]),
    AfterValidator(_ordered),
]
_Masts = Annotated[
    tuple[Mast, Mast],
    BeforeValidator(_as_span, json_schema_input_type=Mast | tuple[Mast, Mast]),
    AfterValidator(_ordered),
]
_Frequencies = Annotated[
    tuple[Frequency, Frequency],
    BeforeValidator(_as_span, json_schema_input_type=Frequency | tuple[Frequency, Frequency]),
    AfterValidator(_ordered),
]
_Area = Annotated[
    tuple[Position, Position],
    BeforeValidator(_as_area, json_schema_input_type=str | tuple[Position, Position]),
    AfterValidator(_from_south_west),
]


class Limits(Settings):
    """What a student may set on a unit. What is left out is locked; one value fixes it there."""

    position_km: _Area | None = Field(
        None, description="Two opposite corners of the area that it may stand in, or `anywhere`."
    )
    power: _Dials | None = Field(None, description="[least, most].")
    mast_m: _Masts | None = Field(None, description="[lowest, highest].")
    frequency_mhz: _Frequencies | None = Field(None, description="[lowest, highest].")
    bandwidth: Annotated[tuple[Width, ...], one_or_many(Width)] = Field(
        (), description="The choices."
    )
    sensitivity: _Dials | None = Field(None, description="[least, most].")
    scan_mhz: FrequencyRange | None = Field(
        None, description="Sensors: the frequencies within which it may be set to scan."
    )
    active: Flag = Field(False, description="Whether it may be switched on and off.")


class Stock(Limits):
    """Units of one type that a student may add. What is left out stays at a unit's default."""

    position_km: _Area = Field(
        description="Two opposite corners of the area that they may stand in, or `anywhere`."
    )
    most: Annotated[int, COUNT.within(1, 1000)] = Field(1, description="How many.")


class Drill(Settings):
    """An exercise at an EMDAR console, in which the student marks the tracks that are vessels."""

    vessel: VesselName = Field(description="Whose console it is.")
    pass_mark: Annotated[float, NUMBER.within(0, 100)] = Field(
        80.0, description="The score, out of 100, that passes."
    )


class Mission(Settings):
    """A task for a student, who wins by meeting all of `expect` within these limits."""

    briefing: Text = Field(description="What the student is told.")
    side: Name = Field("blue", description="The student's side.")
    change: dict[_Units, Limits] = Field(
        {}, description="The units or groups that the student may change, and how far."
    )
    place: dict[UnitType, Stock] = Field({}, description="What the student may add, by type.")
    hidden: Annotated[tuple[_Units, ...], one_or_many(Name)] = Field(
        (), description="Units or groups of other sides that the student is not shown."
    )
    objectives: dict[str, Text] = Field(
        {}, description="For each metric in `expect`, the sentence that the student reads."
    )
    hints: Annotated[tuple[Text, ...], one_or_many(Text)] = Field(
        (), description="Help that is given on request, the gentlest first."
    )
    solution: dict[str, Any] = Field(
        {}, description="Paths and values that win. The student is never shown them."
    )
    drill: Drill | None = Field(None, description="Makes it an EMDAR drill.")
    next: Text | None = Field(None, description="The scenario that follows it in a course.")
