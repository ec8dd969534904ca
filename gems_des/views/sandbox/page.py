"""One browser's sandbox: the map, and the Why page for what is on it."""

from collections.abc import Mapping
from typing import Any, ClassVar

import panel as pn
from panel.custom import JSComponent

from gems_des.errors import GemsError
from gems_des.replay.viewpoint import TRUTH
from gems_des.scenario.model import Scenario
from gems_des.simulation import Simulation
from gems_des.views.compare.what_if import NewPath
from gems_des.views.lone import lone_page
from gems_des.views.page import Context, notice
from gems_des.views.sandbox.board import Board
from gems_des.views.sandbox.draft import Draft
from gems_des.views.style import SHEET, asset
from gems_des.views.transport import script
from gems_des.views.why.card import MarkupCard, tag
from gems_des.views.why.page import WHY, Why

SANDBOX = "Sandbox"
_NO_PAIR = "Add two transceivers of one side, or a sensor and an emitter, and then ask why."
_CAVEAT = tag(
    "div.bar", "These answers leave out hidden enemies. Only a run shows who hears or jams you."
)


class SandboxPage:
    def __init__(self, draft: Draft, site: Mapping[str, Any], new_path: NewPath | None) -> None:
        self._draft, self._question = draft, dict[str, str]()
        self._answered: Scenario | None = None
        self._board = Board(draft, site, self._ask, new_path)
        self._why = pn.Column(sizing_mode="stretch_both")
        scenario = draft.scenario
        self.shell = lone_page(scenario.name, scenario.description or "", SANDBOX, self._board)
        (only,) = self.shell.viewpoints
        tabs = [*only["tabs"], {"name": WHY.name, "slot": 1, "plays": False}]
        self.shell.param.update(viewpoints=[only | {"tabs": tabs}], slots=[self._board, self._why])
        self.shell.param.watch(lambda *_: self._fill_why(), "page")
        self._board.on_msg(lambda _: self._keep_up())

    def _keep_up(self) -> None:
        """The file, or another browser, may have changed the draft."""
        scenario, (only,) = self._draft.scenario, self.shell.viewpoints
        described = only | {"about": scenario.description or ""}
        self.shell.param.update(title=scenario.name, viewpoints=[described])
        self._fill_why()

    def _ask(self, question: dict[str, str]) -> None:
        self._question, self._answered = question, None
        self.shell.page = WHY.name

    def _fill_why(self) -> None:
        scenario = self._draft.scenario
        if self.shell.page != WHY.name or self._answered is scenario:
            return
        self._answered = scenario
        try:
            start = Simulation(scenario).run(0)
            if not WHY.applies(start, TRUTH):
                raise GemsError(_NO_PAIR)
            context = Context(start, TRUTH, self.shell.transport, True, lambda _: None)
            asked = self._mission_limits() | self._question
            caveat = MarkupCard(markup=_CAVEAT, sizing_mode="stretch_width")
            why = Why(context, self._apply, asked).layout
            why.styles = {"min-height": "0"}
            self._why.objects = [caveat, why] if self._draft.is_secret else [why]
        except GemsError as error:
            self._why.objects = [notice(str(error))]
        self._question = {}

    def _mission_limits(self) -> dict[str, str]:
        """The planner starts within what a mission allows."""
        if not (task := self._draft.opened.mission):
            return {}
        if not (stock := task.place.get("transceiver")):
            return {"max_relays": "0"}
        added = self._draft.scenario.units.keys() - self._draft.start.units.keys()
        used = sum(self._draft.scenario.units[name].type == "transceiver" for name in added)
        ends = zip(("min_frequency", "max_frequency"), stock.frequency_mhz or (), strict=False)
        return {"max_relays": str(stock.most - used)} | {end: f"{mhz:g}" for end, mhz in ends}

    def _apply(self, proposal: Scenario) -> None:
        self.shell.page = SANDBOX
        self._board.take("the suggestion", proposal)


class FileWatch(JSComponent):
    """On a page with no map: it reloads the page when the file changes, or shows its problems."""

    _esm = script("sandbox/file_watch.js")
    _stylesheets: ClassVar = [SHEET, asset("sandbox/board.css")]

    def __init__(self, draft: Draft) -> None:
        super().__init__(margin=0)  # type: ignore[no-untyped-call]
        self._draft, self._shown = draft, draft.opened

    def _handle_msg(self, data: Any) -> None:
        draft = self._draft
        draft.refresh()
        self._send_msg({"reload": draft.opened is not self._shown, "problems": draft.file_problems})
