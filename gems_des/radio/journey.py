"""Where a unit with waypoints is at any time."""

import math
from bisect import bisect_right
from typing import NamedTuple

from gems_des.physics.compiled import INSTANT_S
from gems_des.scenario.units import Unit, Waypoint

type Point = tuple[float, float]


class Progress(NamedTuple):
    """How far along its waypoints a unit has come."""

    home_km: Point
    """Where a loop returns to."""
    stop: int = 0
    """The waypoint that it is going to, or is at."""
    paused_s: float = 0.0
    place_km: Point | None = None
    """Exactly where it has come to, since its position moves only at each step."""


class Journey:
    def __init__(self, unit: Unit, start_s: float, progress: Progress) -> None:
        self._unit, self._home_km = unit, progress.home_km
        self._times_s, self._places_km = [start_s], [progress.place_km or unit.position_km]
        self._stops = [progress.stop]
        """For each time, the waypoint that the stretch up to it belongs to."""
        self._paused_s = progress.paused_s
        stops = list(unit.waypoints)
        if unit.loop:
            stops.append(Waypoint.model_construct(position_km=progress.home_km))
        self._plan(stops, progress.stop, progress.paused_s)
        self._lap_start_s = self._times_s[-1]
        if unit.loop:
            self._plan(stops, 0, 0.0)
        self._lap_s = self._times_s[-1] - self._lap_start_s
        self.end_s = math.inf if self._lap_s > 0 else self._times_s[-1]

    def _plan(self, stops: list[Waypoint], first: int, paused_s: float) -> None:
        for index in range(first, len(stops)):
            stop = stops[index]
            speed_kmh = stop.speed_kmh or self._unit.speed_kmh
            length_km = math.dist(self._places_km[-1], stop.position_km)
            arrival_s = self._times_s[-1] + 3600 * length_km / speed_kmh
            pause_s = max(0.0, stop.pause_s - (paused_s if index == first else 0.0))
            self._times_s += arrival_s, arrival_s + pause_s
            self._places_km += stop.position_km, stop.position_km
            self._stops += index, index

    def _stretch(self, time_s: float) -> tuple[int, float]:
        """The index of the time that ends the stretch, and the time within the first lap."""
        if self._lap_s > 0 and time_s > self._lap_start_s:
            time_s = self._lap_start_s + (time_s - self._lap_start_s) % self._lap_s
        return bisect_right(self._times_s, time_s + INSTANT_S), time_s

    def position_km(self, time_s: float) -> Point:
        index, time_s = self._stretch(time_s)
        if index == len(self._times_s):
            return self._places_km[-1]
        (x0, y0), (x1, y1) = self._places_km[index - 1 : index + 1]
        left_s, due_s = self._times_s[index - 1 : index + 1]
        share = max(0.0, time_s - left_s) / (due_s - left_s)
        return round(x0 + (x1 - x0) * share, 12), round(y0 + (y1 - y0) * share, 12)

    def progress(self, time_s: float) -> Progress:
        place_km, (index, time_s) = self.position_km(time_s), self._stretch(time_s)
        if index == len(self._times_s):
            return Progress(self._home_km, len(self._unit.waypoints), place_km=place_km)
        is_pausing = index % 2 == 0
        paused_s = time_s - self._times_s[index - 1] + (self._paused_s if index == 2 else 0.0)
        return Progress(
            self._home_km, self._stops[index], paused_s if is_pausing else 0.0, place_km
        )
