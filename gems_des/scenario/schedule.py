"""Counts the events that a scenario schedules, so that an endless run is refused beforehand."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from gems_des.errors import Location, Problem
from gems_des.scenario.changes import Change
from gems_des.scenario.limits import MOST_SCHEDULED_EVENTS
from gems_des.scenario.model import Scenario

_PACES = frozenset(("move_step", "scan_per_mhz", "shortest_scan"))
"""The physics that sets how often units act."""


class Schedule:
    """Told of each change in turn, it charges each setting for the time that it holds."""

    def __init__(self) -> None:
        self._counts: dict[Location, float] = defaultdict(float)
        self._since: dict[str, tuple[float, Location | None]] = {}

    def change(self, before: Scenario, changes: list[Change], time_s: float, at: Location) -> None:
        names, time_s = _affected(before, changes), min(time_s, before.duration_s)
        self._charge(before, names, time_s)
        self._since.update(dict.fromkeys(names, (time_s, at)))

    def allow_for(self, after: Scenario, changes: list[Change], at: Location) -> None:
        """A trigger's changes may hold for the whole run, so they must fit on their own."""
        names = _affected(after, changes)
        count = sum(n for name in names for _, n in _events(after, name, 0, after.duration_s))
        if count > MOST_SCHEDULED_EVENTS:
            self._counts[at] = count

    def problems(self, last: Scenario) -> Iterator[Problem]:
        self._charge(last, (*last.units, *last.traffic, "space"), last.duration_s)
        if (total := sum(self._counts.values())) > MOST_SCHEDULED_EVENTS:
            yield Problem(
                f"the scenario schedules {total:,.0f} events, past the limit of "
                f"{MOST_SCHEDULED_EVENTS:,}; lengthen this interval or shorten the run",
                max(self._counts, key=self._counts.__getitem__),
            )

    def _charge(self, scenario: Scenario, names: Iterable[str], end_s: float) -> None:
        for name in names:
            start_s, cause = self._since.get(name, (0.0, None))
            for location, count in _events(scenario, name, start_s, end_s):
                self._counts[cause or location] += count


def _affected(scenario: Scenario, changes: list[Change]) -> set[str]:
    names = {change.name for change in changes}
    sets_pace = any(c.name == "physics" and c.fields[0] in _PACES for c in changes)
    return names | set(scenario.units) if sets_pace else names


def _events(
    scenario: Scenario, name: str, start_s: float, end_s: float
) -> Iterator[tuple[Location, float]]:
    span_s = end_s - start_s
    if unit := scenario.units.get(name):
        if unit.waypoints:
            yield ("units", name, "waypoints"), span_s / scenario.physics.move_step_s
        if unit.duty:
            yield ("units", name, "duty"), 2 * span_s / (unit.duty.on_s + unit.duty.off_s)
        if unit.sweep:
            yield ("units", name, "sweep"), span_s / unit.sweep.dwell_s
        if scan := unit.scan(scenario.physics):
            yield ("units", name, "scan"), 2 * span_s / (scan.dwell_s * len(scan.tunings_mhz))
    elif (flow := scenario.traffic.get(name)) and flow.every_s:
        first_s, last_s = flow.sending_s(end_s)
        yield ("traffic", name, "every"), max(0, last_s - max(first_s, start_s)) / flow.every_s
    elif name == "space" and scenario.space:
        yield ("space", "cycle"), span_s * scenario.space.events_per_s
