"""Warnings about where units stand and what they are tuned to."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from gems_des.errors import Location, Problem
from gems_des.physics.radio import overlap
from gems_des.scenario.changes import scripted
from gems_des.scenario.model import Scenario
from gems_des.scenario.units import Unit

_WIDEST_SITE_KM = 2.0


class _Band(NamedTuple):
    """The frequencies that a unit is tuned to, by turns if it sweeps or scans."""

    low_mhz: float
    high_mhz: float
    width_mhz: float

    def gap_mhz(self, other: _Band) -> float:
        return max(0.0, self.low_mhz - other.high_mhz, other.low_mhz - self.high_mhz)

    def meets(self, other: _Band) -> bool:
        return overlap(0.0, self.width_mhz, self.gap_mhz(other), other.width_mhz)

    def __str__(self) -> str:
        upper = f" to {self.high_mhz:g}" if self.high_mhz > self.low_mhz else ""
        return f"{self.low_mhz:g}{upper} MHz"


def scattered_sites(scenario: Scenario) -> Iterator[Problem]:
    """A site hands messages over at once, however far apart its transceivers are."""
    firsts: dict[tuple[str, str], str] = {}
    for name, unit in scenario.units.items():
        if not unit.site:
            continue
        first = firsts.setdefault((unit.side, unit.site), name)
        apart_km = math.dist(unit.position_km, scenario.units[first].position_km)
        if apart_km > _WIDEST_SITE_KM:
            yield Problem(
                f"it shares this site with '{first}', {apart_km:.3g} km away, so messages cross "
                "that distance in no time and unheard; give it a site of its own, or none",
                ("units", name, "site"),
            )


def off_everyones_frequency(scenario: Scenario) -> Iterator[Problem]:
    """Jammers and sensors that are in band with nobody, at any step of the script."""
    bands = _bands_ever(scenario)
    for kind in ("jammer", "sensor"):
        # A jammer affects whatever receives, and a sensor hears whatever emits.
        others = {
            band: name
            for name, unit in scenario.units.items()
            if unit.type != kind
            for band in bands[name]
        }
        for name, unit in scenario.units.items():
            if unit.type != kind or unit.follow:
                continue
            if not any(own.meets(other) for own in bands[name] for other in others):
                yield Problem(_alone(next(iter(bands[name])), kind, others), ("units", name))
    listening = {unit.side for unit in scenario.units.values() if unit.type == "sensor"}
    for name, unit in scenario.units.items():
        if unit.follow and unit.side not in listening:
            message = f"it follows its side's sensors, but {unit.side} has none; add one"
            yield Problem(message, ("units", name, "follow"))


def _alone(own: _Band, kind: str, others: dict[_Band, str]) -> str:
    message = f"on {own}, this {kind} is in band with nobody"
    if nearest := min(others, key=own.gap_mhz, default=None):
        return f"{message}; the nearest is '{others[nearest]}' on {nearest}"
    return message


def _bands_ever(scenario: Scenario) -> dict[str, dict[_Band, None]]:
    bands: dict[str, dict[_Band, None]] = defaultdict(dict)
    for name, unit in scenario.units.items():
        bands[name][_band(unit, scenario)] = None
    for after, names in scripted(scenario):
        for name in after.units if "physics" in names else names & after.units.keys():
            bands[name][_band(after.units[name], after)] = None
    return bands


def _band(unit: Unit, scenario: Scenario) -> _Band:
    return _Band(*unit.span_mhz, unit.band(scenario.physics).width_mhz)


def in_water(scenario: Scenario) -> Iterator[Problem]:
    grid = scenario.grid
    water = grid.water
    if scenario.units and water.all():
        message = f"the whole map is under the `sea_level` of {grid.sea_level_m:g} m; lower that"
        yield Problem(message, ("terrain",))
        return
    for name, unit in scenario.units.items():
        places: dict[Location, tuple[float, float]] = {("position",): unit.position_km}
        places |= {("waypoints", i): stop.position_km for i, stop in enumerate(unit.waypoints)}
        for field, (x_km, y_km) in places.items():
            column, row = grid.cell_of(x_km, y_km)
            if water[row, column]:
                yield Problem(
                    f"[{x_km:g}, {y_km:g}] is in the water: the ground there is at "
                    f"{grid.elevation_m[row, column]:.0f} m and `sea_level` is "
                    f"{grid.sea_level_m:g} m; move it, or lower `sea_level`",
                    ("units", name, *field),
                )
