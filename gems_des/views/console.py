"""The EMDAR console, which plays in the browser on the shared playhead."""

from collections.abc import Sequence
from typing import Any, ClassVar

import param
from panel.custom import JSComponent
from panel.viewable import Viewable

from gems_des.physics.emdar import ARRAYS
from gems_des.physics.emdar_records import ORIGINS
from gems_des.replay.replay import Replay
from gems_des.replay.viewpoint import viewpoints
from gems_des.views.console_tables import MISSES, watch
from gems_des.views.page import Context, Page, notice
from gems_des.views.plots_emdar import BAND_DOTS, MISS_FILLS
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
    browser a window at a time. For a run that is still going, call `show` as it grows.
    """

    observers = param.List(item_type=str)
    observer = param.String(doc="Whose console is on show.")
    revealed = param.Boolean(False, doc="Whether the truth is on show, if it was sent.")
    marking = param.Boolean(False, doc="Whether a click on a blip marks or unmarks it.")
    marks = param.List(doc="`observer time_s array range band level` of each marked blip.")
    watches = param.List(doc="What the browser holds.")
    wanted_s = param.Number(0.0, doc="Set by the browser when its playhead leaves what it holds.")
    end_s = param.Number(0.0)
    words = param.Dict()

    _esm = script("console_watch.js", "console_arrays.js", "console_plan.js", "console.js")
    _stylesheets: ClassVar = [SHEET, asset("console.css")]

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
        super().__init__(observers=list(observers), words=words, **settings)
        self._replay, self._truth, self._is_served = replay, truth, is_served
        self._allowed = tuple(observers)  # A browser can set any parameter, but not this.
        self._send(self.wanted_s)
        if is_served:
            self.param.watch(lambda *_: self._send(self.wanted_s), ["observer", "wanted_s"])

    def show(self, replay: Replay) -> None:
        """Take a longer replay of the same run, and send its latest stretch."""
        self._replay = replay
        self._send(replay.end_s, is_live=True)

    def _send(self, time_s: float, *, is_live: bool = False) -> None:
        replay = self._replay
        names, start_s, end_s = self._allowed, 0.0, replay.end_s
        if self._is_served:
            space = replay.scenario.space
            assert space is not None
            names = (self.observer if self.observer in names else names[0],)
            cycles = 0 if is_live else WINDOW_BLIPS / (_BLIPS_A_CYCLE + 5 * len(space.vessels))
            start_s = max(0.0, time_s - (HISTORIES[-1] + 1 + cycles / 4) * space.cycle_s)
            end_s = min(end_s, time_s + cycles * space.cycle_s)
        watches = [watch(replay, name, start_s, end_s, truth=self._truth) for name in names]
        self.param.update(watches=watches, end_s=replay.end_s)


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
