"""How much a scenario may ask for."""

from collections.abc import Iterator

from gems_des.errors import Location, Problem
from gems_des.scenario.model import Scenario

MOST_THINGS: dict[Location, int] = {
    ("units",): 10_000,
    ("traffic",): 50_000,
    ("space", "vessels"): 1_000,
    ("space", "bodies"): 1_000,
    ("space", "radiation"): 1_000,
    ("space", "injections"): 1_000,
}
MOST_SCHEDULED_EVENTS = 100_000_000


def schedule_problems(scenario: Scenario) -> Iterator[Problem]:
    counts = dict(_scheduled(scenario))
    if (total := sum(counts.values())) > MOST_SCHEDULED_EVENTS:
        yield Problem(
            f"the scenario schedules {total:,.0f} events, past the limit of "
            f"{MOST_SCHEDULED_EVENTS:,}; lengthen this interval or shorten the run",
            max(counts, key=counts.__getitem__),
        )


def _scheduled(scenario: Scenario) -> Iterator[tuple[Location, float]]:
    duration_s = scenario.duration_s
    for name, flow in scenario.traffic.items():
        if flow.every_s:
            last_s = duration_s if flow.until_s is None else min(duration_s, flow.until_s)
            count = max(0, last_s - flow.start_s) / flow.every_s
            yield (
                ("traffic", name, "every"),
                count if flow.count is None else min(count, flow.count),
            )
    for name, unit in scenario.units.items():
        if unit.waypoints:
            yield ("units", name, "waypoints"), duration_s / scenario.physics.move_step_s
        if unit.duty:
            yield ("units", name, "duty"), 2 * duration_s / (unit.duty.on_s + unit.duty.off_s)
        if unit.sweep:
            yield ("units", name, "sweep"), duration_s / unit.sweep.dwell_s
    if scenario.space:
        yield ("space", "cycle"), duration_s / scenario.space.cycle_s
