"""What the console is sent: one vessel's watch over a stretch of time, as columns of numbers."""

from typing import Any

import numpy as np
import polars as pl

from gems_des.analysis.aggregates.accuracy import with_position
from gems_des.physics.emdar import ARRAYS, BANDS, array_of, nearest_quarter
from gems_des.physics.emdar_records import FATES, ORIGINS, SHOWN
from gems_des.replay.replay import Replay
from gems_des.scenario.space import Space

type Watch = dict[str, Any]

MISSES = FATES[:SHOWN]
"""By how near each came to showing. A band's state is its place here; those after are levels."""
MOST_TARGETS = 40
"""In each cycle, the truth tells of this many vessels: the nearest."""

_SHOWN = ("time_s", "array", "range", "band", "level", "x", "y")
_HIDDEN = ("origin", "source", "true_x", "true_y")


def watch(replay: Replay, observer: str, start_s: float, end_s: float, *, truth: bool) -> Watch:
    """Without `truth`, only what the operator saw is read, let alone sent."""
    columns = ("observer", *_SHOWN, *(_HIDDEN if truth else ()))
    chunks = replay.chunks("blips", *columns, start_s=start_s, end_s=end_s)
    # The order in which blips were made would give their origin away.
    blips = pl.concat(chunk.filter(observer=observer) for chunk in chunks).sort(_SHOWN)
    coded = blips.select(
        *("time_s", "x", "y", _code("array", ARRAYS), _code("band", BANDS)),
        pl.col("level").cast(pl.UInt8),
        pl.col("range").cast(pl.Float32),
    )
    spaces = _spaces(replay, observer, truth)
    shown = {
        "observer": observer,
        "start_s": start_s,
        "end_s": end_s,
        "blips": _arrays(coded),
        "track": _track(replay, observer, start_s, end_s),
        "settings": [
            {"time_s": time_s, "cycle_s": space.cycle_s, "is_on": space.vessels[observer].emdar}
            for time_s, space in spaces
        ],
    }
    if not truth:
        return shown
    others = sorted(spaces[0][1].vessels.keys() - {observer})
    sources = [*others, *blips.filter(origin="injected")["source"].unique().sort()]
    behind = blips.select(_code("origin", ORIGINS), _code("source", sources), "true_x", "true_y")
    return shown | {
        "truth": {
            "sources": sources,
            "blips": _arrays(behind),
            "tracks": [_track(replay, other, start_s, end_s) for other in others],
            "sights": _arrays(_sights(replay, observer, others, blips, (start_s, end_s))),
            "skies": [{"time_s": time_s} | _sky(space) for time_s, space in spaces],
        }
    }


def _code(column: str, words: tuple[str, ...] | list[str]) -> pl.Expr:
    places = {word: place for place, word in enumerate(words)}
    kind = pl.Int8 if len(words) < 128 else pl.Int32
    return pl.col(column).replace_strict(places, default=-1, return_dtype=kind)


def _arrays(frame: pl.DataFrame) -> dict[str, Any]:
    return {column.name: column.to_numpy() for column in frame}


def _spaces(replay: Replay, observer: str, truth: bool) -> list[tuple[float, Space]]:
    """Space at the start and after each change to what the console shows of its settings."""
    first = replay.scenario.space
    assert first is not None
    name, field = pl.col("name"), pl.col("field")
    matters = ((name == observer) & (field == "emdar")) | ((name == "space") & (field == "cycle"))
    if truth:
        matters |= name.is_in([*first.bodies, *first.radiation])
    times_s = replay.table("changes").filter(matters)["time_s"].unique().sort()
    return [(0.0, first), *((t, replay.scenario_at(t).space or first) for t in times_s)]


def _sky(space: Space) -> dict[str, Any]:
    return {
        "bodies": [
            {"name": name, "x": body.position[0], "y": body.position[1], "radius": body.radius}
            for name, body in space.bodies.items()
        ],
        "areas": [
            {"name": name, "x": area.position[0], "y": area.position[1], "radius": area.reach}
            | {"band": BANDS.index(area.band)}
            for name, area in space.radiation.items()
        ],
    }


def _track(replay: Replay, vessel: str, start_s: float, end_s: float) -> dict[str, Any]:
    legs = replay.table("tracks", end_s=end_s).filter(vessel=vessel).drop("vessel")
    legs = legs.filter(pl.col("time_s").shift(-1).fill_null(np.inf) >= start_s)
    quarters = np.array([nearest_quarter(heading) for heading in legs["heading_deg"]], np.int8)
    return _arrays(legs) | {"quarter": quarters}


def _sights(
    replay: Replay, observer: str, others: list[str], blips: pl.DataFrame, span: tuple[float, float]
) -> pl.DataFrame:
    """For each cycle and target: where it truly was, and the state of each band."""
    chunks = replay.chunks("unseen", start_s=span[0], end_s=span[1])
    unseen = pl.concat(chunk.filter(observer=observer) for chunk in chunks)
    key, seen = ("time_s", "source"), blips.filter(origin="vessel")
    states = pl.concat(
        [
            unseen.select(*key, "band", state=_code("reason", MISSES)),
            seen.select(*key, "band", state=(pl.col("level") + SHOWN - 1).cast(pl.Int8)),
        ]
    )
    by_band = {band: pl.col("state").filter(band=band).max() for band in BANDS}
    cycles = pl.concat([blips["time_s"], unseen["time_s"]]).unique().sort().to_frame()
    pairs = cycles.join(
        pl.Series("source", others, pl.String).to_frame(), how="cross", maintain_order="left"
    ).with_columns(observer=pl.lit(observer))
    pairs = with_position(with_position(pairs, replay, "observer", "own"), replay, "source", "its")
    east, north, up = (pl.col(f"its_{axis}") - pl.col(f"own_{axis}") for axis in "xyz")
    near = (
        pairs.with_columns(east=east, north=north, up=up, range=(east**2 + north**2).sqrt())
        .filter(pl.col("range").rank("ordinal").over("time_s") <= MOST_TARGETS)
        .join(states.group_by(key).agg(**by_band), on=key, how="left", maintain_order="left")
    )
    places = near.select("east", "north", "own_heading_deg").iter_rows()
    arrays = [array_of(x, y, nearest_quarter(heading)) for x, y, heading in places]
    return near.select(
        "time_s",
        _code("source", others),
        pl.col("range", "up").cast(pl.Float32),
        pl.col(BANDS).fill_null(0),
        bearing_deg=(pl.arctan2("east", "north").degrees() % 360).cast(pl.Float32),
        array=pl.Series(arrays, dtype=pl.Int8),
        best=pl.max_horizontal(BANDS).fill_null(0),
    )
