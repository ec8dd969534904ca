"""Turns transmissions and detection tiers into the spells in which a sensor heard an emitter."""

import numpy as np

from gems_des.physics.compiled import INSTANT_S, Codes, Flags, Ints, Records, kernel

AIRING = np.dtype([("emitter", "i8"), ("start_s", "f8"), ("end_s", "f8")])
SPELL = np.dtype(
    [("sensor", "i4"), ("emitter", "i4"), ("start_s", "f8"), ("end_s", "f8"), ("tier", "i1")]
)


@kernel
def hear(
    airings: Records, sensors: Ints, tiers: Codes, audible: Flags, latest: Records, ended: Records
) -> int:
    """Carry each pair's `latest` spell through `airings`, which are in order of time.

    Spells that end go into `ended`; returns how many. An airing that is not `audible`, or has
    already ended, silences its emitter.
    """
    count = 0
    for airing in airings:
        emitter, start_s, end_s = airing["emitter"], airing["start_s"], airing["end_s"]
        is_on = audible[emitter] and end_s >= start_s - INSTANT_S
        for place in range(len(sensors)):
            spell = latest[emitter, place]
            tier = tiers[place, emitter] if is_on else 0
            if tier != spell["tier"] or spell["end_s"] < start_s - INSTANT_S:
                spell["end_s"] = min(spell["end_s"], start_s)
                if spell["tier"] and spell["end_s"] > spell["start_s"] + INSTANT_S:
                    ended[count] = spell
                    count += 1
                spell["sensor"], spell["emitter"] = sensors[place], emitter
                spell["start_s"], spell["tier"] = start_s, tier
            spell["end_s"] = end_s
    return count
