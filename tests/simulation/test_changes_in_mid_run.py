"""A change to a flow, a journey or a hunter disturbs nothing else about it."""

import pytest
from pytest import approx

import gems_des
from tests.builders import flow, jammer, line, radio, rows, run, sensor


def created(timeline=(), **settings):
    replay = run(line("ab"), {"f": flow("a", "b", **settings)}, timeline=list(timeline))
    return replay.messages["created_s"].to_list()


def test_a_start_put_off_just_as_it_falls_due_sends_nothing_yet():
    assert created([{"at": 0, "set": {"f.start": 25}}], every=30) == [25, 55]
    assert created([{"at": 10, "set": {"f.start": 25}}], start=10) == [25]


def test_a_new_limit_moves_no_random_arrival():
    times_s = created(every=3, arrivals="poisson")
    until = created([{"at": 10, "set": {"f.until": 40}}], every=3, arrivals="poisson")
    count = created([{"at": 1, "set": {"f.count": 9}}], every=3, arrivals="poisson")
    assert until == [time_s for time_s in times_s if time_s <= 40] and count == times_s[:9]


def test_a_raised_limit_wakes_a_flow_that_had_stopped():
    assert created([{"at": 30, "set": {"f.count": 4}}], every=10, count=2) == [0, 10, 30, 40]


@pytest.mark.parametrize(
    ("change", "at_10_km", "at_20_km"),
    [
        ({"car.speed": 720}, 1.9 + 0.2, 1.9 + 2.2),
        ({"car.speed": 0}, 1.9, 1.9),
        ({"car.waypoints": []}, 1.9, 1.9),
        ({"car.waypoints": [[0, 1]]}, 1.8, 0.8),
        ({"car.position": [5, 1]}, 5.1, 6.1),
    ],
)
def test_a_change_between_steps_loses_no_ground(change, at_10_km, at_20_km):
    car = radio(1, waypoints=[[14, 1]], speed=360)  # 0.1 km a second, so 1.9 km at 9 s.
    replay = run({"car": car}, physics={"move_step": 10}, timeline=[{"at": 9, "set": change}])
    places_km = [replay.scenario_at(time_s).units["car"].position_km[0] for time_s in (10, 20)]
    assert places_km == approx([at_10_km, at_20_km])
    assert gems_des.verify(replay) is None


def test_a_hunter_turned_on_follows_what_is_already_confirmed():
    units = line("a", emission="continuous") | {"ear": sensor(1.5, frequency=300), "j": jammer(9)}
    replay = run(units, timeline=[{"at": 3, "set": {"j.follow": {"reaction": 2}}}])
    assert rows(replay.changes.filter(cause="follow"), "time_s value") == [(5, "300.0")]


def test_a_new_reaction_time_keeps_the_lead():
    units = line("ab") | {"ear": sensor(1.5, frequency=300), "j": jammer(9, follow={"reaction": 5})}
    timeline = [{"at": 3, "set": {"j.follow.reaction": 8}}]
    replay = run(units, {"f": flow("a", "b")}, timeline=timeline)
    assert rows(replay.changes.filter(cause="follow"), "time_s value") == [(8, "300.0")]


@pytest.mark.parametrize(("for_s", "fired_s"), [(2, [2, 7]), (2.001, [])])
def test_a_condition_that_holds_for_exactly_its_time_fires(for_s, fired_s):
    units = line("ab") | {"j": jammer(5, frequency=300, duty={"on": 2, "off": 3})}
    trigger = {"when": {"link": ["a", "b"], "for": for_s}, "repeat": True, "note": "Jammed"}
    assert run(units, duration=9, triggers=[trigger]).notes["time_s"].to_list() == fired_s
