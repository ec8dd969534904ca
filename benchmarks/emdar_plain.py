"""EMDAR's rules in plain Python, for vessels that hold their course. It uses no SimPy."""

import math
import random
from collections.abc import Iterator
from typing import Any

from gems_des import Scenario
from gems_des.physics.emdar import ARRAYS, BANDS, PLANES
from gems_des.scenario.space import Vessel

type Point = tuple[float, ...]
type Row = tuple[Any, ...]

_COSMIC_BANDS = ["radio"] * 5 + ["ir"] * 2 + ["ionising"] * 2 + ["visible", "magnetic"]
_COSMIC_LEVELS = [1] * 5 + [2] * 3 + [3] * 2 + [4]
_AXES = ((0, 1), (1, 0), (0, -1), (-1, 0))


def _emission(vessel: Vessel, plane: str) -> list[tuple[str, float]]:
    totals = dict.fromkeys(BANDS, 0.0)
    for system in vessel.systems.values():
        for band, emits in system.emits.items():
            totals[band] += emits * system.percent / 100 * system.planes.get(plane, 0) / 100
    return [(band, min(total, 100)) for band, total in totals.items() if total]


def _position(vessel: Vessel, time_s: float) -> Point:
    heading, climb = math.radians(vessel.heading_deg), math.radians(vessel.climb_deg)
    (x, y, z), gone = vessel.position, (vessel.speed or 0) * time_s
    level = gone * math.cos(climb)
    return x + level * math.sin(heading), y + level * math.cos(heading), z + gone * math.sin(climb)


def _sight(start: Point, end: Point) -> Point:
    """Range, level range, bearing and elevation."""
    east, north, up = end[0] - start[0], end[1] - start[1], end[2] - start[2]
    level = math.hypot(east, north)
    bearing, elevation = math.atan2(east, north), math.atan2(up, level)
    return math.hypot(level, up), level, math.degrees(bearing), math.degrees(elevation)


class PlainEmdar:
    """Fills `blips` and `unseen` with the columns of those tables."""

    def __init__(self, scenario: Scenario) -> None:
        assert scenario.space
        self.blips: list[Row] = []
        self.unseen: list[Row] = []
        self._space = space = scenario.space
        self._random = random.Random(scenario.seed)
        self._emissions = {
            name: [_emission(vessel, plane) for plane in PLANES]
            for name, vessel in space.vessels.items()
        }
        profiles = {band: getattr(space.profiles, band) for band in BANDS}
        self._floors = {band: profile.floor for band, profile in profiles.items()}
        self._levels = {
            band: [(n, r.detect, r.modify, r.cutoff) for n, r in enumerate(profile.levels, 1)]
            for band, profile in profiles.items()
        }
        self._held: dict[str, list[Row]] = {name: [] for name in space.vessels}
        for cycle in range(int(scenario.duration_s / space.cycle_s) + 1):
            self._cycle(cycle * space.cycle_s, cycle)

    def _cycle(self, time_s: float, cycle: int) -> None:
        vessels = self._space.vessels
        places = {name: _position(vessel, time_s) for name, vessel in vessels.items()}
        glare = {name: dict(self._glare(place)) for name, place in places.items()}
        for name, vessel in vessels.items():
            if vessel.emdar:
                quarter = math.floor(vessel.heading_deg / 90 + 0.5)
                self._observe((time_s, cycle, name), quarter, places, glare)
                if self._space.cosmic:
                    self._cosmic((time_s, cycle, name), quarter, places[name])

    def _glare(self, place: Point) -> Iterator[tuple[tuple[str, str], float]]:
        for name, area in self._space.radiation.items():
            if (distance := math.dist(place, area.position)) <= area.reach:
                yield (name, area.band), area.intensity * 500**2 / max(distance, 500) ** 2

    def _shadows(self, place: Point) -> Iterator[Point]:
        for body in self._space.bodies.values():
            distance, level, bearing, elevation = _sight(place, body.position)
            width = math.degrees(math.asin(body.radius / level)) if level > body.radius else 180
            height = math.degrees(math.asin(min(1, body.radius / distance)))
            yield distance, bearing, width, elevation, height

    def _observe(self, when: Row, quarter: int, places: dict[str, Point], glare: Any) -> None:
        observer, uniform = when[2], self._random.uniform
        here = places[observer]
        shadows = list(self._shadows(here))
        for target, there in places.items():
            if target == observer:
                continue
            distance, _, bearing, elevation = _sight(here, there)
            plane = int((bearing + 225 - self._space.vessels[target].heading_deg) % 360 // 90)
            if abs(elevation) > 45:
                plane = 4 if elevation < 0 else 5
            lost = "out_of_range" if distance > 5000 else None
            for nearer, centre, width, middle, height in () if lost else shadows:
                apart = abs((bearing - centre + 180) % 360 - 180)
                if nearer < distance and apart <= width and abs(elevation - middle) <= height:
                    lost = "masked"
            background: dict[str, float] = {}
            for area in glare[observer] | glare[target]:
                larger = max(glare[observer].get(area, 0), glare[target].get(area, 0))
                background[area[1]] = background.get(area[1], 0) + larger
            fall_off = 500**2 / max(distance, 500) ** 2
            for band, emission in self._emissions[target][plane]:
                intensity = emission * fall_off - background.get(band, 0)
                if lost or intensity <= self._floors[band]:
                    reason = lost or ("background" if intensity <= 0 else "faint")
                    self.unseen.append((*when, target, band, reason))
                    continue
                for rule in self._levels[band]:
                    if rule[1] >= intensity:
                        break
                level, _, modify, cutoff = rule
                off_x, off_y = uniform(-5, 5) * modify, uniform(-5, 5) * modify
                if math.hypot(off_x, off_y) > cutoff:
                    self.unseen.append((*when, target, band, "corrupted"))
                    continue
                x, y = there[0] + off_x, there[1] + off_y
                east, north = x - here[0], y - here[1]
                array = ARRAYS[
                    (int((math.degrees(math.atan2(east, north)) + 45) // 90) - quarter) % 4
                ]
                blip = array, band, math.hypot(east, north), level, x, y, "vessel", target
                self.blips.append((*when, *blip, *there, intensity))

    def _cosmic(self, when: Row, quarter: int, here: Point) -> None:
        (_, cycle, observer), draw = when, self._random.randint
        showing = [
            ("held", detection)
            for detection in self._held[observer]
            if detection[0] == cycle - 1 or draw(0, 10) <= 6
        ]
        for array in range(4):
            for place in range(draw(0, 10)):
                band, level = _COSMIC_BANDS[draw(0, 10)], _COSMIC_LEVELS[draw(0, 10)]
                name = f"{observer}#{cycle * 40 + array * 10 + place}"
                showing.append(("cosmic", (cycle, array, band, 100.0 * draw(3, 50), level, name)))
        self._held[observer] = [detection for _, detection in showing if detection[3] >= 4000]
        for origin, (_, array, band, distance, level, name) in showing:
            east, north = _AXES[(quarter + array) % 4]
            x, y = here[0] + east * distance, here[1] + north * distance
            blip = ARRAYS[array], band, distance, level, x, y, origin, name
            self.blips.append((*when, *blip, None, None, None, None))
