"""What a scanning sensor makes of each emitter in the course of one pass."""

import numpy as np

from gems_des.physics.compiled import Floats, Record, Records, kernel
from gems_des.physics.field import survival_between
from gems_des.physics.radio import JAMMER, SENSOR, hearing, in_band, jamming


@kernel
def scan_terms(
    units: Records, index: int, tunings_mhz: Floats, constants: Record, elevation_m: Floats
) -> Floats:
    """Tier, survival, received, threshold and tuning for each unit, at the best step for it."""
    # In numba a record does not keep its array alive, so the copy is indexed anew for each use.
    probe = units[index : index + 1].copy()
    shares = np.array([survival_between(probe[0], unit, constants, elevation_m) for unit in units])
    jammers = [other for other in range(len(units)) if units[other]["type"] == JAMMER]
    terms = np.full((len(units), 5), np.nan)
    terms[:, 0], terms[:, 1] = 0, shares
    for row in range(len(units)):
        sensor, emitter = probe[0], units[row]
        if emitter["type"] == SENSOR:
            continue
        reach_mhz = max(emitter["width_mhz"], sensor["width_mhz"])
        first = np.searchsorted(tunings_mhz, emitter["frequency_mhz"] - reach_mhz)
        last = np.searchsorted(tunings_mhz, emitter["frequency_mhz"] + reach_mhz)
        # At least one step, so that there is a threshold to show.
        for tuning_mhz in tunings_mhz[max(0, first - 1) : last + 1]:
            sensor["frequency_mhz"], noise = tuning_mhz, 0.0
            for jammer in jammers:
                noise += jamming(units[jammer], sensor, constants, shares[jammer])
            tier, received, needed = hearing(sensor, emitter, constants, shares[row], noise)
            if np.isnan(terms[row, 2]) or (in_band(sensor, emitter) and needed < terms[row, 3]):
                terms[row, 0], terms[row, 2], terms[row, 3] = tier, received, needed
                terms[row, 4] = tuning_mhz
    return terms
