"""The radio formulas, for one pair of units at a time."""

import math

import numpy as np

from gems_des.physics.compiled import Record, kernel

UNIT_TYPES = ("transceiver", "jammer", "sensor")
TRANSCEIVER, JAMMER, SENSOR = range(3)

LINK_STATES = (
    *("inactive", "off_frequency", "out_of_range", "blocked"),
    *("weak", "bandwidth_penalty", "jammed", "ok"),
)
INACTIVE, OFF_FREQUENCY, OUT_OF_RANGE, BLOCKED, WEAK, BANDWIDTH_PENALTY, JAMMED, OK = range(8)

TIERS = ("none", "faint", "confirmed")
NONE, FAINT, CONFIRMED = range(3)

UNIT = np.dtype(
    [(name, "f8") for name in ("x_km", "y_km", "z_m", "power", "frequency_mhz")]
    + [(name, "f8") for name in ("width_mhz", "share", "extra", "sensitivity")]
    + [(name, "i8") for name in ("column", "row", "type", "side")]
    + [("active", "?"), ("continuous", "?")],
    align=True,
)
"""A unit as the kernels see it. `z_m` is the antenna's height above sea level."""

CONSTANTS = np.dtype(
    [(name, "f8") for name in ("noise_floor", "link_gain", "jammer_gain", "sensor_gain")]
    + [(name, "f8") for name in ("deaf_threshold", "datum_m", "cell_m", "peak_m")]
)

_TYPED_MHZ = 1e-9  # 1000.6 - 1000.1 is half a megahertz as typed, though not in floating point.


def hop_time_s(frequency_mhz: float, curve: str) -> float:
    return 300 / frequency_mhz if curve == "inverse" else (3030 - frequency_mhz) / 300


@kernel
def distance_km(a: Record, b: Record) -> float:
    return math.sqrt((a["x_km"] - b["x_km"]) ** 2 + (a["y_km"] - b["y_km"]) ** 2)


@kernel
def height_factor(a: Record, b: Record, constants: Record) -> float:
    factor: float = 1 + (a["z_m"] + b["z_m"] - 2 * constants["datum_m"]) / 1000
    return factor


@kernel
def frequency_factor(sender: Record) -> float:
    factor: float = 1000 / sender["frequency_mhz"]
    return factor


@kernel
def distance_loss(a: Record, b: Record) -> float:
    return (distance_km(a, b) + 1) ** 2


@kernel
def clear_power(sender: Record, receiver: Record, constants: Record) -> float:
    """The received power with no terrain in the way, before any gain."""
    sent: float = sender["power"] * height_factor(sender, receiver, constants)
    return sent * frequency_factor(sender) / distance_loss(sender, receiver)


@kernel
def overlap(a_mhz: float, a_width_mhz: float, b_mhz: float, b_width_mhz: float) -> bool:
    return abs(a_mhz - b_mhz) <= max(a_width_mhz, b_width_mhz) / 2 + _TYPED_MHZ


@kernel
def in_band(a: Record, b: Record) -> bool:
    return overlap(a["frequency_mhz"], a["width_mhz"], b["frequency_mhz"], b["width_mhz"])


@kernel
def jamming(jammer: Record, receiver: Record, constants: Record, survival: float) -> float:
    """One jammer's part of the interference at a receiver."""
    if not (jammer["active"] and in_band(jammer, receiver)):
        return 0.0
    power: float = constants["jammer_gain"] * clear_power(jammer, receiver, constants)
    return power * survival * jammer["share"] if power > constants["noise_floor"] else 0.0


@kernel
def link(
    sender: Record, receiver: Record, constants: Record, survival: float, interference: float
) -> tuple[int, float, float]:
    """A link's state, received power and signal. States before BLOCKED need no `survival`."""
    if not (sender["active"] and receiver["active"]):
        return INACTIVE, math.nan, math.nan
    if not in_band(sender, receiver):
        return OFF_FREQUENCY, math.nan, math.nan
    floor, share = constants["noise_floor"], min(sender["share"], receiver["share"])
    clear = constants["link_gain"] * clear_power(sender, receiver, constants)
    if clear <= floor:
        return OUT_OF_RANGE, clear, clear * share
    received = clear * survival
    signal = received * share
    if survival == 0:
        state = BLOCKED
    elif received <= floor:
        state = WEAK
    elif signal <= floor:
        state = BANDWIDTH_PENALTY
    else:
        state = JAMMED if signal <= floor + interference else OK
    return state, received, signal


@kernel
def threshold(sensor: Record, constants: Record) -> float:
    """What a sensor must receive to confirm an emitter, where there is no interference."""
    deaf, floor = constants["deaf_threshold"], constants["noise_floor"]
    level: float = deaf + (floor - deaf) * sensor["sensitivity"] / 10 + sensor["extra"]
    return level


@kernel
def hearing(
    sensor: Record, emitter: Record, constants: Record, survival: float, interference: float
) -> tuple[int, float, float]:
    """The tier, received power and threshold of a sensor while an emitter is on the air."""
    needed = threshold(sensor, constants) + (interference if emitter["type"] != JAMMER else 0.0)
    if not (sensor["active"] and in_band(sensor, emitter)):
        return NONE, math.nan, needed
    received = constants["sensor_gain"] * clear_power(emitter, sensor, constants) * survival
    if received * emitter["share"] > needed:
        return CONFIRMED, received, needed
    return (FAINT if received > constants["noise_floor"] else NONE), received, needed
