"""The spectrum analyser in a browser, and what it is sent."""

import math

import pytest
from playwright.sync_api import expect

import gems_des
from gems_des.replay.viewpoint import Viewpoint, seen_from
from gems_des.views.application import Application, Showing
from gems_des.views.page import Page
from gems_des.views.spectrum import SPECTRUM, SpectrumPanel, analyser

FOE = "<b>foe</b>"
LIT_COLUMNS = """(canvas) => {
  const {data, width} = canvas.getContext("2d").getImageData(60, 10, canvas.width - 80, 40)
  const lit = new Set()
  for (let i = 0; i < data.length; i += 4) {
    if (data[i + 1] > data[i + 2] + 30) lit.add((i / 4) % width)
  }
  return lit.size
}"""


@pytest.fixture(scope="module")
def replay():
    """Red's jammer is on 300 MHz from 10 s, and on 1000 MHz from 20 s."""
    units = {
        "owl": {"type": "sensor", "position": [1, 1]},
        "bat": {"type": "sensor", "position": [14, 14]},
        "lynx": {"type": "sensor", "side": "red", "position": [3, 1]},
        FOE: {"type": "jammer", "side": "red", "position": [2, 1], "frequency": 300},
    }
    units[FOE]["active"] = False
    timeline = [
        {"at": 10, "set": {f"{FOE}.active": True}},
        {"at": 20, "set": {f"{FOE}.frequency": 1000}},
    ]
    return gems_des.run(gems_des.load({"duration": 30, "units": units, "timeline": timeline}))


def seek(page, time_s):
    page.evaluate("(time_s) => Bokeh.documents[0].gemsPlayhead.seek(time_s)", time_s)


def plot(page, name):
    return page.get_by_role("img", name=name)


def expect_signals(page, text):
    expect(plot(page, "Spectrum")).to_have_attribute("aria-description", text)


def point_at(page, frequency_mhz):
    box = plot(page, "Spectrum").bounding_box()
    x = box["x"] + 58 + (box["width"] - 76) * math.log(frequency_mhz / 30, 100)
    page.mouse.move(x, box["y"] + box["height"] - 45, steps=2)


def test_it_follows_the_playhead_and_shows_nothing_of_the_future(show, replay):
    page = show(replay, pages=[SPECTRUM])
    seek(page, 9)
    expect_signals(page, "0 signals")
    assert plot(page, "Waterfall").evaluate(LIT_COLUMNS) == 0
    seek(page, 19)
    expect_signals(page, "1 signal")
    assert 3 <= plot(page, "Waterfall").evaluate(LIT_COLUMNS) <= 6
    point_at(page, 300)
    # 5 x 1.21 x 1000 / 300 / (1 + 1)^2
    expect(page.locator(".analyser .tip")).to_contain_text(
        f"{FOE}: 300 MHz, 1 MHz wide\nReceived 5.04"
    )
    page.get_by_role("button", name="Zoom to signals").click()
    assert plot(page, "Waterfall").evaluate(LIT_COLUMNS) > 20
    page.get_by_role("button", name="Whole dial").click()
    seek(page, 30)
    point_at(page, 1000)
    expect(page.locator(".analyser .tip")).to_contain_text("Faint, with the threshold at 1.75")
    page.get_by_label("Sensor").select_option("bat")
    expect_signals(page, "0 signals")


def test_a_side_is_sent_only_its_own_sensors_and_no_foreign_name(show_served, replay):
    known = seen_from(replay, Viewpoint("side", "blue"))
    for is_served in (True, False):
        component = analyser.SpectrumPage(known, is_served=is_served)
        component._handle_msg(["lynx", 15])
        sent = repr(component.param.values())
        assert "owl" in sent
        assert [word for word in ("lynx", "foe", "x_km") if word in sent] == []
    page = show_served(replay, side="blue", pages=[SPECTRUM])
    seek(page, 15)
    expect(page.get_by_label("Sensor").locator("option")).to_have_text(["owl", "bat"])
    point_at(page, 300)
    expect(page.locator(".analyser .tip")).to_contain_text("Unknown signal: 300 MHz")


def test_a_long_run_is_served_in_windows_and_an_export_says_where_it_ends(show, monkeypatch):
    jammer = {"type": "jammer", "position": [2, 1], "duty": {"on": 1, "off": 1}}
    units = {"owl": {"type": "sensor", "position": [1, 1]}, "pulse": jammer}
    monkeypatch.setattr(analyser, "WINDOW_SPELLS", 10)
    page = show(gems_des.run(gems_des.load({"duration": 100, "units": units})), pages=[SPECTRUM])
    seek(page, 1.5)
    expect_signals(page, "0 signals")
    seek(page, 80.5)
    if page.url.startswith("file:"):
        expect(page.get_by_text("An exported file cannot hold")).to_be_visible()
    else:
        expect_signals(page, "1 signal")


def test_the_panel_follows_a_scenario(serve, visit, replay):
    scenario = replay.scenario_at(15)
    panel = SpectrumPanel()
    panel.listen(scenario, "lynx", side="blue")
    assert panel.sweeps == []
    pages = [Page("Panel", lambda *_: True, lambda _: panel)]
    page = visit(serve(lambda: Application(Showing(replay), pages=pages).shell))
    expect(page.get_by_text("Select a sensor")).to_be_visible()
    panel.listen(scenario, "owl", side="blue")
    expect_signals(page, "1 signal")
    expect(page.get_by_text("Threshold 1.75")).to_be_visible()
    panel.listen(scenario.with_values({"owl.position": [14, 1]}), "owl", side="blue")
    expect_signals(page, "0 signals")
