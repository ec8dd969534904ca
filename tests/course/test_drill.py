"""How a drill is scored."""

import polars as pl
import pytest

import gems_des
from gems_des import GemsError
from gems_des.analysis.course.drill import Mark, checked_marks, score

VESSELS = ("freighter", "stalker", "courier")


@pytest.fixture(scope="module")
def replay():
    return gems_des.run(gems_des.load("drill-emdar"))


def marks_on(blips, row=0):
    return checked_marks(blips.select(list(Mark.model_fields))[row].to_dicts())


def marked(replay, *sources):
    return [mark for name in sources for mark in marks_on(replay.blips.filter(source=name))]


def test_it_is_lost_with_no_marks_and_won_by_marking_each_vessel(replay):
    assert score(replay, [])[:2] == (0, False)
    points, passed, verdicts = score(replay, marked(replay, *VESSELS))
    assert (points, passed) == (100, True)
    assert {v.name: v.outcome for v in verdicts} == dict.fromkeys(VESSELS, "found") | dict.fromkeys(
        ("steady-ghost", "closing-ghost"), "ignored"
    )


def test_misses_and_false_reports_cost_points(replay):
    clutter = marks_on(replay.blips.filter(pl.col("range") > 4500, origin="cosmic"))
    assert score(replay, marked(replay, "freighter", "stalker"))[:2] == (66, False)
    assert score(replay, marked(replay, *VESSELS, "steady-ghost"))[:2] == (75, False)
    assert score(replay, marked(replay, *VESSELS, "closing-ghost") + clutter).points == 60


def test_a_track_counts_once_however_often_it_is_marked(replay):
    freighter = replay.blips.filter(source="freighter")
    assert score(replay, marks_on(freighter, slice(0, 50))).points == 33


def test_clutter_in_the_line_of_a_track_counts_as_that_track(replay):
    line = replay.blips.filter(source="freighter").select("time_s", "array", near="range")
    clutter = replay.blips.filter(origin="cosmic").join(line, on=("time_s", "array"))
    within = clutter.filter((pl.col("range") - pl.col("near")).abs() < 50).sort("time_s")
    assert score(replay, marks_on(within)).points == 33


@pytest.mark.parametrize(
    "slip", [{"time_s": float("nan")}, {"range": "near"}, {"level": 2**70}, {"band": None}]
)
def test_a_mark_of_the_wrong_shape_is_refused(replay, slip):
    with pytest.raises(GemsError, match="by clicking"):
        checked_marks([marked(replay, "stalker")[0].model_dump() | slip])


def test_too_many_marks_and_marks_on_nothing_are_refused(replay):
    (mark,) = marked(replay, "stalker")
    with pytest.raises(GemsError, match="up to 200"):
        checked_marks([mark.model_dump()] * 201)
    for slip in ({"range": mark.range + 7}, {"observer": "stalker"}, {"time_s": -5.0}):
        with pytest.raises(GemsError, match="no blip"):
            score(replay, [mark.model_copy(update=slip)])
