"""What people naturally type, at the command line and in Python."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import gems_des
from gems_des import GemsError
from tests.cli.test_running import GEMS, written


def test_functions_take_names_and_times_as_text(gems):
    scenario = gems_des.load(name := written())
    replay = gems_des.run(name, "a.gems")
    assert replay.metrics["chat.delivered"] == 3
    for subject in name, Path(name), "a.gems", replay:
        assert gems_des.links(subject, "0:10").equals(gems_des.links(scenario, 10))
        assert gems_des.explain(subject, "a", "c", "10 s").state == "out_of_range"
        assert gems_des.heatmap(subject, "a").min() == 1
    assert gems_des.verify("a.gems") is None
    assert gems_des.story("a.gems", 1).message["latency_s"] == 2
    with pytest.raises(GemsError, match="a scenario is needed"):
        gems_des.run(replay)
    with pytest.raises(GemsError, match="a replay is needed"):
        gems_des.verify(scenario)


def test_a_replay_gives_back_its_scenario(gems):
    gems("run", written(), "-o", "a.gems", "--set", "b.power=7")
    assert gems("resolve", "a.gems", "-o", "again.yaml").status == 0
    assert gems_des.load("again.yaml").units["b"].power == 7
    assert gems("plan", "a.gems", "a", "b", "--max-relays", 0).status == 0
    assert "gems resolve" in gems("run", "a.gems").err


@pytest.mark.parametrize("name", ["net.yaml", "ridge-relay"])
def test_a_scenario_in_place_of_a_replay_says_to_run_it(gems, name):
    written()
    for arguments in ("verify", name), ("compare", name, name):
        ran = gems(*arguments)
        assert ran.status == 2 and f"gems run {name}" in ran.err


@pytest.mark.parametrize("name", ["net.yaml", "results.CSV"])
def test_a_replay_never_takes_the_name_of_another_kind_of_file(gems, name):
    before = Path(written()).read_bytes()
    ran = gems("run", "net.yaml", "-o", name, "--force")
    assert ran.status == 2 and "ends in .gems" in ran.err
    assert [file.read_bytes() for file in Path().iterdir()] == [before]


def test_links_in_space_say_why_there_are_none(gems):
    ran = gems("links", "emdar-glare")
    assert (ran.status, ran.out) == (0, "") and "two transceivers" in ran.err
    assert gems("exposure", "emdar-glare", "--format", "json").out == "[]\n"


def test_a_default_name_keeps_to_what_the_file_system_can_spell(gems, monkeypatch):
    monkeypatch.setattr(sys, "getfilesystemencoding", lambda: "ascii")
    gems("run", written(name="Связь 2"))
    [replay] = Path("replays").iterdir()
    assert replay.name.startswith("2-") and replay.name.isascii()


@pytest.mark.parametrize(("format", "delivered", "status"), [("table", 3, 0), ("csv", 4, 1)])
def test_a_closed_pipe_changes_no_status(gems, format, delivered, status):
    name = written(expect={"chat.delivered": delivered})
    reader, writer = os.pipe()
    os.close(reader)
    command = [*GEMS, "run", name, "--format", format]
    ran = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, text=True, check=False)
    os.close(writer)
    assert ran.returncode == status and "Error" not in ran.stderr
