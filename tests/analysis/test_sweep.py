import json
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import stats

import gems_des
from gems_des import GemsError
from gems_des.analysis.studies import worker as sweep_worker
from gems_des.analysis.studies.statistics import (
    mean_intervals,
    share_change_intervals,
    share_intervals,
)
from gems_des.analysis.studies.values import parse_values
from gems_des.scenario.ground import TerrainSettings

QUEUE = """
duration: 60
seed: 5
terrain: {flat: 200, size: 2}
units:
  a: {type: transceiver, position: [0.5, 0.5], power: 10, group: net}
  b: {type: transceiver, position: [1.0, 0.5], power: 10, group: net}
traffic:
  f: {from: a, to: b, every: 0.6, arrivals: poisson}
expect:
  f.airtime_mean_s: {max: 0.2}
"""
HERE = ("--workers", 0)


@pytest.fixture
def queue(tmp_path):
    """One link, whose hop takes 300 / f s."""
    (path := tmp_path / "queue.yaml").write_text(QUEUE)
    return path


@pytest.fixture
def ran(monkeypatch):
    """The seed of each run that this process makes."""
    seeds, run = [], sweep_worker.run
    monkeypatch.setattr(sweep_worker, "run", lambda s: seeds.append(s.seed) or run(s))
    return seeds


def sweep(*arguments, **options):
    return gems_des.sweep(*arguments, workers=0, **options)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("4, 6,8", ["4", "6", "8"]),
        ("1..3,7", ["1", "2", "3", "7"]),
        ("0..0.3..0.1", ["0.0", "0.1", "0.2", "0.3"]),
        ("10..1..4", ["10", "6", "2"]),
        ("1GHz..2GHz..0.5GHz", ["1.0 GHz", "1.5 GHz", "2.0 GHz"]),
        ("30..1:30..30s", ["30.0 s", "60.0 s", "90.0 s"]),
        ("[2, 3],[4,5]", [["2", "3"], ["4", "5"]]),
        ("'a,b',O'Neil,null,../x.tif", ["a,b", "O'Neil", None, "../x.tif"]),
    ],
)
def test_values_as_typed(text, values):
    assert parse_values(text) == values


def test_the_grid_is_whole_and_shares_its_seeds(gems, queue):
    vary = "--vary", "net.frequency=1000,2 GHz", "--vary", "a.mast=4..6..2"
    assert gems("sweep", queue, *vary, "--reps", 2, "-o", "out", *HERE).status == 0
    rows = pl.read_parquet("out/results.parquet")
    grid = [(f, mast, seed) for f in (1000, 2000) for mast in (4, 6) for seed in (5, 6)]
    assert rows.select("net.frequency", "a.mast", "seed").rows() == grid
    assert rows["f.airtime_mean_s"].to_list() == pytest.approx([0.3] * 4 + [0.15] * 4)
    assert rows["met"].to_list() == [False] * 4 + [True] * 4
    assert rows.select("seed", "f.sent").n_unique() == 2
    assert_frame_equal(rows, gems_des.open_study("out").results)


def test_the_summary_agrees_with_scipy(queue):
    study = sweep(queue, {"net.frequency": np.array([1000, 1500])}, 6)
    slow, fast = (study.results.filter(variant=v)["f.latency_mean_s"] for v in (0, 1))
    row = study.summary("f.latency_mean_s", confidence=0.9).row(1, named=True)
    assert (row["low"], row["high"]) == pytest.approx(
        stats.ttest_1samp(fast, 0).confidence_interval(0.9)
    )
    assert (row["difference_low"], row["difference_high"]) == pytest.approx(
        stats.ttest_rel(fast, slow).confidence_interval(0.9)
    )
    assert study.summary("f.latency_mean_s", baseline=1)["difference"][0] == pytest.approx(
        -row["difference"]
    )


@pytest.mark.parametrize("successes", [0, 7, 20])
def test_a_share_has_wilsons_interval(successes):
    trials = pl.DataFrame({"group": 0, "value": [1.0] * successes + [0.0] * (20 - successes)})
    wanted = stats.binomtest(successes, 20).proportion_ci(0.95, "wilson")
    assert share_intervals(trials, ["group"], 0.95).row(0)[3:] == pytest.approx(wanted)


def test_intervals_cover_a_change_of_share():
    draws = np.random.default_rng(1).choice([-1.0, 0, 1], 2000 * 30, p=[0.1, 0.6, 0.3])
    pairs = pl.DataFrame({"study": np.arange(len(draws)) // 30, "value": draws})
    found = share_change_intervals(pairs, ["study"], 0.95)
    assert ((found["low"] <= 0.2) & (found["high"] >= 0.2)).mean() == pytest.approx(0.95, abs=0.02)


def test_intervals_cover_the_md1_mean_at_their_stated_rate(queue):
    hop_s, load = 0.3, 0.5
    theory_s = hop_s + load * hop_s / (2 * (1 - load))  # Pollaczek and Khinchine.
    scenario = gems_des.load(queue).with_values({"duration": 400})
    means = sweep(scenario, reps=200).results["f.latency_mean_s"].to_numpy()
    # Many studies of 4 runs, where normal quantiles would cover only 86% and 71%.
    chance = np.random.default_rng(0)
    draws = np.concatenate([chance.choice(means, 4, replace=False) for _ in range(4000)])
    samples = pl.DataFrame({"study": np.arange(len(draws)) // 4, "value": draws})
    for confidence in 0.95, 0.8:
        found = mean_intervals(samples, ["study"], confidence)
        covered = (found["low"] <= theory_s) & (found["high"] >= theory_s)
        assert covered.mean() == pytest.approx(confidence, abs=0.03)


def test_missing_values_are_left_out_and_counted(gems, queue):
    out = gems("sweep", queue, "--vary", "b.active=yes,no", "--reps", 2, "-o", "out", *HERE).out
    rows = gems_des.open_study("out").summary("f.latency_mean_s")
    assert rows["n"].to_list() == [2, 0]
    assert rows["mean"][1] is None
    assert "only the n runs" in out


def test_a_repeat_runs_only_what_is_missing(queue, tmp_path, ran):
    def interrupt(done, _):
        if done == 3:
            raise KeyboardInterrupt

    folder, vary = tmp_path / "out", {"a.mast": [4, 6]}
    with pytest.raises(KeyboardInterrupt):
        sweep(queue, vary, 3, folder, progress=interrupt)
    assert len(pl.read_parquet(folder / "results.parquet")) == 3
    resumed = sweep(queue, vary, 3, folder)
    assert ran == [5, 5, 6, 6, 7, 7]
    assert sweep(queue, {"a.mast": [8, "6 m"]}, 1, folder).set_aside == 5
    assert_frame_equal(sweep(queue, vary, 3, folder).results, resumed.results)
    assert len(ran) == 7
    assert_frame_equal(sweep(queue, vary, 3).results, resumed.results)


def test_a_changed_scenario_never_mixes_with_old_results(gems, queue):
    command = "sweep", queue, "-o", "out", *HERE
    gems(*command, "--reps", 2)
    Path("out/notes.txt").write_text("mine")
    before = Path("out/results.parquet").read_bytes()
    queue.write_text(QUEUE.replace("group: net", "group: net, frequency: 3000"))
    refused = gems(*command)
    assert (refused.status, "differs" in refused.err) == (2, True)
    assert Path("out/results.parquet").read_bytes() == before
    assert gems(*command, "--force").status == 0
    study = gems_des.open_study("out")
    assert study.results["f.airtime_mean_s"].to_list() == pytest.approx([0.1])
    assert (study.set_aside, Path("out/notes.txt").read_text()) == (0, "mine")


def test_a_changed_terrain_file_is_a_changed_scenario(gems, queue):
    queue.write_text(QUEUE.replace("flat: 200, size: 2", "file: ground.asc"))
    for height, status in ((200, 0), (200, 0), (210, 2)):
        header = "ncols 20\nnrows 20\nxllcorner 0\nyllcorner 0\ncellsize 100\n"
        Path("ground.asc").write_text(header + (f"{height} " * 20 + "\n") * 20)
        assert gems("sweep", queue, "-o", "out", *HERE).status == status
    Path("ground.asc").unlink()
    assert gems("rerun", "out", 0, "-o", "row.gems").status == 1  # Its `expect` fails.
    assert gems_des.open_replay("row.gems").scenario.grid.peak_m == 200


def test_each_ground_is_built_once(queue, monkeypatch):
    scenario, built, build = gems_des.load(queue), [], TerrainSettings.build
    monkeypatch.setattr(TerrainSettings, "build", lambda *a: built.append(a) or build(*a))
    study = sweep(scenario, {"a.mast": [4, 6], "terrain.flat": [150, 250]}, 2)
    assert len(built) == 2
    assert [study.scenario(run).grid.peak_m for run in (0, 2, 4, 6)] == [150, 250, 150, 250]
    assert study.scenario(6).units["a"].mast_m == 6


def test_a_failed_run_stops_no_other_and_is_tried_again(gems, queue, monkeypatch):
    command, run = ("sweep", queue, "--reps", 3, "-o", "out", *HERE), sweep_worker.run
    with monkeypatch.context() as patch:
        patch.setattr(sweep_worker, "run", lambda s: run(s) if s.seed != 6 else 1 / 0)
        failed = gems(*command)
    assert failed.status == 1
    assert "seed 6) failed: ZeroDivisionError" in failed.err
    assert gems_des.open_study("out").summary("f.sent")["n"][0] == 2
    again = gems(*command)
    assert (again.status, again.err) == (0, "1 to run; 2 done before.\n")


def test_a_study_in_which_every_run_fails_still_reports(gems, queue, monkeypatch):
    monkeypatch.setattr(sweep_worker, "run", lambda _: 1 / 0)
    failed = gems("sweep", queue, "--reps", 2, "-o", "out", *HERE)
    assert (failed.status, "2 of 2 runs failed" in failed.err) == (1, True)


def test_any_row_opens_as_a_replay_from_the_folder_alone(gems, queue):
    sweep(queue, {"b.position": [[1, 0.5], [1.5, 1]], "seed": [11, 3]}, path="out")
    queue.unlink()
    shutil.move("out", "moved [1]")
    gems("rerun", "moved [1]", 3, "-o", "row.gems")
    replay, row = gems_des.open_replay("row.gems"), gems_des.open_study("moved [1]").results[3]
    assert (row["b.position"].item(), replay.header.seed) == ("[1.5, 1]", 3)
    assert replay.metrics == row.select(*replay.metrics).row(0, named=True)
    assert gems("verify", "row.gems").status == 0
    assert "no run 4" in gems("rerun", "moved [1]", 4).err


def test_a_row_that_no_longer_comes_out_the_same_says_so(queue, tmp_path):
    sweep(queue, path=tmp_path / "out")
    (part,) = tmp_path.glob("out/runs/*")
    pl.read_parquet(part.read_bytes()).with_columns(pl.col("f.sent") + 1).write_parquet(part)
    with pytest.raises(GemsError, match=r"f\.sent was"):
        gems_des.open_study(tmp_path / "out").replay(0)


def test_space_can_be_swept():
    scenario = gems_des.load("emdar-approach").with_values({"duration": 30, "expect": None})
    study = sweep(scenario, {"space.cycle": [1, 2]}, 2)
    cycles = next(name for name in study.metrics if name.endswith(".cycles"))
    assert study.summary(cycles)["mean"].to_list() == pytest.approx([30, 15], abs=1)
    assert any(name.endswith(".shown_share") for name in study.headlines)
    assert study.replay(3).scenario.space.cycle_s == 2


def test_csv_is_the_summary_alone(gems, queue):
    vary = "--vary", "net.frequency=1000,3000", "--metric", "f.airtime_mean_s"
    out = gems("sweep", queue, *vary, "-o", "out", "--format", "csv", *HERE).out
    assert pl.read_csv(out.encode())["difference"].to_list() == [None, pytest.approx(-0.2)]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--vary a.power=5,11", "a.power=11"),
        ("--vary c.power=5", "nothing is named 'c'"),
        ("--vary a.powr=5", "power"),
        ("--vary a.power=5,,6", "empty value"),
        ("--vary a.frequency=1000,1GHz", "comes twice"),
        ("--vary a.power=1..5..0", "first value"),
        ("--vary a.mast=1..5m", "one unit"),
        ("--vary a.power=0..1e9", "limit"),
        ("--vary a.power=0..10..0.01 --vary b.power=0..10..0.01", "limit"),
        ("--vary a.power=1,2 --vary net.power=3,4", "overrule"),
        ("--vary a.power=1,2 --set a.power=3", "both set and varied"),
        ("--vary seed=1,2 --reps 2", "not both"),
        ("--reps 0", "1 or more"),
        ("--reps 99999999999", "limit"),
        ("--confidence 95", "0.95"),
        ("--workers -1", "workers"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(gems, queue, arguments, cause):
    refused = gems("sweep", queue, *arguments.split(), "-o", "out")
    assert (refused.status, cause in refused.err) == (2, True), refused.err
    assert not Path("out").exists()


def test_what_is_not_a_study_is_left_alone(gems, queue):
    Path("results.parquet").write_text("mine")
    assert "another folder" in gems("sweep", queue, "-o", ".").err
    assert "is a file" in gems("sweep", queue, "-o", queue, "--force").err
    assert "not a study" in gems("rerun", ".", 0).err
    assert (Path("results.parquet").read_text(), queue.read_text()) == ("mine", QUEUE)


@pytest.mark.parametrize("pattern", ["study.json", "runs/*", "terrain/*"])
def test_damage_is_named(gems, queue, pattern):
    sweep(queue, path="out")
    (file,) = Path("out").glob(pattern)
    file.write_bytes(file.read_bytes()[:100])
    assert f"{file} is damaged" in gems("rerun", "out", 0).err


def test_a_newer_format_is_refused(gems, queue):
    sweep(queue, path="out")
    manifest = Path("out/study.json")
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 2}))
    assert "upgrade" in gems("sweep", queue, "-o", "out").err


def test_a_study_of_format_1_opens():
    study = gems_des.open_study(Path(__file__).with_name("study-format-1"))
    assert study.summary("f.airtime_mean_s")["mean"].to_list() == pytest.approx([0.3, 0.1])
    assert study.replay(3).scenario.units["b"].frequency_mhz == 3000


def test_a_set_value_may_need_a_varied_one(gems, cases):
    options = "--set low.arrivals=poisson --vary low.every=5,10 --workers 0 -o study"
    assert gems("sweep", cases / "two-chains.yaml", *options.split()).status == 0
    assert gems_des.open_study("study").results["low.every"].to_list() == [5, 10]


def test_a_full_disk_is_named(queue, tmp_path, monkeypatch):
    def full(path, content, write=Path.write_bytes):
        if bytes(content[:4]) == b"PAR1":
            raise OSError(28, "No space left on device")
        return write(path, content)

    monkeypatch.setattr(Path, "write_bytes", full)
    with pytest.raises(GemsError, match=r"cannot write .*parquet: No space left"):
        gems_des.sweep(queue, reps=2, path=tmp_path / "study", workers=0)
