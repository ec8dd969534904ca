"""A sweep of many short runs on one core and on two, start-up and the study's folder included."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from tempfile import TemporaryDirectory

import gems_des
from benchmarks.measuring import Result, best_s

_SCENARIO = "ridge-relay"
_VARY = {"buzz.power": "1..10..3"}
_VARIANTS = 4
_ONE_CORE_S = 60


def _command_s(reps: int, cores: list[int]) -> float:
    """The whole command is held to those cores, so that one worker has no second to lean on."""
    vary = [f"--vary={path}={values}" for path, values in _VARY.items()]
    pinned = ["taskset", "--cpu-list", ",".join(map(str, cores)), sys.executable, "-m", "gems_des"]
    with TemporaryDirectory() as folder:
        command = [*pinned, "sweep", _SCENARIO, *vary, f"--reps={reps}", "-o", folder]
        started = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        return time.perf_counter() - started


def measure() -> Iterator[Result]:
    scenario, reps = gems_des.load(_SCENARIO), 25
    variants = [scenario.with_values({"buzz.power": power}) for power in range(1, 11, 3)]

    def bare() -> None:
        for variant in variants:
            for seed in range(scenario.seed, scenario.seed + reps):
                assert gems_des.run(variant.bound(variant.context, seed=seed)).metrics

    swept = partial(gems_des.sweep, scenario, _VARY, reps, workers=0)
    costs_s = best_s(swept, bare, repeats=2, clock=time.process_time)
    ours_ms, bare_ms = (1000 * cost_s / (reps * _VARIANTS) for cost_s in costs_s)
    work = "A short run in `gems_des.sweep`"
    yield Result(work, ours_ms, "CPU ms", "a bare loop over `run`", bare_ms, 0.9)

    cores = sorted(os.sched_getaffinity(0))[:2]
    yield Result(f"`gems sweep` of {_VARIANTS} runs", _command_s(1, cores), "s")
    reps = round(1000 * _ONE_CORE_S / bare_ms / _VARIANTS)
    one_s = _command_s(reps, cores[:1])
    work = f"`gems sweep` of {reps * _VARIANTS:,} short runs on {len(cores)} cores"
    yield Result(work, _command_s(reps, cores), "s", "on one", one_s, 1.7)
