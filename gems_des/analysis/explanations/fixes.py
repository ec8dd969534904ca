"""A single change that would alter a verdict, and what the searches for one have in common."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from gems_des.analysis.moment import Moment
from gems_des.analysis.plans.sites import Ground, position_of
from gems_des.analysis.plans.threats import Hearing, Threats, hearing_text
from gems_des.physics.compiled import Flags, Floats, Records
from gems_des.scenario.builder import build
from gems_des.scenario.model import Scenario
from gems_des.scenario.quantities import FREQUENCY
from gems_des.scenario.units import MAST, Unit

SHORT_MOVE_KM = 1.0
_MOST_MOVE_STEPS = 50
_MOST_TRIALS = 3
_COMPASS = (
    "north",
    "north-east",
    "east",
    "south-east",
    "south",
    "south-west",
    "west",
    "north-west",
)

type Edits = Mapping[str, Mapping[str, Any]]
"""New values by unit and field. A unit that the scenario lacks is added."""


@dataclass(frozen=True)
class Fix:
    """One change, and what it does. A run has borne it out."""

    kind: str
    """`switch`, `power`, `sensitivity`, `mast`, `bandwidth`, `frequency`, `move` or `relay`."""
    change: str
    values: dict[str, Any]
    """The paths and values that make it, for `with_values`, `--set` or a timeline."""
    margin: float | None
    """Afterwards. None if the sensor is then out of band."""
    delay_s: float | None
    added_delay_s: float
    hearing: tuple[Hearing, ...]
    """Which of the other sides' sensors would then hear the senders."""
    newly_heard: tuple[Hearing, ...]
    cut: tuple[tuple[str, str], ...]
    """The other links that work now and would then not."""
    _moment: Moment = field(repr=False, compare=False)

    @cached_property
    def scenario(self) -> Scenario:
        """The scenario with the change; if that is for a later time, as the world then stood."""
        return self._moment.as_start().with_values(self.values)

    @property
    def delay(self) -> str:
        """Such as `1.5 s (+0.75)`."""
        added = f" ({self.added_delay_s:+.2g})" if abs(self.added_delay_s) > 1e-9 else ""
        return "-" if self.delay_s is None else f"{self.delay_s:.3g} s{added}"

    @property
    def side_effects(self) -> str:
        """Who would hear, and which links it cuts."""
        heard = hearing_text(self.hearing) + ("" if self.hearing else " hears")
        if self.newly_heard:
            is_all = set(self.newly_heard) == set(self.hearing)
            heard += " (new)" if is_all else f" (new: {hearing_text(self.newly_heard)})"
        links = [f"{sender} to {receiver}" for sender, receiver in self.cut]
        shown = ", ".join(links[:3]) + (f" and {len(links) - 3} more" if len(links) > 3 else "")
        return f"{heard}; cuts {shown}" if links else heard

    @property
    def cost(self) -> str:
        return self.side_effects if self.delay_s is None else f"{self.delay}; {self.side_effects}"


class Change(NamedTuple):
    kind: str
    text: str
    edits: Edits

    @property
    def values(self) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for name, fields in self.edits.items():
            if "type" in fields:
                values[f"units.{name}"] = dict(fields)
            else:
                values |= {f"{name}.{key}": value for key, value in fields.items()}
        return values


class Options(NamedTuple):
    """Ways to make one kind of change, the smallest first."""

    variants: Mapping[str, Records]
    """For each unit that changes, a row for each way."""
    change: Callable[[int], Change]


class FixSearch:
    """Lists the changes to a unit, and puts together the small worlds in which they are tried."""

    def __init__(self, moment: Moment, side: str) -> None:
        self.moment, self.scenario = moment, moment.settings
        self.threats = Threats(self.scenario, side)
        self.ground = Ground(self.scenario.grid)

    def rows(self, name: str, count: int = 1, **settings: object) -> Records:
        unit = self.scenario.units[name].model_copy(update=settings)
        return np.repeat(self.threats.rows([unit]), count)

    def switches(self, *names: str) -> Options:
        off = [name for name in names if not self.scenario.units[name].active]
        edits = {name: {"active": True} for name in off}
        change = Change("switch", f"Switch on {' and '.join(off)}", edits)
        return Options({name: self.rows(name, active=True) for name in off}, lambda _: change)

    def levels(self, name: str, key: str) -> Options:
        """Of `power` or `sensitivity`."""
        now = getattr(self.scenario.units[name], key)
        levels = _nearest_first(np.arange(1, 101) / 10, now)
        rows = self.rows(name, len(levels))
        rows[key] = levels
        return Options({name: rows}, lambda i: _setting(name, key, now, float(levels[i])))

    def masts(self, name: str) -> Options:
        now_m = self.scenario.units[name].mast_m
        masts_m = _nearest_first(np.arange(2 * MAST.high + 1) / 2, now_m)
        rows = self.rows(name, len(masts_m), mast_m=0.0)
        rows["z_m"] += masts_m
        return Options({name: rows}, lambda i: _setting(name, "mast", now_m, masts_m[i], " m"))

    def bandwidths(self, *names: str) -> Options:
        units = self.scenario.units
        ways = [
            (bandwidth, changing)
            for changing in dict.fromkeys([*((name,) for name in names), names])
            for bandwidth in ("medium", "narrow", "wide")
            if all(units[name].bandwidth != bandwidth for name in changing)
        ]
        variants = {
            name: self.threats.rows(
                units[name].model_copy(update={"bandwidth": to} if name in changing else {})
                for to, changing in ways
            )
            for name in names
        }

        def change(index: int) -> Change:
            to, changing = ways[index]
            text = f"Give {' and '.join(changing)} a {to} bandwidth"
            return Change("bandwidth", text, {name: {"bandwidth": to} for name in changing})

        return Options(variants, change)

    def frequencies(self, *names: str, also_mhz: float) -> Options:
        """All to one frequency: `also_mhz`, or else the nearest whole one to the first unit's."""
        now_mhz = [self.scenario.units[name].frequency_mhz for name in names]
        whole_mhz = np.arange(FREQUENCY.high, FREQUENCY.low - 1, -1.0)
        tunings_mhz = np.array([also_mhz, *now_mhz, *_nearest_first(whole_mhz, now_mhz[0])])
        variants = {name: self.rows(name, len(tunings_mhz)) for name in names}
        for rows in variants.values():
            rows["frequency_mhz"] = tunings_mhz

        def change(index: int) -> Change:
            to_mhz = float(tunings_mhz[index])
            edits: dict[str, dict[str, Any]] = {}
            for name in names:
                if (unit := self.scenario.units[name]).scan_mhz:
                    edits[name] = {"frequency": to_mhz, "scan": None}
                elif unit.frequency_mhz != to_mhz:
                    edits[name] = {"frequency": to_mhz}
            return Change("frequency", f"Tune {' and '.join(edits)} to {to_mhz:g} MHz", edits)

        return Options(variants, change)

    def moves(self, name: str) -> Options:
        unit, home, cell_km = self.scenario.units[name], self.rows(name), self.ground.cell_km
        reach_km = max(SHORT_MOVE_KM, 1.5 * cell_km)
        stride = math.ceil(reach_km / cell_km / _MOST_MOVE_STEPS)
        cell = home["row"] * self.ground.columns + home["column"]
        cells = self.ground.around(cell, math.ceil(reach_km / cell_km / stride) + 1, stride)
        rows = self.ground.placed(home, unit.mast_m, cells)
        away_km = np.hypot(rows["x_km"] - home["x_km"], rows["y_km"] - home["y_km"])
        nearest = np.argsort(away_km, kind="stable")[: np.count_nonzero(away_km <= reach_km)]
        rows = rows[nearest]

        def change(index: int) -> Change:
            x_km, y_km = position_of(rows[index])
            east_km, north_km = x_km - unit.position_km[0], y_km - unit.position_km[1]
            way = _COMPASS[round(math.atan2(east_km, north_km) / math.tau * 8) % 8]
            far_m = 1000 * math.hypot(east_km, north_km)
            text = f"Move {name} {far_m:.0f} m {way}, to [{x_km:g}, {y_km:g}]"
            return Change("move", text, {name: {"position": [x_km, y_km]}})

        return Options({name: rows}, change)

    def trial(self, names: Iterable[str], edits: Edits, **parts: Any) -> Scenario:
        """Just these units, as changed and standing still."""
        units = {name: _settings(self.scenario.units[name]) for name in names}
        for name, fields in edits.items():
            merged = units.get(name, {}) | dict(fields)
            units[name] = {key: value for key, value in merged.items() if value is not None}
        physics = self.scenario.physics.model_dump(mode="json")
        return build({"units": units, "physics": physics} | parts, None, self.scenario.grid)

    def cut_links(self, changed: Mapping[str, Unit]) -> tuple[tuple[str, str], ...]:
        """The links that work, and would not with these units in place of their namesakes."""
        units = self.scenario.units
        touched = [name for name in changed if name in units and units[name].type == "transceiver"]
        cut: set[tuple[str, str]] = set()
        for name in touched:
            kind = "transceiver", units[name].side
            peers = [n for n, unit in units.items() if (unit.type, unit.side) == kind and n != name]
            works = []
            for world in (units, units | dict(changed)):
                own, others = (self.threats.rows(world[n] for n in ns) for ns in ([name], peers))
                both = self.threats.margins(own, others), self.threats.margins(others, own)
                works.append(np.array(both) > 0)
            for is_inward, peer in np.argwhere(works[0] & ~works[1]):
                cut.add((peers[peer], name) if is_inward else (name, peers[peer]))
        return tuple(sorted(cut))


def smallest(
    kinds: Iterable[Options],
    succeeds: Callable[[Mapping[str, Records]], Flags],
    tried: Callable[[Change], Fix | None],
) -> Iterator[Fix]:
    """Of each kind, the first change that the kernels pass and a run bears out."""
    for options in kinds:
        if options.variants:
            changes = map(options.change, np.flatnonzero(succeeds(options.variants)).tolist())
            real = (change for change in changes if change.edits)
            yield from islice(filter(None, map(tried, islice(real, _MOST_TRIALS))), 1)


def newly_heard(before: Sequence[Hearing], after: Sequence[Hearing]) -> tuple[Hearing, ...]:
    """The hearings that are new, or at a higher tier."""
    return tuple(h for h in after if h not in before and h._replace(tier="confirmed") not in before)


def _nearest_first(values: Floats, now: float) -> Floats:
    others: Floats = values[values != now]
    return others[np.argsort(abs(others - now), kind="stable")]


def _setting(name: str, key: str, now: float, to: float, unit: str = "") -> Change:
    text = f"{'Raise' if to > now else 'Lower'} {name}'s {key} from {now:g} to {to:g}{unit}"
    return Change(key, text, {name: {key: float(to)}})


def _settings(unit: Unit) -> dict[str, Any]:
    passing = {"waypoints", "loop", "resting", "group", "site", "queue_limit"}
    return unit.model_dump(mode="json", exclude_none=True, exclude=passing)
