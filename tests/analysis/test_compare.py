import json

import pytest

import gems_des
from gems_des.analysis import comparing


@pytest.fixture
def case(cases):
    return gems_des.load(cases / "jammed-mid-hop.yaml")


def compared(scenario, values):
    return gems_des.compare(gems_des.run(scenario), gems_des.run(scenario.with_values(values)))


def test_a_run_does_not_part_from_itself(case):
    found = compared(case, {"name": "Another title"})
    assert found.parting is None
    assert found.settings.is_empty()
    assert found.changed_metrics.is_empty()


def test_runs_part_when_a_message_ends_differently_not_when_it_was_made(case):
    found = compared(case, {"third.ttl": 38})
    assert found.parting == (40, (), ("third 1 is expired",))
    assert found.settings.rows() == [("third.ttl", "40", "38")]


def test_messages_are_matched_by_flow_and_number(case):
    """The extra message takes the first id, and so shifts all the others."""
    away = {"type": "transceiver", "position": [14, 14], "frequency": 3000}
    both = case.with_values({"units.x": away, "units.y": away | {"position": [14.1, 14]}})
    first = gems_des.run(both)
    second = gems_des.run(both.with_values({"traffic.aaa": {"from": "x", "to": "y"}}))
    assert first.messages.filter(flow="first")["message"].item() == 1
    assert second.messages.filter(flow="first")["message"].item() == 2
    parting = gems_des.compare(first, second).parting
    assert parting.first == ()
    assert [sentence[:5] for sentence in parting.second] == ["aaa 1", "aaa 1"]


@pytest.mark.parametrize("window_rows", [1, 500_000])
def test_a_change_and_its_first_effect_are_told_apart(case, monkeypatch, window_rows):
    monkeypatch.setattr(comparing, "_WINDOW_ROWS", window_rows)
    parent = gems_des.run(case)
    found = gems_des.compare(parent, gems_des.fork(parent, 20, {"last.active": False}))
    assert found.parting == (20, (), ("last.active becomes false",))
    assert found.effect.time_s == 50
    assert found.effect.first[0].startswith("last 1 is sent from a to b")
    assert found.metrics.filter(metric="last.delivered").row(0) == ("last.delivered", 1, 0, -1)
    assert ("last.latency_mean_s", 10, None, None) in found.changed_metrics.rows()


def test_the_end_of_the_shorter_run_is_no_parting(case):
    sensor = {"type": "sensor", "side": "red", "position": [1, 2], "frequency": 30}
    heard = case.with_values({"units.ear": sensor})
    short = gems_des.Simulation(heard).run(18)
    assert short.detections["end_s"].max() == 18
    assert gems_des.compare(short, gems_des.run(heard)).parting is None


def test_the_command(gems, case):
    gems_des.run(case, "a.gems")
    gems_des.fork("a.gems", 12, {"j2.active": False}, "b.gems")
    status, out, _ = gems("compare", "a.gems", "b.gems")
    assert status == 0
    assert "The runs part at 12 s." in out
    assert "Only in B: a > b is ok" in out
    rows = json.loads(gems("compare", "a.gems", "b.gems", "--format", "json").out)
    assert {"metric": "first.latency_mean_s", "first": 24, "second": 22, "difference": -2} in rows
    assert "never part" in gems("compare", "a.gems", "a.gems").out
    assert gems("compare", "a.gems", "missing.gems").status == 2


def test_runs_in_space_part_at_the_first_blip_that_differs():
    scenario = gems_des.load("emdar-approach").with_values({"duration": 90})
    whole = gems_des.run(scenario)
    shorter = gems_des.run(scenario.with_values({"duration": 70}))
    assert gems_des.compare(whole, shorter).parting is None
    ghost = {"vessel": "picket", "array": "aft", "range": 900, "band": "radio", "level": 3}
    fork = gems_des.fork(whole, 30.5, {"space.injections.extra": ghost})
    found = gems_des.compare(whole, fork)
    assert (found.parting.time_s, found.effect.time_s, found.effect.first) == (30.5, 31, ())
    assert found.effect.second[0].startswith("picket shows radio")
    assert found.effect.second[0].endswith("grids aft: extra (injected)")
    assert gems_des.verify(fork) is None
