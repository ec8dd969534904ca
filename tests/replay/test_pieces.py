"""Tables too big to hold come in pieces, and a replay knows when its file has gone."""

import errno
import io
import json
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import gems_des
from gems_des import GemsError, open_replay
from gems_des.replay import recorder
from gems_des.replay.replay import Replay
from gems_des.replay.tables import TABLES
from tests.builders import flow, line, radio, scenario, sensor


@pytest.fixture
def busy(monkeypatch):
    """Small chunks, out of order: one message waits to the end, and hops differ in length."""
    monkeypatch.setattr(recorder, "CHUNK_ROWS", 50)
    units = line("abc") | {"far": radio(14, 14), "ear": sensor(2, frequency=300)}
    units |= {"p": radio(1, 9, frequency=30), "q": radio(2, 9, frequency=30)}
    traffic = {"chat": flow("a", "c", every=2), "slow": flow("p", "q", every=11)}
    return scenario(units, traffic | {"stuck": flow("a", "far")}, duration=900)


@pytest.fixture
def in_small_pieces(monkeypatch):
    whole = Replay.sorted_pieces
    monkeypatch.setattr(Replay, "sorted_pieces", lambda self, name: whole(self, name, 100))


def test_the_pieces_of_a_table_are_the_table(busy):
    for replay in gems_des.run(busy), gems_des.run("ground-and-space"):
        for name in TABLES:
            assert_frame_equal(pl.concat(replay.sorted_pieces(name, 40)), replay.table(name))
    sizes = [len(piece) for piece in gems_des.run(busy).sorted_pieces("hops", 40)]
    assert len(sizes) > 20 and max(sizes) <= 50


@pytest.mark.usefixtures("in_small_pieces")
def test_every_format_joins_the_pieces(gems, busy):
    hops = gems_des.run(busy, "a.gems").hops
    gems("table", "a.gems", "hops", "-o", "a.csv")
    gems("table", "a.gems", "hops", "-o", "a.parquet")
    printed = [gems("table", "a.gems", "hops", "--format", f).out for f in ("csv", "json")]
    assert_frame_equal(pl.read_parquet("a.parquet"), hops)
    assert_frame_equal(pl.read_csv("a.csv"), hops)
    assert_frame_equal(pl.read_csv(printed[0].encode()), hops)
    assert json.loads(printed[1]) == hops.to_dicts()
    assert json.loads(gems("table", "a.gems", "blips", "--format", "json").out) == []
    gems("table", "a.gems", "blips", "-o", "none.parquet")
    assert pl.read_parquet("none.parquet").schema == TABLES["blips"].schema


@pytest.mark.parametrize("name", ["a.parquet", "a.csv"])
def test_a_fault_in_a_late_piece_writes_nothing(gems, busy, tmp_path, monkeypatch, name):
    def failing(self, table):
        yield self.table(table)
        raise GemsError("a.gems has been overwritten")

    gems_des.run(busy, "a.gems")
    monkeypatch.setattr(Replay, "sorted_pieces", failing)
    ran = gems("table", "a.gems", "hops", "-o", name)
    assert (ran.status, ran.err) == (2, "error: a.gems has been overwritten\n")
    assert [file.name for file in tmp_path.iterdir()] == ["a.gems"]


def test_a_replay_can_be_saved_over_its_own_file(busy, tmp_path):
    replay = gems_des.run(busy, tmp_path / "a.gems")
    hops = replay.hops
    replay.save(tmp_path / "a.gems", force=True)
    assert_frame_equal(replay.hops, hops)
    assert_frame_equal(open_replay(tmp_path / "a.gems").hops, hops)


def test_an_overwritten_file_is_not_called_damaged(busy, tmp_path):
    first = gems_des.run(busy, tmp_path / "a.gems")
    gems_des.run(busy.with_values({"chat.every": 3}), tmp_path / "a.gems", force=True)
    with pytest.raises(GemsError, match="overwritten since it was opened"):
        first.table("hops")


def test_a_snapshot_outlives_its_run(busy, tmp_path):
    sim = gems_des.Simulation(busy, tmp_path / "a.gems")
    sim.advance(600)
    early = sim.snapshot()
    hops = early.hops
    whole = sim.run()
    assert_frame_equal(early.hops, hops)
    assert_frame_equal(sim.snapshot().messages, whole.messages)
    (tmp_path / "a.gems").unlink()
    with pytest.raises(GemsError, match="there no longer"):
        early.table("hops")


def test_a_full_disk_under_a_table_is_named(gems, busy, tmp_path, monkeypatch):
    class Full(io.BytesIO):
        def write(self, _):
            raise OSError(errno.ENOSPC, "No space left on device")

    gems_des.run(busy, "a.gems")
    opened = Path.open
    monkeypatch.setattr(
        Path,
        "open",
        lambda path, mode="r", **k: Full() if mode == "wb" else opened(path, mode, **k),
    )
    ran = gems("table", "a.gems", "hops", "-o", "a.parquet")
    assert ran.status == 2 and "cannot write a.parquet" in ran.err and "No space" in ran.err
    assert [file.name for file in tmp_path.iterdir()] == ["a.gems"]
