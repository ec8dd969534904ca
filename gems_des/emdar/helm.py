"""How a vessel moves: straight from one change of motion to the next."""

import math
from collections.abc import Callable, Collection

from gems_des.clock import Phase, Steps
from gems_des.physics.compiled import INSTANT_S
from gems_des.scenario.space import Vessel
from gems_des.world import World

type Vector = tuple[float, float, float]
type Leg = tuple[float, ...]
"""The fields of a `LEG` record."""

_AT_REST = (0.0, 0.0, 0.0)


class Helm:
    """Holds a course, or follows waypoints as a SimPy process."""

    def __init__(self, world: World, name: str, vessel: Vessel, log: Callable[[Leg], None]) -> None:
        self._clock, self._name, self._log = world.clock, name, log
        self._since_s, self._start, self._velocity = 0.0, vessel.position, _AT_REST
        self._heading_deg = vessel.heading_deg
        self._next: int | None = None
        """The waypoint that it is bound for, or None while it holds a course."""
        self._leaves_s, self._orders = 0.0, 0
        self.obey(vessel, ("waypoints",))

    @property
    def leg(self) -> Leg:
        """Where it is now, and how it is moving."""
        return (self._clock.now, *self._position, self._heading_deg % 360, *self._velocity)

    def obey(self, vessel: Vessel, fields: Collection[str | int]) -> None:
        """Go on from where it is, with new values of these fields."""
        self._orders += 1
        position = vessel.position if "position" in fields else self._position
        if "heading" in fields:
            self._heading_deg = vessel.heading_deg
        if "waypoints" in fields:
            self._next, self._leaves_s = 0 if vessel.waypoints else None, 0.0
        elif "heading" in fields or "climb" in fields:
            self._next = None
        if self._next is None:
            self._move(position, _course(self._heading_deg, vessel.climb_deg, vessel.speed or 0.0))
        else:
            self._start, self._since_s = position, self._clock.now
            self._clock.process(self._follow(vessel, self._next, self._orders))

    @property
    def _position(self) -> Vector:
        since_s = self._clock.now - self._since_s
        x, y, z = (p + v * since_s for p, v in zip(self._start, self._velocity, strict=True))
        return x, y, z

    def _move(self, start: Vector, velocity: Vector) -> None:
        self._since_s, self._start, self._velocity = self._clock.now, start, velocity
        self._log(self.leg)

    def _follow(self, vessel: Vessel, bound_for: int, orders: int) -> Steps:
        """Ends at the last waypoint, or once there are newer orders."""
        clock, stops, here = self._clock, vessel.waypoints, self._start
        while orders == self._orders:
            self._next = bound_for = bound_for % len(stops) if vessel.loop else bound_for
            if bound_for == len(stops) or not (speed := vessel.speed_to(stops[bound_for])):
                self._move(here, _AT_REST)
                return
            if self._leaves_s > clock.now + INSTANT_S:
                self._move(here, _AT_REST)
                yield clock.at(self._leaves_s, Phase.CHANGES, self._name)
                continue
            stop = stops[bound_for]
            if (takes_s := math.dist(here, stop.position) / speed) > INSTANT_S:
                vx, vy, vz = ((b - a) / takes_s for a, b in zip(here, stop.position, strict=True))
                if vx or vy:
                    self._heading_deg = math.degrees(math.atan2(vx, vy))
                self._move(here, (vx, vy, vz))
                yield clock.at(clock.now + takes_s, Phase.CHANGES, self._name)
            if orders == self._orders:
                here, bound_for = stop.position, bound_for + 1
                self._leaves_s = clock.now + stop.pause_s


def _course(heading_deg: float, climb_deg: float, speed: float) -> Vector:
    heading, climb = math.radians(heading_deg), math.radians(climb_deg)
    direction = (
        math.sin(heading) * math.cos(climb),
        math.cos(heading) * math.cos(climb),
        math.sin(climb),
    )
    # The rounding keeps a course of 90 degrees exactly on its axis.
    vx, vy, vz = (speed * round(part, 15) + 0.0 for part in direction)
    return vx, vy, vz
