"""On flat ground at 1000 MHz, power 5 reaches 2.48 km: 5 x 1.21 / (d + 1)^2 > 0.5."""

import pytest

import gems_des

RADIO = {"type": "transceiver"}
JAMMER = {"type": "jammer", "position": [3, 2], "side": "red"}
LINE = {
    "duration": 100,
    "units": {name: RADIO | {"position": [x, 1]} for name, x in (("a", 1), ("r", 3), ("b", 5))},
    "traffic": {"f": {"from": "a", "to": "b", "every": 10}},
}
WALL = {"rows": [[100, 100, 100, 100, 900, 100]] * 3, "cell": 1000}


def warnings(values):
    return [str(warning) for warning in gems_des.check(gems_des.load(LINE).with_values(values))]


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"b.position": [6, 1]}, "no route from 'a' to 'b': the link r > b is out_of_range"),
        ({"b.frequency": 900}, "r > b is off_frequency"),
        ({"terrain": WALL}, "r > b is blocked"),
        ({"units.j": JAMMER | {"position": [6.5, 1], "power": 4}}, "r > b is jammed"),
        ({"r.active": False}, "'r' lies between them, but is switched off"),
        ({"r.frequency": 500}, "'r' lies between them, but is on 500 MHz"),
        ({"a.active": False}, "'a' is switched off"),
        ({"timeline": [{"at": 0, "set": {"r.power": 0}}]}, "at the start, there is no route"),
        ({"a.site": "camp", "b.site": "camp"}, "shares this site with 'a', 4 km away"),
        ({"f.via": []}, "chain is broken: the link a > b is out_of_range"),
        ({"f.reply": True, "b.power": 1}, "the replies cannot get back"),
        ({"f.ttl": 0.5}, "takes 0.6 s, longer than the `ttl`"),
        ({"f.route": "flood", "f.hop_limit": 1}, "'b' is 2 hops away"),
        ({"f.route": "flood", "f.to": None, "r.power": 1}, "no route from 'a' to 'b'"),
        ({"units.j": JAMMER | {"frequency": 999}}, "nobody; the nearest is 'b' on 1000 MHz"),
        ({"units.e": JAMMER | {"type": "sensor", "scan": [30, 900]}}, "30 to 900 MHz, this sensor"),
        ({"units.j": JAMMER | {"follow": True, "active": False}}, "but red has none"),
        ({"timeline": [{"at": 101, "note": "x"}]}, "timeline.0.at: 101 s is after the run ends"),
        ({"f.start": 200}, "traffic.f.start: it starts at 200 s"),
        ({"triggers": [{"when": {"flow": "f"}, "after": 101, "note": "x"}]}, "cannot act before"),
        (
            {"terrain": {"rows": [[99, 100, 100]], "cell": 2000}},
            "a.position: [1, 1] is in the water",
        ),
        ({"terrain.flat": 50}, "the whole map is under"),
        ({"space": {"vessels": {"v": {"position": [0, 0, 0]}}}}, "no vessel has `emdar: true`"),
        (
            {"f.every": 0.5, "traffic.g": {"from": "b", "to": "a", "every": 0.5}},
            "units.r: its traffic comes to 4 messages a second, but at 0.3 s a hop",
        ),
        ({"f.every": 0.5, "f.reply": True}, "units.r: its traffic comes to 4 messages"),
    ],
)
def test_a_warning_names_the_cause(values, words):
    (warning,) = warnings(values)
    assert words in warning


@pytest.mark.parametrize(
    "values",
    [
        {},
        {"f.ttl": 0.6},
        {"f.every": 0.3},
        {"f.every": 0.01, "f.count": 5},
        {"f.route": "flood", "f.hop_limit": 2},
        {"timeline": [{"at": 100, "note": "The end is part of the run."}]},
        {"f.start": 50, "timeline": [{"at": 20, "set": {"r.active": False}}]},
        {"f.start": 50, "r.active": False, "timeline": [{"at": 50, "set": {"r.active": True}}]},
        {"f.start": 90, "b.position": [6, 1], "b.waypoints": [[5, 1]], "b.speed": 60},
        {"r.site": "s", "b.site": "s", "b.frequency": 300},
        {"f.every": 0.5, "f.until": 50}
        | {"traffic.g": {"from": "b", "to": "a", "every": 0.5, "start": 50}},
        {"units.j": JAMMER | {"frequency": 975, "bandwidth": "wide", "active": False}},
        {"units.j": JAMMER | {"frequency": 30, "sweep": {"range": [900, 1100]}}},
        {"units.j": JAMMER | {"frequency": 500}}
        | {"timeline": [{"at": 9, "set": {"j.frequency": 1000}}]},
    ],
)
def test_what_works_as_meant_gets_none(values):
    assert warnings(values) == []


def test_a_warning_has_its_file_and_line(pair):
    (warning,) = gems_des.check(path := pair("timeline:\n  - {at: 2 min, note: Late}"))
    assert (warning.file, warning.line) == (str(path), 6)
    assert warning.text == "- {at: 2 min, note: Late}"
