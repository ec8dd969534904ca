"""Every link, interference and detection tier, brought up to date for the units that changed."""

import numpy as np

from gems_des.physics.compiled import Codes, Flags, Floats, Ints, Record, Records, kernel
from gems_des.physics.radio import (
    BLOCKED,
    JAMMED,
    JAMMER,
    NONE,
    SENSOR,
    TRANSCEIVER,
    hearing,
    jamming,
    link,
    overlap,
)
from gems_des.physics.sight import survival


@kernel
def survival_between(a: Record, b: Record, constants: Record, elevation_m: Floats) -> float:
    cell_m, peak_m = constants["cell_m"], constants["peak_m"]
    return survival(
        elevation_m,
        cell_m,
        peak_m,
        a["column"],
        a["row"],
        a["z_m"],
        b["column"],
        b["row"],
        b["z_m"],
    )


@kernel
def walked(
    units: Records, a: int, b: int, constants: Record, elevation_m: Floats, walks: Floats
) -> float:
    """The survival between two units. `walks` remembers it: 0 if unknown, -1 if blocked."""
    a, b = min(a, b), max(a, b)
    if walks[a, b] == 0:
        walks[a, b] = survival_between(units[a], units[b], constants, elevation_m) or -1.0
    return max(0.0, float(walks[a, b]))


@kernel
def update_interference(
    units: Records,
    changed: Flags,
    constants: Record,
    elevation_m: Floats,
    walks: Floats,
    interference: Floats,
) -> Flags:
    """Returns the units whose interference is now different."""
    jammers = [index for index in range(len(units)) if units[index]["type"] == JAMMER]
    any_jammer_changed = False
    for jammer in jammers:
        any_jammer_changed |= changed[jammer]
    differs = changed.copy()
    for index in range(len(units)):
        if units[index]["type"] != JAMMER and (any_jammer_changed or changed[index]):
            # Summed afresh, so that rounding cannot depend on the history.
            total = 0.0
            for jammer in jammers:
                if jamming(units[jammer], units[index], constants, 1.0) > 0:
                    share = walked(units, jammer, index, constants, elevation_m, walks)
                    total += jamming(units[jammer], units[index], constants, share)
            differs[index] |= total != interference[index]
            interference[index] = total
    return differs


@kernel
def update_links(
    units: Records,
    changed: Flags,
    disturbed: Flags,
    constants: Record,
    elevation_m: Floats,
    walks: Floats,
    interference: Floats,
    states: Codes,
    noticed: Flags,
) -> Ints:
    """Returns the links whose state is news, each as `sender * len(units) + receiver`.

    A link is not news until it has once been in range.
    """
    radios = [index for index in range(len(units)) if units[index]["type"] == TRANSCEIVER]
    disturbed_radios = [index for index in radios if disturbed[index]]
    news = [0][:0]
    for s in radios:
        for r in radios if changed[s] else disturbed_radios:
            if s == r or units[s]["side"] != units[r]["side"]:
                continue
            if not (changed[s] or changed[r]) and states[s, r] < JAMMED:
                continue
            state = link(units[s], units[r], constants, 1.0, interference[r])[0]
            if state >= BLOCKED:
                share = walked(units, s, r, constants, elevation_m, walks)
                state = link(units[s], units[r], constants, share, interference[r])[0]
            if state != states[s, r]:
                states[s, r] = state
                if state >= BLOCKED or noticed[s, r]:
                    noticed[s, r] = True
                    news.append(s * len(units) + r)
    return np.array(news)


@kernel
def update_tiers(
    units: Records,
    sensors: Ints,
    changed: Flags,
    disturbed: Flags,
    constants: Record,
    elevation_m: Floats,
    walks: Floats,
    interference: Floats,
    tiers: Codes,
) -> bool:
    """`tiers[sensor's place in sensors, emitter]`, as if on the air. Returns whether any moved."""
    moved = False
    for place in range(len(sensors)):
        s = sensors[place]
        for e in range(len(units)):
            if (disturbed[s] or changed[e]) and units[e]["type"] != SENSOR:
                tier = hearing(units[s], units[e], constants, 1.0, interference[s])[0]
                if tier != NONE:
                    share = walked(units, s, e, constants, elevation_m, walks)
                    tier = hearing(units[s], units[e], constants, share, interference[s])[0]
                moved |= tier != tiers[place, e]
                tiers[place, e] = tier
    return moved


@kernel
def steps_until_news(units: Records, tunings_mhz: Floats, width_mhz: float, step: int) -> int:
    """How many steps on a scan is first in band with other emitters than now; 0 if never."""
    now_mhz = tunings_mhz[step]
    for ahead in range(1, len(tunings_mhz)):
        then_mhz = tunings_mhz[(step + ahead) % len(tunings_mhz)]
        for unit in units:
            sent_mhz, spread_mhz = unit["frequency_mhz"], unit["width_mhz"]
            was = overlap(now_mhz, width_mhz, sent_mhz, spread_mhz)
            if unit["type"] != SENSOR and was != overlap(then_mhz, width_mhz, sent_mhz, spread_mhz):
                return ahead
    return 0


@kernel
def link_terms(
    units: Records, pairs: Ints, constants: Record, elevation_m: Floats, interference: Floats
) -> Floats:
    """For each (sender, receiver): state, survival, received and signal. NaN if not computed."""
    terms = np.empty((len(pairs), 4))
    for row in range(len(pairs)):
        sender, receiver = units[pairs[row, 0]], units[pairs[row, 1]]
        share = np.nan
        if link(sender, receiver, constants, 1.0, 0.0)[0] >= BLOCKED:
            share = survival_between(sender, receiver, constants, elevation_m)
        state, received, signal = link(
            sender, receiver, constants, share, interference[pairs[row, 1]]
        )
        terms[row, 0], terms[row, 1], terms[row, 2], terms[row, 3] = state, share, received, signal
    return terms


@kernel
def hearing_terms(
    units: Records, pairs: Ints, constants: Record, elevation_m: Floats, interference: Floats
) -> Floats:
    """For each (sensor, emitter): tier, survival, received and threshold."""
    terms = np.empty((len(pairs), 4))
    for row in range(len(pairs)):
        sensor, emitter = units[pairs[row, 0]], units[pairs[row, 1]]
        share = survival_between(sensor, emitter, constants, elevation_m)
        tier, received, needed = hearing(
            sensor, emitter, constants, share, interference[pairs[row, 0]]
        )
        terms[row, 0], terms[row, 1], terms[row, 2], terms[row, 3] = tier, share, received, needed
    return terms


@kernel
def jamming_parts(units: Records, constants: Record, elevation_m: Floats) -> Floats:
    """What each unit after the first, all jammers, adds to the interference at the first."""
    parts = np.empty(len(units) - 1)
    for index in range(1, len(units)):
        share = survival_between(units[index], units[0], constants, elevation_m)
        parts[index - 1] = jamming(units[index], units[0], constants, share)
    return parts
