"""The pages of a live exercise: the instructor's, and each student's."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import param
from panel.viewable import Viewable

from gems_des.replay.viewpoint import Viewpoint
from gems_des.simulation.exercise import Exercise
from gems_des.views.application import Application, Showing
from gems_des.views.compare.what_if import NewPath
from gems_des.views.emdar.console import CONSOLE, Console
from gems_des.views.ground.page import MAP, SCRIPTS, ReplayMap
from gems_des.views.live.audience import Audience
from gems_des.views.live.bar import Badge, Lectern
from gems_des.views.live.broadcast import Broadcast, View
from gems_des.views.live.following import Classroom
from gems_des.views.live.operations import Desk, Operations
from gems_des.views.page import Context
from gems_des.views.spectrum.analyser import SPECTRUM, Analyser, sensors_of
from gems_des.views.style import asset
from gems_des.views.transport import script


class LiveSite:
    def __init__(self, exercise: Exercise, new_path: NewPath) -> None:
        self._exercise, self._new_path = exercise, new_path
        self.start = Showing(exercise.so_far())
        self.broadcast = Broadcast(exercise)
        self.desk = Desk(self.broadcast)
        self.audience = Audience(self.start.viewpoints)
        self.routes = self.audience.routes(self._page)
        self.debrief: Classroom | None = None

    @property
    def outcome(self) -> tuple[str, str]:
        """Once it has ended: where it was saved, if it was, and what went wrong, if anything."""
        return str(self._exercise.path) if self._exercise.replay else "", self._exercise.problem

    def obey(self, order: Any) -> None:
        with self.broadcast.steering() as exercise:
            match order:
                case "end":
                    exercise.tick()
                    exercise.finish()
                case "debrief" if exercise.replay and not self.debrief:
                    showing = Showing(exercise.replay)
                    self.debrief = Classroom(showing, self._new_path, self.audience)
                case dict() if not exercise.has_ended:
                    exercise.conduct(playing=order.get("playing"), speed=order.get("speed"))

    def _page(self, role: Viewpoint) -> Viewable:
        return self.debrief.page(role) if self.debrief else _Seat(self, role).shell


class LiveMap(ReplayMap):
    latest = param.Dict(None, doc="A `View.map`.")

    _esm = script(*SCRIPTS, "live/map.js")


class _Seat:
    """One browser's application. Its pages are made for the start, and then fed the present."""

    def __init__(self, site: LiveSite, role: Viewpoint) -> None:
        self._site, self._role = site, role
        self._feeds: dict[tuple[Viewpoint, str], Callable[[View], None]] = {}
        self._shown: object = None
        self._sheets = [asset("live/beside_operations.css")] if role.is_truth else []
        allowed = site.start.viewpoints if role.is_truth else [role]
        self._allowed = {viewpoint.key: viewpoint for viewpoint in allowed}
        builders = (MAP, self._map), (CONSOLE, self._console), (SPECTRUM, self._spectrum)
        pages = [replace(page, build=build) for page, build in builders]
        application = Application(site.start, allowed, pages)
        self.shell, self._transport = application.shell, application.transport
        self._badge = Badge(margin=0)  # type: ignore[no-untyped-call]
        tools: list[Viewable] = [self._badge]
        if role.is_truth:
            self._lectern = Lectern(site.audience, site.obey, state="ready")
            self.shell.aside = self._operations = Operations(site.desk)
            tools.append(self._lectern)
        self._transport.param.update(
            end_s=site.start.replay.scenario.duration_s,
            tools=tools,
        )
        self.shell.viewpoints = [
            told | {"about": told["about"].replace(" knew", " knows").replace(" saw", " sees")}
            if told["key"] != "truth"
            else told
            for told in self.shell.viewpoints
        ]
        site.audience.join(role, self._refresh)

    def _map(self, context: Context) -> Viewable:
        page = LiveMap(context.replay, colours=context.side_colours, stylesheets=self._sheets)
        self._feeds[context.viewpoint, MAP.name] = lambda view: setattr(page, "latest", view.map)
        return page

    def _console(self, context: Context) -> Viewable:
        page = CONSOLE.build(context)
        if isinstance(page, Console):
            page.param.update(revealed=context.viewpoint.is_truth, stylesheets=self._sheets)
            self._feeds[context.viewpoint, CONSOLE.name] = partial(_extend, page)
        return page

    def _spectrum(self, context: Context) -> Viewable:
        sensors = sensors_of(context.replay)
        page = Analyser(  # type: ignore[no-untyped-call]
            sensors=list(sensors), sensor=sensors[0], sizing_mode="stretch_both", margin=0
        )

        def feed(_: object) -> None:
            if page.sensor in sensors:  # A browser can name any.
                page.sweeps = [self._site.broadcast.sweep(context.viewpoint, page.sensor)]

        page.param.watch(feed, "sensor")
        self._feeds[context.viewpoint, SPECTRUM.name] = feed
        return page

    def _refresh(self) -> None:
        site, transport = self._site, self._transport
        viewpoint = self._allowed.get(self.shell.viewpoint, self._role)
        view = site.broadcast.view(viewpoint)
        feeds = [feed for (owner, _), feed in self._feeds.items() if owner == viewpoint]
        feed = self._feeds.get((viewpoint, self.shell.page)) or next(iter(feeds), None)
        if self._shown == (view, feed):
            return
        self._shown = view, feed
        if feed:
            feed(view)
        found = {viewpoint.key: [moment._asdict() for moment in view.moments]}
        if found != transport.moments:
            transport.moments = found
        conducts = self._role.is_truth and view.state != "ended"
        transport.param.update(cue=view.cue, role="conducts" if conducts else "follows")
        self._badge.state = "debrief" if site.debrief else view.state
        if self._role.is_truth:
            saved, problem = site.outcome
            self._lectern.param.update(state=view.state, can_debrief=bool(saved))
            self._operations.take(site.broadcast.frame, saved, problem)


def _extend(console: Console, view: View) -> None:
    console.extend(view.replay, view.since_s)
