"""Random draws against their closed forms. Each tolerance is four standard errors."""

import math
from itertools import pairwise

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import gems_des
from gems_des.physics.emdar import BANDS
from gems_des.scenario.space_levels import Profiles

CYCLES = 3000


def assert_share(hits, probability):
    hits = np.asarray(hits)
    error = math.sqrt(probability * (1 - probability) / len(hits))
    assert hits.mean() == pytest.approx(probability, abs=4 * error + 1e-12)


def assert_even(values, choices):
    assert set(values) == set(choices)
    for choice in choices:
        assert_share(values == choice, 1 / len(choices))


def share_within(modify, cutoff):
    """The part of a square of side 10 x `modify` that lies within `cutoff` of its centre."""
    ratio = cutoff / (5 * modify)
    if ratio <= 1:
        return math.pi * ratio**2 / 4
    if ratio >= math.sqrt(2):
        return 1.0
    return math.sqrt(ratio**2 - 1) + ratio**2 * (math.pi / 4 - math.acos(1 / ratio))


@pytest.fixture(scope="module")
def clutter():
    eye = {"position": [10, 20, 0], "heading": 100, "emdar": True}
    scenario = gems_des.load({"duration": CYCLES - 1, "space": {"vessels": {"eye": eye}}})
    return gems_des.run(scenario).blips


def test_cosmic_radiation_follows_its_tables(clutter):
    new = clutter.filter(origin="cosmic")
    for band, draws in {"radio": 5, "ir": 2, "ionising": 2, "visible": 1, "magnetic": 1}.items():
        assert_share(new["band"] == band, draws / 11)
    for level, draws in {1: 5, 2: 3, 3: 2, 4: 1, 5: 0}.items():
        assert_share(new["level"] == level, draws / 11)
    assert_even(new["range"], range(300, 5001, 100))
    counts = new.group_by("cycle", "array").len()["len"].to_numpy()
    assert_even(np.pad(counts, (0, 4 * CYCLES - len(counts))), range(11))


def test_cosmic_blips_lie_on_their_arrays_axis_with_no_truth(clutter):
    axes = {"forward": (1, 0), "starboard": (0, -1), "aft": (-1, 0), "port": (0, 1)}
    for array, (east, north) in axes.items():
        blips = clutter.filter(array=array)
        assert (blips["x"] == 10 + east * blips["range"]).all()
        assert (blips["y"] == 20 + north * blips["range"]).all()
    assert clutter["true_x"].null_count() == clutter["intensity"].null_count() == len(clutter)


def test_far_detections_are_held_unchanged(clutter):
    lives = clutter.group_by("source").agg(
        pl.first("range", "origin", "cycle"),
        showings=pl.len(),
        span=pl.max("cycle") - pl.min("cycle") + 1,
        forms=pl.struct("array", "band", "range", "level").n_unique(),
        news=(pl.col("origin") == "cosmic").sum(),
    )
    lives = lives.filter(pl.col("cycle") < CYCLES - 50)  # (7/11)^48 of them would outlive the run.
    assert lives.select("origin", "forms", "news").unique().rows() == [("cosmic", 1, 1)]
    assert (lives["span"] == lives["showings"]).all()
    assert ((lives["showings"] > 1) == (lives["range"] >= 4000)).all()
    assert_share(lives["showings"] > 1, 11 / 48)
    held = lives["showings"].filter(lives["showings"] > 1)
    assert_share(held == 2, 4 / 11)
    variance = (7 / 11) / (4 / 11) ** 2
    assert held.mean() == pytest.approx(3.75, abs=4 * math.sqrt(variance / len(held)))
    # The sum of a random number (mean 5, variance 10) of independent lives.
    mean_life = 1 + 11 / 48 * 2.75
    life_variance = 37 / 48 + 11 / 48 * (variance + 3.75**2) - mean_life**2
    error = math.sqrt((5 * life_variance + 10 * mean_life**2) / (4 * CYCLES))
    assert len(clutter) / (4 * CYCLES) == pytest.approx(8.151, abs=4 * error)


@pytest.mark.parametrize(("modify", "cutoff"), [(502, 1000), (50, 170), (10, 58), (10, 71)])
def test_a_cutoff_lets_through_its_share(space, levels, modify, cutoff):
    profiles = {"ir": levels(modify, cutoff)}
    replay = gems_des.run(space({"ship": [0, 900, 0]}, duration=CYCLES - 1, profiles=profiles))
    blips, metrics = replay.blips, replay.metrics
    assert_share(np.arange(CYCLES) < len(blips), share_within(modify, cutoff))
    errors = np.hypot(blips["x"].to_numpy(), blips["y"].to_numpy() - 900)
    assert errors.max() <= cutoff
    assert metrics["eye.ship.error_max"] == pytest.approx(errors.max())
    assert metrics["eye.ship.error_mean"] == pytest.approx(errors.mean())
    assert metrics["eye.ship.first_contact_s"] == blips["time_s"].min()
    assert metrics["eye.ship.corrupted_cycles"] == len(replay.unseen) == CYCLES - len(blips)


def test_offsets_are_uniform_and_independent_and_decide_the_array(space, levels):
    ship = {"position": [900, 900, 0], "systems": {"drive": {"emits": {"ir": 50, "radio": 50}}}}
    profiles = dict.fromkeys(("ir", "radio"), levels(10, 100))
    blips = gems_des.run(space({"ship": ship}, duration=CYCLES - 1, profiles=profiles)).blips
    series = [blips.filter(band=band)[axis] - 900 for band in profiles for axis in "xy"]
    for offsets in series:
        assert_even((offsets / 10).floor(), range(-5, 5))
    correlations = np.corrcoef([*series, np.roll(series[0], 1)]) - np.eye(5)
    assert np.abs(correlations).max() < 4 / math.sqrt(CYCLES)
    assert ((blips["array"] == "forward") == (blips["x"] < blips["y"])).all()


def test_default_profiles_improve_with_level_and_differ_by_band():
    profiles = [getattr(Profiles(), band) for band in BANDS]
    assert len(set(profiles)) == len(BANDS)
    for profile in profiles:
        shares = [share_within(rule.modify, rule.cutoff) for rule in profile.levels]
        assert shares[0] < 0.5
        assert shares[-1] == 1
        assert shares == sorted(set(shares))
        assert all(low.modify > high.modify for low, high in pairwise(profile.levels))


def test_an_injection_wanders_by_one_step(space):
    ghost = {"vessel": "eye", "array": "port", "range": 3000, "band": "radio", "level": 2}
    injections = {"ghost": ghost, "top": ghost | {"level": 5, "range": 50}}
    blips = gems_des.run(space(duration=CYCLES - 1, injections=injections)).blips
    ghosts, tops = blips.filter(source="ghost"), blips.filter(source="top")
    steps = [distance + level for distance in (2900, 3000, 3100) for level in (1, 2, 3)]
    assert_even(ghosts["range"] + ghosts["level"], steps)
    assert (set(tops["level"]), set(tops["range"])) == ({4, 5}, {0, 50, 150})
    assert blips.select("origin", "array", "band").unique().rows() == [
        ("injected", "port", "radio")
    ]


def test_another_vessel_changes_no_offset_and_no_cosmic_detection(space):
    def seen(targets):
        blips = gems_des.run(space(targets, duration=100, cosmic=True, profiles={})).blips
        return blips.filter(pl.col("source") != "a-newcomer", observer="eye")

    alone = seen({"ship": [0, 3000, 0]})
    newcomer = {"position": [500, 0, 0], "emdar": True}
    assert set(alone["origin"]) == {"vessel", "cosmic", "held"}
    assert_frame_equal(alone, seen({"a-newcomer": newcomer, "ship": [0, 3000, 0]}))


def test_a_lost_cycle_shifts_no_later_offset_but_a_seed_does(space):
    pause = [{"at": t, "set": {"ship.drive.output": output}} for t, output in ((3, 0), (6, 100))]
    steady = space({"ship": [0, 900, 0]}, duration=20, profiles={})
    plain, paused, reseeded = (
        gems_des.run(steady.with_values(values)).table("blips", 6)
        for values in ({}, {"timeline": pause}, {"seed": 1})
    )
    assert_frame_equal(plain, paused)
    assert (plain["x"] != reseeded["x"]).all()
