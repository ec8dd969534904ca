"""Moves a run's clock on to an exact point: a phase of an instant."""

from collections.abc import Callable
from contextlib import suppress
from itertools import repeat

from simpy.events import Event

from gems_des.clock import Phase
from gems_des.world import World

type Progress = Callable[[float], object]
"""Called now and then with the simulated time."""

_EVENTS_PER_SLICE = 500


class _Reached(Exception):
    """Ends the stepping, which so needs no check between events."""


class Stepper:
    def __init__(self, world: World) -> None:
        self._clock, self._recorder = world.clock, world.recorder
        self.is_stopping = False
        """Once true, a run to the close of an instant ends with the one that it has come to."""

    def step_to(
        self, time_s: float, phase: Phase, progress: Progress | None, or_until: Event | None
    ) -> None:
        clock = self._clock
        goal, step = self._goal(time_s, phase), clock.step

        def stop_now(_: object = None) -> None:
            nonlocal goal, time_s
            if not goal.processed:
                goal.callbacks.clear()
                time_s, goal = clock.now, self._goal(clock.now, phase)

        if or_until:
            or_until.callbacks.append(stop_now)
        with suppress(_Reached):
            while True:
                for _ in repeat(None, _EVENTS_PER_SLICE):
                    step()
                self._recorder.flush_full()
                if progress:
                    progress(clock.now)
                if self.is_stopping and phase == Phase.CLOSE and clock.now < time_s:
                    stop_now()
        self._recorder.flush_full()

    def _goal(self, time_s: float, phase: Phase) -> Event:
        def reach(_: Event) -> None:
            raise _Reached

        goal = self._clock.at(time_s, phase, key="~")
        goal.callbacks.append(reach)
        return goal
