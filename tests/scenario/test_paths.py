"""One path syntax for `set`, `--set` and Python."""

import numpy as np
import pytest

import gems_des
from gems_des.scenario.changes import changed


def test_names_groups_and_top_level_keys(pair):
    before = gems_des.load(pair())
    after = before.with_values(
        {"net.frequency": "2.4 GHz", "a.position.1": np.int64(3), "physics.wide.share": 0.25}
    )
    assert [unit.frequency_mhz for unit in after.units.values()] == [2400, 2400]
    assert after.units["a"].position_km == (1, 3)
    assert (after.physics.wide.share, after.physics.wide.width_mhz) == (0.25, 50)
    assert before == gems_des.load(pair())


def test_the_longest_name_wins():
    radio = {"type": "transceiver", "position": [1, 1]}
    scenario = gems_des.load({"duration": 1, "units": {"St": radio, "St. Mary": radio}})
    units = scenario.with_values({"St. Mary.power": 1}).units
    assert (units["St"].power, units["St. Mary"].power) == (5, 1)


def test_things_are_added_and_taken_away(pair):
    jammer = {"type": "jammer", "position": [1, 1]}
    scenario = gems_des.load(pair()).with_values({"units.c": jammer, "units.b": None})
    assert list(scenario.units) == ["a", "c"]


def test_a_path_reaches_into_a_set():
    values = {"triggers.1.set.command.frequency": 350, "triggers.1.set.hq.power": 1}
    trigger = gems_des.load("patrol").with_values(values).triggers[1]
    assert trigger.set == {"command.frequency": 350, "hq.power": 1}


def test_data_is_not_shared_with_its_caller():
    data = {"duration": 1, "units": {"a": {"type": "jammer", "position": [1, 1]}}}
    scenario = gems_des.load(data)
    data["units"]["a"]["position"][0] = 9
    assert scenario.with_values({"seed": 1}).units["a"].position_km == (1, 1)


def test_every_bad_set_is_reported_at_once(pair, gems):
    sets = ("nett.power=1", "a.powr=1", "b.mast=11")
    status, _, err = gems("check", pair(), *(f"--set={assignment}" for assignment in sets))
    assert status == 2
    assert all(words in err for words in ("mean 'net'", "mean 'power'", "a mast is 0 to 10 m"))
    assert "given twice" in gems("check", pair(), "--set=a.power=1", "--set=a.power=2").err


def test_values_in_set_are_kept_as_understood(pair):
    scenario = gems_des.load(
        pair("""
            timeline:
              - at: 1
                set: {net.frequency: 2.4 GHz, a.active: no, a.bandwidth: WIDE, b.site: 007,
                      b.position: [500 m, 1], b.mast: null, b.waypoints: [[1, 2]]}
        """)
    )
    assert scenario.timeline[0].set == {
        "net.frequency": 2400,
        "a.active": False,
        "a.bandwidth": "wide",
        "b.site": "007",
        "b.position": [0.5, 1],
        "b.mast": None,
        "b.waypoints": [{"position": [1, 2]}],
    }


def test_a_members_own_value_does_not_leak_into_its_group(pair):
    scenario = gems_des.load(pair("timeline: [{at: 1, set: {net.power: 2, a.power: 9}}]"))
    after, _ = changed(scenario, scenario.timeline[0].set)
    assert (after.units["a"].power, after.units["b"].power) == (9, 2)


@pytest.mark.parametrize("path", ["seed", "terrain.flat", "units.c", "a.type", "duration"])
def test_what_cannot_change_in_mid_run(path, pair):
    with pytest.raises(gems_des.GemsError, match="in mid-run"):
        changed(gems_des.load(pair()), {path: 1})


def test_null_restores_a_default_whether_or_not_one_was_typed(pair):
    scenario = gems_des.load(pair()).with_values({"a.mast": 9})
    for after in (
        scenario.with_values({"net.mast": None}),
        changed(scenario, {"net.mast": None})[0],
    ):
        assert [unit.mast_m for unit in after.units.values()] == [5, 5]
    with pytest.raises(gems_des.GemsError, match="did you mean 'mast'"):
        scenario.with_values({"a.mats": None})


def test_a_waypoint_typed_as_a_bare_position_takes_a_pause():
    scenario = gems_des.load("patrol").with_values({"patrol.waypoints.0.pause": "1 min"})
    stop = scenario.units["patrol"].waypoints[0]
    assert (stop.position_km, stop.pause_s) == ((7.3, 2.7), 60)
