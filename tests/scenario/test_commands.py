import json
from pathlib import Path

import pytest

import gems_des


@pytest.mark.parametrize("kind", ["ground", "space"])
def test_a_starter_is_clean_and_runs(kind, gems):
    assert gems("new", "work/first", "--kind", kind).status == 0
    assert gems("check", "--strict", "work/first.yaml").status == 0
    assert gems("run", "work/first.yaml").status == 0
    assert bool(gems_des.load("work/first.yaml").space) == (kind == "space")
    hint = Path("work/first.yaml").read_text().splitlines()[0]
    hinted = Path("work", hint.removeprefix("# yaml-language-server: $schema="))
    assert json.loads(hinted.read_text()) == json.loads(gems("schema").out)


def test_new_overwrites_nothing(gems):
    mine = Path("scenario.yaml")
    mine.write_text("mine")
    assert (gems("new", "space").status, mine.read_text()) == (2, "mine")
    assert gems("new", "space", "--force").status == 0
    assert gems_des.load(mine).space


def test_check_goes_through_every_file(gems, pair):
    good, bad = pair(name="good.yaml"), pair("seed: x", "bad.yaml")
    doubtful = pair("timeline: [{at: 61, note: Late}]", "doubtful.yaml")
    status, out, _ = gems("check", bad, doubtful, good)
    assert status == 2
    assert out.splitlines() == [f"{bad}: 1 error", f"{doubtful}: 1 warning", f"{good}: ok"]
    assert (gems("check", doubtful).status, gems("check", "--strict", doubtful).status) == (0, 1)


def test_resolve_works_in_bases_and_sets(gems, write):
    heir = write("extends: cumberland\nseed: 9")
    assert gems("resolve", heir, "--set", "net.power=2", "-o", "out/flat.yaml").status == 0
    wanted = gems_des.load("cumberland").with_values({"seed": 9, "net.power": 2})
    assert gems_des.load("out/flat.yaml") == wanted
    assert "noise_floor: 0.5" in gems("resolve", heir, "--defaults").out
    assert json.loads(gems("resolve", heir, "--format", "json").out)["seed"] == 9
