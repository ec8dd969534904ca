"""What it costs when units change or move, and how many SimPy events a flood takes."""

import random
import time
from collections.abc import Iterator
from functools import partial

import gems_des
from benchmarks.crowd import crowd, moving, place
from benchmarks.measuring import Result, best_s
from benchmarks.ring import Ring
from gems_des.radio.field import Field

_CHANGES = 200


def _one_change() -> Iterator[Result]:
    scenario, chance = gems_des.load(crowd(1000)), random.Random(1)
    sim = gems_des.Simulation(scenario)

    def change(field: str) -> None:
        for _ in range(_CHANGES):
            value = place(chance) if field == "position" else chance.uniform(3, 7)
            sim.set({f"u{chance.randrange(1000)}.{field}": value})

    fields = "position", "power"
    works = partial(Field.of, scenario), *(partial(change, field) for field in fields)
    afresh_s, *changes_s = best_s(*works, clock=time.process_time)
    for field, taken_s in zip(fields, changes_s, strict=True):
        work = f"A new {field} for one of 1,000 units, by `sim.set`"
        yield Result(
            work, 1e3 * taken_s / _CHANGES, "CPU ms", "all links afresh", 1e3 * afresh_s, 50
        )


def _all_moving() -> Iterator[Result]:
    for units, steps in ((20, 600), (200, 300)):
        scenario = gems_des.load(moving(crowd(units, duration_s=steps)))
        works = partial(gems_des.run, scenario), partial(Field.of, scenario)
        run_s, afresh_s = best_s(*works, repeats=3, clock=time.process_time)
        work = f"One step of {units} units all moving, with traffic and recording"
        yield Result(work, 1e3 * run_s / steps, "CPU ms", "all links afresh", 1e3 * afresh_s)


def _events_a_transmission(in_range: int) -> float:
    sim = gems_des.Simulation(gems_des.load(Ring(30_000, in_range=in_range, floods=True).data()))
    events, step = 0, sim.env.step

    def counted_step() -> None:
        nonlocal events
        events += 1
        step()

    sim.env.step = counted_step
    transmissions = sim.run().row_count("hops")
    return events / transmissions


def measure() -> Iterator[Result]:
    yield from _one_change()
    yield from _all_moving()
    few, many = _events_a_transmission(4), _events_a_transmission(32)
    yield Result("A flood heard by 32", many, "SimPy events a transmission", "heard by 4", few, 1)
