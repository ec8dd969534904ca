"""What a student sees of a mission, what they may do to it, and how their attempt went.

A `mission` here is a whole scenario with a `mission` section. An `attempt` is its `student_view`
as the student has edited it, and `with_hidden` joins the two for a run.
"""

from collections.abc import Iterator
from typing import Any

from gems_des.analysis.course.limits import limit_problems, limits_of, new_unit
from gems_des.analysis.course.objectives import Objective, objectives
from gems_des.analysis.course.student_view import hidden_units, student_view, task_of
from gems_des.errors import GemsError, Problem
from gems_des.scenario.builder import build
from gems_des.scenario.model import Scenario

__all__ = [
    "Objective",
    "hidden_units",
    "limit_problems",
    "limits_of",
    "new_unit",
    "objectives",
    "solution_problems",
    "solved",
    "student_view",
    "with_hidden",
]


def with_hidden(mission: Scenario, attempt: Scenario) -> Scenario:
    """The scenario to run: the student's units amid all the rest, and without the solution."""
    if problems := limit_problems(mission, attempt):
        raise GemsError(*problems)
    data: dict[str, Any] = mission.to_data(defaults=False)
    data["units"] = data.get("units", {}) | attempt.to_data(defaults=False).get("units", {})
    data["mission"].pop("solution", None)
    return build(data, mission.context.folder, mission.grid)


def solved(mission: Scenario) -> Scenario:
    """The attempt that the mission's stored solution makes."""
    return student_view(mission).with_values(task_of(mission).solution)


def solution_problems(scenario: Scenario) -> Iterator[Problem]:
    """Why a mission's stored solution is not one that a student could enter."""
    if scenario.mission and scenario.mission.solution:
        try:
            problems = tuple(limit_problems(scenario, solved(scenario)))
        except GemsError as error:
            problems = error.problems
        yield from (Problem(str(problem), ("mission", "solution")) for problem in problems)
