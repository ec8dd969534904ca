"""Makes a scenario anew from the data that it came from, with new values at some paths."""

from collections.abc import Mapping
from typing import Any

from gems_des.errors import GemsError, Location, Problem
from gems_des.scenario.builder import build
from gems_des.scenario.document import copy_document
from gems_des.scenario.ground import TERRAIN_SOURCES
from gems_des.scenario.model import Scenario
from gems_des.scenario.paths import patched, resolve, value_at
from gems_des.scenario.space_words import respelled
from gems_des.scenario.units import as_waypoint
from gems_des.terrain.grid import Terrain


def rebuild(scenario: Scenario, data: Mapping[str, Any], values: Mapping[str, object]) -> Scenario:
    """Build `data`, which `scenario` came from, with a new value at each path."""
    grid: Terrain | None = scenario.grid
    if scenario.space:  # A path may lead into levels that `data` has only as a file's name.
        data = patched(data, ("space", "profiles"), scenario.space.profiles)
    problems: list[Problem] = []
    for path, value in copy_document(values).items():
        try:
            for location in resolve(path, scenario.context):
                if location[0] == "terrain":
                    grid = None
                    data = _without_other_sources(data, location)
                is_known = value is None and value_at(scenario, location) is not None
                data = _spelled_out(scenario, _with_whole_waypoint(data, location), location)
                data = patched(data, location, value, is_known=is_known)
        except GemsError as error:
            problems.append(Problem(str(error), (path,)))
    try:
        built = build(data, scenario.context.folder, grid)
    except GemsError as error:
        raise GemsError(*problems, *error.problems) from None
    if problems:
        raise GemsError(*problems)
    return built


def _spelled_out(scenario: Scenario, data: Mapping[str, Any], location: Location) -> Any:
    """A path to a system's plane or band finds it, and keeps the rest, however they were typed."""
    if location[3:4] != ("systems",) or location[5:-1] not in (("planes",), ("emits",)):
        return data
    at = location[:-1]
    if isinstance(typed := value_at(data, at), Mapping):
        return patched(data, at, {respelled((*at, key))[-1]: v for key, v in typed.items()})
    return patched(data, at, value_at(scenario, at)) if at[-1] == "planes" else data


def _with_whole_waypoint(data: Mapping[str, Any], location: Location) -> Any:
    """A path to a waypoint's pause or speed finds it, though a bare position was typed."""
    if location[-3:-2] != ("waypoints",) or location[-1] not in ("position", "pause", "speed"):
        return data
    return patched(data, location[:-1], as_waypoint(value_at(data, location[:-1])))


def _without_other_sources(data: Mapping[str, Any], location: Location) -> Any:
    """`terrain.flat=200` on a generated map means the one instead of the other."""
    if location[1:] and location[1] in TERRAIN_SOURCES and not value_at(data, location[:2]):
        return patched(data, ("terrain",), {})
    return data
