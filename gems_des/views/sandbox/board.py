"""The sandbox's map, and the server's half of all that is done on it."""

import asyncio
import json
import re
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from functools import partial
from threading import Thread
from typing import Any, ClassVar

import numpy as np
import panel as pn
import param
from bokeh.models.annotations.legends import ScaleBar
from bokeh.plotting import figure
from panel.custom import JSComponent
from panel.viewable import Child

from gems_des.analysis.checks.warnings import check
from gems_des.analysis.explanations.explaining import Explanation, explain
from gems_des.errors import GemsError
from gems_des.replay.replay import Replay
from gems_des.scenario.changes import changed
from gems_des.scenario.model import Scenario
from gems_des.simulation import Simulation
from gems_des.terrain.grid import Terrain
from gems_des.views.compare.what_if import NewPath
from gems_des.views.ground.feed import GroundFeed
from gems_des.views.ground.figure import map_figure
from gems_des.views.ground.page import KEY, SCRIPTS, ground_facts
from gems_des.views.sandbox import acts, telling
from gems_des.views.sandbox.draft import Draft
from gems_des.views.sandbox.scene import Scene
from gems_des.views.spectrum import SpectrumPanel
from gems_des.views.style import SHEET, asset
from gems_des.views.transport import script

type Reply = dict[str, Any]

_OWN_SCRIPTS = ("controls", "inspector", "overview", "overlay", "gestures", "toolbar", "board")
_PROGRESS_EVERY_S = 0.2


class Board(JSComponent):
    """Each message from the browser names an act, and is answered with all that it changed."""

    figure = Child()
    spectrum = Child()
    key = param.Dict(KEY)
    run = param.Dict({}, doc="The ground's facts, in the shape that the replay's map takes.")
    site = param.Dict({}, doc="Addresses, the course and what else lies outside the draft.")
    has_panels = param.Boolean(True)
    selection = param.List(doc="A unit, a flow, or the two ends of a link or a detection.")

    _esm = script(*SCRIPTS, *(f"sandbox/{name}.js" for name in _OWN_SCRIPTS))
    _stylesheets: ClassVar = [SHEET, asset("ground/map.css"), asset("sandbox/board.css")]

    def __init__(
        self,
        draft: Draft,
        site: Mapping[str, Any],
        ask_why: Callable[[dict[str, str]], None],
        new_path: NewPath | None,
    ) -> None:
        grid = draft.scenario.grid
        super().__init__(  # type: ignore[no-untyped-call]
            figure=pn.pane.Bokeh(_figure(grid), sizing_mode="stretch_both", margin=0),
            spectrum=SpectrumPanel(sizing_mode="stretch_both", height=None),
            run=ground_facts(grid) | {"units": [], "pieces": {}, "is_served": True},
            site=dict(site) | {"limits": telling.free_limits(draft), "saves": bool(new_path)},
            sizing_mode="stretch_both",
            margin=0,
        )
        self._draft, self._ask_why, self._new_path = draft, ask_why, new_path
        self._grid, self._feed, self._scene = grid, GroundFeed(grid), Scene()
        self._chosen: list[str] = []
        self._shown, self._version, self._sight_key = draft.scenario, -1, ""
        self._debriefed: object = None
        self._explanation: Explanation | None = None
        self._simulation: Simulation | None = None

    def take(self, label: str, proposal: Scenario) -> None:
        """Apply a fix or a plan that another page made."""
        self._reply({}, lambda: self._adopt(label, proposal))

    def _handle_msg(self, data: Any) -> None:
        self._chosen = list(map(str, data.get("selection", self._chosen)))[:2]
        if "key" in data:
            self._send_msg(data | {"piece": self._feed.piece(data["key"])})
        elif data["do"] == "run":
            pn.state.execute(partial(self._run, data))
        else:
            self._reply(data, lambda: self._answer(data))

    def _reply(self, asked: Mapping[str, Any], answer: Callable[[], Reply]) -> None:
        try:
            reply = answer()
        except GemsError as error:
            # With the map as it stands, so that a refused move springs back.
            reply = {"problem": _in_words(error)} | self._frame()
        if "scene" not in reply and self._version != self._draft.version:
            reply |= self._frame()
        self._tell(reply, asked.get("id"))

    def _tell(self, reply: Reply, ticket: object = 0) -> None:
        """As one string, which costs Bokeh nothing to pack."""
        self._send_msg({"id": ticket or 0, "reply": json.dumps(reply)})

    def _answer(self, act: Mapping[str, Any]) -> Reply:
        draft = self._draft
        match act:
            case {"do": "look"}:
                return self._frame()
            case {"do": "poll"}:
                return {"news": draft.refresh()}
            case {"do": "preview", "name": str(name), "values": dict(values)}:
                paths = acts.paths_of(draft.scenario, name, values)
                return self._frame(changed(draft.scenario, paths)[0])
            case {"do": "undo"}:
                draft.undo()
            case {"do": "redo"}:
                draft.redo()
            case {"do": "hint"}:
                draft.give_hint()
            case {"do": "stop"}:
                if self._simulation:
                    self._simulation.stop()
            case {"do": "download"}:
                name = re.sub(r"[\W_]+", "-", draft.scenario.name.lower())[:40].strip("-")
                text = draft.yaml(is_here=self._new_path is not None)
                return {"file": {"name": f"{name or 'scenario'}-edited.yaml", "text": text}}
            case {"do": "save"} if self._new_path and draft.run and not draft.is_secret:
                draft.run.replay.save(path := self._new_path(draft.scenario.name))
                return {"news": f"Saved the replay as {path}."}
            case {"do": "warnings"}:
                found = check(draft.scenario)
                return {"warnings": [_sentence(p.location[1:2], p.message) for p in found]}
            case {"do": "spectrum", "name": str(name)}:
                self._show_spectrum(draft.scenario.named(name, "sensor"))
            case {"do": "why", "question": dict(question)}:
                self._ask_why(question)
            case {"do": "explain", "a": str(a), "b": str(b)}:
                self._explanation = explain(draft.scenario, a, b)
                return telling.explained(draft, self._explanation)
            case {"do": "fix", "index": int(index)}:
                return self._fix(index)
            case _:
                edit = acts.edit_for(draft, act)
                draft.commit(edit.label, edit.scenario)
                self._chosen = self._chosen if edit.selection is None else edit.selection
                return self._frame() | {"select": edit.selection, "news": edit.news}
        return {}

    def _fix(self, index: int) -> Reply:
        found = self._explanation
        if not found or found.moment.written != self._draft.scenario:
            raise GemsError("the scenario has changed since that fix was worked out")
        return self._adopt("the fix", found.fixes[index].scenario)

    def _adopt(self, label: str, proposal: Scenario) -> Reply:
        self._draft.commit(label, acts.adopted(self._draft, proposal))
        return {"news": f"Applied {label}."}

    def _frame(self, preview: Scenario | None = None) -> Reply:
        """The map, with whatever else the browser does not yet have."""
        draft = self._draft
        self._shown = scenario = preview or draft.scenario
        if not draft.has_map or not _is_same_ground(scenario, self._grid):
            return {"scene": None, "reload": True}
        frame: Reply = {"scene": self._scene.of(scenario, self._chosen)}
        if self._version != draft.version:
            self._version, frame["about"] = draft.version, telling.about(draft)
        if self._debriefed is not draft.run:
            self._debriefed, frame["debriefing"] = draft.run, telling.debriefing(draft)
        if len(self._chosen) == 1 and (unit := scenario.units.get(self._chosen[0])):
            column, row = self._grid.cell_of(*unit.position_km)
            if (key := f"sight:{column},{row},{round(unit.mast_m * 1000)}") != self._sight_key:
                self._sight_key, frame["sight"] = key, self._feed.piece(key)
        return frame

    def _show_spectrum(self, sensor: str) -> None:
        """It follows a drag too, but never to where a mission would not let the sensor be."""
        draft, task = self._draft, self._draft.opened.mission
        shown = self._shown if draft.allows(self._shown) else draft.scenario
        side = task.side if task and draft.is_secret else None
        self.spectrum.listen(draft.whole(shown), sensor, side)

    async def _run(self, asked: Mapping[str, Any]) -> None:
        """In a thread, so that every browser goes on being served meanwhile."""
        attempt = self._draft.scenario
        try:
            if self._simulation:
                raise GemsError("it is running already")
            self._simulation = simulation = Simulation(self._draft.whole(attempt))
        except GemsError as error:
            self._tell({"problem": _in_words(error)}, asked["id"])
            return
        running = asyncio.wrap_future(_in_background(simulation))
        while (await asyncio.wait([running], timeout=_PROGRESS_EVERY_S))[1]:
            self._tell({"progress": simulation.env.now / attempt.duration_s})
        self._simulation = None

        def finish() -> Reply:
            self._draft.record(attempt, running.result())
            return {}

        self._reply(asked, finish)


def _in_background(simulation: Simulation) -> Future[Replay]:
    """Not in a pool's thread, for which Ctrl+C would have to wait."""
    result = Future[Replay]()

    def work() -> None:
        try:
            result.set_result(simulation.run())
        except Exception as error:
            result.set_exception(error)

    Thread(target=work, daemon=True).start()
    return result


def _figure(grid: Terrain) -> figure:
    """All but the ground is on the upper canvas, so that a move need not paint the ground again."""
    plot = map_figure(grid)
    # The heatmap would cover the scale bar, and the axes say as much.
    plot.center = [part for part in plot.center if not isinstance(part, ScaleBar)]
    for layer in plot.renderers:
        if layer.name not in ("relief", "contours"):
            layer.level = "overlay"
    # Sightings stay for long here, and would hide what is being edited.
    under = {"relief": 0, "contours": 0, "sight": 1, "cones": 2, "confirmed": 2}
    plot.renderers = sorted(plot.renderers, key=lambda layer: under.get(str(layer.name), 3))
    return plot


def _is_same_ground(scenario: Scenario, grid: Terrain) -> bool:
    other = scenario.grid
    return other is grid or (
        ground_facts(other) == ground_facts(grid)
        and np.array_equal(other.elevation_m, grid.elevation_m)
    )


def _sentence(subject: tuple[str | int, ...], message: str) -> str:
    return ": ".join([*map(str, subject), message])


def _in_words(error: GemsError) -> str:
    return "\n".join(
        _sentence(problem.location[1:], problem.message) for problem in error.problems[:3]
    )
