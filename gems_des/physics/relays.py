"""Kernels for trying many places and settings at once, and the search for the best chain."""

from typing import NamedTuple

import numpy as np

from gems_des.physics.compiled import Flags, Floats, Ints, Record, Records, kernel
from gems_des.physics.field import survival_between
from gems_des.physics.radio import BLOCKED, hearing, in_band, jamming, link


class Roster(NamedTuple):
    """Jammers or sensors, a row for each state that one may be in."""

    units: Records
    spans_mhz: Floats
    """The lowest and highest tuning of each row."""
    owners: Ints
    """Rows of one owner stand together, and only one of them holds at a time."""
    masks: Floats
    """The interference that a sensor is sure to suffer."""


@kernel
def _tune(threat: Record, span_mhz: Floats, target: Record) -> None:
    """As low as is in band with the target, since a jammer is strongest there."""
    lowest_mhz = target["frequency_mhz"] - max(target["width_mhz"], threat["width_mhz"]) / 2
    threat["frequency_mhz"] = min(max(lowest_mhz, span_mhz[0]), span_mhz[1])


@kernel
def can_tune_to(units: Records, roster: Roster) -> Flags:
    """By `[unit, row]`: whether the row can be in band with the unit."""
    threats, able = roster.units.copy(), np.zeros((len(units), len(roster.units)), np.bool_)
    for index in range(len(units)):
        for row in range(len(threats)):
            _tune(threats[row], roster.spans_mhz[row], units[index])
            able[index, row] = in_band(threats[row], units[index])
    return able


@kernel
def worst_interference(
    units: Records, jammers: Roster, constants: Record, elevation_m: Floats
) -> Floats:
    """The interference at each unit, with every jammer in the state that is worst for it."""
    threats, totals = jammers.units.copy(), np.zeros(len(units))
    for index in range(len(units)):
        unit, worst = units[index], 0.0
        for row in range(len(threats)):
            _tune(threats[row], jammers.spans_mhz[row], unit)
            if jamming(threats[row], unit, constants, 1.0) > worst:
                share = survival_between(threats[row], unit, constants, elevation_m)
                worst = max(worst, jamming(threats[row], unit, constants, share))
            if row + 1 == len(threats) or jammers.owners[row + 1] != jammers.owners[row]:
                totals[index] += worst
                worst = 0.0
    return totals


@kernel
def worst_hearing(
    units: Records, sensors: Roster, constants: Record, elevation_m: Floats
) -> Floats:
    """Tier, received and threshold by `[unit, row]`, each sensor tuned to the unit if it can."""
    threats, terms = sensors.units.copy(), np.empty((3, len(units), len(sensors.units)))
    for index in range(len(units)):
        for row in range(len(threats)):
            sensor, unit, share = threats[row], units[index], 0.0
            _tune(sensor, sensors.spans_mhz[row], unit)
            if in_band(sensor, unit):
                share = survival_between(sensor, unit, constants, elevation_m)
            tier, received, needed = hearing(sensor, unit, constants, share, sensors.masks[row])
            terms[0, index, row], terms[1, index, row] = tier, received
            terms[2, index, row] = needed
    return terms


@kernel
def fill_signals(
    sites: Records, constants: Record, elevation_m: Floats, signals: Floats, part: int, parts: int
) -> None:
    """Every `parts`th row of the signals between sites that differ only in place and mast."""
    for a in range(part, len(sites), parts):
        for b in range(a):
            if link(sites[a], sites[b], constants, 1.0, 0.0)[0] >= BLOCKED:
                share = survival_between(sites[a], sites[b], constants, elevation_m)
                signals[a, b] = signals[b, a] = link(sites[a], sites[b], constants, share, 0.0)[2]


@kernel
def widest_chains(
    signals: Floats,
    worth_mhz: Floats,
    loud_mhz: Floats,
    span_mhz: tuple[float, float],
    most_hops: int,
    most_heard: int,
) -> tuple[Floats, Ints]:
    """For each count of hops and of heard senders, the chain that works at the highest frequency.

    A hop from `a` to `b` works below its ceiling, `signals[a, b] * worth_mhz[b]`. At the least
    power that carries it, it is heard if that ceiling is at most `loud_mhz[a]`, whatever the
    frequency. Chains go from site 0 to site 1, and only ceilings within `span_mhz` are sought.

    Returns, by `[hops, heard, site]`, the ceiling of the best chain so far (0 if one with no more
    of either does as well), and its last step as `2 * sender + was heard`.
    """
    count, levels = len(signals), most_heard + 1
    ceilings = np.zeros((most_hops + 1, levels, count))
    steps = np.zeros((most_hops + 1, levels, count), np.int64)
    best = np.full((levels, count), span_mhz[0])
    ceilings[0, 0, 0] = np.inf
    best[:, 0] = np.inf
    for hops in range(1, most_hops + 1):
        found = best.copy()
        for heard in range(min(hops, levels)):
            to_beat = best[heard, 1] if best[heard, 1] <= span_mhz[1] else np.inf
            for a in range(count):
                so_far = ceilings[hops - 1, heard, a]
                if so_far <= to_beat:
                    continue
                for b in range(count):
                    hop = signals[a, b] * worth_mhz[b]
                    if hop > to_beat:
                        is_heard = int(hop <= loud_mhz[a])
                        level = heard + is_heard
                        if level < levels and min(so_far, hop) > found[level, b]:
                            found[level, b] = min(so_far, hop)
                            steps[hops, level, b] = 2 * a + is_heard
        for b in range(count):
            quieter = 0.0
            for level in range(levels):
                if found[level, b] > max(best[level, b], quieter):
                    ceilings[hops, level, b] = found[level, b]
                best[level, b] = quieter = max(found[level, b], quieter)
    return ceilings, steps
