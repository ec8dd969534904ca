"""Whole commands from a shell, beside the least that any program on our libraries must pay."""

import os
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from benchmarks.measuring import Result, best_s
from benchmarks.ring import Ring

_FLOOR = """
import cyclopts, numba, numpy, polars, pydantic, rich.console, simpy, yaml

@numba.njit(cache=True)
def kernel(values):
    return values.sum()

kernel(numpy.ones(3))
"""
_COMMANDS = (
    "run ridge-relay -o run.gems --force",
    "run emdar-approach -o space.gems --force",
    "check ridge-relay",
    "links ridge-relay",
    "heatmap ridge-relay hq -o heat.csv --force",
    "table run.gems hops --format csv",
    "verify run.gems",
    "explain ridge-relay hq patrol",
    "fork run.gems --at 200 --set buzz.active=false -o fork.gems --force",
    "compare run.gems fork.gems",
    "export run.gems -o run.html --force",
    "--help",
)
_LARGE = ("run ring.yaml -o ring.gems --force", "table ring.gems hops -o hops.parquet --force")


def measure() -> Iterator[Result]:
    with TemporaryDirectory() as folder:

        def call(*arguments: str, **environment: str) -> None:
            command = [sys.executable, *arguments]
            ran = subprocess.run(
                command, cwd=folder, env=os.environ | environment, capture_output=True
            )
            assert ran.returncode in (0, 1), ran.stderr  # A fork may miss an expectation.

        Path(folder, "floor.py").write_text(_FLOOR)
        Path(folder, "ring.yaml").write_text(yaml.safe_dump(Ring(1_000_000).data()))
        for command in _COMMANDS:
            gems = partial(call, "-m", "gems_des", *command.split())
            ours_s, floor_s = best_s(gems, partial(call, "floor.py"), repeats=4)
            target = 1 / 1.5 if command == _COMMANDS[0] else None
            name = command.partition(" -o")[0]
            yield Result(f"`gems {name}`", ours_s, "s", "imports and one kernel", floor_s, target)
        for command in _LARGE:
            [taken_s] = best_s(partial(call, "-m", "gems_des", *command.split()), repeats=2)
            yield Result(f"`gems {command.split()[0]}`, a million hops", taken_s, "s")
        cold = partial(call, "-m", "gems_des", *_COMMANDS[0].split(), NUMBA_CACHE_DIR="cache")
        yield Result("The first `gems run`, which compiles", best_s(cold, repeats=1)[0], "s")
