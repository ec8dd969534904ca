"""Input that asks too much, or leads off the machine."""

import os
import socket

import pytest

import gems_des
from gems_des.scenario import limits


def test_a_file_too_large(write, problems):
    assert "limit of 8 MB" in problems(write(b"#" * (limits.LARGEST_FILE_BYTES + 1)))[0].message


def test_nesting_too_deep(write, problems):
    assert "limit of 32 levels" in problems(write("[" * 100_000))[0].message
    circle = {}
    circle["units"] = circle
    assert "limit of 32 levels" in problems(circle)[0].message


def test_aliases_that_multiply(write, problems):
    levels = [f"x-{n + 1}: &a{n + 1} [{f'*a{n}, ' * 10}]" for n in range(12)]
    assert "aliases expand past" in problems(write("\n".join(["x-0: &a0 x", *levels])))[0].message


@pytest.mark.parametrize("location", limits.MOST_ENTRIES)
def test_too_many_entries_stop_the_reading(location, write, problems):
    most, is_list = limits.MOST_ENTRIES[location], location[0] in ("timeline", "triggers")
    heads = [f"{' ' * depth}{key}:" for depth, key in enumerate(location)]
    entries = ["  - x" if is_list else f"  n{n}: x" for n in range(most + 1)]
    (problem,) = problems(write("\n".join([*heads, *entries, "  ] never reached"]).encode()))
    assert (problem.location, problem.line) == (location, len(heads) + most + 1)
    assert f"limit of {most:,}" in problem.message


def test_too_many_units_from_python(problems):
    assert "limit of 10,000" in problems({"units": dict.fromkeys(range(10_001))})[0].message


def test_too_many_changes_through_a_group(problems):
    units = {n: {"type": "jammer", "position": [1, 1], "group": "all"} for n in range(1000)}
    timeline = [{"at": 1, "set": {"all.power": 1}}] * 501
    (problem,) = problems({"duration": 1, "units": units, "timeline": timeline})
    assert "501,000 changes" in problem.message


def test_too_long_a_chain_of_bases(write, problems):
    paths = [write(f"extends: {n + 1}.yaml", f"{n}.yaml") for n in range(20)]
    assert "past 16 files" in problems(paths[0])[0].message


def test_too_many_cells(pair, problems):
    (problem,) = problems(pair("terrain: {generate: {}, size: 5000, cell: 1}"))
    assert "past the limit of 25,000,000" in problem.message


def test_the_list_of_problems_is_cut_short(problems):
    found = problems({"duration": 1, "units": dict.fromkeys(range(5000), 1)})
    assert len(found) == limits.MOST_PROBLEMS + 1


JAMMER = {"type": "jammer", "position": [1, 1]}
CALLS = {"from": "a", "to": "b", "every": 10}
INTERVALS = {
    "flow": lambda s: {"traffic.f": CALLS | {"every": s}},
    "duty": lambda s: {"units.j": JAMMER | {"duty": {"on": s, "off": s}}},
    "sweep": lambda s: {"units.j": JAMMER | {"sweep": {"range": [30, 40], "dwell": s}}},
    "steps": lambda s: {"a.waypoints": [[5, 5]], "physics.move_step": s},
    "cycle": lambda s: {"space": {"cycle": s}},
    "scan": lambda s: {
        "units.j": JAMMER | {"type": "sensor", "scan": [30, 31]},
        "physics": {"shortest_scan": s, "scan_per_mhz": s},
    },
    "timeline": lambda s: {"traffic.f": CALLS, "timeline": [{"at": 1, "set": {"f.every": s}}]},
    "trigger": lambda s: {
        "traffic.f": CALLS,
        "triggers": [{"when": {"flow": "f"}, "set": {"f.every": s}}],
    },
}


@pytest.mark.parametrize("kind", INTERVALS)
def test_intervals(kind, pair):
    scenario = gems_des.load(pair()).with_values({"duration": "1 h"})
    scenario.with_values(INTERVALS[kind](1))
    refusals = {"past the limit of 100,000,000": [1e-6], "above zero": [0, "-1 s"]}
    refusals["not a finite number"] = [float("nan"), float("inf"), ".inf", "-.NaN", "1e999"]
    for words, values in refusals.items():
        for value in values:
            with pytest.raises(gems_des.GemsError, match=words):
                scenario.with_values(INTERVALS[kind](value))


def test_a_short_burst_in_a_long_run_is_within_the_limit(pair):
    burst = [{"at": 1, "set": {"f.every": "1 ms"}}, {"at": 2, "set": {"f.every": 10}}]
    values = {"duration": "10 d", "traffic.f": CALLS, "timeline": burst}
    assert len(gems_des.load(pair()).with_values(values).timeline) == 2


@pytest.fixture
def port():
    """A server of our own, at which nobody must knock."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield server.getsockname()[1]
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(
    "key", ["terrain: {file: '%s'}", "space: {profiles: {ir: '%s'}}", "extends: '%s'"]
)
@pytest.mark.parametrize(
    "name",
    [
        "http://127.0.0.1:{}/remote.tif",
        "/vsicurl/http://127.0.0.1:{}/remote.tif",
        r"\\127.0.0.1@{}\share\remote.tif",
        "//127.0.0.1@{}/share/remote.tif",
        r"\\?\UNC\127.0.0.1@{}\share\remote.tif",
    ],
)
def test_a_remote_file_is_refused_untouched(key, name, port, pair, write, problems, monkeypatch):
    def guarded(function):
        def call(path, *arguments, **options):
            assert "127.0.0.1" not in str(path)
            return function(path, *arguments, **options)

        return call

    for module, function in ((os, "stat"), (os, "lstat"), (os, "scandir"), (os.path, "isfile")):
        monkeypatch.setattr(module, function, guarded(getattr(module, function)))
    base = pair(key % name.format(port), "base.yaml")
    for path in (base, write("extends: base.yaml")):
        (problem,) = problems(path)
        assert ("only local files" in problem.message, problem.line) == (True, 5)
