"""The sandbox in a real browser."""

import pytest
from playwright.sync_api import expect

import gems_des
from tests.views.sandbox_driving import Driver, site_of

# At power 5 and 1000 MHz, a link on this plain reaches less than 3 km.
PLAIN = """\
# A comment that must survive.
duration: 1 min
units:
  a: {type: transceiver, position: [4, 7]}
  b: {type: transceiver, position: [9, 7]}
"""


@pytest.fixture
def file(tmp_path):
    (file := tmp_path / "plain.yaml").write_text(PLAIN)
    return file


@pytest.fixture
def user(file, serve, visit):
    return Driver(visit(serve(site_of(file, file.parent).page)))


def test_the_map_follows_a_drag_and_edits_outlast_undo_redo_and_a_reload(user, file):
    user.wait_for_lines("link_out_of_range", 1)
    user.carry((9, 7), (5, 8))
    user.wait_for_lines("link_ok", 1)  # Before it is let go.
    user.page.mouse.up()
    user.settle()
    assert user.places() == [(4, 7), (5, 8)]
    assert user.layer("inner_ring")["x"] == [pytest.approx(5, abs=0.05)]
    assert user.layer("sight")["url"][0].startswith("data:image/png")

    user.page.keyboard.press("Control+z")
    user.wait_for_lines("link_out_of_range", 1)
    assert user.places() == [(4, 7), (9, 7)]
    user.page.reload()
    user.settle()
    user.press("Redo")
    user.wait_for_lines("link_ok", 1)
    user.page.reload()
    user.settle()
    assert user.places() == [(4, 7), (5, 8)]
    assert file.read_text() == PLAIN


def test_units_are_added_tuned_renamed_downloaded_and_deleted(user, tmp_path):
    user.drag((9, 7), (5, 7))
    user.press("Jammer")
    user.click((4.5, 7.4))
    user.wait_for_lines("link_jammed", 1)
    user.type("Frequency", "2.4 GHz")
    user.wait_for_lines("link_ok", 1)
    user.type("Power", "11")
    expect(user.page.locator(".toast")).to_contain_text("10")
    expect(user.page.get_by_label("Power", exact=True)).to_have_value("5")
    user.page.get_by_label("Mast slider").press("End")
    name = "<img><b>$$x$$ {0}"
    user.type("Name", name)
    expect(user.page.locator(".inspector h2")).to_have_text(name)

    (saved := tmp_path / "saved.yaml").write_text(user.download(), "utf-8")
    jammer = gems_des.load(saved).units[name]
    assert (jammer.side, jammer.frequency_mhz, jammer.power, jammer.mast_m) == ("red", 2400, 5, 10)
    user.page.keyboard.press("Delete")
    expect(user.page.locator(".toast")).to_contain_text("Deleted")
    user.press("Sensor")
    user.click((4.5, 7.4))
    user.wait_for_lines("confirmed", 2)
    expect(user.page.get_by_text("Spectrum at sensor1")).to_be_visible()


def test_a_failed_link_is_explained_in_one_click_and_mended_in_another(user):
    user.click((7.5, 7))
    expect(user.page.locator(".verdict")).to_contain_text("Too far")
    user.page.locator(".fix", has_text="MHz").get_by_role("button", name="Apply").click()
    expect(user.page.locator(".verdict")).to_contain_text("The link works")
    user.wait_for_lines("link_ok", 1)


def test_a_flow_is_drawn_planned_and_run_into_its_replay(user, tmp_path):
    page = user.page
    user.press("Flow")
    user.drag((4, 7), (9, 7))
    user.press("Plan relays")
    user.press("Link or detection")
    expect(page.get_by_role("button", name="Swap")).to_be_visible()
    expect(page.locator("button[name=fix]").first).to_be_visible()  # The bar comes before the body.
    page.get_by_role("button", name="Plan", exact=True).click()
    expect(page.get_by_role("cell", name="relay-2").first).to_be_visible()
    page.get_by_label("relays").fill("1")
    page.get_by_label("relays").press("Enter")
    expect(page.get_by_role("cell", name="relay-2")).to_have_count(0)
    user.press("Apply")
    user.wait_for_lines("link_ok", 2)
    user.press("Run")
    expect(page.get_by_role("tab", name="Map")).to_have_attribute("aria-selected", "true")
    expect(page.locator(".map")).to_have_attribute("data-time", "0")
    page.get_by_role("link", name="Sandbox").click()
    user.settle()
    user.press("Save the last replay")
    expect(page.locator(".toast")).to_contain_text("kept.gems")
    messages = gems_des.open_replay(tmp_path / "kept.gems").messages
    assert messages.filter(flow="flow1")["hops"][0] == 2


def test_the_view_follows_the_file_and_shows_its_mistakes(user, file):
    user.drag((9, 7), (5, 8))
    file.write_text(PLAIN.replace("[4, 7]", "[4, 7], power: lots"))
    expect(user.page.get_by_role("alert")).to_contain_text("plain.yaml:4")
    assert user.places() == [(4, 7), (5, 8)]
    file.write_text(PLAIN.replace("[4, 7]", "[12, 3]"))
    user.wait_for_lines("link_out_of_range", 1)
    expect(user.page.get_by_role("alert")).to_be_hidden()
    assert user.places() == [(12, 3), (5, 8)]
    with user.page.expect_navigation():
        file.write_text(file.read_text() + "terrain: {flat: 100, size: 20}\n")
    user.settle()
    assert user.map.evaluate("el => el.page.camera.size_km") == [20, 20]


def test_space_alone_opens_on_its_run_and_follows_the_file(tmp_path, serve, visit):
    text = "duration: 5\nspace: {vessels: {scout: {position: [0, 0, 0], emdar: true}}}\n"
    (file := tmp_path / "void.yaml").write_text(text)
    page = visit(serve(site_of(file).page))
    expect(page.get_by_role("tab", name="EMDAR")).to_be_visible()
    file.write_text(text + "nmae: Renamed\n")
    expect(page.get_by_role("alert")).to_contain_text("void.yaml:3")
    file.write_text(text + "name: Renamed\n")
    expect(page.get_by_role("heading", name="Renamed")).to_be_visible()
