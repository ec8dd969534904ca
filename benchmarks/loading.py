"""Reading and checking large scenarios, beside PyYAML's C loader on the same text."""

import random
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

import gems_des
from benchmarks.measuring import Result, best_s

_best_s = partial(best_s, repeats=3, clock=time.process_time)


def scenario_text(units: int, entries: int = 0) -> str:
    """Radios strewn over the map, a flow for every tenth, and a timeline that retunes them."""
    draw = random.Random(1).uniform
    lines = ["duration: 1 h", "units:"]
    lines += [
        f"  r{n}: {{type: transceiver, position: [{draw(0, 15):.3f}, {draw(0, 15):.3f}], "
        f"power: {draw(1, 9):.1f}, frequency: {300 + n % 40} MHz, mast: 10, group: g{n % 50}}}"
        for n in range(units)
    ]
    lines += ["traffic:"]
    lines += [f"  f{n}: {{from: r{n}, to: r{n + 1}, every: 30 s}}" for n in range(0, units, 10)]
    lines += ["timeline:"]
    lines += [
        f"  - {{at: {draw(0, 3600):.1f}, set: {{r{n % units}.frequency: {draw(30, 3000):.0f}}}}}"
        for n in range(entries)
    ]
    return "\n".join(lines)


def measure() -> Iterator[Result]:
    with TemporaryDirectory() as folder:

        def saved(units: int, entries: int = 0) -> Path:
            path = Path(folder, f"{units}-{entries}.yaml")
            path.write_text(scenario_text(units, entries), encoding="utf-8")
            return path

        gems_des.check(saved(20))
        for units, target in ((50, None), (5000, 1 / 3)):
            path = saved(units)
            ours_s, loaded_s, composed_s = _best_s(
                partial(gems_des.load, path),
                partial(yaml.load, path.read_bytes(), yaml.CSafeLoader),
                partial(yaml.compose, path.read_bytes(), yaml.CSafeLoader),
            )
            result = partial(Result, f"Load {units:,} units", 1000 * ours_s, "CPU ms")
            yield result("PyYAML's C loader", 1000 * loaded_s, target)
            yield result("its C node graph alone", 1000 * composed_s, target)

        short_s, long_s = _best_s(*(partial(gems_des.load, saved(200, n)) for n in (1000, 10_000)))
        work = "Load a timeline of 10,000 entries"
        yield Result(work, 1000 * long_s, "CPU ms", "one of 1,000", 1000 * short_s, 1 / 11)

        large = gems_des.load(saved(5000))
        works = {"Write 5,000 units as YAML": large.to_yaml}
        for work, call in (works | {"Check 5,000 units": partial(gems_des.check, large)}).items():
            yield Result(work, 1000 * _best_s(call, repeats=1)[0], "CPU ms")
