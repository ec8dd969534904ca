import json
from itertools import pairwise, permutations

import numpy as np
import pytest

import gems_des
from gems_des.physics.sight import survival


@pytest.mark.parametrize(
    ("frequency", "hops", "inverse_s", "linear_s"),
    [(100, 1, 3, 9.77), (1000, 3, 0.9, 20.3), (3000, 6, 0.6, 0.6)],
)
def test_twelve_flat_km(twelve_km, frequency, hops, inverse_s, linear_s):
    for curve, latency_s in (("inverse", inverse_s), ("linear", linear_s)):
        scenario = twelve_km.with_values({"physics.delay": curve})
        (plan,) = gems_des.plan(scenario, "a", "b", margin=0, frequency=frequency)
        (message,) = gems_des.run(plan.scenario).messages.iter_rows(named=True)
        assert len(plan.hops) == message["hops"] == hops
        assert plan.latency_s == pytest.approx(latency_s, abs=0.005)
        assert message["latency_s"] == pytest.approx(plan.latency_s)


def test_relays_and_latency_against_frequency(twelve_km):
    plans = gems_des.plan(twelve_km, "a", "b", margin=0)
    rows = {row[0]: row[1:3] for row in plans.by_frequency.iter_rows()}
    assert [rows[mhz] for mhz in (100, 1000, 3000)] == [
        (0, pytest.approx(3)),
        (2, pytest.approx(0.9)),
        (5, pytest.approx(0.6)),
    ]
    # One hop works while 14.2 x 1000 / f / 13^2 clears 0.5, which is up to 168.05 MHz.
    assert plans.bands.row(0)[:3] == (30, 168, 0)
    assert [plan.relays for plan in plans] == [5, 4, 3, 2, 1, 0]


def test_what_the_loss_of_a_relay_leaves(twelve_km):
    (plan,) = gems_des.plan(twelve_km, "a", "b", margin=0, frequency=1000)
    assert [loss.latency_s for loss in plan.losses] == [None, None]
    plan = gems_des.plan(twelve_km, "a", "b", margin=0, max_relays=2)[0]
    # Without one of two relays the longer hop is 8 km, good up to 28,400 / 81 MHz.
    assert [loss.frequency_mhz for loss in plan.losses] == [pytest.approx(350, abs=5)] * 2


def test_the_relay_on_the_crest_hurts_most():
    plan = gems_des.plan(gems_des.load("ridge-relay"), "hq", "patrol")[0]
    grid = plan.scenario.grid
    height_m = {h.sender: grid.elevation_m[grid.cell_of(*h.position_km)[::-1]] for h in plan.hops}
    assert plan.losses[0].relay == max(height_m, key=height_m.get)


def exhaustive(scenario, frequencies, margin, most_relays):
    """Every chain at every frequency, from the rules alone. All bandwidths are narrow."""
    grid, units = scenario.grid, scenario.units

    def antenna(position, mast):
        column, row = grid.cell_of(*position)
        return *position, column, row, float(grid.elevation_m[row, column] + mast)

    def path(a, b):
        share = survival(grid.elevation_m, grid.cell_m, grid.peak_m, *a[2:], *b[2:])
        return (1 + (a[4] + b[4]) / 1000) * 1000 / (
            np.hypot(a[0] - b[0], a[1] - b[1]) + 1
        ) ** 2, share

    at = {name: antenna(unit.position_km, unit.mast_m) for name, unit in units.items()}
    sites = [antenna((c + 0.5, r + 0.5), 5) for r, c in np.argwhere(grid.elevation_m >= 100)]
    buzz, hops = units["buzz"], {}
    for a, b in permutations([at["a"], at["b"], *sites], 2):
        clear, share = path(at["buzz"], b)
        jam = buzz.power * clear / buzz.frequency_mhz
        noise = (
            0.5
            + margin
            + (abs(frequencies - buzz.frequency_mhz) <= 25) * (jam > 0.5) * jam * share * 0.3
        )
        with np.errstate(divide="ignore", invalid="ignore"):
            power = noise * frequencies / np.prod(path(a, b))
            is_heard = power * np.prod(path(a, at["ear"])) / frequencies >= 3 - 2.5 * 8 / 10
        hops[a, b] = power < units["a"].power, is_heard & (frequencies >= units["ear"].scan_mhz[0])
    found = set()
    for count in range(most_relays + 1):
        for relays in permutations(sites, count):
            chain = np.array([hops[hop] for hop in pairwise([at["a"], *relays, at["b"]])])
            works, heard = chain[:, 0].all(0), chain[:, 1].sum(0)
            for level in np.unique(heard[works]):
                best_mhz = frequencies[works & (heard == level)].max()
                found.add((round((count + 1) * 300 / best_mhz, 9), count, level))
    return {p for p in found if not any(q != p and all(np.less_equal(q, p)) for q in found)}


def test_on_small_maps_it_equals_exhaustive_search():
    trade_offs = []
    for seed in range(25):
        random = np.random.default_rng(seed)
        anywhere = random.uniform((0, 0), (6, 2), (2, 2)).tolist()
        units = {
            "a": {"type": "transceiver", "position": [0.2, 0.7]},
            "b": {"type": "transceiver", "position": [5.9, 1.2], "mast": 2},
            "buzz": {"type": "jammer", "side": "red", "position": anywhere[0], "power": 10}
            | {"frequency": int(random.integers(850, 1200)), "bandwidth": "wide"},
            "ear": {"type": "sensor", "side": "red", "position": anywhere[1], "sensitivity": 8}
            | {"scan": [int(random.integers(200, 600)), 3000]},
        }
        terrain = {"rows": random.uniform(70, 220, (2, 6)).tolist(), "cell": 1000}
        scenario = gems_des.load({"duration": 9, "terrain": terrain, "units": units})
        plans = gems_des.plan(scenario, "a", "b", margin=0.05, max_relays=3, max_frequency=1200)
        found = {(round(p.latency_s, 9), p.relays, p.heard) for p in plans}
        assert found == exhaustive(scenario, np.arange(30.0, 1201), 0.05, 3), f"seed {seed}"
        trade_offs.append(len({heard for _, _, heard in found}))
    assert sum(count > 1 for count in trade_offs) >= 10


def test_on_random_hills_every_plan_does_what_it_says(hills):
    checked = []
    for seed in range(10):
        scenario = hills(seed)
        for plan in gems_des.plan(scenario, "a", "b", min_frequency=595, max_frequency=605 + seed):
            replay = gems_des.run(plan.scenario)
            assert all(expectation.met for expectation in replay.expectations), f"seed {seed}"
            assert replay.metrics["plan.latency_mean_s"] == pytest.approx(plan.latency_s)
            spells = replay.detections.select("sensor", "emitter", "tier").iter_rows()
            heard = {spell for spell in spells if spell[1] not in ("buzz", "drone")}
            assert heard == set(plan.hearing), f"seed {seed}"
            assert plan.heard == len({name for _, name, tier in heard if tier == "confirmed"})
            weaker = {f"{hop.sender}.power": hop.power * 0.989 for hop in plan.hops}
            margins = [
                {row[:2]: row[8] for row in gems_des.links(settings).iter_rows()}
                for settings in (plan.scenario, plan.scenario.with_values(weaker))
            ]
            for hop in plan.hops:
                assert margins[0][hop[:2]] == pytest.approx(hop.margin)
                assert margins[0][hop[:2]] > 0.1 > margins[1][hop[:2]]
                assert hop.power <= scenario.units["a"].power
            for hop in plan.hops[1:]:
                assert not scenario.grid.water[scenario.grid.cell_of(*hop.position_km)[::-1]]
                assert plan.scenario.units[hop.sender].mast_m == scenario.units["a"].mast_m
            checked.append(plan.heard)
    assert len(checked) >= 10 and any(checked) and not all(checked)


def beside_b(**settings):
    return {"side": "red", "position": [13.5, 7.7], "frequency": 3000} | settings


@pytest.mark.parametrize(
    ("values", "highest_mhz"),
    [
        ({"units.buzz": beside_b(type="jammer", bandwidth="wide", power=10)}, 2974),
        ({"units.buzz": beside_b(type="jammer", duty={"on": 1, "off": 9}, resting=True)}, 2999),
        ({"units.buzz": beside_b(type="jammer", sweep={"range": [2900, 3000]})}, 2899),
        ({"units.buzz": beside_b(type="jammer", active=False)}, 3000),
        (
            {
                "units.buzz": beside_b(type="jammer", active=False),
                "timeline": [{"at": 30, "set": {"buzz.active": True}}],
            },
            2999,
        ),
    ],
)
def test_a_jammer_counts_at_its_worst(twelve_km, values, highest_mhz):
    plan = gems_des.plan(twelve_km.with_values(values), "a", "b", margin=0, max_relays=5)[0]
    assert plan.frequency_mhz == highest_mhz
    stream = plan.scenario.with_values({"plan.every": 1, "plan.until": 50})
    assert gems_des.run(stream).metrics["plan.latency_max_s"] == pytest.approx(plan.latency_s)


def test_a_chain_that_is_never_confirmed_is_never_followed(twelve_km):
    hunter = beside_b(type="jammer", frequency=50, power=10, follow={"reaction": 0})
    far_ear = beside_b(type="sensor", position=[7.5, 14])
    hunted = twelve_km.with_values({"units.buzz": hunter, "units.ear": far_ear})
    limits = {"margin": 0, "max_relays": 5}
    assert gems_des.plan(hunted, "a", "b", **limits)[0].frequency_mhz == 3000
    near = hunted.with_values({"ear.position": [1.5, 7.6]})
    plan = gems_des.plan(near, "a", "b", **limits)[0]
    assert plan.frequency_mhz == 2999 and plan.confirm().agrees


@pytest.mark.parametrize(
    ("limits", "values", "words"),
    [
        ({"max_latency": "500 ms"}, {}, "The limit of 0.5 s. The fastest there is: 0.6 s"),
        ({"frequency": 3000, "max_relays": 2}, {}, "The fewest that will do: 0.6 s with 5 relays"),
        ({"frequency": 3000}, {"terrain.flat": 99}, "The water"),
        (
            {"frequency": 1000},
            {
                "units.j": beside_b(
                    type="jammer", frequency=1000, power=10, mast=10, position=[13.5, 7.5]
                ),
                "a.power": 5,
            },
            "Jamming by j",
        ),
        ({}, {"b.active": False}, "b is switched off"),
        ({}, {"a.power": 0}, "The power of 0"),
        ({}, {"physics.noise_floor": 1000}, "The distance and the ground"),
    ],
)
def test_it_says_what_stands_in_the_way(twelve_km, limits, values, words):
    plans = gems_des.plan(twelve_km.with_values(values), "a", "b", margin=0, **limits)
    assert not plans
    assert any(words in obstacle for obstacle in plans.obstacles), plans.obstacles


def test_the_command_writes_a_chosen_plan_that_runs(gems, tmp_path):
    ran = gems("plan", "cumberland", "base", "team", "--choose", 2, "-o", "out/chain.yaml")
    assert ran.status == 0 and "and ran it: delivered" in " ".join(ran.out.split())
    assert max(map(len, ran.out.splitlines())) <= 80
    listed = json.loads(gems("plan", "cumberland", "base", "team", "--format", "json").out)
    metrics = gems_des.run(gems_des.load(tmp_path / "out/chain.yaml")).metrics
    assert metrics["plan.hops_mean"] == listed[1]["relays"] + 1
    assert metrics["plan.airtime_mean_s"] == pytest.approx(listed[1]["latency_s"])
    again = gems("plan", "cumberland", "base", "team", "-o", "out/chain.yaml")
    assert again.status == 2 and "already exists" in again.err


def test_a_plan_for_a_later_time_starts_from_there():
    plan = gems_des.plan(gems_des.load("ridge-relay"), "hq", "patrol", frequency=400, at_s=200)[0]
    assert plan.scenario.units["buzz"].active and not plan.scenario.timeline
    assert plan.confirm().agrees


def test_a_script_that_spoils_the_plan_is_reported(gems, tmp_path, twelve_km):
    spoilt = twelve_km.with_values({"timeline": [{"at": 0.2, "set": {"b.frequency": 40}}]})
    (tmp_path / "spoilt.yaml").write_text(spoilt.to_yaml())
    ran = gems("plan", "spoilt.yaml", "a", "b", "-o", "plan.yaml")
    assert ran.status == 1 and "not as planned" in ran.out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("hq patrl", "did you mean 'patrol'"),
        ("hq hq", "both ends"),
        ("hq ear", "sensor"),
        ("hq patrol --margin=-1", "margin"),
        ("hq patrol --max-relays 500", "40"),
        ("hq patrol --min-frequency 900 --max-frequency 400", "above the max"),
        ("hq patrol --frequency 400 --max-frequency 500", "not both"),
        ("hq patrol --choose 9", "numbered from 1"),
        ("hq patrol -o plan.gems", ".yaml"),
    ],
)
def test_bad_input_is_named(gems, arguments, words):
    ran = gems("plan", "ridge-relay", *arguments.split())
    assert ran.status == 2 and words in ran.err
