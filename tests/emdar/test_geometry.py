"""Each step of a cycle, at its boundaries."""

import math

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import gems_des
from benchmarks.emdar import fleet
from benchmarks.emdar_plain import PlainEmdar
from gems_des.physics.emdar import BANDS, PLANES
from gems_des.replay.tables import TABLES


def emitting(position, emission, **settings):
    return {"position": position, "systems": {"drive": {"emits": {"ir": emission}}}} | settings


def test_the_geometry_case(cases):
    replay = gems_des.run(gems_des.load(cases / "emdar-geometry.yaml"))
    shown = [
        ("above", 4, "port", 5),
        ("before", 5, "port", 100 * 500**2 / 700**2),
        ("close", 4, "aft", 6),
        ("edge", 1, "forward", 1),
    ]
    lost = [("beyond", "out_of_range"), ("dazzled", "background"), ("hidden", "masked")]
    assert replay.blips.select("source", "level", "array", "intensity").rows() == shown * 4
    assert replay.unseen.select("source", "reason").rows() == lost * 4
    assert replay.blips["time_s"].unique().sort().to_list() == [0, 1, 2, 3]
    assert replay.metrics["scout.bow-on.silent_cycles"] == 4


@pytest.mark.parametrize(
    ("position", "intensity"),
    [
        ([0, 0, 0], 100),
        ([0, 499, 0], 100),
        ([0, 500, 0], 100),
        ([0, 501, 0], 100 * (500 / 501) ** 2),
        ([0, 1000, 0], 25),
        ([0, 3000, 4000], 1),
    ],
)
def test_intensity_falls_with_the_square_beyond_visual_range(look, position, intensity):
    assert look(position)["intensity"] == pytest.approx(intensity, rel=1e-12)


def test_range_counts_height_but_the_display_does_not(look):
    assert look([0, 3000, 4000])["range"] == 3000
    assert look([0, 3000, 4000.001]) == "out_of_range"


@pytest.mark.parametrize(("level", "edge"), list(enumerate((1, 2, 4, 8), 1)))
def test_a_level_includes_its_detect(look, level, edge):
    assert look(emitting([0, 100, 0], edge))["level"] == level
    assert look(emitting([0, 100, 0], edge + 1e-9))["level"] == level + 1


def test_the_last_level_takes_all_above_it_and_a_floor_hides_what_it_equals(look):
    profiles = {"ir": {"floor": 0.5, "level5": {"detect": 9}}}
    assert look([0, 100, 0], profiles=profiles)["level"] == 5
    assert look(emitting([0, 100, 0], 0.5), profiles=profiles) == "faint"


@pytest.mark.parametrize(
    ("heading", "position", "array"),
    [
        (0, [0, 900, 0], "forward"),
        (0, [-900, 900, 0], "forward"),
        (0, [899.999, 900, 0], "forward"),
        (0, [900, 900, 0], "starboard"),
        (0, [900, -900, 0], "aft"),
        (0, [-900, -900, 0], "port"),
        (44.999, [0, 900, 0], "forward"),
        (45, [0, 900, 0], "port"),
        (-45, [0, 900, 0], "forward"),
        (315, [0, 900, 0], "forward"),
        (314.999, [0, 900, 0], "starboard"),
        (180, [0, 900, 0], "aft"),
    ],
)
def test_arrays_follow_the_rounded_heading(look, heading, position, array):
    assert look(position, eye={"heading": heading})["array"] == array


@pytest.mark.parametrize(
    ("position", "heading", "plane"),
    [
        ([0, -100, 0], 0, "forward"),
        ([0, 100, 0], 0, "aft"),
        ([-100, 0, 0], 0, "starboard"),
        ([100, 0, 0], 0, "port"),
        ([0, -100, 0], 45, "forward"),
        ([0, -100, 0], 45.001, "port"),
        ([0, -100, 0], -45, "starboard"),
        ([0, -100, -100], 0, "forward"),
        ([0, -100, -100.001], 0, "dorsal"),
        ([0, -100, 100.001], 0, "ventral"),
    ],
)
def test_the_observer_sees_the_plane_that_faces_it(look, position, heading, plane):
    shares = {name: 10 * number for number, name in enumerate(PLANES, 1)}
    systems = {"drive": {"emits": {"ir": 100}, "planes": shares}}
    blip = look({"position": position, "heading": heading, "systems": systems})
    assert blip["intensity"] == pytest.approx(shares[plane])


@pytest.mark.parametrize(
    ("systems", "intensity"),
    [
        ([{"emits": {"ir": 50}, "output": 40}, {"emits": {"ir": 30}}], 50),
        ([{"emits": {"ir": 70}}, {"emits": {"ir": 70}}], 100),
        ([{"emits": {"ir": 50}, "output": 75, "curve": [[50, 20], [100, 100]]}], 30),
        ([{"emits": {"ir": 50}, "output": 25, "curve": [[50, 20], [100, 100]]}], 5),
    ],
)
def test_systems_add_up_to_at_most_100(look, systems, intensity):
    ship = {"position": [0, 100, 0], "systems": {f"s{n}": s for n, s in enumerate(systems)}}
    assert look(ship)["intensity"] == pytest.approx(intensity)


def at(bearing_deg=0.0, elevation_deg=0.0, distance=2000):
    bearing, elevation = math.radians(bearing_deg), math.radians(elevation_deg)
    level = distance * math.cos(elevation)
    return [level * math.sin(bearing), level * math.cos(bearing), distance * math.sin(elevation)]


@pytest.mark.parametrize("bearing", [0, 10, 90, 170, 180, 350])
def test_a_body_masks_its_half_angle_on_any_bearing(look, bearing):
    bodies = {"moon": {"position": at(bearing, 0, 1000), "radius": 500}}  # 30 degrees each way.
    for side in (-1, 1):
        assert look(at(bearing + side * 29.99), bodies=bodies) == "masked"
        assert look(at(bearing + side * 30.01), bodies=bodies) != "masked"


@pytest.mark.parametrize(
    ("moon", "ship", "is_masked"),
    [
        ([0, 1000, 0], at(0, 29.99), True),
        ([0, 1000, 0], at(0, -30.01), False),
        ([0, 1000, 0], at(29, 29), True),  # The two stages make a square, not a disc.
        ([0, 1000, 0], [0, 400, 0], False),  # The body is behind the target.
        ([0, 0, -1000], [0, 0, -2000], True),  # Straight above the body, every bearing is masked.
        ([0, 0, -1000], at(200, -60.01), True),
        ([0, 0, -1000], at(200, -59.99), False),
        ([0, 0, -1000], [0, 0, 2000], False),
    ],
)
def test_masking_needs_elevation_and_a_nearer_body(look, moon, ship, is_masked):
    bodies = {"moon": {"position": moon, "radius": 500}}
    assert (look(ship, bodies=bodies) == "masked") == is_masked


@pytest.mark.parametrize(
    ("areas", "background"),
    [
        ([{"position": [0, 2000, 0], "intensity": 4}], 1),  # The target is on the surface.
        ([{"position": [0, 2001, 0], "intensity": 4}], 0),
        ([{"position": [0, -100, 0], "intensity": 4}], 4),  # Only the observer is inside.
        ([{"position": [0, 0, 0], "intensity": 16}], 16),  # Both are: the larger.
        ([{"position": [0, 1000, 0], "intensity": 16}], 16),
        ([{"position": [0, 3000, 0], "intensity": 4, "edge": 0.25}], 0.25),
        ([{"position": [0, 3000, 0], "intensity": 4, "radius": 2500}], 0.25),
        ([{"position": [0, 1000, 0], "intensity": 0.5}], 0),
        ([{"position": [0, 1000, 0], "intensity": 4}] * 2, 8),
        ([{"position": [0, 1000, 0], "intensity": 4, "band": "radio"}], 0),
    ],
)
def test_radiation_is_subtracted(look, areas, background):
    radiation = {f"area{n}": {"band": "ir"} | area for n, area in enumerate(areas)}
    assert look([0, 1000, 0], radiation=radiation)["intensity"] == pytest.approx(25 - background)


def test_a_background_as_strong_as_the_contact_drowns_it(look):
    star = {"position": [0, 1000, 0], "band": "ir", "intensity": 25}
    assert look([0, 1000, 0], radiation={"star": star}) == "background"


@pytest.mark.parametrize(("vessels", "cycles"), [(12, 5), (70, 2)])
def test_a_fleet_agrees_with_the_rules_in_plain_python(levels, vessels, cycles):
    data = fleet(vessels, cycles, spread=2500, seed=vessels)
    profiles = {band: levels() | {"floor": 0.2} for band in BANDS}
    data["space"] |= {"cosmic": False, "profiles": profiles}
    scenario = gems_des.load(data)
    replay, plain = gems_des.run(scenario), PlainEmdar(scenario)
    for table, rows in (("blips", plain.blips), ("unseen", plain.unseen)):
        theirs = pl.DataFrame(rows, TABLES[table].schema, orient="row")
        order = "cycle", "observer", "source", "band"
        assert_frame_equal(replay.table(table).sort(order), theirs.sort(order))
    assert {"out_of_range", "background", "faint"} <= set(replay.unseen["reason"])
    assert vessels < 70 or "masked" in replay.unseen["reason"]
