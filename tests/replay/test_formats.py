"""A replay of each released format opens whole. These files are never written again."""

import json
import zipfile
from pathlib import Path

import polars as pl

import gems_des
from gems_des.replay.manifest import FORMAT
from tests.builders import rows

REPLAYS = Path(__file__).parents[2] / "replays"


def test_the_current_format_has_its_replay():
    assert gems_des.open_replay(REPLAYS / f"format-{FORMAT}.gems").end_s > 0


def test_format_1_gives_every_stored_row_and_metric():
    replay = gems_des.open_replay(REPLAYS / "format-1.gems")
    with zipfile.ZipFile(REPLAYS / "format-1.gems") as archive:
        tables = json.loads(archive.read("manifest.json"))["tables"]
        assert len(tables) == 14
        for name, [chunk] in tables.items():
            stored = pl.read_parquet(archive.read(chunk["member"]))
            opened = replay.table(name).select(stored.columns)
            assert sorted(map(repr, opened.rows())) == sorted(map(repr, stored.rows()))
        assert replay.metrics == json.loads(archive.read("metrics.json"))
    assert [note.text for note in replay.header.annotations] == ["The order goes again"]


def test_format_1_tells_its_story_and_verifies():
    replay = gems_des.open_replay(REPLAYS / "format-1.gems")
    # Hops take 1 s. The first is jammed from 0.5 s, and the order waits until 3 s for two more.
    assert rows(replay.messages, "flow latency_s airtime_s lost_s waiting_s") == [
        ("order", 5, 2, 1, 2),
        ("query", 1, 1, 0, 0),
        ("news", 2, 2, 0, 0),
    ]
    assert gems_des.verify(replay) is None
