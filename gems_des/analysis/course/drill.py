"""Scores the blips that a student marked as vessels against what they truly were."""

from collections.abc import Sequence
from typing import Annotated, Literal, NamedTuple

import polars as pl
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from gems_des.analysis.course.student_view import task_of
from gems_des.errors import GemsError
from gems_des.physics.compiled import INSTANT_S
from gems_des.replay.replay import Replay
from gems_des.scenario.mission import Drill
from gems_des.scenario.model import Scenario

MOST_MARKS = 200
_RANGE_ROUNDING = 0.01  # A console holds ranges in single precision.
_TRACK_GRIDS, _TRACK_CYCLES = 200, 3
"""Clutter this near to a track is part of its line on a waterfall."""


class Mark(BaseModel, strict=True, allow_inf_nan=False):
    """A blip, named by what its operator can see of it."""

    observer: str
    time_s: float
    array: str
    range: float
    band: str
    level: Annotated[int, Field(ge=1, le=5)]


class Verdict(NamedTuple):
    outcome: Literal["found", "missed", "false", "ignored"]
    """A vessel is found or missed, and anything else is a false report or rightly ignored."""
    name: str
    why: str
    time_s: float
    """A moment at which it shows."""


class Score(NamedTuple):
    points: int
    """Out of 100: the vessels found, out of the vessels that showed and the false reports."""
    passed: bool
    verdicts: list[Verdict]


_MARKS = TypeAdapter[list[Mark]](Annotated[list[Mark], Field(max_length=MOST_MARKS)])


def drill_of(scenario: Scenario) -> Drill:
    if (drill := task_of(scenario).drill) is None:
        raise GemsError(f"'{scenario.name}' is not a drill: its mission has no `drill`")
    return drill


def checked_marks(marks: object) -> list[Mark]:
    """Marks as a browser sent them."""
    try:
        return _MARKS.validate_python(marks)
    except ValidationError:
        raise GemsError(f"Mark up to {MOST_MARKS} blips, by clicking on them.") from None


def score(replay: Replay, marks: Sequence[Mark]) -> Score:
    """One mark stands for its whole track, so more marks on the same track change nothing."""
    drill = drill_of(replay.scenario)
    blips = replay.blips.filter(observer=drill.vessel)
    blips = blips.with_columns(pl.col("origin").replace("held", "cosmic"))
    cycle_s = replay.scenario.space.cycle_s if replay.scenario.space else 1.0
    marked = {_track_of(mark, blips, cycle_s): mark.time_s for mark in marks}
    verdicts = []
    named = blips.filter(pl.col("origin") != "cosmic").sort("origin", descending=True)
    for key, track in named.group_by("origin", "source", maintain_order=True):
        verdicts.append(_verdict(track.sort("time_s"), is_marked=key in marked))
    for (origin, _), time_s in marked.items():
        if origin == "cosmic":
            why = "It lay on the array's axis, and was gone within a few cycles."
            verdicts.append(Verdict("false", "Cosmic radiation", why, time_s))
    counted = [verdict.outcome for verdict in verdicts if verdict.outcome != "ignored"]
    points = 100 * counted.count("found") // len(counted) if counted else 100
    return Score(points, points >= drill.pass_mark, verdicts)


def _track_of(mark: Mark, blips: pl.DataFrame, cycle_s: float) -> tuple[str, str]:
    """The origin and source of what the student meant."""
    gap_s, gap = (pl.col("time_s") - mark.time_s).abs(), (pl.col("range") - mark.range).abs()
    near = blips.filter(
        gap_s <= _TRACK_CYCLES * cycle_s,
        gap <= _TRACK_GRIDS,
        observer=mark.observer,
        array=mark.array,
    ).sort(gap_s, gap, "origin")
    alike = near.filter(
        gap_s <= INSTANT_S, gap <= _RANGE_ROUNDING, band=mark.band, level=mark.level
    )
    if alike.is_empty():
        raise GemsError("One of the marks is on no blip of this console. Unmark it, and try again.")
    lasting = pl.concat([alike, near]).filter(pl.col("origin") != "cosmic")
    origin, source = pl.concat([lasting, alike]).select("origin", "source").row(0)
    return origin, source


def _verdict(track: pl.DataFrame, *, is_marked: bool) -> Verdict:
    first, middle, last = (track.row(row, named=True) for row in (0, len(track) // 2, -1))
    arrays = ", then ".join(track["array"].unique(maintain_order=True))
    seen = f"Showed {arrays}, from {_clock(first['time_s'])} to {_clock(last['time_s'])}"
    if first["origin"] == "injected":
        why = f"{seen}. A decoy, fixed to an array and not in space."
        return Verdict("false" if is_marked else "ignored", first["source"], why, middle["time_s"])
    start, end = (f"{round(blip['range'], -2):,.0f}" for blip in (first, last))
    bands = ", ".join(track["band"].unique().sort()).replace("ir", "infrared")
    why = f"{seen}, going from about {start} to {end} grids. Bands: {bands}."
    return Verdict("found" if is_marked else "missed", first["source"], why, middle["time_s"])


def _clock(time_s: float) -> str:
    return f"{time_s // 60:.0f}:{int(time_s % 60):02}"
