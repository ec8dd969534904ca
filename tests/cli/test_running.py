"""The commands that run a scenario and read it back, as a user calls them."""

import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import yaml

import gems_des
from tests.builders import flow, line, radio, sensor

GEMS = [sys.executable, "-m", "gems_des"]


def written(units=None, traffic=None, **sections):
    data = {"duration": 20, "units": units or line("abc")} | sections
    data["traffic"] = traffic or {"chat": flow("a", "c", every=5, count=3)}
    Path("net.yaml").write_text(yaml.safe_dump(data), encoding="utf-8")
    return "net.yaml"


def test_the_summary_tells_how_long_why_and_what_next(gems, cases):
    ran = gems("run", cases / "jammed-mid-hop.yaml")
    [replay] = Path("replays").iterdir()
    lines = [line.split() for line in ran.out.splitlines()]
    assert ran.status == 0
    assert ["first", "10", "10", "4", "0", "a", ">", "b", "(100%)"] in lines
    assert ["third", "expired", "jammed", "a", "1"] in lines
    assert ["a", ">", "b", "j1", "2", "23"] in lines
    assert "inverse" in ran.out
    assert ran.out.endswith(f"gems view {replay}\n")


def test_each_run_gets_a_new_file_and_none_is_overwritten_unasked(gems):
    statuses = [gems("run", written()).status for _ in range(2)]
    assert (statuses, len(list(Path("replays").iterdir()))) == ([0, 0], 2)
    assert gems("run", "net.yaml", "-o", "a.gems", "--seed", 1).status == 0
    refused = gems("run", "net.yaml", "-o", "a.gems", "--seed", 2)
    assert (refused.status, "--force" in refused.err) == (2, True)
    assert gems_des.open_replay("a.gems").header.seed == 1
    assert gems("run", "net.yaml", "-o", "a.gems", "--seed", 2, "--force").status == 0
    assert gems_des.open_replay("a.gems").header.seed == 2


def test_a_failed_expectation_exits_1_and_keeps_the_replay(gems):
    name = written(expect={"chat.latency_p95_s": {"max": "3 s"}})
    assert gems("run", name).status == 0
    ran = gems("run", name, "--set", "physics.delay=linear", "-o", "slow.gems")
    assert ran.status == 1
    assert "FAILED" in ran.out
    assert gems("verify", "slow.gems").status == 0


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["run", "nowhere.yaml"], "neither a file nor a bundled scenario"),
        (["run", "net.yaml", "--set", "a.powr=3"], "did you mean 'power'"),
        (["run", "net.yaml", "--set", "a.power"], "PATH=VALUE"),
        (["run", "net.yaml", "--seed", "nan"], "seed"),
        (["run", "net.yaml", "--colour"], "--colour"),
        (["links", "net.yaml", "--at", "1 h"], "outside the run"),
        (["heatmap", "net.yaml", "z", "-o", "z.csv"], "'z'"),
        (["heatmap", "net.yaml", "a", "-o", "a.doc"], "must end in"),
        (["table", "net.yaml", "hops"], "a replay is needed"),
        (["verify", "gone.gems"], "cannot read gone.gems"),
    ],
)
def test_bad_input_exits_2_names_the_cause_and_writes_nothing(gems, arguments, words):
    written()
    ran = gems(*arguments)
    assert (ran.status, ran.out) == (2, "")
    assert words in ran.err
    assert [path.name for path in Path().iterdir()] == ["net.yaml"]


def test_csv_and_json_stand_alone_at_full_precision(gems):
    received = 5 * 1.21 * (1000 / 300) / 25
    first = json.loads(gems("links", written(), "--format", "json").out)[0]
    assert first["received"] == pytest.approx(received, rel=1e-15)
    table = pl.read_csv(gems("links", "net.yaml", "--format", "csv").out.encode())
    assert table["received"][0] == first["received"]
    metrics = json.loads(gems("run", "net.yaml", "--format", "json").out)
    assert {"metric": "chat.latency_mean_s", "value": 2} in metrics


def test_links_at_a_time(gems, cases):
    def state(at):
        ran = gems("links", cases / "jammed-mid-hop.yaml", "--at", at, "--format", "json")
        return json.loads(ran.out)[0]["state"]

    assert [state(at) for at in ("1", "2", "0:14")] == ["ok", "jammed", "ok"]


def test_a_table_goes_to_csv_or_parquet(gems):
    gems("run", written(), "-o", "a.gems")
    for name, read in (("hops.csv", pl.read_csv), ("hops.parquet", pl.read_parquet)):
        assert gems("table", "a.gems", "hops", "-o", name).status == 0
        assert read(name)["start_s"].to_list() == [0, 1, 5, 6, 10, 11]


def test_the_heatmap_as_csv_has_the_north_row_first(gems):
    hills = {"rows": [[0, 105, 0], [0, 0, 0]]}
    written({"a": radio(0, 0.1), "c": radio(0, 0)}, terrain=hills)
    assert gems("heatmap", "net.yaml", "a", "-o", "heat.csv").status == 0
    np.testing.assert_allclose(np.loadtxt("heat.csv", delimiter=","), [[1, 1, 0.8], [1, 1, 0.8]])


def test_users_text_stays_text(gems):
    units = line(["[red]a", "+b"]) | {"@ear": sensor(2, frequency=300)}
    timeline = [{"at": 1, "note": "=cmd()\x1b[2J"}]
    written(units, {"[/x]": flow("[red]a", "+b")}, name="../[b]\x1b]0;x\x07", timeline=timeline)
    ran = gems("run", "net.yaml")
    [replay] = Path("replays").iterdir()
    assert "[red]a > +b" in ran.out
    assert "\x1b" not in ran.out + gems("table", replay, "notes").out
    assert ",'=cmd()" in gems("table", replay, "notes", "--format", "csv").out
    assert "'@ear,[red]a" in gems("table", replay, "detections", "--format", "csv").out


def test_tables_fit_80_columns(gems, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    out = gems("run", "ridge-relay", "-o", "a.gems").out + gems("table", "a.gems", "messages").out
    assert max(map(len, out.splitlines())) <= 80


def test_help_imports_neither_numba_nor_panel():
    code = "import sys, gems_des.cli; gems_des.cli.main(['--help']); "
    code += "assert not {'numba', 'panel'} & set(sys.modules)"
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (ran.returncode, "verify" in ran.stdout) == (0, True)


def started_long_run(command):
    """A run of hours, once it has written its first chunk."""
    written(traffic={"chat": flow("a", "c", every=0.1, ttl=2)}, duration=1e6)
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    while not any(path.stat().st_size for path in Path().glob(".*.partial")):
        assert process.poll() is None, process.communicate()
        time.sleep(0.05)
    return process


COMMAND = [*GEMS, "run", "net.yaml", "-o", "long.gems"]
SCRIPT = [sys.executable, "-c", "import gems_des as g; g.run(g.load('net.yaml'), 'long.gems')"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send these to one process")
@pytest.mark.parametrize(
    ("command", "number", "status"),
    [(COMMAND, signal.SIGINT, 130), (SCRIPT, signal.SIGTERM, -signal.SIGTERM)],
)
def test_a_stopped_run_leaves_a_replay_that_verifies(gems, command, number, status):
    process = started_long_run(command)
    process.send_signal(number)
    process.communicate()
    assert process.returncode == status
    assert gems_des.open_replay("long.gems").header.cut_short
    verified = gems("verify", "long.gems")
    assert (verified.status, "cut short" in verified.out) == (0, True)


def test_a_killed_run_leaves_nothing_that_passes_for_whole(gems):
    process = started_long_run(COMMAND)
    process.kill()
    process.communicate()
    assert not Path("long.gems").exists()
    assert gems("verify", next(Path().glob(".*.partial"))).status == 2
