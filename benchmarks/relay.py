"""Relay traffic, with physics, the replay file and its metrics, beside other simulators."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import gems_des
from benchmarks import relay_peers as peers
from benchmarks.measuring import Result
from benchmarks.ring import Ring

_UNIT = "CPU us a hop"


def ours(data: dict[str, Any]) -> float:
    scenario = gems_des.load(data)
    with TemporaryDirectory() as folder:
        started = time.process_time()
        replay = gems_des.run(scenario, Path(folder, "ring.gems"))
        return (time.process_time() - started) / replay.row_count("hops")


def _best_us(works: dict[str, Callable[[], float | None]]) -> dict[str, Any]:
    """The best of three turns each."""
    turns = [{name: work() for name, work in works.items()} for _ in range(3)]
    return {name: turns[0][name] and 1e6 * min(t[name] or 0 for t in turns) for name in works}


def measure() -> Iterator[Result]:
    ours(Ring(1000).contested_data())
    ring = Ring(600_000)
    cost = _best_us(
        {
            "ours": partial(ours, ring.data()),
            "plain SimPy": partial(peers.plain_simpy, ring),
            "salabim": partial(peers.salabim, ring),
            "ns-3": partial(peers.ns3, ring),
            "empty": partial(peers.empty_timeouts, ring),
            "contested": partial(ours, ring.contested_data()),
        }
    )
    routed = partial(Result, "200 radios, 28 in range, routed", cost["ours"], _UNIT)
    yield from (routed(peer, cost[peer], 2) for peer in ("plain SimPy", "salabim", "ns-3"))
    yield routed("an empty SimPy timeout", cost["empty"], 0.5)
    work = "With 20 sensors, a pulsing jammer and `fastest`"
    yield Result(work, cost["contested"], _UNIT, "without", cost["ours"], 0.5)

    half = replace(ring, hops=300_000)
    others = {
        "28 in range, flooded": (replace(half, floods=True), "ns-3", peers.ns3, 2),
        "4 in range, routed": (replace(half, in_range=4), "ns-3", peers.ns3, None),
        "4 in range, flooded": (replace(half, in_range=4, floods=True), "ns-3", peers.ns3, None),
        "20 radios, 20,000 hops": (Ring(20_000, 20, 2), "plain SimPy", peers.plain_simpy, None),
        "2,000 radios": (replace(ring, radios=2000), "plain SimPy", peers.plain_simpy, None),
    }
    for work, (other, peer, run_peer, target) in others.items():
        cost = _best_us({"ours": partial(ours, other.data()), peer: partial(run_peer, other)})
        yield Result(work, cost["ours"], _UNIT, peer, cost[peer], target)
