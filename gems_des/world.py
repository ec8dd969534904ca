"""The state that every process shares, and the one way to change it."""

from collections.abc import Callable, Mapping

from pydantic_core import to_json

from gems_des.clock import Clock
from gems_des.replay.recorder import Recorder
from gems_des.scenario.changes import Change, changed
from gems_des.scenario.model import Scenario


class World:
    def __init__(self, scenario: Scenario, recorder: Recorder) -> None:
        self.scenario = scenario
        """The settings as they stand now."""
        self.clock = Clock()
        self.recorder = recorder
        self.on_change: list[Callable[[list[Change], str], None]] = []
        """Called with the changes and their cause, once `scenario` has them."""
        self._log = recorder.rows("changes")

    def set(self, values: Mapping[str, object], cause: str) -> list[Change]:
        """Validate, apply and record new values. If any is at fault, none is applied."""
        self.scenario, changes = changed(self.scenario, values)
        now_s = self.clock.now
        for change in changes:
            value = to_json(change.value).decode()
            self._log.append((now_s, change.name, change.field, value, cause))
        if changes:
            for listener in self.on_change:
                listener(changes, cause)
        return changes
