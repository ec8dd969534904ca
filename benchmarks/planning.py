"""A full plan, in heatmaps of the same map.

A full plan covers every frequency and up to 12 relays, with the table by frequency and the
fastest plan's losses. A heatmap's time is the mean of those from the two ends. All are CPU time.
"""

import time
from collections.abc import Iterator
from contextlib import redirect_stdout
from io import BytesIO, TextIOWrapper
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from matplotlib.cbook import get_sample_data

import gems_des
from benchmarks.measuring import Result, best_s
from gems_des.cli import main
from gems_des.scenario.builder import build
from gems_des.scenario.model import Scenario
from gems_des.terrain.grid import Terrain

_AIM_HEATMAPS = 3000


def units(scale: float = 1.0, **jammer: Any) -> dict[str, Any]:
    """Two ends 12 km apart, a jammer, a tuned sensor and one that scans everything."""
    red = {"side": "red", "frequency": 1200}
    placed = {
        "a": ((1.9, 12.4), {"type": "transceiver", "power": 8}),
        "b": ((12.0, 5.9), {"type": "transceiver"}),
        "buzz": ((9.0, 10.0), red | {"type": "jammer", "bandwidth": "wide"} | jammer),
        "ear": ((6.0, 6.0), red | {"type": "sensor"}),
        "scanner": ((7.0, 10.0), red | {"type": "sensor", "scan": [30, 3000], "sensitivity": 9}),
    }
    return {
        name: settings | {"position": [scale * km for km in position]}
        for name, (position, settings) in placed.items()
    }


def full_plan(scenario: Scenario) -> object:
    plans = gems_des.plan(scenario, "a", "b")
    return plans.by_frequency, plans[0].losses


def _timed(name: str, scenario: Scenario, work: Any, repeats: int) -> Result:
    (heatmaps_s,) = best_s(
        lambda: [gems_des.heatmap(scenario, end) for end in "ab"], clock=time.process_time
    )
    (ours_s,) = best_s(work, repeats=repeats, clock=time.process_time)
    aim_s = _AIM_HEATMAPS * heatmaps_s / 2
    return Result(name, ours_s, "CPU s", f"{_AIM_HEATMAPS:,} heatmaps", aim_s, 1)


def measure() -> Iterator[Result]:
    data = {"duration": 60, "terrain": {"generate": {"seed": 7}}}
    standard = gems_des.load(data | {"units": units()})
    yield _timed("Standard map, from Python", standard, lambda: full_plan(standard), 3)
    with TemporaryDirectory() as folder, redirect_stdout(TextIOWrapper(BytesIO(), "utf-8")):
        file = Path(folder, "standard.yaml")
        file.write_text(standard.to_yaml())
        command = ["plan", str(file), "a", "b", "-o", str(Path(folder, "plan.yaml")), "--force"]
        result = _timed("The same by `gems plan -o`", standard, lambda: main(command), 2)
    yield result
    swept = gems_des.load(data | {"units": units(sweep={"range": [30, 3000]})})
    yield _timed("The same with a jammer sweeping all bands", swept, lambda: full_plan(swept), 1)
    real_m = get_sample_data("jacksboro_fault_dem.npz")["elevation"]
    grid = Terrain(np.pad(real_m, (0, 1201), "symmetric")[:1201, :1201], 80)
    large = build({"duration": 60, "units": units(scale=4)}, None, grid)
    yield _timed("48 km of real ground, 1201 x 1201", large, lambda: full_plan(large), 1)
    relay = gems_des.load("ridge-relay")
    (explain_s,) = best_s(
        lambda: gems_des.explain(relay, "hq", "ridge", 240).fixes, clock=time.process_time
    )
    yield Result("A jammed link explained, with its fixes", explain_s, "CPU s")
