"""A live exercise as its browsers get it: one frame a tick, and each viewpoint's share of that."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Event, RLock, Thread
from typing import Any

from gems_des.replay.moments import Moment, moments
from gems_des.replay.replay import Replay
from gems_des.replay.viewpoint import Viewpoint, seen_from
from gems_des.scenario.model import Scenario
from gems_des.simulation.exercise import Exercise
from gems_des.views.emdar.console import HISTORIES
from gems_des.views.ground.feed import MapFeed
from gems_des.views.live.spectrum import LiveWaterfall
from gems_des.views.spectrum.analyser import Sweep

TICK_S = 0.5
MOST_MOMENTS = 200
_TICKS_HELD = 4
"""A playhead runs about a tick behind the exercise, so that it always has something to play."""
_AFTERGLOW_S = 1.0
"""The map shows a failed hop for a little while."""


@dataclass(frozen=True, eq=False)
class Frame:
    replay: Replay
    """The truth from `since_s` to now."""
    since_s: float
    settings: Scenario
    cue: dict[str, Any]
    state: str
    """One of ready, live, paused and ended."""


@dataclass(frozen=True, eq=False)
class View:
    """All that a viewpoint's browsers are sent comes from here."""

    replay: Replay
    moments: list[Moment]
    map: dict[str, Any] | None
    since_s: float
    cue: dict[str, Any]
    state: str


class Broadcast:
    """The server calls pages from several threads, so the exercise is only reached through this."""

    def __init__(self, exercise: Exercise) -> None:
        self._exercise, self._lock = exercise, RLock()
        self._ticks_s = deque([0.0], _TICKS_HELD + 1)
        self._views: dict[Viewpoint, tuple[Frame, View]] = {}
        self._sweeps: dict[tuple[Viewpoint, str], tuple[Frame, LiveWaterfall, Sweep]] = {}
        self.frame = self._frame()

    @contextmanager
    def steering(self) -> Iterator[Exercise]:
        with self._lock:
            try:
                yield self._exercise
            finally:
                self.frame = self._frame()

    def tick(self) -> None:
        if self._exercise.is_playing:
            with self.steering() as exercise:
                exercise.tick()
                self._ticks_s.append(exercise.time_s)

    @contextmanager
    def running(self) -> Iterator[None]:
        """Ticks meanwhile, and finishes the exercise afterwards."""

        def run() -> None:
            while not is_over.wait(TICK_S):
                self.tick()

        is_over, clock = Event(), Thread(target=run, daemon=True)
        clock.start()
        try:
            yield
        finally:
            is_over.set()
            with self.steering() as exercise:
                exercise.finish()

    def view(self, viewpoint: Viewpoint) -> View:
        """It is worked out once a frame, however many browsers want it, and only if one does."""
        frame, view = self._views.get(viewpoint, (None, None))
        if view and frame is self.frame:
            return view
        with self._lock:
            frame, view = self._views.get(viewpoint, (None, None))
            if not view or frame is not self.frame:
                view = self._view(viewpoint, view)
                self._views[viewpoint] = self.frame, view
            return view

    def sweep(self, viewpoint: Viewpoint, sensor: str) -> Sweep:
        """The spectrum of one of the viewpoint's own sensors, also worked out once a frame."""
        with self._lock:
            frame, fall, sweep = self._sweeps.get((viewpoint, sensor), (None, None, {}))
            if frame is not self.frame:
                side = None if viewpoint.is_truth else viewpoint.name
                fall = fall or LiveWaterfall(sensor, side, self._exercise.so_far)
                sweep = fall.extended(self.frame.replay, self.frame.since_s)
                self._sweeps[viewpoint, sensor] = self.frame, fall, sweep
            return sweep

    def _frame(self) -> Frame:
        exercise = self._exercise
        settings, now_s = exercise.simulation.scenario, exercise.time_s
        since_s = max(0.0, self._ticks_s[0] - _AFTERGLOW_S)
        waterfall_s = HISTORIES[-1] * settings.space.cycle_s if settings.space else 0.0
        playing, speed = exercise.is_playing, exercise.speed
        time_s = max(self._ticks_s[0], now_s - TICK_S * speed) if playing else now_s
        cue = {"time_s": time_s, "playing": playing, "speed": speed, "until_s": now_s}
        at_rest = "ended" if exercise.has_ended else "paused" if now_s else "ready"
        replay = exercise.recent(since_s, since_s - waterfall_s)
        return Frame(replay, since_s, settings, cue, "live" if playing else at_rest)

    def _view(self, viewpoint: Viewpoint, last: View | None) -> View:
        frame = self.frame
        known = seen_from(frame.replay, viewpoint)
        if last and (from_s := last.replay.end_s) >= frame.since_s:
            found = [moment for moment in last.moments if moment.time_s < from_s]
            found += [moment for moment in moments(known) if moment.time_s >= from_s]
        else:  # Nobody was watching.
            found = moments(seen_from(self._exercise.so_far(), viewpoint))
        ground = _ground(known, frame.since_s) if known.scenario.units else None
        return View(known, found[-MOST_MOMENTS:], ground, frame.since_s, frame.cue, frame.state)


def _ground(known: Replay, since_s: float) -> dict[str, Any]:
    feed = MapFeed(known)
    feed.state.starts_s = [since_s]
    return {"piece": feed.piece("window:0"), "contacts": feed.state.contacts, "end_s": known.end_s}
