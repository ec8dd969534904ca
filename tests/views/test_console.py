"""The EMDAR console in a browser, and what it is sent."""

import base64
import gzip
import re

import numpy as np
import panel as pn
import pytest
from playwright.sync_api import expect

import gems_des
from gems_des.replay.viewpoint import seen_from, viewpoint_named
from gems_des.views.application import Application, Showing
from gems_des.views.emdar import console
from gems_des.views.emdar.console import CONSOLE, Console
from gems_des.views.emdar.tables import watch
from gems_des.views.page import Page

RAIDER = "<i>raider</i>"
INFRARED_PIXELS = """(canvas) => {
  const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height)
  return data.filter((red, i) => i % 4 == 0 && red > 200 && data[i + 1] < 100).length
}"""


def hunt(duration=40, cosmic=False, timeline=()):
    """The raider is 2000 grids ahead, at level 4, until it goes dark at 20 s."""
    exact = {f"level{level}": {"modify": 0} for level in range(1, 6)}
    space = {
        "cosmic": cosmic,
        "profiles": {"ir": exact},
        "vessels": {
            "scout": {"position": [0, 0, 0], "emdar": True},
            RAIDER: {"position": [0, 2000, 0], "systems": {"drive": {"emits": {"ir": 100}}}},
            "lurker": {"position": [4321.125, 0, 0], "systems": {"drive": {"emits": {"ir": 90}}}},
        },
        "bodies": {"Ganymede": {"position": [1234.5625, 0, 0], "radius": 200}},
        "radiation": {"nebula": {"position": [0, -4000, 0], "band": "radio", "intensity": 4}},
        "injections": {
            "decoy": {"vessel": "scout", "array": "port", "range": 900, "band": "radio", "level": 3}
        },
    }
    dark = {"at": 20, "set": {f"{RAIDER}.drive.output": 0}, "note": "It goes dark"}
    return gems_des.load({"duration": duration, "space": space, "timeline": [dark, *timeline]})


def seek(page, time_s):
    page.evaluate("(time_s) => Bokeh.documents[0].gemsPlayhead.seek(time_s)", time_s)


def status(page, array):
    return page.locator(f"[data-display={array}] .status")


def point_at_raider(page):
    box = page.get_by_role("img", name="Plan view").bounding_box()
    radius = min(box["width"] / 2, box["height"] / 2 + 12) - 40
    page.mouse.move(
        box["x"] + box["width"] / 2, box["y"] + box["height"] / 2 - 0.4 * radius, steps=2
    )


def alone(component):
    page = Page("EMDAR", lambda *_: True, lambda _: component)
    return {"pages": [page], "side": "scout"}


def test_the_console_places_each_blip_and_tells_each_miss(show_exported, cases):
    page = show_exported(
        gems_des.run(gems_des.load(cases / "emdar-geometry.yaml")), pages=[CONSOLE]
    )
    expect(status(page, "forward")).to_have_text("045° to 135° · 1 blip")
    for array, count in {"aft": "1 blip", "port": "2 blips", "starboard": "0 blips"}.items():
        expect(status(page, array)).to_contain_text(count)
    page.get_by_role("switch").click()
    expect(page.locator(".contact header")).to_have_text(
        [
            *("aboveShown", "beforeShown", "beyondOut of range", "bow-onSilent", "closeShown"),
            *("dazzledLost in background", "edgeShown", "hiddenMasked"),
        ]
    )


def test_filter_reveal_seek_and_play(show):
    page = show(gems_des.run(hunt()), pages=[CONSOLE])
    forward = page.get_by_role("img", name="forward")
    expect(status(page, "forward")).to_contain_text("1 blip")
    seek(page, 10)
    assert forward.evaluate(INFRARED_PIXELS) > 50
    assert page.get_by_role("img", name="aft").evaluate(INFRARED_PIXELS) == 0
    page.get_by_label("IR", exact=True).uncheck()
    assert forward.evaluate(INFRARED_PIXELS) == 0
    page.get_by_label("IR", exact=True).check()

    point_at_raider(page)
    expect(page.locator(".station .tip")).to_have_text("IR, level 4 2,000 grids forward, at 0:10.0")
    expect(page.get_by_text("lurker")).to_have_count(0)
    page.get_by_role("switch").click()
    expect(page.locator(".contact header")).to_have_text([f"{RAIDER}Shown", "lurkerMasked"])
    point_at_raider(page)
    expect(page.locator(".station .tip")).to_contain_text(f"Vessel: {RAIDER}")

    seek(page, 19.5)
    page.get_by_role("button", name="Play").click()
    expect(page.locator(".contact header").first).to_have_text(f"{RAIDER}Silent")
    expect(status(page, "forward")).to_contain_text("0 blips")
    page.get_by_role("switch").click()
    expect(page.locator(".contact").first).to_be_hidden()


def test_a_vessels_exported_copy_carries_no_truth(gems, visit, tmp_path):
    def leaks(file):
        text = (tmp_path / file).read_text(encoding="utf-8")
        arrays = re.findall(
            r'"type":\s*"bytes",\s*"data":\s*"([^"]+)"', text.replace("&quot;", '"')
        )
        raw = b"".join(gzip.decompress(base64.b64decode(array)) for array in arrays)
        words = ("raider", "lurker", "Ganymede", "nebula", "decoy", "goes dark", "1234.5625")
        found = [word for word in words if word in text]
        return found + ["position"] * (np.float64(4321.125).tobytes() in raw)

    gems_des.run(hunt(cosmic=True)).save("hunt.gems")
    assert gems("export", "hunt.gems", "-o", "all.html").status == 0
    assert gems("export", "hunt.gems", "--side", "scout", "-o", "scout.html").status == 0
    assert len(leaks("all.html")) == 8
    assert leaks("scout.html") == []
    page = visit((tmp_path / "scout.html").as_uri())
    expect(status(page, "forward")).to_contain_text("blip")
    expect(page.get_by_role("switch")).to_have_count(0)
    expect(page.get_by_role("tab")).to_have_text(["EMDAR"])


def test_without_truth_the_whole_replay_gives_no_more_than_the_operators():
    replay = gems_des.run(hunt(cosmic=True, timeline=[{"at": 30, "set": {"space.cycle": 2}}]))
    own = seen_from(replay, viewpoint_named(replay, "scout"))
    sent, known = (watch(run, "scout", 0, 40, truth=False) for run in (replay, own))
    np.testing.assert_equal(sent, known)
    assert [settings["cycle_s"] for settings in sent["settings"]] == [1, 2]


def test_a_browser_cannot_choose_another_vessel():
    replay = gems_des.run(hunt().with_values({"lurker.emdar": True}))
    component = Console(replay, ["scout"])
    component.param.update(observers=["lurker"], observer="lurker", revealed=True)
    (held,) = component.watches
    assert (held["observer"], "truth" in held) == ("scout", False)


def test_a_long_run_comes_a_window_at_a_time(show_served, monkeypatch):
    monkeypatch.setattr(console, "WINDOW_BLIPS", 1)
    back = {"at": 1500, "set": {f"{RAIDER}.drive.output": 100}}
    replay = gems_des.run(hunt(2000, timeline=[back, {"at": 1900, "set": {"scout.emdar": False}}]))
    component = Console(replay, ["scout"])
    page = show_served(replay, **alone(component))
    assert component.watches[0]["end_s"] < 1000
    for time_s, shown in ((1000, "0 blips"), (1600, "1 blip"), (1950, "off"), (0, "1 blip")):
        seek(page, time_s)
        expect(status(page, "forward")).to_contain_text(shown)


def test_it_follows_a_growing_replay_and_takes_marks(serve, visit):
    early, later = (gems_des.run(hunt(duration)) for duration in (10, 40))
    component, documents = Console(early, ["scout"], marking=True), []

    def application():
        documents.append(pn.state.curdoc)
        pages = alone(component)["pages"]
        return Application(Showing(later), [viewpoint_named(later, "scout")], pages).shell

    page = visit(serve(application))
    seek(page, 5)
    point_at_raider(page)
    page.mouse.down()
    page.mouse.up()
    seek(page, 30)
    expect(status(page, "forward")).to_contain_text("1 blip")
    documents[0].add_next_tick_callback(lambda: component.extend(later))
    expect(status(page, "forward")).to_contain_text("0 blips")
    place = {"observer": "scout", "time_s": 5, "array": "forward", "range": pytest.approx(2000)}
    assert component.marks == [place | {"band": "ir", "level": 4}]


def test_space_with_no_emdar_says_so(show_exported):
    space = {"vessels": {"hulk": {"position": [0, 0, 0]}}}
    page = show_exported(gems_des.run(gems_des.load({"duration": 5, "space": space})))
    expect(page.get_by_text("No vessel has EMDAR")).to_be_visible()
