"""Two runs side by side on one playhead, with where they part and what came of it."""

from collections.abc import Sequence
from typing import Any, ClassVar

import panel as pn
import param
from panel.custom import JSComponent
from panel.viewable import Child, Children, Viewable

from gems_des.analysis.comparing import Comparison, Parting
from gems_des.replay.moments import Moment, moments
from gems_des.replay.replay import Replay
from gems_des.replay.viewpoint import TRUTH
from gems_des.views.emdar.console import CONSOLE, Console
from gems_des.views.ground.page import MAP
from gems_des.views.lone import lone_page
from gems_des.views.page import Context, Page, notice
from gems_des.views.shell import Shell
from gems_des.views.style import SHEET, asset
from gems_des.views.transport import Transport, script

_MOST_ROWS = 400
_MOST_EVENTS = 4
_PANES = {
    "Map": (MAP, ["compare/map.css"]),
    "Plan view": (CONSOLE, ["compare/console.css", "compare/plan.css"]),
    "Arrays": (CONSOLE, ["compare/console.css", "compare/arrays.css"]),
}
"""A page, and the stylesheets that fit it into a part of the window."""


class SideBySide(JSComponent):
    """Each pane shows one of the application's pages. The second waits for `put_beside`."""

    panes = Children()
    form = Child(doc="What stands above the findings, if anything.")
    pages = param.List(item_type=str)
    page = param.String()
    headings = param.List(doc="Each pane's `name`, and when its run ends.")
    findings = param.Dict({})

    _esm = script("compare/page.js")
    _stylesheets: ClassVar = [SHEET, asset("compare/page.css")]

    def __init__(
        self, first: Replay, name: str, transport: Transport, waiting: str = "", **params: Any
    ) -> None:
        self._panes = [pn.Column(notice(waiting), sizing_mode="stretch_both") for _ in range(2)]
        self._runs, self._transport = [first], transport
        self._pages: dict[str, tuple[Page, list[str]]] = {}
        self._console_settings: dict[str, object] = {}
        self._add_pages(first)
        super().__init__(  # type: ignore[no-untyped-call]
            panes=list(self._panes),
            pages=list(self._pages),
            page=next(iter(self._pages), ""),
            headings=[{"name": name, "end_s": first.end_s}],
            **{"sizing_mode": "stretch_both", "margin": 0} | params,
        )
        self._fill(0)
        self.param.watch(lambda *_: self._fill(*range(len(self._runs))), "page")

    def put_beside(self, comparison: Comparison, name: str) -> None:
        """Put the comparison's second run beside the first."""
        second = comparison.second
        self._runs[1:] = [second]
        self._add_pages(second)
        self.param.update(
            pages=list(self._pages),
            headings=[self.headings[0], {"name": name, "end_s": second.end_s}],
            findings=_findings(comparison),
        )
        self._fill(1)

    def _add_pages(self, replay: Replay) -> None:
        self._pages |= {
            name: pane for name, pane in _PANES.items() if pane[0].applies(replay, TRUTH)
        }

    def _fill(self, *places: int) -> None:
        for place in places:
            self._panes[place].objects = [self._built(self._runs[place])]

    def _built(self, replay: Replay) -> Viewable:
        page, fitting = self._pages.get(self.page, (None, []))
        if page is None or not page.applies(replay, TRUTH):
            return notice("This run has nothing to show on this page.")
        built = page.build(Context(replay, TRUTH, self._transport, True, lambda _: None))
        built.stylesheets = [*built.stylesheets, *map(asset, fitting)]
        if isinstance(built, Console):
            built.param.update(**self._console_settings)
            built.param.watch(self._keep_consoles_alike, ["observer", "revealed"])
        return built

    def _keep_consoles_alike(self, event: Any) -> None:
        self._console_settings[event.name] = event.new
        for shown in (pane.objects[0] for pane in self._panes):
            if isinstance(shown, Console):
                shown.param.update({event.name: event.new})


def compare_application(comparison: Comparison, names: Sequence[str]) -> Shell:
    first, second = comparison.first, comparison.second
    found = [moment._asdict() for moment in shared_moments(comparison)]
    transport = Transport(end_s=max(first.end_s, second.end_s), moments={TRUTH.key: found})
    if comparison.parting:
        transport.seek(comparison.parting.time_s)
    board = SideBySide(first, names[0], transport)
    board.put_beside(comparison, names[1])
    title = " and ".join(dict.fromkeys(run.header.name for run in (first, second)))
    return lone_page(title, "Two runs on one playhead", "Compare", board, transport)


def shared_moments(comparison: Comparison) -> list[Moment]:
    """The moments of both runs. One that only A or only B has says so."""
    ours, theirs = moments(comparison.first), moments(comparison.second)
    both = set(ours) & set(theirs)
    found = [moment for moment in ours if moment in both]
    for letter, own in (("A", ours), ("B", theirs)):
        found += [m._replace(text=f"{letter}: {m.text}") for m in own if m not in both]
    if comparison.parting:
        found.append(Moment(comparison.parting.time_s, "note", "The runs part here."))
    return sorted(found, key=lambda moment: moment.time_s)


def _findings(comparison: Comparison) -> dict[str, Any]:
    changed = comparison.changed_metrics
    equal = comparison.metrics.join(changed, on="metric", how="anti", maintain_order="left")
    return {
        "parting": _described(comparison.parting),
        "effect": _described(comparison.effect),
        "shared_s": comparison.shared_s,
        "settings": comparison.settings.head(_MOST_ROWS).rows(),
        "changed": changed.head(_MOST_ROWS).rows(),
        "equal": equal.head(_MOST_ROWS).rows(),
        "counts": [len(comparison.settings), len(changed), len(equal)],
    }


def _described(parting: Parting | None) -> dict[str, Any] | None:
    if parting is None:
        return None
    sides = parting.first, parting.second
    events = [[*own[:_MOST_EVENTS], *["and more"] * (len(own) > _MOST_EVENTS)] for own in sides]
    return {"time_s": parting.time_s, "events": events}
