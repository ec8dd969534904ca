"""Settings of transceivers, jammers and sensors, and of how they behave."""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from gems_des.physics.compiled import INSTANT_S, Floats
from gems_des.scenario.fields import AnyCase, Flag, Interval, Name, Settings, Time
from gems_des.scenario.ground import Bandwidth, Physics, Position
from gems_des.scenario.quantities import COUNT, FREQUENCY, METRES, NUMBER, SPEED

UnitType = Annotated[Literal["transceiver", "jammer", "sensor"], AnyCase()]
Width = Annotated[Literal["narrow", "medium", "wide"], AnyCase()]
DIAL = NUMBER.within(0, 10)
"""The scale of power and of sensitivity."""
Dial = Annotated[float, DIAL]
Frequency = Annotated[float, FREQUENCY]
MAST = METRES.within(0, 10, "a mast is 0 to 10 m above the ground")
Mast = Annotated[float, MAST]
Speed = Annotated[float, SPEED]


def _rising(range_mhz: tuple[float, float]) -> tuple[float, float]:
    if range_mhz[0] >= range_mhz[1]:
        raise ValueError("write a range as [low, high], with the lower frequency first")
    return range_mhz


FrequencyRange = Annotated[tuple[Frequency, Frequency], AfterValidator(_rising)]


class Waypoint(Settings):
    """A place to go to. A bare position will do."""

    position_km: Position = Field(description="Where it is.")
    pause_s: Time = Field(0.0, description="How long the unit stays there.")
    speed_kmh: Annotated[float, SPEED.within(0.001, 10_000)] | None = Field(
        None, description="The speed on the way there, if not the unit's own."
    )


def as_waypoint(value: object) -> object:
    is_bare = isinstance(value, list | tuple) or (isinstance(value, Mapping) and "lat" in value)
    return {"position": value} if is_bare else value


class Duty(Settings):
    """A jammer that pulses, from the moment that it is switched on."""

    on_s: Interval = Field(description="How long a pulse lasts.")
    off_s: Interval = Field(description="How long it rests between pulses.")


class Sweep(Settings):
    """A jammer that steps through a range of frequencies, over and over."""

    range_mhz: FrequencyRange = Field(description="[low, high].")
    dwell_s: Interval = Field(1.0, description="How long it stays on each step.")
    step_mhz: Annotated[float, FREQUENCY.within(0.01, 3000)] | None = Field(
        None, description="The size of a step; by default the jammer's own width."
    )


class Follow(Settings):
    """A jammer that tunes to each enemy transceiver that its side's sensors confirm."""

    reaction_s: Time = Field(1.0, description="The time from confirmation to retuning.")


def _as_follow(value: object) -> object:
    return {"true": {}, "yes": {}, "false": None, "no": None}.get(str(value).lower(), value)


_ONLY_FOR: dict[str, dict[str, object]] = {
    "transceiver": {"site": None, "queue_limit": None},
    "jammer": {"duty": None, "sweep": None, "follow": None, "resting": False},
    "sensor": {"scan_mhz": None},
}


class Unit(Settings):
    """A transceiver, a jammer or a sensor."""

    type: UnitType = Field(description="What it is.")
    position_km: Position = Field(description="East and north of the south-west corner.")
    side: Name = Field("blue", description="Messages travel within one side.")
    group: Name | None = Field(None, description="A name by which one path sets several units.")
    active: Flag = Field(True, description="Whether it is switched on.")
    power: Dial = Field(5.0, description="Transmit power.")
    mast_m: Mast = Field(5.0, description="The antenna's height above the ground.")
    frequency_mhz: Frequency = Field(1000.0, description="What it is tuned to.")
    bandwidth: Width = Field("narrow", description="How far it spreads its power, or its hearing.")
    sensitivity: Dial = Field(
        5.0, description="Sensors: the higher, the lower the threshold for confirming."
    )
    scan_mhz: FrequencyRange | None = Field(
        None, description="Sensors: step through [low, high] instead of staying on `frequency`."
    )
    site: Name | None = Field(
        None, description="Transceivers of one site hand messages over at once and silently."
    )
    queue_limit: Annotated[int, COUNT.within(1, 10**9)] | None = Field(
        None, description="Transceivers: the most messages held, counting the one on the air."
    )
    emission: Annotated[Literal["transmitting", "continuous"], AnyCase()] = Field(
        "transmitting", description="Transceivers: when sensors can hear it."
    )
    duty: Duty | None = Field(None, description="Jammers: pulse.")
    resting: Flag = Field(False, description="Jammers: silent between pulses. `duty` sets it.")
    sweep: Sweep | None = Field(None, description="Jammers: step through frequencies.")
    follow: Annotated[
        Follow | None, BeforeValidator(_as_follow, json_schema_input_type=Follow | Flag | None)
    ] = Field(None, description="Jammers: hunt the enemy's frequency. `true` takes the defaults.")
    waypoints: tuple[
        Annotated[
            Waypoint, BeforeValidator(as_waypoint, json_schema_input_type=Waypoint | Position)
        ],
        ...,
    ] = Field((), description="Places to go to in turn, from `position`.")
    speed_kmh: Speed = Field(20.0, description="The speed between waypoints; 0 halts the unit.")
    loop: Flag = Field(False, description="After the last waypoint, return and go round again.")

    @model_validator(mode="after")
    def _fits_its_type(self) -> Self:
        for kind, unused in _ONLY_FOR.items():
            for attribute, default in unused.items() if kind != self.type else ():
                if getattr(self, attribute) != default:
                    key = Unit.model_fields[attribute].alias
                    raise ValueError(f"`{key}` is for a {kind}, and this is a {self.type}")
        if self.sweep and self.follow:
            raise ValueError("`sweep` and `follow` both choose the frequency; keep one")
        return self

    @property
    def span_mhz(self) -> tuple[float, float]:
        """The lowest and highest frequency of its scan or sweep, or else its one frequency."""
        stepped = self.sweep.range_mhz if self.sweep else self.scan_mhz
        return stepped or (self.frequency_mhz, self.frequency_mhz)

    def band(self, physics: Physics) -> Bandwidth:
        band: Bandwidth = getattr(physics, self.bandwidth)
        return band

    def scan(self, physics: Physics) -> Scan | None:
        if self.scan_mhz is None:
            return None
        low_mhz, high_mhz = self.scan_mhz
        tunings_mhz = stepped_mhz(low_mhz, high_mhz, self.band(physics).width_mhz)
        pass_s = max(physics.shortest_scan_s, (high_mhz - low_mhz) * physics.scan_per_mhz_s)
        return Scan(tunings_mhz, pass_s / len(tunings_mhz))

    def tuning_mhz(self, physics: Physics, time_s: float) -> float:
        """The frequency at a time. A scan is a fixed function of the run's clock."""
        if scan := self.scan(physics):
            return float(scan.tunings_mhz[scan.steps_by(time_s) % len(scan.tunings_mhz)])
        return self.frequency_mhz


class Scan(NamedTuple):
    """The tunings of one pass, and how long each lasts."""

    tunings_mhz: Floats
    dwell_s: float

    def steps_by(self, time_s: float) -> int:
        return int((time_s + INSTANT_S) / self.dwell_s)


@lru_cache(256)
def stepped_mhz(low_mhz: float, high_mhz: float, step_mhz: float) -> Floats:
    """The tunings from `low` to `high`, both included; the last step may be short."""
    count = math.ceil((high_mhz - low_mhz) / step_mhz - 1e-9) + 1
    return np.minimum(low_mhz + step_mhz * np.arange(count), high_mhz)
