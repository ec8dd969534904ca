"""Settings of space: vessels, bodies, radiation areas and injected detections."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field

from gems_des.errors import Problem
from gems_des.scenario.fields import AnyCase, Flag, Interval, Name, Settings, VesselName
from gems_des.scenario.quantities import COUNT, DEGREES, NUMBER

Band = Annotated[Literal["ionising", "visible", "ir", "radio", "magnetic"], AnyCase()]
Level = Annotated[int, COUNT.within(1, 5)]
Coordinate = Annotated[float, NUMBER]
Point = tuple[Coordinate, Coordinate, Coordinate]


class Vessel(Settings):
    position: Point
    heading_deg: Annotated[float, DEGREES] = 0.0
    emdar: Flag = False


class Body(Settings):
    position: Point


class Radiation(Settings):
    position: Point


class Injection(Settings):
    vessel: VesselName


class Space(Settings):
    cycle_s: Interval = Field(1.0, description="The time between system cycles.")
    vessels: dict[Name, Vessel] = {}
    bodies: dict[Name, Body] = {}
    radiation: dict[Name, Radiation] = {}
    injections: dict[Name, Injection] = {}

    def problems(self, name: str) -> Iterator[Problem]:
        """What is wrong between `name` and the rest of space. Faulty things are absent."""
        yield from ()
