"""What a sensor would make of each emitter, if it were tuned to that one."""

import numpy as np

from gems_des.physics.compiled import Floats, Ints, Record, Records, kernel
from gems_des.physics.field import survival_between
from gems_des.physics.radio import JAMMER, SENSOR, hearing, jamming

PEAK = ("frequency_mhz", "width_mhz", "received", "signal", "threshold", "tier", "continuous")
"""`signal` is the share of `received` that counts towards confirming."""
_RECEIVED = PEAK.index("received")
_TERMS = len(PEAK)


@kernel
def peaks(
    units: Records, sensor: int, constants: Record, elevation_m: Floats, survivals: Floats
) -> Floats:
    """A row of `PEAK` for each unit, all zero for one that is off. NaN `survivals` are walked."""
    rows = np.zeros((len(units), _TERMS))
    if not units[sensor]["active"]:
        return rows
    emitters = [e for e in range(len(units)) if units[e]["type"] != SENSOR and units[e]["active"]]
    jammers = [e for e in emitters if units[e]["type"] == JAMMER]
    for e in emitters:
        if np.isnan(survivals[e]):
            survivals[e] = survival_between(units[sensor], units[e], constants, elevation_m)
    # In numba a record does not keep its array alive, so the copy is indexed anew for each use.
    probe = units[sensor : sensor + 1].copy()
    for e in emitters:
        tuned, emitter = probe[0], units[e]
        tuned["frequency_mhz"] = emitter["frequency_mhz"]
        interference = 0.0
        for j in jammers:
            interference += jamming(units[j], tuned, constants, survivals[j])
        tier, received, needed = hearing(tuned, emitter, constants, survivals[e], interference)
        rows[e, 0], rows[e, 1] = emitter["frequency_mhz"], emitter["width_mhz"]
        rows[e, 2], rows[e, 3], rows[e, 4] = received, received * emitter["share"], needed
        rows[e, 5], rows[e, 6] = tier, emitter["continuous"]
    return rows


@kernel
def peak_changes(
    units: Records,
    sensor: int,
    constants: Record,
    elevation_m: Floats,
    least: float,
    times_s: Floats,
    owners: Ints,
    states: Records,
) -> Floats:
    """Rows of time, emitter and `PEAK`, as `states` replace their `owners` in order of time.

    There is a row whenever a peak is new. One that is not above `least` is all zero.
    """
    survivals = np.full(len(units), np.nan)
    last = np.zeros((len(units), _TERMS))
    found = [0.0][:0]
    for row in range(len(times_s)):
        owner, state = owners[row], states[row]
        was = units[owner]
        if (was["column"], was["row"], was["z_m"]) != (state["column"], state["row"], state["z_m"]):
            survivals[owner] = np.nan
            if owner == sensor:
                survivals[:] = np.nan
        units[owner] = state
        if row + 1 < len(times_s) and times_s[row + 1] == times_s[row]:
            continue
        now = peaks(units, sensor, constants, elevation_m, survivals)
        for e in range(len(units)):
            is_new = False
            for term in range(_TERMS):
                value = now[e, term] if now[e, _RECEIVED] > least else 0.0
                is_new |= value != last[e, term]
                last[e, term] = value
            if is_new:
                found.extend((times_s[row], float(e)))
                found.extend(last[e])
    return np.array(found).reshape((-1, _TERMS + 2))
