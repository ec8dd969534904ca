"""The jammers and sensors that a plan or a fix must reckon with, each at its worst.

A jammer that pulses counts as on. One that sweeps, and a sensor that scans, count as tuned to any
frequency in their range. A jammer that follows counts as tuned to whatever its sensors can hear.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gems_des.analysis.survey import scenario_at
from gems_des.physics.compiled import Floats, Records
from gems_des.physics.field import link_terms
from gems_des.physics.radio import NONE, OK, TIERS, UNIT
from gems_des.physics.relays import Roster, worst_hearing, worst_interference
from gems_des.radio.field import constants_of, unit_row
from gems_des.replay.replay import Replay
from gems_des.replay.subjects import SubjectLike, as_seconds, as_subject
from gems_des.scenario.changes import changed
from gems_des.scenario.model import Scenario
from gems_des.scenario.units import Unit

type Span = tuple[float, float]


class Moment(NamedTuple):
    """The world at a time."""

    settings: Scenario
    time_s: float
    written: Scenario

    @classmethod
    def of(cls, subject: SubjectLike, time_s: float | str) -> Moment:
        subject, time_s = as_subject(subject), as_seconds(time_s)
        written = subject.scenario if isinstance(subject, Replay) else subject
        return cls(scenario_at(subject, time_s), time_s, written)

    def as_start(self) -> Scenario:
        """A scenario that starts so: as written for time 0, or else with no script or journeys."""
        if self.time_s == 0:
            return self.written
        values: dict[str, object] = dict.fromkeys(("timeline", "triggers", "expect"))
        for name, unit in self.settings.units.items():
            if unit.waypoints:
                values |= {f"units.{name}.waypoints": None, f"units.{name}.loop": None}
            if unit.resting:
                values[f"units.{name}.resting"] = None
        return self.settings.with_values(values)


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
        live = [_Threat(name, unit, _span(unit)) for name, unit in states if unit.active]
        sensors = [t for t in live if t.unit.type == "sensor" and t.unit.side != side]
        jammers = [t for t in live if t.unit.type == "jammer"]
        hunts = [
            jammer._replace(span_mhz=_heard_span(sensor, scenario))
            for jammer in jammers
            for sensor in sensors
            if hunted and jammer.unit.follow and sensor.unit.side == jammer.unit.side
        ]
        self.has_hunters = bool(hunts)
        self.jammer_names = [t.name for t in sorted(jammers + hunts, key=_name)]
        self.sensor_names = [t.name for t in sensors]
        self.jammers = self._roster(sorted(jammers + hunts, key=_name))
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
        units = np.concatenate(np.broadcast_arrays(senders, receivers), dtype=UNIT)
        count = len(units) // 2
        pairs = np.column_stack([np.arange(count), np.arange(count, 2 * count)])
        noise = np.broadcast_to(self.interference(receivers), count)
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
    entries = sorted(scenario.timeline, key=lambda entry: entry.at_s)
    for actions in (*entries, *scenario.triggers) if script else ():
        scenario, changes = changed(scenario, actions.set)
        for name in {change.name for change in changes} & seen.keys():
            if scenario.units[name] not in seen[name]:
                seen[name].append(scenario.units[name])
    return ((name, unit) for name, units in seen.items() for unit in units)


def _name(threat: _Threat) -> str:
    return threat.name


def _span(unit: Unit) -> Span:
    return unit.scan_mhz or (unit.sweep and unit.sweep.range_mhz) or (unit.frequency_mhz,) * 2


def _heard_span(sensor: _Threat, scenario: Scenario) -> Span:
    reach_mhz = sensor.unit.band(scenario.physics).width_mhz / 2
    return sensor.span_mhz[0] - reach_mhz, sensor.span_mhz[1] + reach_mhz


def _is_steady(jammer: Unit) -> bool:
    return not (jammer.duty or jammer.sweep or jammer.follow or jammer.waypoints or jammer.resting)
