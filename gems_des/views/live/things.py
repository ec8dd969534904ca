"""What Mission Operations can change, and how each thing stands now."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from gems_des.physics.emdar import ARRAYS
from gems_des.replay.replay import Replay
from gems_des.replay.space_tracks import vessels_at
from gems_des.replay.state import BANDWIDTHS
from gems_des.scenario.model import Scenario
from gems_des.scenario.paths import value_at
from gems_des.scenario.space import Space
from gems_des.scenario.units import Unit
from gems_des.views.charts.emdar import BAND_DOTS
from gems_des.views.style import UNIT_MARKERS, side_colours

type Thing = dict[str, Any]

_BANDS = {band: label for band, (label, *_) in BAND_DOTS.items()}


def _choice(label: str, words: Sequence[str]) -> dict[str, Any]:
    return {"label": label, "options": [[w, w.replace("_", " ").capitalize()] for w in words]}


FORMS: dict[str, dict[str, Any]] = {
    "frequency": {"label": "Frequency (MHz)"},
    "bandwidth": _choice("Bandwidth", BANDWIDTHS),
    "power": {"label": "Power", "slider": [0, 10, 0.5]},
    "sensitivity": {"label": "Sensitivity", "slider": [0, 10, 0.5]},
    "mast": {"label": "Mast (m)", "slider": [0, 10, 0.5]},
    "position": {"label": "East, north (km)"},
    "heading": {"label": "Heading (°)"},
    "speed": {"label": "Speed (grids/s)"},
    "output": {"label": "(%)", "slider": [0, 100, 5]},
    "array": _choice("Array", ARRAYS),
    "band": {"label": "Band", "options": list(map(list, _BANDS.items()))},
    "range": {"label": "Range (grids)"},
    "level": {"label": "Level", "slider": [1, 5, 1]},
    "route": _choice("Route", ("fastest", "fewest_hops", "quietest", "flood")),
    "priority": {"label": "Priority"},
    "ttl": {"label": "Expires after (s)", "hint": "Never"},
}
"""How each field is entered: among `options`, on a `slider`, or else typed."""


def things(settings: Scenario, recent: Replay) -> list[Thing]:
    """Each has a `name`, `kind`, `marker`, `colour`, `summary`, `switch` field and `values`."""
    found = list(_ground(settings))
    return found + list(_space(settings.space, recent)) if settings.space else found


def _ground(settings: Scenario) -> Iterator[Thing]:
    colours = side_colours([unit.side for unit in settings.units.values()])
    groups: dict[str, list[Unit]] = {}
    for name, unit in settings.units.items():
        strength = "sensitivity" if unit.type == "sensor" else "power"
        values = _values([unit], "frequency", "bandwidth", strength, "mast", "active")
        yield {
            "name": name,
            "kind": unit.type,
            "side": unit.side,
            "switch": "active",
            "marker": UNIT_MARKERS[unit.type],
            "colour": colours[unit.side],
            "summary": "scanning" if unit.scan_mhz else f"{unit.frequency_mhz:g} MHz",
            "values": values | {"position": "{:.2f}, {:.2f}".format(*unit.position_km)},
        }
        if unit.group:
            groups.setdefault(unit.group, []).append(unit)
    for name, units in groups.items():
        sides = {unit.side for unit in units}
        yield {
            "name": name,
            "kind": "group",
            "switch": "active",
            "marker": "group",
            "colour": colours[sides.pop()] if len(sides) == 1 else None,
            "summary": f"group of {len(units)}",
            "values": _values(units, "frequency", "bandwidth", "power", "mast", "active"),
        }


def _space(space: Space, recent: Replay) -> Iterator[Thing]:
    # A vessel that follows waypoints has a course that is not in its settings.
    courses = vessels_at(recent, recent.end_s).rows_by_key("vessel", named=True, unique=True)
    for name, vessel in space.vessels.items():
        course = courses[name]
        heading_deg = round(course["heading_deg"], 1) % 360
        speed = round(math.hypot(course["vx"], course["vy"], course["vz"]), 2)
        outputs = {f"systems.{n}.output": system.output for n, system in vessel.systems.items()}
        yield {
            "name": name,
            "kind": "vessel",
            "switch": "emdar",
            "marker": "vessel",
            "summary": f"{heading_deg:03.0f}° at {speed:g}" if speed else "stopped",
            "values": {"heading": heading_deg, "speed": speed, "emdar": vessel.emdar} | outputs,
        }
    for name, injection in space.injections.items():
        yield {
            "name": name,
            "kind": "injection",
            "switch": "active",
            "marker": "square",
            "colour": BAND_DOTS[injection.band][1],
            "summary": f"{injection.vessel}, {injection.array}",
            "values": _values([injection], "array", "band", "range", "level", "active"),
        }


def _values(members: Sequence[object], *fields: str) -> dict[str, Any]:
    """None where the members differ."""
    found = {field: {value_at(member, (field,)) for member in members} for field in fields}
    return {field: values.pop() if len(values) == 1 else None for field, values in found.items()}
