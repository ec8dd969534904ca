import json
import operator
from collections import Counter

import pytest

import gems_des

_OPERATORS = {"x": operator.mul, "/": operator.truediv, "-": operator.sub}


def assert_terms_add_up(found):
    total = found.terms[0].value
    for term in found.terms[1:]:
        if term.operator == "=":
            assert total == pytest.approx(term.value), term
        else:
            total = _OPERATORS[term.operator](total, term.value)


def test_every_state_agrees_with_the_links_table_and_adds_up(cases):
    states = set()
    for name in ("link-states", "ridge"):
        scenario = gems_des.load(cases / f"{name}.yaml")
        for row in gems_des.links(scenario).iter_rows(named=True):
            found = gems_des.explain(scenario, row["sender"], row["receiver"])
            assert (found.state, found.margin) == (row["state"], row["margin"])
            assert_terms_add_up(found)
            states.add(found.state)
    assert len(states) == 8


def test_the_ridge_is_named(cases):
    ridge = gems_des.explain(gems_des.load(cases / "ridge.yaml"), "deep-a", "deep-b").ridge
    assert ridge == ((0.15, 0.15), pytest.approx(0.1), 460, 450, 450)


def test_each_jammer_counts_or_says_why_not():
    def jammer(x_km, **settings):
        return {"type": "jammer", "position": [x_km, 0.5]} | settings

    units = {
        "a": {"type": "transceiver", "position": [0.5, 0.5]},
        "b": {"type": "transceiver", "position": [1.5, 0.5]},
        "near": jammer(0.5, bandwidth="medium"),
        "off": jammer(0.5, active=False),
        "other": jammer(0.5, frequency=900),
        "weak": jammer(0.5, power=1),
        "hidden": jammer(3.5, power=10),
    }
    terrain = {"rows": [[100, 100, 400, 100]], "cell": 1000}
    scenario = gems_des.load({"duration": 1, "terrain": terrain, "units": units})
    parts = {part.jammer: part for part in gems_des.explain(scenario, "a", "b").jammers}
    assert parts["near"].part == pytest.approx(5 * 1.21 / 4 * 0.5)
    reasons = {"off": "switched off", "other": "out of band", "weak": "weak", "hidden": "blocked"}
    for name, words in reasons.items():
        assert parts[name].part == 0 and words in parts[name].note


def test_the_smallest_changes_on_flat_ground(cases):
    found = gems_des.explain(gems_des.load(cases / "link-states.yaml"), "far-a", "far-b")
    fixes = {}
    for fix in found.fixes:
        fixes.setdefault(fix.kind, fix)
    # 0.378125 arrives, so power must pass 5 x 0.5 / 0.378125 = 6.61, or f fall below 756.25.
    assert fixes["power"].values == {"far-a.power": 6.7}
    assert fixes["frequency"].values == {"far-a.frequency": 756, "far-b.frequency": 756}
    assert fixes["frequency"].added_delay_s == pytest.approx(300 / 756 - 0.3)
    assert fixes["move"].values["far-a.position"][0] == 1.55  # Within 2.479 km of far-b.
    assert fixes["relay"].delay_s == pytest.approx(0.6)
    assert "mast" not in fixes


def test_a_mast_that_lifts_the_line(cases):
    values = {"terrain.rows": [[0, 431, 0]] * 4, "units.edge-a": None, "units.edge-b": None}
    masts = {"deep-a.mast": 0, "deep-b.mast": 0}
    scenario = gems_des.load(cases / "ridge.yaml").with_values(values | masts)
    fixes = gems_des.explain(scenario, "deep-a", "deep-b").fixes
    # A mast of h lifts the line by h / 2: 5 (1 + h / 1000) / 1.44 x (69 + h / 2) / 500 > 0.5.
    assert [fix.values for fix in fixes if fix.kind == "mast"] == [
        {"deep-a.mast": 5.5},
        {"deep-b.mast": 5.5},
    ]


def test_on_random_hills_every_fix_of_a_link_does_what_it_says(hills):
    kinds = Counter()
    for seed in range(18):
        scenario = hills(seed, spread_km=3).with_values({"buzz.active": seed % 3 == 0})
        for fix in gems_des.explain(scenario, "a", "b", margin=0.1).fixes:
            replay = gems_des.run(
                fix.scenario.with_values(
                    {
                        "traffic.t": {
                            "from": "a",
                            "to": "b",
                            "via": ["relay-1"] * (fix.kind == "relay"),
                        }
                    }
                )
            )
            assert replay.metrics["t.latency_mean_s"] == pytest.approx(fix.delay_s), (seed, fix)
            margins = {row[:2]: row[8] for row in gems_des.links(fix.scenario).iter_rows()}
            hops = replay.hops.select("sender", "receiver").iter_rows()
            assert min(margins[hop] for hop in hops) == pytest.approx(fix.margin)
            assert fix.margin > 0.1
            spells = replay.detections.select("sensor", "emitter", "tier").iter_rows()
            assert {s for s in spells if s[1] not in ("buzz", "drone")} == set(fix.hearing)
            kinds[fix.kind] += 1
    assert set(kinds) >= {"power", "bandwidth", "frequency", "move", "relay"}


def test_on_random_hills_every_fix_of_a_detection_does_what_it_says(hills):
    def exposure(scenario, emitter):
        return gems_des.exposure(scenario).filter(sensor="ear", emitter=emitter).row(0, named=True)

    goals = Counter()
    for seed in range(12):
        scenario, emitter = hills(seed, spread_km=2.5), "buzz" if seed % 4 == 0 else "a"
        found, before = gems_des.explain(scenario, "ear", emitter), exposure(scenario, emitter)
        assert found.state == before["tier"]
        assert_terms_add_up(found)
        for fix in found.fixes:
            after = exposure(fix.scenario, emitter)
            assert (after["tier"] == "confirmed") != (before["tier"] == "confirmed"), (seed, fix)
            goals[found.goal.split()[0]] += 1
    assert goals["hide"] > 5 and goals["let"] > 5


def test_a_fix_names_the_links_that_it_cuts():
    found = gems_des.explain(gems_des.load("ridge-relay"), "ear", "patrol")
    (retune,) = (fix for fix in found.fixes if fix.kind == "frequency")
    assert retune.cut == (("patrol", "ridge"), ("ridge", "patrol"))


def test_a_scanning_sensor_is_judged_where_it_meets_the_emitter():
    found = gems_des.explain(gems_des.load("quiet-route"), "scanner", "crest")
    assert found.state == "confirmed" and "best step of its scan" in found.verdict
    (retune,) = (fix for fix in found.fixes if fix.kind == "frequency")
    assert retune.values == {"crest.frequency": 801}  # Past the scan; 399 is as near, but slower.


def test_a_message_jammed_in_mid_hop(cases):
    replay = gems_des.run(gems_des.load(cases / "jammed-mid-hop.yaml"))
    first = gems_des.story(replay, 1, "first")
    assert [step[:3] for step in first.steps] == [
        (0, 10, "failed"),
        (10, 14, "waiting"),
        (14, 24, "hop"),
        (24, 24, "delivered"),
    ]
    assert "jammed by j1 from 2 s" in first.steps[0].text and "j2" in first.steps[1].text
    assert first.trouble.state == "jammed" and first.trouble.fixes
    assert gems_des.story(replay, 1, "third").steps[-1][:3] == (42, 42, "expired")


@pytest.mark.parametrize("name", ["ridge-relay", "flooded-mesh", "jamming-duel", "low-and-high"])
def test_stories_account_for_all_the_time(name):
    replay = gems_des.run(gems_des.load(name))
    messages = replay.messages
    for row in messages.gather_every(max(1, len(messages) // 25)).iter_rows(named=True):
        steps = gems_des.story(replay, row["message"]).steps
        assert row["outcome"] in [step.kind for step in steps]
        if row["outcome"] == "delivered" and name != "flooded-mesh":
            spent = Counter()
            for step in steps:
                spent[step.kind] += step.end_s - step.start_s
            assert spent["hop"] == pytest.approx(row["airtime_s"])
            assert spent["failed"] == pytest.approx(row["lost_s"])
            held_s = row["waiting_s"] + row["queued_s"]
            assert spent["waiting"] + spent["queued"] == pytest.approx(held_s, abs=1e-6)


def test_the_command(gems):
    gems("run", "ridge-relay", "-o", "run.gems")
    link = gems("explain", "run.gems", "hq", "ridge", "--at", "4:00")
    assert link.out == gems("explain", "ridge-relay", "hq", "ridge", "--at", "4:00").out
    assert "hq to ridge at 240 s: jammed" in link.out and "Tune hq and ridge" in link.out
    told = gems("explain", "run.gems", "order", "6")
    assert "jammed by buzz from 180 s" in told.out
    assert max(map(len, (link.out + told.out).splitlines())) <= 80
    rows = json.loads(gems("explain", "ridge-relay", "hq", "patrol", "--format", "json").out)
    assert {row["section"] for row in rows} == {"verdict", "term", "ridge", "jammer", "fix"}
    assert "no message 9999" in gems("explain", "run.gems", "--message", 9999).err
    assert "no number 99" in gems("explain", "run.gems", "order", 99).err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("hq", "name two units"),
        ("hq patrl", "did you mean 'patrol'"),
        ("hq buzz", "a sensor and an emitter"),
        ("hq patrol --at 11min", "outside the run"),
        ("order 1", "needs a replay"),
    ],
)
def test_bad_input_is_named(gems, arguments, words):
    ran = gems("explain", "ridge-relay", *arguments.split())
    assert ran.status == 2 and words in ran.err
