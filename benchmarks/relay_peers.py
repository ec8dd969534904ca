"""The ring in other simulators, with routes given and no physics. Each logs a row a hop.

Each returns its CPU seconds per transmission, or None if it is not installed.
"""

import random
import shutil
import subprocess
import time
from collections.abc import Callable, Generator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import simpy

from benchmarks.ring import HOP_S, HOPS, Ring

type Steps = Generator[Any, Any]

_BUILD = TemporaryDirectory()


def _cpu_s(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def empty_timeouts(ring: Ring) -> float:
    """SimPy's own limit."""
    env = simpy.Environment()

    def tick(offset_s: float) -> Steps:
        yield env.timeout(offset_s)
        for _ in range(ring.hops // ring.radios):
            yield env.timeout(1.0)

    for index in range(ring.radios):
        env.process(tick(index / ring.radios))
    return _cpu_s(env.run) / ring.hops


def plain_simpy(ring: Ring) -> float:
    """A process and a Store for each radio."""
    env, gap = simpy.Environment(), random.Random(1).expovariate
    stores = [simpy.Store(env) for _ in range(ring.radios)]
    rows: list[tuple[int, int, int, float, float]] = []

    def source(index: int) -> Steps:
        store, rate, number = stores[index], 1 / ring.every_s, index
        while True:
            yield env.timeout(gap(rate))
            number += ring.radios
            store.put((number, HOPS))

    def radio(index: int) -> Steps:
        following = (index + ring.stride) % ring.radios
        store, onward = stores[index], stores[following]
        while True:
            number, left = yield store.get()
            start_s = env.now
            yield env.timeout(HOP_S)
            rows.append((number, index, following, start_s, start_s + HOP_S))
            if left > 1:
                onward.put((number, left - 1))

    for index in range(ring.radios):
        env.process(source(index))
        env.process(radio(index))
    return _cpu_s(lambda: env.run(ring.duration_s)) / len(rows)


def salabim(ring: Ring) -> float | None:
    """Generators, plain deques and passivation, with monitors off: the fastest form we found."""
    if not find_spec("salabim"):
        return None
    from collections import deque

    import salabim as sim

    env, gap = sim.Environment(yieldless=False), random.Random(1).expovariate
    queues: list[deque[tuple[int, int]]] = [deque() for _ in range(ring.radios)]
    asleep = [False] * ring.radios
    rows: list[tuple[int, int, int, float, float]] = []

    def give(index: int, message: tuple[int, int]) -> None:
        queues[index].append(message)
        if asleep[index]:
            asleep[index] = False
            radios[index].activate()

    class Source(sim.Component):
        def process(self, index: int) -> Steps:
            rate, number = 1 / ring.every_s, index
            while True:
                yield self.hold(gap(rate))
                number += ring.radios
                give(index, (number, HOPS))

    class Radio(sim.Component):
        def process(self, index: int) -> Steps:
            following, queue = (index + ring.stride) % ring.radios, queues[index]
            while True:
                if not queue:
                    asleep[index] = True
                    yield self.passivate()
                (number, left), start_s = queue.popleft(), env.now()
                yield self.hold(HOP_S)
                rows.append((number, index, following, start_s, start_s + HOP_S))
                if left > 1:
                    give(following, (number, left - 1))

    radios = [Radio(index=index) for index in range(ring.radios)]
    for component in (*radios, *(Source(index=index) for index in range(ring.radios))):
        component.status.monitor(False)
        component.mode.monitor(False)
    return _cpu_s(lambda: env.run(till=ring.duration_s)) / len(rows)


def ns3(ring: Ring) -> float | None:
    """A SimpleChannel for each transmitter, its neighbours given, and no IP stack."""
    if not (program := _ns3_program()):
        return None
    settings = ring.radios, ring.in_range, ring.stride, HOPS, int(ring.floods)
    arguments = map(str, (*settings, HOP_S, ring.every_s, ring.duration_s))
    output = subprocess.run([program, *arguments], capture_output=True, check=True).stdout
    cpu_s, transmissions = map(float, output.split())
    return cpu_s / transmissions


@cache
def _ns3_program() -> Path | None:
    if not (compiler := shutil.which("g++")):
        return None
    program, source = Path(_BUILD.name, "ring"), Path(__file__).with_name("ring_ns3.cc")
    command = [compiler, "-O2", "-std=c++17", source, "-o", program, "-lns3-network", "-lns3-core"]
    return None if subprocess.run(command, capture_output=True).returncode else program
