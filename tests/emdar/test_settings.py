"""Space as people write it, mistakes included."""

import json

import pytest
from polars.testing import assert_frame_equal

import gems_des
from gems_des import GemsError

RULES = [(1, 501, 300), (2, 502, 1000), (4, 503, 600), (8, 504, 200), (100, 505, 400)]
LEVELS = {
    f"level{n}": {"detect": d, "modify": m, "cutoff": c} for n, (d, m, c) in enumerate(RULES, 1)
}
BARE_KEYS = json.dumps(LEVELS, indent=0).replace('"', "")
SCENARIO = """\
duration: 20
space:
  vessels:
    eye: {position: [0, 0, 0], emdar: true}
    ship:
      position: [0, 4000, 0]
      systems:
        drive: {emits: {ir: 100}, planes: [aft, port]}
  bodies:
    moon: {position: [900, 0, 0], radius: 100}
  injections:
    ghost: {vessel: eye, array: port, range: 3000, band: radio, level: 2}
  profiles:
    ir: {level2: {detect: 3}}
"""


@pytest.fixture
def load(tmp_path):
    """Loads the scenario above with one piece of its text replaced."""

    def with_text(old="", new=""):
        (tmp_path / "space.yaml").write_text(SCENARIO.replace(old, new, 1))
        return gems_des.load(tmp_path / "space.yaml")

    return with_text


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("{ir: 100}", "{xray: 100}", 8, "'xray' is not a choice"),
        ("{ir: 100}", "{ir: 101}", 8, "from 0 to 100"),
        ("{ir: 100}", "{ir: .nan}", 8, "not a finite number"),
        ("{ir: 100}", "{ir: 100, IR: 5}", 8, "twice"),
        ("aft, port", "atf, port", 8, "did you mean 'aft'"),
        ("emits: {ir: 100}", "profile: engine", 8, "did you mean 'engines'"),
        ("emits: {ir: 100}", "output: 5", 8, "needs `emits`"),
        ("planes: [aft, port]", "curve: [[50, 1], [20, 2]]", 8, "rising"),
        ("[0, 4000, 0]", "[950, 0, 0]", 6, "inside 'moon'"),
        ("[0, 4000, 0]", "[0, inf, 0]", 6, "not a finite number"),
        ("emdar: true", "emdar: true, waypoints: [[1, 1, 1]]", 4, "needs a `speed`"),
        ("true", "true, speed: 9, waypoints: [[900, 0, 0]]", 4, "inside 'moon'"),
        ("true", "true, speed: 9, loop: true, waypoints: [[1, 1, 1]]", 4, "a loop must take"),
        ("radius: 100", "radius: 0", 10, "above zero"),
        ("vessel: eye", "vessel: ship", 12, "'ship' has no EMDAR"),
        ("level: 2", "level: 6", 12, "from 1 to 5"),
        ("detect: 3", "detect: 1", 14, "must rise"),
        ("ir: {level2", "uv: {level2", 14, "unknown key"),
        ("{level2: {detect: 3}}", "absent.json", 14, "absent.json"),
        ("  vessels:", "  cycle: 0\n  vessels:", 3, "above zero"),
    ],
)
def test_a_mistake_gets_its_line(load, old, new, line, words):
    with pytest.raises(GemsError) as raised:
        load(old, new)
    (problem,) = raised.value.problems
    assert problem.line == line
    assert words in problem.message


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"ship.driev.output": 5}, "did you mean 'drive'"),
        ({"ship.drive.profile": "engines"}, "set the whole system"),
        ({"ship.position": [900, 0, 0]}, "inside 'moon'"),
        ({"ship.speed": float("nan")}, "not a finite number"),
        ({"ghost.vessel": "ship"}, "has no EMDAR"),
        ({"space.injections.gost": None}, "did you mean 'ghost'"),
        ({"space.vessels.ship": None}, "cannot be added or removed"),
        ({"space.profiles.ir": "levels.json"}, "only when a scenario loads"),
    ],
)
def test_a_bad_change_in_mid_run_is_refused(load, values, words):
    sim = gems_des.Simulation(load())
    with pytest.raises(GemsError, match=words):
        sim.set(values)
    assert sim.run().changes.is_empty()


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(LEVELS).encode(),
        json.dumps(LEVELS, indent="\t").encode("utf-8-sig"),
        BARE_KEYS.encode(),
        b"// Infrared\n" + BARE_KEYS.replace("501,", "501, // wide").encode(),
        BARE_KEYS.replace(" ", "").encode(),
        BARE_KEYS.encode("utf-16"),
        BARE_KEYS.replace("300\n", "300\nDefines the cutoff (in grids)\n")
        .replace("\n", "\r\n")
        .encode(),
        "".join(f"{level}: {rule}\n" for level, rule in LEVELS.items()).encode(),
    ],
)
def test_a_profile_file_is_read_as_written_and_travels_with_the_replay(load, tmp_path, content):
    (tmp_path / "levels.json").write_bytes(content)
    scenario = load("{level2: {detect: 3}}", "levels.json")
    (tmp_path / "levels.json").unlink()
    assert [(r.detect, r.modify, r.cutoff) for r in scenario.space.profiles.ir.levels] == RULES
    assert gems_des.verify(gems_des.run(scenario, tmp_path / "run.gems")) is None
    changed = scenario.with_values({"space.profiles.IR.level1.cutoff": 9}).space.profiles.ir
    assert (changed.level1.cutoff, changed.level1.modify, changed.level2.modify) == (9, 501, 502)


def test_a_mistake_in_a_profile_file_gets_that_files_line(load, tmp_path):
    (tmp_path / "levels.json").write_text(BARE_KEYS.replace("detect: 4", "detect: 2"))
    with pytest.raises(GemsError) as raised:
        load("{level2: {detect: 3}}", "levels.json")
    (problem,) = raised.value.problems
    assert (problem.file, problem.line) == (str(tmp_path / "levels.json"), 12)


def test_other_spellings_give_the_same_run(load):
    other = load("{ir: 100}, planes: [aft, port]", "{Infrared: 100%}, planes: [AFT, Port]")
    assert_frame_equal(gems_des.run(other).blips, gems_des.run(load()).blips)
    cooler = other.with_values({"ship.drive.emits.ir": 5}).space.vessels["ship"]
    assert cooler.systems["drive"].emits == {"ir": 5}
    assert load("ir: {level2", "3: {level2") == load()


def test_a_path_to_one_plane_keeps_the_others(load):
    ready = load("emits: {ir: 100}, planes: [aft, port]", "profile: engines")
    for scenario in (load(), ready):
        before, after = (
            s.space.vessels["ship"].systems["drive"].planes
            for s in (scenario, scenario.with_values({"ship.drive.planes.aft": 7}))
        )
        assert after == before | {"aft": 7}


@pytest.mark.parametrize("name", ["emdar-approach", "emdar-eclipse", "emdar-glare"])
@pytest.mark.parametrize("defaults", [True, False])
def test_a_scenario_survives_json(name, defaults):
    scenario = gems_des.load(name)
    again = gems_des.load(json.loads(json.dumps(scenario.to_data(defaults=defaults))))
    assert again.space == scenario.space
    assert again.timeline == scenario.timeline


def test_a_run_too_large_to_record_is_refused():
    vessels = {f"v{n}": {"position": [n, 0, 0], "emdar": True} for n in range(1000)}
    with pytest.raises(GemsError, match="past the limit"):
        gems_des.load({"duration": "1 h", "space": {"vessels": vessels}})
