"""The EMDAR console, which plays in the browser on the shared playhead."""

from collections.abc import Sequence
from typing import Any, ClassVar

import param
from panel.custom import JSComponent
from panel.viewable import Viewable

from gems_des.physics.emdar import ARRAYS, BANDS
from gems_des.physics.emdar_records import ORIGINS
from gems_des.replay.replay import Replay
from gems_des.replay.viewpoint import viewpoints
from gems_des.scenario.space import Space
from gems_des.views.charts.emdar import BAND_DOTS, MISS_FILLS
from gems_des.views.emdar.tables import MISSES, watch
from gems_des.views.page import Context, Page, notice
from gems_des.views.style import SHEET, asset
from gems_des.views.transport import script

HISTORIES = (30, 60, 120, 300)
"""How many cycles a waterfall can show."""
WINDOW_BLIPS = 250_000
"""About how many blips a server sends at once."""
_BLIPS_A_CYCLE = 40


class Console(JSComponent):
    """Four arrays with their waterfalls, and a plan view, for each of `observers` in turn.

    Only with `truth` is there a reveal switch, and only then is the browser sent anything that an
    operator could not see, whatever the replay holds. If `is_served`, a long run goes to the
    browser a window at a time. For a run that is still going, call `extend` as it grows.
    """

    observers = param.List(item_type=str)
    observer = param.String(doc="Whose console is on show.")
    revealed = param.Boolean(False, doc="Whether the truth is on show, if it was sent.")
    marking = param.Boolean(False, doc="Whether a click on a blip marks or unmarks it.")
    marks = param.List(doc="`observer time_s array range band level` of each marked blip.")
    watches = param.List(doc="What the browser holds.")
    end_s = param.Number(0.0)
    words = param.Dict()

    _esm = script("emdar/watch.js", "emdar/arrays.js", "emdar/plan.js", "emdar/console.js")
    _stylesheets: ClassVar = [SHEET, asset("emdar/console.css")]

    def __init__(
        self,
        replay: Replay,
        observers: Sequence[str],
        *,
        truth: bool = False,
        is_served: bool = True,
        **params: Any,
    ) -> None:
        words = {
            "arrays": list(ARRAYS),
            "bands": [[name, *look] for name, look in BAND_DOTS.items()],
            "histories": list(HISTORIES),
            "origins": list(ORIGINS),
            "misses": [MISS_FILLS[miss][0] for miss in MISSES],
        }
        settings = {"sizing_mode": "stretch_both", "margin": 0, "observer": observers[0]} | params
        settings |= {"observers": list(observers), "words": words}
        super().__init__(**settings)  # type: ignore[no-untyped-call]
        self._replay, self._truth = replay, truth
        self._allowed = tuple(observers)  # A browser can set any parameter, but not this.
        self._is_live = False
        self._history_s = HISTORIES[1] * (replay.scenario.space or Space()).cycle_s
        self.end_s = replay.end_s
        if is_served:
            self._send(0.0, 0.0)
            self.param.watch(lambda *_: self._send(*self._needed_s), "observer")
        else:
            self.watches = [watch(replay, name, 0, replay.end_s, truth=truth) for name in observers]

    def extend(self, replay: Replay, since_s: float = 0.0) -> None:
        """Take a later stretch of the same run, for a playhead that is at `since_s` or beyond."""
        self._replay, self._is_live = replay, True
        self._send(since_s - self._history_s, replay.end_s)
        self.end_s = replay.end_s

    def _handle_msg(self, data: Any) -> None:
        match data:
            case [int() | float() as from_s, int() | float() as until_s]:
                self._history_s = max(self._history_s, until_s - from_s)
                self._send(from_s, until_s)

    def _send(self, from_s: float, until_s: float) -> None:
        """A window that covers these times, with room to play on and to go back."""
        replay, self._needed_s = self._replay, (from_s, until_s)
        space = replay.scenario.space
        assert space is not None
        cycles = WINDOW_BLIPS / (_BLIPS_A_CYCLE + len(BANDS) * len(space.vessels))
        ahead_s = max(cycles, HISTORIES[-1]) * space.cycle_s
        start_s = max(0.0, from_s - (0 if self._is_live else ahead_s / 4))
        end_s = min(replay.end_s, until_s + ahead_s)
        observer = self.observer if self.observer in self._allowed else self._allowed[0]
        self.watches = [watch(replay, observer, start_s, end_s, truth=self._truth)]


def _build(context: Context) -> Viewable:
    replay = context.replay
    observers = [viewpoint.name for viewpoint in viewpoints(replay) if viewpoint.kind == "vessel"]
    if not observers:
        return notice("No vessel has EMDAR. Under space in the scenario, give one emdar: true.")
    space = replay.scenario.space
    assert space is not None
    first = next((name for name in space.vessels if name in observers), observers[0])
    truth = context.viewpoint.is_truth
    return Console(replay, observers, truth=truth, is_served=context.is_served, observer=first)


CONSOLE = Page("EMDAR", lambda replay, _: replay.scenario.space is not None, _build)
