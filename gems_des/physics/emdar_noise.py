"""False detections: cosmic radiation, and those that Mission Operations injects.

A cosmic detection is a pure function of its observer and its serial number, which counts cycles,
then arrays, then places on the array. Its id holds both.
"""

import math

import numpy as np

from gems_des.physics.chance import mix, uniform
from gems_des.physics.compiled import Ints, Record, Records, kernel
from gems_des.physics.emdar import ARRAYS, BANDS, LEVELS, nearest_quarter
from gems_des.physics.emdar_cycle import stamp
from gems_des.physics.emdar_records import COSMIC, HELD, INJECTED

_MOST_ON_ARRAY, _ARRAY_COUNT = 10, len(ARRAYS)
MOST_NEW = _MOST_ON_ARRAY * _ARRAY_COUNT
"""The most new cosmic detections that an observer gets in a cycle."""

_RANGE_STEP = 100.0
_NEAREST_STEP, _FIRST_HELD_STEP, _FARTHEST_STEP = 3, 40, 50
_LAST_DRAW_THAT_HOLDS = 6
_BAND_DRAWS = {"radio": 5, "ir": 2, "ionising": 2, "visible": 1, "magnetic": 1}
_BAND_OF_DRAW = np.repeat([BANDS.index(band) for band in _BAND_DRAWS], [*_BAND_DRAWS.values()])
_LEVEL_OF_DRAW = np.repeat([1, 2, 3, 4], [5, 3, 2, 1])
_NORTH_OF_QUARTER = np.array([1.0, 0.0, -1.0, 0.0])


@kernel
def cosmic(
    time_s: float, cycle: int, vessels: Records, held: Ints, blips: Records, holds: Ints
) -> tuple[int, int]:
    """Show the `held` ids and this cycle's new detections.

    Each new one that is held gets a row of `holds`: its id and the last cycle that shows it.
    Returns the numbers of blips and of holds.
    """
    shown = holding = 0
    for detection in held:
        serial, observer = divmod(detection, len(vessels))
        if vessels[observer]["emdar"]:
            _cosmic_blip(blips[shown], time_s, cycle, observer, vessels[observer], serial)
            blips[shown]["origin"] = HELD
            shown += 1
    for observer in range(len(vessels)):
        vessel = vessels[observer]
        for array in range(_ARRAY_COUNT if vessel["emdar"] else 0):
            first = cycle * MOST_NEW + array * _MOST_ON_ARRAY
            count = _draw(vessel["cosmic_key"], -1 - first, 0, _MOST_ON_ARRAY)
            for serial in range(first, first + count):
                key = _cosmic_blip(blips[shown], time_s, cycle, observer, vessel, serial)
                if blips[shown]["range"] >= _FIRST_HELD_STEP * _RANGE_STEP:
                    repeats = 1
                    while _draw(key, 2 + repeats, 0, 10) <= _LAST_DRAW_THAT_HOLDS:
                        repeats += 1
                    holds[holding, 0] = serial * len(vessels) + observer
                    holds[holding, 1] = cycle + repeats
                    holding += 1
                shown += 1
    return shown, holding


@kernel
def inject(time_s: float, cycle: int, vessels: Records, injections: Records, blips: Records) -> int:
    """Show each injection, a little changed. Returns the number of blips."""
    shown = 0
    for injection in injections:
        observer, blip, key = injection["observer"], blips[shown], mix(injection["key"], cycle)
        if vessels[observer]["emdar"]:
            stamp(blip, time_s, cycle, observer, injection["band"], injection["source"])
            blip["level"] = min(LEVELS, max(1, injection["level"] + _draw(key, 0, -1, 1)))
            blip["range"] = max(0.0, injection["range"] + _RANGE_STEP * _draw(key, 1, -1, 1))
            blip["origin"], blip["serial"] = INJECTED, -1
            _put_on_axis(blip, vessels[observer], injection["array"])
            shown += 1
    return shown


@kernel
def _draw(key: int, counter: int, least: int, most: int) -> int:
    return least + int(uniform(key, counter) * (most - least + 1))


@kernel
def _cosmic_blip(
    blip: Record, time_s: float, cycle: int, observer: int, vessel: Record, serial: int
) -> int:
    """Returns the key of the detection's draws, of which this takes the first three."""
    key = mix(vessel["cosmic_key"], serial)
    stamp(blip, time_s, cycle, observer, _BAND_OF_DRAW[_draw(key, 0, 0, 10)], -1)
    blip["level"] = _LEVEL_OF_DRAW[_draw(key, 1, 0, 10)]
    blip["range"] = _RANGE_STEP * _draw(key, 2, _NEAREST_STEP, _FARTHEST_STEP)
    blip["origin"], blip["serial"] = COSMIC, serial
    _put_on_axis(blip, vessel, serial % MOST_NEW // _MOST_ON_ARRAY)
    return key


@kernel
def _put_on_axis(blip: Record, observer: Record, array: int) -> None:
    quarter = nearest_quarter(observer["heading_deg"]) + array
    blip["array"] = array
    blip["x"] = observer["x"] + blip["range"] * _NORTH_OF_QUARTER[(quarter - 1) % 4]
    blip["y"] = observer["y"] + blip["range"] * _NORTH_OF_QUARTER[quarter % 4]
    blip["true_x"] = blip["true_y"] = blip["true_z"] = blip["intensity"] = math.nan
