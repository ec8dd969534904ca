"""Seeded scenarios that use every behaviour at once. A failing test's name holds its seed."""

import random

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import gems_des
from gems_des.replay.chunks import held_chunk
from gems_des.replay.tables import TABLES
from tests.builders import flow, jammer, radio, sensor
from tests.simulation import invariants

RADIOS = [f"r{index}" for index in range(8)]


def random_units(chance):
    def place():
        return [round(chance.uniform(0, 5.9), 2), round(chance.uniform(0, 5.9), 2)]

    units = {}
    for name in RADIOS:
        route = {"waypoints": [place(), {"position": place(), "pause": 3}], "speed": 400}
        units[name] = radio(*place(), frequency=chance.choice([290, 300]), bandwidth="wide")
        units[name] |= {"power": 10, "group": "net"} | chance.choice(
            [{}, route, route | {"loop": True}, {"queue_limit": 2}, {"site": "camp"}]
        )
    units["r0"]["emission"] = "continuous"
    wide = {"frequency": 300, "bandwidth": "wide", "power": 2}
    return units | {
        "pulser": jammer(*place(), **wide, duty={"on": 2, "off": chance.choice([3, 4.5])}),
        "sweeper": jammer(*place(), **wide, sweep={"range": [150, 400], "dwell": 1.5}),
        "hunter": jammer(*place(), power=1, follow={"reaction": chance.choice([0, 0.5, 1])}),
        "ear": sensor(*place(), frequency=300, bandwidth="wide", sensitivity=9),
        "scanner": sensor(*place(), scan=[200, 400], bandwidth="medium"),
    }


def random_data(seed):
    chance = random.Random(seed)
    traffic = {}
    for route in ("fastest", "fewest_hops", "quietest", "flood"):
        traffic[route] = flow(*chance.sample(RADIOS, 2), route=route, every=chance.choice([2, 5]))
        traffic[route] |= {"arrivals": chance.choice(["fixed", "poisson"])}
        traffic[route] |= {"reply": chance.random() < 0.5, "ttl": chance.choice([None, 3, 10])}
    traffic["news"] = flow("r1", route="flood", every=9, hop_limit=chance.randint(1, 4), ttl=8)
    traffic["chain"] = flow("r2", "r3", via=["r4"], every=4, retries=1, priority=1)
    whens = [
        {"link": chance.sample(RADIOS, 2), "for": chance.choice([0, 2])},
        {"sensor": chance.choice(["ear", "scanner"]), "tier": "faint"},
        {"flow": "fastest", "outcome": ["delivered", "expired"]},
    ]

    def action():
        name = chance.choice(RADIOS)
        return chance.choice(
            [
                {"set": {f"{name}.active": chance.random() < 0.7}},
                {"set": {"net.frequency": chance.choice([250, 300])}},
                {"set": {f"{name}.speed": chance.choice([0, 200]), "pulser.active": True}},
                {"send": "chain"},
                {"send": flow(*chance.sample(RADIOS, 2))},
            ]
        )

    return {
        "duration": 60,
        "seed": seed,
        "terrain": {"rows": [chance.choices([0, 10, 30], k=12) for _ in range(12)], "cell": 500},
        "units": random_units(chance),
        "traffic": traffic,
        "timeline": [{"at": chance.randint(0, 60)} | action() for _ in range(10)],
        "triggers": [
            {"when": when, "after": chance.choice([0, 1]), "repeat": True} | action()
            for when in whens
        ],
    }


def meddle(sim, seed):
    chance = random.Random(seed)
    feeds = [sim.messages(), sim.link_changes(), sim.detections()]
    for _ in range(40):
        yield chance.choice(feeds).next() | sim.env.timeout(chance.choice([0, 1, 2.5]))
        if chance.random() < 0.5:
            sim.set({f"{chance.choice(RADIOS)}.power": chance.randint(2, 10)})
        else:
            sim.send(*chance.sample(RADIOS, 2), ttl=6)
        yield sim.env.timeout(chance.choice([0, 0, 1, 3]))


@pytest.mark.parametrize("seed", range(20))
def test_invariants_hold_and_the_run_verifies(seed):
    sim = gems_des.Simulation(gems_des.load(random_data(seed)))
    sim.env.process(meddle(sim, seed))
    replay = sim.run()
    invariants.check(replay)
    assert gems_des.verify(replay) is None


@pytest.mark.parametrize("seed", range(5))
def test_sensors_record_the_same_whether_or_not_anyone_waits_on_them(seed):
    data = random_data(seed) | {"triggers": []}
    del data["units"]["hunter"]
    watched = gems_des.Simulation(gems_des.load(data))
    watched.detections()
    assert_frame_equal(watched.run().detections, gems_des.run(gems_des.load(data)).detections)


@pytest.mark.parametrize(
    ("table", "forgery"),
    [
        ("hops", pl.col("outcome").replace("jammed", "ok")),
        ("hops", pl.col("start_s") - 0.5),
        ("messages", pl.col("message").replace(2, 1)),
        ("messages", pl.col("queued_s") + 0.1),
        ("detections", pl.col("end_s") + 0.1),
        ("changes", pl.col("time_s").reverse()),
    ],
)
def test_the_checker_catches_a_forged_table(table, forgery):
    real = gems_des.run(gems_des.load(random_data(1)))
    frames = {name: real.table(name) for name in TABLES if real.row_count(name)}
    frames[table] = frames[table].with_columns(forgery)
    chunks = {name: [held_chunk(name, frame)] for name, frame in frames.items()}
    with pytest.raises(AssertionError):
        invariants.check(gems_des.Replay(real.header, lambda: real.scenario, chunks))
