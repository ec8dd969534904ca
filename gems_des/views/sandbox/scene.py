"""A scenario as it starts, in the terms that the map draws: units, links and sightings."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from gems_des.analysis.moment import scenario_at
from gems_des.physics.radio import BLOCKED, CONFIRMED, SENSOR, TRANSCEIVER
from gems_des.radio.field import Field
from gems_des.replay.state import BANDWIDTHS
from gems_des.replay.state_sightings import SECTOR_DEG
from gems_des.scenario.model import Scenario
from gems_des.scenario.units import Unit
from gems_des.views.ground.feed import reaches_km
from gems_des.views.ground.page import described
from gems_des.views.style import side_colours

SMALL_NET = 6
"""With more transceivers than this, a link that is out of reach shows only when asked for."""


class Scene:
    """Remembers what one browser has, so that only the units that changed are worked out."""

    def __init__(self) -> None:
        self._sent: dict[str, Unit] = {}
        self._world: object = None

    def of(self, written: Scenario, selection: Sequence[str]) -> dict[str, Any]:
        """`units` holds only the new and the changed. Elsewhere a unit is its place in `names`."""
        scenario = _as_it_starts(written)
        field = Field.of(scenario)
        colours = side_colours([unit.side for unit in scenario.units.values()])
        if (world := (scenario.physics, colours)) != self._world:
            self._world, self._sent = world, {}
        units = [
            _placed(unit, scenario) | described(name, unit, colours)
            for name, unit in scenario.units.items()
            if vars(unit) != (name in self._sent and vars(self._sent[name]))
        ]
        self._sent = scenario.units
        return {
            "names": field.names,
            "units": units,
            "links": _links(field, scenario, selection),
            "sightings": list(_sightings(field, scenario)),
        }


def _as_it_starts(scenario: Scenario) -> Scenario:
    """Starting a run is slow, and only a sweep or the timeline changes anything at once."""
    acts = any(entry.set and not entry.at_s for entry in scenario.timeline)
    sweeps = any(unit.sweep for unit in scenario.units.values())
    return scenario_at(scenario, 0) if acts or sweeps else scenario


def _placed(unit: Unit, scenario: Scenario) -> dict[str, Any]:
    column, row = scenario.grid.cell_of(*unit.position_km)
    plain = "active", "power", "mast_m", "frequency_mhz", "sensitivity", "scan_mhz", "emission"
    return (
        {key: getattr(unit, key) for key in plain}
        | dict(zip(("x_km", "y_km"), unit.position_km, strict=True))
        | dict(zip(("inner_km", "outer_km"), reaches_km(unit, scenario), strict=True))
        | {"column": column, "row": row, "mast_mm": round(unit.mast_m * 1000)}
        | {"ground_m": float(scenario.grid.elevation_m[row, column])}
        | {"bandwidth": BANDWIDTHS.index(unit.bandwidth), "loop": unit.loop}
        | {"waypoints": [waypoint.position_km for waypoint in unit.waypoints]}
    )


def _links(field: Field, scenario: Scenario, selection: Sequence[str]) -> list[int]:
    """Sender, receiver and state of each link, one after another."""
    is_radio, sides = field.units["type"] == TRANSCEIVER, field.units["side"]
    is_link = is_radio[:, None] & is_radio & (sides[:, None] == sides)
    np.fill_diagonal(is_link, False)
    is_wanted = (field.states >= BLOCKED) | (is_link.sum(axis=1) < SMALL_NET)[:, None]
    hops = [hop for flow in scenario.traffic.values() for hop in pairwise(flow.chain)]
    chosen = [name for name in selection if name in field.index]
    for a, b in [*hops, *pairwise(chosen)]:
        is_wanted[field.index[a], field.index[b]] = True
    if len(chosen) == 1:  # Its nearest few, so that a unit that is cut off can be asked why.
        index = field.index[chosen[0]]
        apart_km = np.hypot(*(field.units[k] - field.units[k][index] for k in ("x_km", "y_km")))
        is_wanted[index, np.where(is_link[index], apart_km, np.inf).argsort()[:3]] = True
    senders, receivers = np.nonzero(is_link & (is_wanted | is_wanted.T))
    links: list[int] = np.ravel(
        [senders, receivers, field.states[senders, receivers]], "F"
    ).tolist()
    return links


def _sightings(field: Field, scenario: Scenario) -> Iterator[dict[str, Any]]:
    """What each sensor makes of other sides' emitters as they send and its scan comes round."""
    units = field.units.copy()
    for place, sensor in enumerate(field.sensors.tolist()):
        name, tiers = field.names[sensor], field.tiers[place].copy()
        is_foreign = (units["side"] != units["side"][sensor]) & (units["type"] != SENSOR)
        if span_mhz := (unit := scenario.units[name]).scan_mhz:
            for mhz in set(units["frequency_mhz"][is_foreign].clip(*span_mhz).tolist()):
                tuned = {name: unit.model_copy(update={"scan_mhz": None, "frequency_mhz": mhz})}
                field.update(scenario.bound(scenario.context, units=tuned), tuned, 0)
                tiers = np.maximum(tiers, field.tiers[place])
        for emitter in np.flatnonzero(is_foreign & (tiers > 0)).tolist():
            east, north = (units[k][emitter] - units[k][sensor] for k in ("x_km", "y_km"))
            yield {
                "sensor": sensor,
                "emitter": emitter,
                "is_confirmed": bool(tiers[emitter] == CONFIRMED),
                "bearing_deg": round(math.degrees(math.atan2(east, north)) / SECTOR_DEG)
                * SECTOR_DEG,
            }
