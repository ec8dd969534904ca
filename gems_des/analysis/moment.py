"""The world as it stands at one time of a run."""

from typing import NamedTuple

from gems_des.errors import GemsError
from gems_des.physics.compiled import INSTANT_S
from gems_des.replay.replay import Replay
from gems_des.replay.subjects import SubjectLike, as_seconds, as_subject, scenario_of
from gems_des.scenario.model import Scenario
from gems_des.simulation import Simulation


class Moment(NamedTuple):
    """The world at a time."""

    settings: Scenario
    time_s: float
    written: Scenario

    @classmethod
    def of(cls, subject: SubjectLike, time_s: float | str) -> Moment:
        subject, time_s = as_subject(subject), as_seconds(time_s)
        return cls(scenario_at(subject, time_s), time_s, scenario_of(subject))

    def as_start(self) -> Scenario:
        """A scenario that starts so: as written for time 0, or else with no script or journeys."""
        if self.time_s == 0:
            return self.written
        values: dict[str, object] = dict.fromkeys(("timeline", "triggers", "expect"))
        for name, unit in self.settings.units.items():
            if unit.waypoints:
                values |= {f"units.{name}.waypoints": None, f"units.{name}.loop": None}
            if unit.resting:
                values[f"units.{name}.resting"] = None
        return self.settings.with_values(values)


def scenario_at(subject: Scenario | Replay, time_s: float) -> Scenario:
    """The settings once the instant at `time_s` is over. A scenario is run up to then."""
    end_s = subject.end_s if isinstance(subject, Replay) else subject.duration_s
    if not 0 <= time_s <= end_s + INSTANT_S:
        raise GemsError(f"{time_s:g} s is outside the run, which covers 0 to {end_s:g} s")
    if isinstance(subject, Replay):
        return subject.scenario_at(time_s)
    simulation = Simulation(subject)
    simulation.run(time_s)
    return simulation.scenario
