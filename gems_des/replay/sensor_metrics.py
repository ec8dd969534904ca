"""How long, and from when, each sensor heard each emitter."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gems_des.physics.radio import CONFIRMED, FAINT, TIERS
from gems_des.replay.columns import Array, arrays, groups
from gems_des.scenario.metric_names import SENSOR_METRICS
from gems_des.scenario.model import Scenario

if TYPE_CHECKING:
    from gems_des.replay.replay import Metrics, Replay

_LEAST_TIERS = {"heard": FAINT, "confirmed": CONFIRMED}


class HearingTotal(NamedTuple):
    units: tuple[str, ...]
    """A pair, or one unit with all those of other sides, where two at once count once."""
    word: str
    total_s: float
    first_s: float

    @property
    def metrics(self) -> dict[str, float]:
        return {f"{self.word}_s": self.total_s, f"first_{self.word}_s": self.first_s}


def sensor_metrics(replay: Replay, most_listed_pairs: int) -> Metrics:
    found: dict[str, Metrics] = {s: {} for s in _subjects(replay.scenario, most_listed_pairs)}
    for hearing in sorted(hearing_by(replay, "sensor", "emitter")):
        found.setdefault(".".join(hearing.units), {}).update(hearing.metrics)
    return {
        f"{subject}.{metric}": values.get(metric, None if metric.startswith("first_") else 0.0)
        for subject, values in found.items()
        for metric in SENSOR_METRICS
    }


def _subjects(scenario: Scenario, most_listed_pairs: int) -> list[str]:
    """The sensors and pairs that are listed even if nothing was heard."""
    sensors = [name for name, unit in scenario.units.items() if unit.type == "sensor"]
    emitters = [name for name, unit in scenario.units.items() if unit.type != "sensor"]
    if len(sensors) * len(emitters) <= most_listed_pairs:
        return sensors + [f"{sensor}.{emitter}" for sensor in sensors for emitter in emitters]
    expected = (name.rpartition(".") for name in scenario.expect)
    return sensors + [subject for subject, _, metric in expected if metric in SENSOR_METRICS]


class _Tally:
    """One unit's spells at one tier or better."""

    def __init__(self, units: int) -> None:
        self.total_s, self.first_s = np.zeros(units), np.full(units, np.inf)
        """By the unit at the other end."""
        self.foreign: list[tuple[Array, Array]] = []
        """The starts and ends of the times at which that was anyone of another side."""

    def add(self, others: Array, starts_s: Array, ends_s: Array, is_foreign: Array) -> None:
        self.total_s += np.bincount(others, ends_s - starts_s, len(self.total_s))
        np.minimum.at(self.first_s, others, starts_s)
        if is_foreign.any():
            self.foreign.append(_union(starts_s[is_foreign], ends_s[is_foreign]))


def hearing_by(replay: Replay, own: str, other: str) -> Iterator[HearingTotal]:
    """Totals for each `own`, with each `other`: "sensor" and "emitter", either way round."""
    units = replay.scenario.units
    names, index = list(units), {name: code for code, name in enumerate(units)}
    sides = np.unique([unit.side for unit in units.values()], return_inverse=True)[1]
    codes = {own: index, other: index, "tier": {tier: code for code, tier in enumerate(TIERS)}}
    tallies = defaultdict[tuple[str, str], _Tally](lambda: _Tally(len(names)))
    for owners, others, tiers, *times_s in arrays(replay, "detections", codes, "start_s", "end_s"):
        columns = others, *times_s, sides[owners] != sides[others]
        for owner, places in groups(owners):
            for word, least in _LEAST_TIERS.items():
                spells = places[tiers[places] >= least]
                tallies[names[owner], word].add(*(column[spells] for column in columns))
    for (name, word), tally in tallies.items():
        if tally.foreign:
            starts_s, ends_s = _union(*map(np.concatenate, zip(*tally.foreign, strict=True)))
            yield HearingTotal((name,), word, float((ends_s - starts_s).sum()), float(starts_s[0]))
        for code in np.flatnonzero(tally.total_s).tolist():
            figures = float(tally.total_s[code]), float(tally.first_s[code])
            yield HearingTotal((name, names[code]), word, *figures)


def _union(starts_s: Array, ends_s: Array) -> tuple[Array, Array]:
    """Overlapping spells joined. Which end belongs to which start does not matter to that."""
    starts_s, ends_s = np.sort(starts_s), np.sort(ends_s)
    gaps = np.flatnonzero(starts_s[1:] > ends_s[:-1])
    return starts_s[np.append(0, gaps + 1)], ends_s[np.append(gaps, -1)]
