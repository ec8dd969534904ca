"""What units do of their own accord."""

import pytest
from pytest import approx

from tests.builders import flow, jammer, line, radio, rows, run, sensor


def track(replay, unit, columns):
    return rows(replay.unit_states.filter(unit=unit), f"time_s {columns}")


def test_waypoints_at_a_speed_with_a_pause():
    stops = [{"position": [1.03, 1], "pause": 2}, [1.03, 1.02]]
    replay = run({"car": radio(1, waypoints=stops, speed=36)})
    assert track(replay, "car", "x_km y_km") == [
        *[(0, 1, 1), (1, 1.01, 1), (2, 1.02, 1), (3, 1.03, 1)],
        *[(6, 1.03, 1.01), (7, 1.03, 1.02)],
    ]


def test_a_loop_goes_home_and_round_again():
    replay = run({"car": radio(1, waypoints=[[1.02, 1]], speed=36, loop=True)}, duration=8)
    assert [x for _, x in track(replay, "car", "x_km")] == [1, 1.01, 1.02, 1.01] * 2 + [1]


def test_a_halted_unit_goes_on_from_where_it_stood():
    car = radio(1, waypoints=[[1.02, 1], [1.02, 1.02]], speed=36)
    timeline = [{"at": 3, "set": {"car.speed": 0}}, {"at": 10, "set": {"car.speed": 18}}]
    replay = run({"car": car}, timeline=timeline)
    assert track(replay, "car", "x_km y_km")[-3:] == [
        (10, 1.02, 1.01),
        (11, 1.02, 1.015),
        (12, 1.02, 1.02),
    ]


def test_driving_out_of_range_breaks_the_link_at_the_next_step():
    # Range is sqrt(5 x 1.21 / 0.5) - 1 = 2.4785 km, which 10 m/s passes at 47.85 s.
    replay = run({"base": radio(1), "car": radio(3, waypoints=[[5, 1]], speed=36)})
    changes = rows(replay.link_changes.filter(sender="base"), "time_s state")
    assert changes == [(0, "ok"), (48, "out_of_range")]


def test_a_duty_cycle_counts_from_switching_on():
    units = line("ab") | {"j": jammer(5, frequency=300, active=False, duty={"on": 2, "off": 3})}
    timeline = [{"at": 4, "set": {"j.active": True}}, {"at": 15, "set": {"j.active": False}}]
    changes = run(units, timeline=timeline).link_changes.filter(receiver="b")
    assert rows(changes, "time_s state") == [
        *[(0, "ok"), (4, "jammed"), (6, "ok"), (9, "jammed")],
        *[(11, "ok"), (14, "jammed"), (15, "ok")],
    ]


def test_a_sweep_jams_once_a_pass():
    sweeper = jammer(5, bandwidth="wide", sweep={"range": [200, 400], "dwell": 2})
    changes = run(line("ab") | {"j": sweeper}, duration=20).link_changes.filter(receiver="b")
    assert rows(changes, "time_s state")[1:] == [
        (4, "jammed"),
        (6, "ok"),
        (14, "jammed"),
        (16, "ok"),
    ]


def hunt(**settings):
    units = line("ab") | {"j": jammer(5, follow={"reaction": 0.25})}
    units["ear"] = sensor(2, **{"frequency": 300} | settings)
    return run(units, {"f": flow("a", "b", start=5)})


def test_a_hunter_tunes_to_what_its_sensors_confirm_after_its_reaction_time():
    replay = hunt()
    assert track(replay, "j", "frequency_mhz") == [(0, 1000), (5.25, 300)]
    assert rows(replay.hops, "start_s outcome") == [(5, "jammed")]


@pytest.mark.parametrize("ear", [{"side": "green"}, {"position": [1, 5]}, {"frequency": 310}])
def test_a_hunter_ignores_other_sides_sensors_and_what_is_not_confirmed(ear):
    assert track(hunt(**ear), "j", "frequency_mhz") == [(0, 1000)]


@pytest.mark.parametrize(("start_s", "heard"), [(2, []), (3.5, [(4, 4.5)]), (6, [])])
def test_a_scan_can_miss_a_short_transmission(start_s, heard):
    # 200 to 400 MHz by 50 is 5 steps of 2 s here, so 300 is tuned from 4 to 6 s of every 10.
    ear = sensor(2, bandwidth="wide", scan=[200, 400])
    traffic = {"f": flow("a", "b", start=start_s)}
    replay = run(line("ab") | {"ear": ear}, traffic, physics={"scan_per_mhz": 0.05})
    assert rows(replay.detections, "start_s end_s") == heard


def test_a_scan_hears_a_continuous_emitter_for_one_step_a_pass():
    units = {"a": radio(1, frequency=300, emission="continuous"), "ear": sensor(2, scan=[200, 400])}
    replay = run(units, duration=6)
    step_s = 2 / 201
    starts = [approx(2 * lap + 100 * step_s) for lap in range(3)]
    assert replay.detections["start_s"].to_list() == starts
    assert replay.metrics["ear.confirmed_s"] == approx(3 * step_s)


def test_quietest_goes_round_a_sensor():
    units = {n: radio(x, y, frequency=300) for n, x, y in [("a", 1, 5), ("b", 4, 8), ("c", 4, 2)]}
    units |= {"d": radio(7, 5, frequency=300), "ear": sensor(4, 9, frequency=300)}
    traffic = {"loud": flow("a", "d"), "quiet": flow("a", "d", route="quietest", start=10)}
    assert run(units, traffic).hops["receiver"].to_list() == ["b", "d", "c", "d"]


def test_a_flow_takes_a_new_interval_from_its_last_message():
    timeline = [{"at": 25, "set": {"f.every": 15}}]
    replay = run(line("ab"), {"f": flow("a", "b", every=10)}, timeline=timeline)
    assert replay.messages["created_s"].to_list() == [0, 10, 20, 35, 50]
