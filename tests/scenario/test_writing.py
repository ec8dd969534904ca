"""A scenario written out, and read back."""

import json
import pickle
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

import gems_des
from gems_des.scenario.bundled import bundled_scenarios
from gems_des.scenario.document import Source, parse_document, read_document
from gems_des.scenario.reference import reference_page
from gems_des.scenario.schema import json_schema
from gems_des.scenario.writing import inline

TESTS = Path(__file__).parents[1]
FILES = [
    *bundled_scenarios().values(),
    *sorted(Path(gems_des.__file__).parent.glob("scenario/starters/*.yaml")),
    *(path for path in sorted(TESTS.glob("cases/*.yaml")) if path.stem != "mistakes"),
]
every_file = pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
EDITOR = Draft202012Validator(json_schema())


def as_an_editor_reads(data):
    """YAML 1.2 makes numbers and booleans of what our reader leaves as text."""
    if isinstance(data, dict):
        return {key: as_an_editor_reads(value) for key, value in data.items()}
    if isinstance(data, list):
        return [as_an_editor_reads(value) for value in data]
    try:
        return float(data)
    except TypeError, ValueError:
        return {"true": True, "false": False}.get(data, data)


def complaints(data):
    return [f"{error.json_path}: {error.message}" for error in EDITOR.iter_errors(data)]


@every_file
def test_it_comes_back_equal_from_another_folder(path, write, tmp_path):
    scenario = gems_des.load(path)
    assert gems_des.load(write(scenario.to_yaml(folder=tmp_path))) == scenario
    assert gems_des.load(write(scenario.to_yaml(folder=tmp_path, defaults=True))) == scenario
    assert gems_des.load(write(scenario.to_json(folder=tmp_path), "s.json")) == scenario
    unpickled = pickle.loads(pickle.dumps(scenario))
    assert unpickled == scenario != unpickled.with_values({"seed": 12345})
    assert not unpickled.grid.elevation_m.flags.writeable


def test_tidy_yaml_comes_back_word_for_word(write):
    text = """\
name: Tidy
duration: 10 min
physics: {delay: linear}

units:
  hq:    {type: transceiver, position: [1, 1.5], frequency: 400}
  "007": {type: transceiver, position: [2, 1], waypoints: [[3, 1]], speed: 5 km/h}
  buzz:  {type: jammer, position: [3, 3], side: red, duty: {on: 2 s, off: 1 min}}

traffic:
  calls: {from: hq, to: "007", via: [], every: 30 s}

timeline:
  - {at: 90 s, set: {buzz.active: false}, send: calls, note: "Quiet, at last"}

expect:
  calls.sent: 22
"""
    assert gems_des.load(write(text)).to_yaml() == text


def test_latitude_and_longitude_are_kept():
    assert "position: {lat: 36.3264, lon: -84.1889}" in gems_des.load("cumberland").to_yaml()


@given(st.text())
def test_any_text_comes_back(text):
    written = f"{{{inline(text[:64])}: [{inline(text)}]}}"
    assert parse_document(Source(None, written.encode()), []) == {text[:64]: [text]}


@every_file
def test_the_schema_accepts_it(path):
    typed = read_document(path, [])
    assert complaints(typed) == complaints(as_an_editor_reads(typed)) == []
    assert complaints(json.loads(gems_des.load(path).to_json())) == []


@pytest.mark.parametrize(
    "more",
    [
        "physics: {wide: {share: 0.2}, delay: Linear}\nterrain: {size: 20 km, flat: 300 ft}",
        "extends: ridge-relay\ntraffic: {order: null, sitrep: {ttl: null}}\nexpect: null",
        "traffic: {f: {from: a, route: FLOOD}}\nexpect: {f.sent: 1, f.delivered_share: {min: 9%}}",
        "triggers: [{when: {link: [a, b], state: [weak, Out of range]}, send: [{from: a, to: b}]}]",
        "space: {profiles: {IR: {level1: {modify: 3}}, 4: {floor: 1}}}",
        "space: {vessels: {v: {position: [0, 0, 0], systems: {s: {emits: {3: 5%}, planes: Aft}}}}}",
        "$schema: gems.schema.json\nx-anything: [1]\ntimeline:",
    ],
)
def test_the_schema_accepts_each_short_form(more, pair):
    gems_des.load(path := pair(more))
    assert complaints(as_an_editor_reads(read_document(path, []))) == []


def test_the_schema_finds_mistakes(cases):
    Draft202012Validator.check_schema(json_schema())
    found = complaints(as_an_editor_reads(read_document(cases / "mistakes.yaml", [])))
    assert any("frequncy" in complaint for complaint in found)
    assert any("ridge.mast" in complaint for complaint in found)
    assert len(complaints({"units": {"a": {"type": "jammer"}}})) == 2


def test_the_reference_page_is_current():
    page = (TESTS.parent / "docs" / "reference.md").read_text(encoding="utf-8")
    renew = "run: gems schema --format markdown -o docs/reference.md --force"
    assert page == reference_page(), renew
    assert "| `mast` | m, 0 to 10 | `5` |" in page
