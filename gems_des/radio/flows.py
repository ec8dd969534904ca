"""Flows: the SimPy processes that make messages."""

from collections.abc import Iterator
from itertools import count

import numpy as np
from simpy.events import Timeout

from gems_des.clock import Steps
from gems_des.physics.chance import exponentials, stream
from gems_des.physics.compiled import INSTANT_S
from gems_des.radio.exchange import Exchange
from gems_des.scenario.traffic import Flow
from gems_des.world import World

SCHEDULE_FIELDS = frozenset(("start", "every", "arrivals"))
LIMIT_FIELDS = frozenset(("count", "until"))
_DRAWS_AT_ONCE = 128


class FlowSource:
    def __init__(self, world: World, exchange: Exchange, name: str) -> None:
        self._clock, self._exchange, self._name = world.clock, exchange, name
        self._key = stream(world.scenario.seed, "arrivals", name)
        self._sent = self._ticks = 0
        self._last_s: float | None = None
        self.take(world.scenario.traffic[name])

    def take(self, flow: Flow) -> None:
        """Use these settings for the messages to come."""
        self._flow, self.plan = flow, self._exchange.plan(self._name, flow)
        most = flow.count if flow.count is not None else np.inf if flow.every_s else 1
        self._is_active = flow.active
        self._most = most if flow.every_s else min(most, 1)
        self._until_s = np.inf if flow.until_s is None else flow.until_s + INSTANT_S
        if flow.start_s > self._clock.now + INSTANT_S:
            # Put off, it starts afresh, even if a message fell due in this very instant.
            due, self._last_s = self._exchange.due, None
            due[:] = [request for request in due if request[0] != self._name]

    def run(self) -> Steps:
        clock, due, settle = self._clock, self._exchange.due, self._exchange.settle
        request = self._name, self._make
        for time_s in self._times_s():
            if time_s > self._until_s or self._sent >= self._most:
                return
            delay_s = time_s - clock.now
            yield Timeout(clock, delay_s if delay_s > 0 else 0.0)
            self._last_s = time_s
            self._ticks += 1
            due.append(request)
            settle()

    def _make(self) -> None:
        # Checked again, since the timeline may have changed the flow within this instant.
        if self._is_active and self._sent < self._most and self._clock.now <= self._until_s:
            self._sent += 1
            self._exchange.create(self.plan)

    def _times_s(self) -> Iterator[float]:
        flow, last_s = self._flow, self._last_s
        time_s = max(flow.start_s, self._clock.now)
        if flow.every_s is None:
            yield time_s
        elif flow.arrivals == "fixed":
            first_s = time_s if last_s is None else max(time_s, last_s + flow.every_s)
            yield from (first_s + tick * flow.every_s for tick in count())
        else:
            gaps = np.empty(_DRAWS_AT_ONCE)
            for first in count(self._ticks, _DRAWS_AT_ONCE):
                exponentials(self._key, first, gaps)
                times_s = (time_s + np.cumsum(gaps * flow.every_s)).tolist()
                time_s = times_s[-1]
                yield from times_s
