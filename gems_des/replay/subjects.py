"""What users hand to a function: a scenario or a replay, or the name of one."""

import os
from collections.abc import Mapping
from typing import Any
from zipfile import is_zipfile

from gems_des.errors import GemsError
from gems_des.files import user_path
from gems_des.replay.reader import open_replay
from gems_des.replay.replay import Replay
from gems_des.scenario.loader import load
from gems_des.scenario.model import Scenario
from gems_des.scenario.quantities import TIME

type ScenarioLike = Scenario | str | os.PathLike[str] | Mapping[str, Any]
type ReplayLike = Replay | str | os.PathLike[str]
type SubjectLike = ScenarioLike | Replay


def as_scenario(given: ScenarioLike) -> Scenario:
    if isinstance(given, Replay):
        raise GemsError("this is a replay, and a scenario is needed here; give `replay.scenario`")
    return given if isinstance(given, Scenario) else load(given)


def as_replay(given: ReplayLike) -> Replay:
    if isinstance(given, Scenario):
        raise GemsError("this is a scenario, and a replay is needed here; `gems_des.run` makes one")
    return given if isinstance(given, Replay) else open_replay(given)


def as_subject(given: SubjectLike) -> Scenario | Replay:
    if isinstance(given, str | os.PathLike) and names_a_replay(given):
        return open_replay(given)
    return given if isinstance(given, Replay) else as_scenario(given)


def scenario_of(subject: Scenario | Replay) -> Scenario:
    return subject.scenario if isinstance(subject, Replay) else subject


def names_a_replay(name: str | os.PathLike[str]) -> bool:
    path = user_path(name)
    return path.suffix.lower() == ".gems" or (path.is_file() and is_zipfile(path))


def as_seconds(time: float | str) -> float:
    """A number of seconds, or text such as `2 min`."""
    return TIME.argument("the time", time)
