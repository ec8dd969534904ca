"""What people naturally type, at the command line and in Python."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

import gems_des
from gems_des import GemsError
from gems_des.replay.tables import TABLES
from gems_des.scenario.ground import LatLon
from tests.builders import radio, sensor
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


def test_the_spectrum_takes_names_and_times_as_text(gems):
    data = {"duration": 9, "units": {"a": radio(1, emission="continuous"), "ear": sensor(2)}}
    gems_des.run(data, "a.gems")
    for subject in data, "a.gems":
        assert gems_des.spectrum(subject, "ear", "5 s")["emitter"].to_list() == ["a"]
    assert gems_des.waterfall("a.gems", "ear").select("start_s", "end_s").rows() == [(0, 9)]


def test_a_tilde_is_the_home_folder(gems, tmp_path, monkeypatch):
    (home := tmp_path / "home").mkdir()
    for variable in "HOME", "USERPROFILE":
        monkeypatch.setenv(variable, str(home))
    Path(written()).rename(home / "net.yaml")
    replay = gems_des.run("~/net.yaml", "~/a.gems")
    replay.save("~/b.gems")
    assert gems_des.open_replay("~/b.gems").metrics["chat.delivered"] == 3
    assert gems_des.links("~/b.gems").equals(gems_des.links({"extends": "~/net.yaml"}))
    with pytest.raises(GemsError, match="the parent itself"):
        gems_des.fork(replay, 1, {"a.power": 1}, "~/a.gems", force=True)
    gems_des.sweep("~/net.yaml", path="~/study", workers=0)
    assert len(gems_des.open_study("~/study").results) == 1
    assert {file.name for file in home.iterdir()} == {"net.yaml", "a.gems", "b.gems", "study"}
    replay.save("~old.gems")
    assert {file.name for file in Path().iterdir()} == {"home", "~old.gems"}


@pytest.mark.parametrize(
    "command",
    ["run net.yaml -o", "resolve net.yaml -o", "schema -o", "plan net.yaml a b -o", "new"],
)
def test_a_folder_is_not_taken_for_the_file_to_write(gems, command):
    written()
    ran = gems(*command.split(), "out/")
    assert ran.status == 2 and "out/ is a folder" in ran.err
    assert list(Path().iterdir()) == [Path("net.yaml")]


def test_only_a_study_is_written_to_a_name_that_ends_in_a_slash(gems):
    with pytest.raises(GemsError, match="out/ is a folder"):
        gems_des.run(written(), "out/")
    assert gems("sweep", "net.yaml", "--workers", 0, "-o", "out/").status == 0
    assert Path("out", "study.json").is_file()


@pytest.mark.parametrize(
    ("lat", "lon", "degrees"),
    [
        ("44.27 N", "71.3 W", (44.27, -71.3)),
        ("33.9\N{DEGREE SIGN}S", "151.2\N{DEGREE SIGN} E", (-33.9, 151.2)),
        ("5s", "1e1 west", (-5, -10)),
        ("-5 degrees", "1e1", (-5, 10)),
    ],
)
def test_a_hemisphere_may_stand_in_place_of_a_sign(lat, lon, degrees):
    place = LatLon.model_validate({"lat": lat, "lon": lon})
    assert (place.lat_deg, place.lon_deg) == degrees


@pytest.mark.parametrize(
    ("lat", "cause"), [("71.3 W", "swapped"), ("-33.9 S", "keep one"), ("91 N", "out of range")]
)
def test_a_doubtful_hemisphere_is_refused(lat, cause):
    with pytest.raises(ValueError, match=cause):
        LatLon.model_validate({"lat": lat, "lon": 0})


@pytest.mark.parametrize("path", [None, "a.gems"])
def test_a_replay_can_come_back_from_another_process(gems, path):
    replay = gems_des.run("ground-and-space", path)
    copy = pickle.loads(pickle.dumps(replay))
    assert (copy.scenario, copy.metrics) == (replay.scenario, replay.metrics)
    assert [name for name in TABLES if not copy.table(name).equals(replay.table(name))] == []
    copy.save("copy.gems")
    assert gems_des.verify("copy.gems") is None


def test_the_help_begins_with_the_commands(gems):
    text = gems("--help").out
    assert text.index("examples") < text.index("sweep") < text.index("--help")
    assert text.index("sweep") < min(text.index("--version"), text.index("--install-completion"))
