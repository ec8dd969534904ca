"""What each EMDAR makes of the other vessels in one system cycle."""

import math

import numpy as np

from gems_des.physics.chance import mix, uniform
from gems_des.physics.compiled import Floats, Record, Records, kernel
from gems_des.physics.emdar import (
    BANDS,
    GREATEST_OFFSET,
    GREATEST_RANGE,
    LEVELS,
    array_of,
    cast_shadow,
    facing_plane,
    intensity_at,
    is_masked,
    nearest_quarter,
)
from gems_des.physics.emdar_records import (
    BACKGROUND,
    CORRUPTED,
    FAINT,
    FROM_VESSEL,
    MASKED,
    OUT_OF_RANGE,
    SHOWN,
    SILENT,
)

_BAND_COUNT = len(BANDS)


@kernel
def place(time_s: float, legs: Records, areas: Records, vessels: Records, glare: Floats) -> None:
    """Move the vessels, and fill `glare[vessel, area]` with the background where each is."""
    for index in range(len(vessels)):
        leg, vessel = legs[index], vessels[index]
        since_s = time_s - leg["time_s"]
        vessel["x"] = leg["x"] + leg["vx"] * since_s
        vessel["y"] = leg["y"] + leg["vy"] * since_s
        vessel["z"] = leg["z"] + leg["vz"] * since_s
        vessel["heading_deg"], vessel["is_in_area"] = leg["heading_deg"], False
        for number in range(len(areas)):
            area = areas[number]
            east, north, up = _between(vessel, area)
            range_squared = east**2 + north**2 + up**2
            is_inside = area["radius"] > 0 and math.sqrt(range_squared) <= area["radius"]
            glare[index, number] = is_inside * intensity_at(area["intensity"], range_squared)
            vessel["is_in_area"] |= is_inside


@kernel
def observe(
    time_s: float,
    cycle: int,
    first: int,
    stop: int,
    vessels: Records,
    bodies: Records,
    areas: Records,
    glare: Floats,
    profiles: Records,
    tallies: Records,
    blips: Records,
    unseen: Records,
) -> tuple[int, int]:
    """Run the EMDAR of vessels `first` to `stop`. Returns how many rows each table got."""
    shown = lost = 0
    shadows, background = np.empty((len(bodies), 5)), np.empty(_BAND_COUNT)
    for o in range(first, stop):
        observer, best_of_all = vessels[o], SILENT
        if not observer["emdar"]:
            continue
        for body in range(len(bodies)):
            east, north, up = _between(observer, bodies[body])
            cast_shadow(east, north, up, bodies[body]["radius"], shadows[body])
        for t in range(len(vessels)):
            if t == o:
                continue
            target, best = vessels[t], SILENT
            east, north, up = _between(observer, target)
            range_squared = east**2 + north**2 + up**2
            plane = facing_plane(0 - east, 0 - north, -up, target["heading_deg"])
            path = SHOWN if range_squared <= GREATEST_RANGE**2 else OUT_OF_RANGE
            if path == SHOWN and is_masked(east, north, up, shadows):
                path = MASKED
            background[:] = 0
            if observer["is_in_area"] or target["is_in_area"]:
                for area in range(len(areas)):
                    background[areas[area]["band"]] += max(glare[o, area], glare[t, area])
            key = mix(mix(observer["offset_key"], target["offset_key"]), cycle)
            for band in range(_BAND_COUNT):
                emission, fate, blip = target["emission"][plane, band], path, blips[shown]
                if emission == 0:
                    continue
                if path == SHOWN:
                    blip["intensity"] = intensity_at(emission, range_squared) - background[band]
                    fate = _display(blip, observer, target, profiles[band], mix(key, band))
                best = max(best, fate)
                if fate == SHOWN:
                    stamp(blip, time_s, cycle, o, band, t)
                    _add_error(tallies[o, t], blip)
                    shown += 1
                else:
                    stamp(unseen[lost], time_s, cycle, o, band, t)
                    unseen[lost]["reason"] = fate
                    lost += 1
            _add_cycle(tallies[o, t], best, time_s)
            best_of_all = max(best_of_all, best)
        _add_cycle(tallies[o, o], best_of_all, time_s)
    return shown, lost


@kernel
def stamp(row: Record, time_s: float, cycle: int, observer: int, band: int, source: int) -> None:
    row["time_s"], row["cycle"], row["observer"] = time_s, cycle, observer
    row["band"], row["source"] = band, source


@kernel
def _between(start: Record, end: Record) -> tuple[float, float, float]:
    return end["x"] - start["x"], end["y"] - start["y"], end["z"] - start["z"]


@kernel
def _display(blip: Record, observer: Record, target: Record, profile: Record, key: int) -> int:
    """Take a blip from its intensity to its place on the display. Returns its fate."""
    intensity = blip["intensity"]
    if intensity <= profile["floor"]:
        return BACKGROUND if intensity <= 0 else FAINT
    level = 0
    for lower in range(LEVELS - 1):
        level += profile["detect"][lower] < intensity
    reach = GREATEST_OFFSET * profile["modify"][level]
    off_x, off_y = reach * (2 * uniform(key, 0) - 1), reach * (2 * uniform(key, 1) - 1)
    if off_x**2 + off_y**2 > profile["cutoff"][level] ** 2:
        return CORRUPTED
    blip["true_x"], blip["true_y"], blip["true_z"] = target["x"], target["y"], target["z"]
    blip["x"], blip["y"] = target["x"] + off_x, target["y"] + off_y
    east, north = blip["x"] - observer["x"], blip["y"] - observer["y"]
    blip["array"] = array_of(east, north, nearest_quarter(observer["heading_deg"]))
    blip["range"] = math.sqrt(east**2 + north**2)
    blip["level"], blip["origin"], blip["serial"] = level + 1, FROM_VESSEL, -1
    return SHOWN


@kernel
def _add_error(tally: Record, blip: Record) -> None:
    error = math.sqrt((blip["x"] - blip["true_x"]) ** 2 + (blip["y"] - blip["true_y"]) ** 2)
    tally["blips"] += 1
    tally["error_sum"] += error
    tally["error_max"] = max(tally["error_max"], error)


@kernel
def _add_cycle(tally: Record, fate: int, time_s: float) -> None:
    if fate == SHOWN and tally["fates"][SHOWN] == 0:
        tally["first_contact_s"] = time_s
    tally["fates"][fate] += 1
