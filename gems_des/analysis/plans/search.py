"""The search for chains of relays.

A signal is in proportion to power over frequency, so each hop has a ceiling: the frequency below
which it keeps its margin at full power. One search for the chains with the highest ceilings thus
serves every frequency at which the same jammers and sensors are in band.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from gems_des.analysis.moment import Moment
from gems_des.analysis.plans.sites import Ground
from gems_des.analysis.plans.threats import Threats
from gems_des.physics.compiled import Floats, Ints, Records
from gems_des.physics.field import link_terms
from gems_des.physics.radio import OK
from gems_des.physics.relays import can_tune_to, fill_signals, widest_chains
from gems_des.physics.threads import in_parts

MOST_SITES = 2000
"""A map with no more dry cells than this is searched in full."""
_MOST_CLOSE_SITES = 1500
_SITES_PER_THREAD = 500
_NEAR_MISS = 0.7
"""A chain with this share of the ceiling that it needs may get there when its relays shift."""
_MOST_SHIFTS = 16
_ROAMING_RATIO = 1.25
"""A jammer that retunes is weaker at higher frequencies; a band is never wider than this for it."""


@dataclass(frozen=True)
class Request:
    """What is asked of a plan."""

    moment: Moment
    source: str
    destination: str
    margin: float
    power: float
    mast_m: float
    min_frequency_mhz: float
    max_frequency_mhz: float
    max_relays: int
    max_heard: int | None
    max_latency_s: float | None
    count_faint: bool
    afloat: bool = False


class Band(NamedTuple):
    """Frequencies at which the same threats count."""

    frequencies_mhz: Floats
    threats: Threats
    most_heard: int


class Chain(NamedTuple):
    band: Band
    cells: tuple[int, ...]
    """Where the relays stand."""
    heard: int
    ceiling_mhz: float

    @property
    def frequencies_mhz(self) -> Floats:
        """Those at which it works, from the lowest."""
        return self.band.frequencies_mhz[self.band.frequencies_mhz < self.ceiling_mhz]


class Search:
    def __init__(self, request: Request) -> None:
        self.request = request
        scenario = request.moment.settings
        self.ground = Ground(scenario.grid, afloat=request.afloat)
        source, destination = (scenario.units[n] for n in (request.source, request.destination))
        script = request.moment.time_s == 0
        self._threats = Threats(scenario, source.side, script=script)
        self._unhunted = Threats(scenario, source.side, script=script, hunted=False)
        alike = {"power": request.power, "bandwidth": source.bandwidth, "active": True}
        self._ends = self._threats.rows(u.model_copy(update=alike) for u in (source, destination))
        self.bands = list(self._bands())

    def sites(self, cells: Sequence[int] | Ints, frequency_mhz: float) -> Records:
        """The source, the destination, and a relay in each of these cells, all at full power."""
        relays = self.ground.placed(self._ends[:1], self.request.mast_m, np.array(cells, np.int64))
        sites = np.concatenate([self._ends, relays], dtype=relays.dtype)
        sites["frequency_mhz"] = frequency_mhz
        return sites

    def chains(self) -> list[Chain]:
        """For each band, the best chains for each count of relays and of senders that are heard."""
        cells, side = self.ground.between(self._ends, MOST_SITES)
        if not self.request.max_relays:
            return self.among(())
        if side == 1:
            return self.among(cells)
        first = [self._shifted(chain, side) for chain in self.among(cells, _NEAR_MISS)]
        # The ground about the ends and about good relays is worth a closer look, for any chain.
        ends = self._ends["row"] * self.ground.columns + self._ends["column"]
        good = np.unique([cell for chain in first for cell in chain.cells]).astype(np.int64)
        near = self.ground.around(ends, 6, math.ceil(side / 4)), self.ground.around(good, 1)
        close = np.setdiff1d(np.concatenate(near), good)
        close = close[:: math.ceil((len(close) + 1) / _MOST_CLOSE_SITES)]
        again = self.among(np.unique(np.concatenate([cells, good, close])), _NEAR_MISS)
        settled = {chain.cells for chain in first}
        return first + [c if c.cells in settled else self._shifted(c, side) for c in again]

    def among(self, cells: Sequence[int] | Ints, share: float = 1.0) -> list[Chain]:
        """The best chains through these cells, down to a `share` of each band's lowest."""
        lowest_mhz = share * self.request.min_frequency_mhz
        cells = self._usable(np.array(cells, np.int64), lowest_mhz)
        signals = self._signals(cells, lowest_mhz)
        most_hops = min(self.request.max_relays, len(cells)) + 1
        return [
            chain
            for band in self.bands
            for chain in self._best(
                band, cells, signals, share * band.frequencies_mhz[0], most_hops, band.most_heard
            )
        ]

    def _usable(self, cells: Ints, lowest_mhz: float) -> Ints:
        """A lone relay must reach both ends, and each of two must reach one."""
        if self.request.max_relays > 2:
            return cells
        sites = self.sites(cells, lowest_mhz)
        pairs = np.ascontiguousarray(np.argwhere(np.ones((2, len(cells)))) + np.array([0, 2]))
        states = link_terms(sites, pairs, *self._threats.ground, np.zeros(len(sites)))[:, 0]
        ends_reached = (states == OK).reshape(2, -1).sum(0)
        usable: Ints = cells[ends_reached >= 3 - self.request.max_relays]
        return usable

    def _shifted(self, chain: Chain, side: int) -> Chain:
        """Let all the relays move together within ever smaller squares, while that helps."""
        stride = math.ceil(side / 3)
        for _ in range(_MOST_SHIFTS if chain.cells else 0):
            cells = self.ground.around(chain.cells, 3, stride)
            to_beat_mhz = chain.ceiling_mhz * (1 + 1e-9)
            signals, hops = self._signals(cells, to_beat_mhz), len(chain.cells) + 1
            better = self._best(chain.band, cells, signals, to_beat_mhz, hops, chain.heard, np.inf)
            if same_length := [found for found in better if len(found.cells) + 1 == hops]:
                chain = max(same_length, key=lambda found: found.ceiling_mhz)
            elif stride == 1:
                break
            else:
                stride = math.ceil(stride / 2)
        return chain

    def _signals(self, cells: Sequence[int] | Ints, lowest_mhz: float) -> Floats:
        """Between all sites, as at 1 MHz; 0 for those out of range at the lowest frequency."""
        sites = self.sites(cells, lowest_mhz)
        signals = np.zeros((len(sites), len(sites)))
        fill = partial(fill_signals, sites, *self._threats.ground, signals)
        in_parts(fill, len(sites) // _SITES_PER_THREAD)
        signals *= lowest_mhz
        return signals

    def _best(
        self,
        band: Band,
        cells: Sequence[int] | Ints,
        signals: Floats,
        to_beat_mhz: float,
        most_hops: int,
        most_heard: int,
        enough_mhz: float | None = None,
    ) -> Iterator[Chain]:
        probe_mhz, threats = band.frequencies_mhz[0], band.threats
        sites, floor = self.sites(cells, probe_mhz), threats.scenario.physics.noise_floor
        worth_mhz = 1 / (floor + self.request.margin + threats.interference(sites))
        _, received, needed = threats.hearing(sites)
        excess = received / floor if self.request.count_faint else received / needed
        share = 1.0 if self.request.count_faint else sites["share"]
        loud_mhz = probe_mhz * share * np.nan_to_num(excess).max(1, initial=0.0)
        span_mhz = float(to_beat_mhz), float(enough_mhz or band.frequencies_mhz[-1])
        most_heard = min(most_heard, most_hops) if loud_mhz.any() else 0
        ceilings, steps = widest_chains(
            signals, worth_mhz, loud_mhz, span_mhz, most_hops, most_heard
        )
        for hops, heard in np.argwhere(ceilings[:, :, 1]).tolist():
            site, level, relays = 1, heard, []
            for hop in range(hops, 1, -1):
                site, was_heard = divmod(int(steps[hop, level, site]), 2)
                level -= was_heard
                relays.append(int(cells[site - 2]))
            yield Chain(band, tuple(reversed(relays)), heard, float(ceilings[hops, heard, 1]))

    def _bands(self) -> Iterator[Band]:
        request = self.request
        low_mhz, high_mhz = request.min_frequency_mhz, request.max_frequency_mhz
        whole_mhz = np.arange(math.ceil(low_mhz), high_mhz)
        tried_mhz = np.unique([low_mhz, *whole_mhz, high_mhz])
        probes = np.repeat(self._ends[:1], len(tried_mhz))
        probes["frequency_mhz"] = tried_mhz
        most_heard = request.max_relays + 1 if request.max_heard is None else request.max_heard
        cases = [(self._threats, most_heard)]
        if self._threats.has_hunters:  # They never learn of a chain that nobody confirms.
            cases.append((self._unhunted, 0))
        for threats, limit in cases:
            jams = can_tune_to(probes, threats.jammers)
            roams = (jams & (np.ptp(threats.jammers.spans_mhz, axis=1) > 0)).any(1)
            part = roams * np.ceil(np.log(tried_mhz) / math.log(_ROAMING_RATIO))
            keys = np.column_stack([jams, can_tune_to(probes, threats.sensors), part])
            kinds = np.unique(keys, axis=0, return_inverse=True)[1]
            for kind in range(kinds.max() + 1):
                yield Band(tried_mhz[kinds == kind], threats, limit)
