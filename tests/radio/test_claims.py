"""What GEMS claims in prose, one claim a test."""

import pytest
from pytest import approx

import gems_des
from tests.builders import flow, jammer, radio, rows, run, scenario, sensor

WALL = {"rows": [[0] * 10 + [600] + [0] * 10] * 3}
"""2.1 km wide, with a wall at 1.0 to 1.1 km."""


def link(a, b, terrain=None, **others):
    settings = scenario({"a": a, "b": b} | others, terrain=terrain or {"flat": 100})
    return gems_des.links(settings).filter(sender="a", receiver="b").row(0, named=True)


def tier(emitter, ear, **others):
    exposure = gems_des.exposure(scenario({"emitter": emitter, "ear": ear} | others))
    return exposure.filter(emitter="emitter")["tier"].item()


def test_more_power_reaches_farther_and_is_heard_farther():
    assert [link(radio(1, power=p), radio(4))["state"] for p in (5, 10)] == ["out_of_range", "ok"]
    assert [tier(radio(1, power=p), sensor(2)) for p in (1, 5, 10)] == [
        "none",
        "faint",
        "confirmed",
    ]


def test_more_power_punches_through_jamming():
    states = [link(radio(1, power=p), radio(2), j=jammer(3))["state"] for p in (5, 10)]
    assert states == ["jammed", "ok"]


def test_low_frequency_carries_farther_and_is_slower():
    low, high = (link(radio(1, frequency=f), radio(9, frequency=f)) for f in (30, 3000))
    assert (low["state"], high["state"]) == ("ok", "out_of_range")
    assert low["received"] == approx(100 * high["received"])


@pytest.mark.parametrize("curve", ["inverse", "linear"])
def test_delivery_takes_ten_seconds_at_the_floor_and_a_tenth_at_the_ceiling(curve):
    for mhz, seconds in ((30, 10), (3000, 0.1)):
        units = {"a": radio(1, frequency=mhz), "b": radio(1.5, frequency=mhz)}
        replay = run(units, {"f": flow("a", "b")}, physics={"delay": curve})
        assert replay.metrics["f.latency_mean_s"] == approx(seconds)


@pytest.mark.parametrize(
    ("curve", "low_s", "high_s"), [("inverse", 4, 5 / 9), ("linear", 19.2, 5.5)]
)
def test_a_few_long_low_hops_are_slower_than_several_short_high_ones(cases, curve, low_s, high_s):
    settings = gems_des.load(cases / "two-chains.yaml").with_values({"physics.delay": curve})
    assert rows(gems_des.run(settings).messages, "flow hops latency_s") == [
        ("high", 5, approx(high_s)),
        ("low", 2, approx(low_s)),
    ]


def test_doubling_the_distance_quarters_the_signal_only_at_long_range():
    def ratio(km):
        near, far = (link(radio(0), radio(d), {"flat": 0, "size": 400}) for d in (km, 2 * km))
        return near["received"] / far["received"]

    assert ratio(1) == approx(9 / 4)
    assert ratio(200) == approx(4, rel=0.01)


def test_a_mast_on_a_ridge_is_as_tall_as_both_together():
    on_ridge = link(radio(0.05, 0.05, mast=2), radio(0.15, 0.05, mast=0), {"rows": [[400, 0]]})
    assert on_ridge["received"] == approx(5 * 1.402 / 1.1**2)


def test_high_ground_is_a_bigger_lever_than_the_mast():
    ground = {"rows": [[0, 100, 0], [300, 100, 0]]}
    tall_mast = link(radio(0.05, 0.15, mast=10), radio(0.25, 0.15), ground)
    high_ground = link(radio(0.05, 0.05, mast=0), radio(0.25, 0.05), ground)
    assert high_ground["terrain_loss"] == 1 < tall_mast["terrain_loss"]
    assert high_ground["received"] > tall_mast["received"] * tall_mast["terrain_loss"]


def test_just_below_the_crest_talks_and_the_shadow_does_not():
    ground = {"rows": [[0, 0, 380, 400, 400, 0, 0], [0, 0, 0, 400, 400, 0, 0]]}
    crest, shadow = (link(radio(0.25, y), radio(0.65, y), ground) for y in (0.15, 0.05))
    assert (crest["state"], shadow["state"]) == ("ok", "blocked")


def test_terrain_loss_is_the_same_at_every_frequency_and_both_ways():
    ground = {"rows": [[0, 105, 0]]}
    losses = [
        link(radio(x, 0, frequency=f), radio(0.25 - x, 0, frequency=f), ground)["terrain_loss"]
        for f in (30, 3000)
        for x in (0, 0.25)
    ]
    assert losses == approx([1.25] * 4)


def test_units_on_one_spot_or_above_every_peak_are_clear():
    assert link(radio(0.1, 0.1), radio(0.1, 0.1), WALL)["terrain_loss"] == 1
    peaks = {"rows": [[500, 499, 500, 0, 500]]}
    assert link(radio(0, 0, mast=1), radio(0.45, 0, mast=1), peaks)["terrain_loss"] == 1


def test_wide_forgives_drift_and_is_weaker():
    def state(x, bandwidth):
        return link(radio(1, bandwidth=bandwidth), radio(x, frequency=1020))["state"]

    assert (state(1.5, "narrow"), state(1.5, "wide")) == ("off_frequency", "ok")
    assert state(2.5, "wide") == "bandwidth_penalty"


def test_jammers_add_up_weighted_by_their_spread():
    each = 5 * 1.21 / 4
    found = link(radio(1), radio(2), j=jammer(3), k=jammer(2, 2, bandwidth="medium"))
    assert found["interference"] == approx(each + each / 2)


def test_a_jammer_out_of_range_adds_nothing():
    assert link(radio(1), radio(2), j=jammer(5))["interference"] == 0


def test_retuning_counters_jamming():
    def state(mhz):
        return link(radio(1, frequency=mhz), radio(2, frequency=mhz), j=jammer(2.5))["state"]

    assert (state(1000), state(999)) == ("jammed", "ok")


def test_narrowing_counters_jamming():
    def state(width):
        ends = (radio(x, power=10, bandwidth=width) for x in (1, 2))
        return link(*ends, j=jammer(3))["state"]

    assert (state("wide"), state("narrow")) == ("jammed", "ok")


def test_a_relay_behind_terrain_counters_jamming():
    def delivered(relay_x):
        units = {"a": radio(0, 0.1, power=2), "b": radio(0.1, 0.1), "r": radio(relay_x, 0.1)}
        hills = {"rows": [[0] * 10 + [300] + [0] * 10] * 3}
        units["buzz"] = jammer(2, 0.1, power=10)
        replay = run(units, {"f": flow("a", "b", via=["r"])}, terrain=hills)
        return replay.metrics["f.delivered"]

    assert (delivered(1.05), delivered(0.3)) == (0, 1)


def test_jamming_hides_a_transceiver_but_not_the_jammer_itself():
    loud = jammer(2.1, power=10)
    assert tier(radio(1, power=10), sensor(2)) == "confirmed"
    assert tier(radio(1, power=10), sensor(2), j=loud) == "faint"
    assert tier(jammer(1, power=10), sensor(2), j=loud) == "confirmed"
    assert tier(loud, sensor(2)) == "confirmed"


def test_sensitivity_scales_the_threshold():
    assert [tier(radio(1), sensor(2, sensitivity=s)) for s in (5, 7)] == ["faint", "confirmed"]


def test_height_that_extends_range_also_exposes():
    def heard(ground_m):
        units = {"talker": radio(1), "ear": sensor(2)}
        return gems_des.exposure(scenario(units, terrain={"flat": ground_m}))["tier"].item()

    assert (heard(100), heard(300)) == ("faint", "confirmed")
