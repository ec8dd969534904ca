"""A replay whose students' playheads follow the instructor's."""

from typing import Any

from panel.viewable import Viewable

from gems_des.replay.viewpoint import Viewpoint
from gems_des.views.application import Application, Showing
from gems_des.views.compare.what_if import NewPath, forkable_application
from gems_des.views.live.audience import Audience
from gems_des.views.live.bar import Badge, Lectern

_LEAD_S = 1.5
"""Of wall time. With no word from the instructor for this long, the class stands still."""


class Classroom:
    def __init__(
        self, showing: Showing, new_path: NewPath, audience: Audience | None = None
    ) -> None:
        self._showing, self._new_path = showing, new_path
        self.audience = audience or Audience(showing.viewpoints)
        self.routes = self.audience.routes(self.page)
        self._cue: dict[str, Any] = {"time_s": 0.0, "playing": False, "speed": 1.0}

    def page(self, role: Viewpoint) -> Viewable:
        return self._instructors() if role.is_truth else self._students(role)

    def _instructors(self) -> Viewable:
        keeps_notes = self._showing.replay.path is not None
        application = forkable_application(self._showing, self._new_path, keeps_notes=keeps_notes)
        transport = application.transport
        transport.cue = {key: self._cue[key] for key in ("time_s", "speed")} | {"playing": False}
        transport.tools = [*transport.tools, Lectern(self.audience, self._lead)]
        return application.shell

    def _students(self, role: Viewpoint) -> Viewable:
        application = Application(self._showing, [role])
        transport = application.transport
        transport.param.update(role="follows", tools=[Badge(margin=0)])  # type: ignore[no-untyped-call]

        def refresh() -> None:
            if transport.cue != self._cue:
                transport.cue = self._cue

        self.audience.join(role, refresh)
        return application.shell

    def _lead(self, told: Any) -> None:
        time_s, speed, playing = float(told["time_s"]), float(told["speed"]), bool(told["playing"])
        until_s = min(time_s + _LEAD_S * speed, float(told["end_s"])) if playing else time_s
        self._cue = {"time_s": time_s, "playing": playing, "speed": speed, "until_s": until_s}
