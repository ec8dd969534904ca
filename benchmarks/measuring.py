"""What a benchmark reports, and how it takes a time."""

import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Result:
    """Our cost beside a reference's, in one unit in which less is better."""

    work: str
    ours: float
    unit: str
    reference: str = ""
    theirs: float | None = None
    """None if there is no reference, or it is not installed."""
    target: float | None = None
    """The least `theirs / ours` that we aim for: 2 is twice as fast, 1/3 is within three times."""


def best_s(
    *works: Callable[[], object], repeats: int = 5, clock: Callable[[], float] = time.perf_counter
) -> list[float]:
    """The least time that each work took. They take turns, so that a busy spell hits all alike."""
    best = [float("inf")] * len(works)
    for _ in range(repeats):
        for index, work in enumerate(works):
            started = clock()
            work()
            best[index] = min(best[index], clock() - started)
    return best


def alone(code: str) -> tuple[float, float]:
    """Run `code` in a new interpreter: the seconds that its `work()` took, and its peak MB."""
    report = """
import re, time, pathlib
started = time.perf_counter()
work()
taken = time.perf_counter() - started
status = pathlib.Path("/proc/self/status").read_text()
print(taken, int(re.search(r"VmHWM:\\s+(\\d+)", status)[1]) / 1024)
"""
    command = [sys.executable, "-c", code + report]
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    taken_s, peak_mb = output.splitlines()[-1].split()
    return float(taken_s), float(peak_mb)
