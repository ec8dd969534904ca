"""The application: a replay's pages under one shell, for one browser or for a file."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import panel as pn
from panel.viewable import Viewable

from gems_des.errors import GemsError
from gems_des.replay.annotating import Edit, annotated
from gems_des.replay.moments import Moment, moments
from gems_des.replay.replay import Replay
from gems_des.replay.tables import TABLES
from gems_des.replay.viewpoint import TRUTH, Viewpoint, seen_from, viewpoints
from gems_des.views.page import Context, Page, notice
from gems_des.views.pages import PAGES
from gems_des.views.shell import Shell
from gems_des.views.style import side_colours
from gems_des.views.transport import Transport


def _nothing(context: Context) -> Viewable:
    if not context.viewpoint.is_truth:
        return notice(f"This page is not part of what {context.viewpoint.name} knew.")
    scenario = context.replay.scenario
    lack = "no vessels" if scenario.units else "no units on the ground"
    why = "" if scenario.units and scenario.space else f", which has {lack}"
    return notice(f"This page has nothing to show for this run{why}. gems view opens the others.")


_NOTHING = Page("Replay", lambda *_: True, _nothing, plays=False)


class Showing:
    """A replay on show, with what all its browsers share."""

    def __init__(self, replay: Replay) -> None:
        """Reads every part, so that a damaged file is refused here and not halfway through."""
        for name, table in TABLES.items():
            for _ in replay.chunks(name, table.span[0]):
                pass
        self.replay = replay
        self.viewpoints = viewpoints(replay)
        self.known = cache(lambda viewpoint: seen_from(replay, viewpoint))
        self._found = cache(lambda viewpoint: moments(self.known(viewpoint)))

    def moments(
        self, viewpoint: Viewpoint, found: list[Moment] | None = None
    ) -> list[dict[str, Any]]:
        """The viewpoint's own, or else those `found`, with any notes that it may see."""
        notes = self.replay.header.annotations if viewpoint.is_truth else ()
        added = [Moment(note.time_s, "annotation", note.text) for note in notes]
        found = self._found(viewpoint) if found is None else found
        return [moment._asdict() for moment in sorted(found + added, key=lambda m: m.time_s)]


class Application:
    def __init__(
        self,
        showing: Showing,
        allowed: Sequence[Viewpoint] = (),
        pages: Sequence[Page] = PAGES,
        *,
        is_served: bool = True,
        keeps_notes: bool = False,
    ) -> None:
        """The browser gets nothing beyond the `allowed` viewpoints, which by default are all."""
        self._showing, self._is_served = showing, is_served
        self._allowed = {viewpoint.key: viewpoint for viewpoint in allowed or showing.viewpoints}
        self._slots: dict[tuple[Viewpoint, Page], pn.Column] = {}
        self._truths_moments: list[Moment] | None = None
        self._colours = side_colours([v.name for v in self._allowed.values() if v.kind == "side"])
        replay = showing.replay
        keeps_notes = keeps_notes and TRUTH.key in self._allowed
        first = next(iter(self._allowed))
        self.transport = Transport(
            self._save_notes if keeps_notes else None,
            end_s=replay.end_s,
            viewpoint=first,
            notes_kept=f"It will be kept in {replay.path.name}"
            if keeps_notes and replay.path
            else "",
        )
        described = [self._described(viewpoint, pages) for viewpoint in self._allowed.values()]
        self.shell = Shell(  # type: ignore[no-untyped-call]
            title=replay.header.name,
            viewpoints=described,
            viewpoint=first,
            slots=list(self._slots.values()),
            transport=self.transport,
            sizing_mode="stretch_both",
            margin=0,
        )
        if is_served:
            self.shell.param.watch(lambda *_: self._fill_current(), ["viewpoint", "page"])
            self._fill_current()
        else:
            for viewpoint, page in self._slots:
                self._fill(viewpoint, page)

    def mark_strip(self, end_s: float, found: list[Moment] | None) -> None:
        """Put other moments on the truth's strip, or with None its own again. Notes stay."""
        self.transport.end_s, self._truths_moments = end_s, found
        self._send_moments(TRUTH)

    def _described(self, viewpoint: Viewpoint, pages: Sequence[Page]) -> dict[str, Any]:
        known, tabs = self._showing.known(viewpoint), []
        for page in [page for page in pages if page.applies(known, viewpoint)] or [_NOTHING]:
            plays = page.plays and (self._is_served or page.plays_in_a_file)
            tabs.append({"name": page.name, "slot": len(self._slots), "plays": plays})
            self._slots[viewpoint, page] = pn.Column(sizing_mode="stretch_both")
        about = {
            "truth": known.scenario.description or "",
            "side": f"Only what {viewpoint.name} knew",
            "vessel": f"Only what the operator aboard {viewpoint.name} saw",
        }
        return {
            "key": viewpoint.key,
            "label": viewpoint.label,
            "about": about[viewpoint.kind],
            "colour": self._colours[viewpoint.name] if viewpoint.kind == "side" else None,
            "tabs": tabs,
        }

    def _fill_current(self) -> None:
        if viewpoint := self._allowed.get(self.shell.viewpoint):
            pages = {page.name: page for owner, page in self._slots if owner == viewpoint}
            self._fill(viewpoint, pages.get(self.shell.page) or next(iter(pages.values())))

    def _fill(self, viewpoint: Viewpoint, page: Page) -> None:
        slot = self._slots[viewpoint, page]
        if slot.objects:
            return
        known = self._showing.known(viewpoint)
        try:
            self._send_moments(viewpoint)
            context = Context(
                known, viewpoint, self.transport, self._is_served, self._open_page, self._colours
            )
            slot.objects = [page.build(context)]
        except GemsError as error:
            if not self._is_served:
                raise
            slot.objects = [notice(str(error))]

    def _open_page(self, name: str) -> None:
        self.shell.page = name

    def _send_moments(self, viewpoint: Viewpoint) -> None:
        found = self._showing.moments(
            viewpoint, self._truths_moments if viewpoint.is_truth else None
        )
        self.transport.moments = self.transport.moments | {viewpoint.key: found}

    def _save_notes(self, edit: Edit) -> None:
        self._showing.replay = annotated(self._showing.replay, edit)
        self._send_moments(TRUTH)
