"""What a side or an operator knew, the state at a time, the moments, and a trainer's notes."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import gems_des
from gems_des.errors import GemsError
from gems_des.replay.annotating import annotated
from gems_des.replay.manifest import Annotation
from gems_des.replay.moments import MOST_OF_A_KIND, moments
from gems_des.replay.state import GroundState
from gems_des.replay.tables import TABLES
from gems_des.replay.viewpoint import Viewpoint, seen_from

RED = Viewpoint("side", "red")


def radio(x_km, y_km, **settings):
    return {"type": "transceiver", "position": [x_km, y_km]} | settings


def run(units, duration=60, **rest):
    return gems_des.run(gems_des.load({"duration": duration, "units": units} | rest))


def assert_alike(first, second):
    assert first.scenario.to_data() == second.scenario.to_data()
    assert (first.header, first.metrics) == (second.header, second.metrics)
    for table in TABLES:
        assert_frame_equal(first.table(table), second.table(table))


def test_runs_that_a_side_cannot_tell_apart_look_the_same_to_it():
    red = {
        "ear": {"type": "sensor", "side": "red", "position": [2, 5]},
        "r1": radio(1, 1, side="red", frequency=300),
        "r2": radio(2, 1, side="red", frequency=300),
    }
    calls = {"calls": {"from": "r1", "to": "r2", "every": 7}}
    # Both are faint, and within a few degrees of due east.
    first = run(red | {"one": radio(5, 5, power=10, emission="continuous")}, traffic=calls)
    blue = {"two": radio(4.5, 5.1, power=9, emission="continuous"), "far": radio(14, 14)}
    second = run(
        red | blue | {"farther": radio(14, 13)},
        seed=9,
        description="A trap",
        traffic=calls | {"busy": {"from": "far", "to": "farther", "every": 2}},
        timeline=[{"at": 9, "set": {"two.position": [4.6, 5]}, "note": "It moves"}],
    )
    first, second = seen_from(first, RED), seen_from(second, RED)
    assert_alike(first, second)
    assert_frame_equal(first.sightings, second.sightings)
    assert first.sightings.select("start_s", "end_s", "bearing_deg", "x_km").rows() == [
        (0, 60, 90, None)
    ]
    assert first.metrics["calls.delivered"] == 9


def test_a_contact_stays_where_it_was_last_confirmed():
    units = {
        "ear": {"type": "sensor", "side": "red", "position": [2, 5]},
        "it": radio(2, 5.5, emission="continuous"),
    }
    moves = [{"at": t, "set": {"it.position": to}} for t, to in ((10, [2.5, 5]), (20, [14, 14]))]
    fixes = GroundState(seen_from(run(units, timeline=moves), RED)).window(0)["fixes"]
    assert fixes.select("start_s", "heard_until_s", "end_s", "x_km", "y_km").rows() == [
        (0, 10, 10, 2, 5.5),
        (10, 20, float("inf"), 2.5, 5),
    ]


def test_an_operator_gets_blips_and_no_truth():
    whole = gems_des.run(gems_des.load("emdar-approach"))
    name = whole.blips["observer"][0]
    seen = seen_from(whole, Viewpoint("vessel", name))
    assert len(seen.blips) == len(whole.blips.filter(observer=name))
    truths = seen.blips.select("origin", "source", "true_x", "true_y", "true_z", "intensity")
    assert truths.count().sum_horizontal().item() == 0
    assert list(seen.scenario.space.vessels) == seen.tracks["vessel"].unique().to_list() == [name]
    assert seen.row_count("unseen") == seen.row_count("contacts") == seen.row_count("notes") == 0


@pytest.fixture
def jammed(cases):
    return gems_des.run(gems_des.load(cases / "jammed-mid-hop.yaml"))


def test_queues_count_the_messages_that_are_not_on_the_air(jammed):
    queues = GroundState(jammed).window(0)["queues"]
    for time_s, count in {0.5: 0, 1: 1, 5: 2, 12: 3, 20: 2, 30: 1, 41: 1, 42: 0, 59.5: 1}.items():
        holds = (pl.col("start_s") <= time_s) & (pl.col("end_s") > time_s)
        assert queues.filter(holds, unit=0)["count"].sum() == count, time_s
    assert queues.filter(unit=1).is_empty()


def test_a_floods_copy_queues_behind_another():
    units = {"a": radio(1, 1), "b": radio(2, 1)}
    flood = {"from": "a", "route": "flood"}
    traffic = {"one": flood, "two": flood | {"start": 0.1}}
    queues = GroundState(run(units, traffic=traffic)).window(0)["queues"]
    assert queues.select("unit", "start_s", "end_s", "count").rows() == [(0, 0.1, 0.3, 1)]


def test_a_floods_copy_that_expires_unsent_queues_until_then():
    units = {"a": radio(1, 1), "b": radio(2, 1), "far": radio(14, 14)}
    traffic = {
        "flood": {"from": "a", "route": "flood", "ttl": 0.4},
        "busy": {"from": "b", "to": "a", "start": 0.2},
    }
    queues = GroundState(run(units, traffic=traffic)).window(0)["queues"]
    assert queues.select("unit", "start_s", "end_s", "count").rows() == [(1, 0.3, 0.4, 1)]


def test_moments_are_sentences_at_their_times(jammed):
    found = {(moment.time_s, moment.text) for moment in moments(jammed)}
    assert found >= {
        (2, "j1 starts jamming."),
        (2, "Link a → b is jammed."),
        (14, "Link a → b is back after 12 s."),
        (42, "Message 1 of third expires at a: its link was jammed."),
    }


def test_a_flickering_link_does_not_crowd_out_a_rare_loss():
    pulse = {"type": "jammer", "side": "red", "position": [2, 1], "duty": {"on": 1, "off": 1}}
    units = {"a": radio(1, 1), "b": radio(2, 1), "buzz": pulse}
    units |= {"c": radio(13, 13), "d": radio(14, 13)}
    blink = [{"at": t, "set": {"d.active": on}} for t, on in ((900.5, False), (900.6, True))]
    lost = [m for m in moments(run(units, 1000, timeline=blink)) if m.kind == "lost"]
    assert len(lost) == MOST_OF_A_KIND
    assert lost[-1].time_s == 900.5


def adding(text):
    return lambda notes: [*notes, Annotation(time_s=3, text=text)]


def test_notes_from_two_viewers_are_both_kept_and_the_replay_verifies(jammed, tmp_path):
    jammed.save(file := tmp_path / "run.gems")
    first, second = gems_des.open_replay(file), gems_des.open_replay(file)
    annotated(first, adding("one"))
    annotated(second, adding("zwei ü"))
    saved = gems_des.open_replay(file)
    assert [note.text for note in saved.header.annotations] == ["one", "zwei ü"]
    assert gems_des.verify(saved) is None
    assert_frame_equal(first.hops, jammed.hops)


def test_notes_never_overwrite_another_run_or_a_read_only_file(jammed, tmp_path):
    jammed.save(file := tmp_path / "run.gems")
    opened = gems_des.open_replay(file)
    run({"a": radio(1, 1)}).save(file, force=True)
    content = file.read_bytes()
    with pytest.raises(GemsError, match="another run"):
        annotated(opened, adding("late"))
    file.chmod(0o444)
    with pytest.raises(GemsError, match="read-only"):
        annotated(gems_des.open_replay(file), adding("late"))
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [content]
