"""The map in a real browser, served and exported."""

import numpy as np
import pytest
from playwright.sync_api import expect

import gems_des
from gems_des.replay import state
from gems_des.views.ground.page import MAP

MARKUP = "<img><b>$$x$$ {0} ![a](//x.invalid/a)"


@pytest.fixture(scope="module")
def duel():
    """Hops take 10 s. `ear` confirms `a`, 1 km away, and hears `b` faintly, 14 km due east."""
    radio = {"type": "transceiver", "frequency": 30, "power": 4}
    red = {"side": "red", "frequency": 30}
    scenario = {
        "name": f"</title>{MARKUP}",
        "duration": 3600,
        "terrain": {"flat": 100, "size": [15, 10]},
        "units": {
            "a": radio | {"position": [1, 6]},
            "b": radio | {"position": [15, 5]},
            "ear": red | {"type": "sensor", "position": [1, 5]},
            MARKUP: red | {"type": "jammer", "position": [14, 3], "active": False},
        },
        "traffic": {
            "out": {"from": "a", "to": "b", "start": 10, "every": 1, "count": 3},
            "back": {"from": "b", "to": "a", "start": 100},
        },
        "timeline": [
            {"at": 1234.5, "set": {f"{MARKUP}.active": True}, "note": f"</script>{MARKUP}"},
            {"at": 1234.6, "set": {f"{MARKUP}.active": False}},
        ],
    }
    return gems_des.run(gems_des.load(scenario))


def the_map(page):
    return page.locator(".map:visible")


def wait_for(page, time_s):
    expect(the_map(page)).to_have_attribute("data-time", f"{time_s:g}")


def seek(page, time_s):
    page.evaluate("time_s => Bokeh.documents[0].gemsPlayhead.pauseAt(time_s)", time_s)
    wait_for(page, time_s)


def layer(page, name):
    return the_map(page).evaluate("(el, name) => el.page.layers.sources[name].data", name)


def click_at(page, x_km, y_km):
    """Finds the pixel by Bokeh's own scales."""
    place = """(el, [x, y]) => {
      const view = el.page.camera.plotView(), {left, top} = view.el.getBoundingClientRect()
      const {x_scale, y_scale} = view.frame_view
      return [left + x_scale.compute(x), top + y_scale.compute(y)]
    }"""
    page.mouse.click(*the_map(page).evaluate(place, [x_km, y_km]))


def test_a_trainer_plays_seeks_selects_and_switches_side(show, duel):
    page = show(duel, pages=[MAP])
    wait_for(page, 0)
    _plays_and_steps(page)
    _selects(page)
    _reaches_a_brief_loss(page)
    _sees_as_red(page)
    expect(page.get_by_role("heading", level=1)).to_have_text(f"</title>{MARKUP}")
    assert page.title() in ("Test", f"</title>{MARKUP}")
    assert page.locator("img").count() == 0


def _plays_and_steps(page):
    for time_s in (10, 11, 12, 20):
        page.keyboard.press("ArrowRight")
        wait_for(page, time_s)
    page.keyboard.press("ArrowLeft")
    wait_for(page, 12)
    seek(page, 15)
    assert layer(page, "messages")["x"] == [8]
    assert layer(page, "queues")["text"] == ["2"]
    page.get_by_label("Messages", exact=True).uncheck()
    assert layer(page, "messages")["x"] == []
    page.get_by_label("Messages", exact=True).check()

    page.keyboard.press("[")
    seek(page, 16)
    page.keyboard.press("]")
    page.get_by_label("Speed").select_option("10")
    page.keyboard.press("Space")
    expect(the_map(page)).not_to_have_attribute("data-time", "16")
    page.wait_for_timeout(400)  # Four times round the loop.
    page.get_by_label("Speed").focus()  # As a list is left after a click on it.
    page.keyboard.press("Space")
    expect(page.get_by_label("Play (Space)")).to_be_visible()
    assert 8 <= layer(page, "messages")["x"][0] <= 9.4
    page.keyboard.press("L")


def _selects(page):
    inspector = page.get_by_label("Inspector")
    click_at(page, 1, 6)
    expect(inspector).to_contain_text("30 MHz, narrow")
    # 4 x 1.21 x (1000 / 30) / (d + 1)^2 falls to 0.5.
    assert layer(page, "inner_ring")["radius"] == [pytest.approx(16.963, abs=1e-3)]
    page.wait_for_function(
        "el => el.page.layers.sources.sight.data.url.length", arg=the_map(page).element_handle()
    )
    click_at(page, 4.5, 5.75)
    expect(inspector.get_by_role("img", name="Terrain profile")).to_be_visible()
    expect(inspector).to_contain_text("the model does not use it")
    page.get_by_label("Zoom in").click()
    zoom = "el => [el.page.model.figure.x_range.start, el.page.model.figure.x_range.end]"
    before = the_map(page).evaluate(zoom)
    seek(page, 500)
    assert the_map(page).evaluate(zoom) == before
    expect(inspector).to_contain_text("100% of the signal")
    page.get_by_label("Clear the selection").click()


def _reaches_a_brief_loss(page):
    page.get_by_label("20:34.5  Link a ↔ b is jammed").click()
    wait_for(page, 1234.5)
    assert len(layer(page, "link_jammed")["x0"]) > 0
    expect(page.locator(".caption")).to_contain_text(f"</script>{MARKUP}")
    page.keyboard.press("PageDown")
    wait_for(page, 1234.6)
    assert layer(page, "link_jammed")["x0"] == []


def _sees_as_red(page):
    page.get_by_role("button", name="red", exact=True).click()
    expect(page.get_by_text("Only what red knew")).to_be_visible()
    expect(page.get_by_text("As last confirmed")).to_be_visible()
    seek(page, 105)
    assert sorted(layer(page, "units")["x"]) == [1, 14]
    assert layer(page, "link_ok")["x0"] == layer(page, "messages")["x"] == []
    assert (layer(page, "fixes")["x"], layer(page, "fixes")["y"]) == ([1], [6])
    cone = layer(page, "cones")
    assert np.degrees([*cone["start_angle"], *cone["end_angle"]]) == pytest.approx([-10, 10])
    confirming = page.get_by_role("button", name="ear first confirms Contact 1")
    expect(confirming).to_have_count(2)  # On the strip and in the list.
    seek(page, 5)
    assert layer(page, "fixes")["x"] == layer(page, "cones")["x"] == []
    expect(confirming).to_have_count(0)


def test_a_long_run_is_fetched_a_window_at_a_time(show_served, cases, monkeypatch):
    monkeypatch.setattr(state, "WINDOW_ROWS", 4)
    page = show_served(gems_des.run(gems_des.load(cases / "jammed-mid-hop.yaml")), pages=[MAP])
    wait_for(page, 0)
    held, count = the_map(page).evaluate(
        "({page: {feed}}) => [feed.kept.window.size, feed.run.starts_s.length]"
    )
    assert held == 1 < count
    seek(page, 55)
    assert layer(page, "messages")["x"] == [3.5]
    for time_s in (50, 45, 42, 34, 24, 14):
        page.keyboard.press("ArrowLeft")
        wait_for(page, time_s)


def test_a_note_is_saved_and_deleted(show_served, duel, tmp_path):
    duel.save(file := tmp_path / "run.gems")
    page = show_served(gems_des.open_replay(file), pages=[MAP])
    seek(page, 42)
    page.keyboard.press("n")
    page.keyboard.type("look - no link <b>\n")
    expect(page.locator(".caption")).to_contain_text("look - no link <b>")
    (note,) = gems_des.open_replay(file).header.annotations
    assert (note.time_s, note.text) == (42, "look - no link <b>")
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_label("Delete this note").click()
    expect(page.get_by_label("Delete this note")).to_have_count(0)
    assert gems_des.open_replay(file).header.annotations == ()


def test_a_file_has_the_heatmap_and_profile_of_every_place_a_unit_goes(show_exported, cases):
    moves = {"shoulder-b.waypoints": [[0.55, 0.05]], "shoulder-b.speed": 360, "duration": 3}
    scenario = gems_des.load(cases / "ridge.yaml").with_values(moves)
    page = show_exported(gems_des.run(scenario), side="shoulder", pages=[MAP])
    inspector = page.get_by_label("Inspector")
    inspector.get_by_label("Unit").select_option("shoulder-b")
    for time_s in (3, 1, 0):
        seek(page, time_s)
        expect(inspector).to_contain_text("All the signal survives")
    inspector.get_by_role("button", name="shoulder-a").click()
    for time_s in (0, 2):  # One cell stands 100 m above the ray, wherever it ends.
        seek(page, time_s)
        expect(inspector).to_contain_text("Intrusion100 m")
        expect(inspector).to_contain_text("80% of the signal")
