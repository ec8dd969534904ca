"""The pages that `gems view SCENARIO` serves: the sandbox, its last run, and the course."""

from functools import cache
from pathlib import Path
from secrets import token_urlsafe
from typing import Any, cast
from urllib.parse import urlencode

import panel as pn
from panel.viewable import Viewable

from gems_des.errors import GemsError
from gems_des.files import whole_file
from gems_des.replay.viewpoint import Viewpoint
from gems_des.scenario.bundled import course
from gems_des.scenario.document import read_document
from gems_des.scenario.loader import find_scenario, load
from gems_des.scenario.local_files import local_file
from gems_des.scenario.model import Scenario
from gems_des.simulation import run
from gems_des.views.application import Showing
from gems_des.views.compare.what_if import NewPath, forkable_application
from gems_des.views.drill import drill_page
from gems_des.views.lone import in_address, lone_page
from gems_des.views.page import notice
from gems_des.views.sandbox.draft import Draft
from gems_des.views.sandbox.page import FileWatch, SandboxPage
from gems_des.views.shell import Shell

COOKIE = "gems_desk"
MOST_DESKS = 500
_RADIO = {"type": "transceiver", "power": 7, "frequency": 400}
NEW_MAP = {
    "name": "New map",
    "duration": "5 min",
    "terrain": {"generate": {"seed": 42}},
    "units": {"hq": _RADIO | {"position": [4.4, 3.2]}, "post": _RADIO | {"position": [7.5, 7.9]}},
}

type Desk = dict[Path | None, Draft]
"""One person's drafts, by file."""


class SandboxSite:
    def __init__(
        self, first: Scenario, file: Path | None = None, new_path: NewPath | None = None
    ) -> None:
        """Opens on `first`, and follows the `file` that it was read from.

        With `new_path` the site is one person's: every browser shows the same drafts, and replays
        can be saved and forked. Without, each browser has its own and nothing is written.
        """
        self._first, self._file, self._new_path = first, file and file.absolute(), new_path
        self._offered = {stem: path.absolute() for stem, path in course().items()}
        self._desks: dict[str, Desk] = {}
        self.title = self._first.name
        if new_path:
            self._desks[""] = {self._file: Draft(self._first, self._file)}

    def page(self) -> Viewable:
        """What the address asks for: `?open=NAME` is one of the course, and `?replay=1` its run."""
        token = "" if self._new_path else pn.state.cookies.get(COOKIE) or token_urlsafe()
        desk = self._desks[token] = self._desks.pop(token, {})
        if len(self._desks) > MOST_DESKS:
            del self._desks[next(iter(self._desks))]
        name = in_address("open")
        try:
            draft = self._draft(desk, name)
            draft.refresh()
            if not draft.has_map:
                return self._without_a_map(draft)
            if in_address("replay") and draft.run:
                return self._replay(draft, [{"name": "Sandbox", "href": _address(name)}])
            site = {
                "cookie": token and f"{COOKIE}={token}; SameSite=Strict",
                "replay": _address(name, replay="1"),
                "is_mission": draft.opened.mission is not None,
                "next": self._next(draft),
                "course": self._course(desk, draft),
            }
            return SandboxPage(draft, site, self._new_path).shell
        except GemsError as error:
            return lone_page(self.title, "", "Problem", notice(str(error)))

    def keep_edits(self) -> list[Path]:
        """Write each scenario that has edits which were never downloaded to a new file."""
        kept = []
        for draft in self._desks.get("", {}).values():
            if self._new_path and draft.has_unsaved_edits and not draft.opened.mission:
                kept.append(path := self._new_path(draft.scenario.name).with_suffix(".yaml"))
                with whole_file(path) as scratch:
                    scratch.write_text(draft.scenario.to_yaml(folder=path.parent), "utf-8")
        return kept

    def _draft(self, desk: Desk, name: str) -> Draft:
        if name and name not in self._offered:
            raise GemsError("There is no such lesson or mission.")
        file = self._offered[name] if name else self._file
        if file not in desk:
            desk[file] = Draft(self._load(file), file)
        return desk[file]

    def _load(self, file: Path | None) -> Scenario:
        if file is None:
            return self._first
        try:
            return load(file)
        except GemsError:  # Its problems quote lines, which may tell of hidden units.
            raise GemsError(f"{file.name} has a mistake; `gems check` shows it.") from None

    def _replay(self, draft: Draft, links: list[dict[str, str]]) -> Shell:
        assert draft.run
        task = draft.opened.mission
        allowed = [Viewpoint("side", task.side)] if task and draft.is_secret else []
        shell = forkable_application(Showing(draft.run.replay), self._new_path, allowed).shell
        shell.links = links
        return shell

    def _without_a_map(self, draft: Draft) -> Viewable:
        """Space, a drill or a crowd is edited in its file. The page is its run, and follows it."""
        if draft.opened.mission and draft.opened.mission.drill:
            shell = cast(Shell, drill_page(draft.opened))
            shell.links = [{"name": "Course", "href": _address(next(iter(course())))}]
        else:
            if draft.run is None:
                draft.record(draft.scenario, run(draft.whole(draft.scenario)))
            shell = self._replay(draft, [])
        shell.transport.tools = [*shell.transport.tools, FileWatch(draft)]
        return shell

    def _next(self, draft: Draft) -> str | None:
        task = draft.opened.mission
        if not (task and task.next and draft.file):
            return None
        try:
            file = find_scenario(task.next, local_file(task.next, draft.file.parent)).absolute()
        except GemsError:
            return None
        known = {path: name for name, path in self._offered.items()}
        self._offered[name := known.get(file, f"next-{len(known)}")] = file
        return _address(name)

    def _course(self, desk: Desk, shown: Draft) -> list[dict[str, Any]]:
        own = [] if self._file in self._offered.values() else [("", self.title, self._file)]
        stages = [(name, _title(path), self._offered[name]) for name, path in course().items()]
        return [
            {
                "title": title,
                "href": _address(name),
                "is_open": file == shown.file,
                "is_won": file in desk and desk[file].is_won,
            }
            for name, title, file in own + stages
        ]


@cache
def _title(file: Path) -> str:
    return str(read_document(file, []).get("name", file.stem))


def _address(name: str, **more: str) -> str:
    return "?" + urlencode(({"open": name} if name else {}) | more)
