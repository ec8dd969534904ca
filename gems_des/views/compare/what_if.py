"""The button at the playhead that forks a run, and the page that shows the fork beside it."""

import asyncio
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

import param
from panel.custom import JSComponent
from panel.viewable import Viewable

from gems_des.analysis.comparing import Comparison, compare
from gems_des.analysis.forking import fork
from gems_des.analysis.studies.values import described, value_text
from gems_des.errors import GemsError
from gems_des.replay.moments import Moment
from gems_des.replay.replay import Replay
from gems_des.replay.viewpoint import TRUTH, Viewpoint
from gems_des.scenario.document import parse_value
from gems_des.scenario.model import Scenario
from gems_des.scenario.paths import resolve, value_at
from gems_des.views.application import Application, Showing
from gems_des.views.compare.page import SideBySide, shared_moments
from gems_des.views.page import Context, Page
from gems_des.views.pages import PAGES
from gems_des.views.style import SHEET, asset
from gems_des.views.transport import script

type NewPath = Callable[[str], Path]
"""A free name for a replay with this title."""

WHAT_IF = "What if"
_WAITING = "Move the playhead to a moment, choose what to change, and press Fork."
_RADIO = ("active", "frequency", "power", "bandwidth", "mast", "position", "speed")
_FIELDS = {
    "jammer": _RADIO,
    "transceiver": (*_RADIO, "emission", "queue_limit"),
    "sensor": ("active", "frequency", "sensitivity", "bandwidth", "mast", "position", "scan"),
    "group": _RADIO[:5],
    "flow": ("active", "every", "route", "via", "priority", "ttl", "retries"),
    "vessel": ("heading", "speed", "climb", "emdar"),
    "injection": ("active", "range", "level", "band", "array"),
    "radiation": ("intensity", "position"),
    "body": ("radius", "position"),
    "physics": ("noise_floor", "delay", "link_gain", "jammer_gain", "sensor_gain"),
    "space": ("cosmic",),
}
"""What the form offers for each kind of thing, in the order in which it lists them."""


class Form(JSComponent):
    things = param.List(doc="`[kind, names]` for each kind that the scenario has.")
    is_drawn = param.Boolean()

    _esm = script("compare/what_if.js")
    _stylesheets: ClassVar = [SHEET, asset("compare/what_if.css")]

    def __init__(
        self, parent: Replay, new_path: NewPath, on_fork: Callable[[Comparison, str], None]
    ) -> None:
        self._parent, self._new_path, self._kinds = parent, new_path, things_of(parent.scenario)
        self._fork: Replay | None = None
        self._on_fork = on_fork
        things = [[k, [name for name, its in self._kinds.items() if its == k]] for k in _FIELDS]
        super().__init__(  # type: ignore[no-untyped-call]
            things=[group for group in things if group[1]], sizing_mode="stretch_width", margin=0
        )

    async def _handle_msg(self, data: Any) -> None:  # type: ignore[override]
        try:
            answer = await self._answer(data)
        except GemsError as error:
            answer = {"problem": str(error)}
        self._send_msg(answer | {"id": data["id"]})

    async def _answer(self, data: Mapping[str, Any]) -> dict[str, Any]:
        match data:
            case {"thing": str(name), "time_s": time_s} if name in self._kinds:
                scenario = self._parent.scenario_at(time_s)
                return {"fields": list(fields_of(scenario, name, self._kinds[name]))}
            case {"changes": changes, "time_s": time_s}:
                values = {path: parse_value(text) for path, text in changes}
                if len(values) < len(changes):
                    raise GemsError("one setting is changed twice; keep one")
                # In a thread, so that every browser goes on being served meanwhile.
                found = await asyncio.to_thread(self._compared, time_s, values)
                self._fork = found.second
                self._on_fork(found, f"What if {described(values)}")
                return {}
            case {"save": True} if self._fork:
                path = self._new_path(f"{self._parent.header.name} fork")
                self._fork.save(path)
                return {"saved": str(path)}
        raise GemsError("the page asked for something that is not here; reload it")

    def _compared(self, time_s: float, values: Mapping[str, object]) -> Comparison:
        return compare(self._parent, fork(self._parent, time_s, values))


class Button(JSComponent):
    """It stands in the transport bar, and only for the truth."""

    _esm = script("compare/what_if_button.js")
    _stylesheets: ClassVar = [SHEET]

    def __init__(self, on_press: Callable[[], object]) -> None:
        super().__init__(margin=0)  # type: ignore[no-untyped-call]
        self._on_press = on_press

    def _handle_msg(self, data: Any) -> None:
        self._on_press()


def forkable_application(
    showing: Showing,
    new_path: NewPath | None,
    allowed: Sequence[Viewpoint] = (),
    *,
    keeps_notes: bool = False,
) -> Application:
    """The application, with the what-if page if there is a `new_path` and the truth is allowed."""
    if new_path is None or (allowed and TRUTH not in allowed):
        return Application(showing, allowed, keeps_notes=keeps_notes)
    return _Forking(showing, new_path, allowed, keeps_notes=keeps_notes).application


class _Forking:
    def __init__(
        self,
        showing: Showing,
        new_path: NewPath,
        allowed: Sequence[Viewpoint],
        *,
        keeps_notes: bool,
    ) -> None:
        self._showing, self._new_path = showing, new_path
        self._strip: tuple[float, list[Moment]] | None = None
        pages = [*PAGES, Page(WHAT_IF, lambda _, viewpoint: viewpoint.is_truth, self._build)]
        self.application = Application(showing, allowed, pages, keeps_notes=keeps_notes)
        shell = self.application.shell
        self.application.transport.tools = [Button(lambda: shell.param.update(page=WHAT_IF))]
        shell.param.watch(lambda *_: self._fill_strip(), "page")

    def _build(self, context: Context) -> Viewable:
        form = Form(context.replay, self._new_path, self._show)
        name = "As it happened"
        self._board = SideBySide(context.replay, name, context.transport, _WAITING, form=form)
        return self._board

    def _show(self, comparison: Comparison, name: str) -> None:
        self._board.put_beside(comparison, name)
        self._strip = comparison.second.end_s, shared_moments(comparison)
        self._fill_strip()

    def _fill_strip(self) -> None:
        """The fork's moments are on the strip only while the fork is in sight."""
        if self._strip:
            is_in_sight = self.application.shell.page == WHAT_IF
            end_s, found = self._strip if is_in_sight else (self._showing.replay.end_s, None)
            self.application.mark_strip(end_s, found)


def things_of(scenario: Scenario) -> dict[str, str]:
    """The kind of each thing that the form offers, by name."""
    wholes = {"physics": bool(scenario.units), "space": scenario.space is not None}
    return {**scenario.context.kinds, **{name: name for name, has in wholes.items() if has}}


def fields_of(scenario: Scenario, name: str, kind: str) -> Iterator[tuple[str, str | None]]:
    """Each field, and its value as it would be typed."""
    fields = list(_FIELDS[kind])
    if kind == "vessel" and scenario.space:
        fields[:0] = [f"{system}.output" for system in scenario.space.vessels[name].systems]
    for field in fields:
        value = value_at(scenario, resolve(f"{name}.{field}", scenario.context)[0])
        yield field, None if value is None else value_text(value)
