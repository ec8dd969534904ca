"""A scenario that is being edited: its history, the file that it came from, and its last run."""

from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gems_des.analysis.course import missions
from gems_des.errors import GemsError
from gems_des.replay.replay import Replay
from gems_des.scenario.loader import load, source_files
from gems_des.scenario.local_files import local_file
from gems_des.scenario.model import Scenario
from gems_des.views.sandbox.edits import carried_over

MOST_UNDOS = 200
MOST_UNITS = 500
"""Every link is worked out at each move, so a larger scenario is only run."""


class Step(NamedTuple):
    """What an act was, and the scenario that undoing or redoing it brings back."""

    label: str
    scenario: Scenario


class Run(NamedTuple):
    attempt: Scenario
    replay: Replay


class Draft:
    """Browsers come and go; this stays. It never writes to its file.

    In a mission, `scenario` is the student's attempt, which has nothing hidden in it.
    """

    def __init__(self, opened: Scenario, file: Path | None = None) -> None:
        self.opened, self.file = opened, file
        self.scenario = self.start = self._kept = _editable(opened)
        self.undos: deque[Step] = deque(maxlen=MOST_UNDOS)
        self.redos: list[Step] = []
        self.version = 0
        """Goes up whenever a page would look different."""
        self.file_problems: list[str] = []
        self.run: Run | None = None
        self.is_won, self.hints_given = False, 0
        self._stamps = self._look()

    @property
    def is_secret(self) -> bool:
        task = self.opened.mission
        return bool(task and (task.hidden or task.drill))

    @property
    def has_map(self) -> bool:
        is_drill = self.opened.mission and self.opened.mission.drill
        return 0 < len(self.scenario.units) <= MOST_UNITS and not is_drill

    @property
    def has_unsaved_edits(self) -> bool:
        return self.scenario not in (self.start, self._kept)

    def commit(self, label: str, scenario: Scenario) -> None:
        """Raises GemsError, and changes nothing, if a mission does not allow it."""
        if scenario == self.scenario:
            return
        if len(scenario.units) > MOST_UNITS:
            raise GemsError(f"the sandbox holds {MOST_UNITS} units; write more in the file")
        if problems := self._breaches(scenario):
            raise GemsError(*problems)
        self._advance(label, scenario)

    def allows(self, scenario: Scenario) -> bool:
        return not self._breaches(scenario)

    def give_hint(self) -> None:
        if self.opened.mission and self.hints_given < len(self.opened.mission.hints):
            self.hints_given, self.version = self.hints_given + 1, self.version + 1

    def undo(self) -> None:
        self._travel(self.undos, self.redos)

    def redo(self) -> None:
        self._travel(self.redos, self.undos)

    def yaml(self, *, is_here: bool) -> str:
        """On this computer a terrain file is named in full, so the text works in any folder."""
        self._kept, file = self.scenario, self.file or Path.cwd()
        return self.scenario.to_yaml(folder=Path(file.anchor) if is_here else file.parent)

    def whole(self, attempt: Scenario) -> Scenario:
        """What is run: with a mission's hidden units, so never for a browser."""
        return missions.with_hidden(self.opened, attempt) if self.opened.mission else attempt

    def record(self, attempt: Scenario, replay: Replay) -> None:
        self.run, self.version = Run(attempt, replay), self.version + 1
        if self.opened.mission and not replay.header.cut_short:
            self.is_won |= all(expectation.met for expectation in replay.expectations)

    def refresh(self) -> str:
        """Take in the file if it has changed, and say what became of the edits."""
        if self.file is None or (stamps := self._look(self._stamps)) == self._stamps:
            return ""
        self._stamps, self.version = self._look() | stamps, self.version + 1
        try:
            opened = load(self.file)
        except GemsError as error:
            # A problem quotes its line, which may tell of a hidden unit.
            secret = [f"{self.file.name} has a mistake; `gems check` shows it."]
            self.file_problems = secret if self.is_secret else list(map(str, error.problems))
            return ""
        self.file_problems = []
        return "" if opened == self.opened else self._rebase(opened, self.file.name)

    def _rebase(self, opened: Scenario, name: str) -> str:
        old, edited, is_game = self.start, self.scenario, self.opened.mission or opened.mission
        self.opened, self.start, self.run = opened, _editable(opened), None
        self._stamps = self._look() | self._stamps
        merged, news = self.start, f"Read {name} again."
        if edited != old:
            news += " Your edits do not fit it" + ("." if is_game else "; Undo brings them back.")
            with suppress(GemsError):
                if self.allows(tried := carried_over(old, edited, self.start)):
                    merged, news = tried, f"Read {name} again, and kept your edits."
        self._advance(f"the change to {name}", merged)
        if (
            is_game
        ):  # Earlier attempts were made under other rules, and may show what is now hidden.
            self.undos.clear()
        return news

    def _breaches(self, attempt: Scenario) -> list[str]:
        if self.opened.mission is None:
            return []
        return [problem.message for problem in missions.limit_problems(self.opened, attempt)]

    def _advance(self, label: str, scenario: Scenario) -> None:
        self.undos.append(Step(label, self.scenario))
        self.redos.clear()
        self.scenario, self.version = scenario, self.version + 1

    def _travel(self, source: deque[Step] | list[Step], target: deque[Step] | list[Step]) -> None:
        if source:
            label, scenario = source.pop()
            target.append(Step(label, self.scenario))
            self.scenario, self.version = scenario, self.version + 1

    def _look(self, known: dict[Path, object] | None = None) -> dict[Path, object]:
        """When each of the scenario's files was last written."""
        files = list(known or ())
        if self.file and known is None:
            files = source_files(self.file)
            if terrain := self.opened.terrain.file:
                files.append(local_file(terrain, self.file.parent))
        return {file: _stamp(file) for file in files}


def _stamp(file: Path) -> object:
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def _editable(opened: Scenario) -> Scenario:
    is_played = opened.mission and not opened.mission.drill
    return missions.student_view(opened) if is_played else opened
