import pytest

import gems_des


def test_mappings_merge_lists_are_replaced_and_null_takes_away(pair, write):
    pair(
        """
        traffic: {f: {from: a, to: b, ttl: 5}, g: {from: b, to: a}}
        timeline: [{at: 1, note: old}]
        """,
        "base.yaml",
    )
    scenario = gems_des.load(
        write("""
            extends: base.yaml
            units: {a: {power: 9}, c: {type: jammer, position: [3, 3]}}
            traffic: {f: {ttl: null}, g: null}
            timeline: [{at: 2, note: new}]
        """)
    )
    assert (scenario.units["a"].power, scenario.units["a"].position_km) == (9, (1, 1))
    assert list(scenario.units) == ["a", "b", "c"]
    assert {name: flow.ttl_s for name, flow in scenario.traffic.items()} == {"f": None}
    assert [entry.note for entry in scenario.timeline] == ["new"]


def test_a_bundled_scenario_is_a_base_from_python_too():
    heir = gems_des.load({"extends": "ridge-relay", "terrain": {"flat": 120}})
    assert heir.units == gems_des.load("ridge-relay").units
    assert (heir.grid.elevation_m == 120).all()


def test_a_bases_files_count_from_its_own_folder(pair, write):
    write("150,150\n150,150\n", "common/maps/ground.csv")
    pair(r"terrain: {file: maps\ground.csv, cell: 2 km}", "common/base.yaml")
    heir = gems_des.load(write("extends: ../common/base.yaml", "mine/heir.yaml"))
    assert heir.grid.peak_m == 150


def test_each_mistake_is_placed_in_its_own_file(pair, write, problems):
    pair("seed: x", "base.yaml")
    found = problems(write("extends: base.yaml\nunits: {a: {power: 11}}", "heir.yaml"))
    assert [(p.file[-9:], p.line) for p in found] == [("base.yaml", 5), ("heir.yaml", 2)]


@pytest.mark.parametrize(
    ("base", "words"),
    [("s.yaml", "in a circle"), ("ridge-rely", "did you mean"), ("[a, b]", "expected text")],
)
def test_a_bad_base(base, words, write, problems):
    (problem,) = problems(write(f"extends: {base}"))
    assert (problem.line, words in problem.message) == (1, True)
