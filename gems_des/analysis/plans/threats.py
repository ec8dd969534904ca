"""The jammers and sensors that a plan or a fix must reckon with, each at its worst.

A jammer that pulses counts as on. One that sweeps, and a sensor that scans, count as tuned to any
frequency in their range. A jammer that follows counts as tuned to whatever its sensors can hear.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gems_des.analysis.unit_records import paired
from gems_des.physics.compiled import Floats, Records
from gems_des.physics.field import link_terms
from gems_des.physics.radio import NONE, OK, TIERS, UNIT
from gems_des.physics.relays import Roster, worst_hearing, worst_interference
from gems_des.radio.field import constants_of, unit_row
from gems_des.scenario.changes import scripted
from gems_des.scenario.model import Scenario
from gems_des.scenario.units import Unit

type Span = tuple[float, float]


class Hearing(NamedTuple):
    sensor: str
    emitter: str
    tier: str


class _Threat(NamedTuple):
    name: str
    unit: Unit
    span_mhz: Span


class Threats:
    """What acts on one side's radios: every jammer, and the other sides' sensors."""

    def __init__(
        self, scenario: Scenario, side: str, *, script: bool = False, hunted: bool = True
    ) -> None:
        """With `script`, every state that the timeline and triggers can bring about counts too."""
        self.scenario, self.constants = scenario, constants_of(scenario)
        self.ground = self.constants, scenario.grid.elevation_m
        states = sorted(_states(scenario, script), key=lambda state: state[0])
        live = [_Threat(name, unit, unit.span_mhz) for name, unit in states if unit.active]
        sensors = [t for t in live if t.unit.type == "sensor" and t.unit.side != side]
        jammers = [t for t in live if t.unit.type == "jammer"]
        hunts = [
            jammer._replace(span_mhz=_heard_span(sensor, scenario))
            for jammer in jammers
            for sensor in sensors
            if hunted and jammer.unit.follow and sensor.unit.side == jammer.unit.side
        ]
        self.has_hunters = bool(hunts)
        jamming = sorted(jammers + hunts, key=lambda threat: threat.name)
        self.jammer_names = [t.name for t in jamming]
        self.sensor_names = [t.name for t in sensors]
        self.jammers = self._roster(jamming)
        names = [name for name, _ in states]
        steady = [t for t in jammers if names.count(t.name) == 1 and _is_steady(t.unit)]
        listeners = self._roster(sensors)
        masks = worst_interference(listeners.units, self._roster(steady), *self.ground)
        is_fixed = listeners.spans_mhz[:, 0] == listeners.spans_mhz[:, 1]
        self.sensors = listeners._replace(masks=masks * is_fixed)

    def rows(self, units: Iterable[Unit]) -> Records:
        return np.array([unit_row(unit, self.scenario) for unit in units], UNIT)

    def interference(self, receivers: Records) -> Floats:
        return worst_interference(receivers, self.jammers, *self.ground)

    def signals(self, senders: Records, receivers: Records) -> tuple[Floats, Floats]:
        """Each sender's signal at its receiver, 0 unless the link is ok, and the level to clear."""
        units, pairs = paired(senders, receivers)
        noise = np.broadcast_to(self.interference(receivers), len(pairs))
        states, _, _, signals = link_terms(units, pairs, *self.ground, np.tile(noise, 2)).T
        return np.where(states == OK, signals, 0.0), self.scenario.physics.noise_floor + noise

    def margins(self, senders: Records, receivers: Records) -> Floats:
        """Positive for just those links that are ok."""
        signals, levels = self.signals(senders, receivers)
        return signals - levels

    def hearing(self, emitters: Records) -> Floats:
        """Tier, received and threshold, each by `[emitter, row of sensors]`."""
        return worst_hearing(emitters, self.sensors, *self.ground)

    def heard(self, names: Sequence[str], emitters: Records) -> tuple[Hearing, ...]:
        """Who would hear these emitters, at the best tier."""
        tiers = self.hearing(emitters)[0].astype(int)
        best: dict[tuple[str, str], int] = {}
        for emitter, row in np.argwhere(tiers != NONE):
            pair = self.sensor_names[row], names[emitter]
            best[pair] = max(best.get(pair, NONE), tiers[emitter, row])
        return tuple(Hearing(*pair, TIERS[tier]) for pair, tier in best.items())

    def _roster(self, threats: Sequence[_Threat]) -> Roster:
        units = self.rows(threat.unit for threat in threats)
        units["active"] = True
        spans_mhz = np.array([threat.span_mhz for threat in threats], float).reshape(-1, 2)
        owners = np.unique([threat.name for threat in threats], return_inverse=True)[1]
        return Roster(units, spans_mhz, owners.astype(np.int64), np.zeros(len(threats)))


def hearing_text(heard: Sequence[Hearing]) -> str:
    """Such as `ear confirms hq, ridge; ear faintly hears patrol`, or `nobody`."""
    groups: dict[str, list[str]] = {}
    for sensor, emitter, tier in sorted(heard, key=lambda h: (h.tier, h.sensor)):
        verb = "confirms" if tier == "confirmed" else "faintly hears"
        groups.setdefault(f"{sensor} {verb}", []).append(emitter)
    return "; ".join(f"{who} {', '.join(whom)}" for who, whom in groups.items()) or "nobody"


def _states(scenario: Scenario, script: bool) -> Iterator[tuple[str, Unit]]:
    seen = {name: [unit] for name, unit in scenario.units.items() if unit.type != "transceiver"}
    for after, names in scripted(scenario) if script else ():
        for name in names & seen.keys():
            if after.units[name] not in seen[name]:
                seen[name].append(after.units[name])
    return ((name, unit) for name, units in seen.items() for unit in units)


def _heard_span(sensor: _Threat, scenario: Scenario) -> Span:
    reach_mhz = sensor.unit.band(scenario.physics).width_mhz / 2
    return sensor.span_mhz[0] - reach_mhz, sensor.span_mhz[1] + reach_mhz


def _is_steady(jammer: Unit) -> bool:
    return not (jammer.duty or jammer.sweep or jammer.follow or jammer.waypoints or jammer.resting)
