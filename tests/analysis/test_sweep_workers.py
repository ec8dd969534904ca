"""Sweeps over real processes, some of which die."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import gems_des
from gems_des import GemsError
from gems_des.analysis.studies import cluster as sweep_cluster
from gems_des.analysis.studies import local as sweep_local

VARY, REPS = {"command.power": [7, 9]}, 12


@pytest.fixture(scope="module")
def undisturbed():
    return gems_des.sweep("ridge-relay", VARY, REPS, workers=0).results


@pytest.fixture
def start():
    """Starts a process, and ends it with the test."""
    with ExitStack() as stack:

        def started(*arguments, **options):
            process = stack.enter_context(subprocess.Popen([sys.executable, *arguments], **options))
            stack.callback(process.kill)
            return process

        yield started


def wait_for(condition):
    deadline_s = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline_s
        time.sleep(0.05)
    return found


def test_a_dead_worker_is_replaced(undisturbed, monkeypatch):
    processes, start, outcome = [], sweep_local._start, sweep_local._Worker.outcome
    victim = threading.Lock()

    def started():
        processes.append(process := start())
        return process

    def with_one_death(worker, run):
        """The first worker to come back for another run dies, however the two are scheduled."""
        if worker._process and victim.acquire(blocking=False):
            worker._process.kill()
        return outcome(worker, run)

    monkeypatch.setattr(sweep_local, "_start", started)
    monkeypatch.setattr(sweep_local._Worker, "outcome", with_one_death)
    study = gems_des.sweep("ridge-relay", VARY, REPS, workers=2)
    assert_frame_equal(study.results, undisturbed, check_exact=True)
    assert len(processes) == 3
    assert all(process.returncode is not None for process in processes)


def test_a_run_that_kills_every_worker_fails(monkeypatch):
    def doomed():
        command = [sys.executable, "-c", "raise SystemExit(9)"]
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    monkeypatch.setattr(sweep_local, "_start", doomed)
    errors = gems_des.sweep("ridge-relay", reps=2, workers=1).failures["error"]
    assert errors.str.contains("died 3 times").to_list() == [True, True]


def test_a_script_needs_no_main_guard(tmp_path):
    script = "import gems_des\nprint(len(gems_des.sweep('ridge-relay', workers=1).results))"
    (tmp_path / "study.py").write_text(script)
    ran = subprocess.run([sys.executable, "study.py"], cwd=tmp_path, capture_output=True, text=True)
    assert (ran.stdout, ran.stderr) == ("1\n", "")


@pytest.mark.skipif(os.name != "posix", reason="sends a POSIX signal")
def test_ctrl_c_keeps_the_runs_so_far(start, tmp_path, request):
    # A shell's background job ignores the signal, and so would the processes that it starts.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    arguments = "sweep", "ridge-relay", "--reps", "100000", "--workers", "1", "-o", tmp_path
    process = start("-m", "gems_des", *arguments, stderr=subprocess.PIPE, text=True)
    wait_for(lambda: list(tmp_path.glob("runs/*.parquet")))
    saved = len(gems_des.open_study(tmp_path).results)
    process.send_signal(signal.SIGINT)
    said = process.communicate(timeout=60)[1]
    assert (process.returncode, "Traceback" in said) == (130, False)
    assert len(pl.read_parquet(tmp_path / "results.parquet")) >= saved > 0


def test_a_cluster_that_loses_a_worker_gives_the_local_results(undisturbed, start, tmp_path):
    distributed = pytest.importorskip("distributed")
    far, near = tmp_path / "far", tmp_path / "near"
    far.mkdir()
    near.mkdir()
    card = far / "scheduler.json"
    common = "--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"
    quiet = {"cwd": far, "stderr": subprocess.DEVNULL}
    start("-m", "dask", "scheduler", "--port", "0", "--scheduler-file", card, *common, **quiet)
    wait_for(lambda: card.exists() and card.read_text().rstrip().endswith("}"))
    address = json.loads(card.read_text())["address"]
    worker = "-m", "dask", "worker", address, "--nthreads", "1", "--no-nanny", *common
    workers = [start(*worker, "--local-directory", far, **quiet) for _ in range(2)]
    with distributed.Client(address) as client:
        client.wait_for_workers(2, timeout=120)

    # The ground comes from a file that is gone before any worker could look for it.
    scenario = gems_des.load("ridge-relay")
    header = "ncols 150\nnrows 150\nxllcorner 0\nyllcorner 0\ncellsize 100"
    rows = (" ".join(map(repr, row)) for row in scenario.grid.elevation_m[::-1].tolist())
    (ground := near / "ground.asc").write_text("\n".join([header, *rows]))
    scenario = scenario.with_values({"terrain": {"file": str(ground)}})
    ground.unlink()

    killed_at = []

    def kill(done, _):
        if done >= 4 and not killed_at:
            killed_at.append(done)
            workers[0].kill()

    study = gems_des.sweep(scenario, VARY, REPS, near / "out", scheduler=address, progress=kill)
    assert killed_at[0] < len(undisturbed)
    assert_frame_equal(study.results, undisturbed, check_exact=True)


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(sweep_cluster, "CONNECT_S", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(GemsError, match="no Dask scheduler answers"):
            gems_des.sweep("ridge-relay", scheduler=address)
