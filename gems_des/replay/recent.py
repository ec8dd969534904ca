"""The latest stretch of a run that is still going, at a cost that does not grow with the run.

Of older rows it keeps only those that still bear on the present, such as a link's last state and
a sensor's first and last hearing of each emitter. So from the start of the stretch onwards, pages
and viewpoints make of it what they would make of the whole run.
"""

from collections import Counter
from collections.abc import Mapping

import polars as pl

from gems_des.replay.chunks import held_chunk
from gems_des.replay.replay import Replay
from gems_des.replay.tables import TABLES

_LINK, _HEARING = ("sender", "receiver"), ("sensor", "emitter", "tier")


class Recent:
    def __init__(self, start: Replay) -> None:
        self._start = start
        self._final = {name: pl.DataFrame(schema=table.schema) for name, table in TABLES.items()}
        self.had = Counter[str]()
        """How many final rows of each table it has been given."""

    def extended(
        self,
        news: Mapping[str, tuple[pl.DataFrame, int]],
        end_s: float,
        since_s: float,
        blips_since_s: float,
    ) -> Replay:
        """The stretch from `since_s` to `end_s`, given what `Recorder.rows_since` has added."""
        unfinished = {name: rows.clear() for name, rows in self._final.items()}
        for name, (rows, final) in news.items():
            self.had[name] += final
            self._final[name] = pl.concat([self._final[name], rows.head(final)], rechunk=True)
            unfinished[name] = rows.slice(final)

        def whole(name: str) -> pl.DataFrame:
            return pl.concat([self._final[name], unfinished[name]])

        for name, rule in _rules(since_s, blips_since_s).items():
            self._keep(name, rule)
        is_of_a_kept_message = pl.col("message").is_in(whole("messages")["message"].implode())
        for name in ("hops", "receptions", "handovers"):
            self._keep(name, is_of_a_kept_message | (pl.col(TABLES[name].span[1]) >= since_s))
        if len(states := self._final["unit_states"]):
            heard = _heard(states, whole("detections"))
            self._keep("unit_states", _stands_since(since_s, "unit") | heard)
        frames = {name: whole(name) for name in TABLES}
        chunks = {name: [held_chunk(name, rows)] for name, rows in frames.items() if len(rows)}
        header = self._start.header.model_copy(update={"end_s": end_s})
        return Replay(header, lambda: self._start.scenario, chunks, dict)

    def _keep(self, name: str, rule: pl.Expr) -> None:
        if len(self._final[name]):
            self._final[name] = self._final[name].filter(rule)


def _rules(since_s: float, blips_since_s: float) -> dict[str, pl.Expr]:
    time_s, is_ok = pl.col("time_s"), pl.col("state") == "ok"
    is_turn = is_ok != is_ok.shift(fill_value=False).over(_LINK)
    # How long a link was down is counted from its last turns.
    last_turn = pl.struct(*_LINK, ok=is_ok, turn=is_turn, old=time_s < since_s).is_last_distinct()
    hearing = pl.struct(_HEARING)
    is_first_blip = pl.struct("observer", "source", "origin").is_first_distinct()
    return {
        "messages": pl.col("finished_s") >= since_s,
        "link_changes": _stands_since(since_s, *_LINK) | (is_turn & last_turn),
        "detections": (pl.col("end_s") >= since_s)
        | hearing.is_first_distinct()
        | pl.struct(*_HEARING, old=pl.col("end_s") < since_s).is_last_distinct(),
        "changes": _stands_since(min(since_s, blips_since_s), "name", "field"),
        "notes": time_s >= since_s,
        "tracks": _stands_since(blips_since_s, "vessel"),
        "blips": (time_s >= blips_since_s) | (is_first_blip & (pl.col("origin") == "vessel")),
        "unseen": time_s >= blips_since_s,
    }


def _stands_since(since_s: float, *subject: str) -> pl.Expr:
    """The rows from this time on, and each subject's last one before it."""
    is_old = pl.col("time_s") < since_s
    return ~is_old | pl.struct(*subject, old=is_old).is_last_distinct()


def _heard(states: pl.DataFrame, spells: pl.DataFrame) -> pl.Expr:
    """The states in which these spells began and ended.

    Without them an older state would pass for what the sensor learnt, and give it away.
    """
    edges = pl.concat(
        spells.select(unit=end, time_s=edge)
        for end in ("sensor", "emitter")
        for edge in ("start_s", "end_s")
    ).sort("time_s")
    rows = states.select("unit", "time_s").with_row_index().sort("time_s", "index")
    found = (
        edges.join_asof(
            rows, on="time_s", by="unit", allow_exact_matches=exact, check_sortedness=False
        )["index"]
        for exact in (True, False)
    )
    return pl.int_range(pl.len(), dtype=pl.UInt32).is_in(pl.concat(found).implode())
