"""A replay file is whole or absent, and a damaged one is refused by name."""

import io
import json
import os
import zipfile
from hashlib import sha256

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import gems_des
from gems_des import GemsError, open_replay
from gems_des.replay import reader, writer
from gems_des.replay.manifest import checksum
from gems_des.replay.tables import TABLES
from tests.builders import flow, line, scenario


@pytest.fixture(scope="module")
def replay():
    sim = gems_des.Simulation(gems_des.load("ridge-relay"))
    sim.send("hq", "patrol")
    return sim.run()


@pytest.fixture(scope="module")
def content(replay, tmp_path_factory):
    path = tmp_path_factory.mktemp("replays") / "whole.gems"
    replay.save(path)
    return path.read_bytes()


def repacked(content, path, changes, *, reseal=False):
    """Write a copy in which each named member has been passed through a function."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members |= {name: change(members[name]) for name, change in changes.items()}
    if reseal:
        manifest = json.loads(members["manifest.json"])
        manifest["sha256"] = {n: sha256(members[n]).hexdigest() for n in manifest["sha256"]}
        members["manifest.json"] = json.dumps(manifest | {"checksum": checksum(manifest)})
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return path


def with_columns(**columns):
    def change(parquet):
        pl.read_parquet(parquet).with_columns(**columns).write_parquet(changed := io.BytesIO())
        return changed.getvalue()

    return change


def read_whole(path):
    opened = open_replay(path)
    return opened.scenario, opened.metrics, [opened.table(name).rows() for name in TABLES]


@pytest.fixture(scope="module")
def undamaged(content, tmp_path_factory):
    (path := tmp_path_factory.mktemp("undamaged") / "run.gems").write_bytes(content)
    return read_whole(path)


def test_a_saved_replay_opens_as_it_was(replay, content, tmp_path):
    (path := tmp_path / "run.gems").write_bytes(content)
    opened = open_replay(path)
    assert (opened.scenario, opened.metrics) == (replay.scenario, replay.metrics)
    np.testing.assert_array_equal(
        opened.scenario.grid.elevation_m, replay.scenario.grid.elevation_m
    )
    for name in TABLES:
        assert_frame_equal(opened.table(name), replay.table(name))
    assert (opened.header.seed, opened.header.physics["delay"]) == (replay.scenario.seed, "inverse")


def test_other_tools_can_read_the_tables(replay, content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        [entry] = json.loads(archive.read("manifest.json"))["tables"]["hops"]
        hops = pl.read_parquet(archive.read(entry["member"]))
    assert sorted(hops.rows()) == sorted(replay.hops.rows())


def test_a_replay_needs_no_terrain_file_and_does_not_name_its_folder(tmp_path):
    (hills := tmp_path / "secret" / "hills.csv").parent.mkdir()
    hills.write_text("\n".join(["100," * 59 + "120"] * 20))
    settings = scenario(line("ab"), {"f": flow("a", "b")}, terrain={"file": str(hills)})
    gems_des.run(settings, path := tmp_path / "run.gems")
    hills.unlink()
    assert gems_des.verify(open_replay(path)) is None
    assert b"secret" not in path.read_bytes()


def test_a_long_run_is_written_in_chunks_and_read_by_windows(tmp_path):
    traffic = {"f": flow("a", "c", every=1)}
    long = gems_des.run(scenario(line("abc"), traffic, duration=80_000), tmp_path / "long.gems")
    assert len(list(long.chunks("hops"))) > 1
    assert long.table("hops", 70_000.5, 70_000.5)["sender"].to_list() == ["a", "b"]
    assert (long.metrics["f.delivered"], long.metrics["f.latency_mean_s"]) == (79_999, 2)


def test_an_existing_file_is_kept_unless_forced(replay, tmp_path):
    (path := tmp_path / "run.gems").write_text("mine")
    with pytest.raises(GemsError, match="already exists"):
        replay.save(path)
    assert path.read_text() == "mine"
    replay.save(path, force=True)
    assert open_replay(path).metrics == replay.metrics


def test_two_runs_that_want_one_name_both_keep_their_result(tmp_path):
    path = tmp_path / "run.gems"
    first, second = (gems_des.Simulation(scenario(line("ab"), seed=n), path) for n in (1, 2))
    first.run()
    with pytest.raises(GemsError, match="This result is in"):
        second.run()
    assert open_replay(path).header.seed == 1
    assert sorted(open_replay(file).header.seed for file in tmp_path.iterdir()) == [1, 2]


def test_an_unwritable_target_is_found_before_the_run(tmp_path):
    (tmp_path / "file").touch()
    for target in (tmp_path / "file" / "run.gems", tmp_path):
        with pytest.raises(GemsError, match=r"cannot write|is a folder"):
            gems_des.Simulation(scenario(line("ab")), target)


def test_a_full_disk_harms_nothing(replay, tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(28, os.strerror(28))

    (path := tmp_path / "run.gems").write_text("mine")
    monkeypatch.setattr(writer.ZipFile, "writestr", refuse)
    with pytest.raises(GemsError, match=r"cannot write .*run\.gems: No space"):
        gems_des.run(replay.scenario, path, force=True)
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "mine")]


@pytest.mark.parametrize("share", [0, 0.1, 0.5, 0.999])
def test_a_truncated_replay_is_refused_by_name(content, tmp_path, share):
    (path := tmp_path / "cut.gems").write_bytes(content[: int(share * len(content))])
    with pytest.raises(GemsError, match=r"cut\.gems is damaged"):
        open_replay(path)


HOPS = "tables/hops/000000.parquet"
INPUTS = "tables/inputs/000000.parquet"


@pytest.mark.parametrize(
    "changes",
    [
        {HOPS: with_columns(end_s=pl.col("end_s") + 1)},
        {"scenario.json": lambda text: text.replace(b'"seed": ', b'"seed": 1')},
        {"manifest.json": lambda text: text.replace(b'"seed": ', b'"seed": 1')},
    ],
)
def test_an_altered_replay_is_refused_by_name(content, tmp_path, changes):
    with pytest.raises(GemsError, match=rf"bad\.gems.*{next(iter(changes))} has been altered"):
        open_replay(repacked(content, tmp_path / "bad.gems", changes))


def test_a_large_replay_checks_only_what_is_read(content, tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "_CHECKED_AT_ONCE_BYTES", 0)
    opened = open_replay(repacked(content, tmp_path / "bad.gems", {HOPS: lambda _: b"junk"}))
    assert opened.metrics["sitrep.sent"] == len(opened.messages.filter(flow="sitrep"))
    with pytest.raises(GemsError, match="has been altered"):
        opened.table("hops")


def test_a_forgery_with_good_checksums_fails_to_verify(content, tmp_path, gems):
    slower = with_columns(end_s=pl.col("end_s") + (pl.col("start_s") > 100) * 1e-6)
    ran = gems("verify", repacked(content, tmp_path / "bad.gems", {HOPS: slower}, reseal=True))
    assert ran.status == 1
    assert "in hops, column end_s" in ran.out


@pytest.mark.parametrize(
    "columns",
    [
        {"kind": pl.lit("launch")},
        {"kind": pl.lit("route")},
        {"data": pl.lit("{")},
        {"data": pl.lit("[]")},
        {"time_s": pl.lit(None, pl.Float64)},
    ],
)
def test_forged_inputs_get_our_own_error(content, tmp_path, columns):
    path = repacked(content, tmp_path / "bad.gems", {INPUTS: with_columns(**columns)}, reseal=True)
    with pytest.raises(GemsError, match="input"):
        gems_des.verify(open_replay(path))


def test_a_newer_format_is_refused_by_name(content, tmp_path):
    newer = {"manifest.json": lambda text: text.replace(b'"format": 1', b'"format": 2')}
    with pytest.raises(GemsError, match=r"new\.gems is a replay of format 2.*upgrade"):
        open_replay(repacked(content, tmp_path / "new.gems", newer))


def test_a_member_past_the_limit_is_refused_unread(content, tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "LARGEST_MEMBER_BYTES", 2**20)
    with pytest.raises(GemsError, match="limit of 1 MB"):
        open_replay(repacked(content, tmp_path / "big.gems", {HOPS: lambda _: bytes(2**21)}))


@settings(max_examples=60)
@given(st.lists(st.tuples(st.integers(-3000, 3000), st.integers(1, 255)), min_size=1, max_size=3))
def test_flipped_bytes_give_the_same_run_or_our_own_error(
    content, undamaged, tmp_path_factory, flips
):
    path = tmp_path_factory.getbasetemp() / "flipped.gems"
    damaged = bytearray(content)
    for place, bits in flips:
        damaged[place] ^= bits
    path.write_bytes(damaged)
    try:
        assert read_whole(path) == undamaged
    except GemsError as error:
        assert "flipped.gems" in str(error)


JSON = st.sampled_from([None, -1, 0, 1e300, 2**70, "", "x", [], [1], {}, {"x": 1}, True])


@settings(max_examples=80)
@given(st.sampled_from(["manifest.json", "scenario.json"]), st.randoms(use_true_random=False), JSON)
def test_resealed_nonsense_gives_a_run_or_our_own_error(
    content, tmp_path_factory, member, chance, junk
):
    def spoil(text):
        node = root = json.loads(text)
        while True:
            keys = (
                [key for key in node if key != "sha256"]
                if isinstance(node, dict)
                else range(len(node))
            )
            key = chance.choice(keys)
            if not (isinstance(node[key], dict | list) and node[key]) or chance.random() < 0.3:
                node[key] = junk
                return json.dumps(root).encode()
            node = node[key]

    path = repacked(
        content, tmp_path_factory.getbasetemp() / "odd.gems", {member: spoil}, reseal=True
    )
    try:
        read_whole(path)
    except GemsError as error:
        assert "odd.gems" in str(error)
