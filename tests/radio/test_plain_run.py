"""Random runs, hop for hop against the rules written plainly."""

import random
from functools import cache

import pytest
from polars.testing import assert_frame_equal

import gems_des
from tests.builders import jammer, radio, rows, sensor
from tests.radio.plain_run import PlainRun

TUNINGS = (100, 120, 125)  # Hops of 3, 2.5 and 2.4 s, so that many end together.


def random_data(seed):
    chance = random.Random(seed)
    names = list("abcdef")

    def place():
        return round(chance.uniform(0, 11.9), 2), round(chance.uniform(0, 3.9), 2)

    units = {
        name: radio(*place(), frequency=chance.choice(TUNINGS), bandwidth="wide", power=7)
        | chance.choice([{}, {}, {"queue_limit": chance.randint(1, 3)}])
        for name in names
    }
    units["buzz"] = jammer(*place(), frequency=110, bandwidth="wide", active=False)
    units["ear"] = sensor(*place(), frequency=110, bandwidth="wide")
    traffic = {}
    for index in range(4):
        source, destination, relay = chance.sample(names, 3)
        ways = [{"route": route} for route in ("fastest", "fewest_hops", "quietest")]
        traffic[f"flow{index}"] = (
            {"from": source, "to": destination, "start": chance.randint(0, 6), "count": 8}
            | {"every": chance.choice([2.5, 3, 6]), "priority": chance.randint(0, 1)}
            | {"retries": chance.randint(0, 2)}
            | chance.choice([*ways, {"via": [relay]}])
            | chance.choice([{}, {"ttl": chance.choice([3, 6, 12])}])
        )

    def change():
        name = chance.choice(names)
        return chance.choice(
            [
                {"buzz.active": chance.random() < 0.5},
                {f"{name}.active": chance.random() < 0.7},
                {f"{name}.frequency": chance.choice([*TUNINGS, 150])},
                {f"{name}.position": list(place())},
                {"ear.position": list(place())},
            ]
        )

    timeline = [{"at": chance.randint(0, 100) / 2, "set": change()} for _ in range(25)]
    hills = [[chance.choice([0, 0, 0, 20, 40]) for _ in range(12)] for _ in range(4)]
    sections = {"units": units, "traffic": traffic, "timeline": timeline}
    return {"duration": 60, "terrain": {"rows": hills, "cell": 1000}} | sections


@cache
def plain_run(seed):
    return PlainRun(random_data(seed))


def rounded(*times):
    return tuple(None if time is None else round(float(time), 9) for time in times)


@pytest.mark.parametrize("seed", range(60))
def test_hops_and_messages_are_those_of_the_plain_rules(seed):
    plain, replay = plain_run(seed), gems_des.run(gems_des.load(random_data(seed)))

    hops = replay.hops.join(replay.messages.select("message", "flow", "number"), on="message")
    assert sorted(rows(hops, "start_s end_s sender receiver flow number outcome")) == sorted(
        (
            *(*rounded(h.start, h.end), h.sender, h.receiver, h.message.name, h.message.number),
            h.outcome if h.end <= 60 else "pending",
        )
        for h in plain.hops
    )
    assert sorted(rows(replay.messages, "flow number outcome hops finished_s waiting_s")) == sorted(
        (m.name, m.number, m.outcome or "pending", m.hops, *rounded(m.finished, m.waiting))
        for m in plain.messages
    )
    delivered = replay.messages.filter(outcome="delivered")
    assert sorted(rows(delivered, "flow number airtime_s lost_s queued_s")) == sorted(
        (
            *(m.name, m.number),
            *rounded(m.airtime, m.lost, m.finished - m.created - m.airtime - m.lost - m.waiting),
        )
        for m in plain.messages
        if m.outcome == "delivered"
    )


def test_the_random_runs_meet_every_way_that_a_hop_or_message_can_end():
    runs = [plain_run(seed) for seed in range(20)]
    assert {hop.outcome for run in runs for hop in run.hops} >= {
        *("ok", "jammed", "inactive", "retuned", "off_frequency", "bandwidth_penalty")
    }
    assert {m.outcome for run in runs for m in run.messages} == {
        *("delivered", "expired", "dropped", None)
    }


@pytest.mark.parametrize("seed", range(10))
def test_order_in_the_file_changes_nothing(seed):
    data = random_data(seed)
    data["traffic"]["news"] = {"from": "a", "route": "flood", "every": 6}
    data["traffic"]["chat"] = {"from": "b", "to": "c", "every": 4, "arrivals": "poisson"}
    backwards = data | {key: dict(reversed(data[key].items())) for key in ("units", "traffic")}
    first, second = (gems_des.run(gems_des.load(version)) for version in (data, backwards))
    for table in ("messages", "hops", "receptions", "link_changes", "detections"):
        assert_frame_equal(first.table(table), second.table(table))
