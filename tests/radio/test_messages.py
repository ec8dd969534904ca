"""Hops, queues, sites, floods and replies, each on a case small enough to work by hand."""

import numpy as np
import pytest
from pytest import approx

import gems_des
from tests.builders import flow, jammer, line, radio, rows, run, sensor


def test_jammed_in_mid_hop(cases):
    replay = gems_des.run(gems_des.load(cases / "jammed-mid-hop.yaml"))
    assert rows(replay.messages, "flow outcome finished_s latency_s cause") == [
        ("first", "delivered", 24, 24, None),
        ("second", "delivered", 34, 33, None),
        ("third", "expired", 42, None, "jammed"),
        ("last", "delivered", 60, 10, None),
        ("late", "pending", None, None, None),
    ]
    assert rows(replay.messages, "airtime_s lost_s waiting_s queued_s")[0] == (10, 10, 4, 0)
    assert rows(replay.hops, "start_s end_s outcome")[:2] == [(0, 10, "jammed"), (14, 24, "ok")]


def test_eight_hops_of_a_tenth_arrive_in_a_run_of_eight_tenths():
    units = {f"r{i}": radio(1 + 0.9 * i, frequency=3000) for i in range(9)}
    replay = run(units, {"f": flow("r0", "r8", ttl=0.8)}, duration=0.8)
    assert rows(replay.messages, "outcome hops finished_s") == [("delivered", 8, 0.8)]


def test_of_two_that_reach_an_idle_relay_together_the_higher_priority_goes_first():
    units = line("abc") | {"d": radio(5, 5, frequency=300)}
    replay = run(units, {"dull": flow("a", "c"), "urgent": flow("d", "c", priority=1)})
    assert rows(replay.messages, "flow latency_s queued_s") == [("dull", 3, 1), ("urgent", 2, 0)]


def test_the_share_spares_only_pending_messages_that_had_no_fair_chance():
    traffic = {"f": flow("a", "c", every=10, start=9)}
    replay = run(line("abc"), traffic, timeline=[{"at": 40, "set": {"b.active": False}}])
    # Those of 9, 19 and 29 s take 2 s; 39 and 49 are stuck; 59 is too young to judge.
    assert [replay.metrics[f"f.{m}"] for m in ("sent", "delivered", "pending")] == [6, 3, 3]
    assert replay.metrics["f.delivered_share"] == approx(3 / 5)


def test_nothing_delivered_has_a_share_of_zero_and_no_latency():
    metrics = run({"a": radio(1), "b": radio(9)}, {"f": flow("a", "b")}).metrics
    assert (metrics["f.delivered_share"], metrics["f.latency_p95_s"]) == (0, None)


def test_a_site_changes_frequency_at_once_and_silently():
    units = {
        "a": radio(1, frequency=300),
        "low": radio(5, frequency=300, site="mast"),
        "high": radio(5, frequency=1500, site="mast"),
        "b": radio(6, frequency=1500),
        "ear": sensor(5, frequency=300),
    }
    replay = run(units, {"f": flow("a", "b"), "g": flow("a", "b", via=["low", "high"], start=5)})
    assert rows(replay.messages, "hops latency_s") == [(2, 1.2), (2, 1.2)]
    assert rows(replay.handovers, "sender receiver time_s") == [("low", "high", t) for t in (1, 6)]
    assert set(replay.detections["emitter"]) == {"a"}


def test_a_sensor_hears_a_transceiver_only_while_it_is_on_the_air():
    units = line("ab") | {"ear": sensor(2, frequency=300)}
    replay = run(units, {"f": flow("a", "b", start=5, every=10, count=2)})
    assert rows(replay.detections, "start_s end_s tier") == [
        (t, t + 1, "confirmed") for t in (5, 15)
    ]
    assert (replay.metrics["ear.confirmed_s"], replay.metrics["ear.first_confirmed_s"]) == (2, 5)


def test_a_sensor_loses_its_confirmation_when_a_jammer_starts_in_mid_hop():
    units = line("ab") | {"ear": sensor(2, frequency=300)}
    units["buzz"] = jammer(2, 2, frequency=300, active=False)
    timeline = [{"at": 0.25, "set": {"buzz.active": True}}]
    replay = run(units, {"f": flow("a", "b", retries=0)}, timeline=timeline)
    heard = rows(replay.detections.filter(emitter="a"), "start_s end_s tier")
    assert heard == [(0, 0.25, "confirmed"), (0.25, 1, "faint")]
    # The jammer is of the sensor's own side, so it counts only as a pair.
    assert (replay.metrics["ear.confirmed_s"], replay.metrics["ear.buzz.confirmed_s"]) == (
        0.25,
        59.75,
    )


DIAMOND = {
    "a": radio(1, 5, frequency=300),
    "b": radio(4, 8, frequency=300),
    "c": radio(4, 2, frequency=300),
    "d": radio(7, 5, frequency=300),
}


def test_a_flood_over_a_diamond_is_delivered_once():
    replay = run(DIAMOND, {"f": flow("a", "d", route="flood")})
    assert rows(replay.messages, "outcome hops latency_s") == [("delivered", 2, 2)]
    assert rows(replay.hops, "sender receiver") == [("a", None), ("b", None), ("c", None)]
    assert rows(replay.receptions, "sender receiver") == [("a", "b"), ("a", "c"), ("b", "d")]


@pytest.mark.parametrize(("limit", "outcome"), [(3, "delivered"), (2, "dropped")])
def test_the_hop_limit(limit, outcome):
    replay = run(line("abcd"), {"f": flow("a", "d", route="flood", hop_limit=limit)})
    assert rows(replay.messages, "outcome finished_s") == [(outcome, limit)]


def test_a_flood_with_no_destination_is_delivered_when_the_whole_side_has_it():
    traffic = {"f": flow("b", route="flood")}
    assert rows(run(line("abcd"), traffic).messages, "outcome latency_s") == [("delivered", 2)]
    cut_off = line("abcd") | {"hermit": radio(14, 14)}
    assert rows(run(cut_off, traffic).messages, "outcome cause") == [("dropped", "flood_died_out")]


def test_a_flood_misses_a_receiver_whose_link_broke_for_a_moment():
    blip = [{"at": 0.4, "set": {"b.active": False}}, {"at": 0.5, "set": {"b.active": True}}]
    replay = run(DIAMOND, {"f": flow("a", "d", route="flood")}, timeline=blip)
    assert rows(replay.receptions, "sender receiver") == [("a", "c"), ("c", "d")]


def test_a_reply_makes_a_round_trip():
    replay = run(line("abc"), {"ping": flow("a", "c", reply=True, every=10, count=3)})
    assert (replay.metrics["ping.replied"], replay.metrics["ping.round_trip_p95_s"]) == (3, 4)
    assert rows(replay.messages, "flow number source")[:2] == [
        ("ping", 1, "a"),
        ("ping.reply", 1, "c"),
    ]


def test_adding_a_flow_or_a_sensor_moves_no_arrival():
    chat = {"chat": flow("a", "b", every=2, arrivals="poisson")}
    alone = run(line("ab"), chat)
    crowded = run(line("ab") | {"ear": sensor(2)}, chat | {"babble": chat["chat"]})
    times = [r.messages.filter(flow="chat")["created_s"].to_list() for r in (alone, crowded)]
    assert times[0] == times[1] != crowded.messages.filter(flow="babble")["created_s"].to_list()


@pytest.mark.parametrize("load", [0.3, 0.7])
def test_one_link_under_poisson_load_matches_md1(load):
    traffic = {"f": flow("a", "b", every=1 / load, arrivals="poisson")}
    delivered = run(line("ab"), traffic, duration=60_000 / load).messages.drop_nulls("latency_s")
    queued_s = delivered["queued_s"].to_numpy()
    # Means of 30 long batches are nearly independent; allow 4 of their standard errors.
    for values, expected in ((queued_s, load / (2 * (1 - load))), (queued_s == 0, 1 - load)):
        means = np.array([batch.mean() for batch in np.array_split(values, 30)])
        error = means.std(ddof=1) / 30**0.5
        assert abs(means.mean() - expected) < 4 * error < 0.1 * expected


@pytest.mark.parametrize(("start_s", "mhz"), [(0, 3000), (86_400, 2700), (980_000, 1000)])
def test_thousands_of_hops_back_to_back_do_not_drift(start_s, mhz):
    units = {name: radio(1 + 0.9 * index, frequency=mhz) for index, name in enumerate("abc")}
    traffic = {"f": flow("a", "c", via=["b"], start=start_s, every=0.001, count=36_000)}
    end_s = start_s + 36_000 * 300 // mhz
    replay = run(units, traffic, duration=end_s)
    # The last of a's hops ends with the run, as does the one before it at b.
    assert replay.hops.filter(outcome="ok").group_by("sender").len().sort("sender").rows() == [
        ("a", 36_000),
        ("b", 35_999),
    ]
    assert replay.messages["finished_s"].max() == approx(end_s, abs=1e-9)
