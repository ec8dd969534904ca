"""EMDAR's cycles, with cosmic radiation and recording on, beside the same rules in plain Python."""

import json
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

import gems_des
from benchmarks.emdar_plain import PlainEmdar
from benchmarks.measuring import Result, alone, best_s
from gems_des.replay.tables import TABLES

_SYSTEMS = ("engines", "generation", "communications")


def fleet(vessels: int, cycles: int, *, spread: float = 1400, seed: int = 1) -> dict[str, Any]:
    """Moving vessels that all observe each other in all five bands, among bodies and radiation."""
    draw = random.Random(seed).uniform

    def vessel() -> dict[str, Any]:
        return {
            "position": [draw(-spread, spread), draw(-spread, spread), draw(-spread, spread) / 2],
            "heading": draw(0, 360),
            "speed": draw(0, 200) / cycles,
            "emdar": True,
            "systems": {name: {"profile": name, "output": draw(20, 100)} for name in _SYSTEMS},
        }

    space = {
        "vessels": {f"v{number}": vessel() for number in range(vessels)},
        "bodies": {f"moon{n}": {"position": [700 * n, 300, 0], "radius": 60} for n in (-1, 0, 1)},
        "radiation": {
            "star": {"position": [1500, 0, 0], "band": "ir", "intensity": 4},
            "belt": {"position": [-800, -800, 0], "band": "radio", "intensity": 2},
        },
    }
    for ship in space["vessels"].values():
        ship["position"][2] += 60 if ship["position"][2] > 0 else -60  # Clear of the moons.
    return {"duration": cycles - 1, "seed": seed, "space": space}


def _plain_to_files(scenario: gems_des.Scenario, folder: str) -> None:
    plain = PlainEmdar(scenario)
    for table, rows in (("blips", plain.blips), ("unseen", plain.unseen)):
        frame = pl.DataFrame(rows, TABLES[table].schema, orient="row")
        frame.write_parquet(Path(folder, table), compression_level=1, statistics=False)


def _beside_plain(vessels: int, cycles: int, plain_cycles: int, target: float) -> Iterator[Result]:
    """Plain Python gets a shorter run, which favours it: its rows stay few."""
    ours, theirs = (gems_des.load(fleet(vessels, count)) for count in (cycles, plain_cycles))
    with TemporaryDirectory() as folder:
        taken_s = best_s(
            lambda: gems_des.run(ours).metrics,
            lambda: PlainEmdar(theirs),
            lambda: gems_des.run(ours, Path(folder, "fleet.gems"), force=True),
            lambda: _plain_to_files(theirs, folder),
            repeats=3,
            clock=time.process_time,
        )
    for index, where in ((0, "in memory"), (2, "to a file")):
        yield Result(
            f"EMDAR, {vessels} vessels, {where}",
            1e3 * taken_s[index] / cycles,
            "CPU ms a cycle",
            "plain Python",
            1e3 * taken_s[index + 1] / plain_cycles,
            target,
        )


def _alone(vessels: int, cycles: int) -> tuple[float, float]:
    """Microseconds a pair and cycle, and peak MB, for a run into a file."""
    taken_s, peak_mb = alone(f"""
import gems_des, tempfile
from benchmarks.emdar import fleet
gems_des.run(gems_des.load(fleet(2, 2)))
scenario = gems_des.load(fleet({vessels}, {cycles}))
def work():
    with tempfile.TemporaryDirectory() as folder:
        gems_des.run(scenario, folder + "/fleet.gems")
""")
    return 1e6 * taken_s / (cycles * vessels * (vessels - 1)), peak_mb


def _command_s(vessels: int, cycles: int) -> float:
    with TemporaryDirectory() as folder:
        Path(folder, "fleet.json").write_text(json.dumps(fleet(vessels, cycles)))
        command = [sys.executable, "-m", "gems_des", "run", "fleet.json", "-o", "fleet.gems"]
        return best_s(
            lambda: subprocess.run(command, cwd=folder, capture_output=True, check=True), repeats=1
        )[0]


def measure() -> Iterator[Result]:
    gems_des.run(gems_des.load(fleet(2, 2)))
    yield from _beside_plain(100, 100, 8, 10)
    yield from _beside_plain(2, 3000, 3000, 1)
    (usual_us, usual_mb), (long_us, long_mb) = _alone(100, 40), _alone(100, 400)
    longer, unit = "EMDAR, 100 vessels, ten times the cycles", "us a pair and cycle"
    yield Result(longer, long_us, unit, "40 cycles", usual_us, 0.8)
    yield Result(longer, long_mb, "peak MB", "40 cycles", usual_mb, 0.8)
    yield Result("EMDAR, 1,000 vessels", _alone(1000, 4)[0], unit, "100 vessels", usual_us, 0.8)
    yield Result("`gems run`, 2 vessels, 600 cycles", _command_s(2, 600), "s")
    yield Result("`gems run`, 100 vessels, 100 cycles", _command_s(100, 100), "s")
