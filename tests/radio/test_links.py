"""Link states and detection tiers: worked cases, and random ground against the plain rules."""

import random

import pytest
from pytest import approx

import gems_des
from tests.builders import jammer, radio, rows, sensor
from tests.radio.plain_rules import PlainGround


def links_of(path):
    return {(r["sender"], r["receiver"]): r for r in gems_des.links(gems_des.load(path)).to_dicts()}


def test_each_link_state(cases):
    links = links_of(cases / "link-states.yaml")
    states = {"clear": "ok", "far": "out_of_range", "drift": "off_frequency"}
    for side, state in (states | {"spread": "bandwidth_penalty", "quiet": "inactive"}).items():
        a, b = f"{side}-a", f"{side}-b"
        assert links[a, b]["state"] == links[b, a]["state"] == state
    assert len(links) == 12
    assert links["clear-a", "clear-b"]["received"] == approx(1.5125)
    assert links["far-a", "far-b"]["received"] == approx(0.378125)
    spread = links["spread-a", "spread-b"]
    assert (spread["received"], spread["signal"]) == approx((1.008333, 0.3025), abs=1e-6)
    there, back = links["noisy-a", "noisy-b"], links["noisy-b", "noisy-a"]
    assert (there["state"], back["state"]) == ("jammed", "ok")
    assert (there["signal"], there["interference"], there["margin"]) == approx((3.025, 3.025, -0.5))
    assert back["interference"] == approx(0.933642, abs=1e-6)


def test_a_ridge_weakens_and_then_blocks(cases):
    links = links_of(cases / "ridge.yaml")
    found = {a[:-2]: (link["state"], link["terrain_loss"]) for (a, _), link in links.items()}
    assert found == {
        "shoulder": ("ok", approx(1.25)),
        "deep": ("weak", approx(10)),
        "wall": ("blocked", None),
        "edge": ("ok", 1),
    }


def test_both_tiers(cases):
    exposure = gems_des.exposure(gems_des.load(cases / "sensing.yaml"))
    found = {
        (s, e): rest for s, e, *rest in rows(exposure, "sensor emitter tier received threshold")
    }
    assert found["near", "talker"] == ["confirmed", approx(3.025), approx(1.75)]
    assert found["distant", "talker"][:2] == ["faint", approx(0.75625)]
    assert found["deaf", "talker"] == ["faint", approx(3.025), approx(1.75 + 2.42)]
    assert found["deaf", "buzz"] == ["confirmed", approx(2.42), approx(1.75)]


def random_settings(chance):
    return {
        "position": [round(chance.uniform(0, 3.99), 2), round(chance.uniform(0, 2.99), 2)],
        "power": round(chance.uniform(0, 10), 2),
        "mast": chance.randint(0, 10),
        "frequency": chance.choice([400, 400, 400.5, 405, 425, 900]),
        "bandwidth": chance.choice(["narrow", "medium", "wide"]),
        "sensitivity": chance.randint(0, 10),
        "active": chance.random() < 0.9,
    }


def random_data(chance):
    kinds = [radio] * 8 + [jammer, jammer, sensor, sensor]
    units = {f"u{i}": kind(0) | random_settings(chance) for i, kind in enumerate(kinds)}
    hills = [[chance.randint(0, 130) for _ in range(20)] for _ in range(15)]
    gains = {f"{use}_gain": chance.choice([1, 1.5, 3]) for use in ("link", "jammer", "sensor")}
    return {
        "duration": 40,
        "terrain": {"rows": hills, "cell": 200},
        "units": units,
        "physics": gains,
    }


def test_kernels_equal_the_plain_rules():
    met = set()
    for seed in range(30):
        data = random_data(random.Random(seed))
        plain, scenario = PlainGround(data), gems_des.load(data)
        links = rows(gems_des.links(scenario), "sender receiver state")
        assert {(s, r): state for s, r, state in links} == plain.links(), seed
        tiers = rows(gems_des.exposure(scenario), "sensor emitter tier")
        assert tiers == [(s, e, plain.tier(s, e)) for s, e, _ in tiers], seed
        met |= {row[2] for row in links + tiers}
    assert len(met) == 8 + 3


@pytest.mark.parametrize("seed", range(12))
def test_states_kept_up_change_by_change_equal_those_computed_afresh(seed):
    chance = random.Random(seed)
    data = random_data(chance)
    for unit in data["units"].values():
        unit["emission"] = "continuous"

    def change():
        field, value = chance.choice(list(random_settings(chance).items()))
        return {f"{chance.choice(list(data['units']))}.{field}": value}

    timeline = [{"at": at, "set": change() | change()} for at in range(1, 40)]
    plain, replay = PlainGround(data), gems_des.run(gems_des.load(data | {"timeline": timeline}))
    for entry in timeline:
        plain.set(entry["set"])
        now_s = entry["at"] + 0.5
        changes = rows(replay.table("link_changes", end_s=now_s), "sender receiver state")
        named = {(s, r): state for s, r, state in changes}
        for pair, state in plain.links().items():
            unnamed = pair not in named and state in ("inactive", "off_frequency", "out_of_range")
            assert unnamed or named[pair] == state
        assert set(rows(replay.table("detections", now_s, now_s), "sensor emitter tier")) == {
            (s, e, tier)
            for s in plain.of_type("sensor")
            for e in plain.of_type("transceiver", "jammer")
            if plain.units[e]["active"] and (tier := plain.tier(s, e)) != "none"
        }


@pytest.mark.parametrize("seed", range(5))
def test_the_heatmap_equals_the_link_check(seed):
    data = random_data(random.Random(seed))
    plain, heat = PlainGround(data), gems_des.heatmap(gems_des.load(data), "u0", mast=7)
    for row in range(15):
        for column in range(20):
            visitor = {"position": [round(0.2 * column, 1), round(0.2 * row, 1)], "mast": 7}
            assert heat[14 - row, column] == approx(plain.survival(visitor, plain.units["u0"]))
