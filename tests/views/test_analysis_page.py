"""The analysis page in a browser."""

import csv

import pytest
from playwright.sync_api import expect

import gems_des
from gems_des.views.results import tables as analysis_page_tables
from gems_des.views.results.page import ANALYSIS

MARKUP = "<img src=//a.invalid onerror>$$x$$"
FORMULA = "+SUM(1,2)"
DRAWN = """(card) => {
  const view = [...Bokeh.index.query((v) => v.model.type == "Figure")]
    .find((v) => card.contains(v.el) || card.contains(v.el.getRootNode().host))
  const {left, top} = view.el.getBoundingClientRect()
  const {x_scale, y_scale} = view.frame
  const data = view.model.renderers.map(({data_source}) => data_source.data)
  const dots = data.flatMap(({x, y, message}) => [...(message ?? [])].map(
    (m, i) => [m, left + x_scale.compute(x[i]), top + y_scale.compute(y[i])]))
  return {dots, tips: data.flatMap(({tip}) => [...(tip ?? [])]), wide: view.frame.bbox.width}
}"""


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def downloaded(page):
    with page.expect_download() as download:
        press(page, "Download CSV")
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        return download.value.suggested_filename, list(csv.DictReader(file))


@pytest.fixture
def jammed(cases):
    """The worked case, with two flows renamed as a careless user might."""
    data = gems_des.load(cases / "jammed-mid-hop.yaml").to_data(defaults=False)
    names = {"first": MARKUP.replace("=", " "), "last": FORMULA}
    data["traffic"] = {names.get(name, name): flow for name, flow in data["traffic"].items()}
    data["timeline"][0]["note"] = f'{MARKUP}\n"two", lines'
    return gems_des.run(gems_des.load(data))


def test_from_the_totals_to_one_message_and_its_table(show, jammed):
    page, first = show(jammed, pages=[ANALYSIS]), MARKUP.replace("=", " ")
    sequence = page.locator("[data-chart=sequence]")
    expect(page.locator("[data-total=delivered]")).to_have_text("3 delivered")
    expect(sequence.locator("h2")).to_have_text("Message 2 of second: delivered in 33 s")

    page.get_by_role("button", name="expired").click()
    expect(sequence.locator("h2")).to_contain_text("of third: expired at a")
    assert "Held at a for 40 s" in sequence.evaluate(DRAWN)["tips"]

    dots = page.locator("[data-chart=latency-time]").evaluate(DRAWN)["dots"]
    page.mouse.click(*next(place for message, *place in dots if message == 4))
    expect(sequence.locator("h2")).to_have_text(f"Message 4 of {FORMULA}: delivered in 10 s")

    page.get_by_label("Flow", exact=True).select_option(label=first)
    expect(sequence.locator("h2")).to_have_text(f"Message 1 of {first}: delivered in 24 s")
    assert "All: No route, 4 s" in page.locator("[data-chart=time-spent]").evaluate(DRAWN)["tips"]
    page.get_by_label("Flow", exact=True).select_option(label="third")
    expect(page.locator("[data-chart=latency]")).to_contain_text("No message arrived")

    press(page, "Network")
    expect(page.locator("[data-chart=exposure]")).to_contain_text("Nobody was listening")
    page.wait_for_timeout(200)
    load = page.locator("[data-chart=load]").evaluate(DRAWN)
    assert ("a: On air, 50%" in load["tips"], load["wide"] > 400) == (True, True)

    press(page, "Tables")
    press(page, "notes")
    expect(page.locator("tbody tr")).to_contain_text([MARKUP])
    assert downloaded(page)[1][0]["text"] == f'{MARKUP}\n"two", lines'
    press(page, "messages")
    page.get_by_label("Filter").fill("DELIVERED")
    expect(page.locator("tbody tr")).to_have_count(3)
    press(page, "latency_s")
    expect(page.locator("tbody td:nth-child(2)")).to_have_text([FORMULA, first, "second"])
    name, rows = downloaded(page)
    assert (name, [row["flow"] for row in rows]) == (
        "messages.csv",
        [f"'{FORMULA}", first, "second"],
    )
    press(page, "2")
    expect(sequence.locator("h2")).to_have_text("Message 2 of second: delivered in 33 s")
    assert page.locator("img").count() == 0


def test_a_server_filters_and_downloads_the_whole_of_a_long_table(show_served, jammed, monkeypatch):
    monkeypatch.setattr(analysis_page_tables, "MOST_ROWS", 2)
    page = show_served(jammed, pages=[ANALYSIS])
    page.get_by_role("textbox", name="Message").fill("77")
    page.keyboard.press("Enter")
    expect(page.locator("[data-chart=sequence]")).to_contain_text("no message 77")
    press(page, "Tables")
    press(page, "messages")
    expect(page.locator(".count")).to_have_text("2 of 5 rows")
    assert len(downloaded(page)[1]) == 5
    page.get_by_label("Filter").fill("pending")
    expect(page.locator("tbody td:nth-child(2)")).to_have_text(["late"])


def test_an_exported_table_says_when_it_is_cut(show_exported, jammed, monkeypatch):
    monkeypatch.setattr(analysis_page_tables, "MOST_ROWS", 2)
    page = show_exported(jammed, pages=[ANALYSIS])
    press(page, "Tables")
    press(page, "messages")
    expect(page.locator(".count")).to_contain_text("only the first 2 of 5")
    assert downloaded(page)[0] == "messages-first-2.csv"


def test_a_run_with_no_messages_says_so(show_exported):
    units = {"a": {"type": "transceiver", "position": [1, 1]}}
    page = show_exported(
        gems_des.run(gems_des.load({"duration": 5, "units": units})), pages=[ANALYSIS]
    )
    expect(page.get_by_text("No messages were sent")).to_be_visible()
