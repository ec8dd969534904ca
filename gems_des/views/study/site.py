"""The pages that `gems view DIR` serves: the study, any run of it, and any two side by side."""

import os
from collections.abc import Callable
from functools import lru_cache

from panel.viewable import Viewable

from gems_des.analysis.comparing import compare
from gems_des.analysis.studies.study import open_study
from gems_des.errors import GemsError
from gems_des.replay.replay import Replay
from gems_des.views.application import Showing
from gems_des.views.compare.page import compare_application
from gems_des.views.compare.what_if import NewPath, forkable_application
from gems_des.views.lone import in_address, lone_page
from gems_des.views.page import notice
from gems_des.views.study.page import StudyBoard


class StudySite:
    def __init__(self, path: str | os.PathLike[str], new_path: NewPath | None = None) -> None:
        """With `new_path`, a run that is opened can be forked."""
        self._path, self._new_path = path, new_path
        self._study = open_study(path)
        self.title = self._study.design.name
        self._replay: Callable[[int], Replay] = lru_cache(4)(self._study.replay)

    def page(self) -> Viewable:
        """What the address asks for: `?run=3`, `?run=3&beside=0`, or else the study."""
        try:
            run, beside = _asked("run"), _asked("beside")
            if run is None:
                return self._overview()
            if beside is None:
                shell = forkable_application(Showing(self._replay(run)), self._new_path).shell
                shell.title = self._label(run)
                return shell
            comparison = compare(self._replay(beside), self._replay(run))
            return compare_application(comparison, [self._label(beside), self._label(run)])
        except GemsError as error:
            return lone_page(self.title, "", "Study", notice(str(error)))

    def _overview(self) -> Viewable:
        study = open_study(self._path)  # Again for each visit, since a sweep may be adding to it.
        self._study, self._replay = study, lru_cache(4)(study.replay)
        if len(failures := study.failures) == len(study.results):
            cause = f" The first failed with: {failures['error'][0]}" if len(failures) else ""
            raise GemsError(f"No run has a result yet. Let the sweep run, then reload.{cause}")
        if not study.metrics:
            raise GemsError("This scenario has no metrics. Give it a flow, a sensor or EMDAR.")
        about = f"A study of {', '.join(study.paths)}" if study.paths else "A study of chance alone"
        return lone_page(self.title, about, "Study", StudyBoard(study))

    def _label(self, run: int) -> str:
        return f"Run {run}: {self._study.label(run // len(self._study.design.seeds))}"


def _asked(name: str) -> int | None:
    if not (given := in_address(name)):
        return None
    try:
        return int(given)
    except ValueError:
        raise GemsError(f"`{name}` in the address must be a run's number") from None
