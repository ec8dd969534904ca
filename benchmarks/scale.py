"""Time and peak memory at ten times the usual size, and at the largest that users bring."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measuring import Result, alone

_SET_UP = """
import gems_des
from benchmarks.crowd import crowd, timeline
from benchmarks.ring import Ring
gems_des.run(gems_des.load(crowd(20))).metrics
"""
_MOST_MB = 2000


def _run(data: str, path: Path) -> tuple[float, float]:
    """Load and run a scenario into a file, in a new process whose kernels are warm."""
    work = f"gems_des.run(gems_des.load(data), {str(path)!r}, force=True)"
    return alone(f"{_SET_UP}data = {data}\ndef work(): {work}")


def measure() -> Iterator[Result]:
    with TemporaryDirectory() as folder:
        path = Path(folder, "run.gems")
        tenfold = {
            "200 to 2,000 units (100 times the pairs)": ("crowd(200 * {})", 100, None),
            "15 to 150 km square (100 times the cells)": ("crowd(200, size_km=15 * {})", 100, None),
            "1,000 to 10,000 timeline entries": (
                "crowd(200, timeline=timeline(1000 * {}, 200, 60))",
                11,
                None,
            ),
            "1 to 10 million hops": ("Ring(1_000_000 * {}).data()", 11, 1.3),
        }
        for work, (data, times, memory_times) in tenfold.items():
            (usual_s, usual_mb), (big_s, big_mb) = (_run(data.format(n), path) for n in (1, 10))
            yield Result(work, big_s, "s", "the smaller", usual_s, 1 / times)
            yield Result(work, big_mb, "MB", "the smaller", usual_mb, memory_times and 1 / 1.3)
        yield from _reading(path)
        largest = {
            "5,000 units": "crowd(5000)",
            "A 4096 x 4096 map": "crowd(200, size_km=409.6)",
        }
        for work, data in largest.items():
            taken_s, peak_mb = _run(data, path)
            yield Result(work, taken_s, "s")
            yield Result(work, peak_mb, "MB", "the limit", _MOST_MB, 1)


def _reading(path: Path) -> Iterator[Result]:
    opened = f"gems_des.open_replay({str(path)!r})"
    parts = {"its metrics": "metrics", "a minute of its hops": "table('hops', 6000, 6060)"}
    for part, read in (parts | {"its link changes": "link_changes"}).items():
        taken_s, _ = alone(f"{_SET_UP}def work(): {opened}.{read}")
        yield Result(f"Open the replay of 10 million hops and read {part}", 1e3 * taken_s, "ms")
