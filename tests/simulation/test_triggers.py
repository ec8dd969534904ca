import pytest

from gems_des import GemsError
from tests.builders import flow, jammer, line, rows, run, sensor

NET = line("ab", group="net") | {"buzz": jammer(5, frequency=300, active=False)}


def jamming(*times_s):
    return [{"at": t, "set": {"buzz.active": i % 2 == 0}} for i, t in enumerate(times_s)]


def fired_s(when, units=NET, traffic=None, timeline=(), **settings):
    trigger = {"when": when, "note": "fired"} | settings
    return run(units, traffic, timeline=timeline, triggers=[trigger]).notes["time_s"].to_list()


JAMMED = {"link": ["a", "b"], "state": "jammed"}


def test_once_or_repeat():
    assert fired_s(JAMMED, timeline=jamming(5, 8, 20)) == [5]
    assert fired_s(JAMMED, timeline=jamming(5, 8, 20), repeat=True) == [5, 20]


def test_for_needs_an_unbroken_spell_and_after_only_delays():
    assert fired_s(JAMMED | {"for": 5}, timeline=jamming(5, 9, 10, 14, 20), after=2) == [27]
    assert fired_s(JAMMED, timeline=jamming(5, 6), after=10) == [15]


def test_a_state_that_holds_from_the_start_fires_at_the_start():
    assert fired_s({"link": ["a", "b"], "state": "ok"}) == [0]
    assert fired_s({"link": ["a", "b"]}) == []


def test_changes_of_one_instant_count_together():
    assert fired_s(JAMMED, timeline=jamming(5, 5)) == []


def test_the_net_retunes_and_the_waiting_order_goes_in_that_instant():
    trigger = {"when": JAMMED | {"for": 5}, "after": 2, "set": {"net.frequency": 150}}
    replay = run(NET, {"f": flow("a", "b", start=11)}, timeline=jamming(10), triggers=[trigger])
    assert rows(replay.hops, "start_s end_s frequency_mhz") == [(17, 19, 150)]


def test_on_a_detection():
    units, traffic = NET | {"ear": sensor(2, frequency=300)}, {"f": flow("a", "b", every=25)}
    assert fired_s({"sensor": "ear"}, units, traffic, repeat=True) == [0, 25, 50]
    assert fired_s({"sensor": "ear", "for": 2}, units, traffic) == []
    assert fired_s({"sensor": "ear", "emitter": "b"}, units, traffic) == []


def test_hops_back_to_back_are_one_unbroken_detection():
    units, traffic = NET | {"ear": sensor(2, frequency=300)}, {"f": flow("a", "b", every=1)}
    assert fired_s({"sensor": "ear", "for": 3.5}, units, traffic, repeat=True) == [3.5]


def test_on_an_outcome():
    traffic = {"f": flow("a", "b", every=20, ttl=5)}
    expired = {"flow": "f", "outcome": "expired"}
    assert fired_s(expired, NET, traffic, jamming(10), repeat=True) == [25, 45]
    assert fired_s({"flow": "f"}, NET, traffic, jamming(10), repeat=True) == [1]


def test_a_trigger_can_send():
    traffic = {"f": flow("a", "b"), "ack": flow("b", "a", count=0)}
    replay = run(NET, traffic, triggers=[{"when": {"flow": "f"}, "send": "ack"}])
    assert rows(replay.messages, "flow created_s finished_s") == [("f", 0, 1), ("ack", 1, 2)]


def test_triggers_that_set_each_other_off_for_ever_end_in_an_error():
    triggers = [
        {"when": {"link": ["a", "b"], "state": state}, "set": {"buzz.active": on}, "repeat": True}
        for state, on in (("ok", True), ("jammed", False))
    ]
    with pytest.raises(GemsError, match=r"at 0 s, trigger \d .* setting each other off"):
        run(NET, triggers=triggers)


def test_messages_that_set_each_other_off_within_a_site_end_in_an_error():
    again = {"when": {"flow": "f"}, "send": "f", "repeat": True}
    with pytest.raises(GemsError, match="setting each other off"):
        run(line("ab", site="here"), {"f": flow("a", "b")}, triggers=[again])
