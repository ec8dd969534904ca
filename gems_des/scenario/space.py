"""Settings of space: vessels, bodies, radiation areas and injected detections."""

import math
from collections.abc import Iterator
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from gems_des.errors import GemsError, Location, Problem, suggest
from gems_des.physics.emdar import range_of
from gems_des.scenario.fields import Flag, Interval, Name, Settings, Time, VesselName
from gems_des.scenario.quantities import DEGREES, Quantity
from gems_des.scenario.space_levels import Profiles
from gems_des.scenario.space_systems import System
from gems_des.scenario.space_words import (
    GRID_SPEED,
    GRIDS,
    Array,
    Band,
    Intensity,
    Level,
    Point,
    Radius,
)
from gems_des.scenario.validation import keys_of

HELM_ORDERS = ("position", "heading", "climb", "speed", "waypoints")
"""A vessel moves on from these settings, so setting one to the same value is still a change."""

SHORTEST_LAP_S = 1.0


class SpaceWaypoint(Settings):
    """A place for a vessel to go to. A bare position will do."""

    position: Point = Field(description="[x, y, z].")
    pause_s: Time = Field(0.0, description="How long the vessel stays there.")
    speed: Annotated[float, GRID_SPEED.within(1e-6, 1e6)] | None = Field(
        None, description="The speed on the way there, if not the vessel's own."
    )


def _as_waypoint(value: object) -> object:
    return {"position": value} if isinstance(value, list | tuple) else value


_Waypoint = Annotated[
    SpaceWaypoint, BeforeValidator(_as_waypoint, json_schema_input_type=SpaceWaypoint | Point)
]


class Vessel(Settings):
    """A ship, which emits, observes or both."""

    position: Point = Field(description="[x, y, z] at the start. A grid is 300 km.")
    heading_deg: Annotated[float, DEGREES] = Field(0.0, description="Clockwise from +y.")
    climb_deg: Annotated[float, DEGREES.within(-90, 90)] = Field(
        0.0, description="The angle of a held course above the level."
    )
    speed: Annotated[float, GRID_SPEED] | None = Field(
        None, description="Along its heading, or to its waypoints. Without one it stays put."
    )
    waypoints: tuple[_Waypoint, ...] = Field(
        (), description="Places to go to in turn, bow first. It stops at the last."
    )
    loop: Flag = Field(False, description="After the last waypoint, go on to the first.")
    emdar: Flag = Field(False, description="Whether it has EMDAR, switched on.")
    systems: dict[Name, System] = Field({}, description="What emits aboard, by name.")

    @model_validator(mode="after")
    def _can_follow_waypoints(self) -> Self:
        if self.speed is None and not all(waypoint.speed for waypoint in self.waypoints):
            raise ValueError("to follow waypoints, it needs a `speed` in grids a second")
        if self.circles and self.lap_s < SHORTEST_LAP_S:
            raise ValueError(
                f"a loop must take at least {SHORTEST_LAP_S:g} s; spread the waypoints out, "
                "slow down or add a `pause`"
            )
        return self

    @property
    def circles(self) -> bool:
        return self.loop and bool(self.waypoints) and self.speed != 0

    @property
    def lap_s(self) -> float:
        stops = self.waypoints
        return sum(
            stop.pause_s + math.dist(stops[i - 1].position, stop.position) / self.speed_to(stop)
            for i, stop in enumerate(stops)
        )

    def speed_to(self, waypoint: SpaceWaypoint) -> float:
        """A vessel's speed of 0 stops it, whatever the waypoint says."""
        return 0.0 if self.speed == 0 else waypoint.speed or self.speed or 0.0

    def check_system_change(self, fields: Location) -> None:
        """Raises GemsError unless these fields under `systems` can change in mid-run."""
        path = ".".join(map(str, fields))
        if fields and not any(f"{path}.".startswith(f"{name}.") for name in self.systems):
            word = str(fields[0])
            hint = suggest(word, [*self.systems, *keys_of(Vessel)])
            raise GemsError(f"the vessel has no system or field '{word}'; {hint}")
        if fields[1:] and fields[-1] == "profile":
            raise GemsError("to change the profile in mid-run, set the whole system")


class Body(Settings):
    """A star, planet or moon, which masks what is behind it."""

    position: Point = Field(description="Its centre.")
    radius: Radius = Field(description="Its size.")


class Radiation(Settings):
    """A sphere in which background radiation weakens the detections of one band."""

    position: Point = Field(description="Its centre.")
    band: Band = Field(description="The band that it affects.")
    intensity: Intensity = Field(description="The background within 500 grids of the centre.")
    edge: Annotated[float, Quantity(low=1e-9, high=1e9, rule="it must be above zero")] = Field(
        1.0, description="The sphere ends where the background falls to this."
    )
    radius: Radius | None = Field(None, description="The sphere's size, in place of `edge`.")

    @property
    def reach(self) -> float:
        """The sphere's radius, given or not. It is 0 if `intensity` is below `edge`."""
        return self.radius or range_of(self.intensity, self.edge)


class Injection(Settings):
    """A false detection that Mission Operations puts on a vessel's display."""

    vessel: VesselName = Field(description="Whose EMDAR shows it.")
    array: Array = Field(description="The array that shows it.")
    range: Annotated[float, GRIDS.within(0, 5000)] = Field(
        description="Its range, give or take 100 in each cycle."
    )
    band: Band = Field(description="Its band.")
    level: Level = Field(description="Its level, give or take 1 in each cycle.")
    active: Flag = Field(True, description="Whether it shows.")


class Space(Settings):
    """Vessels and what surrounds them."""

    cycle_s: Interval = Field(1.0, description="The time between system cycles.")
    cosmic: Flag = Field(True, description="Whether cosmic radiation puts up false detections.")
    profiles: Profiles = Field(Profiles(), description="Each band's detection levels.")
    vessels: dict[Name, Vessel] = Field({}, description="Ships, by name.")
    bodies: dict[Name, Body] = Field({}, description="Stars, planets and moons, by name.")
    radiation: dict[Name, Radiation] = Field({}, description="Radiation areas, by name.")
    injections: dict[Name, Injection] = Field(
        {}, description="Mission Operations' detections, by name."
    )

    @property
    def events_per_s(self) -> float:
        """Against a run's limit, a cycle counts once for every 20 rows that it may record."""
        vessels = self.vessels.values()
        rows = sum(vessel.emdar for vessel in vessels) * (5 * len(vessels) + 30)
        turns = sum(len(vessel.waypoints) / vessel.lap_s for vessel in vessels if vessel.circles)
        return max(1, rows / 20) / self.cycle_s + turns

    def problems(self, name: str) -> Iterator[Problem]:
        """What is wrong between `name` and the rest of space. Faulty things are absent."""
        if vessel := self.vessels.get(name):
            at = "space", "vessels", name
            yield from self._collisions(name, vessel.position, (*at, "position"))
            for index, waypoint in enumerate(vessel.waypoints):
                yield from self._collisions(name, waypoint.position, (*at, "waypoints", index))
        elif injection := self.injections.get(name):
            host = self.vessels.get(injection.vessel)
            if host and injection.active and not host.emdar:
                yield Problem(no_emdar(injection.vessel), ("space", "injections", name, "vessel"))

    def _collisions(self, vessel: str, position: Point, at: Location) -> Iterator[Problem]:
        for name, body in self.bodies.items():
            if (distance := math.dist(position, body.position)) < body.radius:
                yield Problem(
                    f"this puts '{vessel}' inside '{name}', {distance:g} grids from its centre; "
                    f"keep it at least the radius of {body.radius:g} away",
                    at,
                )


def no_emdar(vessel: str) -> str:
    return f"'{vessel}' has no EMDAR; give it `emdar: true`, or name a vessel that has one"
