"""A SimPy environment whose instants run in the model's phases."""

from collections.abc import Callable, Generator
from enum import IntEnum
from operator import itemgetter
from typing import Any, override

import simpy
from simpy.events import Event, Timeout

from gems_des.errors import GemsError
from gems_des.physics.compiled import INSTANT_S

type Steps = Generator[Event, Any]
"""The body of a SimPy process."""

MOST_BEATS = 10_000


class Phase(IntEnum):
    """The order of things within one instant. The earliest phase with work always goes next."""

    CHANGES = 0
    """Behaviours and the timeline."""
    REFRESH = 1
    """The physics catches up with all of the changes together."""
    ARRIVALS = 2
    """Messages that ended a hop, and new ones."""
    EXPIRIES = 3
    TRIGGERS = 4
    USERS = 5
    STARTS = 6
    """Hop starts and EMDAR cycles."""
    CLOSE = 7


class Clock(simpy.Environment):
    """SimPy runs an instant's events in the order they were made; this sorts them into phases."""

    def __init__(self) -> None:
        super().__init__()
        self.phase: Phase | None = None
        self.calm = True
        """True while no phase has work."""
        self.beat = 0
        """Passes of the model in this instant since users first had their turn, or could have.

        With the time, it says exactly when an input came.
        """
        self.had_input = False
        self._due: list[list[tuple[str, Callable[[], object]]]] = [[] for _ in Phase]
        self._after_beat: list[Event] = []
        self._wake = Event(self)
        self.process(self._run_phases())

    def defer(self, phase: Phase, action: Callable[[], object], key: str = "") -> None:
        """Call `action` in a phase of this instant. Actions of one phase go in order of `key`."""
        self._due[phase].append((key, action))
        if self.calm:
            self.calm = False
            self._wake.succeed()

    def at(self, time_s: float, phase: Phase, key: str = "", value: Any = None) -> Event:
        """An event that happens in a phase of the instant at `time_s`."""
        event = Event(self)

        def arrive(_: object = None) -> None:
            self.defer(phase, lambda: event.succeed(value), key)

        if time_s <= self.now:
            arrive()
        else:
            Timeout(self, time_s - self.now).callbacks.append(arrive)
        return event

    @override
    def timeout(self, delay: float = 0, value: Any = None) -> Event:  # type: ignore[override]
        """As SimPy's, but it ends in the users' phase of its instant."""
        if not delay >= 0:
            raise ValueError(f"a delay must be 0 or more, not {delay}")
        return self.at(self.now + delay, Phase.USERS, value=value)

    def next_beat(self) -> Event:
        """The users' phase after the model's next pass in this instant."""
        self._after_beat.append(Event(self))
        return self._after_beat[-1]

    def _run_phases(self) -> Steps:
        phases, due = list(Phase), self._due
        while True:
            yield self._wake
            last_s = self.now + INSTANT_S
            while True:
                # Let everything else in this instant come in, or finish what a phase set off.
                while (next_s := self.peek()) <= last_s:
                    yield Timeout(self, next_s - self.now)
                self.phase = phase = next((phase for phase in phases if due[phase]), None)
                if phase is None:
                    break
                actions, due[phase] = due[phase], []
                actions.sort(key=itemgetter(0))
                for _, action in actions:
                    action()
                if phase != Phase.USERS and (self.beat or self.had_input or phase > Phase.EXPIRIES):
                    self.count_beat()
            self.calm, self.beat, self.had_input = True, 0, False
            self._wake = Event(self)

    def count_beat(self) -> None:
        self.beat += 1
        if self.beat > MOST_BEATS:
            raise GemsError(
                f"at {self.now:g} s, events keep setting each other off and time cannot move on; "
                "put a delay somewhere in the circle"
            )
        while self._after_beat:
            self.defer(Phase.USERS, self._after_beat.pop().succeed)
