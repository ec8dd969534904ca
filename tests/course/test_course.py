"""The bundled course can be won, and only in the ways that it teaches."""

import json
from itertools import pairwise, product

import pytest

import gems_des
from gems_des.analysis.course.missions import (
    hidden_units,
    limit_problems,
    objectives,
    solved,
    student_view,
    with_hidden,
)
from gems_des.scenario.bundled import course

PLAYED = [name for name in course() if not name.startswith("drill")]
LINK_MISSIONS = ["mission-1-valley", "mission-2-ridge", "mission-3-gap"]
POWERS = (0.1, 0.3, 0.5, 1, 2, 5, 10)


def played(mission, attempt):
    return objectives(gems_des.run(with_hidden(mission, attempt)))


def missed(name, changes):
    """The metrics that the solution misses once these changes are made to it."""
    mission = gems_des.load(name)
    replay = gems_des.run(with_hidden(mission, solved(mission).with_values(changes)))
    return {found.metric for found in replay.expectations if not found.met}


def tuned(attempt, frequency_mhz, power):
    radios = [name for name, unit in attempt.units.items() if unit.type == "transceiver"]
    settings = {"frequency": frequency_mhz, "power": power}
    return attempt.with_values({f"{n}.{k}": v for n in radios for k, v in settings.items()})


@pytest.mark.parametrize("name", PLAYED)
def test_it_is_lost_as_it_starts_and_won_by_its_solution(name):
    mission = gems_des.load(name)
    assert not all(found.met for found in played(mission, student_view(mission)))
    assert limit_problems(mission, solved(mission)) == []
    assert all(found.met for found in played(mission, solved(mission)))


@pytest.mark.parametrize("name", PLAYED)
def test_nothing_that_the_student_reads_names_a_hidden_unit(name):
    mission = gems_des.load(name)
    start, task = student_view(mission), mission.mission
    told = [*played(mission, start), *played(mission, solved(mission))]
    data = json.dumps(start.to_data() | {"name": "", "description": ""})
    text = " ".join([data, *(found.why for found in told)])
    assert bool(task.hidden) == name.startswith("mission")
    assert [unit for unit in hidden_units(mission) if unit in text] == []


@pytest.mark.parametrize("name", LINK_MISSIONS)
def test_a_link_mission_is_not_won_at_30_mhz(name):
    mission = gems_des.load(name)
    for layout, power in product((student_view(mission), solved(mission)), POWERS):
        assert not all(found.met for found in played(mission, tuned(layout, 30, power)))


@pytest.mark.parametrize("name", LINK_MISSIONS)
def test_a_link_mission_is_not_won_without_relays(name):
    mission = gems_des.load(name)
    for frequency_mhz, power in product((150, 200, 300, 400, 600), (3, 5, 7, 10)):
        attempt = tuned(student_view(mission), frequency_mhz, power)
        assert not all(found.met for found in played(mission, attempt))


@pytest.mark.parametrize(
    ("name", "changes", "metric"),
    [
        ("lesson-1-power", {"lookout.power": 2}, "call.reply.delivered_share"),
        ("lesson-2-frequency", {"net.frequency": 100}, "warning.latency_max_s"),
        ("lesson-3-terrain", {"relay.position": [7.2, 10]}, "call.delivered_share"),
        ("lesson-4-bandwidth", {"station.bandwidth": "wide"}, "reading.delivered_share"),
        ("lesson-4-bandwidth", {"station.frequency": 400}, "reading.delivered_share"),
        ("lesson-5-jamming", {"patrol.position": [7.1, 6.1]}, "orders.delivered_share"),
        ("lesson-6-detection", {"owl.sensitivity": 2}, "owl.convoy.confirmed_s"),
        ("mission-1-valley", {"relay.power": 10, "west.power": 10}, "lynx.heard_s"),
        ("mission-2-ridge", {"saddle.position": [6.2, 4.2]}, "hawk.heard_s"),
        ("mission-4-hunt", {"hornet.position": [9.9, 7.4]}, "targets.delivered_share"),
        ("mission-5-hoppers", {"units.second": None}, "signals.delivered_share"),
        ("mission-5-hoppers", {"first.bandwidth": "wide"}, "casualties.delivered_share"),
    ],
)
def test_the_mistake_that_it_warns_of_loses(name, changes, metric):
    assert metric in missed(name, changes)


def test_a_sensor_deafened_by_its_own_side_is_told_so():
    mission = gems_des.load("mission-5-hoppers")
    attempt = solved(mission).with_values({"owl.position": [8.6, 8.4], "owl.frequency": 322})
    assert "through your own jamming" in played(mission, attempt)[0].why


@pytest.mark.parametrize(
    ("frequency_mhz", "metric"),
    [(1000, "fox.heard_s"), (1300, "orders.delivered_share"), (1450, "orders.delivered_share")],
)
def test_only_the_gap_gets_through(frequency_mhz, metric):
    changes = {f"{name}.frequency": frequency_mhz for name in ("posts", "first", "second")}
    assert metric in missed("mission-3-gap", changes)


def test_each_step_leads_to_the_next_and_the_examples_list_them_apart(gems):
    names = list(course())
    assert len(names) == 12
    for name, following in pairwise([*names, None]):
        assert gems_des.load(name).mission.next == following
    rows = json.loads(gems("examples", "--format", "json").out)
    assert [row["name"] for row in rows if row["course_step"]] == names
    examples, _, lessons = gems("examples").out.partition("The course")
    assert "ridge-relay" in examples
    assert "lesson" not in examples
    assert sorted(names, key=lessons.index) == names
