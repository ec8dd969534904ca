"""A run against the wall clock, which an instructor steers."""

import os
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Self

from gems_des.errors import GemsError, Problem
from gems_des.files import user_path
from gems_des.replay.recent import Recent
from gems_des.replay.replay import Replay
from gems_des.scenario.changes import changed
from gems_des.scenario.model import Scenario
from gems_des.simulation.simulation import Simulation

FASTEST = 1000.0
LONGEST_TICK_S = 2.0
"""Of wall time. After a longer gap, such as a laptop's sleep, the run does not leap ahead."""
_BUSIEST_S, _SLICES = 0.25, 10
"""A run that cannot keep up with its speed falls behind, so that Pause is still heard."""


class Exercise:
    """It starts paused, and moves on at each `tick`. As a context, it finishes on the way out.

    Every action is one of the run's inputs, so the replay at `path` is an ordinary one.
    """

    def __init__(
        self,
        scenario: Scenario,
        path: str | os.PathLike[str],
        *,
        force: bool = False,
        wall_s: Callable[[], float] = time.monotonic,
    ) -> None:
        self.path, self._force, self._wall_s = user_path(path), force, wall_s
        self.simulation = Simulation(scenario, path, force=force)
        self.time_s, self.speed, self.is_playing, self.has_ended = 0.0, 1.0, False, False
        self.replay: Replay | None = None
        """What was saved at the end."""
        self.problem = ""
        """Why it ended by itself before its time, or could not be saved."""
        self._ticked_s, self._latest = wall_s(), self.simulation.snapshot()
        self._recent, self._has_acted = Recent(self._latest), False
        self._since_s = self._blips_since_s = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.finish()

    def conduct(self, *, playing: bool | None = None, speed: float | None = None) -> None:
        """Start, pause or change speed."""
        if speed is not None and not 0 < speed <= FASTEST:
            raise GemsError(f"the speed must be above 0 and at most {FASTEST:g}")
        self._catch_up()
        self.speed = speed or self.speed
        self.is_playing = self.is_playing if playing is None else playing

    def tick(self) -> None:
        """Run on for as long as has passed on the wall clock. At the scenario's end, finish."""
        now_s, before_s = self._wall_s(), self._ticked_s
        self._ticked_s = now_s
        if not self.is_playing:
            return
        start_s, duration_s = self.time_s, self.simulation.scenario.duration_s
        span_s = min(now_s - before_s, LONGEST_TICK_S) * self.speed
        try:
            for part in range(1, _SLICES + 1):
                until_s = min(round(start_s + span_s * part / _SLICES, 3), duration_s)
                if until_s > self.time_s:
                    self.simulation.advance(until_s)
                    self.time_s = until_s
                if self._wall_s() - now_s > _BUSIEST_S:
                    break
        except GemsError as error:
            self._salvage(error)
        if self.time_s == duration_s:
            self.finish()

    def set(self, values: Mapping[str, object], note: str = "") -> None:
        """Change settings now. If one is at fault, or would foil the scenario, none changes."""
        self._catch_up()
        before = self.simulation.scenario
        after, _ = changed(before, values)
        foiled_anyway = {who for who, _ in self._foiled(before)}
        for who, error in self._foiled(after):
            if who not in foiled_anyway:
                raise GemsError(Problem(f"{who} could then not make its change"), *error.problems)
        self.simulation.set(values)
        self._acted(note)

    def send(
        self, source: str, destination: str | None, note: str = "", **settings: object
    ) -> None:
        """Send a message now, with a flow's `settings` such as `ttl`."""
        self._catch_up()
        self.simulation.send(source, destination, flow=None, **settings)
        self._acted(note)

    def note(self, text: str) -> None:
        self._catch_up()
        self._acted(text)

    def recent(self, since_s: float = 0.0, blips_since_s: float = 0.0) -> Replay:
        """The run from these times to now. What came before them is not to be had here again."""
        self._since_s = max(self._since_s, since_s)
        self._blips_since_s = max(self._blips_since_s, blips_since_s)
        if not self.has_ended:
            news = self.simulation.rows_since(self._recent.had)
            times_s = self.time_s, self._since_s, self._blips_since_s
            self._latest = self._recent.extended(news, *times_s)
        return self._latest

    def so_far(self) -> Replay:
        """The whole run, which takes longer the longer that it is."""
        return self.replay or (self._latest if self.has_ended else self.simulation.snapshot())

    def finish(self) -> None:
        """End here and save the replay, unless nothing has happened."""
        if self.has_ended:
            return
        self.recent()
        self.has_ended, self.is_playing = True, False
        if self.time_s or self._has_acted:
            self._save(lambda: self.simulation)
        else:
            self.simulation.abandon()

    def _save(self, simulation: Callable[[], Simulation]) -> None:
        try:
            self.replay = simulation().run(self.time_s)
        except GemsError as error:
            self.problem = f"{self.problem}\n{error}".strip()

    def _salvage(self, error: GemsError) -> None:
        """A run that fails writes nothing, so it is run again up to its last good moment."""
        self.has_ended, self.is_playing, self.problem = True, False, str(error)
        scenario, inputs = self._latest.scenario, self._latest.inputs
        self._save(lambda: Simulation(scenario, self.path, force=self._force, inputs=inputs))

    def _catch_up(self) -> None:
        self.tick()
        if self.has_ended:
            raise GemsError("the exercise has ended")

    def _acted(self, note: str) -> None:
        self._has_acted = True
        if note:
            self.simulation.note(note)
        self.recent()  # So that the input outlives a run that fails.

    def _foiled(self, scenario: Scenario) -> Iterator[tuple[str, GemsError]]:
        """The triggers, and the timeline's later entries, that would fail from these settings."""
        for number, trigger in enumerate(scenario.triggers, 1):
            try:
                changed(scenario, trigger.set)
            except GemsError as error:
                yield f"trigger {number}", error
        for entry in scenario.timeline_in_order:
            if entry.at_s > self.time_s and entry.set:
                try:
                    scenario, _ = changed(scenario, entry.set)
                except GemsError as error:
                    yield f"the timeline, at {entry.at_s:g} s,", error
