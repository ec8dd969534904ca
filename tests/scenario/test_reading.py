"""Files as people type and save them."""

import json

import pytest
import yaml

import gems_des
from gems_des.scenario.quantities import FREQUENCY, KILOMETRES, METRES, SPEED, TIME


def test_values_mean_what_their_fields_say(cases):
    scenario = gems_des.load(cases / "as-typed.yaml")
    assert scenario.name == "Relais über dem Tal <b>&</b> {x} $$y$$"
    assert {n: (u.position_km, u.frequency_mhz, u.mast_m) for n, u in scenario.units.items()} == {
        "no": ((1, 0.5), 2400, 10),
        "007": ((1.5, 0.5), 2400, 10),
    }
    messages = gems_des.run(scenario).messages.sort("created_s")
    assert messages["created_s"].to_list() == [0, 45, 90]
    assert messages["outcome"].to_list() == ["delivered", "delivered", "pending"]
    assert messages["latency_s"].to_list() == [0.125, 0.125, None]


def test_one_check_reports_all_six_mistakes(cases, gems):
    status, out, err = gems("check", cases / "mistakes.yaml")
    wanted = {
        7: "did you mean 'frequency'",
        8: "a mast is 0 to 10 m above the ground",
        9: "off the map, which is 15 by 15 km; if you meant metres",
        10: "not a finite number",
        11: "'hq' is already defined on line 7",
        13: "no such unit as 'patorl'; did you mean 'patrol'",
    }
    typed, lines = (cases / "mistakes.yaml").read_text().splitlines(), err.splitlines()
    assert (status, len(lines)) == (2, 12)
    assert "6 errors" in out
    for (number, words), headline, quote in zip(
        wanted.items(), lines[::2], lines[1::2], strict=True
    ):
        assert f"mistakes.yaml:{number}: " in headline
        assert words in headline
        assert quote.strip() == typed[number - 1].strip()


@pytest.mark.parametrize(
    ("quantity", "text", "value"),
    [
        (TIME, "2 min", 120),
        (TIME, "1:30", 90),
        (TIME, "1:02:03.5", 3723.5),
        (TIME, "1h 30min", 5400),
        (TIME, "250 ms", 0.25),
        (TIME, "1e3", 1000),
        (FREQUENCY, "2.4 GHz", 2400),
        (FREQUENCY, "045", 45),
        (FREQUENCY, "400\N{NO-BREAK SPACE}mhz", 400),
        (KILOMETRES, "300 m", 0.3),
        (METRES, "\N{MINUS SIGN}10 ft", -3.048),
        (SPEED, "10 m/s", 36),
    ],
)
def test_quantities(quantity, text, value):
    assert quantity.parse(text) == value


SAVED_AS = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "big-endian UTF-16": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "document markers": lambda text: f"%YAML 1.2\n---\n{text}...\n---\n".encode(),
    "JSON": lambda text: json.dumps(yaml.load(text, yaml.BaseLoader), indent="\t").encode(),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_however_it_is_saved_it_is_the_same_scenario(form, cases, write):
    clean = cases / "as-typed.yaml"
    saved = write(SAVED_AS[form](clean.read_text(encoding="utf-8")))
    assert gems_des.load(saved) == gems_des.load(clean)


def test_a_mistake_in_utf_16_is_quoted_as_typed(write, problems):
    (problem,) = problems(write("name: Tür\nduration: früh\n".encode("utf-16")))
    assert (problem.line, problem.text) == (2, "duration: früh")


def test_another_encoding_is_named_as_the_cause(write, problems):
    (problem,) = problems(write("duration: 1\nname: Tür auf\n".encode("cp1252")))
    assert (problem.line, "save it as UTF-8" in problem.message) == (2, True)


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ("\tc: {type: jammer}", "indented with a tab"),
        ("  c: {type: jammer, position: [1, 1], power: 2,5, mast: 5}", "'2,5' has a comma"),
        ("  c: {type: jammer, position: [1,5, 2,5]}", "decimal comma"),
        ("seed: 1,000", "'1,000' has a comma"),
        ("timeline: [{at: 1, set: {a.power: 2,5}}]", "'2,5' has a comma"),
        ("expect: {a.sent: {min: 1}}", "no such metric"),
        ("  c: {type: jammer, position: [1, 1], power:5}", "space after the colon"),
        ("  c: {type: jamer, position: [1, 1]}", "did you mean 'jammer'"),
        ("  c: {type: jammer, position: [1, 1], frequency: 2 km}", "'km' is not a unit here"),
        ("  c: {type: sensor, position: [1, 1], duty: {on: 1, off: 1}}", "is for a jammer"),
        ("  seed: {type: jammer, position: [1, 1]}", "already the name of a top-level key"),
        ("  c=d: {type: jammer, position: [1, 1]}", "without '='"),
        ("traffic: {a: {from: a, to: b}}", "already the name of a transceiver"),
        ("traffic: {f: {from: a, to: net}}", "'net' is a group"),
        ("trafic: {}", "did you mean 'traffic'"),
        ("duration: 5", "already defined on line 1"),
        ("timeline: [{at: 1, note: Left, right}]", "comma needs quotes"),
        ("timeline: [{at: 1, set: {a.powr: 1}}]", "did you mean 'power'"),
        ("timeline: [{at: 1, set: {a.side: red}}]", "cannot change in mid-run"),
        ("triggers: [{when: {link: [a, b], flow: a}, note: x}]", "a flow is needed"),
        ("name: !!python/object/apply:os.getcwd []", "tags such as"),
        ("```", "Markdown fence"),
        ("// a remark", "a comment starts with #"),
        ("seed:\N{NO-BREAK SPACE}1", "no-break space"),
        ("name: *nothing", "needs a finished &nothing"),
        ("--- {name: x}", "a second document"),
    ],
)
def test_a_mistake_is_named_with_its_line(more, words, pair, write, problems):
    (problem,) = problems(write(pair().read_bytes() + more.encode()))
    assert words in problem.message
    assert (problem.line, problem.text) == (5, more.strip())


@pytest.mark.parametrize(
    ("metric", "words"),
    [("calls.deliverd", "did you mean 'delivered'"), ("cals.sent", "did you mean 'calls'")],
)
def test_a_misspelt_metric_gets_a_suggestion(metric, words, pair, problems):
    (problem,) = problems(pair(f"traffic: {{calls: {{from: a, to: b}}}}\nexpect: {{{metric}: 1}}"))
    assert words in problem.message


def test_anchors_and_merges(write):
    units = gems_des.load(
        write("""
            duration: 1
            x-radio: &radio {type: transceiver, power: 7, mast: 1}
            x-tall: &tall {mast: 10, power: 2}
            units:
              a: {<<: *radio, position: &here [1, 1]}
              b: {mast: 3, <<: [*tall, *radio], position: *here}
        """)
    ).units
    assert [(u.power, u.mast_m, u.position_km) for u in units.values()] == [
        (7, 1, (1, 1)),
        (2, 3, (1, 1)),
    ]


def test_a_missing_file_gets_a_suggestion(pair, problems):
    assert "did you mean 'ridge-relay'" in problems("ridge-rely")[0].message
    path = pair(name="valley.yaml")
    assert f"did you mean '{path}'" in problems(path.with_name("valey.yaml"))[0].message
