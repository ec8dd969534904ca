"""`python -m benchmarks [NAME...]` runs the named benchmarks, or all of them."""

import os
import platform
import subprocess
import sys
from importlib import import_module
from pathlib import Path

from benchmarks.measuring import Result

_FOLDER = Path(__file__).parent


def _row(result: Result) -> str:
    ours = f"{result.ours:,.4g} {result.unit}"
    if not result.reference:
        return f"| {result.work} | {ours} | | | |"
    if result.theirs is None:
        return f"| {result.work} | {ours} | {result.reference}: not run | | |"
    ratio = result.theirs / result.ours
    verdict = ""
    if result.target is not None:
        verdict = f"{result.target:.3g}, {'met' if ratio >= result.target else '**missed**'}"
    theirs = f"{result.reference}: {result.theirs:,.4g}"
    return f"| {result.work} | {ours} | {theirs} | {ratio:.3g} | {verdict} |"


def main(names: list[str]) -> None:
    known = [p.stem for p in sorted(_FOLDER.glob("[a-z]*.py")) if "def measure(" in p.read_text()]
    if unknown := set(names) - set(known):
        sys.exit(f"no benchmark {', '.join(unknown)}; choose from {', '.join(known)}")
    if len(names) == 1:
        print(f"\n### {names[0]}\n\n| Work | Ours | Beside | Theirs / ours | Aim |")
        print("|---|---|---|---|---|")
        for result in import_module(f"benchmarks.{names[0]}").measure():
            print(_row(result), flush=True)
        return
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    sys.stdout.flush()
    # Each in a process of its own, so that none inherits another's heap or threads.
    runs = [subprocess.run([sys.executable, "-m", "benchmarks", n]) for n in names or known]
    sys.exit(max(run.returncode for run in runs))


if __name__ == "__main__":
    main(sys.argv[1:])
