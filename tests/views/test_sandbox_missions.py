"""Missions in the sandbox, in a real browser: winning, the limits, and what stays hidden."""

import re

import pytest
from playwright.sync_api import expect

from gems_des.scenario.bundled import course
from tests.views.sandbox_driving import Driver, site_of

MISSION = """\
name: Get through
duration: 30 s
units:
  a: {type: transceiver, position: [4, 7]}
  b: {type: transceiver, position: [8, 7]}
  owl: {type: sensor, position: [2, 2]}
  lurker: {type: jammer, side: red, position: [13.579, 12.468], frequency: 30.5, group: covert}
  snoop: {type: sensor, side: red, position: [11.357, 1.246], frequency: 2345.67, group: covert}
traffic:
  call: {from: a, to: b}
timeline:
  - {at: 5, set: {lurker.power: 2}, note: The plot twist}
expect: {call.delivered_share: 1, snoop.heard_s: 0}
mission:
  briefing: Join the posts.
  change: {owl: {position: anywhere}}
  place: {transceiver: {position: [[3, 5], [9, 11]], power: [0, 5]}}
  hidden: [covert]
  objectives: {call.delivered_share: The call arrives., snoop.heard_s: Nobody hears.}
  hints: [Halfway is best., The last resort]
  next: lesson-1-power
"""
SECRETS = ("lurker", "snoop", "covert", "13.579", "12.468", "11.357", "2345.67", "The plot twist")


@pytest.fixture
def file(tmp_path):
    (file := tmp_path / "mission.yaml").write_text(MISSION)
    return file


def send(user, act):
    """As a page would that had no limits of its own."""
    return user.map.evaluate("(el, act) => el.page.ask(act)", act)


def test_a_mission_is_lost_then_won_within_its_limits(file, serve, visit):
    url = serve(site_of(file).page)
    user = Driver(page := visit(url))
    expect(page.get_by_role("button", name="Jammer")).to_be_hidden()
    user.press("Run")
    expect(page.locator("li.missed")).to_contain_text(re.compile("The call arrives.*too far"))
    expect(page.locator("li.met")).to_contain_text("Nobody hears.")

    user.drag((8, 7), (5, 7))
    user.press("Transceiver")
    user.click((6, 2))
    expect(page.locator(".toast")).to_contain_text("5 to 11 km north")
    user.click((6, 10))
    user.drag((6, 10), (6, 13))
    assert user.places() == [(4, 7), (8, 7), (2, 2), (6, 11)]
    for act in (
        {"do": "set", "name": "b", "values": {"position": [5, 7]}},
        {"do": "set", "name": "radio1", "values": {"power": 9}},
        {"do": "set", "name": "call", "values": {"every": 1}},
        {"do": "add", "type": "transceiver", "position": [6, 7]},
        {"do": "delete", "name": "b"},
        {"do": "setting", "path": "duration", "value": "1"},
        {"do": "save"},
    ):
        assert "problem" in send(user, act), act

    user.drag((6, 11), (6, 7))
    user.press("Run")
    expect(page.locator(".outcome")).to_contain_text("Mission accomplished")
    page.reload()
    expect(page.locator("li.met")).to_have_count(2)
    classmate = Driver(visit(url))
    assert len(classmate.places()) == 3
    user.press("Next")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Lesson 1")
    expect(page.get_by_label("Course")).to_contain_text("Get through ✓")
    page.get_by_label("Course").select_option(f"?open={list(course())[-1]}")
    expect(page.get_by_role("tab", name="Drill")).to_be_visible()


@pytest.mark.parametrize("is_hidden", [True, False])
def test_hidden_enemies_reach_no_browser(file, serve, visit, is_hidden):
    """With nothing hidden the same steps do carry the secrets, so the search can find them."""
    file.write_text(MISSION if is_hidden else MISSION.replace("[covert]", "[]"))
    page, carried = visit(serve(site_of(file, file.parent).page)), []
    page.on("websocket", lambda ws: ws.on("framereceived", lambda data: carried.append(str(data))))
    carried.append(page.reload().text())
    user = Driver(page)
    user.click((2, 2))
    expect(page.get_by_text("Spectrum at owl")).to_be_visible()
    carried.append(user.download())
    if is_hidden:
        user.press("A hint")
        expect(page.locator(".hint", has_text="Halfway")).to_be_visible()
        assert "no such" in send(user, {"do": "explain", "a": "a", "b": "lurke"})["problem"]
        assert "no such" in send(user, {"do": "spectrum", "name": "snop"})["problem"]
        user.click((7, 7))
        expect(page.locator(".verdict")).to_contain_text("Too far")
        user.press("Plan relays")
        with page.expect_download() as download:
            user.press("Save as a scenario")
        carried.append(download.value.path().read_text("utf-8"))
        page.get_by_role("tab", name="Sandbox").click()
        file.write_text(MISSION.replace("30.5", "thirty"))
        expect(page.get_by_role("alert")).to_contain_text("gems check")
        user.press("Run")
        user.press("Last replay")
        expect(page.get_by_text("Only what blue knew")).to_be_visible()
        for tab in page.get_by_role("tab").all():
            tab.click()
        expect(page.get_by_text("Waterfall")).to_be_attached()
    found = [secret for secret in SECRETS if any(secret in text for text in carried)]
    assert found == ([] if is_hidden else list(SECRETS))
    assert not any("The last resort" in text for text in carried)
