"""Units as the records that the kernels read."""

from collections.abc import Iterable

import numpy as np

from gems_des.physics.compiled import Ints, Records
from gems_des.physics.radio import UNIT
from gems_des.radio.field import unit_row
from gems_des.scenario.model import Scenario


def unit_records(scenario: Scenario, names: Iterable[str], time_s: float = 0.0) -> Records:
    """The named units, in that order. `time_s` tunes those that scan."""
    return np.array([unit_row(scenario.units[name], scenario, time_s) for name in names], UNIT)


def paired(firsts: Records, seconds: Records) -> tuple[Records, Ints]:
    """Both in one array, and the indices of each pair. A lone unit pairs with all the others."""
    units = np.concatenate(np.broadcast_arrays(firsts, seconds), dtype=UNIT)
    count = len(units) // 2
    return units, np.column_stack([np.arange(count), np.arange(count, 2 * count)])
