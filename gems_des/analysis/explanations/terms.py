"""The terms of the formulas for one pair of units, each from the kernel that a run calls."""

import math
from typing import NamedTuple

import numpy as np

from gems_des.analysis.moment import Moment
from gems_des.analysis.unit_records import unit_records
from gems_des.analysis.wording import number
from gems_des.physics import radio, sight
from gems_des.physics.compiled import Floats, Record
from gems_des.physics.field import survival_between
from gems_des.physics.scanning import scan_terms
from gems_des.radio.field import constants_of


class Term(NamedTuple):
    """A line of a sum: `operator` joins it to the lines above, and `=` marks a result."""

    operator: str
    name: str
    value: float
    note: str = ""


class JammerPart(NamedTuple):
    jammer: str
    part: float
    note: str
    """Where it is, or why it does not count."""


class Ridge(NamedTuple):
    """The ground that stands highest above the line between two antennas."""

    position_km: tuple[float, float]
    from_sender_km: float
    elevation_m: float
    above_line_m: float
    intrusion_m: float
    """Of all the ground above the line."""

    def __str__(self) -> str:
        x_km, y_km = self.position_km
        return (
            f"Ground {self.elevation_m:.0f} m high at [{x_km:g}, {y_km:g}], "
            f"{self.from_sender_km:.1f} km along the path, stands {number(self.above_line_m)} m "
            f"above the line of sight. In all, {self.intrusion_m:,.0f} m intrude, and "
            f"{sight.FULL_INTRUSION_M * (1 - sight.LEAST_SURVIVAL):g} m block a path."
        )


class Pair:
    """A sender and a receiver, or an emitter and a sensor, at a moment."""

    def __init__(self, moment: Moment, sender: str, receiver: str) -> None:
        self.moment, self.scenario = moment, moment.settings
        self.sender, self.receiver = sender, receiver
        self.constants = constants_of(self.scenario)
        self.a, self.b = self.row(sender), self.row(receiver)
        if scan := self.scenario.units[receiver].scan(self.scenario.physics):
            self.b["frequency_mhz"] = self._best_tuning_mhz(scan.tunings_mhz)
        self.survival = self._survival(self.a)
        self.jammers = self._jammer_parts()
        self.interference = 0.0
        for jammer in sorted(self.jammers):  # Summed as a run does, to the last bit.
            self.interference += jammer.part
        self.tuned_a, self.tuned_b = self.a.copy(), self.b.copy()
        """As if both were on and in band, so that there are figures to show."""
        self.tuned_a["active"] = self.tuned_b["active"] = True
        if not radio.in_band(self.a, self.b):
            self.tuned_b["frequency_mhz"] = self.a["frequency_mhz"]

    def row(self, name: str) -> Record:
        record: Record = unit_records(self.scenario, [name], self.moment.time_s)[0]
        return record

    def _best_tuning_mhz(self, tunings_mhz: Floats) -> float:
        """The step of the receiver's scan that hears the sender best."""
        jammers = {name for name, unit in self.scenario.units.items() if unit.type == "jammer"}
        names = self.receiver, self.sender, *sorted(jammers - {self.sender})
        units = unit_records(self.scenario, names, self.moment.time_s)
        ground = self.constants, self.scenario.grid.elevation_m
        return float(scan_terms(units, 0, tunings_mhz, *ground)[1, 4])

    def power_terms(self, gain: str, *, terrain: bool = True) -> list[Term]:
        """The factors of the received power."""
        a, b, constants = self.a, self.b, self.constants
        heights = f"antennas at {a['z_m']:.0f} m and {b['z_m']:.0f} m"
        if constants["datum_m"]:
            heights += f", from a datum of {constants['datum_m']:.0f} m"
        apart = f"({number(radio.distance_km(a, b))} km + 1) squared"
        sent = f"1000 / {a['frequency_mhz']:g} MHz"
        terms = [
            Term("", "power", float(a["power"]), f"of {self.sender}"),
            Term("x", "height factor", radio.height_factor(a, b, constants), heights),
            Term("x", "frequency factor", radio.frequency_factor(a), sent),
            Term("/", "distance loss", radio.distance_loss(a, b), apart),
        ]
        if terrain:
            loss = 1 / self.survival if self.survival else math.inf
            survives = {0.0: "blocked", 1.0: "a clear line of sight"}
            note = survives.get(self.survival, f"{self.survival:.1%} survives the ground")
            terms.append(Term("/", "terrain loss", loss, note))
        return [*terms, Term("x", gain.replace("_", " "), float(constants[gain]))]

    def ridge(self) -> Ridge | None:
        grid, a, b = self.scenario.grid, self.a, self.b
        ends = [end[field].item() for end in (a, b) for field in ("column", "row", "z_m")]
        columns, rows, ground_m, ray_m = sight.profile(grid.elevation_m, *ends)
        if self.survival == 1:
            return None
        depths_m = np.maximum(ground_m - ray_m, 0.0)
        top, cell_km = int(depths_m.argmax()), grid.cell_m / 1000
        ticks = sum(sight.intrusion_ticks(depth_m, grid.cell_m) for depth_m in depths_m.tolist())
        x_km, y_km = (round(float(i[top] + 0.5) * cell_km, 7) for i in (columns, rows))
        return Ridge(
            (x_km, y_km),
            radio.distance_km(a, b) * top / (len(depths_m) - 1),
            float(ground_m[top]),
            float(depths_m[top]),
            ticks / sight.intrusion_ticks(1.0, sight.REFERENCE_CELL_M),
        )

    def _survival(self, source: Record) -> float:
        return survival_between(source, self.b, self.constants, self.scenario.grid.elevation_m)

    def _jammer_parts(self) -> tuple[JammerPart, ...]:
        names = sorted(name for name, unit in self.scenario.units.items() if unit.type == "jammer")
        return tuple(sorted(map(self._jammer_part, names), key=lambda jammer: -jammer.part))

    def _jammer_part(self, name: str) -> JammerPart:
        jammer, unit, receiver = self.row(name), self.scenario.units[name], self.b
        away = f"{number(radio.distance_km(jammer, receiver))} km from {self.receiver}"
        if self.a["type"] == radio.JAMMER:
            return JammerPart(name, 0.0, "jamming never hides a jammer")
        if not jammer["active"]:
            return JammerPart(name, 0.0, "between pulses" if unit.active else "switched off")
        if not radio.in_band(jammer, receiver):
            note = f"on {unit.frequency_mhz:g} MHz, out of band with {self.receiver}"
            return JammerPart(name, 0.0, note)
        if not radio.jamming(jammer, receiver, self.constants, 1.0):
            return JammerPart(name, 0.0, f"too weak to clear the noise floor, {away}")
        if not (survival := self._survival(jammer)):
            return JammerPart(name, 0.0, f"blocked by the ground, {away}")
        path = "in clear sight" if survival > 0.9995 else f"{survival:.1%} survives the ground"
        part = radio.jamming(jammer, receiver, self.constants, survival)
        return JammerPart(name, part, f"power {unit.power:g}, {unit.bandwidth}, {away}, {path}")
