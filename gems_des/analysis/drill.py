"""Scores the blips that a student marked as vessels against what they truly were."""

from collections.abc import Sequence
from typing import Annotated, Literal, NamedTuple

import polars as pl
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from gems_des.analysis.missions_view import task_of
from gems_des.errors import GemsError
from gems_des.physics.compiled import INSTANT_S
from gems_des.replay.replay import Replay
from gems_des.scenario.mission import Drill
from gems_des.scenario.model import Scenario

MOST_MARKS = 200
_RANGE_ROUNDING = 0.01  # A console holds ranges in single precision.


class Mark(BaseModel, strict=True, allow_inf_nan=False):
    """A blip, named by what its operator can see of it."""

    observer: str
    time_s: float
    array: str
    range: float
    band: str
    level: int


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
_DECOY = "kept to the axis of one array, in one band"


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
    marked = {_track_of(mark, blips): mark.time_s for mark in marks}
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


def _track_of(mark: Mark, blips: pl.DataFrame) -> tuple[str, str]:
    alike = blips.filter(
        (pl.col("time_s") - mark.time_s).abs() <= INSTANT_S,
        (pl.col("range") - mark.range).abs() <= _RANGE_ROUNDING,
        **mark.model_dump(include={"observer", "array", "band"}),
    )
    rows = alike.select("origin", "source", "level").rows()
    # Of blips that look the same, the student is taken to mean the most lasting.
    tracks = [(origin, source) for origin, source, level in rows if level == mark.level]
    if not tracks:
        raise GemsError("One of the marks is on no blip of this console. Clear them and try again.")
    return max(tracks)


def _verdict(track: pl.DataFrame, *, is_marked: bool) -> Verdict:
    first, middle, last = (track.row(row, named=True) for row in (0, len(track) // 2, -1))
    arrays = ", then ".join(track["array"].unique(maintain_order=True))
    seen = f"Showed {arrays}, from {_clock(first['time_s'])} to {_clock(last['time_s'])}"
    if first["origin"] == "injected":
        why = f"{seen}. A decoy, which {_DECOY}."
        return Verdict("false" if is_marked else "ignored", first["source"], why, middle["time_s"])
    start, end = (f"{round(blip['range'], -2):,.0f}" for blip in (first, last))
    bands = ", ".join(track["band"].unique().sort()).replace("ir", "infrared")
    why = f"{seen}, going from about {start} to {end} grids. Bands: {bands}."
    return Verdict("found" if is_marked else "missed", first["source"], why, middle["time_s"])


def _clock(time_s: float) -> str:
    return f"{time_s // 60:.0f}:{int(time_s % 60):02}"
