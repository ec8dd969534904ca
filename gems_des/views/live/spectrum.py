"""The spectrum analyser of a live exercise, whose waterfall grows a tick at a time."""

from collections.abc import Callable
from copy import copy

import polars as pl

from gems_des.analysis.spectrum import dials, waterfall
from gems_des.replay.replay import Replay
from gems_des.views.spectrum.analyser import Sweep, sweep_of

MOST_SPELLS = 2000
"""About how many the waterfall looks back over. Each tick sends them all."""
_AHEAD_S = 1e-6
"""What is on the air as the exercise pauses must last a moment longer, or it would not show."""


class LiveWaterfall:
    def __init__(self, sensor: str, side: str | None, so_far: Callable[[], Replay]) -> None:
        """With a `side`, it holds no more than that side's sensor could tell."""
        self._sensor, self._side, self._so_far = sensor, side, so_far
        self._spells, self._start_s, self._end_s = pl.DataFrame(), 0.0, -1.0

    def extended(self, recent: Replay, since_s: float) -> Sweep:
        """`recent` is the truth from `since_s` to now."""
        if self._end_s < since_s:  # Nobody was watching.
            spells = self._heard(self._so_far(), recent.end_s)
        else:
            start, end, seam_s = pl.col("start_s"), pl.col("end_s"), self._end_s
            old = self._spells.filter(start < seam_s).with_columns(end.clip(None, seam_s))
            new = self._heard(recent, recent.end_s).filter(end > seam_s)
            spells = _joined(pl.concat([old, new.with_columns(start.clip(seam_s))]))
        if len(spells) > MOST_SPELLS:
            self._start_s = max(self._start_s, min(since_s, spells["start_s"][-MOST_SPELLS]))
        self._spells, self._end_s = spells.filter(pl.col("end_s") >= self._start_s), recent.end_s
        settings = dials(recent, self._sensor)
        return sweep_of(self._sensor, self._spells, settings, self._start_s, self._end_s)

    def _heard(self, replay: Replay, now_s: float) -> pl.DataFrame:
        ahead = copy(replay)
        ahead.header = replay.header.model_copy(update={"end_s": now_s + _AHEAD_S})
        return waterfall(ahead, self._sensor, side=self._side)


def _joined(spells: pl.DataFrame) -> pl.DataFrame:
    """A signal that runs on across a tick is one spell."""
    peak = [name for name in spells.columns if name not in ("start_s", "end_s")]
    is_new = pl.col("start_s") > pl.col("end_s").cum_max().shift().over(peak)
    return (
        spells.sort(*peak, "start_s")
        .group_by(spell=is_new.fill_null(value=True).cum_sum())
        .agg(pl.first(*peak, "start_s"), pl.max("end_s"))
        .select(spells.columns)
        .sort("start_s", *peak)
    )
