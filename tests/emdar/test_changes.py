"""Motion, and changes in mid-run from the timeline, triggers, Python and forks."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import gems_des
from gems_des.replay.space_tracks import spheres_at, vessels_at

GHOST = {"vessel": "eye", "array": "port", "range": 3000, "band": "radio", "level": 2}
PATROL = {
    "position": [0, 0, 0],
    "speed": 10,
    "waypoints": [{"position": [100, 0, 0], "pause": 5}, {"position": [100, 100, 0], "speed": 20}],
}


def setting(*entries):
    return [{"at": time_s, "set": values} for time_s, values in entries]


def where(replay, time_s):
    return vessels_at(replay, time_s).filter(vessel="ship").select("x", "y", "z").row()


@pytest.mark.parametrize(
    ("ship", "timeline", "places"),
    [
        ({"heading": 90, "speed": 10}, [], {10: (100, 0, 0)}),
        ({"heading": 180, "climb": 30, "speed": "3000 km/s"}, [], {10: (0, -(7500**0.5), 50)}),
        (
            {"speed": 10},
            [(2.5, {"ship.heading": 270}), (5, {"ship.speed": 2})],
            {2: (0, 20, 0), 10: (-35, 25, 0)},
        ),
        ({"speed": 10}, [(5, {"ship.position": [0, 0, 0]})], {7: (0, 20, 0)}),
        (PATROL, [], {5: (50, 0, 0), 15: (100, 0, 0), 17: (100, 40, 0), 40: (100, 100, 0)}),
        (PATROL | {"loop": True}, [], {25: (100, 50, 0), 37: (100, 40, 0)}),
        (PATROL, [(5, {"ship.speed": 25})], {7: (100, 0, 0), 13: (100, 20, 0)}),
        (PATROL, [(12, {"ship.speed": 1})], {15: (100, 0, 0), 16: (100, 20, 0)}),
        (PATROL, [(5, {"ship.speed": 0}), (20, {"ship.speed": 10})], {22: (70, 0, 0)}),
        (PATROL, [(5, {"ship.heading": 0})], {30: (50, 250, 0)}),
        (PATROL, [(5, {"ship.waypoints": []})], {30: (300, 0, 0)}),
        (PATROL, [(12, {"ship.waypoints": [[100, 0, 50]]})], {14: (100, 0, 20), 40: (100, 0, 50)}),
    ],
)
def test_vessels_go_where_they_are_told(space, ship, timeline, places):
    ship = {"position": [0, 0, 0]} | ship
    replay = gems_des.run(space({"ship": ship}, duration=40, timeline=setting(*timeline)))
    for time_s, place in places.items():
        assert where(replay, time_s) == pytest.approx(place)
        truth = replay.blips.filter(time_s=time_s).select("true_x", "true_y", "true_z")
        assert truth.row() == pytest.approx(place)


def test_a_vessel_goes_to_waypoints_bow_first(space):
    replay = gems_des.run(space({"ship": PATROL | {"loop": True}}, duration=22))
    turns = replay.tracks.filter(vessel="ship").select("time_s", "heading_deg").rows()
    assert turns == [(0, 90), (10, 90), (15, 0), (20, 180), (22, 180)]


def test_a_change_shows_in_the_cycle_of_its_own_instant(space):
    timeline = setting(
        (1, {"ship.drive.output": 50}),
        (2, {"ship.drive.emits.IR": 20}),
        (3, {"star.intensity": 4}),
        (4, {"moon.position": [0, 50, 0]}),
        (5, {"eye.emdar": False}),
    )
    scenario = space(
        {"ship": [0, 100, 0]},
        duration=9,
        timeline=timeline,
        bodies={"moon": {"position": [50, 0, 0], "radius": 10}},
        radiation={"star": {"position": [0, 0, 0], "band": "ir", "intensity": 0}},
    )
    replay = gems_des.run(scenario)
    assert replay.blips["intensity"].to_list() == [100, 50, 10, 6]
    assert replay.unseen.select("time_s", "reason").rows() == [(4, "masked")]
    assert (replay.metrics["eye.cycles"], replay.metrics["eye.ship.shown_share"]) == (5, 0.8)
    assert spheres_at(replay, 2).select("name", "x", "radius").rows() == [
        ("moon", 50, 10),
        ("star", 0, 0),
    ]
    assert spheres_at(replay, 4).select("x", "radius").rows() == [(0, 10), (0, 1000)]


def test_cycles_keep_time_and_take_a_new_length(space):
    timeline = setting((0.75, {"space.cycle": 2}))
    replay = gems_des.run(space({"ship": [0, 9, 0]}, duration=4.8, cycle=0.1, timeline=timeline))
    assert replay.blips["time_s"].to_list() == [n / 10 for n in (*range(9), 28, 48)]
    assert replay.blips["cycle"].to_list() == list(range(11))


def test_injections_come_change_and_go_on_the_timeline(space, tmp_path):
    timeline = setting(
        (1, {"ship.emdar": True}),
        (2, {"space.injections.ghost": GHOST | {"vessel": "ship"}}),
        (3, {"ghost.array": "aft"}),
        (4, {"ghost.active": False}),
        (5, {"ghost.active": True, "ghost.vessel": "eye"}),
        (6, {"space.injections.ghost": None}),
        (8, {"space.injections.ghost": GHOST}),
        (9, {"eye.emdar": False}),
    )
    scenario = space({"ship": [0, 9, 0]}, duration=10, timeline=timeline)
    replay = gems_des.run(scenario, tmp_path / "run.gems")
    assert replay.blips.filter(source="ghost").select("time_s", "observer", "array").rows() == [
        (2, "ship", "port"),
        (3, "ship", "aft"),
        (5, "eye", "aft"),
        (8, "eye", "port"),
    ]
    present = [t for t in range(11) if replay.scenario_at(t).space.injections]
    assert present == [2, 3, 4, 5, 8, 9, 10]
    assert replay.metrics["eye.false_alarms"] == replay.metrics["ship.false_alarms"] == 2
    assert replay.scenario == scenario
    assert gems_des.verify(replay) is None


@pytest.fixture
def steered(space, tmp_path):
    """A run in which a user's process answers contacts with every kind of change."""
    scenario = space({"ship": PATROL}, duration=30, cosmic=True, injections={"old": GHOST})
    sim = gems_des.Simulation(scenario, tmp_path / "steered.gems")
    orders = [
        {"space.injections.new": GHOST, "ship.speed": 20},
        {"new.range": 1000, "ship.drive.output": 30},
        {"space.injections.old": None, "space.profiles.ir.level5.modify": 0.1},
        {"ship.heading": 0, "space.cosmic": False},
        {"ship.waypoints": [[0, 0, 0], [9, 9, 9]], "space.cosmic": True},
        {"ship.drive": {"profile": "engines"}},
        {"space.injections.new": None, "space.cycle": 0.7},
    ]

    def operator():
        contacts = sim.contacts("eye", "ship")
        for values in orders:
            contact = yield contacts.next()
            assert (contact.time_s, contact.target) == (sim.env.now, "ship")
            sim.set(values)
            sim.snapshot()
        yield sim.env.timeout(1 / 3)
        sim.set({"ship.position": [5, 5, 5]})

    sim.env.process(operator())
    return sim.run()


def test_changes_from_python_verify(steered):
    assert len(steered.inputs) == 8
    times = steered.blips.filter(origin="injected").group_by("source").agg("time_s")
    assert dict(times.rows()) == {"old": [0, 1, 2], "new": [1, 2, 3, 4, 5, 6]}
    assert gems_des.verify(steered) is None


@pytest.mark.parametrize("time_s", [0, 3, 12.5])
def test_a_fork_keeps_the_past_and_verifies(steered, tmp_path, time_s):
    values = {"ship.heading": 180, "ship.speed": 3, "space.injections.third": GHOST}
    fork = gems_des.fork(steered, time_s, values, tmp_path / "fork.gems")
    past = pl.col("time_s") < time_s
    assert_frame_equal(fork.blips.filter(past), steered.blips.filter(past))
    x, y, _ = where(steered, time_s)
    assert where(fork, 30)[:2] == pytest.approx((x, y - 3 * (30 - time_s)))
    assert time_s <= fork.blips.filter(source="third")["time_s"].min() <= time_s + 1
    assert gems_des.verify(fork) is None


@pytest.mark.parametrize(
    ("when", "repeat", "times"),
    [
        ({}, False, [2]),
        ({"target": "ship"}, True, [2, 6]),
        ({"for": 2.5}, True, [8.5]),
        ({"level": 5}, True, [6]),
        ({"band": "radio"}, True, []),
        ({"target": "dark"}, True, []),
    ],
)
def test_a_trigger_fires_on_vessels_and_not_on_clutter(space, when, repeat, times):
    outputs = {0: 0, 2: 5, 4: 0, 6: 100}
    scenario = space(
        {"ship": [0, 9, 0], "dark": {"position": [9, 0, 0], "systems": {}}},
        duration=10,
        cosmic=True,
        injections={"ghost": GHOST},
        timeline=setting(*((t, {"ship.drive.output": o}) for t, o in outputs.items())),
        triggers=[{"when": {"observer": "eye"} | when, "repeat": repeat, "note": "Contact"}],
    )
    assert gems_des.run(scenario).notes["time_s"].to_list() == times


def test_a_contact_sends_a_report_down_a_relay_chain(levels):
    replay = gems_des.run(
        gems_des.load("ground-and-space").with_values({"space.profiles.ir": levels()})
    )
    warning = replay.messages.filter(flow="warning")
    assert warning.select("created_s", "finished_s", "hops").row() == (154, 155.5, 2)
    assert replay.blips.filter(source="picket")["time_s"].max() <= 155


def test_an_emdar_that_never_ran_counts_zero(space):
    timeline = setting((0, {"eye.emdar": False}))
    metrics = gems_des.run(space({"ship": [0, 9, 0]}, timeline=timeline)).metrics
    assert metrics["eye.cycles"] == metrics["eye.ship.masked_cycles"] == 0
    assert metrics["eye.shown_share"] is metrics["eye.ship.first_contact_s"] is None


def test_space_may_be_empty():
    replay = gems_des.run(gems_des.load({"duration": 3, "space": {}}))
    assert replay.blips.is_empty()
    assert replay.metrics == {}


@pytest.mark.parametrize(
    "name", ["emdar-approach", "emdar-eclipse", "emdar-glare", "ground-and-space"]
)
def test_bundled_scenarios_meet_their_expectations(gems, name):
    ran = gems("run", name, "-o", "run.gems")
    assert ran.status == 0
    assert all(title in ran.out for title in ("EMDAR contacts", "Cycles lost", "False alarms"))
    assert gems("verify", "run.gems").status == 0
