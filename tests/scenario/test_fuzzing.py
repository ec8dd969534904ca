"""Whatever the readers are given, the outcome is a result or our own error."""

import math
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gems_des
from gems_des.scenario import quantities
from gems_des.scenario.changes import changed
from gems_des.scenario.document import Source, parse_document, parse_value
from gems_des.scenario.schema import json_schema

TEXT = """\
duration: 1 min
terrain: {rows: [[100, 120], [110, 100]], cell: 2 km}
x-radio: &radio {type: transceiver, group: net}
units:
  a: {<<: *radio, position: [1, 1], waypoints: [[2, 2], {position: [3, 3], pause: 1}]}
  b: {<<: *radio, position: [2, 1], site: s}
  j: {type: jammer, position: [1, 2], duty: {on: 1, off: 2}, sweep: {range: [30, 40]}}
  e: {type: sensor, side: red, position: [2, 2], scan: [900, 1100]}
traffic:
  f: {from: a, to: b, via: [], every: 5 s, reply: true}
space:
  vessels:
    v: {position: [0, 0, 0], emdar: true, systems: {drive: {profile: engines}}}
  bodies: {moon: {position: [500, 0, 0], radius: 10}}
  injections: {ghost: {vessel: v, array: port, range: 300, band: ir, level: 1}}
timeline:
  - {at: 5, set: {net.power: 3, v.drive.output: 50}, send: {from: a, to: b}}
triggers:
  - {when: {link: [a, b], for: 1}, send: f, note: hm}
expect:
  f.sent: {min: 1}
"""
DATA = parse_document(Source(None, TEXT.encode()), [])
SCENARIO = gems_des.load(DATA)


def paths_in(data, path=""):
    if isinstance(data, dict | list):
        for key in data if isinstance(data, dict) else range(len(data)):
            yield f"{path}{key}"
            yield from paths_in(data[key], f"{path}{key}.")


KEYS = sorted({key for model in json_schema()["$defs"].values() for key in model["properties"]})
NAMES = [*SCENARIO.context.kinds, "drive", "physics", "space", "units", "0", "9", ""]
words = st.sampled_from([*KEYS, *NAMES]) | st.text(max_size=5)
numerals = st.text("0123456789.,:+-eE_ minsGHzk%\N{SUPERSCRIPT TWO}\u0663", max_size=12)
scalars = st.none() | st.booleans() | st.integers() | st.floats() | numerals | words
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3),
    max_leaves=5,
)
known_paths = st.sampled_from(list(paths_in(SCENARIO.to_data())))
paths = (
    known_paths
    | st.builds("{}.{}".format, known_paths | st.sampled_from(NAMES), words)
    | st.lists(words, max_size=4).map(".".join)
)
QUANTITIES = [q for q in vars(quantities).values() if isinstance(q, quantities.Quantity)]


@settings(max_examples=500)
@given(st.sampled_from(QUANTITIES), scalars | st.text())
def test_a_quantity_is_in_range_or_refused(quantity, value):
    try:
        number = quantity.parse(value)
    except ValueError as error:
        assert type(error) is ValueError
    else:
        assert math.isfinite(number)
        assert quantity.low <= number <= quantity.high


@settings(max_examples=400)
@given(paths, values)
def test_any_path_and_value_is_refused_or_survives_writing(path, value):
    with suppress(gems_des.GemsError):
        changed(SCENARIO, {path: value})
    try:
        scenario = SCENARIO.with_values({path: value})
    except gems_des.GemsError as error:
        assert str(error)
    else:
        written = parse_document(Source(None, scenario.to_yaml().encode()), [])
        assert gems_des.load(written) == scenario


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz") / "s.yaml"


splices = st.tuples(
    st.integers(0, len(TEXT)),
    st.integers(0, 8),
    st.binary(max_size=2)
    | (st.text("{}[]:,&*!|>'\"#-?\n\t <%", max_size=3) | words).map(str.encode),
)


@settings(max_examples=400)
@given(st.lists(splices, min_size=1, max_size=3))
def test_a_damaged_file_loads_or_is_refused_by_name(file, damage):
    content = TEXT.encode()
    for start, length, new in damage:
        content = content[:start] + new + content[start + length :]
    file.write_bytes(content)
    try:
        gems_des.check(file)
    except gems_des.GemsError as error:
        assert error.problems[0].file == str(file)


@given(st.text("{}[]:,&*'\" a1\ud800"))
def test_a_value_on_the_command_line(text):
    with suppress(gems_des.GemsError):
        assert isinstance(parse_value(text), str | list | dict | None)
