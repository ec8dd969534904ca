"""Cosmic radiation, each of whose held detections is a SimPy process."""

import numpy as np
from simpy.events import Event, Process

from gems_des.clock import Clock, Steps
from gems_des.physics.compiled import Records
from gems_des.physics.emdar_noise import MOST_NEW, cosmic
from gems_des.replay.space_buffer import InPlace


class Cosmic:
    def __init__(self, clock: Clock, vessels: Records) -> None:
        self._clock, self._vessels = clock, vessels
        self.held: dict[int, None] = {}
        """The ids of the detections whose processes are alive, oldest first."""
        self._cycle_ends: dict[int, Event] = {}
        self._holds = np.empty((MOST_NEW * len(vessels), 2), np.int64)

    def show(self, time_s: float, cycle: int, buffer: InPlace) -> Records:
        """A cycle's blips, held and new. They are written in the buffer's room."""
        held, clock = np.fromiter(self.held, np.int64, len(self.held)), self._clock
        blips = buffer.room(len(held) + len(self._holds))
        shown, holding = cosmic(time_s, cycle, self._vessels, held, blips, self._holds)
        for detection, last_cycle in self._holds[:holding].tolist():
            if last_cycle not in self._cycle_ends:
                self._cycle_ends[last_cycle] = Event(clock)
            Process(clock, self._hold(detection, self._cycle_ends[last_cycle]))
        return blips[:shown]

    def end_cycle(self, cycle: int) -> None:
        if ended := self._cycle_ends.pop(cycle, None):
            ended.succeed()

    def _hold(self, detection: int, cleared: Event) -> Steps:
        """Its draws are fixed in advance, so it can sleep until the one that clears it."""
        self.held[detection] = None
        yield cleared
        del self.held[detection]
