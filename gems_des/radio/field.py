"""The state of every link and sensor, kept in arrays."""

from collections.abc import Iterable
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from gems_des.physics import field as kernels
from gems_des.physics.compiled import Flags, Floats, Ints, Record
from gems_des.physics.radio import CONSTANTS, SENSOR, UNIT, UNIT_TYPES
from gems_des.physics.scanning import scan_terms
from gems_des.scenario.model import Scenario
from gems_des.scenario.units import Unit


class News(NamedTuple):
    """What an update found."""

    senders: Ints
    receivers: Ints
    """With `senders`, the links that have a new state."""
    changed: Flags
    retuned: Flags
    """The emitters whose frequency or width is new."""
    tiers_moved: bool


def constants_of(scenario: Scenario) -> Record:
    physics, grid = scenario.physics, scenario.grid
    values = [getattr(physics if hasattr(physics, n) else grid, n) for n in CONSTANTS.names or ()]
    record: Record = np.array([tuple(values)], CONSTANTS)[0]
    return record


def unit_row(
    unit: Unit, scenario: Scenario, time_s: float = 0.0, side: int = 0
) -> tuple[float, ...]:
    """A unit as a row of `UNIT`."""
    grid, band = scenario.grid, unit.band(scenario.physics)
    column, row = grid.cell_of(*unit.position_km)
    return (
        *unit.position_km,
        grid.elevation_m[row, column] + unit.mast_m,
        unit.power,
        unit.tuning_mhz(scenario.physics, time_s),
        *(band.width_mhz, band.share, band.extra, unit.sensitivity),
        *(column, row, UNIT_TYPES.index(unit.type), side),
        unit.active and not unit.resting,
        unit.type == "jammer" or unit.emission == "continuous",
    )


class Field:
    """Units are numbered in order of name, so that their order in the file cannot matter."""

    def __init__(self, scenario: Scenario) -> None:
        """Nothing is computed until the first `update`."""
        self.names = sorted(scenario.units)
        self.index = {name: index for index, name in enumerate(self.names)}
        units = [scenario.units[name] for name in self.names]
        count = len(units)
        self._sides = {side: code for code, side in enumerate(sorted({u.side for u in units}))}
        self.sensors: Ints = np.flatnonzero([unit.type == "sensor" for unit in units])
        self.units = np.zeros(count, UNIT)
        self.constants = constants_of(scenario)
        self.elevation_m = scenario.grid.elevation_m
        self.interference = np.zeros(count)
        self.states = np.zeros((count, count), np.int8)
        """By `[sender, receiver]`. Pairs that are not a link count as inactive."""
        self.tiers = np.zeros((len(self.sensors), count), np.int8)
        """By `[place in sensors, emitter]`, as if the emitter were on the air."""
        self.scans: dict[int, Floats] = {}
        """The tunings of each sensor that scans."""
        self._walks = np.zeros((count, count))
        self._noticed = np.zeros((count, count), np.bool_)
        self._is_fresh = True

    @classmethod
    def of(cls, scenario: Scenario, time_s: float = 0.0) -> Field:
        """Everything, computed afresh. `time_s` only tunes the sensors that scan."""
        field = cls(scenario)
        field.update(scenario, field.names, time_s)
        return field

    def update(self, scenario: Scenario, names: Iterable[str], time_s: float) -> News:
        """Take the named units' new settings, and recompute only what they touch."""
        units = self.units
        changed, retuned = np.zeros((2, len(units)), np.bool_)
        for name in names:
            index, unit = self.index[name], scenario.units[name]
            before = units[index].item()
            units[index] = after = unit_row(unit, scenario, time_s, self._sides[unit.side])
            changed[index] = True
            self.scans.pop(index, None)
            if unit.scan_mhz and (scan := unit.scan(scenario.physics)):
                self.scans[index] = scan.tunings_mhz
            retuned[index] = after[_TYPE] != SENSOR and _band(before) != _band(after)
            if _antenna(before) != _antenna(after) and not self._is_fresh:
                self._walks[index, index:] = self._walks[:index, index] = 0
        self._is_fresh = False
        ground = self.constants, self.elevation_m, self._walks, self.interference
        disturbed = kernels.update_interference(units, changed, *ground)
        links = kernels.update_links(units, changed, disturbed, *ground, self.states, self._noticed)
        tiers_moved = len(self.sensors) > 0 and kernels.update_tiers(
            units, self.sensors, changed, disturbed, *ground, self.tiers
        )
        return News(*np.divmod(links, len(units)), changed, retuned, tiers_moved)

    def over_a_pass(self, sensor: int) -> Floats:
        """What a scanning sensor makes of each unit, as `scan_terms` gives it."""
        return scan_terms(self.units, sensor, self.scans[sensor], self.constants, self.elevation_m)


_place = (UNIT.names or ()).index
_TYPE = _place("type")
_band = itemgetter(_place("frequency_mhz"), _place("width_mhz"))
_antenna = itemgetter(_place("column"), _place("row"), _place("z_m"))
