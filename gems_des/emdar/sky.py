"""Space's settings as the arrays that the kernels read, kept up to date."""

from functools import partial
from typing import cast

import numpy as np

from gems_des.emdar.helm import Helm, Leg
from gems_des.physics.chance import stream
from gems_des.physics.compiled import Floats
from gems_des.physics.emdar import ARRAYS, BANDS, GREATEST_EMISSION, PLANES
from gems_des.physics.emdar_records import INJECTION, LEG, PROFILE, SPHERE, VESSEL
from gems_des.scenario.changes import Change
from gems_des.scenario.space import Space, Vessel
from gems_des.scenario.space_levels import Profile
from gems_des.world import World


class Sky:
    """Everything is in order of name, so that order in the file never matters."""

    def __init__(self, world: World) -> None:
        self._world, seed = world, world.scenario.seed
        self.names = sorted(self.space.vessels)
        self.index = {name: index for index, name in enumerate(self.names)}
        self.sources = list(self.names)
        """The vessels, and then every injection that there has been."""
        self.vessels = np.zeros(len(self.names), VESSEL)
        self.vessels["offset_key"] = [stream(seed, "offsets", name) for name in self.names]
        self.vessels["cosmic_key"] = [stream(seed, "cosmic", name) for name in self.names]
        self.legs = np.zeros(len(self.names), LEG)
        self.glare = np.zeros((len(self.names), len(self.space.radiation)))
        self._tracks = world.recorder.rows("tracks")
        self._helms: dict[str, Helm] = {}
        for name in self.names:
            vessel = self.space.vessels[name]
            self._helms[name] = Helm(world, name, vessel, partial(self._begin_leg, name))
            self._equip(name, vessel)
        self._read_surroundings()
        world.on_change.append(self._follow)
        world.recorder.unfinished.append(self._end_tracks)

    @property
    def space(self) -> Space:
        space = self._world.scenario.space
        assert space is not None
        return space

    def _follow(self, changes: list[Change], _: str) -> None:
        fields: dict[str, set[str | int]] = {}
        for change in changes:
            fields.setdefault(change.name, set()).update(change.fields[:1])
        for name in sorted(fields.keys() & self.index.keys()):
            vessel = self.space.vessels[name]
            self._equip(name, vessel)
            if orders := fields[name] - {"emdar", "systems"}:
                self._helms[name].obey(vessel, orders)
        kinds = self._world.scenario.context.kinds
        if any(n == "space" or kinds.get(n) in ("body", "radiation", "injection") for n in fields):
            self._read_surroundings()

    def _equip(self, name: str, vessel: Vessel) -> None:
        record = self.vessels[self.index[name]]
        record["emdar"], record["emission"] = vessel.emdar, emission_of(vessel)

    def _read_surroundings(self) -> None:
        space, seed = self.space, self._world.scenario.seed
        self.bodies = np.array(
            [(*body.position, body.radius, 0, 0) for body in space.bodies.values()], SPHERE
        )
        self.areas = np.array(
            [
                (*area.position, area.reach, area.intensity, BANDS.index(area.band))
                for _, area in sorted(space.radiation.items())
            ],
            SPHERE,
        )
        self.profiles = np.array([_rules(getattr(space.profiles, b)) for b in BANDS], PROFILE)
        self.sources += sorted(space.injections.keys() - set(self.sources))
        self.injections = np.array(
            [
                (
                    *(ghost.range, self.index[ghost.vessel], ARRAYS.index(ghost.array)),
                    *(BANDS.index(ghost.band), ghost.level, self.sources.index(name)),
                    stream(seed, "injection", name),
                )
                for name, ghost in sorted(space.injections.items())
                if ghost.active
            ],
            INJECTION,
        )

    def _begin_leg(self, name: str, leg: Leg) -> None:
        self.legs[self.index[name]] = leg
        self._tracks.append((leg[0], name, *leg[1:]))

    def _end_tracks(self) -> None:
        for name, helm in self._helms.items():
            time_s, *motion = helm.leg
            self._tracks.append((time_s, name, *motion))


def emission_of(vessel: Vessel) -> Floats:
    """What its systems emit together, by plane and band."""
    total = np.zeros((len(PLANES), len(BANDS)))
    for _, system in sorted(vessel.systems.items()):
        planes, bands = cast("tuple[dict[str, float], ...]", (system.planes, system.emits))
        shares = np.array([planes.get(plane, 0.0) for plane in PLANES]) / 100
        emits = np.array([bands.get(band, 0.0) for band in BANDS])
        total += np.outer(shares, emits * system.percent / 100)
    return np.minimum(total, GREATEST_EMISSION)


def _rules(profile: Profile) -> tuple[object, ...]:
    columns = zip(*((r.detect, r.modify, r.cutoff) for r in profile.levels), strict=True)
    return profile.floor, *columns
