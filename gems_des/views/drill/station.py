"""An operator's console beside a score card. The truth leaves the server only with the score."""

from typing import Any, ClassVar

import panel as pn
import param
from panel.custom import JSComponent
from panel.viewable import Viewable

from gems_des.analysis.course.drill import checked_marks, drill_of, score
from gems_des.analysis.course.student_view import task_of
from gems_des.errors import GemsError
from gems_des.replay.replay import Replay
from gems_des.replay.viewpoint import Viewpoint
from gems_des.scenario.model import Scenario
from gems_des.simulation import run
from gems_des.views.application import Application, Showing
from gems_des.views.charts.emdar import BAND_DOTS
from gems_des.views.emdar.console import Console
from gems_des.views.page import Context, Page
from gems_des.views.style import SHEET, asset
from gems_des.views.transport import script


class ScoreCard(JSComponent):
    """The briefing and the marks so far, and then the score."""

    task = param.Dict()
    marks = param.List()
    result = param.Dict(None, doc="The score, once the marks have been handed in.")
    problem = param.String()

    _esm = script("drill/card.js")
    _stylesheets: ClassVar = [SHEET, asset("drill/card.css")]

    def __init__(self, whole: Replay, known: Replay) -> None:
        """`known` is the run as the operator saw it."""
        mission, drill = task_of(whole.scenario), drill_of(whole.scenario)
        task = {
            "briefing": mission.briefing,
            "hints": list(mission.hints),
            "pass_mark": drill.pass_mark,
            "bands": {band: look[0] for band, look in BAND_DOTS.items()},
        }
        super().__init__(  # type: ignore[no-untyped-call]
            task=task, width=290, sizing_mode="stretch_height", margin=(0, 0, 0, 8)
        )
        self._whole, self._vessel = whole, drill.vessel
        self._console = Console(known, [drill.vessel], marking=True)
        self._console.param.watch(lambda event: self.param.update(marks=event.new), "marks")
        self.desk = pn.Column(self._console, sizing_mode="stretch_both")

    def _handle_msg(self, data: Any) -> None:
        match data:
            case {"marks": list(marks)}:
                self._console.marks = marks
            case {"hand_in": marks} if self.desk[0] is self._console:
                self._hand_in(marks)

    def _hand_in(self, sent: object) -> None:
        try:
            marks = checked_marks(sent)
            result = score(self._whole, marks)
        except GemsError as error:
            self.problem = str(error)
            return
        rings = [mark.model_dump() for mark in marks]
        look = {"revealed": True, "marks": rings, "stylesheets": [asset("drill/reveal.css")]}
        self.desk[0] = Console(self._whole, [self._vessel], truth=True, is_served=True, **look)
        verdicts = [verdict._asdict() for verdict in result.verdicts]
        self.param.update(result=result._asdict() | {"verdicts": verdicts}, problem="")


def drill_page(scenario: Scenario) -> Viewable:
    """The application for one student's try at a drill."""
    operator = Viewpoint("vessel", drill_of(scenario).vessel)
    whole = run(scenario)

    def build(context: Context) -> Viewable:
        card = ScoreCard(whole, context.replay)
        return pn.Row(card.desk, card, sizing_mode="stretch_both")

    shell = Application(Showing(whole), [operator], [Page("Drill", lambda *_: True, build)]).shell
    shell.viewpoints = [seat | {"about": scenario.description or ""} for seat in shell.viewpoints]
    return shell
