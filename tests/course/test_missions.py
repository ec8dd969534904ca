"""The `mission` section: its checks, its limits, what it hides and what it explains."""

import pytest

import gems_des
from gems_des import GemsError
from gems_des.analysis.course.missions import (
    limit_problems,
    limits_of,
    new_unit,
    objectives,
    student_view,
    with_hidden,
)

TEXT = """\
duration: 20 s
units:
  a: {type: transceiver, position: [1, 1], group: net}
  b: {type: transceiver, position: [3, 1], group: net}
  owl: {type: sensor, position: [1, 2]}
  spy: {type: sensor, side: red, position: [1.625, 1], group: cell}
  mole: {type: transceiver, side: red, position: [9.125, 9], group: cell, frequency: 777}
  vole: {type: transceiver, side: red, position: [9.375, 8], group: cell, frequency: 777}
traffic:
  call: {from: a, to: b, ttl: 15 s}
  gossip: {from: mole, to: vole}
timeline:
  - {at: 1, set: {b.mast: 6}, note: The mole wakes}
  - {at: 2, set: {cell.mast: 9}}
  - {at: 3, send: gossip}
  - {at: 4, send: {from: vole, to: mole}}
  - {at: 5, note: It is by the mill}
triggers:
  - {when: {sensor: spy}, set: {a.mast: 4}}
  - {when: {flow: gossip}, set: {a.mast: 3}}
  - {when: {flow: call}, set: {b.mast: 7}}
expect:
  call.latency_max_s: {max: 1}
  spy.a.confirmed_s: 0
mission:
  briefing: Get through.
  change:
    net: {power: [1, 8], frequency: [30, 1 GHz]}
    b: {position: [[4, 2], [2, 0]], bandwidth: [narrow, Wide], frequency: [30, 1000]}
    owl: {scan: [100, 200], active: yes}
  place:
    transceiver: {most: 2, position: anywhere, frequency: 600, power: [0, 3]}
  hidden: cell
  objectives:
    call.latency_max_s: Be quick.
    spy.a.confirmed_s: Be quiet.
  solution: {a.power: 4.125}
"""
RELAY = {"type": "transceiver", "position": [2, 2], "frequency": 600, "power": 3}


@pytest.fixture
def written(tmp_path):
    def write(text):
        (tmp_path / "task.yaml").write_text(text, encoding="utf-8")
        return tmp_path / "task.yaml"

    return write


@pytest.fixture
def mission(written):
    return gems_des.load(written(TEXT))


def attempted(mission, values):
    return student_view(mission).with_values(values)


@pytest.mark.parametrize(
    ("typed", "slip", "message"),
    [
        ("hidden: cell", "hidden: cel", "did you mean 'cell'"),
        ("hidden: cell", "hidden: [spy, a]", "own side"),
        ("owl: {scan", "spy: {scan", "the student commands blue"),
        ("power: [1, 8]", "power: [8, 1]", "lower value first"),
        ("power: [1, 8]", "powr: [1, 8]", "did you mean 'power'"),
        ("[4, 2], [2, 0]", "[40, 2], [2, 0]", "off the map"),
        ("position: anywhere", "position: here", "two opposite corners"),
        ("transceiver: {most", "relay: {most", "not a choice"),
        ("call.latency_max_s: Be", "call.latency_max: Be", "did you mean 'call.latency_max_s'"),
        ("  briefing: Get through.", "  side: bleu\n  briefing: Go.", "did you mean 'blue'"),
    ],
)
def test_a_mistake_is_told_with_its_line(written, typed, slip, message):
    with pytest.raises(GemsError, match=message) as caught:
        gems_des.load(written(TEXT.replace(typed, slip)))
    assert caught.value.problems[0].line == TEXT[: TEXT.index(typed)].count("\n") + 1


def test_each_expectation_needs_its_sentence(written):
    with pytest.raises(GemsError, match=r"'spy\.a\.confirmed_s' of `expect` needs a sentence"):
        gems_des.load(written(TEXT.replace("    spy.a.confirmed_s: Be quiet.\n", "")))


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        ("{a.power: 9}", "must be from 1 to 8"),
        ("{spy.active: no}", "nothing is named 'spy'"),
        ("{a.power: 4}\n  next: nowhere.yaml", "neither a file nor a bundled scenario"),
    ],
)
def test_check_finds_a_solution_or_a_next_step_that_is_no_good(written, slip, message):
    warnings = gems_des.check(written(TEXT.replace("{a.power: 4.125}", slip)))
    assert [w.line > 35 for w in warnings if message in w.message] == [True]


def test_a_mission_is_written_as_it_was_read(mission, written):
    assert mission.mission.change["b"].position_km == ((2, 0), (4, 2))
    assert mission.mission.place["transceiver"].position_km == ((0, 0), (15, 15))
    assert gems_des.load(written(mission.to_yaml())) == mission


def test_the_student_sees_nothing_of_what_is_hidden(mission):
    view = student_view(mission)
    for secret in ("spy", "mole", "vole", "cell", "gossip", "777", "625", "125", "mill", "red"):
        assert secret not in view.to_json() + view.to_yaml() + repr(view.context.kinds)
    assert [entry.set for entry in view.timeline] == [{"b.mast": 6}]
    assert [trigger.set for trigger in view.triggers] == [{"b.mast": 7}]
    assert list(view.expect) == ["call.latency_max_s"]


def test_a_run_has_the_enemy_back_but_not_the_solution(mission):
    whole = with_hidden(mission, attempted(mission, {"a.power": 2, "units.relay": RELAY}))
    assert whole.units.keys() == {*mission.units, "relay"}
    assert (whole.units["a"].power, whole.triggers) == (2, mission.triggers)
    assert "4.125" not in whole.to_json()


@pytest.mark.parametrize(
    "values",
    [
        {"a.power": 8, "net.frequency": 30},
        {"b.position": [4, 0], "b.bandwidth": "wide"},
        {"owl.scan": [100, 150], "owl.active": False},
        {"units.r1": RELAY, "units.r2": RELAY | {"power": 0}},
    ],
)
def test_what_is_within_the_limits_is_allowed(mission, values):
    assert limit_problems(mission, attempted(mission, values)) == []


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"a.power": 8.5}, "The power of a must be from 1 to 8."),
        ({"b.power": 6}, "The power of b cannot be changed"),
        ({"a.position": [1, 2]}, "The position of a cannot be changed"),
        ({"b.position": [4.1, 1]}, "must be 2 to 4 km east and 0 to 2 km north"),
        ({"b.bandwidth": "medium"}, "must be narrow or wide"),
        ({"owl.scan": [100, 201]}, "within 100 to 200 MHz"),
        ({"a.active": False}, "The active of a cannot"),
        ({"a.site": "x"}, "The site of a cannot"),
        ({"units.owl": None}, "owl is part of the mission"),
        ({"units.r": RELAY | {"frequency": 601}}, "must be 600 MHz"),
        ({"units.r": RELAY | {"mast": 10}}, "The mast of r cannot"),
        ({"units.r": RELAY | {"side": "red"}}, "The side of r cannot"),
        ({"units.r": RELAY | {"waypoints": [[5, 5]]}}, "The waypoints of r cannot"),
        ({"units.r": RELAY | {"type": "jammer"}}, "no jammer to add"),
        ({f"units.r{n}": RELAY for n in range(3)}, "at most 2 transceivers"),
        ({"units.spy": RELAY}, "The name spy is taken"),
        ({"physics.link_gain": 9}, "physics cannot be changed"),
        ({"terrain.flat": 400}, "terrain cannot be changed"),
        ({"call.ttl": 19}, "traffic cannot be changed"),
        ({"duration": 10}, "duration cannot be changed"),
    ],
)
def test_what_is_past_the_limits_is_refused(mission, values, message):
    attempt = attempted(mission, values)
    (problem,) = limit_problems(mission, attempt)
    assert message in problem.message
    with pytest.raises(GemsError):
        with_hidden(mission, attempt)


def test_a_new_unit_comes_within_its_limits(mission):
    attempt = attempted(mission, {"units.r": new_unit(mission, "transceiver", (7, 7))})
    assert (attempt.units["r"].power, attempt.units["r"].frequency_mhz) == (3, 600)
    assert limit_problems(mission, attempt) == []
    assert limits_of(mission, attempt, "r").power == (0, 3)


def test_objectives_say_why(mission):
    def told(values):
        return objectives(gems_des.run(with_hidden(mission, attempted(mission, values))))

    quick, quiet = told({})  # The spy gets 5 x 1.21 / 1.625^2 = 2.3, over its threshold of 1.75.
    assert quick == ("Be quick.", True, "It took 0.3 s, with 1 hop at 1000 MHz.")
    assert not quiet.met
    assert quiet.why.startswith("The enemy confirmed a, first at 0 s. Lower power")
    quick, quiet = told({"net.frequency": 100})
    assert (quick.met, quiet.met) == (False, True)
    assert "3 s, with 1 hop at 100 MHz. A hop is quicker" in quick.why
    assert "From a to b, it is too far" in told({"a.power": 1})[0].why
    assert "not on one frequency" in told({"b.frequency": 500})[0].why


def test_a_trigger_whose_observer_never_has_emdar_is_warned_of():
    vessels = {"eye": {"position": [0, 0, 0], "emdar": True}, "mule": {"position": [9, 0, 0]}}
    triggers = [{"when": {"observer": name}, "note": "Seen"} for name in vessels]
    data = {"duration": 5, "space": {"vessels": vessels}, "triggers": triggers}
    (warning,) = gems_des.check(data)
    assert warning.location == ("triggers", 1, "when", "observer")
    assert "'mule' has no EMDAR" in warning.message
    assert gems_des.check(data | {"timeline": [{"at": 1, "set": {"mule.emdar": True}}]}) == []
