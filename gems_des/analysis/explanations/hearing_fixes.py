"""The smallest single changes that would hide an emitter from a sensor, or let it be confirmed."""

from collections.abc import Mapping

import numpy as np

from gems_des.analysis.explanations.fixes import Change, Fix, FixSearch, newly_heard, smallest
from gems_des.analysis.moment import Moment
from gems_des.analysis.plans.threats import Hearing
from gems_des.analysis.unit_records import paired
from gems_des.physics.compiled import Flags, Floats, Records
from gems_des.physics.field import hearing_terms
from gems_des.physics.radio import CONFIRMED, hop_time_s
from gems_des.physics.relays import Roster, worst_interference
from gems_des.simulation import run

_STILL = dict.fromkeys(("duty", "sweep", "follow"))
"""Takes a jammer's behaviours away, so that it stays as it is."""


def hearing_fixes(moment: Moment, sensor: str, emitter: str, *, hide: bool) -> tuple[Fix, ...]:
    """To hide, the emitter changes; otherwise the sensor does."""
    return _HearingSearch(moment, sensor, emitter, hide).fixes()


class _HearingSearch(FixSearch):
    """Jammers stay as they are at the moment, and a scan is taken where it meets the emitter."""

    def __init__(self, moment: Moment, sensor: str, emitter: str, hide: bool) -> None:
        super().__init__(moment, moment.settings.units[emitter].side)
        self._sensor, self._emitter, self._hide = sensor, emitter, hide
        units = self.scenario.units
        masking = units[emitter].type == "transceiver"
        self._jammers = sorted(
            name
            for name, unit in units.items()
            if masking and unit.type == "jammer" and unit.active and not unit.resting
        )
        rows = self.threats.rows(units[name] for name in self._jammers)
        spans_mhz = np.column_stack([rows["frequency_mhz"]] * 2)
        self._masks = Roster(rows, spans_mhz, np.arange(len(rows)), np.zeros(len(rows)))

    def fixes(self) -> tuple[Fix, ...]:
        name = self._emitter if self._hide else self._sensor
        sent_mhz = self.scenario.units[self._emitter].frequency_mhz
        kinds = [
            self.levels(name, "power" if self._hide else "sensitivity"),
            self.masts(name),
            self.bandwidths(name),
            self.moves(name),
        ]
        fixes = list(smallest(kinds, self._succeeds, self._tried))
        tunings = [self.frequencies(name, also_mhz=sent_mhz)]
        tunings = tunings if self._hide else [self.switches(name), *tunings]
        retuned = smallest(tunings, lambda v: self._succeeds(v, scans=self._hide), self._tried)
        return (*fixes, *retuned)

    def _succeeds(self, variants: Mapping[str, Records], *, scans: bool = True) -> Flags:
        sensors, emitters = (
            variants[name] if name in variants else self.rows(name)
            for name in (self._sensor, self._emitter)
        )
        span_mhz = self.scenario.units[self._sensor].scan_mhz if scans else None
        succeeds: Flags = (self._terms(sensors, emitters, span_mhz)[0] == CONFIRMED) != self._hide
        return succeeds

    def _terms(
        self, sensors: Records, emitters: Records, scan_mhz: tuple[float, float] | None
    ) -> Floats:
        units, pairs = paired(sensors, emitters)
        count = len(pairs)
        if scan_mhz:
            units["frequency_mhz"][:count] = units["frequency_mhz"][count:].clip(*scan_mhz)
        noise = worst_interference(units[:count], self._masks, *self.threats.ground)
        return hearing_terms(units, pairs, *self.threats.ground, noise).T

    def _tried(self, change: Change) -> Fix | None:
        """Keep the emitter on the air for a whole scan, and see what the sensor makes of it."""
        before, physics = self.scenario.units[self._emitter], self.scenario.physics
        edits = {name: dict[str, object](_STILL) for name in (*self._jammers, self._emitter)}
        edits[self._emitter] |= {"active": True, "emission": "continuous"}
        for name, fields in change.edits.items():
            edits[name] = edits.get(name, {}) | dict(fields)
        scan = self.scenario.units[self._sensor].scan(physics)
        duration_s = 1 + (scan.dwell_s * len(scan.tunings_mhz) if scan else 0)
        cast = [self._sensor, self._emitter, *self._jammers]
        trial = self.trial(cast, edits, duration=duration_s)
        heard = run(trial).detections.filter(emitter=self._emitter, tier="confirmed")
        if heard.is_empty() != self._hide:
            return None
        sensor, emitter = trial.units[self._sensor], trial.units[self._emitter]
        rows = self.threats.rows([sensor, emitter])
        _, _, received, needed = self._terms(rows[:1], rows[1:], sensor.scan_mhz)[:, 0].tolist()
        margin = received * float(rows[1]["share"]) - needed
        was_heard = self.threats.heard([self._emitter], self.rows(self._emitter))
        hearing = self.threats.heard([self._emitter], rows[1:])
        if not self._hide:
            found = Hearing(self._sensor, self._emitter, "confirmed")
            hearing = (found, *(h for h in hearing if h.sensor != self._sensor))
        was_s, delay_s = (hop_time_s(u.frequency_mhz, physics.delay) for u in (before, emitter))
        sends = self._hide and emitter.type == "transceiver"
        return Fix(
            *(change.kind, change.text, change.values),
            margin=None if np.isnan(margin) else margin,
            delay_s=delay_s if sends else None,
            added_delay_s=delay_s - was_s if sends else 0.0,
            hearing=hearing,
            newly_heard=newly_heard(was_heard, hearing),
            cut=self.cut_links({self._emitter: emitter}) if sends else (),
            _moment=self.moment,
        )
