"""EMDAR in a run: the system cycle."""

from collections.abc import Callable, Iterator
from itertools import count
from typing import NamedTuple

from gems_des.clock import Phase, Steps
from gems_des.emdar.cosmic import Cosmic
from gems_des.emdar.log import Log
from gems_des.emdar.sky import Sky
from gems_des.physics.compiled import Records
from gems_des.physics.emdar import ARRAYS, BANDS
from gems_des.physics.emdar_cycle import observe, place
from gems_des.physics.emdar_noise import inject
from gems_des.replay.buffers import TIME_DECIMALS
from gems_des.world import World

_BATCH_ROWS = 16_384
"""Observers go in batches of about this many rows, so that a fleet needs no great buffer."""


class Contact(NamedTuple):
    """A vessel's blip, where the observer's display put it."""

    time_s: float
    observer: str
    target: str
    band: str
    level: int
    array: str
    range: float
    x: float
    y: float


class Emdar:
    def __init__(self, world: World) -> None:
        self.on_cycle: list[Callable[[], None]] = []
        """Called after each cycle, once `shows` and `contacts` tell of it."""
        self._clock = world.clock
        self._sky = sky = Sky(world)
        self._log = Log(world, sky)
        self._cosmic = Cosmic(world.clock, sky.vessels)
        rows_each = len(BANDS) * max(1, len(sky.names))
        self._batch = max(1, _BATCH_ROWS // rows_each)
        self._batch_rows = self._batch * rows_each
        self._latest: list[Records] = []
        self._clock.process(self._cycles())

    def shows(self, observer: str, target: str | None, band: str | None, level: int) -> bool:
        """Whether the latest cycle showed a vessel's blip of at least this level."""
        return any(
            contact.level >= level and band in (None, contact.band)
            for contact in self.contacts(observer, target)
        )

    def contacts(self, observer: str | None, target: str | None) -> Iterator[Contact]:
        """The vessels' blips of the latest cycle."""
        names, index = self._sky.names, self._sky.index
        for blips in self._latest:
            for column, name in (("observer", observer), ("source", target)):
                if name is not None:
                    blips = blips[blips[column] == index[name]]
            columns = ["source" if field == "target" else field for field in Contact._fields]
            for time_s, o, t, band, level, array, *where in blips[columns].tolist():
                yield Contact(time_s, names[o], names[t], BANDS[band], level, ARRAYS[array], *where)

    def _cycles(self) -> Steps:
        """Times are multiples of the cycle's length, since a running sum would drift."""
        time_s, since_s, since_cycle, length_s = 0.0, 0.0, 0, 0.0
        for cycle in count():
            yield self._clock.at(time_s, Phase.STARTS)
            self._observe(time_s, cycle)
            self._add_noise(time_s, cycle)
            for listener in self.on_cycle:
                listener()
            if self._sky.space.cycle_s != length_s:
                since_s, since_cycle, length_s = time_s, cycle, self._sky.space.cycle_s
            time_s = round(since_s + (cycle + 1 - since_cycle) * length_s, TIME_DECIMALS)

    def _observe(self, time_s: float, cycle: int) -> None:
        sky, log, vessels = self._sky, self._log, self._sky.vessels
        place(time_s, sky.legs, sky.areas, vessels, sky.glare)
        self._latest.clear()
        for first in range(0, len(vessels), self._batch):
            blips, unseen = log.blips.room(self._batch_rows), log.unseen.room(self._batch_rows)
            shown, lost = observe(
                time_s, cycle, first, min(first + self._batch, len(vessels)),
                vessels, sky.bodies, sky.areas, sky.glare, sky.profiles,
                log.tallies, blips, unseen,
            )  # fmt: skip
            if self.on_cycle and shown:
                self._latest.append(blips[:shown].copy())
            log.blips.take(shown)
            log.unseen.take(lost)

    def _add_noise(self, time_s: float, cycle: int) -> None:
        sky = self._sky
        if sky.space.cosmic:
            self._log.add_false_alarms(self._cosmic.show(time_s, cycle, self._log.blips))
        self._cosmic.end_cycle(cycle)
        if len(sky.injections):
            blips = self._log.blips.room(len(sky.injections))
            shown = inject(time_s, cycle, sky.vessels, sky.injections, blips)
            self._log.add_false_alarms(blips[:shown])
