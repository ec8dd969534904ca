"""The analysis plots' numbers, from cases worked by hand, and their pictures."""

import logging
from xml.etree import ElementTree

import holoviews as hv
import numpy as np
import pytest
from matplotlib.image import imread

import gems_des
from gems_des.analysis.aggregates.accuracy import blip_errors
from gems_des.views.charts.latency import MOST_DOTS
from gems_des.views.charts.marks import NothingToPlot
from gems_des.views.charts.plots import CHARTS, chart_of

AWKWARD = "$x^$ {y} <b>$$z$$"


def pair(every=10, duration=60, sender="a", flow="chat", **more):
    radio = {"type": "transceiver", "frequency": 3000, "power": 10}
    units = {sender: radio | {"position": [1, 1]}, "b": radio | {"position": [1.5, 1]}}
    traffic = {flow: {"from": sender, "to": "b", "every": every}}
    data = {"duration": duration, "units": units, "traffic": traffic}
    return gems_des.run(gems_des.load(data | more))


@pytest.fixture
def jammed(cases):
    return gems_des.run(gems_des.load(cases / "jammed-mid-hop.yaml"))


def marked(chart, label, *columns):
    (frame,) = (mark.frame for mark in chart.marks if mark.label == label)
    return frame.select(columns).rows()


def test_where_the_time_went_adds_up_to_the_latency(jammed):
    chart = chart_of(jammed, "time-spent", "first")
    parts = [marked(chart, part, "left", "right") for part in ("On air", "Failed hops", "No route")]
    assert parts == [[(0, 10)], [(10, 20)], [(20, 24)]]


def test_the_distribution_holds_only_deliveries(jammed):
    chart = chart_of(jammed, "latency")  # 10, 24 and 33 s
    assert marked(chart, "p50 24 s", "x0") == [(24,)]
    assert marked(chart, "p95 32.1 s", "x0") == [(pytest.approx(32.1),)]
    assert marked(chart, "Share", "top") == [(pytest.approx(100 / 3),)] * 3


def test_latency_through_time_shows_every_outcome(jammed):
    chart = chart_of(jammed, "latency-time")
    assert sorted(marked(chart, "Delivered", "x", "y")) == [(0, 24), (1, 33), (50, 10)]
    assert marked(chart, "Expired", "x") == [(2,)]
    assert marked(chart, "Pending", "x") == [(59,)]


def test_a_sequence_has_hops_waits_and_link_states(jammed):
    chart = chart_of(jammed, "sequence", "first")
    assert chart.y.rows == ["a → b"]
    assert marked(chart, "Failed hop", "x0", "x1") == [(0, 10)]
    assert marked(chart, "Held", "x0", "x1") == [(10, 14)]
    assert marked(chart, "Hop", "x0", "x1") == [(14, 24)]
    assert marked(chart, "Jammed", "left", "right") == [(2, 14)]


def test_a_message_that_never_left_shows_the_link_that_it_waited_for(jammed):
    chart = chart_of(jammed, "sequence", "third")
    assert "expired at a" in chart.title
    assert marked(chart, "Held", "x0", "x1") == [(2, 42)]
    assert [left for (left,) in marked(chart, "Jammed", "left")] == [2, 34]


def test_a_long_chain_keeps_every_hop():
    radio = {"type": "transceiver", "frequency": 3000, "power": 10}
    units = {f"r{i}": radio | {"position": [1 + i / 4, 1]} for i in range(31)}
    first, *via, last = units
    traffic = {"far": {"from": first, "via": via, "to": last}}
    replay = gems_des.run(gems_des.load({"duration": 5, "units": units, "traffic": traffic}))
    ends_s = [end_s for (end_s,) in marked(chart_of(replay, "sequence"), "Hop", "x1")]
    assert ends_s == pytest.approx(np.arange(1, 31) / 10)


def test_the_default_sequence_is_the_slowest(jammed):
    assert "of second: delivered in 33 s" in chart_of(jammed, "sequence").title


def test_availability_and_load_are_shares_of_the_run(jammed):
    links = chart_of(jammed, "availability")
    assert links.y.rows[0] == "a → b"
    assert marked(links, "OK", "right")[0] == (pytest.approx(100 * (60 - 12 - 11) / 60),)
    load = chart_of(jammed, "load")
    assert marked(load, "On air", "right") == [(50,)]
    assert marked(load, "Failed hops", "right") == [(pytest.approx(100 * 40 / 60),)]


def test_exposure_counts_two_sensors_at_once_as_one():
    ear = {"type": "sensor", "side": "red"}
    units = {"buzz": {"type": "jammer", "position": [5, 5], "power": 10}}
    units |= {"left": ear | {"position": [4, 5]}, "right": ear | {"position": [6, 5]}}
    timeline = [{"at": 7, "set": {"buzz.active": False}}]
    replay = gems_des.run(gems_des.load({"duration": 20, "units": units, "timeline": timeline}))
    assert marked(chart_of(replay, "exposure"), "Confirmed", "left", "right") == [(0, 7)]


def test_emdar_error_is_measured_from_a_moving_observer():
    vessels = {
        "scout": {"position": [0, 0, 0], "speed": 10, "emdar": True},
        "hulk": {"position": [0, 400, 300], "systems": {"fire": {"emits": {"ir": 100}}}},
    }
    level5 = {"modify": 6, "cutoff": 100}
    space = {"vessels": vessels, "profiles": {"ir": {"level5": level5}}}
    errors = blip_errors(gems_des.run(gems_des.load({"duration": 399, "space": space})))
    near = errors.filter(level=5)
    expected = np.hypot(400 - 10 * near["time_s"].to_numpy(), 300)
    assert near["true_range"].to_numpy() == pytest.approx(expected)
    # The mean distance from the centre of a square is 0.3826 of its side, here 60.
    assert len(near) > 200
    assert near["error"].mean() == pytest.approx(0.3826 * 60, rel=0.1)


def test_contacts_tell_why_each_was_missed(cases):
    chart = chart_of(gems_des.run(gems_des.load(cases / "emdar-geometry.yaml")), "emdar-contacts")
    for label, target in {"Masked": "hidden", "Out of range": "beyond", "Silent": "bow-on"}.items():
        assert marked(chart, label, "tip") == [(f"scout watching {target}: {label}, 100%",)]


def test_many_messages_are_drawn_by_period():
    replay = pair(every=0.2, duration=MOST_DOTS)
    for name in ("latency", "latency-time", "time-spent"):
        assert sum(len(mark.frame) for mark in chart_of(replay, name).marks) < 500
    medians = marked(chart_of(replay, "latency-time"), "p50", "y")
    assert [y for (y,) in medians[:120]] == pytest.approx([0.1] * 120)


@pytest.mark.parametrize("name", CHARTS)
def test_a_run_with_nothing_in_it_says_what_to_add(name):
    units = {"a": {"type": "transceiver", "position": [1, 1]}}
    with pytest.raises(NothingToPlot, match=r"Add a|`gems links`|give one"):
        gems_des.plot(gems_des.run(gems_des.load({"duration": 1, "units": units})), name)


@pytest.mark.parametrize("backend", ["bokeh", "matplotlib"])
def test_every_plot_renders_without_complaint(backend, monkeypatch):
    complaints = []  # HoloViews only logs a hook that fails.
    monkeypatch.setattr(logging.Logger, "handle", lambda _, record: complaints.append(record))
    replay = gems_des.run(gems_des.load("ground-and-space"))
    for name in CHARTS.keys() - {"exposure"}:
        figure = hv.render(gems_des.plot(replay, name, backend=backend), backend=backend)
        title = figure.title.text if backend == "bokeh" else figure.axes[0].get_title("left")
        assert title == chart_of(replay, name).title
    assert not [record for record in complaints if record.levelno >= logging.WARNING]


def test_names_stay_text_in_a_picture(gems, tmp_path):
    pair(sender=AWKWARD, flow=f"{AWKWARD}!").save("run.gems")
    assert gems("plot", "run.gems", "sequence", "--message", 2, "-o", "way.svg").status == 0
    texts = list(ElementTree.parse(tmp_path / "way.svg").getroot().itertext())
    assert f"{AWKWARD} → b" in texts
    assert f"Message 2 of {AWKWARD}!: delivered in 0.1 s" in texts


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["latensy", "-o", "a.png"], "did you mean 'latency'"),
        (["latency", "--flow", "chta", "-o", "a.png"], "did you mean 'chat'"),
        (["sequence", "--message", "99", "-o", "a.png"], "no message 99"),
        (["load", "--flow", "chat", "-o", "a.png"], "not drawn for one flow"),
        (["latency", "-o", "a.gif"], "must end in .png"),
        (["latency", "-o", "taken.png"], "already exists"),
        (["emdar-error", "-o", "a.png"], "No EMDAR"),
    ],
)
def test_a_bad_request_writes_nothing(gems, tmp_path, arguments, reason):
    pair().save("run.gems")
    (tmp_path / "taken.png").write_text("mine")
    status, _, err = gems("plot", "run.gems", *arguments)
    assert (status, reason in " ".join(err.split())) == (2, True)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["run.gems", "taken.png"]
    assert (tmp_path / "taken.png").read_text() == "mine"


def test_a_heatmap_picture_has_north_at_the_top(gems, tmp_path):
    rows = [[100] * 9] * 4 + [[5000] * 9] + [[100] * 9] * 4
    units = f"{{'{AWKWARD}': {{type: transceiver, position: [0.45, 0.05]}}}}"
    (tmp_path / "wall.yaml").write_text(f"duration: 1\nterrain: {{rows: {rows}}}\nunits: {units}")
    assert gems("heatmap", "wall.yaml", AWKWARD, "-o", "sight.png").status == 0
    pixels = imread(tmp_path / "sight.png")
    red, _, blue = pixels[[len(pixels) // 5, len(pixels) * 3 // 4], pixels.shape[1] // 3, :3].T
    north_yellowness, south_yellowness = red - blue
    assert north_yellowness == 0
    assert south_yellowness > 0.3
